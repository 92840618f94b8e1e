#pragma once

#include "gcn/isa/registers.hpp"

#include <string>
#include <vector>

namespace gcnspv::cli {

/// Compiles a file with the glslangValidator on the PATH. Throws a Failure that names the file,
/// with the line of the first mistake.
std::vector<u32> compileGlsl(const std::string& path, gcn::Stage stage);

} // namespace gcnspv::cli
