#pragma once

#include "device_memory.hpp"
#include "guest_memory.hpp"

namespace reference {

/// Every mapped page of guest memory, in order, in one buffer. Ranges that alias in the guest alias
/// here, and an offset is aligned as its guest address is.
class BufferCache {
public:
  /// The unmapped pages that part the mapped ones of a range are there too, as zeros.
  BufferCache(const Device& device, const GuestMemory& memory,
              std::span<const gcnspv_buffer_range> ranges);

  /// Cut short after its last mapped page.
  VkDescriptorBufferInfo bind(const gcnspv_buffer_range& range) const;
  /// The same for a descriptor set, where it may be null.
  VkDescriptorBufferInfo descriptorOf(const gcnspv_buffer_range& range) const;

  /// As docs/memory.md describes it.
  std::vector<uint32_t> pageTable() const;

  /// To guest memory.
  void writeBack() const;

private:
  bool isEmpty(const gcnspv_buffer_range& range) const;
  bool holds(uint64_t address) const;
  /// Of an address that it holds.
  uint64_t offsetOf(uint64_t address) const;

  const Device& device_;
  const GuestMemory& memory_;
  std::vector<uint32_t> pages_; ///< Page numbers, ascending.
  HostBuffer buffer_;           ///< Those pages, then a spare one for empty ranges.
};

} // namespace reference
