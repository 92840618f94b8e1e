#include "emulator-hooks/vulkan/heap_layout.hpp"

namespace gcnspv::vulkan {

std::array<u32, GCNSPV_HEAP_BINDINGS> heapCountsOf(const Capabilities& device) {
  const VkPhysicalDeviceDescriptorIndexingProperties& limits = device.indexingLimits;
  // The shaders' own bindings count against the same limits.
  const auto share = [&](u32 wanted, u32 inStage, u32 inAll) {
    return std::min(
        {wanted, inStage / 2, inAll / 2, limits.maxPerStageUpdateAfterBindResources / 4});
  };
  return {1, 1,
          share(1 << 16, limits.maxPerStageDescriptorUpdateAfterBindSampledImages,
                limits.maxDescriptorSetUpdateAfterBindSampledImages),
          share(1 << 14, limits.maxPerStageDescriptorUpdateAfterBindStorageImages,
                limits.maxDescriptorSetUpdateAfterBindStorageImages),
          share(1 << 11, limits.maxPerStageDescriptorUpdateAfterBindSamplers,
                limits.maxDescriptorSetUpdateAfterBindSamplers)};
}

Owned<VkDescriptorSetLayout> createHeapLayout(const Device& device) {
  requireFeature(device.capabilities().hasDescriptorIndexing(), "descriptorIndexing");
  constexpr std::array types = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLER};
  const std::array<u32, GCNSPV_HEAP_BINDINGS> counts = heapCountsOf(device.capabilities());
  std::array<VkDescriptorSetLayoutBinding, GCNSPV_HEAP_BINDINGS> bindings{};
  std::array<VkDescriptorBindingFlags, GCNSPV_HEAP_BINDINGS> flags{};
  for (u32 binding = 0; binding < bindings.size(); ++binding) {
    bindings[binding] = {binding, types[binding], counts[binding], VK_SHADER_STAGE_ALL};
    if (binding >= GCNSPV_HEAP_IMAGES) {
      flags[binding] = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                       VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                       VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT;
    }
  }
  const VkDescriptorSetLayoutBindingFlagsCreateInfo allFlags = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, countOf(flags),
      flags.data()};
  return device.create(device.vk().vkCreateDescriptorSetLayout,
                       device.vk().vkDestroyDescriptorSetLayout,
                       {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &allFlags,
                        VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                        countOf(bindings), bindings.data()},
                       "create the heap's layout");
}

} // namespace gcnspv::vulkan
