#include "gcn/lift/vector/division_idiom.hpp"

#include "gcn/lift/vector/quotients.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

constexpr u32 keepsDenormals = 3;

/// The word that `x` differs from in nothing but the sign.
Id signlessOrigin(Value x) {
  for (;;) {
    const Op op = x.op();
    const bool masksSign = (op == Op::BitwiseAnd && x.operand(1).constant() == 0x7fffffff) ||
                           ((op == Op::BitwiseOr || op == Op::BitwiseXor) &&
                            x.operand(1).constant() == singleFormat.sign());
    if (op != Op::Bitcast && op != Op::FNegate && op != Op::GlslFAbs && !masksSign) {
      return x.constant() ? (topWord(x) & 0x7fffffff).id : x.id;
    }
    x = x.operand(0);
  }
}

bool differOnlyInSign(Value a, Value b) {
  if (a.type() == type::F32) {
    return signlessOrigin(a) == signlessOrigin(b);
  }
  for (Value* x : {&a, &b}) {
    while (x->op() == Op::FNegate || x->op() == Op::GlslFAbs) {
      *x = x->operand(0);
    }
  }
  return a.low().is(b.low()) && signlessOrigin(a.high()) == signlessOrigin(b.high());
}

/// Whether the instruction has no output modifier, rounds to nearest, and has this denormal mode.
bool runsPlainly(const FloatUnit& unit, u32 denormals) {
  const Instruction& in = unit.wave.instruction();
  const KnownBits known = unit.wave.knownMode();
  return in.omod == 0 && !in.clamp && known.of(mode::roundSingle) == mode::ToNearest &&
         known.of(mode::denormalSingle) == denormals;
}

/// Whether it is exact, has no output modifier, and the device's own arithmetic on doubles will do.
bool runsOnDevicesDoubles(const FloatUnit& unit) {
  const Instruction& in = unit.wave.instruction();
  return unit.isExact() && in.omod == 0 && !in.clamp && !unit.emulates(type::F64) &&
         unit.wave.floats.fusesDoubles &&
         unit.wave.knownMode().of(mode::denormalDouble) == keepsDenormals;
}

/// A driver drops the product that `quotientOfDoubles` makes with a zero that it can see.
bool mayBeSpecialConstant(const FloatUnit& unit, Value x) {
  if (!unit.followsFromConstants(x)) {
    return false;
  }
  const u64 exponent = biasedExponent(x).constant().value_or(0);
  return exponent == 0 || exponent == doubleFormat.specialExponent();
}

bool startsOrEndsPlainly(const FloatUnit& unit, Id type) {
  return type == type::F64 ? runsOnDevicesDoubles(unit) : runsPlainly(unit, 0);
}

Value firstSource(const FloatUnit& unit) {
  const Instruction& in = unit.wave.instruction();
  return unit.wave.read(in.src[0], in.info().src[0]);
}

template <typename Role>
std::optional<Role> when(bool holds, Role role) {
  return holds ? std::optional(role) : std::nullopt;
}

} // namespace

std::span<const DivisionIdiom::Term> DivisionIdiom::recentTerms() const {
  constexpr std::size_t mostSearched = 64;
  return std::span(terms_).last(std::min(terms_.size(), mostSearched));
}

bool DivisionIdiom::plays(Value value, Role role, Operands of) const {
  if (role == Role::One) {
    return value.is(value.like(1));
  }
  return std::ranges::any_of(recentTerms(), [&](const Term& term) {
    return term.value == value.id && term.role == role && term.of == of;
  });
}

void DivisionIdiom::begin(const FloatUnit& unit, Value scaled, Value flag) {
  if (!startsOrEndsPlainly(unit, scaled.type())) {
    return;
  }
  const Value x = unit.wave.source(0);
  const Value denominator = unit.wave.source(1);
  const Value numerator = unit.wave.source(2);
  const Operands of{numerator.id, denominator.id};
  if (x.is(denominator)) {
    terms_.push_back({scaled.id, Role::Denominator, of});
  }
  if (x.is(numerator)) {
    terms_.push_back({scaled.id, Role::Numerator, of});
  }
  terms_.push_back({flag.to(Op::Ballot, type::U64).test(Op::LaneBit).id, Role::Flag, of});
}

bool DivisionIdiom::isProduct(const FloatUnit& unit, Role first, Role second, bool isNegated,
                              Operands of) const {
  const Instruction& in = unit.wave.instruction();
  const Value a = firstSource(unit);
  const Value b = unit.wave.read(in.src[1], in.info().src[1]);
  return in.abs == 0 && (isNegated ? in.neg == 1 || in.neg == 2 : in.neg == 0) &&
         ((plays(a, first, of) && plays(b, second, of)) ||
          (plays(b, first, of) && plays(a, second, of)));
}

bool DivisionIdiom::isStep(const FloatUnit& unit, const Step& step, Operands of) const {
  return isProduct(unit, step.factor, step.otherFactor, step.subtracts, of) &&
         plays(unit.wave.source(2), step.addend, of);
}

std::optional<DivisionIdiom::Role>
DivisionIdiom::roleAfterAny(const FloatUnit& unit, std::span<const Step> steps, Operands of) const {
  const auto made =
      std::ranges::find_if(steps, [&](const Step& step) { return isStep(unit, step, of); });
  return made != steps.end() ? std::optional(made->result) : std::nullopt;
}

/// Of an instruction that has a source in the role `given`.
std::optional<DivisionIdiom::Role> DivisionIdiom::roleAfterSingles(const FloatUnit& unit,
                                                                   Role given, Operands of) const {
  using enum Role;
  static constexpr Step fusedSteps[] = {
      {Denominator, Estimate, One, true, Error},
      {Error, Estimate, Estimate, false, Reciprocal},
      {Denominator, FirstQuotient, Numerator, true, FirstRemainder},
      {FirstRemainder, Reciprocal, FirstQuotient, false, SecondQuotient},
      {Denominator, SecondQuotient, Numerator, true, SecondRemainder}};
  constexpr Step lastStep{SecondRemainder, Reciprocal, SecondQuotient, false, Quotient};

  Wave& wave = unit.wave;
  switch (wave.instruction().opcode) {
  case Opcode::v_rcp_f32:
    return when(given == Denominator &&
                    (runsPlainly(unit, 0) || runsPlainly(unit, keepsDenormals)) &&
                    plays(wave.source(0), Denominator, of),
                Estimate);
  case Opcode::v_mul_f32:
    return when(runsPlainly(unit, keepsDenormals) &&
                    isProduct(unit, Numerator, Reciprocal, false, of),
                FirstQuotient);
  case Opcode::v_fma_f32:
    return runsPlainly(unit, keepsDenormals) ? roleAfterAny(unit, fusedSteps, of) : std::nullopt;
  case Opcode::v_div_fmas_f32:
    return when(runsPlainly(unit, 0) && isStep(unit, lastStep, of) &&
                    plays(wave.laneBit({Operand::vcc}), Flag, of),
                Quotient);
  default:
    return std::nullopt;
  }
}

/// Here the reciprocal may be refined any number of times.
std::optional<DivisionIdiom::Role> DivisionIdiom::roleAfterDoubles(const FloatUnit& unit,
                                                                   Role given, Operands of) const {
  using enum Role;
  static constexpr Step fusedSteps[] = {
      {Denominator, Reciprocal, One, true, Error},
      {Error, Reciprocal, Reciprocal, false, Reciprocal},
      {Denominator, FirstQuotient, Numerator, true, FirstRemainder}};
  constexpr Step lastStep{FirstRemainder, Reciprocal, FirstQuotient, false, Quotient};

  if (!runsOnDevicesDoubles(unit)) {
    return std::nullopt;
  }
  Wave& wave = unit.wave;
  switch (wave.instruction().opcode) {
  case Opcode::v_rcp_f64:
    return when(given == Denominator && plays(wave.source(0), Denominator, of), Reciprocal);
  case Opcode::v_mul_f64:
    return when(isProduct(unit, Numerator, Reciprocal, false, of), FirstQuotient);
  case Opcode::v_fma_f64:
    return roleAfterAny(unit, fusedSteps, of);
  case Opcode::v_div_fmas_f64:
    return when(isStep(unit, lastStep, of) && plays(wave.laneBit({Operand::vcc}), Flag, of),
                Quotient);
  default:
    return std::nullopt;
  }
}

void DivisionIdiom::follow(const FloatUnit& unit, Value result) {
  if (!isFloat(unit.wave.instruction().info().src[0])) {
    return;
  }
  const Value first = firstSource(unit);
  const auto roleAfter = first.type() == type::F64 ? &DivisionIdiom::roleAfterDoubles
                                                   : &DivisionIdiom::roleAfterSingles;
  // Divisions by one number have terms in common.
  Vec<Term> found;
  for (const Term& term : recentTerms()) {
    if (const auto role =
            term.value == first.id ? (this->*roleAfter)(unit, term.role, term.of) : std::nullopt) {
      found.push_back({result.id, *role, term.of});
    }
  }
  terms_.insert(terms_.end(), found.begin(), found.end());
}

Value DivisionIdiom::finish(const FloatUnit& unit) const {
  Wave& wave = unit.wave;
  const Value quotient = wave.source(0);
  const Value denominator = wave.source(1);
  const Value numerator = wave.source(2);
  const auto isAlike = [&](Id scaled, Value fixed) {
    return differOnlyInSign(wave.builder.value(scaled), fixed);
  };
  const bool ends = std::ranges::any_of(recentTerms(), [&](const Term& term) {
    return term.value == quotient.id && term.role == Role::Quotient &&
           isAlike(term.of.numerator, numerator) && isAlike(term.of.denominator, denominator);
  });
  if (!ends || !startsOrEndsPlainly(unit, quotient.type())) {
    return {};
  }
  if (quotient.type() == type::F32) {
    return quotientOfSingles(numerator, denominator);
  }
  return mayBeSpecialConstant(unit, numerator) || mayBeSpecialConstant(unit, denominator)
             ? Value()
             : quotientOfDoubles(unit, numerator, denominator);
}

} // namespace gcnspv::gcn
