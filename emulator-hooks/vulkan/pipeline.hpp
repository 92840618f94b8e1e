#pragma once

#include "emulator-hooks/vulkan/device.hpp"

#include <array>

namespace gcnspv::vulkan {

/// All that a pipeline depends on. The parts have no padding, so their bytes can be hashed.
struct PipelineRecipe {
  struct Stage {
    VkShaderStageFlagBits stage;
    std::span<const u32> spirv;
  };

  struct Binding {
    u32 set;
    u32 binding;
    VkDescriptorType type;
    VkShaderStageFlagBits stage;
  };

  struct Target {
    u32 slot;
    VkFormat format;
    VkPipelineColorBlendAttachmentState blending;
  };

  /// The nth reads vertex buffer binding n.
  struct Attribute {
    u32 location;
    VkFormat format;
    u32 stride;
    u32 instancesPerStep;
  };

  struct State {
    VkPipelineCreateFlags computeFlags = 0;
    u32 fullSubgroupSize = 0; ///< For compute; zero if any subgroups will do.
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    u32 samples = 1;
    u32 viewports = 1;
    /// Of the last attachment, if it is one that takes depth or stencil.
    VkFormat depthFormat = VK_FORMAT_UNDEFINED;
  };

  std::vector<Stage> stages;
  std::vector<Binding> bindings;
  std::vector<VkPushConstantRange> pushConstants;
  std::vector<Target> targets; ///< In the order of the framebuffer's attachments.
  std::vector<Attribute> attributes;
  State state;
};

/// A compute pipeline, or a graphics one whose viewport and scissor are dynamic.
struct Pipeline {
  VkPipelineBindPoint bindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
  std::vector<Owned<VkDescriptorSetLayout>> ownedSetLayouts;
  std::vector<VkDescriptorSetLayout> setLayouts;
  Owned<VkPipelineLayout> layout;
  Owned<VkRenderPass> renderPass;
  Owned<VkPipeline> handle;
};

/// Each module is validated, and checked against the device's features, before the driver sees it.
Pipeline compilePipeline(const Device& device, const PipelineRecipe& recipe, VkPipelineCache cache);

} // namespace gcnspv::vulkan
