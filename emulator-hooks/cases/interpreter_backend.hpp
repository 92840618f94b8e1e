#pragma once

#include "emulator-hooks/cases/backend.hpp"
#include "gcn/interpreter/interpreter.hpp"

namespace gcnspv {

/// Runs dispatches on the reference interpreter. It needs no device.
class InterpreterBackend final : public Backend {
public:
  explicit InterpreterBackend(gcn::InterpreterOptions options = {})
      : options_(std::move(options)) {}

  Result<RegionMemory> run(const Case& testCase) override;

private:
  gcn::InterpreterOptions options_;
};

} // namespace gcnspv
