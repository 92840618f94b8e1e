#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/lower/buffer/lane_slots.hpp"
#include "transform/lower/buffer/storage.hpp"
#include "transform/wave/address_analysis.hpp"

namespace gcnspv::lower {

/// Finds a home for LDS and GDS, and the place of each access in it.
class SharedMemory {
public:
  explicit SharedMemory(Storage& storage);

  /// Called for each Shared* operation, before any is lowered.
  void survey(const gcn::MemoryOperation& operation);
  /// Whether LDS is a slice of a storage buffer.
  bool isInBuffer() const;
  Location locate(const gcn::MemoryOperation& operation);

private:
  ir::Value isInRange(const gcn::MemoryOperation& operation, ir::Value address, u32 size) const;
  Region addCoherentBuffer();
  Location inGds(const gcn::MemoryOperation& operation, ir::Value address);
  Location inLds(ir::Value address);
  bool isCheckedAgainstLds(const gcn::MemoryOperation& operation) const;
  u32 clearingThreads() const;
  bool takesMargins() const;
  Region addWorkgroupMemory();
  void clearMargins(Region lds);
  Location betweenMargins(const gcn::MemoryOperation& operation, ir::Value address) const;
  Location inPrivateLds(const gcn::MemoryOperation& operation, ir::Value address);
  ir::Value firstWordOfSlice();

  Storage& storage_;
  MemoryPass& pass_;
  AddressAnalysis addresses_;
  u32 ldsBytes_;
  bool hasWideAtomics_ = false;
  u32 checkedLoads_ = 0;
  /// Whether zeros lie before and after LDS, for loads out of range to read.
  bool hasMargins_ = false;
  LaneSlots pixelSlots_{addresses_};
  std::optional<Region> lds_;
  std::optional<Region> gds_;
  std::optional<PrivateArray> privateLds_;
};

} // namespace gcnspv::lower
