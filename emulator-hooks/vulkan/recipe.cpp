#include "emulator-hooks/vulkan/recipe.hpp"

#include "emulator-hooks/lookup/word_stream.hpp"
#include "emulator-hooks/vulkan/formats.hpp"
#include "emulator-hooks/vulkan/graphics_state.hpp"
#include "emulator-hooks/vulkan/module_needs.hpp"
#include "transform/link/relink.hpp"

#include <bit>

namespace gcnspv::vulkan {
namespace {

VkDescriptorType bufferType(const BufferBinding& buffer = {}) {
  return buffer.uniformBytes != 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
         : buffer.asTexels        ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                                  : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

void addResources(PipelineRecipe& recipe, const Reflection& stage) {
  const VkShaderStageFlagBits bit = stageBitOf(stage.stage);
  const auto add = [&](std::optional<u32> binding, VkDescriptorType type) {
    if (binding) {
      recipe.bindings.push_back({stage.descriptorSet, *binding, type, bit});
    }
  };
  for (const BufferBinding& buffer : stage.buffers) {
    add(buffer.binding, bufferType(buffer));
  }
  const auto addElement = [&](const auto& resource, VkDescriptorType type) {
    if (resource.element.value_or(0) == 0) {
      add(resource.binding, type);
    } else {
      ++recipe.bindings.back().count;
    }
  };
  recipe.state.heapSet = stage.heapSet.value_or(recipe.state.heapSet);
  for (const ImageBinding& image : stage.images) {
    addElement(image,
               image.storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
  }
  for (const SamplerBinding& sampler : stage.samplers) {
    addElement(sampler, VK_DESCRIPTOR_TYPE_SAMPLER);
  }
  add(stage.parameterBinding, bufferType(stage.parameterBuffer()));
  add(stage.pageTableBinding, bufferType());
  add(stage.pageReportBinding, bufferType());
  add(stage.workgroupCountsBinding, bufferType());
  add(stage.gdsBinding, bufferType());
  if (stage.ldsBuffer) {
    add(stage.ldsBuffer->binding, bufferType());
  }
  if (stage.parameterWords != 0 && !stage.parameterBinding) {
    recipe.pushConstants.push_back({bit, stage.pushConstantOffset, 4 * stage.parameterWords});
  }
  for (const VertexAttribute& attribute : stage.vertexAttributes) {
    const Format& format = textureFormat(attribute.dataFormat, attribute.numberFormat, false);
    recipe.attributes.push_back(
        {attribute.location, format.vulkan, attribute.stride, attribute.instancesPerStep});
  }
}

void describeDispatch(PipelineRecipe& recipe, const Reflection& stage, u32 subgroupSize,
                      const Capabilities& device) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  const auto& size = stage.workgroupSize;
  for (u32 axis = 0; axis < 3; ++axis) {
    requireWithin(size[axis], limits.maxComputeWorkGroupSize[axis], "maxComputeWorkGroupSize");
  }
  requireWithin(u64{size[0]} * size[1] * size[2], limits.maxComputeWorkGroupInvocations,
                "maxComputeWorkGroupInvocations");
  if (stage.fullSubgroups && device.canAskForSubgroupsOf(subgroupSize)) {
    requireWithin(size[0] * size[1] * size[2] / subgroupSize,
                  device.subgroupSizes.maxComputeWorkgroupSubgroups,
                  "maxComputeWorkgroupSubgroups");
  }
  recipe.state.fullSubgroupSize = stage.fullSubgroups ? subgroupSize : 0;
  recipe.state.computeFlags = stage.orderedWorkgroups ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0;
}

u32 inputComponentsOfPixels(const Reflection& stage) {
  u32 locations = stage.inputLocations;
  for (const GeneratedInput& input : stage.generatedInputs) {
    locations |= 1U << input.location;
  }
  return 4 * std::bit_width(locations);
}

#define GCNSPV_WITHIN(value, limit) requireWithin(value, limits.limit, #limit)

void requireRoomForIo(const Reflection& stage, const VkPhysicalDeviceLimits& limits) {
  const PrimitiveIo& io = stage.primitives;
  const u32 outputs = outputComponentsOf(stage);
  const u32 inputs = 4 * io.ringInputEnd;
  if (stage.stage == gcn::Stage::Pixel) {
    GCNSPV_WITHIN(inputComponentsOfPixels(stage), maxFragmentInputComponents);
  } else if (stage.stage == gcn::Stage::Vertex) {
    GCNSPV_WITHIN(outputs, maxVertexOutputComponents);
  } else if (stage.stage == gcn::Stage::Hull) {
    GCNSPV_WITHIN(std::max(io.patchPoints, io.outputVertices), maxTessellationPatchSize);
    GCNSPV_WITHIN(inputs, maxTessellationControlPerVertexInputComponents);
    GCNSPV_WITHIN(4 * io.ringOutputEnd, maxTessellationControlPerVertexOutputComponents);
    GCNSPV_WITHIN(4 * io.ringOutputEnd * io.outputVertices,
                  maxTessellationControlTotalOutputComponents);
  } else if (stage.stage == gcn::Stage::Domain) {
    GCNSPV_WITHIN(inputs, maxTessellationEvaluationInputComponents);
    GCNSPV_WITHIN(outputs, maxTessellationEvaluationOutputComponents);
  } else if (stage.stage == gcn::Stage::Geometry) {
    GCNSPV_WITHIN(inputs, maxGeometryInputComponents);
    GCNSPV_WITHIN(outputs, maxGeometryOutputComponents);
    GCNSPV_WITHIN(io.invocations, maxGeometryShaderInvocations);
    GCNSPV_WITHIN(io.outputVertices, maxGeometryOutputVertices);
    GCNSPV_WITHIN(outputs * io.outputVertices, maxGeometryTotalOutputComponents);
  }
}

void requireRoomForGenerated(gcn::Stage stage, const Reflection& before, const Reflection& last,
                             const VkPhysicalDeviceLimits& limits) {
  const u32 inputs = outputComponentsOf(before);
  const u32 outputs = (last.stage == gcn::Stage::Pixel ? inputComponentsOfPixels(last) : 0) +
                      builtInComponentsOf(before);
  if (stage == gcn::Stage::Geometry) {
    GCNSPV_WITHIN(inputs, maxGeometryInputComponents);
    GCNSPV_WITHIN(outputs, maxGeometryOutputComponents);
  } else if (stage == gcn::Stage::Hull) {
    GCNSPV_WITHIN(inputs, maxTessellationControlPerVertexInputComponents);
    GCNSPV_WITHIN(inputs, maxTessellationControlPerVertexOutputComponents);
  } else {
    GCNSPV_WITHIN(inputs, maxTessellationEvaluationInputComponents);
    GCNSPV_WITHIN(outputs, maxTessellationEvaluationOutputComponents);
  }
}

#undef GCNSPV_WITHIN

void describeDraw(PipelineRecipe& recipe, const Capabilities& device) {
  const DrawKey& draw = recipe.draw;
  if ((draw.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) != (recipe.state.patchPoints != 0)) {
    fail(ErrorCode::BadInput, "a patch_list needs a hull shader, and a hull shader a patch_list");
  }
  requireValid(draw.state);
  if (draw.swapsChannels()) {
    recipe.swapped = swapTargets(draw.state, draw.orders, recipe.stages.back().spirv,
                                 device.core().dualSrcBlend != 0);
  }
}

} // namespace

Hash PipelineRecipe::hash() const {
  WordWriter out;
  for (const Stage& stage : stages) {
    out.add(indexOf(stage.stage));
    out.add(hashAll(stage.spirv));
  }
  out.add(hashAll(bindings));
  out.add(hashAll(pushConstants));
  out.add(hashAll(attributes));
  out.add(hashAll(std::span(&state, 1)));
  out.add(draw.hash());
  return out.hash();
}

VkShaderStageFlagBits stageBitOf(gcn::Stage stage) {
  constexpr std::array bits = {VK_SHADER_STAGE_COMPUTE_BIT,
                               VK_SHADER_STAGE_VERTEX_BIT,
                               VK_SHADER_STAGE_FRAGMENT_BIT,
                               VK_SHADER_STAGE_GEOMETRY_BIT,
                               VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                               VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT};
  return bits[indexOf(stage)];
}

void requireDeviceTakes(const Capabilities& device, const Reflection& stage) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  const u64 storageImages = std::count_if(stage.images.begin(), stage.images.end(),
                                          [](const auto& image) { return image.storage; });
  requireWithin(stage.buffers.size() + (stage.pageTableBinding ? 1 : 0) +
                    (stage.parameterBinding ? 1 : 0) + (stage.gdsBinding ? 1 : 0) +
                    (stage.ldsBuffer ? 1 : 0) + (stage.pageReportBinding ? 1 : 0) +
                    (stage.workgroupCountsBinding ? 1 : 0) - stage.uniformBufferCount(),
                limits.maxPerStageDescriptorStorageBuffers, "maxPerStageDescriptorStorageBuffers");
  requireWithin(storageImages, limits.maxPerStageDescriptorStorageImages,
                "maxPerStageDescriptorStorageImages");
  requireWithin(stage.images.size() - storageImages, limits.maxPerStageDescriptorSampledImages,
                "maxPerStageDescriptorSampledImages");
  requireWithin(stage.samplers.size(), limits.maxPerStageDescriptorSamplers,
                "maxPerStageDescriptorSamplers");

  if (const std::optional<Need> need = needForWrites(stage)) {
    requireFeature(need->isMet(device, stageBitOf(stage.stage)), need->name);
  }
  requireRoomForIo(stage, limits);
  // Only a folded shader gets the profile's subgroups, and any other the device's default.
  requireFeature(stage.waveModel != WaveModel::Partial || stage.stage != gcn::Stage::Compute ||
                     device.subgroup.subgroupSize <= gcn::waveSize,
                 "subgroups of at most 64 invocations in this stage");
}

PipelineRecipe makeRecipe(const Capabilities& device, u32 subgroupSize,
                          std::span<const StageCode> stages, u32 flags, const DrawKey& draw,
                          const lookup::DrawShape& shape) {
  PipelineRecipe recipe{.state = {flags}, .draw = draw, .shape = shape};
  const Reflection* before = nullptr;
  for (const auto& [spirv, reflection, isGenerated, isReplaced] : stages) {
    recipe.stages.push_back({stageBitOf(reflection->stage), spirv,
                             isGenerated ? noSet : reflection->descriptorSet, isReplaced});
    recipe.state.patchPoints =
        std::max(recipe.state.patchPoints, reflection->primitives.patchPoints);
    if (!isGenerated) {
      requireDeviceTakes(device, *reflection);
      addResources(recipe, *reflection);
      before = reflection;
    } else if (before != nullptr) {
      requireRoomForGenerated(reflection->stage, *before, *stages.back().reflection,
                              device.limits());
    }
  }
  const Reflection& first = *stages.front().reflection;
  if (first.stage == gcn::Stage::Compute) {
    describeDispatch(recipe, first, subgroupSize, device);
  } else {
    describeDraw(recipe, device);
  }
  return recipe;
}

} // namespace gcnspv::vulkan
