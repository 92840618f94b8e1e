#include "guest_memory.hpp"

#include "../pm4/errors.hpp"

#include <algorithm>

namespace emulator {

void GuestMemory::map(gcnspv_range range, std::shared_ptr<std::byte> bytes) {
  unmap(range);
  mappings_[range.address] = {range.bytes, std::move(bytes)};
}

void GuestMemory::unmap(gcnspv_range range) {
  mappings_.erase(mappings_.lower_bound(range.address),
                  mappings_.lower_bound(range.address + range.bytes));
}

std::span<std::byte> GuestMemory::from(uint64_t address) const {
  auto found = mappings_.upper_bound(address);
  if (found == mappings_.begin()) {
    return {};
  }
  --found;
  const uint64_t offset = std::min(address - found->first, found->second.size);
  return {found->second.bytes.get() + offset, found->second.size - offset};
}

std::vector<gcnspv_range> GuestMemory::ranges() const {
  std::vector<gcnspv_range> all;
  all.reserve(mappings_.size());
  for (const auto& [address, mapping] : mappings_) {
    all.push_back({address, mapping.size});
  }
  return all;
}

void GuestMemory::require(gcnspv_range range) const {
  if (const uint64_t mapped = mappedBytes(range.address, range.bytes); mapped < range.bytes) {
    pm4::fail("nothing is mapped at ", pm4::hex(range.address + mapped));
  }
}

} // namespace emulator
