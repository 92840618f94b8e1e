#include "emulator-hooks/cases/interpreter_backend.hpp"

namespace gcnspv {

Result<RegionMemory> InterpreterBackend::run(const Case& testCase) {
  return guarded([&] {
    if (testCase.draw) {
      fail(ErrorCode::Unsupported, "the interpreter runs dispatches, not draws");
    }
    RegionMemory memory = testCase.memory;
    orThrow(gcn::interpret(testCase.registers, testCase.dispatch, memory, options_));
    return memory;
  });
}

} // namespace gcnspv
