#pragma once

#include "emulator-hooks/vulkan/pipeline.hpp"

namespace gcnspv::vulkan {

/// Throws MissingFeature for a value that the device cannot take.
void recordDynamicState(const Device& device, VkCommandBuffer commands,
                        const PipelineView& pipeline, const gcnspv_work& work, GraphicsState state);

} // namespace gcnspv::vulkan
