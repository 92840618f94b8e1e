#include "emulator-hooks/vulkan/graphics_pipeline.hpp"

#include "gcn/graphics_registers.hpp"

#include <cstring>

namespace gcnspv::vulkan {
namespace {

/// What a subpass and its blend state say about each colour slot, unused ones included.
struct ColorSlots {
  explicit ColorSlots(const PipelineRecipe& recipe) {
    for (u32 index = 0; index < recipe.targets.size(); ++index) {
      const PipelineRecipe::Target& target = recipe.targets[index];
      const u32 count = std::max(countOf(references), target.slot + 1);
      references.resize(count, {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL});
      references[target.slot].attachment = index;
      blending.resize(count);
      blending[target.slot] = target.blending;
    }
  }

  std::vector<VkAttachmentReference> references;
  std::vector<VkPipelineColorBlendAttachmentState> blending;
};

Owned<VkRenderPass> createRenderPass(const Device& device, const PipelineRecipe& recipe,
                                     const ColorSlots& slots) {
  const Capabilities& capabilities = device.capabilities();
  requireFeature(!capabilities.isWideLavapipe(),
                 "a rasteriser that does not crash with subgroups of 16");
  requireWithin(slots.references.size(), capabilities.limits().maxColorAttachments,
                "maxColorAttachments");
  std::vector<VkAttachmentDescription> attachments;
  const auto attach = [&](VkFormat format) {
    attachments.push_back({.format = format,
                           .samples = static_cast<VkSampleCountFlagBits>(recipe.state.samples),
                           .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                           .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  };
  for (const PipelineRecipe::Target& target : recipe.targets) {
    requireFeature(
        capabilities.core().independentBlend != 0 ||
            std::memcmp(&target.blending, slots.blending.data(), sizeof target.blending) == 0,
        "independentBlend");
    attach(target.format);
  }
  VkAttachmentReference depth = {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
  if (recipe.state.depthFormat != VK_FORMAT_UNDEFINED) {
    depth.attachment = countOf(attachments);
    attach(recipe.state.depthFormat);
  }
  const VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
                                        .colorAttachmentCount = countOf(slots.references),
                                        .pColorAttachments = slots.references.data(),
                                        .pDepthStencilAttachment = &depth};
  return device.create(device.vk().vkCreateRenderPass, device.vk().vkDestroyRenderPass,
                       {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                        .attachmentCount = countOf(attachments),
                        .pAttachments = attachments.data(),
                        .subpassCount = 1,
                        .pSubpasses = &subpass},
                       "create a render pass");
}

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

constexpr VkPipelineRasterizationStateCreateInfo noCulling = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
    .polygonMode = VK_POLYGON_MODE_FILL,
    .cullMode = VK_CULL_MODE_NONE,
    .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
    .lineWidth = 1};
constexpr VkStencilOpState replaceStencil = {
    .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xff};
constexpr VkPipelineDepthStencilStateCreateInfo alwaysWritten = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
    .depthTestEnable = VK_TRUE,
    .depthWriteEnable = VK_TRUE,
    .depthCompareOp = VK_COMPARE_OP_ALWAYS,
    .stencilTestEnable = VK_TRUE,
    .front = replaceStencil,
    .back = replaceStencil};
constexpr std::array dynamicStates = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
constexpr VkPipelineDynamicStateCreateInfo dynamicViewport = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
    .dynamicStateCount = dynamicStates.size(),
    .pDynamicStates = dynamicStates.data()};

} // namespace

VkPipeline compileGraphics(const Device& device, const PipelineRecipe& recipe,
                           std::span<const VkPipelineShaderStageCreateInfo> stages,
                           Pipeline& pipeline, VkPipelineCache cache) {
  const ColorSlots slots(recipe);
  pipeline.bindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS;
  pipeline.renderPass = createRenderPass(device, recipe, slots);
  const VertexInput vertexInput(recipe);
  const VkPipelineViewportStateCreateInfo viewports = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = recipe.state.viewports,
      .scissorCount = recipe.state.viewports};
  const VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(recipe.state.samples)};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = recipe.state.topology};
  const VkPipelineColorBlendStateCreateInfo blending = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = countOf(slots.blending),
      .pAttachments = slots.blending.data()};
  const VkGraphicsPipelineCreateInfo info = {.sType =
                                                 VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .stageCount = countOf(stages),
                                             .pStages = stages.data(),
                                             .pVertexInputState = &vertexInput.state,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &viewports,
                                             .pRasterizationState = &noCulling,
                                             .pMultisampleState = &samples,
                                             .pDepthStencilState = &alwaysWritten,
                                             .pColorBlendState = &blending,
                                             .pDynamicState = &dynamicViewport,
                                             .layout = *pipeline.layout,
                                             .renderPass = *pipeline.renderPass};
  VkPipeline handle = VK_NULL_HANDLE;
  check(device.vk().vkCreateGraphicsPipelines(device.handle(), cache, 1, &info, nullptr, &handle),
        "compile a graphics pipeline");
  return handle;
}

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

} // namespace gcnspv::vulkan
