#include "guest_memory.hpp"

#include <algorithm>

std::span<std::byte> GuestMemory::from(uint64_t address) const {
  return std::span(bytes_).subspan(std::min<uint64_t>(address - base_, bytes_.size()));
}

std::span<std::byte> GuestMemory::at(uint64_t address, uint64_t bytes) const {
  const std::span mapped = from(address);
  if (mapped.size() < bytes) {
    fail("nothing is mapped at ", hex(address + mapped.size()));
  }
  return mapped.first(bytes);
}

void GuestMemory::write(uint64_t address, std::span<const uint32_t> words) const {
  std::ranges::copy(std::as_bytes(words), at(address, words.size_bytes()).begin());
}
