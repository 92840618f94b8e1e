#include "gcn/isa/float_format.hpp"
#include "gcn/isa/float_mode.hpp"
#include "ir/rewriter.hpp"
#include "transform/float/passes.hpp"

#include <cstdlib>

namespace gcnspv {
namespace floats {
namespace {

using namespace gcn;
using namespace ir;

/// The FloatOutcomes for which a comparison of signed integers holds; none for another operation.
u32 outcomesOf(Op comparison) {
  switch (comparison) {
    // clang-format off
  case Op::SLessThan:         return IsLess;
  case Op::SLessThanEqual:    return IsLess | IsEqual;
  case Op::IEqual:            return IsEqual;
  case Op::INotEqual:         return IsLess | IsGreater;
  case Op::SGreaterThanEqual: return IsGreater | IsEqual;
  case Op::SGreaterThan:      return IsGreater;
  default:                    return 0;
    // clang-format on
  }
}

/// Shaders take a mode as a float, convert it and compare. Against a small constant, the costly
/// saturation makes no difference, and a NaN must only compare as zero does.
Value compareUnconverted(Value comparison) {
  u32 outcomes = outcomesOf(comparison.op());
  if (outcomes == 0) {
    return {};
  }
  Value integer = comparison.operand(0);
  Value bound = comparison.operand(1);
  if (integer.constant()) {
    std::swap(integer, bound);
    outcomes = (outcomes & IsEqual) | (outcomes & IsLess) * IsGreater | outcomes / IsGreater;
  }
  const bool isSignedF32 = integer.op() == Op::GuestToInt &&
                           integer.operand(0).type() == type::F32 &&
                           integer.builder->module.literal(integer.id, 1) != 0;
  const i64 number = signExtend(bound.constant().value_or(0), 32);
  if (!isSignedF32 || !bound.constant() || std::abs(number) >= 1 << 24) {
    return {};
  }
  const FloatOutcome ofZero = number > 0 ? IsLess : number < 0 ? IsGreater : IsEqual;
  outcomes |= (outcomes & ofZero) != 0 ? IsUnordered : 0;
  const FloatMode mode = FloatMode::of(integer).withRounding(type::F32, mode::TowardZero);
  const Value whole = mode.apply(Op::GuestRound, integer.operand(0));
  return mode.compare(whole, outcomes, whole.like(number));
}

/// ACO divides integers by way of v_rcp_f32, and counts on the hardware's precision.
Value refineDivisor(Value conversion) {
  const Value product = conversion.operand(0);
  if (product.op() != Op::GuestMul || product.type() != type::F32) {
    return {};
  }
  const u32 side = product.operand(0).constant() ? 1 : 0;
  const Value reciprocal = product.operand(side);
  const Value scale = product.operand(1 - side);
  if (reciprocal.op() != Op::GuestRcp || reciprocal.operand(0).op() != Op::GuestFromInt ||
      scale.constant().value_or(0) < gcn::beyondIntegers) {
    return {};
  }
  const Value precise = FloatMode::of(reciprocal).apply(Op::GuestRcpPrecise, reciprocal.operand(0));
  return FloatMode::of(conversion)
      .emit(Op::GuestToInt, conversion.type(),
            FloatMode::of(product).apply(Op::GuestMul, precise, scale),
            Literal(conversion.builder->module.literal(conversion.id, 1)));
}

Value improveConversion(Value instruction) {
  return instruction.op() == Op::GuestToInt ? refineDivisor(instruction)
                                            : compareUnconverted(instruction);
}

/// Each rule gives a better equal of an instruction, or no value. `key` is an operation that its
/// pattern cannot do without.
struct Peephole {
  Op key;
  Value (*rule)(Value instruction);
};

constexpr std::array peepholes = {Peephole{Op::GuestToInt, improveConversion}};

} // namespace
} // namespace floats

bool applyFloatPeepholes(ir::Module& module, ir::Function& function) {
  bool changed = false;
  for (const floats::Peephole& peephole : floats::peepholes) {
    ir::Rewriter rewriter(module, function);
    changed |= rewriter.hasAny([&](ir::Id id) { return module[id].op == peephole.key; }) &&
               rewriter.improve(peephole.rule);
  }
  return changed;
}

} // namespace gcnspv
