#pragma once

#include "emulator-hooks/vulkan/device.hpp"
#include "emulator-hooks/vulkan/graphics_state.hpp"
#include "emulator-hooks/vulkan/recipe.hpp"

namespace gcnspv::vulkan {

/// What a host is handed, and what it takes to record the dynamic state.
struct PipelineView : gcnspv_vk_pipeline {
  lookup::DrawShape shape;
  u32 dynamicGroups = 0;
  u32 blendableSlots = 0;
  ChannelOrder blendConstants;
  std::vector<PipelineRecipe::Attribute> attributes;
};

struct Pipeline {
  PipelineView view{};
  std::vector<std::shared_ptr<const Pipeline>> libraries; ///< They are in use while it is.
  std::vector<Owned<VkDescriptorSetLayout>> ownedSetLayouts;
  std::vector<VkDescriptorSetLayout> setLayouts;
  Owned<VkPipelineLayout> layout;
  Owned<VkRenderPass> renderPass;
  Owned<VkPipeline> handle;
};

/// Each module is checked against the device's features, before the driver sees it.
Pipeline compilePipeline(const Device& device, const PipelineRecipe& recipe, VkPipelineCache cache);

/// Also gives `pipeline`, which has its layout already, a render pass if it needs one.
VkPipeline compileGraphics(const Device& device, const PipelineRecipe& recipe,
                           std::span<const VkPipelineShaderStageCreateInfo> stages,
                           Pipeline& pipeline, VkPipelineCache cache);

/// These throw MissingFeature unless the device can do as the state says. The first returns a bit
/// for each target that it can blend into.
u32 requireAttachments(const Device& device, const gcnspv_vk_graphics_state& state);
void requireBlending(const Capabilities& device, const gcnspv_vk_graphics_state& state,
                     u32 blendableSlots);
void requireRasterizing(const Capabilities& device, const gcnspv_vk_graphics_state& state);

/// It points into the state.
VkPipelineRenderingCreateInfo renderingInfoOf(const gcnspv_vk_graphics_state& state);

/// As gcnspv_vk_pipeline describes it.
Owned<VkRenderPass> createRenderPass(const Device& device, const gcnspv_vk_graphics_state& state);

} // namespace gcnspv::vulkan
