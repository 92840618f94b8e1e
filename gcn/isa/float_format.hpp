#pragma once

#include "ir/builder.hpp"

// Floats taken apart with integer operations, which no device flushes or rounds. An f64's sign
// and exponent are in its top word, so 64-bit integers are never needed.

namespace gcnspv::gcn {

struct FloatFormat {
  ir::Id type; ///< An f16 is held in a U32.
  u32 exponentBits;
  u32 fractionBits;

  u32 bias() const { return (1U << (exponentBits - 1)) - 1; }
  /// The biased exponent of infinities and NaNs.
  u32 specialExponent() const { return (1U << exponentBits) - 1; }
  u32 words() const { return fractionBits / 32 + 1; }

  // Of the top word.
  u32 exponentOffset() const { return fractionBits % 32; }
  u32 leastNormal() const { return 1U << exponentOffset(); }
  u32 infinity() const { return specialExponent() << exponentOffset(); }
  u32 quietNan() const { return infinity() | leastNormal() >> 1; }
  u32 sign() const { return leastNormal() << exponentBits; }
};

inline constexpr FloatFormat f16Format{ir::type::U32, 5, 10};
inline constexpr FloatFormat f32Format{ir::type::F32, 8, 23};
inline constexpr FloatFormat f64Format{ir::type::F64, 11, 52};
/// The bits of 2^31, as an f32.
inline constexpr u32 beyondIntegers = 0x4f000000;

inline const FloatFormat& formatOf(ir::Id type) {
  return type == ir::type::F32 ? f32Format : type == ir::type::F64 ? f64Format : f16Format;
}
inline const FloatFormat& formatOf(ir::Value x) {
  return formatOf(x.type());
}

ir::Value topWord(ir::Value x);
ir::Value withTopWord(ir::Value x, ir::Value top);
/// The float of `like`'s type that has this top word and no other bits.
ir::Value fromTopWord(ir::Value top, ir::Value like);

/// The top word, with bit 0 set if there are lower bits. It can be compared with FloatFormat's
/// bounds.
ir::Value topWordSticky(ir::Value x);
/// The same without the sign.
ir::Value magnitudeBits(ir::Value x);
ir::Value biasedExponent(ir::Value x);
ir::Value hasSignBit(ir::Value x);
ir::Value isDenormal(ir::Value x);
ir::Value isNan(ir::Value x);
ir::Value isSignallingNan(ir::Value x);
ir::Value haveSameBits(ir::Value a, ir::Value b);
/// Orders all numbers, with -0 below +0. Either answer may come for equal bits.
ir::Value isBelow(ir::Value a, ir::Value b);

ir::Value withSignFlipped(ir::Value x);
ir::Value signedZero(ir::Value x);
ir::Value withSignOf(ir::Value positive, ir::Value x);
ir::Value oneLike(ir::Value x);
/// The float just below 1.
ir::Value greatestFraction(ir::Value x);
ir::Value infinityLike(ir::Value x);
ir::Value nanLike(ir::Value x);
/// A quiet one that Radeons have as an inline constant.
ir::Value cheapestNanLike(ir::Value x);
ir::Value largestLike(ir::Value x);
/// The result must be normal.
ir::Value powerOfTwo(ir::Value exponent, ir::Value like);

/// As C's frexp. A zero, an infinity or a NaN is its own mantissa, with exponent 0.
struct SplitFloat {
  ir::Value mantissa;
  ir::Value exponent;
};
SplitFloat split(ir::Value x);

} // namespace gcnspv::gcn
