#pragma once

#include "cli/console.hpp"
#include "gcn/isa/registers.hpp"

namespace gcnspv::cli {

struct AsmOptions {
  std::string path;
  std::string output;
  std::string into; ///< A shader file or a case; empty for bare code.
  std::optional<gcn::Stage> stage;
  bool neo = false;
};

ExitStatus asmCommand(const AsmOptions& options);

} // namespace gcnspv::cli
