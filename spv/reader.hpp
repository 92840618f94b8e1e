#pragma once

#include "ir/error.hpp"
#include "ir/module.hpp"

namespace gcnspv::spv {

/// SPIR-V of either byte order, structured or not, as IR that passes the verifier. An error names
/// the word at which its instruction starts; that is also each instruction's "guest address".
///
/// Everything is kept but the names and decorations of labels, and debug lines between blocks.
Result<ir::Module> read(std::span<const u32> words);

} // namespace gcnspv::spv
