#include "emulator-hooks/vulkan/pipeline.hpp"

#include "emulator-hooks/default_floats.hpp"
#include "emulator-hooks/vulkan/heap_layout.hpp"
#include "emulator-hooks/vulkan/module_bindings.hpp"
#include "emulator-hooks/vulkan/module_needs.hpp"
#include "spv/tools/spirv_tools.hpp"

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

using StageInfo = VkPipelineShaderStageCreateInfo;

Owned<VkShaderModule> createModule(const Device& device, const PipelineRecipe::Stage& stage,
                                   u32 flags) {
  if ((flags & GCNSPV_VK_NO_VALIDATION) == 0 &&
      (stage.isReplaced || (flags & GCNSPV_VK_VALIDATE_ALL) != 0)) {
    orThrow(spv::validate(stage.spirv));
  }
  requireFeature(stage.stage != VK_SHADER_STAGE_GEOMETRY_BIT ||
                     device.capabilities().core().geometryShader != 0,
                 "geometryShader");
  requireForModule(device.capabilities(), stage.spirv, stage.stage);
  return device.create(device.vk().vkCreateShaderModule, device.vk().vkDestroyShaderModule,
                       {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                        .codeSize = stage.spirv.size_bytes(),
                        .pCode = stage.spirv.data()},
                       "create a shader module");
}

using SetBindings = std::vector<VkDescriptorSetLayoutBinding>;

std::vector<SetBindings> sortIntoSets(const PipelineRecipe& recipe,
                                      const VkPhysicalDeviceLimits& limits) {
  std::vector<SetBindings> sets;
  for (const auto& [set, binding, type, stage, count] : recipe.bindings) {
    requireWithin(u64{set} + 1, limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
    sets.resize(std::max(countOf(sets), set + 1));
    if (std::ranges::find(sets[set], binding, &VkDescriptorSetLayoutBinding::binding) !=
        sets[set].end()) {
      fail(ErrorCode::BadInput,
           "two stages take binding {} of set {}; set their first bindings further apart", binding,
           set);
    }
    sets[set].push_back({binding, type, count, stage});
  }
  return sets;
}

/// Of one type, or of all.
u64 descriptorsIn(const PipelineRecipe& recipe, std::optional<VkDescriptorType> type = {}) {
  u64 count = 0;
  for (const PipelineRecipe::Binding& binding : recipe.bindings) {
    count += type.value_or(binding.type) == binding.type ? binding.count : 0;
  }
  return count;
}

VkDescriptorSetLayoutCreateFlags setLayoutFlags(const Capabilities& device,
                                                const PipelineRecipe& recipe) {
  if ((recipe.state.flags & GCNSPV_VK_PUSH_DESCRIPTORS) == 0) {
    return 0;
  }
  requireFeature(device.has(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME),
                 VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  if ((recipe.state.flags & GCNSPV_VK_PUSH_FALLBACK) != 0 &&
      descriptorsIn(recipe) > device.pushDescriptors.maxPushDescriptors) {
    return 0;
  }
  requireWithin(descriptorsIn(recipe), device.pushDescriptors.maxPushDescriptors,
                "maxPushDescriptors");
  for (const PipelineRecipe::Binding& binding : recipe.bindings) {
    if (binding.set != recipe.bindings[0].set) {
      fail(ErrorCode::BadInput, "with push descriptors, all stages must share one set");
    }
  }
  return VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
}

/// Stages have parameters of their own, so in shared bytes one would read another's.
void requireRoomForPushConstants(std::span<const VkPushConstantRange> ranges, u32 limit) {
  for (const VkPushConstantRange& range : ranges) {
    requireWithin(u64{range.offset} + range.size, limit, "maxPushConstantsSize");
    for (const VkPushConstantRange& earlier : std::span(ranges.data(), &range)) {
      if (const u32 first = std::max(range.offset, earlier.offset);
          first < std::min(range.offset + range.size, earlier.offset + earlier.size)) {
        fail(ErrorCode::BadInput,
             "two stages take byte {} of the push constants; give them ranges that lie apart",
             first);
      }
    }
  }
}

void requireRoomForAllStages(const PipelineRecipe& recipe, const VkPhysicalDeviceLimits& limits) {
  const auto count = [&](VkDescriptorType type) { return descriptorsIn(recipe, type); };
  requireWithin(count(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER), limits.maxDescriptorSetStorageBuffers,
                "maxDescriptorSetStorageBuffers");
  requireWithin(count(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER), limits.maxDescriptorSetUniformBuffers,
                "maxDescriptorSetUniformBuffers");
  requireWithin(count(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE), limits.maxDescriptorSetStorageImages,
                "maxDescriptorSetStorageImages");
  requireWithin(count(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) +
                    count(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER),
                limits.maxDescriptorSetSampledImages, "maxDescriptorSetSampledImages");
  requireWithin(count(VK_DESCRIPTOR_TYPE_SAMPLER), limits.maxDescriptorSetSamplers,
                "maxDescriptorSetSamplers");
}

void createLayouts(const Device& device, const PipelineRecipe& recipe, Pipeline& pipeline) {
  const VkPhysicalDeviceLimits& limits = device.capabilities().limits();
  requireRoomForAllStages(recipe, limits);
  std::vector<SetBindings> sets = sortIntoSets(recipe, limits);
  pipeline.view.set_layout_count = countOf(sets);
  const u32 heapSet = pipeline.view.heap_set = recipe.state.heapSet;
  if (heapSet != noSet) {
    requireWithin(u64{heapSet} + 1, limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
    sets.resize(std::max(countOf(sets), heapSet));
  }
  const u32 pixelSet = recipe.state.pixelSet;
  if (pixelSet != noSet) {
    requireWithin(u64{pixelSet} + 1, limits.maxBoundDescriptorSets, "maxBoundDescriptorSets");
    sets.resize(std::max(countOf(sets), pixelSet + 1));
  }
  const VkDescriptorSetLayoutCreateFlags flags = setLayoutFlags(device.capabilities(), recipe);
  pipeline.view.pushes_descriptors = VkBool32{flags != 0};
  requireRoomForPushConstants(recipe.pushConstants, limits.maxPushConstantsSize);
  const Functions& vk = device.vk();
  for (const auto& bindings : sets) {
    // Each set is in one library, and the other knows nothing of it.
    const bool isOfPixels = pipeline.setLayouts.size() == pixelSet;
    if (pixelSet != noSet && recipe.isLibrary() &&
        isOfPixels != (recipe.state.part == PipelineRecipe::Part::Pixels)) {
      pipeline.setLayouts.push_back(VK_NULL_HANDLE);
      continue;
    }
    pipeline.setLayouts.push_back(*pipeline.ownedSetLayouts.emplace_back(
        device.create(vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                       .flags = bindings.empty() ? 0 : flags,
                       .bindingCount = countOf(bindings),
                       .pBindings = bindings.data()},
                      "create a descriptor set layout")));
  }
  if (heapSet != noSet) {
    pipeline.setLayouts.push_back(*pipeline.ownedSetLayouts.emplace_back(createHeapLayout(device)));
  }
  constexpr VkPipelineLayoutCreateFlags independentSets =
      VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
  pipeline.layout = device.create(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                                  {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                   .flags = pixelSet != noSet ? independentSets : 0,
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
  // Any dispatch may start at COMPUTE_START, or end in partial workgroups.
  const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .flags = recipe.state.computeFlags |
                                                     VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                                            .stage = stage,
                                            .layout = *pipeline.layout};
  return device.createPipeline(cache, nullptr, &info, nullptr);
}

} // namespace

Pipeline compilePipeline(const Device& device, const PipelineRecipe& recipe,
                         VkPipelineCache cache) {
  // The validator and the driver's compiler run on this thread, and the driver folds constants.
  const DefaultFloats floats;
  std::vector<Owned<VkShaderModule>> modules;
  std::vector<StageInfo> stages;
  for (PipelineRecipe::Stage stage : recipe.stages) {
    if (stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT && recipe.swapped) {
      stage.spirv = recipe.swapped->pixelShader;
    }
    if (stage.isReplaced) {
      requireBindingsOf(stage, recipe);
    }
    modules.push_back(createModule(device, stage, recipe.state.flags));
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stage.stage,
                      .module = *modules.back(),
                      .pName = "main"});
  }
  Pipeline pipeline{.libraries = recipe.libraries};
  createLayouts(device, recipe, pipeline);
  const bool isCompute = !stages.empty() && stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT;
  VkPipeline handle = isCompute ? compileCompute(device, recipe, stages[0], pipeline, cache)
                                : compileGraphics(device, recipe, stages, pipeline, cache);
  pipeline.handle = {device, handle, device.vk().vkDestroyPipeline};
  PipelineView& view = pipeline.view;
  view.pipeline = handle;
  view.bind_point = isCompute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
  view.layout = *pipeline.layout;
  view.set_layouts = pipeline.setLayouts.data();
  view.render_pass = *pipeline.renderPass;
  return pipeline;
}

} // namespace gcnspv::vulkan
