#pragma once

#include "cli/status.hpp"
#include "transform/options.hpp"

#include <string>
#include <vector>

namespace gcnspv::cli {

struct TranslateOptions {
  std::vector<std::string> paths;
  std::string outputFolder;
  u32 jobs = 0; ///< Zero for one on each core.
  u32 subgroupSize = 64;
  VertexFetch vertexFetch = VertexFetch::Pulled;
  bool skipValidation = false;
};

ExitStatus translateCommand(const TranslateOptions& options);

} // namespace gcnspv::cli
