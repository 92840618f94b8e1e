#pragma once

#include "emulator-hooks/vulkan/channel_order.hpp"
#include "ir/vec.hpp"

#include <span>

namespace gcnspv::vulkan {

/// How Vulkan draws to targets whose channels lie in another order than their formats'. The
/// hardware swaps after blending. Here the shader swaps, so masks, factors and constants must move
/// too.
struct SwappedTargets {
  std::array<VkPipelineColorBlendAttachmentState, GCNSPV_VK_COLOR_TARGETS> blending;
  ChannelOrder constants; ///< Of blending.
  Vec<u32> pixelShader;
};

/// Throws a Failure for blending that has no such form.
SwappedTargets swapTargets(const gcnspv_vk_graphics_state& given, const TargetOrders& orders,
                           std::span<const u32> pixelShader, bool hasSecondSource);

} // namespace gcnspv::vulkan
