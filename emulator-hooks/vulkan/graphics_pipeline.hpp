#pragma once

#include "emulator-hooks/vulkan/pipeline.hpp"

namespace gcnspv::vulkan {

/// Also gives `pipeline`, which has its layout already, a render pass.
VkPipeline compileGraphics(const Device& device, const PipelineRecipe& recipe,
                           std::span<const VkPipelineShaderStageCreateInfo> stages,
                           Pipeline& pipeline, VkPipelineCache cache);

/// From a CB_BLENDn_CONTROL, with every channel masked off.
VkPipelineColorBlendAttachmentState blendingOf(u32 control);

} // namespace gcnspv::vulkan
