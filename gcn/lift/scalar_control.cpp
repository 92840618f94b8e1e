#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {

void liftScalarControl(Wave& wave) {
  switch (wave.instruction().opcode) {
  case Opcode::s_barrier:
    // Only compute shaders have workgroups.
    if (wave.shader.stage == Stage::Compute) {
      wave.builder.emit(ir::Op::WorkgroupBarrier, ir::Id::None, {});
    }
    return;
  case Opcode::s_trap:
  case Opcode::s_sethalt:
  case Opcode::s_setkill:
  case Opcode::s_sendmsghalt:
    wave.unsupported("traps and halts need the console's debugger");
  case Opcode::s_sendmsg:
    wave.unsupported("messages are for geometry shaders and the host's interrupt handler");
  default:
    // Branches are already edges. The rest waits, hints or traces, and changes no value.
    return;
  }
}

} // namespace gcnspv::gcn
