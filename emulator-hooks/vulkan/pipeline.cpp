#include "emulator-hooks/vulkan/pipeline.hpp"

#include "emulator-hooks/vulkan/graphics_pipeline.hpp"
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
