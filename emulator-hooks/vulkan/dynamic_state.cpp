#include "emulator-hooks/vulkan/dynamic_state.hpp"

#include "emulator-hooks/vulkan/extended_state.hpp"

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
  if (viewport.width <= 0) {
    fail(ErrorCode::BadInput, "a viewport's width is {}; it must be more than 0", viewport.width);
  }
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

void requireScissor(const VkRect2D& scissor) {
  const auto fits = [](i64 start, u32 size) { return start >= 0 && start + size <= INT32_MAX; };
  if (!fits(scissor.offset.x, scissor.extent.width) ||
      !fits(scissor.offset.y, scissor.extent.height)) {
    fail(ErrorCode::BadInput, "a scissor of {} by {} at ({}, {}) does not lie from 0 to 2^31",
         scissor.extent.width, scissor.extent.height, scissor.offset.x, scissor.offset.y);
  }
}

} // namespace

void recordDynamicState(const Device& device, VkCommandBuffer commands,
                        const PipelineView& pipeline, const gcnspv_work& work,
                        GraphicsState state) {
  const Functions& vk = device.vk();
  auto& [fixed, dynamic] = state;
  if (pipeline.bind_point != VK_PIPELINE_BIND_POINT_GRAPHICS) {
    fail(ErrorCode::BadInput, "the pipeline is that of a dispatch, which has no dynamic state");
  }
  requireValid(fixed);
  lookup::DrawShape shape = pipeline.shape;
  shape.topology = work.topology;
  shape.flags = work.flags;
  normalize(fixed, shape, device.capabilities());
  requireRasterizing(device.capabilities(), fixed);
  if ((pipeline.dynamicGroups & dynamic_group::Blending) != 0) {
    requireBlending(device.capabilities(), fixed, pipeline.blendableSlots);
  }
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
  std::ranges::for_each(std::span(dynamic.scissors, fixed.viewport_count), requireScissor);
  const auto [constant, clamp, slope] = dynamic.depth_bias;
  requireFeature(fixed.depth_bias == 0 || clamp == 0 ||
                     device.capabilities().core().depthBiasClamp != 0,
                 "depthBiasClamp");
  const bool hasBounds = fixed.depth_bounds_test != 0;
  if (hasBounds) {
    requireDepthRange(device.capabilities(), dynamic.depth_bounds[0], dynamic.depth_bounds[1]);
  }

  if ((pipeline.dynamicGroups & dynamic_group::Tests) != 0) {
    vk.vkCmdSetViewportWithCount(commands, fixed.viewport_count, dynamic.viewports);
    vk.vkCmdSetScissorWithCount(commands, fixed.viewport_count, dynamic.scissors);
  } else {
    vk.vkCmdSetViewport(commands, 0, fixed.viewport_count, dynamic.viewports);
    vk.vkCmdSetScissor(commands, 0, fixed.viewport_count, dynamic.scissors);
  }
  std::array<float, 4> constants{};
  for (u32 channel = 0; channel < 4; ++channel) {
    constants[channel] = dynamic.blend_constants[pipeline.blendConstants[channel]];
  }
  vk.vkCmdSetBlendConstants(commands, constants.data());
  vk.vkCmdSetDepthBias(commands, constant, fixed.depth_bias != 0 ? clamp : 0, slope);
  vk.vkCmdSetDepthBounds(commands, hasBounds ? dynamic.depth_bounds[0] : 0,
                         hasBounds ? dynamic.depth_bounds[1] : 1);
  for (u32 face = 0; face < 2; ++face) {
    const VkStencilFaceFlags which = VK_STENCIL_FACE_FRONT_BIT << face;
    vk.vkCmdSetStencilCompareMask(commands, which, dynamic.stencil_compare_masks[face]);
    vk.vkCmdSetStencilWriteMask(commands, which, dynamic.stencil_write_masks[face]);
    vk.vkCmdSetStencilReference(commands, which, dynamic.stencil_references[face]);
  }
  recordExtendedState(device, commands, pipeline, work, fixed);
}

} // namespace gcnspv::vulkan
