#include "gcn/code_walker.hpp"

namespace gcnspv::gcn {

void CodeWalker::failAsTooLong(u64 address) {
  failAt(address, ErrorCode::Limit, "the shader has more than {} instructions", mostInstructions);
}

/// Schedules where control goes after a transfer, or returns true if its run goes on.
bool CodeWalker::follow(const Edge& onward, const Instruction& in, u64 address) {
  const OpcodeInfo& info = in.info();
  if (info.has(trait::IndirectJump)) {
    return followIndirect(onward, in);
  }
  if (hasBranchTarget(in)) {
    schedule({Edge::Taken, onward.from, in.branchTarget(address) & addressMask});
  } else if (in.opcode == Opcode::s_cbranch_g_fork) {
    followIndirect(onward, in);
  }
  if (info.has(trait::Branch | trait::Fork)) {
    schedule({Edge::NotTaken, onward.from, onward.target});
  }
  return false;
}

} // namespace gcnspv::gcn
