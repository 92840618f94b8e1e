#include "emulator-hooks/vulkan/module_needs.hpp"

#include "spv/newer_extensions.hpp"

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

#define GCNSPV_NEED(name, condition)                                                               \
  Need {                                                                                           \
    name, [](const Capabilities& c, [[maybe_unused]] VkShaderStageFlagBits stage) {                \
      return static_cast<bool>(condition);                                                         \
    }                                                                                              \
  }
#define GCNSPV_FEATURE(structure, feature) GCNSPV_NEED(#feature, c.structure.feature)
#define GCNSPV_EXTENSION(name) GCNSPV_NEED(name, c.has(name))
#define GCNSPV_IN_SUBSET(feature) GCNSPV_NEED(#feature, c.has(&PortabilitySubsetFeatures::feature))
#define GCNSPV_SUBGROUP(bit)                                                                       \
  GCNSPV_NEED(#bit, (c.subgroup.supportedStages & stage) != 0 &&                                   \
                        (c.subgroup.supportedOperations & (bit)) != 0)
// From 1.3 on, each format says for itself whether a shader must name it.
#define GCNSPV_FORMATLESS(feature)                                                                 \
  GCNSPV_NEED(#feature, c.apiVersion >= VK_API_VERSION_1_3 || c.core().feature != 0)

constexpr std::pair<u32, Need> capabilityNeeds[] = {
    {SpvCapabilityInt16, GCNSPV_FEATURE(core(), shaderInt16)},
    {SpvCapabilityInt64, GCNSPV_FEATURE(core(), shaderInt64)},
    {SpvCapabilityFloat64, GCNSPV_FEATURE(core(), shaderFloat64)},
    {spv::capabilityFloatControls2, GCNSPV_FEATURE(floatControls2, shaderFloatControls2)},
    {SpvCapabilityInt64ImageEXT, GCNSPV_FEATURE(imageAtomicInt64, shaderImageInt64Atomics)},
    {SpvCapabilityInt64Atomics,
     GCNSPV_NEED("shaderBufferInt64Atomics", c.atomicInt64.shaderBufferInt64Atomics != 0 ||
                                                 c.imageAtomicInt64.shaderImageInt64Atomics != 0)},
    {SpvCapabilityPhysicalStorageBufferAddresses,
     GCNSPV_FEATURE(deviceAddress, bufferDeviceAddress)},
    {SpvCapabilityStorageBuffer8BitAccess, GCNSPV_FEATURE(storage8Bit, storageBuffer8BitAccess)},
    {SpvCapabilityStorageBuffer16BitAccess, GCNSPV_FEATURE(storage16Bit, storageBuffer16BitAccess)},
    {SpvCapabilityClipDistance, GCNSPV_FEATURE(core(), shaderClipDistance)},
    {SpvCapabilityCullDistance, GCNSPV_FEATURE(core(), shaderCullDistance)},
    {SpvCapabilityGeometry, GCNSPV_FEATURE(core(), geometryShader)},
    {SpvCapabilityGeometryPointSize,
     GCNSPV_FEATURE(core(), shaderTessellationAndGeometryPointSize)},
    {SpvCapabilityTessellation, GCNSPV_FEATURE(core(), tessellationShader)},
    {SpvCapabilityTessellationPointSize,
     GCNSPV_FEATURE(core(), shaderTessellationAndGeometryPointSize)},
    {SpvCapabilityTransformFeedback, GCNSPV_FEATURE(feedback, transformFeedback)},
    {SpvCapabilityGeometryStreams, GCNSPV_FEATURE(feedback, geometryStreams)},
    {SpvCapabilityStorageImageMultisample, GCNSPV_FEATURE(core(), shaderStorageImageMultisample)},
    {SpvCapabilityImageMSArray, GCNSPV_FEATURE(core(), shaderStorageImageMultisample)},
    {SpvCapabilitySampledCubeArray, GCNSPV_FEATURE(core(), imageCubeArray)},
    {SpvCapabilityFragmentBarycentricKHR, GCNSPV_FEATURE(barycentrics, fragmentShaderBarycentric)},
    {SpvCapabilityMultiViewport, GCNSPV_FEATURE(core(), multiViewport)},
    {SpvCapabilitySampleRateShading, GCNSPV_FEATURE(core(), sampleRateShading)},
    {SpvCapabilityInterpolationFunction, GCNSPV_FEATURE(core(), sampleRateShading)},
    {SpvCapabilityDrawParameters, GCNSPV_FEATURE(drawParameters, shaderDrawParameters)},
    {SpvCapabilityDemoteToHelperInvocation, GCNSPV_FEATURE(demote, shaderDemoteToHelperInvocation)},
    {SpvCapabilityShaderViewportIndexLayerEXT,
     GCNSPV_EXTENSION(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME)},
    {SpvCapabilityStencilExportEXT, GCNSPV_EXTENSION(VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME)},
    {SpvCapabilityShaderNonUniform, GCNSPV_NEED("descriptorIndexing", c.hasDescriptorIndexing())},
    {SpvCapabilityMinLod, GCNSPV_FEATURE(core(), shaderResourceMinLod)},
    {SpvCapabilityImageGatherExtended, GCNSPV_FEATURE(core(), shaderImageGatherExtended)},
    {SpvCapabilityStorageImageExtendedFormats,
     GCNSPV_FEATURE(core(), shaderStorageImageExtendedFormats)},
    {SpvCapabilityStorageImageReadWithoutFormat,
     GCNSPV_FORMATLESS(shaderStorageImageReadWithoutFormat)},
    {SpvCapabilityStorageImageWriteWithoutFormat,
     GCNSPV_FORMATLESS(shaderStorageImageWriteWithoutFormat)},
    {SpvCapabilityGroupNonUniform, GCNSPV_SUBGROUP(VK_SUBGROUP_FEATURE_BASIC_BIT)},
    {SpvCapabilityGroupNonUniformVote, GCNSPV_SUBGROUP(VK_SUBGROUP_FEATURE_VOTE_BIT)},
    {SpvCapabilityGroupNonUniformBallot, GCNSPV_SUBGROUP(VK_SUBGROUP_FEATURE_BALLOT_BIT)},
    {SpvCapabilityGroupNonUniformShuffle, GCNSPV_SUBGROUP(VK_SUBGROUP_FEATURE_SHUFFLE_BIT)},
    {SpvCapabilityGroupNonUniformArithmetic, GCNSPV_SUBGROUP(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)},
    {SpvCapabilityGroupNonUniformQuad, GCNSPV_SUBGROUP(VK_SUBGROUP_FEATURE_QUAD_BIT)},
};

constexpr std::pair<u32, Need> modeNeeds[] = {
    {spv::modeMaximallyReconverges, GCNSPV_FEATURE(reconvergence, shaderMaximalReconvergence)},
    {SpvExecutionModeIsolines, GCNSPV_IN_SUBSET(tessellationIsolines)},
    {SpvExecutionModePointMode, GCNSPV_IN_SUBSET(tessellationPointMode)},
};

struct FloatControlNeed {
  SpvExecutionMode mode;
  Need ofSingles;
  Need ofDoubles;
};

#define GCNSPV_FLOAT_CONTROL(mode)                                                                 \
  {                                                                                                \
    SpvExecutionMode##mode, GCNSPV_FEATURE(floatControls, shader##mode##Float32),                  \
        GCNSPV_FEATURE(floatControls, shader##mode##Float64)                                       \
  }

constexpr FloatControlNeed floatControlNeeds[] = {
    GCNSPV_FLOAT_CONTROL(DenormPreserve), GCNSPV_FLOAT_CONTROL(DenormFlushToZero),
    GCNSPV_FLOAT_CONTROL(SignedZeroInfNanPreserve), GCNSPV_FLOAT_CONTROL(RoundingModeRTE)};

constexpr Need secondSourceNeed = GCNSPV_FEATURE(core(), dualSrcBlend);
constexpr Need pixelWritesNeed = GCNSPV_FEATURE(core(), fragmentStoresAndAtomics);
constexpr Need vertexWritesNeed = GCNSPV_FEATURE(core(), vertexPipelineStoresAndAtomics);

#undef GCNSPV_FLOAT_CONTROL
#undef GCNSPV_FORMATLESS
#undef GCNSPV_SUBGROUP
#undef GCNSPV_IN_SUBSET
#undef GCNSPV_EXTENSION
#undef GCNSPV_FEATURE
#undef GCNSPV_NEED

void addOnce(std::vector<Need>& needs, const Need& need) {
  if (std::ranges::count(needs, need.name, &Need::name) == 0) {
    needs.push_back(need);
  }
}

void requireRoomForStreamOut(const VkPhysicalDeviceTransformFeedbackPropertiesEXT& limits,
                             u32 decoration, u64 value) {
#define GCNSPV_WITHIN(which, needed, limit)                                                        \
  requireWithin(decoration == (which) ? (needed) : 0, limits.limit, #limit)
  GCNSPV_WITHIN(SpvDecorationXfbBuffer, value + 1, maxTransformFeedbackBuffers);
  GCNSPV_WITHIN(SpvDecorationXfbStride, value, maxTransformFeedbackBufferDataStride);
  GCNSPV_WITHIN(SpvDecorationOffset, value + 4, maxTransformFeedbackBufferDataSize);
  GCNSPV_WITHIN(SpvDecorationStream, value + 1, maxTransformFeedbackStreams);
#undef GCNSPV_WITHIN
}

} // namespace

ModuleNeeds needsOf(std::span<const u32> spirv) {
  ModuleNeeds needs;
  const auto addFrom = [&](std::span<const std::pair<u32, Need>> table, u32 declared) {
    for (const auto& [enumerant, need] : table) {
      if (enumerant == declared) {
        addOnce(needs.features, need);
      }
    }
  };
  forEachDeclaration(spirv, [&](u32 opcode, std::span<const u32> operands) {
    if (opcode == SpvOpCapability && operands.size() == 1) {
      addFrom(capabilityNeeds, operands[0]);
    } else if (opcode == SpvOpExecutionMode && operands.size() == 2) {
      addFrom(modeNeeds, operands[1]);
    } else if (opcode == SpvOpExecutionMode && operands.size() == 3) {
      for (const auto& [mode, ofSingles, ofDoubles] : floatControlNeeds) {
        if (mode == operands[1]) {
          addOnce(needs.floatControls, operands[2] == 64 ? ofDoubles : ofSingles);
        }
      }
    } else if (opcode == SpvOpDecorate && operands.size() == 3 &&
               operands[1] == SpvDecorationIndex && operands[2] != 0) {
      addOnce(needs.features, secondSourceNeed);
    }
  });
  return needs;
}

std::optional<Need> needForWrites(const Reflection& stage) {
  const bool writes = stage.writesThroughPageTable || stage.pageReportBinding || stage.gdsBinding ||
                      stage.heapSet || std::ranges::any_of(stage.images, &ImageBinding::storage) ||
                      std::ranges::any_of(stage.buffers, &BufferBinding::written);
  if (!writes || stage.stage == gcn::Stage::Compute) {
    return std::nullopt;
  }
  return stage.stage == gcn::Stage::Pixel ? pixelWritesNeed : vertexWritesNeed;
}

void requireForModule(const Capabilities& device, std::span<const u32> spirv,
                      VkShaderStageFlagBits stage) {
  const ModuleNeeds needs = needsOf(spirv);
  for (const std::vector<Need>* list : {&needs.features, &needs.floatControls}) {
    for (const Need& need : *list) {
      requireFeature(need.isMet(device, stage), need.name);
    }
  }
  forEachDeclaration(spirv, [&](u32 opcode, std::span<const u32> operands) {
    if (opcode == SpvOpDecorate && operands.size() == 3) {
      requireRoomForStreamOut(device.feedbackLimits, operands[1], operands[2]);
    }
  });
}

} // namespace gcnspv::vulkan
