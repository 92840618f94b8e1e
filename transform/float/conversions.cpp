#include "ir/number_formats.hpp"
#include "transform/float/parts.hpp"

namespace gcnspv::floats {
namespace {

using namespace gcn;
using namespace ir;

/// A NaN becomes `least`.
Value clamped(Value x, double least, double most) {
  return x.apply(Op::GlslNClamp, x.like(least), x.like(most));
}

Value f64OfF32(const FloatUnit& unit, Value x) {
  if (!unit.emulatesDenormals(type::F32)) {
    return x.to(Op::FConvert, type::F64);
  }
  const SplitFloat parts = split(x);
  const Value mantissa = parts.mantissa.to(Op::FConvert, type::F64);
  return mantissa * powerOfTwo(parts.exponent, mantissa);
}

} // namespace

// Vulkan defines neither the saturation nor what a NaN gives.
Value saturatedInteger(const FloatUnit& unit, Value x, bool isSigned) {
  if (unit.offers(&FloatProfile::saturatesIntegers, x)) {
    // Compilers take the source of an unsigned conversion never to be negative.
    const Value source = isSigned || isNeverNegative(x) ? x : x.apply(Op::GlslNMax, x.like(0));
    return source.to(isSigned ? Op::ConvertFToS : Op::ConvertFToU, type::U32);
  }
  if (x.type() == type::F64) {
    return isSigned
               ? clamped(isNan(x).select(0, x), -0x1p31, 0x1p31 - 1).to(Op::ConvertFToS, type::U32)
               : clamped(x, 0, 0x1p32 - 1).to(Op::ConvertFToU, type::U32);
  }
  // The greatest integer is not an f32.
  if (isSigned) {
    // Comparisons of the result use the same truncation, which spares drivers a flush.
    const Value whole = x.apply(Op::GlslTrunc).apply(Op::GlslFAbs);
    const Value magnitude = clamped(whole, 0, 0x1p31).to(Op::ConvertFToU, type::U32);
    const Value positive = magnitude.apply(Op::GlslUMin, magnitude.like(0x7fffffff));
    const Value negative = -magnitude;
    return hasSignBit(x).select(negative, positive);
  }
  const Value inRange = clamped(x, 0, 0x1p32 * (1 - 0x1p-24)).to(Op::ConvertFToU, type::U32);
  return (x >= 0x1p32).select(~0U, inRange);
}

Value floatOfInteger(const FloatUnit& unit, Id type, Value word, bool isSigned) {
  return type == type::F64 || unit.mode.roundsToNearest(type)
             ? word.to(isSigned ? Op::ConvertSToF : Op::ConvertUToF, type)
             : unit.software().rounded(SoftFloat::ofInteger(word, isSigned), type);
}

Value converted(const FloatUnit& unit, Id type, Value x) {
  if (x.type() == f16Format.type) {
    return unpackHalf(x, unit.isExact());
  }
  return type == type::F64 ? f64OfF32(unit, x) : unit.narrowed(x);
}

} // namespace gcnspv::floats
