#include "emulator-hooks/executor/draw_state.hpp"

#include "emulator-hooks/vulkan/formats.hpp"
#include "gcn/isa/position_space.hpp"

#include <bit>

namespace gcnspv::vulkan {
namespace {

VkBlendFactor blendFactor(u32 field) {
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
                                  none,
                                  none,
                                  VK_BLEND_FACTOR_SRC1_COLOR,
                                  VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
                                  VK_BLEND_FACTOR_SRC1_ALPHA,
                                  VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA};
  if (field >= factors.size() || factors[field] == none) {
    fail(ErrorCode::Unsupported, "a case cannot blend with factor {}", field);
  }
  return factors[field];
}

VkBlendOp blendOperation(u32 field) {
  constexpr std::array operations = {VK_BLEND_OP_ADD, VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_MIN,
                                     VK_BLEND_OP_MAX, VK_BLEND_OP_REVERSE_SUBTRACT};
  if (field >= operations.size()) {
    fail(ErrorCode::BadInput, "there is no blend function {}", field);
  }
  return operations[field];
}

/// From a CB_BLENDn_CONTROL, with every channel masked off.
VkPipelineColorBlendAttachmentState blendingOf(u32 control) {
  using namespace gcn::blend_control;
  if (enable.of(control) == 0) {
    return {};
  }
  const bool isSeparate = separateAlpha.of(control) != 0;
  const auto& forAlpha = isSeparate ? alphaFactors : colorFactors;
  return {VK_TRUE,
          blendFactor(colorFactors[0].of(control)),
          blendFactor(colorFactors[1].of(control)),
          blendOperation(colorFunction.of(control)),
          blendFactor(forAlpha[0].of(control)),
          blendFactor(forAlpha[1].of(control)),
          blendOperation((isSeparate ? alphaFunction : colorFunction).of(control))};
}

/// The first viewport as the registers give it, moved right by `shift`.
VkViewport guestViewport(const gcn::Shader& shader, float shift) {
  const gcn::PositionSpace space(shader);
  std::array<float, 3> scale{};
  std::array<float, 3> offset{};
  for (u32 axis = 0; axis < 3; ++axis) {
    const gcn::Registers& given = shader.registers;
    scale[axis] = space.isScaled(axis) ? std::bit_cast<float>(given.paClVportScale[axis]) : 1;
    offset[axis] = space.isOffset(axis) ? std::bit_cast<float>(given.paClVportOffset[axis]) : 0;
  }
  const bool isViewport = scale[0] > 0 && std::abs(scale[1]) > 0; // A NaN fails.
  if (!space.coversWindow && !isViewport) {
    fail(ErrorCode::Unsupported,
         "Vulkan has no viewport with a PA_CL_VPORT_XSCALE of {} and a PA_CL_VPORT_YSCALE of {}",
         scale[0], scale[1]);
  }
  return {offset[0] - scale[0] + (space.isOffset(0) ? shift : 0),
          offset[1] - scale[1],
          2 * scale[0],
          2 * scale[1],
          offset[2],
          offset[2] + scale[2]};
}

/// For a case with no "state": nothing is culled, and no test fails.
GraphicsState plainState(const Draw& draw, const gcn::Shader& shader) {
  const gcn::Registers& registers = shader.registers;
  GraphicsState state;
  gcnspv_vk_graphics_state& fixed = state.fixed;
  fixed.blending[0] = blendingOf(draw.blends ? registers.cbBlend0Control : 0);
  for (const ColorTarget& target : draw.targets) {
    fixed.blending[target.slot].colorWriteMask = registers.cbTargetMask >> (4 * target.slot) & 0xf;
  }
  fixed.depth_test = fixed.depth_write = fixed.stencil_test = VK_TRUE;
  fixed.depth_compare = VK_COMPARE_OP_ALWAYS;
  for (u32 face = 0; face < 2; ++face) {
    fixed.stencil[face] = {.pass = VK_STENCIL_OP_REPLACE, .compare = VK_COMPARE_OP_ALWAYS};
    state.dynamic.stencil_write_masks[face] = 0xff;
  }
  const float width = static_cast<float>(draw.width) / static_cast<float>(draw.viewports);
  for (u32 index = 0; index < draw.viewports; ++index) {
    const float x = static_cast<float>(index) * width;
    state.dynamic.viewports[index] =
        registers.paClVteCntl != 0 ? guestViewport(shader, x)
                                   : VkViewport{x, 0, width, static_cast<float>(draw.height), 0, 1};
  }
  return state;
}

/// Vulkan leaves it undefined what a scissor does outside the render area.
VkRect2D clippedTo(const VkRect2D& scissor, const Draw& draw) {
  const u32 x = std::min<u32>(scissor.offset.x, draw.width);
  const u32 y = std::min<u32>(scissor.offset.y, draw.height);
  if ((x | y | scissor.extent.width | scissor.extent.height) == 0) {
    return {.extent = {draw.width, draw.height}};
  }
  return {{static_cast<i32>(x), static_cast<i32>(y)},
          {std::min(scissor.extent.width, draw.width - x),
           std::min(scissor.extent.height, draw.height - y)}};
}

} // namespace

GraphicsState drawStateOf(const Case& testCase) {
  const Draw& draw = *testCase.draw;
  const gcn::Shader shader = testCase.shader(gcn::Stage::Vertex);
  GraphicsState state = draw.state ? stateWith(*draw.state) : plainState(draw, shader);
  for (const ColorTarget& target : draw.targets) {
    state.fixed.color_formats[target.slot] = targetFormat(target.format, true).vulkan;
  }
  if (draw.depthTarget) {
    state.fixed.depth_stencil_format = targetFormat(draw.depthTarget->format, false).vulkan;
  }
  state.fixed.samples = draw.samples;
  state.fixed.viewport_count = draw.viewports;
  const bool coversWindow = gcn::PositionSpace(shader).coversWindow;
  for (u32 index = 0; index < draw.viewports; ++index) {
    VkViewport& viewport = state.dynamic.viewports[index];
    if (viewport.width <= 0 && (draw.state || !coversWindow)) {
      viewport = {0, 0, static_cast<float>(draw.width), static_cast<float>(draw.height), 0, 1};
    }
    state.dynamic.scissors[index] = clippedTo(state.dynamic.scissors[index], draw);
  }
  return state;
}

} // namespace gcnspv::vulkan
