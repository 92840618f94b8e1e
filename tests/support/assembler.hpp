#pragma once

#include "ir/integers.hpp"

#include <string_view>
#include <vector>

namespace gcnspv::test {

/// GFX7 assembly as machine code, through llvm-mc. Labels and data directives work. Throws
/// std::runtime_error with LLVM's diagnostics if the text is wrong.
std::vector<u32> assemble(std::string_view source);

} // namespace gcnspv::test
