#pragma once

#include <reference-host/guest_memory.hpp>

#include <map>
#include <memory>

namespace emulator {

/// Pieces of this process's memory, at the addresses that the guest chose for them.
class GuestMemory final : public reference::GuestMemory {
public:
  /// In place of any mappings that start in the range. `bytes` keeps the memory alive.
  void map(gcnspv_range range, std::shared_ptr<std::byte> bytes);
  void unmap(gcnspv_range range);

  std::span<std::byte> from(uint64_t address) const override;
  std::vector<gcnspv_range> ranges() const override;

  /// Fails unless all of it is mapped.
  void require(gcnspv_range range) const;

private:
  struct Mapping {
    uint64_t size;
    std::shared_ptr<std::byte> bytes;
  };

  std::map<uint64_t, Mapping> mappings_;
};

} // namespace emulator
