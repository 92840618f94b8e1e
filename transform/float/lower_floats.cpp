#include "ir/analysis/known_bits.hpp"
#include "ir/rewriter.hpp"
#include "transform/float/f16_unit.hpp"
#include "transform/float/parts.hpp"
#include "transform/float/quotients.hpp"

namespace gcnspv {
namespace floats {

using namespace gcn;
using namespace ir;

namespace {

Value wholeNumber(const FloatUnit& unit, Value x) {
  const Value rounding = unit.mode.rounding(x.type());
  Value whole;
  for (const auto& [direction, op] : {std::pair(mode::ToNearest, Op::GlslRoundEven),
                                      {mode::TowardZero, Op::GlslTrunc},
                                      {mode::Upward, Op::GlslCeil},
                                      {mode::Downward, Op::GlslFloor}}) {
    if (const Value isChosen = rounding == u32{direction}; isChosen.id != constantFalse) {
      const bool seesDenormals = op == Op::GlslCeil || op == Op::GlslFloor;
      const Value each = (seesDenormals ? unit.withoutVanishing(x) : x).apply(op);
      whole = whole.exists() ? isChosen.select(each, whole) : each;
    }
  }
  return whole;
}

Value fractionOf(const FloatUnit& unit, Value x) {
  if (unit.offers(&FloatProfile::boundsFractions, x) && unit.isNative(x.type())) {
    return x.apply(Op::GlslFract);
  }
  if (unit.isExact() || !unit.mode.roundsToNearest(x.type())) {
    return keptBelowOne(unit.subtract(x, unit.withoutVanishing(x).apply(Op::GlslFloor)));
  }
  const Value rest = x.apply(Op::GlslFract);
  return isNeverNegative(x) ? rest : keptBelowOne(rest);
}

Value withOmod(const FloatUnit& unit, Value x, Value factor, Details seen) {
  const Value product = unit.multiply(x, factor);
  const bool isPlain =
      !unit.isExact() || (x.type() == type::F32 && unit.isNative(x.type()) && !seen.zeroSign);
  return isPlain ? product : (biasedExponent(x) == 0).select(0, product);
}

/// A value that is a NaN just when `x` is. If that is another, a driver can fuse `x` with its
/// clamp.
Value sourceOfNan(Value x) {
  const bool isSum = x.op() == Op::FAdd || x.op() == Op::FSub;
  for (u32 side = 0; isSum && side < 2; ++side) {
    const Value term = x.operand(side);
    if (term.constant() && biasedExponent(term).constant() != formatOf(x).specialExponent()) {
      return x.operand(1 - side);
    }
  }
  return x;
}

Value withClamp(const FloatUnit& unit, Value x, Details seen) {
  const Value clamped = unit.saturated(x, seen);
  const auto passingNan = [&] {
    const Value source = sourceOfNan(x);
    // The sum would have made a signalling NaN quiet.
    return isNan(source).select(source.is(x) ? x : cheapestNanLike(x), clamped);
  };
  return unit.mode.flag(mode::dx10Clamp).selectLazily([&] { return clamped; }, passingNan);
}

/// Whether it is a select that gives a NaN if its test for NaN holds, as a clamp may be.
bool passesNan(Value x) {
  if (x.op() != Op::Select || x.operand(0).op() != Op::IsNan) {
    return false;
  }
  const Value passed = x.operand(1);
  return passed.is(x.operand(0).operand(0)) || passed.is(cheapestNanLike(x));
}

/// Two factors that pass a NaN need only one choice between them.
Value productOf(const FloatUnit& unit, Value a, Value b) {
  if (unit.isExact() || !passesNan(a) || !passesNan(b)) {
    return unit.multiply(a, b);
  }
  const Value product = unit.multiply(a.operand(2), b.operand(2));
  return (a.operand(0) | b.operand(0)).select(cheapestNanLike(a), product);
}

bool hasF16Result(const FloatOperation& operation) {
  return operation.type == f16Format.type && operation.op != Op::GuestToInt;
}

class FloatLowering {
public:
  FloatLowering(Module& module, Function& function, const FloatTarget& target)
      : target_(target),
        details_(target.needsDetails ? FloatDetails(module, function) : FloatDetails()) {}

  Value lower(Value instruction) {
    if (!has(instruction.op(), ir::trait::FloatMode)) {
      return signByBits(instruction);
    }
    if (becomesNative(instruction)) {
      return instruction.op() == Op::FSub && !target_.exact ? asDerivative(instruction)
                                                            : instruction;
    }
    const FloatOperation operation(instruction);
    return hasF16Result(operation) ? F16Unit(operation.mode).lower(operation)
                                   : lower(operation, instruction);
  }

private:
  /// Most sums and products are the device's as they stand. They keep their ids, so that nothing
  /// that uses them changes, which saves about 10% on engines' shaders.
  bool becomesNative(Value instruction) {
    const Op op = instruction.op();
    const Op native = op == Op::GuestMul   ? Op::FMul
                      : op == Op::GuestAdd ? Op::FAdd
                      : op == Op::GuestSub ? Op::FSub
                                           : Op::Nop;
    if (native == Op::Nop || instruction.type() != type::F32) {
      return false;
    }
    if (const Id word = instruction.operand(2).id; word != nativeMode_) {
      const FloatMode mode = FloatMode::of(instruction);
      if (!FloatUnit(target_, mode, flushed_).isNative(type::F32)) {
        return false;
      }
      nativeMode_ = word;
    }
    const auto needsWork = [&](Value x) {
      return target_.exact ? x.constant() || !withDeviceSign(x).is(x)
                           : x.op() == Op::Select && passesNan(x);
    };
    if (needsWork(instruction.operand(0)) || needsWork(instruction.operand(1))) {
      return false;
    }
    ir::Instruction& changed = instruction.builder->module[instruction.id];
    changed.op = native;
    changed.operandCount = 2;
    return true;
  }

  /// The device's FNegate and FAbs may flush a denormal, make a NaN quiet, or leave its sign. So
  /// they serve only as the sources of its arithmetic, where they cost nothing.
  Value signByBits(Value modifier) {
    const Value x = modifier.operand(0);
    if (const Details seen = details_.of(modifier.id);
        modifier.op() == Op::GlslFAbs && seen.zeroSign && seen.hasDoubtfulZero) {
      // A driver would drop an abs, or a mask that it takes for one, and leave a -0.
      return withTopWord(x, topWord(x).apply(Op::GlslUMin, topWord(x) ^ formatOf(x).sign()));
    }
    const Value onDevice = withDeviceSign(x).apply(modifier.op());
    // A driver may move it into a choice of constants, and lose the sign of a zero there.
    const bool isChoice = x.op() == Op::Select && flushed_.getOr(x.id) == 0;
    if (!isChoice &&
        FloatUnit(target_, FloatMode(x, KnownBits::exactly(0)), flushed_).isNeverDenormal(x)) {
      return onDevice;
    }
    const Value exact = modifier.op() == Op::FNegate
                            ? withSignFlipped(x)
                            : withTopWord(x, topWord(x) & ~formatOf(x).sign());
    deviceSigns_.grownTo(exact.id) = onDevice.id;
    return exact;
  }

  Value withDeviceSign(Value x) const {
    const Id onDevice = deviceSigns_.getOr(x.id);
    return onDevice != Id::None ? x.builder->value(onDevice) : x;
  }

  Value lower(const FloatOperation& operation, Value instruction) {
    const FloatUnit unit(target_, operation.mode, flushed_);
    const Value a = operation.sources[0];
    const Value b = operation.sources[1];
    const Details seen = details_.of(instruction.id);
    // Where the device's sign modifiers may flush and not be found out, they cost nothing.
    const auto picked = [&](Value x) {
      const bool isBare = unit.offers(&FloatProfile::ordersExtremes, x) && !seen.denormals;
      return isBare ? withDeviceSign(x) : x;
    };
    // These pick a source or look at its bits.
    switch (operation.op) {
      // clang-format off
    case Op::GuestMin:
    case Op::GuestMax:     return unit.extreme(operation.op, picked(a), picked(b), seen);
    case Op::GuestOmod:    return withOmod(unit, a, b, seen);
    case Op::GuestClamp:   return withClamp(unit, picked(a), seen);
    case Op::GuestFlush:   return unit.isExact() ? unit.flushed(a, static_cast<FloatSide>(operation.literal)) : a;
    case Op::GuestFromInt: return floatOfInteger(unit, operation.type, a, operation.literal != 0);
    case Op::GuestDiv:     return a.type() == type::F32 ? quotientOfF32(a, b) : quotientOfF64(unit, a, b);
    case Op::GuestDivScale:
    case Op::GuestDivFlag:
    case Op::GuestDivFixup: return lowerDivisionStep(unit, operation);
    default:               return lowerArithmetic(unit, operation, instruction);
      // clang-format on
    }
  }

  static Value lowerDivisionStep(const FloatUnit& unit, const FloatOperation& operation) {
    const auto [a, b, c] = operation.sources;
    const bool isFlag = operation.op == Op::GuestDivFlag;
    const Value denominator = unit.admitted(isFlag ? a : b);
    const Value numerator = unit.admitted(isFlag ? b : c);
    if (isFlag) {
      return scalesQuotient(denominator, numerator);
    }
    return operation.op == Op::GuestDivScale
               ? scaledForDivision(unit, unit.admitted(a), denominator, numerator)
               : fixedUpQuotient(unit, a, denominator, numerator);
  }

  Value lowerArithmetic(const FloatUnit& unit, const FloatOperation& operation,
                        Value instruction) const {
    std::array<Value, 3> sources = operation.sources;
    for (Value& x : sources) {
      if (unit.isExact() && x.exists() && isFloat(x.type())) {
        x = unit.source(unit.emulatesDenormals(x.type()) ? x : withDeviceSign(x));
      }
    }
    const auto [a, b, c] = sources;
    switch (operation.op) {
      // clang-format off
    case Op::GuestAdd:       return unit.add(a, b);
    case Op::GuestSub:       return unit.subtract(a, b);
    case Op::GuestMul:       return productOf(unit, a, b);
    case Op::GuestFma:       return unit.fusedMultiplyAdd(a, b, c);
    case Op::GuestLdexp:     return unit.scale(a, b);
    case Op::GuestCompare:   return unit.compare(a, operation.literal, b);
    case Op::GuestRound:     return wholeNumber(unit, a);
    case Op::GuestFract:     return fractionOf(unit, a);
    case Op::GuestConvert:   return converted(unit, operation.type, a);
    case Op::GuestToInt:     return saturatedInteger(unit, a, operation.literal != 0);
    case Op::GuestTrigPreop: return unit.flushedOutput(segmentOfTwoOverPi(a, b));
    case Op::GuestDivFmas:   return lastDivisionStep(unit, a, b, c, instruction.operand(3));
    default:                 return approximated(unit, operation.op, a, details_.of(instruction.id));
      // clang-format on
    }
  }

  const FloatTarget& target_;
  const FloatDetails details_;
  Id nativeMode_ = Id::None; ///< The last MODE under which f32 was found to be the device's own.
  Table<Id, u8> flushed_;
  /// For a sign modifier that was applied to the bits, the same by the device's operations.
  Table<Id, Id> deviceSigns_;
};

} // namespace

Value keptBelowOne(Value rest) {
  return (rest >= 1).select(greatestFraction(rest), rest);
}

bool isNeverNegative(Value x, unsigned depth) {
  const auto holdsFor = [&](u32 operand) {
    return depth > 0 && isNeverNegative(x.operand(operand), depth - 1);
  };
  const auto holdsForProduct = [&] {
    return x.operand(0).is(x.operand(1)) || (holdsFor(0) && holdsFor(1));
  };
  switch (x.op()) {
  case Op::Constant:
    return hasSignBit(x).id == constantFalse;
  case Op::ConvertUToF:
  case Op::GlslExp2:
  case Op::GlslFAbs:
  case Op::GlslFract:
    return true;
  case Op::Bitcast:
    return x.type() == type::F32 &&
           knownBits(x.builder->module, x.operand(0).id).possible() >> 31 == 0;
  case Op::FAdd:
  case Op::FDiv:
    return holdsFor(0) && holdsFor(1);
  case Op::FMul:
    return holdsForProduct();
  case Op::GlslFma:
    return holdsForProduct() && holdsFor(2);
  case Op::Select:
    return holdsFor(1) && holdsFor(2);
  default:
    return false;
  }
}

} // namespace floats

void lowerFloats(ir::Module& module, ir::Function& function, const FloatTarget& target) {
  floats::FloatLowering lowering(module, function, target);
  const auto isChosen = [&](ir::Id id) {
    const ir::Op op = module[id].op;
    return has(op, ir::trait::FloatMode) ||
           (target.exact && (op == ir::Op::FNegate || op == ir::Op::GlslFAbs) &&
            isFloat(module[id].type));
  };
  ir::Rewriter(module, function).lower(isChosen, [&](ir::Value each) {
    return lowering.lower(each);
  });
}

} // namespace gcnspv
