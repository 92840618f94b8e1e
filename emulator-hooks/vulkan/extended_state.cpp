#include "emulator-hooks/vulkan/extended_state.hpp"

namespace gcnspv::vulkan {
namespace {

void recordTests(const Functions& vk, VkCommandBuffer commands,
                 const gcnspv_vk_graphics_state& state) {
  vk.vkCmdSetCullMode(commands, state.cull_mode);
  vk.vkCmdSetFrontFace(commands, state.front_face);
  vk.vkCmdSetDepthTestEnable(commands, state.depth_test);
  vk.vkCmdSetDepthWriteEnable(commands, state.depth_write);
  vk.vkCmdSetDepthCompareOp(commands, state.depth_compare);
  vk.vkCmdSetDepthBoundsTestEnable(commands, state.depth_bounds_test);
  vk.vkCmdSetStencilTestEnable(commands, state.stencil_test);
  for (u32 face = 0; face < 2; ++face) {
    const auto [fail, pass, depthFail, compare] = state.stencil[face];
    vk.vkCmdSetStencilOp(commands, VK_STENCIL_FACE_FRONT_BIT << face, fail, pass, depthFail,
                         compare);
  }
}

void recordBlending(const Functions& vk, VkCommandBuffer commands,
                    const gcnspv_vk_graphics_state& state) {
  std::array<VkBool32, GCNSPV_VK_COLOR_TARGETS> enables{};
  std::array<VkColorBlendEquationEXT, GCNSPV_VK_COLOR_TARGETS> equations{};
  std::array<VkColorComponentFlags, GCNSPV_VK_COLOR_TARGETS> masks{};
  const u32 count = colorSlotsOf(state);
  for (u32 slot = 0; slot < count; ++slot) {
    const VkPipelineColorBlendAttachmentState& each = state.blending[slot];
    enables[slot] = each.blendEnable;
    equations[slot] = {each.srcColorBlendFactor, each.dstColorBlendFactor, each.colorBlendOp,
                       each.srcAlphaBlendFactor, each.dstAlphaBlendFactor, each.alphaBlendOp};
    masks[slot] = each.colorWriteMask;
  }
  vk.vkCmdSetColorBlendEnableEXT(commands, 0, count, enables.data());
  vk.vkCmdSetColorBlendEquationEXT(commands, 0, count, equations.data());
  vk.vkCmdSetColorWriteMaskEXT(commands, 0, count, masks.data());
}

void recordVertexInput(const Functions& vk, VkCommandBuffer commands,
                       std::span<const PipelineRecipe::Attribute> wanted, const u32* strides) {
  std::array<VkVertexInputBindingDescription2EXT, mostVertexAttributes> bindings;
  std::array<VkVertexInputAttributeDescription2EXT, mostVertexAttributes> attributes;
  for (u32 i = 0; i < wanted.size(); ++i) {
    const u32 step = wanted[i].instancesPerStep;
    bindings.at(i) = {VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
                      nullptr,
                      i,
                      strides[i],
                      step == 0 ? VK_VERTEX_INPUT_RATE_VERTEX : VK_VERTEX_INPUT_RATE_INSTANCE,
                      std::max(step, 1U)};
    attributes[i] = {VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT,
                     nullptr,
                     wanted[i].location,
                     i,
                     wanted[i].format,
                     0};
  }
  vk.vkCmdSetVertexInputEXT(commands, countOf(wanted), bindings.data(), countOf(wanted),
                            attributes.data());
}

} // namespace

std::vector<VkDynamicState> dynamicStatesOf(u32 groups, const Capabilities& device) {
  // These are dynamic even where they are unused, as a host may set them all the same.
  std::vector states = {VK_DYNAMIC_STATE_DEPTH_BIAS,         VK_DYNAMIC_STATE_DEPTH_BOUNDS,
                        VK_DYNAMIC_STATE_BLEND_CONSTANTS,    VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
                        VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, VK_DYNAMIC_STATE_STENCIL_REFERENCE};
  const auto add = [&](u32 group, std::initializer_list<VkDynamicState> members) {
    if ((groups & group) != 0) {
      states.insert(states.end(), members);
    }
  };
  using namespace dynamic_group;
  if ((groups & Tests) == 0) {
    states.insert(states.end(), {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR});
  }
  add(Tests, {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
              VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE,
              VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
              VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
              VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, VK_DYNAMIC_STATE_STENCIL_OP});
  add(Enables, {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE});
  add(Assembly, {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE});
  add(LineWidth, {VK_DYNAMIC_STATE_LINE_WIDTH});
  add(LogicOp, {VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT, VK_DYNAMIC_STATE_LOGIC_OP_EXT});
  add(PolygonMode, {VK_DYNAMIC_STATE_POLYGON_MODE_EXT});
  add(DepthClamp, {VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT});
  if (device.depthClip.depthClipEnable != 0) {
    add(DepthClamp, {VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT});
  }
  add(DepthRange, {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT});
  add(AlphaToCoverage, {VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT});
  add(SampleMask, {VK_DYNAMIC_STATE_SAMPLE_MASK_EXT});
  add(Blending, {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
                 VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT});
  add(ProvokingVertex, {VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT});
  add(VertexInput, {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT});
  return states;
}

void recordExtendedState(const Device& device, VkCommandBuffer commands,
                         const PipelineView& pipeline, const gcnspv_work& work,
                         const gcnspv_vk_graphics_state& state) {
  const Functions& vk = device.vk();
  const auto has = [&](u32 group) { return (pipeline.dynamicGroups & group) != 0; };
  using namespace dynamic_group;
  if (has(Tests)) {
    recordTests(vk, commands, state);
  }
  if (has(Enables)) {
    vk.vkCmdSetDepthBiasEnable(commands, state.depth_bias);
    vk.vkCmdSetRasterizerDiscardEnable(commands, state.rasterizer_discard);
  }
  if (has(Assembly)) {
    vk.vkCmdSetPrimitiveTopology(commands, static_cast<VkPrimitiveTopology>(work.topology));
    vk.vkCmdSetPrimitiveRestartEnable(commands, state.primitive_restart);
  }
  if (has(LineWidth)) {
    vk.vkCmdSetLineWidth(commands, lineWidthOf(state));
  }
  if (has(LogicOp)) {
    vk.vkCmdSetLogicOpEnableEXT(commands, state.logic_op_enable);
    vk.vkCmdSetLogicOpEXT(commands, state.logic_op);
  }
  if (has(PolygonMode)) {
    vk.vkCmdSetPolygonModeEXT(commands, state.polygon_mode);
  }
  if (has(DepthClamp)) {
    vk.vkCmdSetDepthClampEnableEXT(commands, state.depth_clamp);
    if (device.capabilities().depthClip.depthClipEnable != 0) {
      vk.vkCmdSetDepthClipEnableEXT(commands, clipsDepth(state));
    }
  }
  if (has(DepthRange)) {
    vk.vkCmdSetDepthClipNegativeOneToOneEXT(commands, state.depth_from_minus_one);
  }
  if (has(AlphaToCoverage)) {
    vk.vkCmdSetAlphaToCoverageEnableEXT(commands, state.alpha_to_coverage);
  }
  if (has(SampleMask)) {
    const VkSampleMask mask = ~state.masked_samples;
    vk.vkCmdSetSampleMaskEXT(commands, static_cast<VkSampleCountFlagBits>(state.samples), &mask);
  }
  if (has(Blending)) {
    recordBlending(vk, commands, state);
  }
  if (has(ProvokingVertex)) {
    vk.vkCmdSetProvokingVertexModeEXT(commands, provokingModeOf(state));
  }
  if (has(VertexInput)) {
    recordVertexInput(vk, commands, pipeline.attributes, work.stages[0]->vertex_strides);
  }
}

} // namespace gcnspv::vulkan
