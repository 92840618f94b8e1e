// Branches, calls, fork and join, and the rest of SOPP.

#include "gcn/interpreter/wave.hpp"
#include "ir/error.hpp"

namespace gcnspv::gcn::interpreter {
namespace {

using enum Opcode;

void jump(Wave& wave, u64 address) {
  wave.pc = address & addressMask & ~u64{3};
}

bool isTaken(const Wave& wave, Opcode opcode) {
  switch (opcode) {
  case s_branch:
    return true;
  case s_cbranch_scc0:
    return !wave.scc;
  case s_cbranch_scc1:
    return wave.scc;
  case s_cbranch_vccz:
    return wave.vcc() == 0;
  case s_cbranch_vccnz:
    return wave.vcc() != 0;
  case s_cbranch_execz:
    return wave.exec() == 0;
  case s_cbranch_execnz:
    return wave.exec() != 0;
  default: // No debugger is attached.
    return false;
  }
}

/// An entry of the branch stack is four SGPRs from s0 on: a mask, then an address.
Operand branchStackTop(const Wave& wave) {
  return {static_cast<u16>(4 * mode::branchStackPointer.of(wave.mode))};
}

/// The side with fewer lanes runs first, and the other waits on the stack.
void fork(Wave& wave, u64 condition, u64 target) {
  struct Side {
    u64 lanes;
    u64 address;
  };
  Side now{wave.exec() & condition, target};
  Side later{wave.exec() & ~condition, wave.pc};
  if (later.lanes == 0 || now.lanes == 0) {
    return jump(wave, later.lanes == 0 ? target : wave.pc);
  }
  if (std::popcount(later.lanes) < std::popcount(now.lanes)) {
    std::swap(now, later);
  }
  wave.write(branchStackTop(wave), 2, 0, later.lanes);
  wave.write(branchStackTop(wave) + 2, 2, 0, later.address);
  wave.setMode(mode::branchStackPointer, mode::branchStackPointer.of(wave.mode) + 1);
  wave.setExec(now.lanes);
  jump(wave, now.address);
}

void join(Wave& wave, u64 savedPointer) {
  const u32 pointer = mode::branchStackPointer.of(wave.mode);
  if (pointer != savedPointer) {
    wave.setMode(mode::branchStackPointer, pointer - 1);
    wave.setExec(wave.read(branchStackTop(wave), 2, 0));
    jump(wave, wave.read(branchStackTop(wave) + 2, 2, 0));
  }
}

} // namespace

void executeControl(Wave& wave, const Instruction& in) {
  const u64 target = in.branchTarget(wave.pc - in.size);
  const u64 source = wave.source(in, 0);
  switch (in.opcode) {
  case s_endpgm:
    wave.state = Wave::State::Ended;
    break;
  case s_barrier:
    wave.state = Wave::State::AtBarrier;
    break;
  case s_swappc_b64:
    wave.write(in.dst, 2, 0, wave.pc);
    return jump(wave, source);
  case s_setpc_b64:
    return jump(wave, source);
  case s_cbranch_i_fork:
    return fork(wave, source, target);
  case s_cbranch_g_fork:
    return fork(wave, source, wave.source(in, 1));
  case s_cbranch_join:
    return join(wave, source);
  case s_sendmsg:
    if (message::kind.of(in.immediate) != message::interrupt) {
      fail(ErrorCode::Unsupported, "a compute shader can send no message but an interrupt");
    }
    break;
  case s_sethalt:
  case s_setkill:
    if ((in.immediate & 1) == 0) {
      break;
    }
    [[fallthrough]];
  case s_sendmsghalt:
  case s_rfe_b64:
    fail(ErrorCode::Unsupported, "this needs a debugger or a trap handler");
  default:
    // The rest are waits and hints, and s_trap does nothing without a handler.
    if (isTaken(wave, in.opcode)) {
      jump(wave, target);
    }
  }
}

} // namespace gcnspv::gcn::interpreter
