#pragma once

#include "ir/error.hpp"
#include "ir/module.hpp"

namespace gcnspv::spv {

/// One instruction of a binary.
struct Encoded {
  ir::Op op;
  u32 position; ///< Of its first word.
  u32 type;     ///< 0 if it has none.
  u32 result;
  std::span<const u32> operands;
};

template <typename... Args>
[[noreturn]] void reject(std::size_t position, fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::BadInput, "word {}: {}", position,
       fmt::format(format, std::forward<Args>(args)...));
}

/// Checks the header and the word counts.
Vec<Encoded> splitInstructions(std::span<const u32> words);

/// What the ids of a binary stand for.
struct Definition {
  ir::Id id = ir::Id::None; ///< For a label, its function.
  ir::BlockId label = ir::BlockId::None;
};

/// Reads the operands of one instruction after another, telling ids from literals.
class OperandReader {
public:
  OperandReader(ir::Module& module, const Table<u32, Definition>& definitions)
      : module_(module), definitions_(definitions) {}

  /// The writer takes Text only outside functions; inside, a string is its words.
  void start(const Encoded& instruction, bool makesText);
  bool atEnd() const { return rest_.empty(); }

  /// These consume a word and add nothing to the operands.
  u32 word();
  ir::Id value() { return valueOf(word()); }
  ir::BlockId label(ir::Id function);

  void add(ir::Operand operand);
  /// Consumes and adds what `pattern` says: see spv/grammar.hpp.
  void addAll(std::string_view pattern);
  /// No word may be left.
  ir::Operands finish() const;

  ir::Id valueOf(u32 id) const;

private:
  void addOne(char letter);
  void addString();
  void addEnum(char kind);
  void addOperation();

  ir::Module& module_;
  const Table<u32, Definition>& definitions_;
  Encoded instruction_{};
  std::span<const u32> rest_;
  bool makesText_ = false;
  Vec<ir::Id> operands_;
  u32 literalMask_ = 0;
};

} // namespace gcnspv::spv
