#include "tests/fuzz/differential.hpp"

#include "emulator-hooks/cases/interpreter_backend.hpp"

namespace gcnspv::fuzz {

std::optional<Case> caseWithAnswer(const RandomProgram& program) {
  constexpr u64 stepLimit = 20'000;
  Case made = caseOf(program);
  Result<RegionMemory> memory = InterpreterBackend({.stepLimit = stepLimit}).run(made);
  if (!memory && memory.error().code == ErrorCode::Limit) {
    return std::nullopt;
  }
  made.expect.push_back(
      {outputAddress, orThrow(std::move(memory)).bytesAt(outputAddress, outputBytes)});
  return made;
}

RandomProgram shrink(RandomProgram failing, Backend& backend) {
  for (std::size_t span = failing.lines.size() / 2; span > 0; span /= 2) {
    for (std::size_t at = 0; at < failing.lines.size();) {
      RandomProgram shorter = failing;
      shorter.lines.clear();
      for (std::size_t i = 0; i < failing.lines.size(); ++i) {
        if (i < at || i >= at + span || failing.lines[i].essential) {
          shorter.lines.push_back(failing.lines[i]);
        }
      }
      const auto made =
          shorter.lines.size() < failing.lines.size() ? caseWithAnswer(shorter) : std::nullopt;
      if (made && judge(*made, backend.run(*made)).verdict == Verdict::Fail) {
        failing = std::move(shorter);
      } else {
        at += span;
      }
    }
  }
  return failing;
}

} // namespace gcnspv::fuzz
