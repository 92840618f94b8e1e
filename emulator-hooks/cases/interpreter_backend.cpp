#include "emulator-hooks/cases/interpreter_backend.hpp"

namespace gcnspv {

Result<RegionMemory> InterpreterBackend::run(const Case& testCase) {
  return guarded([&] {
    if (testCase.draw) {
      fail(ErrorCode::Unsupported, "the interpreter runs dispatches, not draws");
    }
    RegionMemory memory = testCase.memory;
    gcn::InterpreterOptions options = options_;
    options.gds = testCase.gds;
    gcn::Registers registers = testCase.registers;
    if (const auto first =
            testCase.indirect.value_or(Indirect{}).sgprs[Indirect::WorkgroupCounts]) {
      std::ranges::copy(testCase.dispatch,
                        &registers.program(gcn::Stage::Compute).userData[*first]);
    }
    orThrow(gcn::interpret(registers, testCase.dispatch, memory, options));
    return memory;
  });
}

} // namespace gcnspv
