#include "transform/lower/buffer/formats.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "ir/number_formats.hpp"

#include <cmath>

namespace gcnspv::lower {
namespace {

using namespace ir;
using gcn::NumberFormat;

/// A byte for each component.
u32 packedWidths(u64 format) {
  return std::bit_cast<u32>(gcn::formatInfos[format].widths);
}

Value widthsOf(Value dataFormat) {
  if (const auto known = dataFormat.constant()) {
    return dataFormat.like(packedWidths(*known));
  }
  Value widths = dataFormat.like(0);
  for (u32 format = 1; format <= indexOf(gcn::DataFormat::F32_32_32_32); ++format) {
    widths = (dataFormat == format).select(packedWidths(format), widths);
  }
  return widths;
}

Value isOneOf(Value numberFormat, std::initializer_list<NumberFormat> formats) {
  u32 set = 0;
  for (const NumberFormat format : formats) {
    set |= 1U << indexOf(format);
  }
  return numberFormat.like(set).bits(numberFormat, 1) != 0;
}

Value isInteger(Value numberFormat) {
  return isOneOf(numberFormat, {NumberFormat::Uint, NumberFormat::Sint});
}

Value isScaled(Value numberFormat) {
  return isOneOf(numberFormat, {NumberFormat::Uscaled, NumberFormat::Sscaled});
}

Value isSigned(Value numberFormat) {
  using enum NumberFormat;
  return isOneOf(numberFormat, {Snorm, Sscaled, Sint, SnormNoZero});
}

/// Loads take no sign from the two highest bits of 2_10_10_10: see docs/isa-notes.md.
Value numberOfLoad(Value first, Value width, Value numberFormat) {
  const auto withoutSign = [&] {
    const Value hasNoZero = numberFormat == indexOf(NumberFormat::SnormNoZero);
    return ((first != 0) & isSigned(numberFormat))
        .select(hasNoZero.select(indexOf(NumberFormat::Unorm), numberFormat - 1), numberFormat);
  };
  return (width == 2).selectLazily(withoutSign, [&] { return numberFormat; });
}

/// 2 to the power of a signed `exponent`.
Value powerOfTwo(Value exponent) {
  return ((exponent + 127) << 23).as(type::F32);
}

/// `count` ones; it must be from 1 to 32.
Value lowOnes(Value count) {
  return count.like(-1) >> ((count.like(32) - count) & 31);
}

/// `number` / (2^bits - 1). Vulkan's division may be 2.5 ulp off, and a product with the reciprocal
/// 1 ulp. The sum of the series' first term and the rest is rounded right for up to 16 bits.
Value normalized(Value number, Value bits) {
  const Value first = powerOfTwo(-bits);
  Value rest;
  if (const auto known = bits.constant()) {
    const double scale = std::ldexp(1, static_cast<int>(*known));
    rest = number.like(1 / (scale * (scale - 1)));
  } else {
    rest = first.apply(Op::FDiv, lowOnes(bits).to(Op::ConvertUToF, type::F32));
  }
  const Value most = number * first;
  return most + number * rest;
}

/// The same for a 32-bit component, which a single cannot hold. The quotient's bits are the
/// magnitude's, repeated without end, so it lies just past any tie.
Value normalizedWord(Value integer, Value numberFormat) {
  const Value hasNoZero = numberFormat == indexOf(NumberFormat::SnormNoZero);
  const Value isNegative = isSigned(numberFormat) & integer.signedLess(0);
  const Value centred = hasNoZero.select(integer * 2 + 1, integer);
  const Value magnitude = isNegative.select(-centred, centred);
  const Value pastTie =
      (magnitude < 1U << 25).select(magnitude + (magnitude & magnitude >> 24), magnitude | 1);
  const Value bits = integer.like(32) - asWord(numberFormat == indexOf(NumberFormat::Snorm));
  const Value result = pastTie.to(Op::ConvertUToF, type::F32) * powerOfTwo(-bits);
  return isNegative.select(-result, result);
}

Value decodeFixedPoint(Value integer, Value width, Value numberFormat) {
  const Value number = isSigned(numberFormat)
                           .selectLazily([&] { return integer.to(Op::ConvertSToF, type::F32); },
                                         [&] { return integer.to(Op::ConvertUToF, type::F32); });
  const auto normalizeNarrow = [&] {
    const Value isSnorm = numberFormat == indexOf(NumberFormat::Snorm);
    const Value centred = (numberFormat == indexOf(NumberFormat::SnormNoZero))
                              .selectLazily([&] { return number * 2 + 1; }, [&] { return number; });
    const Value result = normalized(centred, width - asWord(isSnorm));
    return isSnorm.selectLazily([&] { return result.apply(Op::GlslFMax, result.like(-1)); },
                                [&] { return result; });
  };
  const auto normalize = [&] {
    return (width == 32)
        .selectLazily([&] { return normalizedWord(integer, numberFormat); }, normalizeNarrow);
  };
  return isScaled(numberFormat).selectLazily([&] { return number; }, normalize).as(type::U32);
}

/// Floats of 10 and 11 bits are halves without the sign and the last bits of the mantissa.
Value decodeSmallFloat(Value bits, Value width, bool isExact) {
  const Value half = bits << (width == 16).select(0, (width.like(15) - width) & 15);
  return unpackHalf(half, isExact).as(type::U32);
}

/// Rounds to even, which PackHalf2x16 does not promise.
Value encodeSmallFloat(Value word, Value width) {
  const Value hasSign = width == 16;
  const Value mantissaBits = (width - asWord(hasSign) - 5) & 15;
  const Value dropped = word.like(23) - mantissaBits;
  const Value magnitude = word & 0x7fffffff;
  const Value infinity = word.like(31) << mantissaBits;

  const Value rebiased = magnitude - ((127 - 15) << 23);
  const Value biased = rebiased + lowOnes(dropped - 1);
  const Value normal =
      ((biased + rebiased.bits(dropped, 1)) >> dropped).apply(Op::GlslUMin, infinity);
  const Value scaled = magnitude.as(type::F32) * powerOfTwo(mantissaBits + 14);
  const Value denormal = scaled.apply(Op::GlslRoundEven).to(Op::ConvertFToU, type::U32);
  const Value number = (magnitude < (127 - 14) << 23).select(denormal, normal);

  const Value isNan = magnitude > 0x7f800000;
  const Value nan = infinity | (word | 0x400000).bits(dropped, mantissaBits);
  return hasSign.selectLazily(
      [&] { return isNan.select(nan, number) | (word >> 31) << 15; },
      [&] { return isNan.select(nan, word.signedLess(0).select(0, number)); });
}

Value saturateInteger(Value integer, Value width, Value numberFormat) {
  const auto asSigned = [&] {
    const Value largest = lowOnes(width) >> 1;
    const Value capped = integer.apply(Op::GlslSMin, largest);
    return capped.apply(Op::GlslSMax, ~largest) & lowOnes(width);
  };
  return isSigned(numberFormat).selectLazily(asSigned, [&] {
    return integer.apply(Op::GlslUMin, lowOnes(width));
  });
}

/// The nearest 32-bit integer. Vulkan leaves a conversion open if the result does not fit.
Value roundToInteger(Value number, Value toSigned) {
  const Value rounded = number.apply(Op::GlslRoundEven);
  const auto convert = [&](Op conversion, double lowest, double pastHighest, u32 highest) {
    const Value integer =
        rounded.apply(Op::GlslFMax, rounded.like(lowest)).to(conversion, type::U32);
    return (rounded >= pastHighest).select(highest, integer);
  };
  return toSigned.selectLazily([&] { return convert(Op::ConvertFToS, -0x1p31, 0x1p31, ~0U >> 1); },
                               [&] { return convert(Op::ConvertFToU, 0, 0x1p32, ~0U); });
}

/// The inverse of `normalized`, saturating. It works on the magnitude, which rounds alike on both
/// sides of zero.
Value denormalized(Value word, Value width, Value numberFormat) {
  const Value hasNoZero = numberFormat == indexOf(NumberFormat::SnormNoZero);
  const Value bits = width - asWord(numberFormat == indexOf(NumberFormat::Snorm));
  const Value magnitude = word & 0x7fffffff;
  const Value steps =
      (magnitude < std::bit_cast<u32>(1.0F))
          .select(unitToInteger(magnitude.as(type::F32), bits, hasNoZero), lowOnes(bits));
  const Value isNegative = word > 0x80000000;
  const auto withZero = [&] {
    return isNegative.select(isSigned(numberFormat).select(-steps, 0), steps);
  };
  return hasNoZero.selectLazily([&] { return isNegative.select(~(steps >> 1), steps >> 1); },
                                withZero);
}

/// UNORM or SNORM of at most 16 bits. A sum with 1.5 * 2^23 has no bits left for a fraction, so a
/// fused one rounds the product once, to an integer in its low bits.
Value denormalizedByFusing(Value number, u32 width, bool hasSign) {
  const Value defined = hasSign ? number.test(Op::IsNan).select(0, number) : number;
  const Value bounded =
      defined.apply(Op::GlslNClamp, number.like(hasSign ? -1 : 0), number.like(1));
  const u32 mask = (1U << width) - 1;
  const Value steps = number.like(hasSign ? mask >> 1 : mask);
  return bounded.apply(Op::GlslFma, steps, number.like(0x1.8p23)).as(type::U32) & mask;
}

Value encodeFixedPoint(Value word, Value width, Value numberFormat) {
  const Value number = ((word & 0x7fffffff) > 0x7f800000).select(0, word);
  return isScaled(numberFormat)
      .selectLazily([&] { return roundToInteger(number.as(type::F32), isSigned(numberFormat)); },
                    [&] { return denormalized(number, width, numberFormat); });
}

} // namespace

ElementLayout::ElementLayout(Value dataFormat) : widths_(widthsOf(dataFormat)) {
  const Value first = width(0);
  alignment_ = (first == 8).select(1, (first == 16).select(2, first.like(4)));
}

Value ElementLayout::firstBit(u32 component) const {
  Value sum = widths_.like(0);
  for (u32 i = 0; i < component; ++i) {
    sum = sum + width(i);
  }
  return sum;
}

Value decodeComponent(Value word, Value first, Value width, Value numberFormat, bool isExact) {
  numberFormat = numberOfLoad(first, width, numberFormat);
  const Value integer = isSigned(numberFormat)
                            .selectLazily([&] { return word.signedBits(first, width); },
                                          [&] { return word.bits(first, width); });
  const auto asIs = [&] { return integer; };
  const auto asFloat = [&] {
    return (width == 32).selectLazily(asIs, [&] {
      return decodeSmallFloat(integer, width, isExact);
    });
  };
  const auto asOther = [&] {
    return isInteger(numberFormat).selectLazily(asIs, [&] {
      return decodeFixedPoint(integer, width, numberFormat);
    });
  };
  return (numberFormat == indexOf(NumberFormat::Float)).selectLazily(asFloat, asOther);
}

Value encodeComponent(Value word, Value width, Value numberFormat, const FloatProfile& device) {
  const bool isSnorm = numberFormat.constant() == indexOf(NumberFormat::Snorm);
  if (const u64 bits = width.constant().value_or(32);
      (isSnorm || numberFormat.constant() == indexOf(NumberFormat::Unorm)) && bits < 32 &&
      device.fusesSingles && device.canRoundToEven && device.canPreserveSpecials) {
    return denormalizedByFusing(word.as(type::F32), static_cast<u32>(bits), isSnorm);
  }
  const auto asIs = [&] { return word; };
  const auto asFloat = [&] {
    return (width == 32).selectLazily(asIs, [&] { return encodeSmallFloat(word, width); });
  };
  const auto asOther = [&] {
    const Value integer = isInteger(numberFormat).selectLazily(asIs, [&] {
      return encodeFixedPoint(word, width, numberFormat);
    });
    return (width == 32)
        .selectLazily([&] { return integer; },
                      [&] { return saturateInteger(integer, width, numberFormat); });
  };
  return (numberFormat == indexOf(NumberFormat::Float)).selectLazily(asFloat, asOther);
}

Value oneIn(Value numberFormat) {
  return isInteger(numberFormat).select(numberFormat.like(1), std::bit_cast<u32>(1.0F));
}

} // namespace gcnspv::lower
