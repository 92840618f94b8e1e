#pragma once

#include "gcn/code_walker.hpp"
#include "gcn/lift/code_source.hpp"
#include "gcn/lift/jump_predictor.hpp"

#include <bitset>
#include <map>

namespace gcnspv::gcn {

inline constexpr u32 deepestCall = 16;

/// By Program::Jump::site.
using KnownJumps = std::map<u64, JumpTarget>;

/// A shader's reachable instructions. Called code appears once for each call.
struct Program {
  static constexpr u32 none = ~0U;

  /// An instruction in the graph of control flow.
  struct Node {
    Instruction instruction;
    u64 address;
    u32 next = none;  ///< The node that it falls into.
    u32 taken = none; ///< The node that it jumps to.
    u32 frame;
    bool startsBlock = false;
    /// Not an instruction: one link in the chain of tests by which a join finds where to go.
    bool testsJoinTarget = false;
  };

  /// Code reached through a call. Frame 0 is the shader itself.
  struct Frame {
    u32 caller = none;
    u32 depth = 0;
    u64 path = 0; ///< The site of the call.
    u64 entry = 0;
    u64 returnAddress = 0;
    u32 foreignJump = none; ///< The jump that left the shader's own code, if one did.
  };

  struct Jump {
    u32 node;
    u64 site; ///< Stands for the instruction and the calls that lead to it.
    std::optional<JumpTarget> assumed; ///< Without it, the program is cut off here.
    u32 targetFrame = 0;
  };

  Vec<Node> nodes;
  Vec<Frame> frames;
  Vec<Jump> jumps;
  std::bitset<opcodeCount> opcodes;

  bool hasAny(std::same_as<Opcode> auto... wanted) const {
    return (opcodes[indexOf(wanted)] || ...);
  }
};

/// Indirect jumps go where `known` says, or else where they are predicted to, for the caller to
/// check. `sources` is added to as it goes, so it is of use after a failure too.
Program discover(const Shader& shader, const KnownJumps& known, Vec<CodeSource>* sources = nullptr);

/// Whether this stands for the fetch shader that a shader file lacks.
bool callsMissingFetchShader(const Shader& shader, const Instruction& instruction);

} // namespace gcnspv::gcn
