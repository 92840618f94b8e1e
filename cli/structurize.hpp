#pragma once

#include "cli/console.hpp"
#include "transform/structurize/structurize.hpp"

#include <string>

namespace gcnspv::cli {

struct StructurizeOptions {
  std::string path;
  std::string output;
  bool skipValidation = false;
  bool showsStats = false;
};

ExitStatus structurizeCommand(const StructurizeOptions& options);

std::string describe(const StructurizeStats& stats);

/// Assembly if the name ends in ".spvasm", and otherwise a binary. Both throw.
std::vector<u32> readSpirvWords(const std::string& path);
ir::Module readSpirvFile(const std::string& path);

} // namespace gcnspv::cli
