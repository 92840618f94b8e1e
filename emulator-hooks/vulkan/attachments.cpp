#include "emulator-hooks/vulkan/pipeline.hpp"

#include "emulator-hooks/vulkan/formats.hpp"
#include "emulator-hooks/vulkan/graphics_state.hpp"

#include <algorithm>
#include <cstring>

namespace gcnspv::vulkan {
namespace {

VkFormatFeatureFlags requireTarget(const Device& device, const Format& format,
                                   VkFormatFeatureFlags needed) {
  VkFormatProperties has;
  device.vk().vkGetPhysicalDeviceFormatProperties(device.physical(), format.vulkan, &has);
  const VkFormatFeatureFlags features = has.optimalTilingFeatures | has.linearTilingFeatures;
  requireFeature((features & needed) != 0, fmt::format("2D targets of format {}", format.name));
  return features;
}

void requireSamples(u32 samples, VkSampleCountFlags counts) {
  requireFeature((counts & samples) != 0, fmt::format("drawing with {} samples", samples));
}

/// Each kind of target has a limit of its own.
void requireSampleCounts(const Capabilities& device, const gcnspv_vk_graphics_state& state) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  const VkPipelineRenderingCreateInfo targets = renderingInfoOf(state);
  u32 counts = 0;
  const auto add = [&](VkFormat format, u32 slot, VkSampleCountFlags limit) {
    if (format != VK_FORMAT_UNDEFINED) {
      counts |= samplesOfTarget(state, slot);
      requireSamples(samplesOfTarget(state, slot), limit);
    }
  };
  add(targets.depthAttachmentFormat, GCNSPV_VK_DEPTH_SLOT, limits.framebufferDepthSampleCounts);
  add(targets.stencilAttachmentFormat, GCNSPV_VK_DEPTH_SLOT, limits.framebufferStencilSampleCounts);
  const u32 ofDepth = std::exchange(counts, 0);
  for (u32 slot = 0; slot < targets.colorAttachmentCount; ++slot) {
    add(state.color_formats[slot], slot, limits.framebufferColorSampleCounts);
  }
  if ((counts | ofDepth) == 0) {
    requireSamples(state.samples, limits.framebufferNoAttachmentsSampleCounts);
  } else if ((counts | ofDepth) != state.samples) {
    // With either, depth has all the samples. AMD's needs some target that has, and NVIDIA's one
    // count for all colours.
    requireFeature((ofDepth & ~state.samples) == 0 &&
                       ((device.has(VK_AMD_MIXED_ATTACHMENT_SAMPLES_EXTENSION_NAME) &&
                         ((counts | ofDepth) & state.samples) != 0) ||
                        (device.has(VK_NV_FRAMEBUFFER_MIXED_SAMPLES_EXTENSION_NAME) &&
                         std::has_single_bit(counts))),
                   "a VK_AMD_mixed_attachment_samples or VK_NV_framebuffer_mixed_samples that "
                   "serves these sample counts");
  }
}

} // namespace

u32 requireAttachments(const Device& device, const gcnspv_vk_graphics_state& state) {
  const Capabilities& capabilities = device.capabilities();
  requireWithin(colorSlotsOf(state), capabilities.limits().maxColorAttachments,
                "maxColorAttachments");
  requireSampleCounts(capabilities, state);
  u32 blendable = 0;
  for (u32 slot = 0; slot < colorSlotsOf(state); ++slot) {
    if (state.color_formats[slot] != VK_FORMAT_UNDEFINED) {
      const Format& format = targetFormat(state.color_formats[slot], true);
      const VkFormatFeatureFlags features =
          requireTarget(device, format, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT);
      blendable |= u32{(features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT) != 0} << slot;
    }
  }
  if (state.depth_stencil_format != VK_FORMAT_UNDEFINED) {
    requireTarget(device, targetFormat(state.depth_stencil_format, false),
                  VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
  }
  return blendable;
}

void requireBlending(const Capabilities& device, const gcnspv_vk_graphics_state& state,
                     u32 blendableSlots) {
  for (u32 slot = 0; slot < colorSlotsOf(state); ++slot) {
    const VkPipelineColorBlendAttachmentState& blending = state.blending[slot];
    requireFeature(device.core().independentBlend != 0 ||
                       std::memcmp(&blending, state.blending, sizeof blending) == 0,
                   "independentBlend");
    requireFeature(!usesSecondSource(blending) || device.core().dualSrcBlend != 0, "dualSrcBlend");
    if (blending.blendEnable > (blendableSlots >> slot & 1)) {
      requireFeature(false, fmt::format("blending of format {}",
                                        targetFormat(state.color_formats[slot], true).name));
    }
  }
}

VkPipelineRenderingCreateInfo renderingInfoOf(const gcnspv_vk_graphics_state& state) {
  VkPipelineRenderingCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                        .colorAttachmentCount = colorSlotsOf(state),
                                        .pColorAttachmentFormats = state.color_formats};
  if (state.depth_stencil_format != VK_FORMAT_UNDEFINED) {
    const Format& format = targetFormat(state.depth_stencil_format, false);
    if (format.isDepth()) {
      info.depthAttachmentFormat = format.vulkan;
    }
    if (!format.isDepth() || format.isDepthAndStencil()) {
      info.stencilAttachmentFormat = format.vulkan;
    }
  }
  return info;
}

Owned<VkRenderPass> createRenderPass(const Device& device, const gcnspv_vk_graphics_state& state) {
  std::vector<VkAttachmentDescription> attachments;
  const auto attach = [&](VkFormat format, u32 slot) -> VkAttachmentReference {
    if (format == VK_FORMAT_UNDEFINED) {
      return {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
    }
    attachments.push_back(
        {.format = format,
         .samples = static_cast<VkSampleCountFlagBits>(samplesOfTarget(state, slot)),
         .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
         .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
         .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
         .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
         .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
         .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    return {countOf(attachments) - 1, VK_IMAGE_LAYOUT_GENERAL};
  };
  std::vector<VkAttachmentReference> colors(colorSlotsOf(state));
  for (u32 slot = 0; slot < colors.size(); ++slot) {
    colors[slot] = attach(state.color_formats[slot], slot);
  }
  const VkAttachmentReference depth = attach(state.depth_stencil_format, GCNSPV_VK_DEPTH_SLOT);
  const VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
                                        .colorAttachmentCount = countOf(colors),
                                        .pColorAttachments = colors.data(),
                                        .pDepthStencilAttachment = &depth};
  return device.create(device.vk().vkCreateRenderPass, device.vk().vkDestroyRenderPass,
                       {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                        .attachmentCount = countOf(attachments),
                        .pAttachments = attachments.data(),
                        .subpassCount = 1,
                        .pSubpasses = &subpass},
                       "create a render pass");
}

} // namespace gcnspv::vulkan
