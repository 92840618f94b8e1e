#pragma once

#include "gcn/isa/descriptors.hpp"

// Games leave whatever was there before in the slots that a draw does not use. Bits that no manual
// gives a meaning tell most of that from a real descriptor: see docs/isa-notes.md.

namespace gcnspv::gcn {

enum class DescriptorType : u8 { Buffer, Texture, Sampler };

/// Of a word that starts with DST_SEL, whose values 2 and 3 are reserved.
template <typename Word>
constexpr Word reservedChannelsOf(Word word) {
  return word & ~(word >> 1U) & 02222U;
}

constexpr bool isValidBuffer(u32 word1, u32 word3) {
  constexpr u32 pastAddressSpace = 0xf00;
  constexpr u32 typeAndHeap = 0xc4000000;
  constexpr u32 reservedFormat = 15;
  // The console ignores the top of a base, so that alone says nothing.
  constexpr u32 swizzles = 0xc0000000;
  constexpr u32 rareAddressing = 0x03f80000;
  const bool isOddTwice =
      (word1 & pastAddressSpace) != 0 && ((word1 & swizzles) | (word3 & rareAddressing)) != 0;
  return !isOddTwice && (word3 & typeAndHeap) == 0 &&
         BufferDescriptor::dataFormat.bits.of(word3) != reservedFormat &&
         reservedChannelsOf(word3) == 0;
}

/// Zero just if the T# is valid, which a null one is not. It serves for the IR's values too.
template <typename Word>
constexpr Word faultsOfTexture(Word word1, Word word3, Word word4Or5) {
  using Field = TextureDescriptor;
  const auto of = [](Word word, DescriptorField field) {
    return (word & field.bits.mask()) >> u32{field.bits.offset};
  };
  // Comparisons are signs of differences, and so stay words.
  const auto isBelow = [](Word small, auto limit) { return (small - limit) >> 31U; };
  const Word type = of(word3, Field::type);
  const Word format = of(word1, Field::dataFormat);
  const auto isWithin = [&](u32 first, u32 last) {
    return isBelow(format, last + 1) ^ isBelow(format, first);
  };
  return isBelow(type, static_cast<u32>(TextureType::T1D)) | word4Or5 >> 27U |
         reservedChannelsOf(word3) | isWithin(0, 0) | isWithin(15, 15) | isWithin(23, 31) |
         isWithin(42, 43) |
         (isBelow(type, static_cast<u32>(TextureType::T2DMultisample)) &
          isBelow(of(word3, Field::lastLevel), of(word3, Field::baseLevel)));
}

constexpr bool isValidTexture(u32 word1, u32 word3, u32 word4Or5) {
  return faultsOfTexture(word1, word3, word4Or5) == 0;
}

/// Of an S#'s last word. An S# that has any of them set is not valid.
inline constexpr u32 reservedSamplerBits = 0x1ffff000;

} // namespace gcnspv::gcn
