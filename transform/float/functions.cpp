#include "ir/error.hpp"
#include "transform/float/parts.hpp"

#include <numbers>

// The functions that the hardware approximates, and the table behind the sine of an f64.

namespace gcnspv::floats {
namespace {

using namespace gcn;
using namespace ir;

/// 1 - a * b, where that is near zero, from products of 12-bit halves, which are exact.
Value residualByHalves(Value a, Value b) {
  const auto halves = [](Value x) {
    const Value upper = (topWord(x) & 0xfffff000).as(type::F32);
    return std::array{upper, x - upper};
  };
  const auto ofA = halves(a);
  const auto ofB = halves(b);
  Value residual = a.like(1);
  for (const Value partOfA : ofA) {
    for (const Value partOfB : ofB) {
      residual = residual - partOfA * partOfB;
    }
  }
  return residual;
}

/// Integer division is compiled on the strength of a reciprocal within 1 ulp, and Vulkan allows
/// 2.5. One Newton step closes the gap, but makes NaN of a zero or an infinity.
Value refinedReciprocal(const FloatUnit& unit, Value x, Details seen) {
  const Value estimate = x.like(1).apply(Op::FDiv, x);
  if (unit.offers(&FloatProfile::preciseReciprocals, x) && !seen.hasDoubtfulZero) {
    return estimate;
  }
  const bool fuses = unit.target.fusesF32;
  const Value refined =
      fuses ? estimate.apply(Op::GlslFma, (-x).apply(Op::GlslFma, estimate, x.like(1)), estimate)
            : estimate + estimate * residualByHalves(x, estimate);
  if (x.op() == Op::ConvertUToF || x.op() == Op::ConvertSToF) {
    return (x == 0).select(estimate, refined);
  }
  if (fuses) {
    return isNan(refined).select(estimate, refined);
  }
  constexpr u32 reach = 72; // Within it, the products of halves are clear of the denormals.
  return (biasedExponent(x) - (f32Format.bias() - reach) <= 2 * reach).select(refined, estimate);
}

/// A Newton step misses the reciprocal of a significand of all ones, which lies just past a tie.
/// The division sequence cannot recover from that, as its own steps do no better.
Value withAllOnesMended(Value x, Value reciprocal) {
  const FloatFormat& format = formatOf(x);
  const Value top = topWord(x);
  const u32 fraction = format.leastNormal() - 1;
  const Value isNormal = biasedExponent(x) - 1 < 2 * format.bias() - 2;
  const Value isAllOnes = isNormal & ((top & fraction) == fraction);
  const Value mirrored = top.like(2 * format.bias() << format.exponentOffset()) - top;
  if (x.type() == type::F32) {
    return isAllOnes.select(mirrored.as(type::F32), reciprocal);
  }
  const Value exact = pack64(top.like(1), mirrored - 1, type::F64);
  return (isAllOnes & (x.low() == ~0U)).select(exact, reciprocal);
}

/// Whether it may be a result of a GuestDivScale, which is never one of these operations.
bool mayBeScaledDenominator(const FloatUnit& unit, Value x) {
  constexpr std::array others = {Op::FAdd, Op::FSub, Op::GlslFAbs, Op::GlslFma, Op::GlslSqrt};
  return unit.target.hasDivisionSteps && std::ranges::count(others, x.op()) == 0;
}

/// DenormPreserve covers neither FDiv nor the roots. On f32 the hardware flushes too.
bool mustScaleDenormals(const FloatUnit& unit, Value x) {
  return unit.isExact() && !unit.mode.flushes(x.type());
}

Value reciprocal(const FloatUnit& unit, Value x, Details seen) {
  const auto of = [&](Value number) {
    const Value estimate = unit.isExact() && x.type() == type::F32
                               ? refinedReciprocal(unit, number, seen)
                               : x.like(1).apply(Op::FDiv, number);
    return mayBeScaledDenominator(unit, x) ? withAllOnesMended(number, estimate) : estimate;
  };
  if (!mustScaleDenormals(unit, x)) {
    return unit.result(of(x));
  }
  const SplitFloat parts = split(x);
  const Value estimate = of(parts.mantissa);
  return unit.scale(estimate, -parts.exponent);
}

/// Vulkan leaves a function undefined outside its domain.
bool guardsDomain(const FloatUnit& unit, Value x) {
  return !unit.offers(
      unit.isExact() ? &FloatProfile::exactRootsAndLogs : &FloatProfile::definesRootsAndLogs, x);
}

Value ofPositive(const FloatUnit& unit, Op function, Value x, Value atZero) {
  const Value result = x.apply(function);
  const Value defined = atZero.exists() ? (x == 0).select(atZero, result) : result;
  // A driver takes a bare square root never to be negative, and drops an abs of that of -0.
  const bool isGuarded = guardsDomain(unit, x) || (unit.isExact() && function == Op::GlslSqrt);
  return !isGuarded || isNeverNegative(x) ? defined : (x < 0).select(nanLike(x), defined);
}

Value root(const FloatUnit& unit, Value x, bool isInverse) {
  const auto of = [&](Value number) {
    if (!isInverse) {
      return ofPositive(unit, Op::GlslSqrt, number, {});
    }
    // Drivers take the result never to be negative, which that of -0 is.
    const bool isGuarded = guardsDomain(unit, number);
    const bool hasSign = (isGuarded || unit.isExact()) && !isNeverNegative(number);
    const Value infinity = isGuarded || hasSign ? infinityLike(number) : Value();
    return ofPositive(unit, Op::GlslInverseSqrt, number,
                      hasSign ? withSignOf(infinity, number) : infinity);
  };
  if (!mustScaleDenormals(unit, x)) {
    return of(x);
  }
  const SplitFloat parts = split(x);
  const Value half = parts.exponent.signedShiftRight(1);
  const Value ofMantissa = of(parts.mantissa * powerOfTwo(parts.exponent & 1, x));
  return ofMantissa * powerOfTwo(isInverse ? -half : half, x);
}

Value logarithm(const FloatUnit& unit, Value x) {
  return ofPositive(unit, Op::GlslLog2, x, guardsDomain(unit, x) ? -infinityLike(x) : Value());
}

/// The factor that is left of a product with this constant, or no value.
Value otherFactor(Value product, auto isWanted) {
  for (u32 side = 0; product.op() == Op::FMul && side < 2; ++side) {
    if (const auto bits = product.operand(side).constant(); bits && isWanted(*bits)) {
      return product.operand(1 - side);
    }
  }
  return {};
}

/// Compilers raise to a power by a legacy product, which is zero if either factor is. The sign of
/// that zero is lost in the exponential.
Value exponentOfPower(const FloatUnit& unit, Value x) {
  if (x.op() != Op::Select || x.operand(1).constant() != 0 || x.operand(2).op() != Op::FMul) {
    return x;
  }
  const auto saysIsZero = [](Value test, Value factor) {
    return test.op() == Op::FOrdEqual && test.operand(0).is(factor) &&
           test.operand(1).constant() == 0;
  };
  const Value test = x.operand(0);
  const Value product = x.operand(2);
  const Value variable = otherFactor(
      product, [](u64 bits) { return (bits & f32Format.infinity()) != f32Format.infinity(); });
  if (variable.exists() && saysIsZero(test, variable)) {
    return product;
  }
  const Value a = product.operand(0);
  const Value b = product.operand(1);
  if (unit.offers(&FloatProfile::ordersExtremes, x) && test.op() == Op::LogicalOr &&
      saysIsZero(test.operand(0), a) && saysIsZero(test.operand(1), b)) {
    const Value first = a.apply(Op::GlslFAbs);
    return (first.apply(Op::GlslNMin, b.apply(Op::GlslFAbs)) == 0).select(0, product);
  }
  return x;
}

/// `turns` is brought within half a turn of zero, where alone Vulkan promises any accuracy.
Value ofAngle(const FloatUnit& unit, Op function, Value turns) {
  // A whole turn will do for the fraction just below it.
  if (turns.op() == Op::Select && turns.operand(2).op() == Op::GlslFract &&
      keptBelowOne(turns.operand(2)).is(turns)) {
    turns = turns.operand(2);
  }
  if (turns.op() == Op::GlslFract && unit.offers(&FloatProfile::reducesAngles, turns)) {
    // Compilers get there from radians, just as the device will.
    constexpr u32 turnsPerRadian = std::bit_cast<u32>(static_cast<float>(std::numbers::inv_pi / 2));
    const Value radians =
        otherFactor(turns.operand(0), [](u64 bits) { return bits == turnsPerRadian; });
    return unit.result(
        (radians.exists() ? radians : turns * (2 * std::numbers::pi)).apply(function));
  }
  Value reduced = turns - turns.apply(Op::GlslRoundEven);
  if (turns.op() != Op::GlslFract) {
    // The hardware gives up beyond 256 turns. An infinity has become NaN, and stays so.
    const Value isTooLarge = turns.apply(Op::GlslFAbs) > 256;
    reduced = isTooLarge.select(reduced - reduced, reduced);
  }
  return unit.result((reduced * (2 * std::numbers::pi)).apply(function));
}

/// The hardware's 1201 bits of 2/pi.
constexpr std::array<u32, 38> twoOverPi = {
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b0000};

/// The 64 bits of 2/pi that follow the first `skipped`.
LongInteger bitsOfTwoOverPi(Value skipped) {
  constexpr u32 needed = 3;
  const Value firstWord = (skipped >> 5).apply(Op::GlslUMin, skipped.like(twoOverPi.size()));
  std::array<Value, 64 + needed> words;
  for (u32 i = 0; i < words.size(); ++i) {
    words[i] = skipped.like(i < twoOverPi.size() ? twoOverPi[i] : 0);
  }
  for (u32 step = 32; step != 0; step /= 2) {
    const Value moves = (firstWord & step) != 0;
    for (u32 i = 0; i < step + needed - 1; ++i) {
      words[i] = moves.select(words[i + step], words[i]);
    }
  }
  const LongInteger window =
      LongInteger{{skipped.like(0), words[2], words[1], words[0]}, 4}.shiftedLeft(skipped & 31);
  return {{window.words[2], window.words[3]}, 2};
}

} // namespace

Value segmentOfTwoOverPi(Value x, Value segment) {
  const Value biased = biasedExponent(x);
  const Value zero = biased.like(0);
  const Value passed = (biased - 1077).apply(Op::GlslSMax, zero);
  const Value skipped = passed + (segment & 31) * 53;
  LongInteger bits = bitsOfTwoOverPi(skipped);
  bits.words[0] = bits.words[0] & ~0U << (64 - 53);
  const Value exponent = (biased >= 1968).select(128, zero) - skipped;
  return SoftFloat::finite(x.builder->boolean(false), bits, exponent)
      .rounded(f64Format, zero.like(u32{mode::TowardZero}), x.builder->boolean(true));
}

Value approximated(const FloatUnit& unit, Op function, Value x, Details seen) {
  switch (function) {
    // clang-format off
  case Op::GuestRcp:        return reciprocal(unit, x, seen);
  case Op::GuestRcpPrecise: return unit.result(refinedReciprocal(unit, x, seen));
  case Op::GuestRsq:        return root(unit, x, true);
  case Op::GuestSqrt:       return root(unit, x, false);
  case Op::GuestExp2:       return unit.result(exponentOfPower(unit, x).apply(Op::GlslExp2));
  case Op::GuestLog2:       return logarithm(unit, x);
  case Op::GuestSin:        return ofAngle(unit, Op::GlslSin, x);
  case Op::GuestCos:        return ofAngle(unit, Op::GlslCos, x);
  default:                  fail(ErrorCode::Internal, "{} is not lowered", nameOf(function));
    // clang-format on
  }
}

} // namespace gcnspv::floats
