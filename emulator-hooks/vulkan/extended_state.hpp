#pragma once

#include "emulator-hooks/vulkan/pipeline.hpp"

namespace gcnspv::vulkan {

/// What a pipeline with these of dynamic_group declares.
std::vector<VkDynamicState> dynamicStatesOf(u32 groups, const Capabilities& device);

/// Records the pipeline's groups, but for the viewports. The state must be normalised.
void recordExtendedState(const Device& device, VkCommandBuffer commands,
                         const PipelineView& pipeline, const gcnspv_work& work,
                         const gcnspv_vk_graphics_state& state);

} // namespace gcnspv::vulkan
