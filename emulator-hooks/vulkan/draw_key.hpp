#pragma once

#include "emulator-hooks/lookup/assembly.hpp"
#include "emulator-hooks/vulkan/capabilities.hpp"
#include "emulator-hooks/vulkan/channel_order.hpp"

namespace gcnspv::vulkan {

/// Groups of state that a pipeline can leave to the command buffer, beyond those that all do.
namespace dynamic_group {
enum : u32 {
  Tests = 1 << 0,   ///< Culling, depth, stencil and the count of viewports.
  Enables = 1 << 1, ///< Of depth bias and of discarding.
  Assembly = 1 << 2,
  LineWidth = 1 << 3,
  LogicOp = 1 << 4,
  PolygonMode = 1 << 5,
  DepthClamp = 1 << 6, ///< With clipping.
  DepthRange = 1 << 7,
  AlphaToCoverage = 1 << 8,
  SampleMask = 1 << 9,
  Blending = 1 << 10,
  ProvokingVertex = 1 << 11,
  VertexInput = 1 << 12,
};
} // namespace dynamic_group

/// Those of a cache with these flags.
u32 dynamicGroupsOf(const Capabilities& device, u32 cacheFlags);

/// Adds what the shaders need, fills in defaults, and zeroes all that has no effect.
void normalize(gcnspv_vk_graphics_state& state, const lookup::DrawShape& shape,
               const Capabilities& device);

/// All that a graphics pipeline takes from a draw beside its shaders. It has no padding.
struct DrawKey {
  DrawKey() = default;
  DrawKey(const gcnspv_vk_graphics_state& given, const lookup::DrawShape& shape,
          const TargetOrders& orders, u32 dynamicGroups, const Capabilities& device);

  bool isDynamic(u32 group) const { return (dynamic & group) != 0; }
  bool swapsChannels() const { return std::bit_cast<u64>(orders) != 0; }
  Hash hash() const { return hashBytes(std::as_bytes(std::span(this, 1))); }

  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  u32 dynamic = 0;
  TargetOrders orders{};
  gcnspv_vk_graphics_state state{}; ///< Normalised, and without what is dynamic.
};

/// `colorInfo` has each CB_COLORn_INFO.
TargetOrders ordersOf(const gcnspv_vk_graphics_state& state, const lookup::DrawShape& shape,
                      std::span<const u32, GCNSPV_VK_COLOR_TARGETS> colorInfo);

} // namespace gcnspv::vulkan
