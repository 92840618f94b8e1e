#pragma once

#include "errors.hpp"

#include <reference-host/guest_memory.hpp>

/// One range of guest addresses.
class GuestMemory final : public reference::GuestMemory {
public:
  explicit GuestMemory(gcnspv_range range) : base_(range.address), bytes_(range.bytes) {}

  std::span<std::byte> from(uint64_t address) const override;
  std::vector<gcnspv_range> ranges() const override { return {{base_, bytes_.size()}}; }

  /// Fails unless all of it is mapped.
  std::span<std::byte> at(uint64_t address, uint64_t bytes) const;
  void write(uint64_t address, std::span<const uint32_t> words) const;

private:
  uint64_t base_;
  mutable std::vector<std::byte> bytes_;
};
