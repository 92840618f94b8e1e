#include "gcn/lift/probes.hpp"

#include "gcn/isa/traced_registers.hpp"

namespace gcnspv::gcn {

using namespace ir;

void addProbe(Wave& wave, u32 node, Value ranIn) {
  if (wave.program.nodes[node].testsJoinTarget) {
    return;
  }
  const Instruction& in = wave.instruction();
  const Value runsNow = in.encoding < Encoding::Vop2 ? wave.guard() : ranIn;
  OperandList operands{runsNow.is(ranIn) ? ranIn : ranIn | runsNow, Literal(node)};
  for (const auto [first, isPair] : tracedRegistersOf(in)) {
    operands.add(first.code == Operand::scc
                     ? wave.scc()
                     : wave.read(first, isPair ? OperandType::B64 : OperandType::B32));
  }
  wave.builder.emit(Op::Probe, Id::None, operands);
}

void addProbeAtExit(Wave& wave, Value isKept) {
  wave.builder.emit(Op::Probe, Id::None, {constantTrue, Literal(Program::none), isKept});
}

} // namespace gcnspv::gcn
