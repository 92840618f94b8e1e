#pragma once

#include "emulator-hooks/vulkan/calls.hpp"

namespace gcnspv::vulkan {

// clang-format off
#define GCNSPV_INSTANCE_FUNCTIONS(X) \
  X(EnumerateDeviceExtensionProperties) X(EnumerateDeviceLayerProperties) X(GetDeviceProcAddr) \
  X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties2)

#define GCNSPV_OBJECT(X, name) X(Create##name) X(Destroy##name)
#define GCNSPV_DEVICE_FUNCTIONS(X) \
  GCNSPV_OBJECT(X, Buffer) GCNSPV_OBJECT(X, CommandPool) GCNSPV_OBJECT(X, DescriptorPool) \
  GCNSPV_OBJECT(X, DescriptorSetLayout) GCNSPV_OBJECT(X, Fence) GCNSPV_OBJECT(X, PipelineCache) \
  GCNSPV_OBJECT(X, PipelineLayout) GCNSPV_OBJECT(X, RenderPass) GCNSPV_OBJECT(X, ShaderModule) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdDispatch) \
  X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdSetBlendConstants) X(CmdSetDepthBias) \
  X(CmdSetDepthBounds) X(CmdSetLineWidth) X(CmdSetScissor) X(CmdSetStencilCompareMask) X(CmdSetStencilReference) \
  X(CmdSetStencilWriteMask) X(CmdSetViewport) X(CreateComputePipelines) \
  X(CreateGraphicsPipelines) X(CreateSampler) X(DestroyPipeline) X(EndCommandBuffer) \
  X(FreeMemory) X(GetBufferMemoryRequirements) X(GetPipelineCacheData) X(MapMemory) \
  X(QueueSubmit) X(UpdateDescriptorSets) X(WaitForFences)

/// These have the suffix EXT before Vulkan 1.3.
#define GCNSPV_PROMOTED_FUNCTIONS(X) \
  X(CmdSetCullMode) X(CmdSetDepthBiasEnable) X(CmdSetDepthBoundsTestEnable) \
  X(CmdSetDepthCompareOp) X(CmdSetDepthTestEnable) X(CmdSetDepthWriteEnable) X(CmdSetFrontFace) \
  X(CmdSetPrimitiveRestartEnable) X(CmdSetPrimitiveTopology) X(CmdSetRasterizerDiscardEnable) \
  X(CmdSetScissorWithCount) X(CmdSetStencilOp) X(CmdSetStencilTestEnable) X(CmdSetViewportWithCount)

#define GCNSPV_EXTENSION_FUNCTIONS(X) \
  X(CmdSetAlphaToCoverageEnableEXT) X(CmdSetColorBlendEnableEXT) X(CmdSetColorBlendEquationEXT) \
  X(CmdSetColorWriteMaskEXT) X(CmdSetDepthClampEnableEXT) X(CmdSetDepthClipEnableEXT) \
  X(CmdSetDepthClipNegativeOneToOneEXT) X(CmdSetLogicOpEXT) X(CmdSetLogicOpEnableEXT) \
  X(CmdSetPolygonModeEXT) X(CmdSetProvokingVertexModeEXT) X(CmdSetSampleMaskEXT) \
  X(CmdSetVertexInputEXT)
// clang-format on

/// The entry points of one device, from whichever loader its owner uses.
struct Functions {
  /// With no device, only those of the instance. Throws a Failure if one is missing.
  Functions(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkDevice device);

#define GCNSPV_DECLARE(name) PFN_vk##name vk##name = nullptr;
  GCNSPV_INSTANCE_FUNCTIONS(GCNSPV_DECLARE)
  GCNSPV_DEVICE_FUNCTIONS(GCNSPV_DECLARE)
  // Null where the device lacks them.
  GCNSPV_PROMOTED_FUNCTIONS(GCNSPV_DECLARE)
  GCNSPV_EXTENSION_FUNCTIONS(GCNSPV_DECLARE)
#undef GCNSPV_DECLARE
};

} // namespace gcnspv::vulkan
