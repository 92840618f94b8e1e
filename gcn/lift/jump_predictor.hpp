#pragma once

#include "gcn/isa/instruction.hpp"
#include "gcn/shader.hpp"
#include "ir/vec.hpp"

namespace gcnspv::gcn {

/// Where an s_setpc_b64, s_swappc_b64 or s_cbranch_g_fork goes.
struct JumpTarget {
  u64 address;
  bool leavesShader; ///< It comes from user data, so the code there may change.

  bool operator==(const JumpTarget&) const = default;
};

/// Constant propagation in SGPRs along one path of a depth-first walk, through the few instructions
/// that make a jump's target. What holds on every path holds on this one. The converse is not so:
/// a prediction stands only once the lifted code has confirmed it.
class JumpPredictor {
public:
  explicit JumpPredictor(const Shader& shader);

  /// The others need not be executed.
  static bool heeds(const Instruction& in) {
    return in.dst.isScalarRegister() || in.sdst.exists() || in.info().has(trait::WritesScc);
  }
  /// `node` numbers the instructions in the order of the walk.
  void execute(u32 node, const Instruction& in, u64 address);
  /// Goes back to just after `node`, to take another path from there.
  void backtrack(u32 node);

  std::optional<JumpTarget> targetIn(Operand pair) const;
  /// A bit for each word of user data that went into it.
  u16 userDataIn(Operand pair) const { return read(pair).userData | read(pair + 1).userData; }

private:
  /// A result has the highest source of its operands.
  enum class Source : u8 { Code, UserData, Unknown };
  struct Word {
    u32 bits = 0;
    Source source = Source::Unknown;
    u16 userData = 0;
  };
  struct Overwritten {
    u32 node;
    u32 code;
    Word word;
  };

  Word read(Operand operand, u32 literal = 0) const;
  void write(u32 node, Operand operand, Word word);
  void add(u32 node, const Instruction& in, int sign, Word carry);

  std::array<Word, Operand::firstVgpr> words_; ///< By Operand::code, which covers SCC.
  Vec<Overwritten> undoLog_;
};

} // namespace gcnspv::gcn
