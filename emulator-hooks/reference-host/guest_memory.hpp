#pragma once

#include <gcnspv/gcnspv.h>

#include <cstddef>
#include <span>
#include <vector>

namespace reference {

/// The emulated machine's memory.
class GuestMemory {
public:
  virtual ~GuestMemory() = default;

  /// What is mapped from an address on, in one piece; empty if that address is not.
  virtual std::span<std::byte> from(uint64_t address) const = 0;
  /// All that is mapped, in order of address.
  virtual std::vector<gcnspv_range> ranges() const = 0;

  /// These three go on up to the first unmapped byte, and return how many bytes that was.
  uint64_t read(uint64_t address, std::span<std::byte> into) const;
  uint64_t write(uint64_t address, std::span<const std::byte> bytes) const;
  uint64_t mappedBytes(uint64_t address, uint64_t bytes) const;

  /// The translator's `read_memory`, with a GuestMemory as `user`.
  static size_t readCallback(void* user, uint64_t address, void* into, size_t bytes);
};

} // namespace reference
