#pragma once

#include "cli/status.hpp"

#include <string>

namespace gcnspv::cli {

struct CfgOptions {
  std::string path;
  std::string output; ///< Empty for standard output.
};

ExitStatus cfgCommand(const CfgOptions& options);

} // namespace gcnspv::cli
