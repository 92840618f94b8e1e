#pragma once

#include "ir/integers.hpp"

#include <array>

// What shaders and the library agree on about the host's descriptor heap: see docs/descriptors.md.

namespace gcnspv::heap {

/// The directory is a hash table, with linear probing, from a descriptor and a view to a slot.
namespace entry {
inline constexpr u32 words = 16; ///< The descriptor takes the first eight.
inline constexpr u32 view = 8;   ///< Zero in a free entry.
inline constexpr u32 slot = 9;
inline constexpr u32 longestProbe = 256;
} // namespace entry

/// The report is a hash table too, so that the many invocations that miss one texture share a
/// record.
namespace miss {
inline constexpr u32 words = 32;
inline constexpr u32 claim = 0; ///< A hash of the rest; zero in a free record.
inline constexpr u32 tag = 1;   ///< The program's.
inline constexpr u32 site = 2;
/// Those that the directory lacks. If both are zero, the shader has no code for this kind.
inline constexpr u32 imageView = 3;
inline constexpr u32 samplerView = 4;
inline constexpr u32 texture = 8;
inline constexpr u32 sampler = 16;
inline constexpr u32 longestProbe = 8;

// Of a site.
inline constexpr BitField instruction{0, 24};
inline constexpr BitField knownKinds{24, 8};
} // namespace miss

/// Of an instruction.
inline constexpr u32 mostKinds = 32;

/// Of a view: its public flags, and the rest of its gcnspv_image_binding.
namespace view {
inline constexpr BitField flags{0, 24};
inline constexpr BitField dimensions{24, 2}; ///< Zero for a sampler.
inline constexpr BitField level{26, 4};

constexpr u32 of(u32 bindingFlags, u32 dimensionCount = 0, u32 storageLevel = 0) {
  return 1U << 31 | flags.holding(bindingFlags) | dimensions.holding(dimensionCount) |
         level.holding(storageLevel);
}
} // namespace view

/// These serve for numbers and for the IR's values alike. The high bits of a hash are the best.
template <typename Word>
Word mix(Word hash, Word word) {
  return (hash ^ word) * 0x9e3779b1U;
}

template <typename Word>
Word hashOf(const std::array<Word, 8>& words) {
  const Word first = mix(words[0] * 0x85ebca6bU, words[1] + words[2]);
  return mix(mix(first, words[3] + words[4]), words[5]);
}

/// Before it is wrapped round the table.
template <typename Word>
Word firstPlaceOf(Word hash) {
  return hash >> 10U;
}

} // namespace gcnspv::heap
