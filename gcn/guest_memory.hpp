#pragma once

#include "ir/integers.hpp"

#include <span>

namespace gcnspv::gcn {

/// The guest's address space, as the host lends it.
class GuestMemory {
public:
  virtual ~GuestMemory() = default;

  /// Copies bytes up to the first unmapped one, and returns how many that was.
  virtual std::size_t read(u64 address, std::span<std::byte> into) const = 0;

  /// Whether all of `words` could be read.
  bool readWords(u64 address, std::span<u32> words) const {
    return read(address, std::as_writable_bytes(words)) == words.size_bytes();
  }
};

class WritableGuestMemory : public GuestMemory {
public:
  /// Writes bytes up to the first unmapped one, and returns how many that was.
  virtual std::size_t write(u64 address, std::span<const std::byte> from) = 0;
};

/// The GPU sees 40 bits of an address; what games leave in the bits above is ignored.
inline constexpr u64 addressMask = (u64{1} << 40) - 1;

} // namespace gcnspv::gcn
