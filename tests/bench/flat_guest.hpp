#pragma once

#include "tests/support/guest.hpp"

#include <algorithm>
#include <cstring>

namespace gcnspv::test {

/// Maps code just after all else, and returns the value for SPI_SHADER_PGM_LO.
inline u32 placeTightly(Case& guest, const std::vector<u32>& code) {
  const u64 number = (guest.memory.regions().back().end() >> 8) + 1;
  guest.memory.map(number << 8, bytesOf(code));
  return static_cast<u32>(number);
}

/// A copy of a case's memory as emulators hold it, in one block.
class FlatGuest {
public:
  explicit FlatGuest(const Case& guest)
      : info_(translatorInfoFor(guest)), base_(guest.memory.regions().front().address),
        bytes_(guest.memory.regions().back().end() - base_) {
    for (const auto& [address, bytes] : guest.memory.regions()) {
      std::ranges::copy(bytes, &bytes_[address - base_]);
    }
  }

  gcnspv_translator_info info() {
    info_.user = this;
    info_.read_memory = [](void* user, u64 address, void* into, std::size_t count) -> std::size_t {
      const FlatGuest& guest = *static_cast<FlatGuest*>(user);
      const u64 offset = address - guest.base_;
      if (offset >= guest.bytes_.size()) {
        return 0;
      }
      count = std::min<u64>(count, guest.bytes_.size() - offset);
      std::memcpy(into, &guest.bytes_[offset], count);
      return count;
    };
    return info_;
  }

  void write(u64 address, u32 word) { std::memcpy(&bytes_[address - base_], &word, sizeof word); }

private:
  gcnspv_translator_info info_;
  u64 base_;
  Bytes bytes_;
};

} // namespace gcnspv::test
