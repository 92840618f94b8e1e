#include "emulator-hooks/vulkan/device_features.hpp"

#include <algorithm>
#include <array>

namespace gcnspv::vulkan {
namespace {

// Drivers keep listing an extension after it has become core, so one path serves every version.
constexpr std::array wantedExtensions = {
    VK_AMD_MIXED_ATTACHMENT_SAMPLES_EXTENSION_NAME,
    VK_EXT_ATTACHMENT_FEEDBACK_LOOP_LAYOUT_EXTENSION_NAME,
    VK_EXT_DEPTH_CLIP_CONTROL_EXTENSION_NAME,
    VK_EXT_DEPTH_CLIP_ENABLE_EXTENSION_NAME,
    VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME,
    VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME,
    VK_EXT_EXTENDED_DYNAMIC_STATE_EXTENSION_NAME,
    VK_EXT_EXTENDED_DYNAMIC_STATE_2_EXTENSION_NAME,
    VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME,
    VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
    VK_EXT_IMAGE_VIEW_MIN_LOD_EXTENSION_NAME,
    VK_EXT_PRIMITIVE_TOPOLOGY_LIST_RESTART_EXTENSION_NAME,
    VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME,
    VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
    VK_EXT_SAMPLER_FILTER_MINMAX_EXTENSION_NAME,
    VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME,
    VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME,
    VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME,
    VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME,
    VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
    VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
    VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME,
    VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME,
    VK_KHR_8BIT_STORAGE_EXTENSION_NAME,
    VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
    VK_KHR_CREATE_RENDERPASS_2_EXTENSION_NAME,
    VK_KHR_DEPTH_STENCIL_RESOLVE_EXTENSION_NAME,
    VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME, // It needs the two before.
    VK_KHR_FRAGMENT_SHADER_BARYCENTRIC_EXTENSION_NAME,
    VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
    VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
    VK_KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE_EXTENSION_NAME,
    VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME,
    VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME,
    VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME,
    VK_NV_FRAMEBUFFER_MIXED_SAMPLES_EXTENSION_NAME,
    FloatControls2Features::extension,
    MaximalReconvergenceFeatures::extension,
    PortabilitySubsetFeatures::extension,
};

/// A validation layer that is older than an extension takes its structures and SPIR-V for faults.
std::vector<const char*> unknownToLayers(const Functions& vk, VkPhysicalDevice device) {
  for (const VkLayerProperties& layer :
       enumerate<VkLayerProperties>(vk.vkEnumerateDeviceLayerProperties, device)) {
    if (std::string_view(layer.layerName) == "VK_LAYER_KHRONOS_validation" &&
        layer.specVersion < versionOfNewerExtensions) {
      return {MaximalReconvergenceFeatures::extension, FloatControls2Features::extension};
    }
  }
  return {};
}

template <typename Structure>
const Structure& as(const VkBaseInStructure& given) {
  return reinterpret_cast<const Structure&>(given);
}

} // namespace

template <typename Visit>
void Features::forEachStructure(Visit visit) {
#define GCNSPV_VISIT(member, type, extension)                                                      \
  visit(member, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, VK_##extension##_EXTENSION_NAME)
  visit(drawParameters, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES, nullptr);
  visit(storage16Bit, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, nullptr);
  GCNSPV_VISIT(deviceAddress, BUFFER_DEVICE_ADDRESS_FEATURES, KHR_BUFFER_DEVICE_ADDRESS);
  GCNSPV_VISIT(sizeControl, SUBGROUP_SIZE_CONTROL_FEATURES, EXT_SUBGROUP_SIZE_CONTROL);
  GCNSPV_VISIT(subgroupTypes, SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES,
               KHR_SHADER_SUBGROUP_EXTENDED_TYPES);
  GCNSPV_VISIT(atomicInt64, SHADER_ATOMIC_INT64_FEATURES, KHR_SHADER_ATOMIC_INT64);
  GCNSPV_VISIT(imageAtomicInt64, SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT,
               EXT_SHADER_IMAGE_ATOMIC_INT64);
  GCNSPV_VISIT(storage8Bit, 8BIT_STORAGE_FEATURES, KHR_8BIT_STORAGE);
  GCNSPV_VISIT(demote, SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
               EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION);
  GCNSPV_VISIT(viewMinLod, IMAGE_VIEW_MIN_LOD_FEATURES_EXT, EXT_IMAGE_VIEW_MIN_LOD);
  GCNSPV_VISIT(robustness, ROBUSTNESS_2_FEATURES_EXT, EXT_ROBUSTNESS_2);
  GCNSPV_VISIT(barycentrics, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR,
               KHR_FRAGMENT_SHADER_BARYCENTRIC);
  GCNSPV_VISIT(divisors, VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, EXT_VERTEX_ATTRIBUTE_DIVISOR);
  GCNSPV_VISIT(depthClipControl, DEPTH_CLIP_CONTROL_FEATURES_EXT, EXT_DEPTH_CLIP_CONTROL);
  GCNSPV_VISIT(dynamicRendering, DYNAMIC_RENDERING_FEATURES, KHR_DYNAMIC_RENDERING);
  GCNSPV_VISIT(feedback, TRANSFORM_FEEDBACK_FEATURES_EXT, EXT_TRANSFORM_FEEDBACK);
  GCNSPV_VISIT(dynamicState, EXTENDED_DYNAMIC_STATE_FEATURES_EXT, EXT_EXTENDED_DYNAMIC_STATE);
  GCNSPV_VISIT(dynamicState2, EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT, EXT_EXTENDED_DYNAMIC_STATE_2);
  GCNSPV_VISIT(dynamicState3, EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT, EXT_EXTENDED_DYNAMIC_STATE_3);
  GCNSPV_VISIT(dynamicVertexInput, VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT,
               EXT_VERTEX_INPUT_DYNAMIC_STATE);
  GCNSPV_VISIT(provoking, PROVOKING_VERTEX_FEATURES_EXT, EXT_PROVOKING_VERTEX);
  GCNSPV_VISIT(depthClip, DEPTH_CLIP_ENABLE_FEATURES_EXT, EXT_DEPTH_CLIP_ENABLE);
  GCNSPV_VISIT(listRestart, PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT,
               EXT_PRIMITIVE_TOPOLOGY_LIST_RESTART);
  GCNSPV_VISIT(feedbackLoops, ATTACHMENT_FEEDBACK_LOOP_LAYOUT_FEATURES_EXT,
               EXT_ATTACHMENT_FEEDBACK_LOOP_LAYOUT);
  GCNSPV_VISIT(indexing, DESCRIPTOR_INDEXING_FEATURES, EXT_DESCRIPTOR_INDEXING);
  GCNSPV_VISIT(libraries, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, EXT_GRAPHICS_PIPELINE_LIBRARY);
#undef GCNSPV_VISIT
  visit(reconvergence, MaximalReconvergenceFeatures::type, MaximalReconvergenceFeatures::extension);
  visit(floatControls2, FloatControls2Features::type, FloatControls2Features::extension);
  visit(portability, PortabilitySubsetFeatures::type, PortabilitySubsetFeatures::extension);
}

Features::Features(const Functions& vk, VkPhysicalDevice device) {
  const std::vector<const char*> unwanted = unknownToLayers(vk, device);
  const auto offered =
      enumerate<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, device, nullptr);
  std::ranges::copy_if(
      wantedExtensions, std::back_inserter(extensions), [&](std::string_view name) {
        return lists(offered, name) && std::ranges::find(unwanted, name) == unwanted.end();
      });
  features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  forEachStructure([&](auto& structure, VkStructureType type, const char* extension) {
    structure.sType = type;
    if (extension == nullptr || has(extension)) {
      chain(features, structure);
    }
  });
  vk.vkGetPhysicalDeviceFeatures2(device, &features);
  deviceAddress.bufferDeviceAddressCaptureReplay = VK_FALSE;
  deviceAddress.bufferDeviceAddressMultiDevice = VK_FALSE;
}

Features::Features(const VkDeviceCreateInfo& info) {
  const std::span enabled(info.ppEnabledExtensionNames, info.enabledExtensionCount);
  std::ranges::copy_if(
      wantedExtensions, std::back_inserter(extensions),
      [&](std::string_view name) { return std::ranges::find(enabled, name) != enabled.end(); });
  if (info.pEnabledFeatures != nullptr) {
    features.features = *info.pEnabledFeatures;
  }
  for (const auto* given = static_cast<const VkBaseInStructure*>(info.pNext); given != nullptr;
       given = given->pNext) {
    takePromoted(*given);
    forEachStructure([&]<typename T>(T& structure, VkStructureType type, const char*) {
      if (given->sType == type) {
        structure = as<T>(*given);
        structure.pNext = nullptr;
      }
    });
  }
}

void Features::takePromoted(const VkBaseInStructure& given) {
  if (given.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
    features.features = as<VkPhysicalDeviceFeatures2>(given).features;
  } else if (given.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES) {
    const auto& from = as<VkPhysicalDeviceVulkan11Features>(given);
    storage16Bit.storageBuffer16BitAccess = from.storageBuffer16BitAccess;
    drawParameters.shaderDrawParameters = from.shaderDrawParameters;
  } else if (given.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
    const auto& from = as<VkPhysicalDeviceVulkan12Features>(given);
    storage8Bit.storageBuffer8BitAccess = from.storageBuffer8BitAccess;
    atomicInt64.shaderBufferInt64Atomics = from.shaderBufferInt64Atomics;
    subgroupTypes.shaderSubgroupExtendedTypes = from.shaderSubgroupExtendedTypes;
    deviceAddress.bufferDeviceAddress = from.bufferDeviceAddress;
#define GCNSPV_TAKE(feature) indexing.feature = from.feature;
    GCNSPV_INDEXING_FEATURES(GCNSPV_TAKE)
#undef GCNSPV_TAKE
  } else if (given.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
    const auto& from = as<VkPhysicalDeviceVulkan13Features>(given);
    demote.shaderDemoteToHelperInvocation = from.shaderDemoteToHelperInvocation;
    sizeControl.subgroupSizeControl = from.subgroupSizeControl;
    sizeControl.computeFullSubgroups = from.computeFullSubgroups;
    dynamicRendering.dynamicRendering = from.dynamicRendering;
  } else if (given.sType == Vulkan14Features::type) {
    floatControls2.shaderFloatControls2 = as<Vulkan14Features>(given).shaderFloatControls2;
  }
}

bool Features::has(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

bool Features::has(VkBool32 PortabilitySubsetFeatures::*feature) const {
  return !has(PortabilitySubsetFeatures::extension) || portability.*feature != 0;
}

} // namespace gcnspv::vulkan
