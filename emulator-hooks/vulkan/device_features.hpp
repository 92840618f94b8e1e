#pragma once

#include "emulator-hooks/vulkan/functions.hpp"
#include "emulator-hooks/vulkan/newer_extensions.hpp"

#include <span>

namespace gcnspv::vulkan {

/// What arrays of descriptors and the heap take of descriptor indexing.
#define GCNSPV_INDEXING_FEATURES(EACH)                                                             \
  EACH(runtimeDescriptorArray)                                                                     \
  EACH(descriptorBindingPartiallyBound)                                                            \
  EACH(descriptorBindingSampledImageUpdateAfterBind)                                               \
  EACH(descriptorBindingStorageImageUpdateAfterBind)                                               \
  EACH(descriptorBindingUpdateUnusedWhilePending)                                                  \
  EACH(shaderSampledImageArrayNonUniformIndexing)                                                  \
  EACH(shaderStorageImageArrayNonUniformIndexing)

/// The extensions and features that gcnspv can use.
struct Features {
  /// All that the device offers of them, chained for a VkDeviceCreateInfo.
  Features(const Functions& vk, VkPhysicalDevice device);
  /// Those that a device was made with.
  explicit Features(const VkDeviceCreateInfo& info);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  bool has(std::string_view extension) const;
  /// True too on a device that has all of core Vulkan.
  bool has(VkBool32 PortabilitySubsetFeatures::*feature) const;
  const VkPhysicalDeviceFeatures& core() const { return features.features; }

  std::vector<const char*> extensions;

  VkPhysicalDeviceFeatures2 features{};
  VkPhysicalDeviceBufferDeviceAddressFeatures deviceAddress{};
  VkPhysicalDeviceSubgroupSizeControlFeatures sizeControl{};
  VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroupTypes{};
  VkPhysicalDeviceShaderAtomicInt64Features atomicInt64{};
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT imageAtomicInt64{};
  VkPhysicalDevice8BitStorageFeatures storage8Bit{};
  VkPhysicalDevice16BitStorageFeatures storage16Bit{};
  VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote{};
  VkPhysicalDeviceShaderDrawParametersFeatures drawParameters{};
  VkPhysicalDeviceImageViewMinLodFeaturesEXT viewMinLod{};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{};
  VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentrics{};
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{};
  VkPhysicalDeviceDepthClipControlFeaturesEXT depthClipControl{};
  VkPhysicalDeviceDynamicRenderingFeatures dynamicRendering{};
  VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback{};
  VkPhysicalDeviceExtendedDynamicStateFeaturesEXT dynamicState{};
  VkPhysicalDeviceExtendedDynamicState2FeaturesEXT dynamicState2{};
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamicState3{};
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT dynamicVertexInput{};
  VkPhysicalDeviceProvokingVertexFeaturesEXT provoking{};
  VkPhysicalDeviceDepthClipEnableFeaturesEXT depthClip{};
  VkPhysicalDevicePrimitiveTopologyListRestartFeaturesEXT listRestart{};
  VkPhysicalDeviceAttachmentFeedbackLoopLayoutFeaturesEXT feedbackLoops{};
  VkPhysicalDeviceDescriptorIndexingFeatures indexing{};
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{};
  MaximalReconvergenceFeatures reconvergence{};
  FloatControls2Features floatControls2{};
  PortabilitySubsetFeatures portability{};

private:
  /// Calls `visit(structure, its type, its extension or null)` for all but the first.
  template <typename Visit>
  void forEachStructure(Visit visit);
  void takePromoted(const VkBaseInStructure& given);
};

} // namespace gcnspv::vulkan
