#include "emulator-hooks/vulkan/pipeline.hpp"

#include "spv/tools/spirv_tools.hpp"

namespace gcnspv::vulkan {
namespace {

using StageInfo = VkPipelineShaderStageCreateInfo;

Owned<VkShaderModule> createModule(const Device& device, const PipelineRecipe::Stage& stage) {
  orThrow(spv::validate(stage.spirv));
  device.capabilities().requireFor(stage.spirv, stage.stage);
  return device.create(device.vk().vkCreateShaderModule, device.vk().vkDestroyShaderModule,
                       {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                        .codeSize = stage.spirv.size_bytes(),
                        .pCode = stage.spirv.data()},
                       "create a shader module");
}

void createLayouts(const Device& device, const PipelineRecipe& recipe, Pipeline& pipeline) {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const PipelineRecipe::Binding& binding : recipe.bindings) {
    sets.resize(std::max(countOf(sets), binding.set + 1));
    sets[binding.set].push_back({binding.binding, binding.type, 1, binding.stage});
  }
  const VolkDeviceTable& vk = device.vk();
  for (const auto& bindings : sets) {
    pipeline.setLayouts.push_back(*pipeline.ownedSetLayouts.emplace_back(
        device.create(vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                       .bindingCount = countOf(bindings),
                       .pBindings = bindings.data()},
                      "create a descriptor set layout")));
  }
  pipeline.layout = device.create(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                                  {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                   .setLayoutCount = countOf(pipeline.setLayouts),
                                   .pSetLayouts = pipeline.setLayouts.data(),
                                   .pushConstantRangeCount = countOf(recipe.pushConstants),
                                   .pPushConstantRanges = recipe.pushConstants.data()},
                                  "create a pipeline layout");
}

/// Whether the pipeline has to ask for this subgroup size, as the device may choose another.
bool mustAskForSize(const Capabilities& device, u32 size) {
  const auto& sizes = device.subgroupSizes;
  requireFeature(device.sizeControl.computeFullSubgroups != 0, "computeFullSubgroups");
  const bool canAsk = device.canAskForSubgroupsOf(size);
  requireFeature(canAsk || size == device.subgroup.subgroupSize,
                 fmt::format("subgroups of {}", size));
  return canAsk && sizes.minSubgroupSize != sizes.maxSubgroupSize;
}

VkPipeline compileCompute(const Device& device, const PipelineRecipe& recipe, StageInfo stage,
                          const Pipeline& pipeline, VkPipelineCache cache) {
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = recipe.state.fullSubgroupSize};
  if (size.requiredSubgroupSize != 0) {
    stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (mustAskForSize(device.capabilities(), size.requiredSubgroupSize)) {
      chain(stage, size);
    }
  }
  const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .flags = recipe.state.computeFlags,
                                            .stage = stage,
                                            .layout = *pipeline.layout};
  VkPipeline handle = VK_NULL_HANDLE;
  check(device.vk().vkCreateComputePipelines(device.handle(), cache, 1, &info, nullptr, &handle),
        "compile a compute pipeline");
  return handle;
}

/// What a subpass and its blend state say about each colour slot, unused ones included.
struct ColorSlots {
  explicit ColorSlots(const PipelineRecipe& recipe) {
    for (u32 index = 0; index < recipe.targets.size(); ++index) {
      const PipelineRecipe::Target& target = recipe.targets[index];
      const u32 count = std::max(countOf(references), target.slot + 1);
      references.resize(count, {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL});
      references[target.slot].attachment = index;
      blending.resize(count);
      blending[target.slot].colorWriteMask = target.writeMask;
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
  for (const PipelineRecipe::Target& target : recipe.targets) {
    requireFeature(capabilities.core().independentBlend != 0 ||
                       target.writeMask == slots.blending[0].colorWriteMask,
                   "independentBlend");
    attachments.push_back({.format = target.format,
                           .samples = VK_SAMPLE_COUNT_1_BIT,
                           .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                           .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
                                        .colorAttachmentCount = countOf(slots.references),
                                        .pColorAttachments = slots.references.data()};
  return device.create(device.vk().vkCreateRenderPass, device.vk().vkDestroyRenderPass,
                       {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                        .attachmentCount = countOf(attachments),
                        .pAttachments = attachments.data(),
                        .subpassCount = 1,
                        .pSubpasses = &subpass},
                       "create a render pass");
}

constexpr VkPipelineVertexInputStateCreateInfo noVertexInput = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
constexpr VkPipelineViewportStateCreateInfo oneViewport = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
    .viewportCount = 1,
    .scissorCount = 1};
constexpr VkPipelineRasterizationStateCreateInfo noCulling = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
    .polygonMode = VK_POLYGON_MODE_FILL,
    .cullMode = VK_CULL_MODE_NONE,
    .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
    .lineWidth = 1};
constexpr VkPipelineMultisampleStateCreateInfo oneSample = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
constexpr std::array dynamicStates = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
constexpr VkPipelineDynamicStateCreateInfo dynamicViewport = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
    .dynamicStateCount = dynamicStates.size(),
    .pDynamicStates = dynamicStates.data()};

VkPipeline compileGraphics(const Device& device, const PipelineRecipe& recipe,
                           std::span<const StageInfo> stages, Pipeline& pipeline,
                           VkPipelineCache cache) {
  const ColorSlots slots(recipe);
  pipeline.bindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS;
  pipeline.renderPass = createRenderPass(device, recipe, slots);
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
                                             .pVertexInputState = &noVertexInput,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &oneViewport,
                                             .pRasterizationState = &noCulling,
                                             .pMultisampleState = &oneSample,
                                             .pColorBlendState = &blending,
                                             .pDynamicState = &dynamicViewport,
                                             .layout = *pipeline.layout,
                                             .renderPass = *pipeline.renderPass};
  VkPipeline handle = VK_NULL_HANDLE;
  check(device.vk().vkCreateGraphicsPipelines(device.handle(), cache, 1, &info, nullptr, &handle),
        "compile a graphics pipeline");
  return handle;
}

} // namespace

Pipeline compilePipeline(const Device& device, const PipelineRecipe& recipe,
                         VkPipelineCache cache) {
  std::vector<Owned<VkShaderModule>> modules;
  std::vector<StageInfo> stages;
  for (const PipelineRecipe::Stage& stage : recipe.stages) {
    modules.push_back(createModule(device, stage));
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stage.stage,
                      .module = *modules.back(),
                      .pName = "main"});
  }
  Pipeline pipeline;
  createLayouts(device, recipe, pipeline);
  VkPipeline handle = stages.at(0).stage == VK_SHADER_STAGE_COMPUTE_BIT
                          ? compileCompute(device, recipe, stages[0], pipeline, cache)
                          : compileGraphics(device, recipe, stages, pipeline, cache);
  pipeline.handle = {device, handle, device.vk().vkDestroyPipeline};
  return pipeline;
}

} // namespace gcnspv::vulkan
