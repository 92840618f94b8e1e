#pragma once

#include "device.hpp"

namespace reference {

/// Takes a type with the `required` properties, and with the `preferred` ones too if there is one.
Owned<VkDeviceMemory> allocate(const Device& device, const VkMemoryRequirements& needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred,
                               VkMemoryAllocateFlags flags = 0);

/// A buffer for any use, in coherent memory that stays mapped. It starts as zeros.
class HostBuffer {
public:
  HostBuffer(const Device& device, uint64_t size);
  HostBuffer(const Device& device, std::span<const uint32_t> words);

  VkBuffer handle() const { return *buffer_; }
  std::span<std::byte> bytes() const { return bytes_; }
  std::span<uint32_t> words() const {
    return {reinterpret_cast<uint32_t*>(bytes_.data()), bytes_.size() / 4};
  }
  VkDescriptorBufferInfo whole() const { return {*buffer_, 0, bytes_.size()}; }

private:
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  std::span<std::byte> bytes_;
};

} // namespace reference
