#pragma once

#include "emulator-hooks/vulkan/graphics_state.hpp"

namespace gcnspv::vulkan {

/// The state that a case draws with, every default filled in.
GraphicsState drawStateOf(const Case& testCase);

} // namespace gcnspv::vulkan
