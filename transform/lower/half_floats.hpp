#pragma once

#include "ir/builder.hpp"

namespace gcnspv::lower {

/// A vector of floats, each rounded toward zero to a value that a half float holds. Vulkan leaves
/// the rounding of its own conversions open.
ir::Value truncateToHalves(ir::Value floats);

/// Two floats as v_cvt_pkrtz_f16_f32 packs them. Unless `keepsDenormals`, the device may flush a
/// denormal half.
ir::Value packTruncatedHalves(ir::Value low, ir::Value high, bool keepsDenormals);

} // namespace gcnspv::lower
