#include "emulator-hooks/vulkan/pipeline.hpp"

#include "emulator-hooks/vulkan/graphics_state.hpp"

namespace gcnspv::vulkan {
namespace {

/// Its parts point to one another.
struct VertexInput {
  explicit VertexInput(const PipelineRecipe& recipe) {
    for (const auto& [location, format, stride, instancesPerStep] : recipe.attributes) {
      const u32 binding = countOf(bindings);
      bindings.push_back(
          {binding, stride,
           instancesPerStep == 0 ? VK_VERTEX_INPUT_RATE_VERTEX : VK_VERTEX_INPUT_RATE_INSTANCE});
      attributes.push_back({location, binding, format, 0});
      if (instancesPerStep > 1) {
        divisors.push_back({binding, instancesPerStep});
      }
    }
    stepping = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
                .vertexBindingDivisorCount = countOf(divisors),
                .pVertexBindingDivisors = divisors.data()};
    state = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
             .pNext = divisors.empty() ? nullptr : &stepping,
             .vertexBindingDescriptionCount = countOf(bindings),
             .pVertexBindingDescriptions = bindings.data(),
             .vertexAttributeDescriptionCount = countOf(attributes),
             .pVertexAttributeDescriptions = attributes.data()};
  }
  VertexInput(const VertexInput&) = delete;
  VertexInput& operator=(const VertexInput&) = delete;

  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors;
  VkPipelineVertexInputDivisorStateCreateInfoEXT stepping{};
  VkPipelineVertexInputStateCreateInfo state{};
};

void requireFeaturesOf(const gcnspv_vk_graphics_state& state, const Capabilities& device) {
  const VkPhysicalDeviceFeatures& core = device.core();
  // It crashes while it compiles its own blending, whatever the shaders are.
  requireFeature(!device.isWideLavapipe(),
                 "a working rasteriser: lavapipe draws only with subgroups of 4 or 8");
  requireWithin(state.viewport_count, core.multiViewport != 0 ? device.limits().maxViewports : 1,
                "maxViewports");
  requireFeature(state.logic_op_enable <= core.logicOp, "logicOp");
  requireFeature(state.polygon_mode == VK_POLYGON_MODE_FILL || core.fillModeNonSolid != 0,
                 "fillModeNonSolid");
  requireFeature(state.depth_from_minus_one <= device.depthClipControl.depthClipControl,
                 "depthClipControl");
  requireFeature(state.depth_clamp <= core.depthClamp, "depthClamp");
  requireFeature(state.depth_bounds_test <= core.depthBounds, "depthBounds");
}

bool hasAdjacency(VkPrimitiveTopology topology) {
  return topology >= VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY &&
         topology <= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
}

VkPipelineInputAssemblyStateCreateInfo assemblyState(const PipelineRecipe::State& state) {
  const bool canRestart = state.topology == VK_PRIMITIVE_TOPOLOGY_LINE_STRIP ||
                          state.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP ||
                          state.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN ||
                          state.topology == VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY ||
                          state.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
          .topology = state.topology,
          .primitiveRestartEnable = canRestart ? state.graphics.primitive_restart : VK_FALSE};
}

VkPipelineRasterizationStateCreateInfo rasterState(const gcnspv_vk_graphics_state& state) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
          .depthClampEnable = state.depth_clamp,
          .rasterizerDiscardEnable = state.rasterizer_discard,
          .polygonMode = state.polygon_mode,
          .cullMode = state.cull_mode,
          .frontFace = state.front_face,
          .depthBiasEnable = state.depth_bias,
          .lineWidth = 1};
}

VkPipelineDepthStencilStateCreateInfo depthStencilState(const gcnspv_vk_graphics_state& state) {
  const auto face = [](const gcnspv_vk_stencil_ops& ops) {
    return VkStencilOpState{ops.fail, ops.pass, ops.depth_fail, ops.compare};
  };
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          .depthTestEnable = state.depth_test,
          .depthWriteEnable = state.depth_write,
          .depthCompareOp = state.depth_compare,
          .depthBoundsTestEnable = state.depth_bounds_test,
          .stencilTestEnable = state.stencil_test,
          .front = face(state.stencil[0]),
          .back = face(state.stencil[1])};
}

std::vector<VkDynamicState> dynamicStatesOf(const gcnspv_vk_graphics_state& state) {
  std::vector states = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const auto addIf = [&](VkBool32 isUsed, VkDynamicState which) {
    if (isUsed != 0) {
      states.push_back(which);
    }
  };
  addIf(state.depth_bias, VK_DYNAMIC_STATE_DEPTH_BIAS);
  addIf(state.depth_bounds_test, VK_DYNAMIC_STATE_DEPTH_BOUNDS);
  addIf(usesBlendConstants(state), VK_DYNAMIC_STATE_BLEND_CONSTANTS);
  addIf(state.stencil_test, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK);
  addIf(state.stencil_test, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK);
  addIf(state.stencil_test, VK_DYNAMIC_STATE_STENCIL_REFERENCE);
  return states;
}

constexpr VkPipelineViewportDepthClipControlCreateInfoEXT depthFromMinusOne = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
    .negativeOneToOne = VK_TRUE};

} // namespace

VkPipeline compileGraphics(const Device& device, const PipelineRecipe& recipe,
                           std::span<const VkPipelineShaderStageCreateInfo> stages,
                           Pipeline& pipeline, VkPipelineCache cache) {
  const gcnspv_vk_graphics_state& state = recipe.state.graphics;
  requireFeaturesOf(state, device.capabilities());
  requireFeature(!hasAdjacency(recipe.state.topology) ||
                     device.capabilities().core().geometryShader != 0,
                 "geometryShader");
  requireAttachments(device, state);
  const bool rendersDynamically = (recipe.state.flags & GCNSPV_VK_DYNAMIC_RENDERING) != 0;
  if (rendersDynamically) {
    requireFeature(device.capabilities().dynamicRendering.dynamicRendering != 0,
                   "dynamicRendering");
  } else {
    pipeline.renderPass = createRenderPass(device, state);
  }
  const VkPipelineRenderingCreateInfo rendering = renderingInfoOf(state);
  const VertexInput vertexInput(recipe);
  for (const VkVertexInputBindingDivisorDescriptionEXT& each : vertexInput.divisors) {
    requireWithin(each.divisor, device.capabilities().divisorLimits.maxVertexAttribDivisor,
                  "maxVertexAttribDivisor");
  }
  const VkPipelineInputAssemblyStateCreateInfo assembly = assemblyState(recipe.state);
  const VkPipelineTessellationStateCreateInfo tessellation = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = recipe.state.patchPoints};
  const VkPipelineViewportStateCreateInfo viewports = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .pNext = state.depth_from_minus_one != 0 ? &depthFromMinusOne : nullptr,
      .viewportCount = state.viewport_count,
      .scissorCount = state.viewport_count};
  const VkPipelineRasterizationStateCreateInfo raster = rasterState(state);
  const VkSampleMask sampleMask = ~state.masked_samples;
  const VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(state.samples),
      .pSampleMask = &sampleMask,
      .alphaToCoverageEnable = state.alpha_to_coverage};
  const VkPipelineDepthStencilStateCreateInfo depthStencil = depthStencilState(state);
  const VkPipelineColorBlendStateCreateInfo blending = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .logicOpEnable = state.logic_op_enable,
      .logicOp = state.logic_op,
      .attachmentCount = rendering.colorAttachmentCount,
      .pAttachments = state.blending};
  const std::vector<VkDynamicState> dynamicStates = dynamicStatesOf(state);
  const VkPipelineDynamicStateCreateInfo dynamic = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = countOf(dynamicStates),
      .pDynamicStates = dynamicStates.data()};
  const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = rendersDynamically ? &rendering : nullptr,
      .stageCount = countOf(stages),
      .pStages = stages.data(),
      .pVertexInputState = &vertexInput.state,
      .pInputAssemblyState = &assembly,
      .pTessellationState = recipe.state.patchPoints != 0 ? &tessellation : nullptr,
      .pViewportState = &viewports,
      .pRasterizationState = &raster,
      .pMultisampleState = &samples,
      .pDepthStencilState = &depthStencil,
      .pColorBlendState = &blending,
      .pDynamicState = &dynamic,
      .layout = *pipeline.layout,
      .renderPass = *pipeline.renderPass};
  return device.createPipeline(cache, &info, nullptr);
}

} // namespace gcnspv::vulkan
