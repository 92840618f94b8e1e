#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "emulator-hooks/vulkan/device_features.hpp"
#include "transform/options.hpp"

#include <span>

namespace gcnspv::vulkan {

/// What a device was made with, and its properties.
struct Capabilities : Features {
  Capabilities(const Functions& vk, const gcnspv_vk_device_info& device);

  /// Changes with anything that makes the driver's compiled code stale.
  Hash driverId() const;
  bool isLavapipe() const;
  bool isWideLavapipe() const { return isLavapipe() && subgroup.subgroupSize > 8; }
  /// In a compute pipeline.
  bool canAskForSubgroupsOf(u32 size) const;
  bool hasDescriptorIndexing() const;
  DeviceProfile profile() const;

  const VkPhysicalDeviceLimits& limits() const { return properties.properties.limits; }

  u32 hostPromises = 0; ///< The flags of gcnspv_vk_device_info.
  bool filtersNarrowSrgb = false;
  u32 apiVersion = 0; ///< The lower of the instance's and the device's.
  VkPhysicalDeviceProperties2 properties{};
  VkPhysicalDeviceDriverProperties driver{};
  VkPhysicalDeviceSubgroupProperties subgroup{};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroupSizes{};
  VkPhysicalDeviceFloatControlsProperties floatControls{};
  VkPhysicalDevicePushDescriptorPropertiesKHR pushDescriptors{};
  VkPhysicalDeviceTransformFeedbackPropertiesEXT feedbackLimits{};
  VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT divisorLimits{};
  VkPhysicalDeviceDescriptorIndexingProperties indexingLimits{};
  VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT libraryLimits{};
  VkPhysicalDeviceMemoryProperties memory{};
};

/// Throws MissingFeature unless `present`.
void requireFeature(bool present, std::string_view feature);

/// Throws MissingFeature if `needed` is past the device's limit.
void requireWithin(u64 needed, u64 limit, std::string_view limitName);

} // namespace gcnspv::vulkan
