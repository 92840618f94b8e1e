#pragma once

#include "gcn/guest_memory.hpp"

#include <vector>

namespace gcnspv {

using Bytes = std::vector<u8>;

/// The bytes of a contiguous container of plain values.
template <typename Container>
Bytes bytesOf(const Container& values) {
  const auto* first = reinterpret_cast<const u8*>(values.data());
  return {first, first + std::span(values).size_bytes()};
}

/// Guest memory made of regions that do not overlap. Every other address is unmapped. An access
/// carries on from one region into the next if they touch.
class RegionMemory final : public gcn::WritableGuestMemory {
public:
  struct Region {
    u64 address = 0;
    Bytes bytes;

    u64 end() const { return address + bytes.size(); }
    bool operator==(const Region&) const = default;
  };

  /// Throws a Failure if the region overlaps another or leaves the 40-bit address space.
  void map(u64 address, Bytes bytes);

  /// Maps what is still unmapped of a range with `source`'s bytes, until one is unmapped there too.
  void fillFrom(const gcn::GuestMemory& source, u64 address, u64 size);

  std::size_t read(u64 address, std::span<std::byte> into) const override;
  std::size_t write(u64 address, std::span<const std::byte> from) override;

  /// From an address to the end of its region; empty if it is unmapped.
  std::span<std::byte> regionFrom(u64 address);
  /// How many of the `size` bytes from `address` come before the first unmapped one.
  u64 mappedBytes(u64 address, u64 size) const;
  /// Throws a Failure unless all `size` bytes are mapped.
  Bytes bytesAt(u64 address, u64 size) const;

  /// In order of address.
  const std::vector<Region>& regions() const { return regions_; }

private:
  std::vector<Region> regions_;
};

} // namespace gcnspv
