#include "gcn/lift/bit_operations.hpp"
#include "gcn/lift/vector/parts.hpp"

// IEEE division is a sequence: v_div_scale moves the operands away from the ends of the range,
// Newton steps refine their quotient, v_div_fmas makes the last step and undoes the scaling, and
// v_div_fixup puts the special cases right.

namespace gcnspv::gcn {
namespace {

using namespace ir;
using enum Opcode;

struct Scaling {
  i32 power;
  i32 extremeGap;    ///< Between the operands' exponents; from here on, the quotient is scaled.
  u32 tinyNumerator; ///< Up to this biased exponent, the remainder could underflow.
};

Scaling scalingOf(Value x) {
  return x.type() == type::F64 ? Scaling{128, 768, 53} : Scaling{64, 96, 24};
}

WithCarry preScale(const FloatUnit& unit) {
  const Value x = unit.admitted(unit.source(0));
  const Value denominator = unit.admitted(unit.source(1));
  const Value numerator = unit.admitted(unit.source(2));
  const Scaling scaling = scalingOf(x);
  const Value below = biasedExponent(denominator);
  const Value above = biasedExponent(numerator);
  const Value gap = above - below;
  const Value quotientIsHuge = !gap.signedLess(scaling.extremeGap);
  const Value quotientIsTiny = gap.signedLess(1 - scaling.extremeGap);
  const Value reciprocalIsTiny = below >= 2 * formatOf(x).bias() - 1;
  const Value isDenominator = haveSameBits(x, denominator);

  // An extreme quotient is brought nearer to 1 by scaling one operand; otherwise both move alike.
  const Value none = gap.like(0);
  const Value up = gap.like(scaling.power);
  const Value down = gap.like(-scaling.power);
  const Value nearZero = (below == 0) | (above <= scaling.tinyNumerator);
  const Value alike = reciprocalIsTiny.select(down, nearZero.select(up, none));
  const Value ofDenominator =
      quotientIsHuge.select(up, (quotientIsTiny & !reciprocalIsTiny).select(none, alike));
  const Value ofNumerator =
      quotientIsHuge.select(none, quotientIsTiny.select(reciprocalIsTiny.select(none, up), alike));
  const Value power = isDenominator.select(ofDenominator, ofNumerator);

  const Value denominatorIsZero = magnitudeBits(denominator) == 0;
  const Value hasZero = denominatorIsZero | (magnitudeBits(numerator) == 0);
  const Value scaled = hasZero.select(nanLike(x), unit.multiply(x, powerOfTwo(power, x)));
  return {scaled, quotientIsHuge | quotientIsTiny};
}

Value scaledMultiplyAdd(const FloatUnit& unit) {
  const Value a = unit.source(0);
  const Value b = unit.source(1);
  const Value quotient = unit.source(2);
  const Value up = unit.wave.builder.word(scalingOf(a).power);
  const Value ifScaled = (biasedExponent(quotient) > formatOf(a).bias()).select(up, -up);
  const Value power = unit.wave.laneBit({Operand::vcc}).select(ifScaled, 0);
  return unit.fusedMultiplyAdd(a, b, quotient, power);
}

Value fixUp(const FloatUnit& unit) {
  const Value quotient = unit.rawSource(0);
  const Value denominator = unit.admitted(unit.source(1));
  const Value numerator = unit.admitted(unit.source(2));
  const FloatFormat& format = formatOf(quotient);
  const Value below = magnitudeBits(denominator);
  const Value above = magnitudeBits(numerator);
  const Value isInfinite = (below == 0) | (above == format.infinity());
  const Value isZero = (above == 0) | (below == format.infinity());
  const Value hasNan = below.apply(Op::GlslUMax, above) > format.infinity();
  const Value gap = biasedExponent(numerator) - biasedExponent(denominator);
  const Value underflows = gap.signedLess(-static_cast<i32>(format.bias() + format.fractionBits));
  const Value overflows = biasedExponent(quotient) == format.specialExponent();

  const Value sign = (topWord(denominator) ^ topWord(numerator)) & format.sign();
  const Value rounding = unit.rounding(format.type);
  const Value outward = roundsOutward(rounding, sign != 0);
  const Value zero = quotient.like(0);
  const Value infinity = infinityLike(quotient);
  const Value huge =
      (outward | (rounding == u32{mode::ToNearest})).select(infinity, largestLike(quotient));
  const Value tiny =
      outward.select(unit.flushedOutput(quotient.builder->constant(format.type, 1)), zero);
  const Value finite = underflows.select(tiny, overflows.select(huge, quotient));
  const Value number = isInfinite.select(infinity, isZero.select(zero, finite));
  const Value result = withTopWord(number, (topWord(number) & ~format.sign()) | sign);
  return (hasNan | (isInfinite & isZero)).select(nanLike(quotient), result);
}

} // namespace

Value divisionStep(const FloatUnit& unit) {
  const Instruction& in = unit.wave.instruction();
  switch (in.opcode) {
  case v_div_scale_f32:
  case v_div_scale_f64: {
    const WithCarry scaled = preScale(unit);
    unit.wave.division.begin(unit, scaled.result, scaled.carry);
    unit.wave.writeMask(in.sdst, scaled.carry);
    return scaled.result;
  }
  case v_div_fmas_f32:
  case v_div_fmas_f64:
    return scaledMultiplyAdd(unit.admittingDenormals(typeOf(in.info().dst)));
  case v_div_fixup_f32:
  case v_div_fixup_f64: {
    const Value whole = unit.wave.division.finish(unit);
    return whole.exists() ? whole : fixUp(unit);
  }
  default:
    return {};
  }
}

} // namespace gcnspv::gcn
