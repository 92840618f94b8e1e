#pragma once

#include "ir/builder.hpp"

namespace gcnspv::lower {

/// A vector of floats, each rounded toward zero to a value that a half float holds. Vulkan leaves
/// the rounding of its own conversions open.
ir::Value truncateToHalves(ir::Value floats);

} // namespace gcnspv::lower
