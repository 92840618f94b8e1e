#include "gcn/lift/vector/float_unit.hpp"

#include "ir/fold.hpp"

#include <cmath>

namespace gcnspv::gcn {

using namespace ir;

namespace {

BitField denormalField(Id type) {
  return type == type::F64 ? mode::denormalDouble : mode::denormalSingle;
}

BitField keepsInputs(Id type) {
  return {denormalField(type).offset, 1};
}

BitField keepsOutputs(Id type) {
  return {static_cast<u8>(denormalField(type).offset + 1), 1};
}

BitField roundingField(Id type) {
  return type == type::F64 ? mode::roundDouble : mode::roundSingle;
}

Value leastNormalLike(Value x) {
  return fromTopWord(x.builder->word(formatOf(x).leastNormal()), x);
}

Value flushed(Value x) {
  if (x.constant()) {
    return isDenormal(x).select(signedZero(x), x);
  }
  const Value isTiny = x.apply(Op::GlslFAbs) < leastNormalLike(x);
  return isTiny.select(x * 0, x);
}

/// Whether a select does what `flushed` does.
bool isFlush(Value select) {
  const Value isTiny = select.operand(0);
  const Value zero = select.operand(1);
  const Value x = select.operand(2);
  return zero.op() == Op::FMul && zero.operand(1).constant() == 0 &&
         isTiny.op() == Op::FOrdLessThan && isTiny.operand(0).op() == Op::GlslFAbs &&
         isTiny.operand(0).operand(0).is(x) && isTiny.operand(1).is(leastNormalLike(x));
}

/// Whether 2 to this power is plainly a normal number.
bool isModest(Value power, const FloatFormat& format) {
  if (const auto known = power.constant()) {
    return std::abs(signExtend(*known, 32)) < format.bias();
  }
  const auto isModestConstant = [&](Value side) {
    return side.constant() && isModest(side, format);
  };
  return possibleBits(power.builder->module, power.id) <= format.bias() ||
         (power.op() == Op::Select && isModestConstant(power.operand(1)) &&
          isModestConstant(power.operand(2)));
}

Value clampSigned(Value word, i32 bound) {
  return word.apply(Op::GlslSClamp, word.like(-bound), word.like(bound));
}

/// Three normal factors span any power that matters. The largest comes last, so that a denormal on
/// the way, which would be rounded twice, can only end as zero.
Value scaleInSteps(Value x, Value power) {
  const auto bound = static_cast<i32>(formatOf(x).bias() - 1);
  const Value last = clampSigned(power, bound);
  const Value middle = clampSigned(power - last, bound);
  const Value first = clampSigned(power - last - middle, bound);
  for (const Value step : {first, middle, last}) {
    x = x * powerOfTwo(step, x);
  }
  return x;
}

/// a * b + c of singles, as a double that rounds to the same single as the exact sum: the product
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

FloatUnit::FloatUnit(Wave& wave) : wave(wave), mode_(wave.knownMode()) {}

FloatUnit FloatUnit::flushingSingles() const {
  FloatUnit unit = *this;
  unit.mode_ = mode_.with(mode::denormalSingle, 0);
  return unit;
}

FloatUnit FloatUnit::admittingDenormals(Id type) const {
  FloatUnit unit = *this;
  unit.mode_ = mode_.with(keepsInputs(type), 1);
  return unit;
}

Value FloatUnit::modeField(BitField field) const {
  const auto known = mode_.of(field);
  return known ? wave.builder.word(*known) : wave.mode().bits(field);
}

Value FloatUnit::modeFlag(BitField bit) const {
  const auto known = mode_.of(bit);
  return known ? wave.builder.boolean(*known != 0) : modeField(bit) != 0;
}

Value FloatUnit::rounding(Id type) const {
  return modeField(roundingField(type));
}

bool FloatUnit::roundsToNearest(Id type) const {
  return mode_.of(roundingField(type)) == mode::ToNearest;
}

Denormals FloatUnit::onDevice(Id type) const {
  return type == type::F64 ? wave.floats.doubles : wave.floats.singles;
}

bool FloatUnit::emulatesDenormals(Id type) const {
  return isExact() && onDevice(type) != Denormals::Kept && mode_.of(denormalField(type)) != 0U;
}

bool FloatUnit::flushesForDevice(Id type) const {
  return isExact() && (onDevice(type) != Denormals::Flushed || emulatesDenormals(type));
}

Value FloatUnit::source(u32 index) const {
  const Id type = typeOf(wave.instruction().info().src[index]);
  if (!isFloat(type) || !flushesForDevice(type)) {
    return wave.source(index);
  }
  return admitted(emulatesDenormals(type) ? rawSource(index) : wave.source(index));
}

Value FloatUnit::rawSource(u32 index) const {
  const Instruction& in = wave.instruction();
  const Value x = wave.read(in.src[index], in.info().src[index]);
  const bool mayBeFlushed = isExact() && onDevice(x.type()) != Denormals::Kept;
  if (mayBeFlushed && ((in.abs | in.neg) >> index & 1) != 0 && !isNeverDenormal(x)) {
    return withTopWord(x, wave.withSourceModifiers(index, topWord(x)));
  }
  return wave.withSourceModifiers(index, x);
}

Value FloatUnit::flushedUnless(BitField keeps, Value x) const {
  if (isNeverDenormal(x)) {
    return x;
  }
  return modeFlag(keeps).selectLazily([&] { return x; }, [&] { return flushed(x); });
}

Value FloatUnit::admitted(Value x) const {
  return flushedUnless(keepsInputs(x.type()), x);
}

Value FloatUnit::flushedOutput(Value x) const {
  return flushedUnless(keepsOutputs(x.type()), x);
}

Value FloatUnit::result(Value x) const {
  return flushesForDevice(x.type()) ? flushedOutput(x) : x;
}

Value FloatUnit::withoutVanishing(Value x) const {
  if (!emulatesDenormals(x.type())) {
    return x;
  }
  const Value top = topWord(x);
  return withTopWord(x, isDenormal(x).select(top | formatOf(x).leastNormal(), top));
}

bool FloatUnit::isNeverDenormal(Value x, unsigned depth) const {
  const auto holdsFor = [&](u32 operand) {
    return depth > 0 && isNeverDenormal(x.operand(operand), depth - 1);
  };
  switch (x.op()) {
  case Op::Constant:
    return isDenormal(x).id == constantFalse;
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::GlslFma:
    return onDevice(x.type()) == Denormals::Flushed;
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
    return holdsFor(0);
  case Op::GlslNMax:
  case Op::GlslNMin:
    return holdsFor(0) && holdsFor(1);
  case Op::Select:
    return isFlush(x) || (holdsFor(1) && holdsFor(2));
  default:
    return false;
  }
}

Value FloatUnit::rounded(const SoftFloat& number, const FloatFormat& format) const {
  return flushedOutput(number.rounded(format, rounding(format.type)));
}

Value FloatUnit::add(Value a, Value b) const {
  if (!emulates(a.type())) {
    return result(a + b);
  }
  const SoftFloat first = soft(a);
  return rounded(first.plus(soft(b), rounding(a.type())), formatOf(a));
}

Value FloatUnit::subtract(Value a, Value b) const {
  if (!emulates(a.type())) {
    return result(a - b);
  }
  const SoftFloat first = soft(a);
  return rounded(first.plus(-soft(b), rounding(a.type())), formatOf(a));
}

Value FloatUnit::multiply(Value a, Value b) const {
  if (!emulates(a.type())) {
    return result(a * b);
  }
  const SoftFloat first = soft(a);
  return rounded(first * soft(b), formatOf(a));
}

Value FloatUnit::fusedMultiplyAdd(Value a, Value b, Value c, Value power) const {
  const auto scaled = [&](Value x) { return power.exists() ? x * powerOfTwo(power, x) : x; };
  if (!emulates(a.type())) {
    const bool fuses = a.type() == type::F64 ? wave.floats.fusesDoubles : wave.floats.fusesSingles;
    if (fuses && !(power.exists() && isExact())) {
      return result(scaled(a.apply(Op::GlslFma, b, c)));
    }
    if (a.type() == type::F32 && wave.floats.hasDoubles) {
      return result(scaled(sumRoundedToOdd(a, b, c)).to(Op::FConvert, type::F32));
    }
  }
  const SoftFloat first = soft(a);
  const SoftFloat product = first * soft(b);
  const SoftFloat sum = product.plus(soft(c), rounding(a.type()));
  return rounded(power.exists() ? sum.timesTwoTo(power) : sum, formatOf(a));
}

Value FloatUnit::scale(Value x, Value power) const {
  const FloatFormat& format = formatOf(x);
  if (emulates(x.type())) {
    const SoftFloat number = soft(x);
    return rounded(number.timesTwoTo(clampSigned(power, 1 << 16)), format);
  }
  return result(isModest(power, format) ? x * powerOfTwo(power, x) : scaleInSteps(x, power));
}

Value FloatUnit::compare(Op op, Value a, Value b) const {
  if (!emulatesDenormals(a.type())) {
    return a.test(op, b);
  }
  // Against a normal number a denormal compares as zero does.
  const Value areTiny = ((topWord(a) | topWord(b)) & formatOf(a).infinity()) == 0;
  const Value first = areTiny.select(withoutVanishing(a), a);
  return first.test(op, areTiny.select(withoutVanishing(b), b));
}

Value FloatUnit::withOutputModifiers(Value x) const {
  const Instruction& in = wave.instruction();
  x = in.omod != 0 ? withOmod(x) : x;
  return in.clamp ? withClamp(x) : x;
}

Value FloatUnit::withOmod(Value x) const {
  constexpr double factors[] = {1, 2, 4, 0.5};
  const auto multiplied = [&] {
    FloatUnit flushing = *this;
    flushing.mode_ = mode_.with(denormalField(x.type()), 0);
    const Value factor = x.like(factors[wave.instruction().omod]);
    if (!isExact()) {
      return flushing.multiply(x, factor);
    }
    const Value product = flushing.multiply(flushing.admitted(x), factor);
    return (product == 0).select(0, product);
  };
  const Value isIgnored = modeFlag(keepsOutputs(x.type())) | modeFlag(mode::ieee);
  return isIgnored.selectLazily([&] { return x; }, multiplied);
}

Value FloatUnit::withClamp(Value x) const {
  const auto exactly = [&] {
    const Value isPositive = withoutVanishing(x) > 0;
    return isPositive.select((x < 1).select(x, 1), 0);
  };
  const Value clamped = isExact() ? exactly() : x.apply(Op::GlslNClamp, x.like(0), x.like(1));
  return modeFlag(mode::dx10Clamp)
      .selectLazily([&] { return clamped; }, [&] { return isNan(x).select(x, clamped); });
}

} // namespace gcnspv::gcn
