#include "draw_state.hpp"

#include "../pm4/errors.hpp"
#include "targets.hpp"

#include <algorithm>

// The fields are those of Mesa's gfx7.json. Comparisons and faces are numbered as in Vulkan.

namespace emulator {
namespace {

using namespace pm4;

VkBlendFactor blendFactor(uint32_t factor, bool destinationAlphaIsOne) {
  constexpr VkBlendFactor none = VK_BLEND_FACTOR_MAX_ENUM;
  constexpr std::array factors = {VK_BLEND_FACTOR_ZERO,
                                  VK_BLEND_FACTOR_ONE,
                                  VK_BLEND_FACTOR_SRC_COLOR,
                                  VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
                                  VK_BLEND_FACTOR_SRC_ALPHA,
                                  VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                  VK_BLEND_FACTOR_DST_ALPHA,
                                  VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
                                  VK_BLEND_FACTOR_DST_COLOR,
                                  VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
                                  VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
                                  none,
                                  none,
                                  VK_BLEND_FACTOR_CONSTANT_COLOR,
                                  VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                                  VK_BLEND_FACTOR_SRC1_COLOR,
                                  VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
                                  VK_BLEND_FACTOR_SRC1_ALPHA,
                                  VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA,
                                  VK_BLEND_FACTOR_CONSTANT_ALPHA,
                                  VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA};
  requireModelled(factor < factors.size() && factors[factor] != none, "blend factor ", factor);
  if (destinationAlphaIsOne && factors[factor] == VK_BLEND_FACTOR_DST_ALPHA) {
    return VK_BLEND_FACTOR_ONE;
  }
  if (destinationAlphaIsOne && factors[factor] == VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA) {
    return VK_BLEND_FACTOR_ZERO;
  }
  return factors[factor];
}

VkBlendOp blendOp(uint32_t function) {
  constexpr std::array ops = {VK_BLEND_OP_ADD, VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_MIN,
                              VK_BLEND_OP_MAX, VK_BLEND_OP_REVERSE_SUBTRACT};
  requireModelled(function < ops.size(), "blend function ", function);
  return ops[function];
}

VkPipelineColorBlendAttachmentState blendingOf(const Registers& registers, uint32_t slot) {
  const uint32_t mask = field(registers[CB_TARGET_MASK] & registers[CB_SHADER_MASK], 4 * slot, 4);
  const uint32_t control = registers[CB_BLEND0_CONTROL + slot];
  const bool isBypassed = flag(registers[CB_COLOR0_INFO + colorTargetStride * slot], 16);
  if (!flag(control, 30) || isBypassed) {
    return {.colorWriteMask = mask};
  }
  const bool alphaIsOne = flag(registers[CB_COLOR0_ATTRIB + colorTargetStride * slot], 17);
  const uint32_t alpha = flag(control, 29) ? control >> 16 : control;
  return {VK_TRUE,
          blendFactor(field(control, 0, 5), alphaIsOne),
          blendFactor(field(control, 8, 5), alphaIsOne),
          blendOp(field(control, 5, 3)),
          blendFactor(field(alpha, 0, 5), alphaIsOne),
          blendFactor(field(alpha, 8, 5), alphaIsOne),
          blendOp(field(alpha, 5, 3)),
          mask};
}

void addBlending(const Registers& registers, reference::Draw& draw) {
  for (uint32_t slot = 0; slot < GCNSPV_VK_COLOR_TARGETS; ++slot) {
    if (draw.state.color_formats[slot] != VK_FORMAT_UNDEFINED) {
      draw.state.blending[slot] = blendingOf(registers, slot);
    }
  }
  for (uint32_t channel = 0; channel < 4; ++channel) {
    draw.dynamic.blend_constants[channel] = registers.real(CB_BLEND_RED + channel);
  }
  // Both number an operation by its truth table, from opposite ends.
  uint32_t operation = 0;
  for (uint32_t bit = 0; bit < 4; ++bit) {
    operation = operation << 1 | field(registers[CB_COLOR_CONTROL], 16 + bit, 1);
  }
  if (operation != VK_LOGIC_OP_COPY) {
    draw.state.logic_op_enable = VK_TRUE;
    draw.state.logic_op = static_cast<VkLogicOp>(operation);
  }
  draw.state.alpha_to_coverage = field(registers[DB_ALPHA_TO_MASK], 0, 1);
  if (draw.state.samples > 1) {
    draw.state.masked_samples = field(~registers[PA_SC_AA_MASK_X0Y0_X1Y0], 0, draw.state.samples);
  }
}

/// `values` is the face's DB_STENCILREFMASK.
VkStencilOp stencilOp(uint32_t op, uint32_t values) {
  enum Op : uint8_t {
    Keep,
    Zero,
    ReplaceTest = 3,
    ReplaceOp,
    AddClamp,
    SubClamp,
    Invert,
    AddWrap,
    SubWrap
  };
  const uint32_t operand = field(values, 24, 8);
  const auto counting = [&](VkStencilOp result) {
    requireModelled(operand == 1, "a stencil step of ", operand);
    return result;
  };
  switch (op) {
  case Keep:
    return VK_STENCIL_OP_KEEP;
  case Zero:
    return VK_STENCIL_OP_ZERO;
  case ReplaceOp:
    requireModelled(operand == field(values, 0, 8), "a stencil operand unlike the test's value");
    return VK_STENCIL_OP_REPLACE;
  case ReplaceTest:
    return VK_STENCIL_OP_REPLACE;
  case AddClamp:
    return counting(VK_STENCIL_OP_INCREMENT_AND_CLAMP);
  case SubClamp:
    return counting(VK_STENCIL_OP_DECREMENT_AND_CLAMP);
  case Invert:
    return VK_STENCIL_OP_INVERT;
  case AddWrap:
    return counting(VK_STENCIL_OP_INCREMENT_AND_WRAP);
  case SubWrap:
    return counting(VK_STENCIL_OP_DECREMENT_AND_WRAP);
  default:
    fail("stencil operation ", op, " is not modelled");
  }
}

void addDepthAndStencil(const Registers& registers, reference::Draw& draw) {
  const uint32_t control = registers[DB_DEPTH_CONTROL];
  const VkImageAspectFlags aspects = draw.targets.empty() ? 0 : draw.targets.back().aspects;
  gcnspv_vk_graphics_state& state = draw.state;
  if ((aspects & VK_IMAGE_ASPECT_DEPTH_BIT) != 0) {
    state.depth_test = field(control, 1, 1);
    state.depth_write = field(control, 2, 1);
    state.depth_compare = static_cast<VkCompareOp>(field(control, 4, 3));
    state.depth_bounds_test = field(control, 3, 1);
    draw.dynamic.depth_bounds[0] = registers.real(DB_DEPTH_BOUNDS_MIN);
    draw.dynamic.depth_bounds[1] = registers.real(DB_DEPTH_BOUNDS_MAX);
  }
  state.stencil_test = (aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0 ? field(control, 0, 1) : 0;
  for (uint32_t face = 0; face < 2 && state.stencil_test != 0; ++face) {
    const uint32_t source = flag(control, 7) ? face : 0;
    const uint32_t ops = registers[DB_STENCIL_CONTROL] >> 12 * source;
    const uint32_t values = registers[DB_STENCILREFMASK + source];
    state.stencil[face] = {stencilOp(field(ops, 0, 4), values), stencilOp(field(ops, 4, 4), values),
                           stencilOp(field(ops, 8, 4), values),
                           static_cast<VkCompareOp>(field(control, 8 + 12 * source, 3))};
    draw.dynamic.stencil_references[face] = field(values, 0, 8);
    draw.dynamic.stencil_compare_masks[face] = field(values, 8, 8);
    draw.dynamic.stencil_write_masks[face] = field(values, 16, 8);
  }
}

void addRasterizer(const Registers& registers, reference::Draw& draw) {
  const uint32_t mode = registers[PA_SU_SC_MODE_CNTL];
  const uint32_t clipping = registers[PA_CL_CLIP_CNTL];
  gcnspv_vk_graphics_state& state = draw.state;
  state.cull_mode = field(mode, 0, 2);
  state.front_face = static_cast<VkFrontFace>(field(mode, 2, 1));
  // Vulkan has one mode and one bias for both faces.
  const uint32_t face = state.cull_mode == VK_CULL_MODE_FRONT_BIT ? 1 : 0;
  if (field(mode, 3, 2) != 0) {
    requireModelled(state.cull_mode != 0 || field(mode, 5, 3) == field(mode, 8, 3),
                    "a polygon mode for each face");
    constexpr std::array modes = {VK_POLYGON_MODE_POINT, VK_POLYGON_MODE_LINE, VK_POLYGON_MODE_FILL,
                                  VK_POLYGON_MODE_FILL};
    state.polygon_mode = modes[field(mode, 5 + 3 * face, 2)];
  }
  state.depth_bias = field(mode, 11 + face, 1);
  draw.dynamic.depth_bias[0] = registers.real(PA_SU_POLY_OFFSET_FRONT_OFFSET + 2 * face);
  draw.dynamic.depth_bias[1] = registers.real(PA_SU_POLY_OFFSET_CLAMP);
  draw.dynamic.depth_bias[2] = registers.real(PA_SU_POLY_OFFSET_FRONT_SCALE + 2 * face) / 16;
  state.rasterizer_discard = field(clipping, 22, 1);
  state.last_provoking_vertex = field(mode, 19, 1);
  state.line_width = static_cast<float>(field(registers[PA_SU_LINE_CNTL], 0, 16)) / 8;
  const uint32_t unclippedPlanes = field(clipping, 26, 2);
  requireModelled(unclippedPlanes == 0 || unclippedPlanes == 3, "clipping depth at one end alone");
  state.depth_clamp = unclippedPlanes != 0 ? VK_TRUE : VK_FALSE;
}

VkRect2D scissorOf(const Registers& registers, uint32_t viewport, VkExtent2D size) {
  std::array<uint32_t, 2> start = {0, 0};
  std::array<uint32_t, 2> end = {size.width, size.height};
  const auto intersect = [&](uint32_t topLeft) {
    for (uint32_t axis = 0; axis < 2; ++axis) {
      start[axis] = std::max(start[axis], field(registers[topLeft], 16 * axis, 15));
      end[axis] = std::min(end[axis], field(registers[topLeft + 1], 16 * axis, 15));
    }
  };
  intersect(PA_SC_SCREEN_SCISSOR_TL);
  intersect(PA_SC_WINDOW_SCISSOR_TL);
  intersect(PA_SC_GENERIC_SCISSOR_TL);
  if (flag(registers[PA_SC_MODE_CNTL_0], 1)) {
    intersect(PA_SC_VPORT_SCISSOR_0_TL + 2 * viewport);
  }
  return {{static_cast<int32_t>(start[0]), static_cast<int32_t>(start[1])},
          {end[0] - std::min(start[0], end[0]), end[1] - std::min(start[1], end[1])}};
}

void addViewports(const Registers& registers, reference::Draw& draw) {
  requireModelled(registers[PA_SC_WINDOW_OFFSET] == 0, "a window offset");
  const uint32_t enabled = registers[PA_CL_VTE_CNTL];
  // A depth that is not scaled is the window's already, whichever range clip space has.
  const bool isFromMinusOne = !flag(registers[PA_CL_CLIP_CNTL], 19) && flag(enabled, 4);
  draw.state.depth_from_minus_one = isFromMinusOne ? VK_TRUE : VK_FALSE;
  draw.state.viewport_count = flag(registers[PA_CL_VS_OUT_CNTL], 19) ? GCNSPV_VK_VIEWPORTS : 1;
  for (uint32_t index = 0; index < draw.state.viewport_count; ++index) {
    std::array<float, 6> values = {1, 0, 1, 0, 1, 0};
    for (uint32_t part = 0; part < values.size(); ++part) {
      if (flag(enabled, part)) {
        values[part] = registers.real(PA_CL_VPORT_XSCALE + viewportStride * index + part);
      }
    }
    const auto [xScale, x, yScale, y, zScale, z] = values;
    requireModelled(xScale >= 0, "a viewport that mirrors X");
    if (xScale == 0 || yScale == 0) {
      draw.dynamic.viewports[index] = {0, 0, 1, 1}; // Its scissor stays empty.
      continue;
    }
    draw.dynamic.viewports[index] = {
        x - xScale, y - yScale, 2 * xScale, 2 * yScale, isFromMinusOne ? z - zScale : z,
        z + zScale};
    draw.dynamic.scissors[index] = scissorOf(registers, index, draw.size);
  }
}

void addVertices(const Registers& registers, const pm4::Draw& packet, reference::Draw& draw) {
  draw.vertexCount = packet.count;
  draw.instanceCount = packet.instances;
  draw.firstVertex = static_cast<int32_t>(registers[VGT_INDX_OFFSET]);
  if (packet.indexBytes == 0) {
    return;
  }
  draw.indices = {packet.indexAddress, packet.indexBytes};
  if (flag(registers[VGT_MULTI_PRIM_IB_RESET_EN], 0)) {
    const uint32_t allOnes = packet.indexBytes == 2 ? 0xffff : ~0U;
    requireModelled((registers[VGT_MULTI_PRIM_IB_RESET_INDX] & allOnes) == allOnes,
                    "a restart index other than all ones");
    draw.state.primitive_restart = VK_TRUE;
  }
}

} // namespace

reference::Draw describeDraw(const Registers& registers, const pm4::Draw& packet) {
  reference::Draw draw;
  addTargets(registers, draw);
  addBlending(registers, draw);
  addDepthAndStencil(registers, draw);
  addRasterizer(registers, draw);
  addViewports(registers, draw);
  addVertices(registers, packet, draw);
  for (uint32_t buffer = 0; buffer < draw.streamOut.size(); ++buffer) {
    draw.streamOut[buffer] = {registers[VGT_STRMOUT_BUFFER_OFFSET_0 + streamOutStride * buffer],
                              registers[VGT_STRMOUT_BUFFER_SIZE_0 + streamOutStride * buffer]};
  }
  draw.countsSamples = field(registers[DB_COUNT_CONTROL], 8, 4) != 0;
  draw.countedStreams = field(registers[VGT_STRMOUT_CONFIG], 0, 4);
  return draw;
}

} // namespace emulator
