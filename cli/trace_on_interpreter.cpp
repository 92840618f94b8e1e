#include "cli/trace.hpp"

#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "gcn/interpreter/wave.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/traced_registers.hpp"

namespace gcnspv::cli {
namespace {

TraceStep stepOf(const gcn::ExecutedInstruction& executed, u32 lane) {
  TraceStep step{executed.address, gcn::disassemble(executed.instruction)};
  for (const gcn::TracedRegister& traced : gcn::tracedRegistersOf(executed.instruction)) {
    step.values.push_back({traced.name(),
                           traced.isPair ? TracedValue::Form::TwoWords : TracedValue::Form::Word,
                           traced.first.code == gcn::Operand::scc
                               ? u64{executed.wave.scc}
                               : executed.wave.read(traced.first, traced.isPair ? 2 : 1, lane)});
  }
  return step;
}

} // namespace

TracedCase traceOnInterpreter(const Case& testCase, const TraceSubject& subject,
                              const TraceOptions& options) {
  Trace trace{subject, "the interpreter"};
  std::vector<TraceStep> steps;
  const u32 lane = subject.thread % gcn::waveSize;
  const auto record = [&](const gcn::ExecutedInstruction& executed) {
    if (executed.workgroup != subject.place ||
        executed.waveInWorkgroup != subject.thread / gcn::waveSize ||
        (executed.lanes >> lane & 1) == 0) {
      return;
    }
    trace.isFull = steps.size() == options.mostSteps;
    if (!trace.isFull) {
      steps.push_back(stepOf(executed, lane));
    }
  };
  Result<RegionMemory> memory =
      InterpreterBackend({.stepLimit = options.stepLimit, .afterInstruction = record})
          .run(testCase);
  if (steps.empty()) {
    memory = orThrow(std::move(memory));
  } else {
    trace.runs.push_back({.steps = std::move(steps)});
  }
  return {std::move(trace), std::move(memory)};
}

} // namespace gcnspv::cli
