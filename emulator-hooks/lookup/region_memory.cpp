#include "emulator-hooks/lookup/region_memory.hpp"

#include "ir/error.hpp"

#include <algorithm>
#include <cstring>

namespace gcnspv {
namespace {

template <typename Regions>
auto firstEndingAfter(Regions& regions, u64 address) {
  return std::partition_point(regions.begin(), regions.end(),
                              [&](const auto& region) { return region.end() <= address; });
}

/// Calls `visit(bytes, done, count)` for each piece of the range until one is unmapped.
template <typename Regions, typename Visit>
u64 visitMapped(Regions& regions, u64 address, u64 size, Visit visit) {
  u64 done = 0;
  for (auto region = firstEndingAfter(regions, address);
       done < size && region != regions.end() && region->address <= address + done; ++region) {
    const u64 count = std::min(size - done, region->end() - (address + done));
    visit(region->bytes.data() + (address + done - region->address), done, count);
    done += count;
  }
  return done;
}

} // namespace

void RegionMemory::map(u64 address, Bytes bytes) {
  if (address > gcn::addressMask || bytes.size() > gcn::addressMask + 1 - address) {
    fail(ErrorCode::BadInput, "the region at {:#x} lies outside the 40-bit address space", address);
  }
  if (bytes.empty()) {
    return;
  }
  const auto next = firstEndingAfter(regions_, address);
  if (next != regions_.end() && next->address < address + bytes.size()) {
    fail(ErrorCode::BadInput, "the region {:#x}..{:#x} overlaps the region {:#x}..{:#x}", address,
         address + bytes.size(), next->address, next->end());
  }
  regions_.insert(next, {address, std::move(bytes)});
}

void RegionMemory::fillFrom(const gcn::GuestMemory& source, u64 address, u64 size) {
  constexpr u64 chunkBytes = u64{1} << 20;
  const u64 end = address > gcn::addressMask
                      ? address
                      : address + std::min(size, gcn::addressMask + 1 - address);
  while (address < end) {
    const auto next = firstEndingAfter(regions_, address);
    if (next != regions_.end() && next->address <= address) {
      address = next->end();
      continue;
    }
    const u64 gapEnd = next != regions_.end() ? std::min(end, next->address) : end;
    const u64 wanted = std::min(gapEnd - address, chunkBytes);
    Bytes bytes(wanted);
    const u64 got = source.read(address, std::as_writable_bytes(std::span(bytes)));
    bytes.resize(got);
    if (next != regions_.begin() && next[-1].end() == address) {
      next[-1].bytes.insert(next[-1].bytes.end(), bytes.begin(), bytes.end());
    } else {
      map(address, std::move(bytes));
    }
    address = got < wanted ? end : address + got;
  }
}

std::size_t RegionMemory::read(u64 address, std::span<std::byte> into) const {
  return visitMapped(regions_, address, into.size(), [&](const u8* bytes, u64 done, u64 count) {
    std::memcpy(into.data() + done, bytes, count);
  });
}

std::size_t RegionMemory::write(u64 address, std::span<const std::byte> from) {
  return visitMapped(regions_, address, from.size(), [&](u8* bytes, u64 done, u64 count) {
    std::memcpy(bytes, from.data() + done, count);
  });
}

std::span<std::byte> RegionMemory::regionFrom(u64 address) {
  const auto region = firstEndingAfter(regions_, address);
  return region != regions_.end() && region->address <= address
             ? std::as_writable_bytes(std::span(region->bytes)).subspan(address - region->address)
             : std::span<std::byte>();
}

u64 RegionMemory::mappedBytes(u64 address, u64 size) const {
  return visitMapped(regions_, address, size, [](const u8*, u64, u64) {});
}

Bytes RegionMemory::bytesAt(u64 address, u64 size) const {
  if (const u64 mapped = mappedBytes(address, size); mapped < size) {
    fail(ErrorCode::BadInput, "the {} bytes at {:#x} reach unmapped memory at {:#x}", size, address,
         address + mapped);
  }
  Bytes bytes(size);
  read(address, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

} // namespace gcnspv
