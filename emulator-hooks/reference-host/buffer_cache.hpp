#pragma once

#include "device_memory.hpp"
#include "guest_memory.hpp"

#include <map>

namespace reference {

inline constexpr gcnspv_range allMemory = {0, uint64_t{1} << 48};

constexpr bool overlap(gcnspv_range one, gcnspv_range other) {
  return one.bytes != 0 && other.bytes != 0 && one.address < other.address + other.bytes &&
         other.address < one.address + one.bytes;
}

/// Copies of guest pages, which last until they are invalidated. A page is in one buffer at most,
/// so ranges that alias in the guest alias here, and an offset is aligned as its guest address is.
class BufferCache {
public:
  BufferCache(const Device& device, const GuestMemory& memory);

  /// What a binding covers: the range, cut short after its last mapped page. It has no bytes if the
  /// binding is empty. Throws if it must be mapped and is not.
  gcnspv_range extentOf(const gcnspv_buffer_range& range) const;
  /// Makes the copy current, with zeros for what is unmapped. It may move any pages to another
  /// buffer, so load all that a draw needs before binding any.
  void load(gcnspv_range extent);

  /// Its extent must be loaded.
  VkDescriptorBufferInfo bind(const gcnspv_buffer_range& range) const;
  /// The same for a descriptor set, where it may be null.
  VkDescriptorBufferInfo descriptorOf(const gcnspv_buffer_range& range) const;
  /// What that binds.
  std::span<const std::byte> contentsOf(const gcnspv_buffer_range& range) const;
  uint64_t deviceAddressOf(uint64_t loadedAddress) const;

  /// Copies a loaded extent to guest memory.
  void writeBack(gcnspv_range extent) const;
  /// Guest memory has changed there.
  void invalidate(gcnspv_range range);
  /// Frees the buffers that hold any of it.
  void forget(gcnspv_range range);

private:
  struct Block {
    HostBuffer buffer;
    std::vector<bool> isCurrent; ///< For each page.
  };

  using Blocks = std::map<uint64_t, Block>; ///< By address.

  /// The first block that ends after an address.
  Blocks::iterator firstReaching(uint64_t address);
  const Blocks::value_type& blockOf(uint64_t loadedAddress) const;

  const Device& device_;
  const GuestMemory& memory_;
  Blocks blocks_;
  HostBuffer zeros_; ///< For empty ranges.
};

} // namespace reference
