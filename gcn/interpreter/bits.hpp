#pragma once

#include "ir/integers.hpp"

#include <algorithm>
#include <bit>

/// Bit operations that the scalar and vector ALUs share. `width` is 32 or 64, and values have
/// nothing above it.
namespace gcnspv::gcn::interpreter {

inline constexpr u32 notFound = 0xffffffff;

constexpr u64 lowBits(u64 count) {
  return count >= 64 ? ~u64{0} : (u64{1} << count) - 1;
}

constexpr bool bitAt(u64 value, u64 position) {
  return (value >> position & 1) != 0;
}

constexpr u64 reverseBits(u64 value, u32 width) {
  u64 reversed = 0;
  for (u32 bit = 0; bit < width; ++bit) {
    reversed = reversed << 1 | (value >> bit & 1);
  }
  return reversed;
}

constexpr u32 firstOneFromBottom(u64 value) {
  return value == 0 ? notFound : std::countr_zero(value);
}

constexpr u32 firstOneFromTop(u64 value, u32 width) {
  return value == 0 ? notFound : std::countl_zero(value << (64 - width));
}

constexpr u32 firstBitUnlikeSign(u64 value, u32 width) {
  return firstOneFromTop(bitAt(value, width - 1) ? value ^ lowBits(width) : value, width);
}

/// A field that runs past the top ends there.
constexpr u64 extractField(u64 value, u32 width, u64 offset, u64 length, bool isSigned) {
  const auto kept = static_cast<u32>(std::min(length, width - offset));
  const u64 field = value >> offset & lowBits(kept);
  return isSigned && kept != 0 ? signExtend(field, kept) : field;
}

} // namespace gcnspv::gcn::interpreter
