#include "gcn/lift/vector/parts.hpp"

#include <cmath>

namespace gcnspv::gcn {
namespace {

using namespace ir;
using enum Opcode;

Value flushed(const FloatMode& mode, Value x, FloatSide side = FloatSide::Source) {
  return mode.apply(Op::GuestFlush, x, Literal(side));
}

/// Direct3D 9's product: zero times anything is zero.
Value legacyProduct(const FloatMode& mode, Value a, Value b) {
  const auto isZero = [&](Value x) {
    const bool isNormal = x.constant() && biasedExponent(x).constant() != 0;
    return isNormal ? x.builder->boolean(false) : mode.compare(x, IsEqual, x.like(0));
  };
  const Value firstIsZero = isZero(a);
  const Value eitherIsZero = firstIsZero | isZero(b);
  return eitherIsZero.select(0, mode.apply(Op::GuestMul, a, b));
}

Value lightingProduct(const FloatMode& mode, Value a, Value b, Value c) {
  const Value least = -largestLike(a);
  const Value isLit = mode.compare(c, IsGreater, c.like(0));
  const Value counts = isLit & mode.compare(b, IsGreater, least);
  return counts.select(legacyProduct(mode, a, b), least);
}

/// The limits of a median are mostly two plain constants, which need no pass to put in order.
Value plainExtreme(const FloatMode& mode, Op op, Value a, Value b) {
  if (a.type() == type::F32 && a.constant() && b.constant()) {
    const auto number = [](Value x) {
      return std::bit_cast<float>(static_cast<u32>(*x.constant()));
    };
    if (std::islessgreater(number(a), number(b))) {
      return std::isless(number(a), number(b)) == (op == Op::GuestMin) ? a : b;
    }
  }
  return mode.apply(op, a, b);
}

/// The second source unless the comparison holds, and so whenever there is a NaN.
Value legacyExtreme(const FloatMode& mode, Value a, u32 outcomes, Value b) {
  return mode.keepingSources(type::F32).compare(a, outcomes, b).select(a, b);
}

Value mantissaOf(Value x) {
  const Value mantissa = split(x).mantissa;
  return isNan(x).select(nanLike(x), mantissa); // Quiet, as any arithmetic leaves it.
}

Value replacingInfinity(Value x, Value magnitude) {
  const Value isInfinite = x.test(Op::IsInf);
  return isInfinite.select(withSignOf(magnitude, x), x);
}

/// A direction, and the face of the cube that it points at.
class Cube {
public:
  Cube(const FloatMode& mode, Value x, Value y, Value z)
      : mode_(mode), x_(flushed(mode, x)), y_(flushed(mode, y)), z_(flushed(mode, z)),
        zIsMajor_(reaches(z_, x_) & reaches(z_, y_)), yBeatsX_(reaches(y_, x_)) {}

  Value face() const {
    const auto along = [&](Value axis, int first) {
      return isNegative(axis).select(axis.like(first + 1), first);
    };
    return byMajorAxis({along(x_, 0), along(y_, 2), along(z_, 4)});
  }
  Value s() const { return coordinate({mirrored(-z_, x_), x_, mirrored(x_, z_)}); }
  Value t() const { return coordinate({-y_, mirrored(z_, y_), -y_}); }
  Value twiceMajorAxis() const {
    return mode_.apply(Op::GuestMul, byMajorAxis({x_, y_, z_}), x_.like(2));
  }

private:
  Value isNegative(Value x) const { return mode_.compare(x, IsLess, x.like(0)); }
  Value mirrored(Value x, Value axis) const { return isNegative(axis).select(-x, x); }

  Value reaches(Value a, Value b) const {
    const Value first = a.apply(Op::GlslFAbs);
    return mode_.compare(first, IsGreater | IsEqual, b.apply(Op::GlslFAbs));
  }

  Value byMajorAxis(const std::array<Value, 3>& choices) const {
    return zIsMajor_.select(choices[2], yBeatsX_.select(choices[1], choices[0]));
  }
  Value coordinate(const std::array<Value, 3>& choices) const {
    return flushed(mode_, byMajorAxis(choices), FloatSide::Result);
  }

  const FloatMode& mode_;
  const Value x_, y_, z_;
  const Value zIsMajor_, yBeatsX_;
};

/// Before omod and clamp.
Value floatResult(Wave& wave, const FloatMode& mode, const std::array<Value, 3>& sources) {
  using enum Op;
  const Value a = sources[0];
  const Value b = sources[1];
  const Value c = sources[2];
  const auto whole = [&](mode::Rounding rounding) {
    return mode.withRounding(a.type(), rounding).apply(GuestRound, a);
  };
  switch (wave.instruction().opcode) {
    // clang-format off
  case v_mad_f32: case v_mac_f32: case v_madmk_f32: case v_madak_f32:
    return mode.compute(GuestAdd, mode.compute(GuestMul, a, b), c);
  case v_mad_legacy_f32: case v_mac_legacy_f32:
    return mode.compute(GuestAdd, legacyProduct(mode, a, b), c);
  case v_add_f32:   case v_add_f64:   return mode.compute(GuestAdd, a, b);
  case v_mul_f32:   case v_mul_f64:   return mode.compute(GuestMul, a, b);
  case v_fma_f32:   case v_fma_f64:   return mode.apply(GuestFma, a, b, c);
  case v_ldexp_f32: case v_ldexp_f64: return mode.apply(GuestLdexp, a, b);
  case v_fract_f32: case v_fract_f64: return mode.apply(GuestFract, a);
  case v_floor_f32: case v_floor_f64: return whole(mode::Downward);
  case v_ceil_f32:  case v_ceil_f64:  return whole(mode::Upward);
  case v_trunc_f32: case v_trunc_f64: return whole(mode::TowardZero);
  case v_rndne_f32: case v_rndne_f64: return whole(mode::ToNearest);
  case v_min_f32:   case v_min_f64:   return extremeOf(mode, GuestMin, a, b);
  case v_max_f32:   case v_max_f64:   return extremeOf(mode, GuestMax, a, b);
  case v_frexp_mant_f32:    case v_frexp_mant_f64:    return mantissaOf(flushed(mode, a));
  case v_frexp_exp_i32_f32: case v_frexp_exp_i32_f64: return split(flushed(mode, a)).exponent;
  case v_sub_f32:        return mode.compute(GuestSub, a, b);
  case v_subrev_f32:     return mode.compute(GuestSub, b, a);
  case v_mul_legacy_f32: return legacyProduct(mode, a, b);
  case v_mullit_f32:     return lightingProduct(mode, a, b, c);
  case v_min3_f32:       return extremeOf(mode, GuestMin, extremeOf(mode, GuestMin, a, b), c);
  case v_max3_f32:       return extremeOf(mode, GuestMax, extremeOf(mode, GuestMax, a, b), c);
  case v_med3_f32:       return medianOf(mode, a, b, c);
  case v_min_legacy_f32: return legacyExtreme(mode, a, IsLess, b);
  case v_max_legacy_f32: return legacyExtreme(mode, a, IsGreater | IsEqual, b);
  case v_cubeid_f32:     return Cube(mode, a, b, c).face();
  case v_cubesc_f32:     return Cube(mode, a, b, c).s();
  case v_cubetc_f32:     return Cube(mode, a, b, c).t();
  case v_cubema_f32:     return Cube(mode, a, b, c).twiceMajorAxis();

  case v_rcp_f32:  case v_rcp_f64:        return mode.apply(GuestRcp, a);
  case v_rsq_f32:  case v_rsq_f64:        return mode.apply(GuestRsq, a);
  case v_sqrt_f32: case v_sqrt_f64:       return mode.apply(GuestSqrt, a);
  case v_exp_f32:  case v_exp_legacy_f32: return mode.apply(GuestExp2, a);
  case v_log_f32:  case v_log_legacy_f32: return mode.apply(GuestLog2, a);
  case v_rcp_clamp_f32: case v_rcp_clamp_f64: return replacingInfinity(mode.apply(GuestRcp, a), largestLike(a));
  case v_rsq_clamp_f32: case v_rsq_clamp_f64: return replacingInfinity(mode.apply(GuestRsq, a), largestLike(a));
  case v_log_clamp_f32:  return replacingInfinity(mode.apply(GuestLog2, a), largestLike(a));
  case v_rcp_legacy_f32: return replacingInfinity(mode.apply(GuestRcp, a), a.like(0));
  case v_rsq_legacy_f32: return replacingInfinity(mode.apply(GuestRsq, a), a.like(0));
  case v_rcp_iflag_f32:  return mode.apply(GuestRcpPrecise, a);
  case v_sin_f32:        return mode.apply(GuestSin, a);
  case v_cos_f32:        return mode.apply(GuestCos, a);
  case v_trig_preop_f64: return mode.apply(GuestTrigPreop, a, b);

  case v_div_scale_f32: case v_div_scale_f64:
    wave.writeMask(wave.instruction().sdst, mode.emit(GuestDivFlag, type::Bool, b, c));
    return mode.apply(GuestDivScale, a, b, c);
  case v_div_fmas_f32: case v_div_fmas_f64:
    return mode.keepingSources(a.type()).apply(GuestDivFmas, a, b, c, wave.laneBit({gcn::Operand::vcc}));
  case v_div_fixup_f32: case v_div_fixup_f64:
    return mode.apply(GuestDivFixup, a, b, c);
  default:
    return floatConversion(wave, mode, sources);
    // clang-format on
  }
}

} // namespace

FloatMode floatModeOf(Wave& wave) {
  const KnownBits known = wave.knownMode();
  // Reading the register may make phis.
  const FloatMode mode(known.of({0, 32}) ? wave.builder.value(Id::None) : wave.mode(), known);
  switch (wave.instruction().opcode) {
    // clang-format off
  case v_mad_f32: case v_mad_legacy_f32: case v_madmk_f32: case v_madak_f32:
  case v_mac_f32: case v_mac_legacy_f32: case v_sqrt_f32:
  case v_rcp_f32: case v_rcp_legacy_f32: case v_rcp_clamp_f32: case v_rcp_iflag_f32:
  case v_rsq_f32: case v_rsq_legacy_f32: case v_rsq_clamp_f32:
  case v_log_f32: case v_log_legacy_f32: case v_log_clamp_f32:
  case v_exp_f32: case v_exp_legacy_f32:
    return mode.flushing(type::F32);
  case v_mad_f16:
    return mode.flushing(f16Format.type);
  default:
    return mode;
    // clang-format on
  }
}

Value extremeOf(const FloatMode& mode, Op op, Value a, Value b) {
  const Value chosen = a.is(b) ? a : plainExtreme(mode, op, a, b);
  const auto unlessSignalling = [&] {
    const Value firstSignals = isSignallingNan(a);
    return (firstSignals | isSignallingNan(b)).select(nanLike(a), chosen);
  };
  return mode.flag(mode::ieee).selectLazily(unlessSignalling, [&] { return chosen; });
}

Value medianOf(const FloatMode& mode, Value a, Value b, Value c) {
  const auto clamped = [&](Value x, Value least, Value most) {
    return extremeOf(mode, Op::GuestMin, extremeOf(mode, Op::GuestMax, x, least), most);
  };
  const auto isLimit = [](Value x) { return x.constant() && isNan(x).id == constantFalse; };
  for (const auto& [x, first, second] : {std::array{a, b, c}, {b, a, c}, {c, a, b}}) {
    if (isLimit(first) && isLimit(second) && mode.known(mode::ieee) == 0U) {
      return isBelow(first, second).id == constantTrue ? clamped(x, first, second)
                                                       : clamped(x, second, first);
    }
  }
  const Value upper = clamped(a, b, c);
  const Value lower = extremeOf(mode, Op::GuestMin, a, b);
  const Value median = extremeOf(mode, Op::GuestMax, lower, upper);
  const Value least = extremeOf(mode, Op::GuestMin, lower, c);
  return (isNan(a) | isNan(b) | isNan(c)).select(least, median);
}

Value withOutputModifiers(const Instruction& in, const FloatMode& mode, Value x) {
  if (in.omod != 0) {
    constexpr i32 powers[] = {0, 1, 2, -1};
    const auto multiplied = [&] {
      const Value factor = powerOfTwo(x.builder->word(powers[in.omod]), x);
      return mode.flushing(x.type()).apply(Op::GuestOmod, x, factor);
    };
    const Value isIgnored = mode.keeps(x.type(), FloatSide::Result) | mode.flag(mode::ieee);
    x = isIgnored.selectLazily([&] { return x; }, multiplied);
  }
  return in.clamp ? mode.apply(Op::GuestClamp, x) : x;
}

void liftVectorFloat(Wave& wave) {
  const Instruction& in = wave.instruction();
  const FloatMode mode = floatModeOf(wave);
  std::array<Value, 3> sources;
  for (u32 i = 0; i < sources.size() && in.src[i].exists(); ++i) {
    sources[i] = wave.source(i);
  }
  const Value result = floatResult(wave, mode, sources);
  wave.write(in.dst, (in.omod != 0 || in.clamp) && isFloat(result.type())
                         ? withOutputModifiers(in, mode, result)
                         : result);
}

} // namespace gcnspv::gcn
