#pragma once

#include "emulator-hooks/vulkan/calls.hpp"
#include "transform/options.hpp"

#include <span>

namespace gcnspv::vulkan {

/// What a physical device has of the things that gcnspv can use. All of it gets enabled.
struct Capabilities {
  explicit Capabilities(VkPhysicalDevice device);
  // The structures are chained to one another.
  Capabilities(const Capabilities&) = delete;
  Capabilities& operator=(const Capabilities&) = delete;

  bool has(std::string_view extension) const;
  bool isLavapipe() const;
  bool isWideLavapipe() const { return isLavapipe() && subgroup.subgroupSize > 8; }
  /// In a compute pipeline.
  bool canAskForSubgroupsOf(u32 size) const;
  DeviceProfile profile() const;

  /// Throws MissingFeature if the module declares a capability or float control that the stage
  /// lacks.
  void requireFor(std::span<const u32> spirv, VkShaderStageFlagBits stage) const;

  const VkPhysicalDeviceFeatures& core() const { return features.features; }
  const VkPhysicalDeviceLimits& limits() const { return properties.properties.limits; }

  std::vector<const char*> extensions;

  VkPhysicalDeviceFeatures2 features{};
  VkPhysicalDeviceBufferDeviceAddressFeatures deviceAddress{};
  VkPhysicalDeviceSubgroupSizeControlFeatures sizeControl{};
  VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroupTypes{};
  VkPhysicalDeviceShaderAtomicInt64Features atomicInt64{};
  VkPhysicalDevice8BitStorageFeatures storage8Bit{};
  VkPhysicalDevice16BitStorageFeatures storage16Bit{};
  VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote{};
  VkPhysicalDeviceShaderDrawParametersFeatures drawParameters{};
  VkPhysicalDeviceImageViewMinLodFeaturesEXT viewMinLod{};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{};
  VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentrics{};
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{};

  VkPhysicalDeviceProperties2 properties{};
  VkPhysicalDeviceSubgroupProperties subgroup{};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroupSizes{};
  VkPhysicalDeviceFloatControlsProperties floatControls{};
  VkPhysicalDeviceMemoryProperties memory{};
};

/// Throws MissingFeature unless `present`.
void requireFeature(bool present, std::string_view feature);

/// Throws MissingFeature if `needed` is past the device's limit.
void requireWithin(u64 needed, u64 limit, std::string_view limitName);

} // namespace gcnspv::vulkan
