#pragma once

#include "gcn/texture_examples.hpp"

#include <gcnspv/gcnspv.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

// The host's side of what transform/heap.hpp lays out. Failures are thrown.

namespace gcnspv::lookup {

/// A view of a host's directory.
class HeapDirectory {
public:
  HeapDirectory(void* contents, std::size_t bytes);

  std::optional<u32> find(const gcnspv_heap_entry& entry) const;
  void add(const gcnspv_heap_entry& entry, u32 slot);
  void remove(const gcnspv_heap_entry& entry);

private:
  using Key = std::array<u32, 9>;

  static Key keyOf(const gcnspv_heap_entry& entry);
  std::span<u32> at(u32 place) const;
  /// Of the entry with this key, or of the free one that would take it.
  std::optional<u32> placeFor(const Key& key) const;

  std::span<u32> words_;
  u32 mask_;
};

struct HeapMisses {
  std::vector<gcnspv_heap_entry> entries; ///< Each once.
  bool isAnyMissing = false;
};

/// Is given a program's tag, and how many kinds its instruction had when the example missed them.
using LearnKind = std::function<void(u32 tag, u32 knownKinds, const gcn::TextureExample&)>;

/// Empties the report.
HeapMisses takeMisses(void* report, std::size_t bytes, const LearnKind& learn);

} // namespace gcnspv::lookup
