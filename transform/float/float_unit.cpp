#include "transform/float/float_unit.hpp"

#include "ir/analysis/known_bits.hpp"
#include "transform/float/parts.hpp"

#include <cmath>

namespace gcnspv::floats {

using namespace gcn;
using namespace ir;

namespace {

/// Whether 2 to this power is plainly a normal number.
bool isModest(Value power, const FloatFormat& format) {
  if (const auto known = power.constant()) {
    return std::abs(signExtend(*known, 32)) < format.bias();
  }
  const auto isModestConstant = [&](Value side) {
    return side.constant() && isModest(side, format);
  };
  return knownBits(power.builder->module, power.id).possible() <= format.bias() ||
         (power.op() == Op::Select && isModestConstant(power.operand(1)) &&
          isModestConstant(power.operand(2)));
}

/// a * b + c of f32, as an f64 that rounds to the same f32 as the exact sum: the product
/// is exact, and an inexact sum is given an odd last bit, so that it is never taken for a tie.
Value sumRoundedToOdd(Value a, Value b, Value c) {
  const Value addend = c.to(Op::FConvert, type::F64);
  const Value factor = a.to(Op::FConvert, type::F64);
  const Value product = factor * b.to(Op::FConvert, type::F64);
  const Value sum = product + addend;
  const Value taken = sum - product;
  const Value productError = product - (sum - taken);
  const Value error = productError + (addend - taken);
  const Value isInexact = error.test(Op::FOrdNotEqual, error.like(0));
  const Value isTooLarge = isInexact & (error.high() ^ sum.high()).signedLess(0);
  const Value low = (sum.low() - asWord(isTooLarge)) | asWord(isInexact);
  return pack64(low, sum.high() - asWord(isTooLarge & (sum.low() == 0)), type::F64);
}

} // namespace

bool FloatUnit::isNeverDenormal(Value x, unsigned depth) const {
  const auto holdsFor = [&](u32 operand) {
    return depth > 0 && isNeverDenormal(x.operand(operand), depth - 1);
  };
  switch (x.op()) {
  case Op::Constant:
    return (isDenormal(x) | isSignallingNan(x)).id == constantFalse;
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::GlslFma:
  case Op::GlslFract:
    return onDevice(x.type()) == Denormals::Flushed;
  case Op::FDiv:
    return x.type() == type::F32 && onDevice(x.type()) == Denormals::Flushed;
  case Op::ConvertSToF:
  case Op::ConvertUToF:
  case Op::GlslCeil:
  case Op::GlslFloor:
  case Op::GlslLog2:
  case Op::GlslRoundEven:
  case Op::GlslSqrt:
  case Op::GlslTrunc:
    return true;
  case Op::FNegate:
  case Op::GlslFAbs:
  case Op::GlslNClamp:
    return holdsFor(0);
  case Op::GlslNMax:
  case Op::GlslNMin:
    return holdsFor(0) && holdsFor(1);
  case Op::Select:
    return flushed_.getOr(x.id) != 0 || (holdsFor(1) && holdsFor(2));
  default:
    return false;
  }
}

// A constant is flushed at no cost.
bool FloatUnit::flushesByHand(Value x) const {
  return isExact() &&
         (onDevice(x.type()) != Denormals::Flushed || !mode.flushes(x.type()) || x.constant());
}

Value FloatUnit::markedFlushed(Value x) const {
  flushed_.grownTo(x.id) = 1;
  return x;
}

Value FloatUnit::flushed(Value x, FloatSide side) const {
  if (isNeverDenormal(x)) {
    return x;
  }
  const Value result = software().flushed(x, side);
  return mode.keeps(x.type(), side).id == constantFalse ? markedFlushed(result) : result;
}

// When it flushes, the hardware rounds to full precision first. A device that keeps denormals
// rounds more coarsely there, and may reach the least normal number; twice the result shows whether
// it did.
Value FloatUnit::roundedResult(Value x, auto computeTwice) const {
  if (!flushesByHand(x)) {
    return x;
  }
  const auto flushing = [&] {
    const FloatFormat& format = formatOf(x);
    const Value isTiny =
        (topWord(computeTwice()) & (format.infinity() - format.leastNormal())) == 0;
    return markedFlushed(isTiny.select(signedZero(x), x));
  };
  return mode.keeps(x.type(), FloatSide::Result).selectLazily([&] { return x; }, flushing);
}

Value FloatUnit::withoutVanishing(Value x) const {
  if (!emulatesDenormals(x.type())) {
    return x;
  }
  const Value top = topWord(x);
  return withTopWord(x, isDenormal(x).select(top | formatOf(x).leastNormal(), top));
}

Value FloatUnit::add(Value a, Value b) const {
  if (!emulates(a.type())) {
    return result(a + b);
  }
  const Value first = admitted(a);
  return software().add(first, admitted(b));
}

Value FloatUnit::subtract(Value a, Value b) const {
  return emulates(a.type()) ? add(a, withSignFlipped(admitted(b))) : result(a - b);
}

Value FloatUnit::multiply(Value a, Value b) const {
  if (!emulates(a.type())) {
    // A constant is doubled at no cost.
    const Value other = a.constant() ? b : a;
    const Value doubled = a.constant() ? a : b;
    return roundedResult(a * b, [&] { return other * (doubled + doubled); });
  }
  const Value first = admitted(a);
  return software().multiply(first, admitted(b));
}

Value FloatUnit::fusedMultiplyAdd(Value a, Value b, Value c, Value power) const {
  const auto scaled = [&](Value x) { return power.exists() ? x * powerOfTwo(power, x) : x; };
  if (!emulates(a.type())) {
    const bool fuses = a.type() == type::F64 ? target.fusesF64 : target.fusesF32;
    if (fuses && (!power.exists() || !isExact())) {
      return roundedResult(scaled(a.apply(Op::GlslFma, b, c)), [&] {
        const Value twiceA = a + a;
        return twiceA.apply(Op::GlslFma, b, c + c);
      });
    }
    if (a.type() == type::F32 && target.hasF64) {
      return narrowed(scaled(sumRoundedToOdd(a, b, c)));
    }
  }
  const std::array all = {admitted(a), admitted(b), admitted(c)};
  return software().fusedMultiplyAdd(all[0], all[1], all[2], power);
}

Value FloatUnit::narrowed(Value x) const {
  if (emulates(type::F32)) {
    return software().rounded(SoftFloat::of(admitted(x)), type::F32);
  }
  return roundedResult(x.to(Op::FConvert, type::F32),
                       [&] { return (x + x).to(Op::FConvert, type::F32); });
}

Value FloatUnit::scale(Value x, Value power) const {
  const FloatFormat& format = formatOf(x);
  if (emulates(x.type())) {
    return software().scale(admitted(x), power);
  }
  if (isModest(power, format)) {
    return multiply(x, powerOfTwo(power, x));
  }
  // Three normal factors span any power that matters. The largest comes last, so that a denormal on
  // the way, which would be rounded twice, can only end as zero.
  const auto bound = static_cast<i32>(format.bias() - 1);
  const Value last = clampSigned(power, bound);
  const Value middle = clampSigned(power - last, bound);
  const Value first = clampSigned(power - last - middle, bound);
  const Value partly = x * powerOfTwo(first, x);
  const Value mostly = partly * powerOfTwo(middle, x);
  return multiply(mostly, powerOfTwo(last, x));
}

Value FloatUnit::compare(Value a, u32 outcomes, Value b) const {
  constexpr Op comparisons[2][6] = {
      {Op::FOrdLessThan, Op::FOrdEqual, Op::FOrdLessThanEqual, Op::FOrdGreaterThan,
       Op::FOrdNotEqual, Op::FOrdGreaterThanEqual},
      {Op::FUnordLessThan, Op::FUnordEqual, Op::FUnordLessThanEqual, Op::FUnordGreaterThan,
       Op::FUnordNotEqual, Op::FUnordGreaterThanEqual}};
  const Op op = comparisons[outcomes / IsUnordered][outcomes % IsUnordered - 1];
  if (!emulatesDenormals(a.type()) || (isNeverDenormal(a) && isNeverDenormal(b))) {
    return a.test(op, b);
  }
  // Against a normal number a denormal compares as zero does.
  const Value areTiny = ((topWord(a) | topWord(b)) & formatOf(a).infinity()) == 0;
  const Value first = areTiny.select(withoutVanishing(a), a);
  return first.test(op, areTiny.select(withoutVanishing(b), b));
}

// NMin and NMax may flush, confuse the zeros, and let a signalling NaN win.
Value FloatUnit::extreme(Op op, Value a, Value b, Details seen) const {
  const auto onDevice = [&] {
    return a.apply(op == Op::GuestMin ? Op::GlslNMin : Op::GlslNMax, b);
  };
  if (!isExact()) {
    return onDevice();
  }
  const auto isZero = [](Value x) { return x.constant() && magnitudeBits(x).constant() == 0; };
  const bool isOrdered = offers(&FloatProfile::ordersExtremes, a);
  const bool arePlain = isNeverDenormal(a) && isNeverDenormal(b);
  // With a zero, a driver may make a clamp of it, which flushes.
  const bool passes =
      target.extremesPassDenormals && !seen.hasEditedSource && !isZero(a) && !isZero(b);
  const bool keepsDenormals = arePlain || (isOrdered && (passes || !seen.denormals));
  if (seen.isSettled || !keepsDenormals) {
    return SoftwareUnit::extreme(op, a, b);
  }
  const auto isNonZero = [&](Value x) { return x.constant() && !isZero(x); };
  if ((a.type() == type::F32 && !seen.zeroSign) || isNonZero(a) || isNonZero(b) ||
      (isOrdered && !seen.hasDoubtfulZero) || (isNeverNegative(a) && isNeverNegative(b))) {
    return onDevice();
  }
  if (a.type() != type::F32 || !arePlain) {
    return SoftwareUnit::extreme(op, a, b);
  }
  // Only the zeros are equal and yet differ, in their sign.
  const Value first = topWord(a);
  const Value ofEquals =
      first.apply(op == Op::GuestMin ? Op::BitwiseOr : Op::BitwiseAnd, topWord(b));
  const Value ofOthers = onDevice();
  const Value areEqual = a == b;
  return markedFlushed(areEqual.select(ofEquals.as(type::F32), ofOthers));
}

Value FloatUnit::saturated(Value x, Details seen) const {
  const bool isBare = !isExact() || (offers(&FloatProfile::ordersExtremes, x) && !seen.isSettled &&
                                     (!seen.denormals || isNeverDenormal(x)) &&
                                     !(seen.zeroSign && seen.hasDoubtfulZero));
  return isBare ? x.apply(Op::GlslNClamp, x.like(0), x.like(1)) : SoftwareUnit::saturated(x);
}

} // namespace gcnspv::floats
