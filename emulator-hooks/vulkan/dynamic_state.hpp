#pragma once

#include "emulator-hooks/vulkan/device.hpp"
#include "emulator-hooks/vulkan/graphics_state.hpp"

namespace gcnspv::vulkan {

/// Throws MissingFeature for a value that the device cannot take.
void recordDynamicState(const Device& device, VkCommandBuffer commands, const gcnspv_work& work,
                        GraphicsState state);

} // namespace gcnspv::vulkan
