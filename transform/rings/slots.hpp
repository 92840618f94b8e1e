#pragma once

#include "transform/rings/ring_accesses.hpp"

namespace gcnspv::rings {

inline constexpr u32 mostPlaces = 128;

/// A scalar input or output, and the words of a ring that it stands for.
struct Slot {
  gcn::Ring ring;
  i64 first;        ///< Vertex 0's word, or the only one.
  u32 stride = 0;   ///< From vertex to vertex; zero if it belongs to none.
  u32 vertices = 1; ///< A bit for each that has such a word.
  /// Four times its location, and its component. For a factor, the four outer ones come first.
  u32 place = 0;
  /// Of a hull shader's input: it is passed on, as an output that starts with its value.
  bool isForwarded = false;
  /// Of a hull shader's slot: its words are loaded from another.
  bool isShadowed = false;
  /// Of a domain shader's input: its words are copies of another slot's, whose place it has.
  bool sharesPlace = false;

  i64 wordOf(u32 vertex) const { return first + i64{vertex} * stride; }
  void forEachVertex(auto visit) const {
    for (u32 left = vertices; left != 0; left &= left - 1) {
      visit(static_cast<u32>(std::countr_zero(left)));
    }
  }
  /// Thread n comes to vertex n's word.
  ThreadWords wordsByVertex() const;
};

/// How far apart the words of neighbouring threads lie, going by the first two; or zero.
u32 strideOf(const ThreadWords& words);

/// How a load or store of one word comes to a slot.
struct Hit {
  u32 slot;
  u32 threads = 0;  ///< A bit for each that may come to it.
  u32 vertices = 0; ///< A bit for each that they may come to.
  bool isOwnVertex = true;
  bool isCertain = true; ///< No thread comes anywhere else.
};

Vec<Hit> findHits(std::span<const Slot> slots, gcn::Ring ring, const ThreadWords& words);

/// A bit for each of the first `count`.
constexpr u32 firstVertices(u32 count) {
  return static_cast<u32>((u64{1} << count) - 1);
}

} // namespace gcnspv::rings
