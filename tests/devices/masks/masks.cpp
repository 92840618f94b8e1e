// The values are those of the reports in KhronosGroup/Vulkan-Profiles, under
// profiles/LunarG/VP_LUNARG_desktop_baseline_2026, as far as gcnspv looks at them.
#include "tests/devices/masks/masks.hpp"

#include <algorithm>

namespace gcnspv::devices {
namespace {

#define FIND(Name, TYPE)                                                                           \
  chain.find<VkPhysicalDevice##Name>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE)

constexpr VkFormatFeatureFlags asStorage = VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
constexpr VkFormatFeatureFlags asTarget = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT |
                                          VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT |
                                          VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
constexpr VkFormatFeatureFlags asImage = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | asStorage | asTarget;
constexpr VkFormatFeatureFlags asAttribute = VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT;

struct PortabilityLimits {
  static constexpr auto type = static_cast<VkStructureType>(1000163001);
  VkStructureType sType;
  void* pNext;
  u32 minVertexInputBindingStrideAlignment;
};

void atMost(u32& limit, u32 value) {
  limit = std::min(limit, value);
}

void alignTo(VkPhysicalDeviceLimits& limits, VkDeviceSize storage, VkDeviceSize texels) {
  limits.minStorageBufferOffsetAlignment =
      std::max(limits.minStorageBufferOffsetAlignment, storage);
  limits.minTexelBufferOffsetAlignment = std::max(limits.minTexelBufferOffsetAlignment, texels);
}

/// They stand both in a structure of their own and in that of Vulkan 1.2.
template <typename Change>
void changeFloatControls(const Chain& chain, Change change) {
  change(FIND(FloatControlsProperties, FLOAT_CONTROLS_PROPERTIES));
  change(FIND(Vulkan12Properties, VULKAN_1_2_PROPERTIES));
}

void hideDenormalModes(const Chain& chain) {
  changeFloatControls(chain, [](auto& has) {
    has.shaderDenormPreserveFloat32 = has.shaderDenormFlushToZeroFloat32 = VK_FALSE;
    has.shaderDenormPreserveFloat64 = has.shaderDenormFlushToZeroFloat64 = VK_FALSE;
  });
}

void tieRoundingModes(const Chain& chain) {
  changeFloatControls(chain, [](auto& has) {
    has.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  });
}

/// With those that all three devices have.
std::vector<FormatGap> withCommonGaps(std::vector<FormatGap> gaps) {
#define SCALED(layout, pack) VK_FORMAT_##layout##_USCALED##pack, VK_FORMAT_##layout##_SSCALED##pack
#define SIGNED(layout) VK_FORMAT_##layout##_SNORM_PACK32, VK_FORMAT_##layout##_SINT_PACK32
  gaps.push_back(
      {asImage,
       {SCALED(R8, ), SCALED(R8G8, ), SCALED(R8G8B8A8, ), SCALED(B8G8R8A8, ),
        SCALED(A8B8G8R8, _PACK32), SCALED(R16, ), SCALED(R16G16, ), SCALED(R16G16B16A16, ),
        SCALED(A2B10G10R10, _PACK32), SCALED(A2R10G10B10, _PACK32), SIGNED(A2B10G10R10),
        SIGNED(A2R10G10B10), VK_FORMAT_D16_UNORM_S8_UINT}});
#undef SIGNED
#undef SCALED
  gaps.push_back(
      {asStorage | asTarget,
       {VK_FORMAT_A2R10G10B10_UINT_PACK32, VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32_SINT}});
  gaps.push_back({asStorage,
                  {VK_FORMAT_R4G4B4A4_UNORM_PACK16, VK_FORMAT_B4G4R4A4_UNORM_PACK16,
                   VK_FORMAT_R5G5B5A1_UNORM_PACK16, VK_FORMAT_B5G5R5A1_UNORM_PACK16,
                   VK_FORMAT_R32G32B32_SFLOAT}});
  gaps.push_back(
      {asTarget, {VK_FORMAT_B8G8R8A8_SNORM, VK_FORMAT_B8G8R8A8_UINT, VK_FORMAT_B8G8R8A8_SINT}});
  return gaps;
}

/// A GeForce GTX 1650 with NVIDIA's driver 610.62.
Mask nvidia() {
  return {
      .hiddenExtensions = {VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME},
      .hideFeatures = [](VkPhysicalDeviceFeatures&, const Chain&) {},
      .lowerLimits =
          [](VkPhysicalDeviceLimits& limits, const Chain& chain) {
            hideDenormalModes(chain);
            alignTo(limits, 16, 16);
            atMost(limits.maxComputeWorkGroupSize[2], 64);
            atMost(limits.maxTessellationControlPerPatchOutputComponents, 120);
          },
      .formatGaps = withCommonGaps(
          {{asImage,
            {VK_FORMAT_R8G8_SRGB, VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32_SINT,
             VK_FORMAT_R32G32B32_SFLOAT}},
           {asStorage | asTarget,
            {VK_FORMAT_R8_SRGB, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, VK_FORMAT_R4G4B4A4_UNORM_PACK16,
             VK_FORMAT_B4G4R4A4_UNORM_PACK16, VK_FORMAT_R5G5B5A1_UNORM_PACK16,
             VK_FORMAT_B5G5R5A1_UNORM_PACK16, VK_FORMAT_B5G6R5_UNORM_PACK16}},
           {asStorage,
            {VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_A1R5G5B5_UNORM_PACK16,
             VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB,
             VK_FORMAT_A8B8G8R8_SRGB_PACK32, VK_FORMAT_B8G8R8A8_SNORM, VK_FORMAT_B8G8R8A8_UINT,
             VK_FORMAT_B8G8R8A8_SINT}}})};
}

/// An Iris Xe (Tiger Lake) with Mesa 26.1.
Mask intel() {
  return {
      .hiddenExtensions = {VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME,
                           VK_KHR_FRAGMENT_SHADER_BARYCENTRIC_EXTENSION_NAME},
      .hideFeatures =
          [](VkPhysicalDeviceFeatures& core, const Chain&) {
            core.shaderFloat64 = core.shaderStorageImageMultisample = VK_FALSE;
            core.shaderStorageImageReadWithoutFormat = VK_FALSE;
          },
      .lowerLimits =
          [](VkPhysicalDeviceLimits& limits, const Chain& chain) {
            tieRoundingModes(chain);
            alignTo(limits, 4, 16);
            atMost(limits.maxFragmentInputComponents, 116);
            atMost(limits.maxGeometryOutputVertices, 256);
            atMost(limits.maxVertexInputAttributes, 29);
            limits.storageImageSampleCounts &= VK_SAMPLE_COUNT_1_BIT;
          },
      .formatGaps = withCommonGaps(
          {{asImage | asAttribute,
            {VK_FORMAT_R8G8_SRGB, VK_FORMAT_B8G8R8A8_SNORM, VK_FORMAT_B8G8R8A8_UINT,
             VK_FORMAT_B8G8R8A8_SINT}},
           {asImage, {VK_FORMAT_A2R10G10B10_UINT_PACK32}},
           {asStorage | asTarget, {VK_FORMAT_R8_SRGB, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32}},
           {asStorage,
            {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_A8B8G8R8_SRGB_PACK32}}})};
}

void hideWhatAppleLacks(VkPhysicalDeviceFeatures& core, const Chain& chain) {
  core.geometryShader = core.shaderFloat64 = core.shaderCullDistance = VK_FALSE;
  core.shaderStorageImageMultisample = core.variableMultisampleRate = VK_FALSE;
  core.depthBounds = core.logicOp = core.wideLines = VK_FALSE;
  auto& robustness = FIND(Robustness2FeaturesEXT, ROBUSTNESS_2_FEATURES_EXT);
  robustness.robustBufferAccess2 = robustness.nullDescriptor = VK_FALSE;
  auto& atomics = FIND(ShaderAtomicInt64Features, SHADER_ATOMIC_INT64_FEATURES);
  auto& vulkan12 = FIND(Vulkan12Features, VULKAN_1_2_FEATURES);
  atomics.shaderBufferInt64Atomics = vulkan12.shaderBufferInt64Atomics = VK_FALSE;
  atomics.shaderSharedInt64Atomics = vulkan12.shaderSharedInt64Atomics = VK_FALSE;
  vulkan12.samplerFilterMinmax = VK_FALSE;

  using Subset = vulkan::PortabilitySubsetFeatures;
  auto& subset = chain.find<Subset>(Subset::type);
  subset = {.sType = subset.sType,
            .pNext = subset.pNext,
            .constantAlphaColorBlendFactors = VK_TRUE,
            .events = VK_TRUE,
            .imageViewFormatReinterpretation = VK_TRUE,
            .imageViewFormatSwizzle = VK_TRUE,
            .imageView2DOn3DImage = VK_TRUE,
            .multisampleArrayImage = VK_TRUE,
            .mutableComparisonSamplers = VK_TRUE,
            .pointPolygons = VK_FALSE,
            .samplerMipLodBias = VK_FALSE,
            .separateStencilMaskRef = VK_TRUE,
            .shaderSampleRateInterpolationFunctions = VK_TRUE,
            .tessellationIsolines = VK_FALSE,
            .tessellationPointMode = VK_FALSE,
            .triangleFans = VK_TRUE,
            .vertexAttributeAccessBeyondStride = VK_TRUE};
}

void lowerToApplesLimits(VkPhysicalDeviceLimits& limits, const Chain& chain) {
  // So that MoltenVK's workarounds are run too.
  FIND(DriverProperties, DRIVER_PROPERTIES).driverID = VK_DRIVER_ID_MOLTENVK;
  FIND(Vulkan12Properties, VULKAN_1_2_PROPERTIES).driverID = VK_DRIVER_ID_MOLTENVK;
  hideDenormalModes(chain);
  tieRoundingModes(chain);
  changeFloatControls(chain, [](auto& has) {
    has.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  });
  constexpr VkShaderStageFlags withSubgroups = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT |
                                               VK_SHADER_STAGE_FRAGMENT_BIT |
                                               VK_SHADER_STAGE_COMPUTE_BIT;
  FIND(SubgroupProperties, SUBGROUP_PROPERTIES).supportedStages &= withSubgroups;
  FIND(Vulkan11Properties, VULKAN_1_1_PROPERTIES).subgroupSupportedStages &= withSubgroups;
  FIND(SubgroupSizeControlProperties, SUBGROUP_SIZE_CONTROL_PROPERTIES).requiredSubgroupSizeStages =
      0;
  FIND(Vulkan13Properties, VULKAN_1_3_PROPERTIES).requiredSubgroupSizeStages = 0;
  chain.find<PortabilityLimits>(PortabilityLimits::type).minVertexInputBindingStrideAlignment = 1;

  alignTo(limits, 16, 16);
  atMost(limits.maxComputeSharedMemorySize, 32768);
  atMost(limits.maxBoundDescriptorSets, 8);
  atMost(limits.maxPerStageResources, 287);
  atMost(limits.maxPerStageDescriptorSamplers, 16);
  atMost(limits.maxPerStageDescriptorStorageBuffers, 31);
  atMost(limits.maxPerStageDescriptorSampledImages, 256);
  atMost(limits.maxPerStageDescriptorStorageImages, 256);
  atMost(limits.maxDescriptorSetSamplers, 80);
  atMost(limits.maxDescriptorSetStorageBuffers, 155);
  atMost(limits.maxDescriptorSetSampledImages, 1280);
  atMost(limits.maxDescriptorSetStorageImages, 1280);
  atMost(limits.maxVertexInputAttributes, 31);
  atMost(limits.maxVertexInputBindings, 31);
  for (u32* components : {&limits.maxVertexOutputComponents, &limits.maxFragmentInputComponents,
                          &limits.maxTessellationControlPerVertexInputComponents,
                          &limits.maxTessellationControlPerVertexOutputComponents,
                          &limits.maxTessellationEvaluationInputComponents,
                          &limits.maxTessellationEvaluationOutputComponents}) {
    atMost(*components, 124);
  }
  atMost(limits.maxTessellationControlPerPatchOutputComponents, 120);
  atMost(limits.maxTessellationControlTotalOutputComponents, 4088);
  atMost(limits.maxTexelGatherOffset, 7);
  limits.minTexelGatherOffset = std::max(limits.minTexelGatherOffset, -8);
  limits.maxGeometryShaderInvocations = limits.maxGeometryOutputVertices = 0;
  limits.maxGeometryInputComponents = limits.maxGeometryOutputComponents = 0;
  limits.maxGeometryTotalOutputComponents = limits.maxCullDistances = 0;
  limits.storageImageSampleCounts &= VK_SAMPLE_COUNT_1_BIT;
  for (VkSampleCountFlags* counts :
       {&limits.framebufferColorSampleCounts, &limits.framebufferDepthSampleCounts,
        &limits.framebufferStencilSampleCounts, &limits.framebufferNoAttachmentsSampleCounts,
        &limits.sampledImageColorSampleCounts}) {
    *counts &= VK_SAMPLE_COUNT_8_BIT - 1;
  }
}

/// An M1 with MoltenVK 1.4.1.
Mask apple() {
  return {.hiddenExtensions = {VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME,
                               VK_EXT_IMAGE_VIEW_MIN_LOD_EXTENSION_NAME,
                               VK_EXT_SAMPLER_FILTER_MINMAX_EXTENSION_NAME,
                               VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
                               VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME,
                               VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME},
          .hideFeatures = hideWhatAppleLacks,
          .lowerLimits = lowerToApplesLimits,
          .formatGaps = withCommonGaps(
              {{asImage,
                {VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_X8_D24_UNORM_PACK32,
                 VK_FORMAT_A2R10G10B10_UINT_PACK32, VK_FORMAT_R32G32B32_UINT,
                 VK_FORMAT_R32G32B32_SINT, VK_FORMAT_R32G32B32_SFLOAT}},
               {asStorage | asTarget,
                {VK_FORMAT_B4G4R4A4_UNORM_PACK16, VK_FORMAT_B5G5R5A1_UNORM_PACK16,
                 VK_FORMAT_B5G6R5_UNORM_PACK16}},
               {asStorage, {VK_FORMAT_R5G6B5_UNORM_PACK16, VK_FORMAT_A1R5G5B5_UNORM_PACK16}},
               {asAttribute,
                {VK_FORMAT_A2B10G10R10_UINT_PACK32, VK_FORMAT_A2B10G10R10_SINT_PACK32,
                 VK_FORMAT_A2B10G10R10_USCALED_PACK32, VK_FORMAT_A2B10G10R10_SSCALED_PACK32}}}),
          .isPortabilitySubset = true};
}

#undef FIND

} // namespace

std::optional<Mask> maskNamed(std::string_view name) {
  if (name == "nvidia") {
    return nvidia();
  }
  if (name == "intel") {
    return intel();
  }
  return name == "apple" ? std::optional(apple()) : std::nullopt;
}

} // namespace gcnspv::devices
