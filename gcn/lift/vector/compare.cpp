#include "gcn/lift/vector/parts.hpp"

#include <cstdlib>

namespace gcnspv::gcn {
namespace {

using namespace ir;

// An opcode's low bits are its condition: whether it holds for less, for equal, for greater and,
// of floats, for unordered.

constexpr Op floatComparisons[2][6] = {
    {Op::FOrdLessThan, Op::FOrdEqual, Op::FOrdLessThanEqual, Op::FOrdGreaterThan, Op::FOrdNotEqual,
     Op::FOrdGreaterThanEqual},
    {Op::FUnordLessThan, Op::FUnordEqual, Op::FUnordLessThanEqual, Op::FUnordGreaterThan,
     Op::FUnordNotEqual, Op::FUnordGreaterThanEqual}};

Value compareFloats(const FloatUnit& unit, u32 condition, Value a, Value b) {
  switch (condition) {
  case 0:
  case 15:
    return a.builder->boolean(condition != 0);
  case 7:
    return !(isNan(a) | isNan(b));
  case 8:
    return isNan(a) | isNan(b);
  default:
    return unit.compare(floatComparisons[condition / 8][condition % 8 - 1], a, b);
  }
}

/// Shaders take a mode as a float, convert it and compare. Against a small constant, the costly
/// saturation makes no difference, and a NaN must only compare as zero does.
Value compareUnconverted(const Wave& wave, Op onIntegers, u32 condition, Value a, Value b) {
  const auto sourceOf = [&](Value integer) {
    return wave.builder.value(wave.convertedFloats.getOr(integer.id));
  };
  const auto isSmall = [](Value integer) {
    return integer.constant() && std::abs(signExtend(*integer.constant(), 32)) < 1 << 24;
  };
  if (!(sourceOf(a).exists() && isSmall(b)) && !(sourceOf(b).exists() && isSmall(a))) {
    return {};
  }
  if (a.constant() && onIntegers == Op::IEqual) {
    std::swap(a, b); // Where the logic of masks looks for a constant.
  }
  const auto atZero = [](Value integer) { return integer.constant() ? integer : integer.like(0); };
  const auto asFloat = [&](Value integer) {
    return integer.constant()
               ? wave.builder.real(static_cast<float>(signExtend(*integer.constant(), 32)))
               : sourceOf(integer).apply(Op::GlslTrunc);
  };
  const bool holdsForNan = atZero(a).test(onIntegers, atZero(b)).id == constantTrue;
  return asFloat(a).test(floatComparisons[holdsForNan][condition - 1], asFloat(b));
}

Value compareIntegers(const Wave& wave, u32 condition, bool isSigned, Value a, Value b) {
  constexpr Op ops[2][6] = {{Op::ULessThan, Op::IEqual, Op::ULessThanEqual, Op::UGreaterThan,
                             Op::INotEqual, Op::UGreaterThanEqual},
                            {Op::SLessThan, Op::IEqual, Op::SLessThanEqual, Op::SGreaterThan,
                             Op::INotEqual, Op::SGreaterThanEqual}};
  if (condition == 0 || condition == 7) {
    return a.builder->boolean(condition != 0);
  }
  const Op op = ops[isSigned][condition - 1];
  const Value direct = op == ops[1][condition - 1] && a.type() == type::U32
                           ? compareUnconverted(wave, op, condition, a, b)
                           : Value();
  return direct.exists() ? direct : a.test(op, b);
}

// v_cmp_class has a bit each for signalling NaN, quiet NaN, and then from -infinity up to
// +infinity. Here they are in the order of the floats' bits, from +0 and then from -0.
constexpr std::array<u32, 12> classBits = {6, 7, 8, 9, 0, 1, 5, 4, 3, 2, 0, 1};
constexpr u32 classesPerSign = 6;

/// Where that entry of `classBits` begins; past the last, zero.
u32 firstOfClass(const FloatFormat& format, u32 place) {
  const u32 bounds[] = {
      0, 1, format.leastNormal(), format.infinity(), format.infinity() + 1, format.quietNan()};
  return bounds[place % classesPerSign] + place / classesPerSign * format.sign();
}

/// Neighbouring classes make one range, and one comparison.
Value isInKnownClass(Value x, u32 classes) {
  const FloatFormat& format = formatOf(x);
  const auto has = [&](u32 place) { return (classes >> classBits[place] & 1) != 0; };
  bool ignoresSign = true;
  for (u32 place = 0; place < classesPerSign; ++place) {
    ignoresSign &= has(place) == has(place + classesPerSign);
  }
  const u32 places = ignoresSign ? classesPerSign : classBits.size();
  const Value bits = ignoresSign ? magnitudeBits(x) : topWordSticky(x);
  Value holds = x.builder->boolean(false);
  for (u32 place = 0; place < places; ++place) {
    if (has(place)) {
      const u32 first = firstOfClass(format, place);
      while (place + 1 < places && has(place + 1)) {
        ++place;
      }
      const u32 last = firstOfClass(format, place + 1) - 1;
      holds = holds | (place + 1 == places ? bits >= first
                       : first == last     ? bits == first
                                           : bits - first <= last - first);
    }
  }
  return holds;
}

Value isInClass(Value x, Value classes) {
  if (const auto known = classes.constant()) {
    return isInKnownClass(x, static_cast<u32>(*known));
  }
  const Value bits = topWordSticky(x);
  Value bit = bits.like(classBits[0]);
  for (u32 place = 1; place < classBits.size(); ++place) {
    bit = (bits >= firstOfClass(formatOf(x), place)).select(classBits[place], bit);
  }
  return classes.bits(bit, 1) != 0;
}

Value compare(Wave& wave) {
  const OpcodeInfo& info = wave.instruction().info();
  const OperandType type = info.src[0];
  if (!isFloat(type)) {
    const Value a = wave.source(0);
    const bool isSigned = type == OperandType::I32 || type == OperandType::I64;
    return compareIntegers(wave, info.code % 8, isSigned, a, wave.source(1));
  }
  const FloatUnit unit(wave);
  if (!isFloat(info.src[1])) {
    const Value x = unit.rawSource(0);
    return isInClass(x, wave.source(1));
  }
  const Value a = unit.source(0);
  return compareFloats(unit, info.code % 16, a, unit.source(1));
}

} // namespace

void liftVectorCompare(Wave& wave) {
  const Instruction& in = wave.instruction();
  const Value holds = compare(wave);
  wave.writeMask(in.sdst, holds);
  if (in.info().has(trait::WritesExec)) {
    wave.writeMask({Operand::exec}, holds);
  }
}

} // namespace gcnspv::gcn
