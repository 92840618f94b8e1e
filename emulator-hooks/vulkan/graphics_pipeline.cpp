#include "emulator-hooks/vulkan/pipeline.hpp"

#include "emulator-hooks/vulkan/extended_state.hpp"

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

bool hasAdjacency(VkPrimitiveTopology topology) {
  return topology >= VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY &&
         topology <= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
}

/// Its parts point to one another.
struct RasterState {
  explicit RasterState(const gcnspv_vk_graphics_state& given)
      : state{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
              .depthClampEnable = given.depth_clamp,
              .rasterizerDiscardEnable = given.rasterizer_discard,
              .polygonMode = given.polygon_mode,
              .cullMode = given.cull_mode,
              .frontFace = given.front_face,
              .depthBiasEnable = given.depth_bias,
              .lineWidth = lineWidthOf(given)},
        clipping{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
                 .depthClipEnable = clipsDepth(given)},
        provoking{
            .sType =
                VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
            .provokingVertexMode = provokingModeOf(given)} {
    if (given.depth_clip != GCNSPV_VK_CLIP_UNLESS_CLAMPED) {
      clipping.pNext = std::exchange(state.pNext, &clipping);
    }
    if (given.last_provoking_vertex != 0) {
      provoking.pNext = std::exchange(state.pNext, &provoking);
    }
  }
  RasterState(const RasterState&) = delete;
  RasterState& operator=(const RasterState&) = delete;

  VkPipelineRasterizationStateCreateInfo state;
  VkPipelineRasterizationDepthClipStateCreateInfoEXT clipping;
  VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking;
};

/// For dynamic rendering. Its parts point to one another, and into the state.
struct RenderingState {
  explicit RenderingState(const gcnspv_vk_graphics_state& given) : state(renderingInfoOf(given)) {
    for (u32 slot = 0; slot < samples.size(); ++slot) {
      samples[slot] = static_cast<VkSampleCountFlagBits>(samplesOfTarget(given, slot));
      if (samples[slot] != given.samples) {
        state.pNext = &mixed;
      }
    }
    mixed = {VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD, nullptr,
             state.colorAttachmentCount, samples.data(), samples.back()};
  }
  RenderingState(const RenderingState&) = delete;
  RenderingState& operator=(const RenderingState&) = delete;

  VkPipelineRenderingCreateInfo state;
  std::array<VkSampleCountFlagBits, GCNSPV_VK_DEPTH_SLOT + 1> samples{};
  VkAttachmentSampleCountInfoAMD mixed{};
};

/// Makes a pipeline's info that of a library, or of what links them.
class PartState {
public:
  PartState(const PipelineRecipe& recipe, VkGraphicsPipelineCreateInfo& info) {
    using enum PipelineRecipe::Part;
    if (recipe.state.part == Whole) {
      return;
    }
    for (const std::shared_ptr<const Pipeline>& library : recipe.libraries) {
      handles_.push_back(*library->handle);
    }
    linking_ = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, info.pNext, countOf(handles_),
                handles_.data()};
    subset_ = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &linking_,
               VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                   VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    info.pNext = &subset_;
    if (recipe.isLibrary()) {
      subset_.flags = recipe.state.part == Pixels
                          ? VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
                          : VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
      // It serves only until the whole pipeline is ready.
      info.flags |=
          VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT;
    }
  }
  PartState(const PartState&) = delete;
  PartState& operator=(const PartState&) = delete;

private:
  std::vector<VkPipeline> handles_;
  VkPipelineLibraryCreateInfoKHR linking_{};
  VkGraphicsPipelineLibraryCreateInfoEXT subset_{};
};

VkPipelineCreateFlags feedbackFlagsOf(VkImageAspectFlags loops) {
  VkPipelineCreateFlags flags = 0;
  if ((loops & VK_IMAGE_ASPECT_COLOR_BIT) != 0) {
    flags |= VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
  }
  if (loops > VK_IMAGE_ASPECT_COLOR_BIT) {
    flags |= VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
  }
  return flags;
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

constexpr VkPipelineViewportDepthClipControlCreateInfoEXT depthFromMinusOne = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
    .negativeOneToOne = VK_TRUE};

} // namespace

void requireRasterizing(const Capabilities& device, const gcnspv_vk_graphics_state& state) {
  const VkPhysicalDeviceFeatures& core = device.core();
  // It crashes while it compiles its own blending, whatever the shaders are.
  requireFeature(!device.isWideLavapipe(),
                 "a working rasteriser: lavapipe draws only with subgroups of 4 or 8");
  requireWithin(state.viewport_count, core.multiViewport != 0 ? device.limits().maxViewports : 1,
                "maxViewports");
  const auto requireFor = [](auto value, VkBool32 feature, std::string_view name) {
    requireFeature(value == 0 || feature != 0, name);
  };
  requireFor(state.logic_op_enable, core.logicOp, "logicOp");
  requireFor(state.polygon_mode, core.fillModeNonSolid, "fillModeNonSolid");
  requireFor(state.depth_from_minus_one, device.depthClipControl.depthClipControl,
             "depthClipControl");
  requireFor(state.depth_clamp, core.depthClamp, "depthClamp");
  requireFor(state.depth_clip, device.depthClip.depthClipEnable, "depthClipEnable");
  requireFor(state.depth_bounds_test, core.depthBounds, "depthBounds");
  requireFor(state.line_width, core.wideLines, "wideLines");
  requireFor(state.min_sample_shading, core.sampleRateShading, "sampleRateShading");
  requireFor(state.last_provoking_vertex, device.provoking.provokingVertexLast,
             "provokingVertexLast");
  requireFor(state.feedback_loops, device.feedbackLoops.attachmentFeedbackLoopLayout,
             "attachmentFeedbackLoopLayout");
}

VkPipeline compileGraphics(const Device& device, const PipelineRecipe& recipe,
                           std::span<const VkPipelineShaderStageCreateInfo> stages,
                           Pipeline& pipeline, VkPipelineCache cache) {
  const DrawKey& draw = recipe.draw;
  gcnspv_vk_graphics_state state = draw.state;
  PipelineView& view = pipeline.view;
  view.shape = recipe.shape;
  view.dynamicGroups = draw.dynamic;
  view.attributes = recipe.attributes;
  if (recipe.swapped) {
    std::ranges::copy(recipe.swapped->blending, state.blending);
    view.blendConstants = recipe.swapped->constants;
  }
  requireRasterizing(device.capabilities(), state);
  requireFeature(!hasAdjacency(draw.topology) || device.capabilities().core().geometryShader != 0,
                 "geometryShader");
  view.blendableSlots = requireAttachments(device, state);
  requireBlending(device.capabilities(), state, view.blendableSlots);
  const bool rendersDynamically = (recipe.state.flags & GCNSPV_VK_DYNAMIC_RENDERING) != 0;
  if (rendersDynamically) {
    requireFeature(device.capabilities().dynamicRendering.dynamicRendering != 0,
                   "dynamicRendering");
  } else {
    pipeline.renderPass = createRenderPass(device, state);
  }
  const RenderingState rendering(state);
  const VertexInput vertexInput(recipe);
  for (const VkVertexInputBindingDivisorDescriptionEXT& each : vertexInput.divisors) {
    requireWithin(each.divisor, device.capabilities().divisorLimits.maxVertexAttribDivisor,
                  "maxVertexAttribDivisor");
  }
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = draw.topology,
      .primitiveRestartEnable = state.primitive_restart};
  const u32 viewportCount = draw.isDynamic(dynamic_group::Tests) ? 0 : state.viewport_count;
  const VkPipelineTessellationStateCreateInfo tessellation = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = recipe.state.patchPoints};
  const VkPipelineViewportStateCreateInfo viewports = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .pNext = state.depth_from_minus_one != 0 ? &depthFromMinusOne : nullptr,
      .viewportCount = viewportCount,
      .scissorCount = viewportCount};
  const RasterState raster(state);
  const VkSampleMask sampleMask = ~state.masked_samples;
  const VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(state.samples),
      .sampleShadingEnable = VkBool32{state.min_sample_shading != 0},
      .minSampleShading = state.min_sample_shading,
      .pSampleMask = &sampleMask,
      .alphaToCoverageEnable = state.alpha_to_coverage};
  const VkPipelineDepthStencilStateCreateInfo depthStencil = depthStencilState(state);
  const VkPipelineColorBlendStateCreateInfo blending = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .logicOpEnable = state.logic_op_enable,
      .logicOp = state.logic_op,
      .attachmentCount = colorSlotsOf(state),
      .pAttachments = state.blending};
  const std::vector<VkDynamicState> dynamicStates =
      dynamicStatesOf(draw.dynamic, device.capabilities());
  const VkPipelineDynamicStateCreateInfo dynamic = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = countOf(dynamicStates),
      .pDynamicStates = dynamicStates.data()};
  VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                       .pNext = rendersDynamically ? &rendering.state : nullptr,
                                       .flags = feedbackFlagsOf(state.feedback_loops),
                                       .stageCount = countOf(stages),
                                       .pStages = stages.data(),
                                       .pVertexInputState = &vertexInput.state,
                                       .pInputAssemblyState = &assembly,
                                       .pTessellationState =
                                           recipe.state.patchPoints != 0 ? &tessellation : nullptr,
                                       .pViewportState = &viewports,
                                       .pRasterizationState = &raster.state,
                                       .pMultisampleState = &samples,
                                       .pDepthStencilState = &depthStencil,
                                       .pColorBlendState = &blending,
                                       .pDynamicState = &dynamic,
                                       .layout = *pipeline.layout,
                                       .renderPass = *pipeline.renderPass};
  const PartState part(recipe, info);
  return device.createPipeline(cache, &info, nullptr, state.host_state);
}

} // namespace gcnspv::vulkan
