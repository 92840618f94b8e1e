#include "device_memory.hpp"

#include <algorithm>

namespace reference {
namespace {

VkBufferUsageFlags everyUsage(const Device& device) {
  VkBufferUsageFlags usage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
      VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  if (device.hasExtension(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)) {
    usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
             VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
  }
  if (device.hasFeature(GCNSPV_FEATURE_BUFFER_DEVICE_ADDRESS)) {
    usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  return usage;
}

} // namespace

Owned<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred,
                               VkMemoryAllocateFlags flags) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device.info().physical_device, &memory);
  const VkMemoryAllocateFlagsInfo extra = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                           flags};
  for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1) != 0 &&
          (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
        return device.create(device.vk().vkAllocateMemory, device.vk().vkFreeMemory,
                             {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &extra, needs.size, type},
                             "allocate memory");
      }
    }
  }
  failWith(GCNSPV_ERROR_DEVICE, "the Vulkan device has no suitable memory type");
}

HostBuffer::HostBuffer(const Device& device, uint64_t size) {
  const VolkDeviceTable& vk = device.vk();
  const VkBufferUsageFlags usage = everyUsage(device);
  buffer_ = device.create(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                          {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, usage},
                          "create a buffer");
  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(device.handle(), handle(), &needs);
  const bool hasAddress = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  memory_ = allocate(
      device, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      VK_MEMORY_PROPERTY_HOST_CACHED_BIT, hasAddress ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0);
  check(vk.vkBindBufferMemory(device.handle(), handle(), *memory_, 0), "bind a buffer's memory");
  void* mapped = nullptr;
  check(vk.vkMapMemory(device.handle(), *memory_, 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
  bytes_ = {static_cast<std::byte*>(mapped), size};
  std::fill_n(bytes_.data(), size, std::byte{});
}

HostBuffer::HostBuffer(const Device& device, std::span<const uint32_t> words)
    : HostBuffer(device, words.size_bytes()) {
  std::ranges::copy(words, this->words().begin());
}

} // namespace reference
