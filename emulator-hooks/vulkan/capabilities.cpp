#include "emulator-hooks/vulkan/capabilities.hpp"

#include "gcn/isa/registers.hpp"

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

template <typename Head, typename Link>
void askFor(Head& head, Link& link, VkStructureType type, bool supported = true) {
  link.sType = type;
  if (supported) {
    chain(head, link);
  }
}

void queryProperties(const Functions& vk, const gcnspv_vk_device_info& device, Capabilities& c) {
  c.properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
  vk.vkGetPhysicalDeviceProperties2(device.physical_device, &c.properties);
  c.apiVersion = std::min(c.properties.properties.apiVersion,
                          device.api_version != 0 ? device.api_version : VK_API_VERSION_1_1);
  askFor(c.properties, c.subgroup, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  askFor(c.properties, c.driver, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
         c.properties.properties.apiVersion >= VK_API_VERSION_1_2);
  askFor(c.properties, c.subgroupSizes,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
         c.apiVersion >= VK_API_VERSION_1_3 || c.has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME));
  askFor(c.properties, c.floatControls, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
         c.apiVersion >= VK_API_VERSION_1_2 || c.has(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME));
  askFor(c.properties, c.pushDescriptors,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR,
         c.has(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME));
  askFor(c.properties, c.indexingLimits,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES,
         c.apiVersion >= VK_API_VERSION_1_2 || c.has(VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME));
  askFor(c.properties, c.libraryLimits,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT,
         c.has(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME));
  askFor(c.properties, c.feedbackLimits,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT,
         c.has(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME));
  askFor(c.properties, c.divisorLimits,
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT,
         c.has(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME));
  vk.vkGetPhysicalDeviceProperties2(device.physical_device, &c.properties);
  vk.vkGetPhysicalDeviceMemoryProperties(device.physical_device, &c.memory);
}

bool filters(const Functions& vk, VkPhysicalDevice device, VkFormat format) {
  VkFormatProperties properties{};
  vk.vkGetPhysicalDeviceFormatProperties(device, format, &properties);
  return (properties.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) !=
         0;
}

FloatProfile floatProfile(const VkPhysicalDeviceFloatControlsProperties& controls,
                          bool hasDoubles) {
  const bool controlsDoubles = controls.shaderSignedZeroInfNanPreserveFloat64 != 0 &&
                               controls.shaderRoundingModeRTEFloat64 != 0;
  const bool widthsAreIndependent =
      controls.denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  return {.canPreserveSpecials = controls.shaderSignedZeroInfNanPreserveFloat32 != 0,
          .canRoundToEven = controls.shaderRoundingModeRTEFloat32 != 0,
          .canFlushSingles = false,
          .canKeepSingles = controls.shaderDenormPreserveFloat32 != 0,
          .canKeepDoubles = controls.shaderDenormPreserveFloat64 != 0 && widthsAreIndependent,
          .fusesSingles = false,
          .fusesDoubles = false,
          .definesRootsAndLogs = false,
          .controlsOnlySingles = hasDoubles && !controlsDoubles};
}

/// The wider, the fewer copies a folded wave needs. But on Intel a whole wave overfills the
/// registers at any size, and 16 spills least: see docs/conformance.md.
u32 subgroupSizeFor(const Capabilities& c) {
  constexpr u32 intel = 0x8086;
  const u32 most = c.properties.properties.vendorID == intel ? 16 : gcn::waveSize;
  const u32 size = std::min(c.subgroupSizes.maxSubgroupSize, most);
  return c.canAskForSubgroupsOf(size) ? size : c.subgroup.subgroupSize;
}

} // namespace

Capabilities::Capabilities(const Functions& vk, const gcnspv_vk_device_info& device)
    : Features(*device.create_info), hostPromises(device.flags) {
  queryProperties(vk, device, *this);
  filtersNarrowSrgb = filters(vk, device.physical_device, VK_FORMAT_R8_SRGB) &&
                      filters(vk, device.physical_device, VK_FORMAT_R8G8_SRGB);
  requireFeature(apiVersion >= VK_API_VERSION_1_1, "Vulkan 1.1");
  if (core().robustBufferAccess == 0) {
    fail(ErrorCode::MissingFeature, "the device must be made with robustBufferAccess");
  }
}

Hash Capabilities::driverId() const {
  const VkPhysicalDeviceProperties& device = properties.properties;
  const Hash uuid = hashAll(device.pipelineCacheUUID);
  return hashAll(std::array<u64, 5>{device.vendorID, device.deviceID, device.driverVersion,
                                    uuid.low, uuid.high});
}

bool Capabilities::isLavapipe() const {
  const VkPhysicalDeviceProperties& device = properties.properties;
  return device.vendorID == VK_VENDOR_ID_MESA && device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

bool Capabilities::canAskForSubgroupsOf(u32 size) const {
  return sizeControl.subgroupSizeControl != 0 &&
         (subgroupSizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
         subgroupSizes.minSubgroupSize <= size && size <= subgroupSizes.maxSubgroupSize;
}

bool Capabilities::hasDescriptorIndexing() const {
#define GCNSPV_AND(feature) &&indexing.feature != 0
  // By default, the heap's set is the fifth.
  return limits().maxBoundDescriptorSets > 4 &&
         core().shaderSampledImageArrayDynamicIndexing != 0 &&
         core().shaderStorageImageArrayDynamicIndexing != 0 GCNSPV_INDEXING_FEATURES(GCNSPV_AND);
#undef GCNSPV_AND
}

DeviceProfile Capabilities::profile() const {
  const VkPhysicalDeviceProperties& device = properties.properties;
  DeviceProfile profile;
  profile.subgroupSize = subgroupSizeFor(*this);
  profile.bufferAlignment =
      std::max(4U, static_cast<u32>(limits().minStorageBufferOffsetAlignment));
  profile.sharedMemoryBytes = limits().maxComputeSharedMemorySize;
  profile.int64 = core().shaderInt64 != 0;
  profile.float64 = core().shaderFloat64 != 0;
  profile.bufferDeviceAddress = deviceAddress.bufferDeviceAddress != 0;
  profile.robustBufferAccess2 = robustness.robustBufferAccess2 != 0;
  const auto promises = [&](u32 flag) { return (hostPromises & flag) != 0; };
  profile.nullDescriptor =
      promises(GCNSPV_VK_BINDS_NULL_DESCRIPTORS) && robustness.nullDescriptor != 0;
  profile.uniformBuffers = promises(GCNSPV_VK_BINDS_UNIFORM_BUFFERS);
  // Lavapipe lets the offset of an attribute wrap round 32 bits, and so into its buffer.
  profile.robustVertexInput = promises(GCNSPV_VK_BINDS_VERTEX_SIZES) &&
                              profile.robustBufferAccess2 &&
                              dynamicState.extendedDynamicState != 0 && !isLavapipe();
  profile.int64Atomics = atomicInt64.shaderBufferInt64Atomics != 0;
  profile.narrowStorage =
      storage8Bit.storageBuffer8BitAccess != 0 && storage16Bit.storageBuffer16BitAccess != 0;
  profile.floats = floatProfile(floatControls, profile.float64);
  profile.floats.floatControls2 = floatControls2.shaderFloatControls2 != 0;
  profile.maximalReconvergence = reconvergence.shaderMaximalReconvergence != 0;
  profile.robustImageAccess = robustness.robustImageAccess2 != 0;
  profile.minLod = core().shaderResourceMinLod != 0;
  profile.cubeArrays = core().imageCubeArray != 0;
  profile.narrowSrgb = filtersNarrowSrgb;
  profile.imageInt64Atomics = imageAtomicInt64.shaderImageInt64Atomics != 0;
  profile.descriptorIndexing = hasDescriptorIndexing();
  profile.fragmentBarycentrics = barycentrics.fragmentShaderBarycentric != 0;
  profile.geometryShader = core().geometryShader != 0;
  profile.tessellationShader = core().tessellationShader != 0;
  profile.truncatesColorExports = driver.driverID == VK_DRIVER_ID_MESA_RADV;
  profile.dualSourceBlending = core().dualSrcBlend != 0;
  profile.stencilExport = has(VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME);
  profile.vertexLayerAndViewport = has(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
  profile.attributeDivisors = divisors.vertexAttributeInstanceRateDivisor != 0;
  profile.clipAndCullDistances = limits().maxCombinedClipAndCullDistances;
  const bool isMesa = isLavapipe() || std::string_view(driver.driverInfo).starts_with("Mesa ");
  const bool isOldMesa = isMesa && VK_API_VERSION_MAJOR(device.driverVersion) < 26;
  const bool isMoltenVk = driver.driverID == VK_DRIVER_ID_MOLTENVK;
  const bool isSwiftShader = driver.driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER;
#define GCNSPV_WORKAROUND(flag, isNeeded) profile.flag = (isNeeded);
  GCNSPV_WORKAROUNDS(GCNSPV_WORKAROUND)
#undef GCNSPV_WORKAROUND
  return profile;
}

void requireFeature(bool present, std::string_view feature) {
  if (!present) {
    fail(ErrorCode::MissingFeature, "the device lacks {}", feature);
  }
}

void requireWithin(u64 needed, u64 limit, std::string_view limitName) {
  if (needed > limit) {
    fail(ErrorCode::MissingFeature, "the device's {} is {}, and {} is needed", limitName, limit,
         needed);
  }
}

} // namespace gcnspv::vulkan
