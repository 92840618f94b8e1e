#include "emulator-hooks/vulkan/dynamic_state.hpp"

#include <algorithm>
#include <cmath>

namespace gcnspv::vulkan {
namespace {

void requireDepthRange(const Capabilities& device, float one, float other) {
  requireFeature((std::min(one, other) >= 0 && std::max(one, other) <= 1) ||
                     device.has(VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME),
                 VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME);
}

void requireViewport(const Capabilities& device, const VkViewport& viewport) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  const auto fits = [&](u32 axis, float start, float size) {
    return std::abs(size) <= static_cast<float>(limits.maxViewportDimensions[axis]) &&
           std::min(start, start + size) >= limits.viewportBoundsRange[0] &&
           std::max(start, start + size) <= limits.viewportBoundsRange[1];
  };
  if (!fits(0, viewport.x, viewport.width) || !fits(1, viewport.y, viewport.height)) {
    requireFeature(false, fmt::format("room for a viewport of {} by {} at ({}, {})", viewport.width,
                                      viewport.height, viewport.x, viewport.y));
  }
  requireDepthRange(device, viewport.minDepth, viewport.maxDepth);
}

} // namespace

void recordDynamicState(const Device& device, VkCommandBuffer commands, const gcnspv_work& work,
                        GraphicsState state) {
  const Functions& vk = device.vk();
  auto& [fixed, dynamic] = state;
  requireValid(fixed);
  fixed.viewport_count = std::max(fixed.viewport_count, 1U);
  const bool coversWindow =
      std::ranges::any_of(std::span(work.stages, work.stage_count), [](const auto* stage) {
        return (stage->shader->flags & GCNSPV_SHADER_WINDOW_VIEWPORT) != 0;
      });
  for (VkViewport& viewport : std::span(dynamic.viewports, fixed.viewport_count)) {
    if (coversWindow) {
      viewport = {
          0, 0, GCNSPV_WINDOW_EXTENT, GCNSPV_WINDOW_EXTENT, viewport.minDepth, viewport.maxDepth};
    }
    requireViewport(device.capabilities(), viewport);
  }
  vk.vkCmdSetViewport(commands, 0, fixed.viewport_count, dynamic.viewports);
  vk.vkCmdSetScissor(commands, 0, fixed.viewport_count, dynamic.scissors);
  if (usesBlendConstants(fixed)) {
    vk.vkCmdSetBlendConstants(commands, dynamic.blend_constants);
  }
  if (fixed.depth_bias != 0) {
    const auto [constant, clamp, slope] = dynamic.depth_bias;
    requireFeature(clamp == 0 || device.capabilities().core().depthBiasClamp != 0,
                   "depthBiasClamp");
    vk.vkCmdSetDepthBias(commands, constant, clamp, slope);
  }
  if (fixed.depth_bounds_test != 0) {
    requireDepthRange(device.capabilities(), dynamic.depth_bounds[0], dynamic.depth_bounds[1]);
    vk.vkCmdSetDepthBounds(commands, dynamic.depth_bounds[0], dynamic.depth_bounds[1]);
  }
  for (u32 face = 0; face < 2 && fixed.stencil_test != 0; ++face) {
    const VkStencilFaceFlags which =
        face == 0 ? VK_STENCIL_FACE_FRONT_BIT : VK_STENCIL_FACE_BACK_BIT;
    vk.vkCmdSetStencilCompareMask(commands, which, dynamic.stencil_compare_masks[face]);
    vk.vkCmdSetStencilWriteMask(commands, which, dynamic.stencil_write_masks[face]);
    vk.vkCmdSetStencilReference(commands, which, dynamic.stencil_references[face]);
  }
}

} // namespace gcnspv::vulkan
