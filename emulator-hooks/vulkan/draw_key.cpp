#include "emulator-hooks/vulkan/draw_key.hpp"

#include "emulator-hooks/vulkan/graphics_state.hpp"

namespace gcnspv::vulkan {
namespace {

using FixedState = gcnspv_vk_graphics_state;

template <typename... Members>
void zero(Members&... members) {
  ((members = {}), ...);
}

bool canRestart(u32 topology, const Capabilities& device) {
  switch (topology) {
  case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN:
  case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY:
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY:
    return true;
  case VK_PRIMITIVE_TOPOLOGY_PATCH_LIST:
    return device.listRestart.primitiveTopologyPatchListRestart != 0;
  default:
    return device.listRestart.primitiveTopologyListRestart != 0;
  }
}

/// A dynamic topology must be of its pipeline's class.
VkPrimitiveTopology listOfClass(VkPrimitiveTopology topology) {
  switch (topology) {
  case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
    return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN:
    return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  default:
    return topology;
  }
}

void normalizeBlending(VkPipelineColorBlendAttachmentState& blending) {
  if (blending.blendEnable == 0 || blending.colorWriteMask == 0) {
    blending = {.colorWriteMask = blending.colorWriteMask};
    return;
  }
  if (blending.colorBlendOp >= VK_BLEND_OP_MIN) {
    zero(blending.srcColorBlendFactor, blending.dstColorBlendFactor);
  }
  if (blending.alphaBlendOp >= VK_BLEND_OP_MIN) {
    zero(blending.srcAlphaBlendFactor, blending.dstAlphaBlendFactor);
  }
}

void normalizeTargets(FixedState& state, u32 outputs) {
  state.samples = std::max(state.samples, 1U);
  const auto normalizeSamples = [&](u32& samples, VkFormat format) {
    samples = samples == state.samples || format == VK_FORMAT_UNDEFINED ? 0 : samples;
  };
  for (u32 slot = 0; slot < GCNSPV_VK_COLOR_TARGETS; ++slot) {
    // Vulkan leaves a target undefined where the shader has no output; the guest leaves it be.
    if ((outputs >> slot & 1) == 0 || state.color_formats[slot] == VK_FORMAT_UNDEFINED) {
      state.blending[slot] = {};
    } else {
      normalizeBlending(state.blending[slot]);
    }
    normalizeSamples(state.color_samples[slot], state.color_formats[slot]);
  }
  normalizeSamples(state.depth_stencil_samples, state.depth_stencil_format);
  if (state.logic_op_enable == 0 || outputs == 0) {
    zero(state.logic_op_enable, state.logic_op);
  }
  state.masked_samples &= state.samples < 32 ? (1U << state.samples) - 1 : 0;
  if (state.samples == 1) {
    zero(state.min_sample_shading);
  }
  zero(state.unswapped_targets);
}

void normalizeTests(FixedState& state) {
  const VkFormat format = state.depth_stencil_format;
  const bool hasDepth = format != VK_FORMAT_UNDEFINED && format != VK_FORMAT_S8_UINT;
  if (!hasDepth || state.depth_test == 0 ||
      (state.depth_write == 0 && state.depth_compare == VK_COMPARE_OP_ALWAYS)) {
    zero(state.depth_test, state.depth_write, state.depth_compare);
  }
  if (!hasDepth) {
    zero(state.depth_bounds_test);
  }
  if (format < VK_FORMAT_S8_UINT) {
    zero(state.stencil_test);
  }
  for (u32 face = 0; face < 2; ++face) {
    gcnspv_vk_stencil_ops& ops = state.stencil[face];
    if (state.stencil_test == 0 || (state.cull_mode >> face & 1) != 0) {
      zero(ops);
    }
    if (ops.compare == VK_COMPARE_OP_ALWAYS) {
      zero(ops.fail);
    }
    if (state.depth_test == 0) {
      zero(ops.depth_fail);
    }
  }
}

void normalizeRasterizer(FixedState& state, const lookup::DrawShape& shape,
                         const Capabilities& device) {
  const bool isLine =
      shape.rasterized == Primitive::Line || shape.rasterized == Primitive::AdjacentLine;
  if (isLine || shape.rasterized == Primitive::Point) {
    zero(state.polygon_mode, state.cull_mode, state.front_face);
  }
  if ((!isLine && state.polygon_mode != VK_POLYGON_MODE_LINE) || state.line_width == 1) {
    zero(state.line_width);
  }
  if (shape.isUnclipped) {
    if (state.depth_clip == GCNSPV_VK_CLIP_UNLESS_CLAMPED ||
        device.depthClip.depthClipEnable == 0) {
      state.depth_clamp = VK_TRUE;
    }
    state.depth_clip = GCNSPV_VK_CLIP_NEVER;
  }
  if (state.depth_clip == (state.depth_clamp != 0 ? GCNSPV_VK_CLIP_NEVER : GCNSPV_VK_CLIP_ALWAYS)) {
    state.depth_clip = GCNSPV_VK_CLIP_UNLESS_CLAMPED;
  }
}

void removeDynamic(FixedState& state, u32 groups) {
  const auto zeroIn = [&](u32 group, auto&... members) {
    if ((groups & group) != 0) {
      zero(members...);
    }
  };
  using namespace dynamic_group;
  zeroIn(Tests, state.viewport_count, state.cull_mode, state.front_face, state.depth_test,
         state.depth_write, state.depth_compare, state.depth_bounds_test, state.stencil_test);
  zeroIn(Enables, state.depth_bias, state.rasterizer_discard);
  zeroIn(Assembly, state.primitive_restart);
  zeroIn(LineWidth, state.line_width);
  zeroIn(LogicOp, state.logic_op_enable);
  zeroIn(PolygonMode, state.polygon_mode);
  zeroIn(DepthClamp, state.depth_clamp, state.depth_clip);
  zeroIn(DepthRange, state.depth_from_minus_one);
  zeroIn(AlphaToCoverage, state.alpha_to_coverage);
  zeroIn(SampleMask, state.masked_samples);
  if ((groups & Blending) != 0) {
    std::ranges::fill(state.blending, VkPipelineColorBlendAttachmentState{});
  }
}

} // namespace

u32 dynamicGroupsOf(const Capabilities& device, u32 cacheFlags) {
  if ((cacheFlags & GCNSPV_VK_EXTENDED_DYNAMIC_STATE) == 0) {
    return 0;
  }
  const auto groupIf = [](u32 group, auto... features) {
    return ((features != 0) && ...) ? group : 0;
  };
  const u32 isCore = device.apiVersion >= VK_API_VERSION_1_3 ? 1 : 0;
  const u32 first = isCore | device.dynamicState.extendedDynamicState;
  const u32 second = isCore | device.dynamicState2.extendedDynamicState2;
  const auto& third = device.dynamicState3;
  using namespace dynamic_group;
  // Members that depend on one another are dynamic together or not at all.
  return LineWidth | groupIf(Tests, first) | groupIf(Enables, second) |
         groupIf(Assembly, first, second) |
         groupIf(LogicOp, device.dynamicState2.extendedDynamicState2LogicOp,
                 third.extendedDynamicState3LogicOpEnable) |
         groupIf(PolygonMode, third.extendedDynamicState3PolygonMode) |
         groupIf(
             DepthClamp, third.extendedDynamicState3DepthClampEnable,
             u32{third.extendedDynamicState3DepthClipEnable >= device.depthClip.depthClipEnable}) |
         groupIf(DepthRange, third.extendedDynamicState3DepthClipNegativeOneToOne,
                 device.depthClipControl.depthClipControl) |
         groupIf(AlphaToCoverage, third.extendedDynamicState3AlphaToCoverageEnable) |
         groupIf(SampleMask, third.extendedDynamicState3SampleMask) |
         groupIf(Blending, third.extendedDynamicState3ColorBlendEnable,
                 third.extendedDynamicState3ColorBlendEquation,
                 third.extendedDynamicState3ColorWriteMask) |
         groupIf(ProvokingVertex, third.extendedDynamicState3ProvokingVertexMode,
                 device.provoking.provokingVertexLast) |
         groupIf(VertexInput, device.dynamicVertexInput.vertexInputDynamicState);
}

void normalize(FixedState& state, const lookup::DrawShape& shape, const Capabilities& device) {
  if (state.rasterizer_discard != 0) {
    FixedState rest = {.size = sizeof rest,
                       .depth_stencil_format = state.depth_stencil_format,
                       .samples = state.samples,
                       .primitive_restart = state.primitive_restart,
                       .rasterizer_discard = state.rasterizer_discard,
                       .feedback_loops = state.feedback_loops,
                       .depth_stencil_samples = state.depth_stencil_samples};
    std::ranges::copy(state.color_formats, rest.color_formats);
    std::ranges::copy(state.color_samples, rest.color_samples);
    std::ranges::copy(state.host_state, rest.host_state);
    state = rest;
  }
  state.viewport_count = std::max(state.viewport_count, 1U);
  state.last_provoking_vertex = u32{shape.lastProvokes()};
  if ((shape.flags & GCNSPV_WORK_REWRITE_INDICES) != 0) {
    state.primitive_restart = VK_TRUE;
  } else if (!canRestart(shape.topology, device)) {
    state.primitive_restart = VK_FALSE;
  }
  normalizeRasterizer(state, shape, device);
  normalizeTests(state);
  normalizeTargets(state, shape.colorOutputs);
}

DrawKey::DrawKey(const FixedState& given, const lookup::DrawShape& shape,
                 const TargetOrders& orders, u32 dynamicGroups, const Capabilities& device)
    : topology(static_cast<VkPrimitiveTopology>(shape.topology)), dynamic(dynamicGroups),
      orders(orders), state(given) {
  using namespace dynamic_group;
  if (swapsChannels()) {
    dynamic &= ~(Blending | LogicOp | AlphaToCoverage); // They shape the pixel shader.
  }
  // Drivers compile a second source into the shader, and Vulkan cannot set no targets' state.
  VkPipelineColorBlendAttachmentState first = state.blending[0];
  normalizeBlending(first);
  if ((usesSecondSource(first) && (shape.colorOutputs & 1) != 0) || colorSlotsOf(state) == 0) {
    dynamic &= ~Blending;
  }
  removeDynamic(state, dynamic);
  normalize(state, shape, device);
  if (isDynamic(Assembly)) {
    topology = listOfClass(topology);
    state.primitive_restart = VK_FALSE;
  }
  if (isDynamic(ProvokingVertex)) {
    state.last_provoking_vertex = VK_FALSE;
  }
}

TargetOrders ordersOf(const FixedState& state, const lookup::DrawShape& shape,
                      std::span<const u32, GCNSPV_VK_COLOR_TARGETS> colorInfo) {
  TargetOrders orders{};
  for (u32 left = shape.colorOutputs & ~state.unswapped_targets; left != 0; left &= left - 1) {
    if (const int slot = std::countr_zero(left); state.color_formats[slot] != VK_FORMAT_UNDEFINED) {
      orders[slot] = ChannelOrder::of(colorInfo[slot], state.color_formats[slot]);
    }
  }
  return orders;
}

} // namespace gcnspv::vulkan
