#include "ir/fold.hpp"

#include "ir/analysis/known_bits.hpp"
#include "ir/evaluate.hpp"
#include "ir/mask_logic.hpp"

namespace gcnspv::ir {
namespace {

/// `a op constant`, for an operation that is commutative and associative.
Value foldWithConstant(Op op, Value a, Value constant) {
  const u64 bits = *constant.constant();
  const bool zero = bits == 0;
  const bool ones = bits == allOnes(widthOf(a.type()));
  switch (op) {
  case Op::IMul:
    if (zero || bits == 1) {
      return zero ? constant : a;
    }
    break;
  case Op::BitwiseAnd:
  case Op::LogicalAnd: {
    if (zero || ones) {
      return zero ? constant : a;
    }
    const u64 possible = knownBits(a.builder->module, a.id).possible();
    if ((possible & ~bits) == 0 || (possible & bits) == 0) {
      return (possible & bits) == 0 ? a.like(0) : a;
    }
    break;
  }
  case Op::BitwiseOr:
  case Op::LogicalOr:
    if (zero || ones) {
      return zero ? a : constant;
    }
    break;
  case Op::BitwiseXor:
  case Op::LogicalNotEqual:
    if (zero || ones) {
      return zero ? a : a.apply(op == Op::BitwiseXor ? Op::Not : Op::LogicalNot);
    }
    break;
  default:
    if (zero) {
      return a;
    }
  }
  if (a.op() == op && a.operand(1).constant()) {
    return a.operand(0).apply(op, a.operand(1).apply(op, constant));
  }
  return {};
}

Value foldCommutative(Op op, Value a, Value b) {
  if (b.constant()) {
    return foldWithConstant(op, a, b);
  }
  if (a.constant()) {
    return b.apply(op, a);
  }
  if (op == Op::IAdd || op == Op::IMul) {
    return {};
  }
  if (a.is(b)) {
    return op == Op::BitwiseXor || op == Op::LogicalNotEqual ? a.like(0) : a;
  }
  if (op == Op::BitwiseXor && a.type() == type::U32) {
    // Three in a row swap two registers.
    const auto [newer, older] = a.id > b.id ? std::pair(a, b) : std::pair(b, a);
    if (newer.op() == op && (newer.operand(0).is(older) || newer.operand(1).is(older))) {
      return newer.operand(newer.operand(0).is(older) ? 1 : 0);
    }
  }
  if (op == Op::BitwiseXor && a.type() == type::U64 && a.id < b.id) {
    return b ^ a; // An else-arm's mask is made twice, with its operands either way round.
  }
  for (const auto& [quads, mask] : {std::pair(a, b), {b, a}}) {
    // How a pixel shader leaves whole quad mode.
    if (op == Op::BitwiseAnd && quads.op() == Op::WholeQuads && quads.operand(0).is(mask)) {
      return mask;
    }
  }
  if (a.type() == type::U64 || a.type() == type::Bool) {
    return a.builder->value(equalSubexpression(a.builder->module, op, a.id, b.id));
  }
  return {};
}

Value foldSelect(Op /*op*/, Value condition, Value onTrue, Value onFalse) {
  if (const auto known = condition.constant()) {
    return *known != 0 ? onTrue : onFalse;
  }
  if (onTrue.is(onFalse)) {
    return onTrue;
  }
  if (condition.op() == Op::LogicalNot) {
    return condition.operand(0).select(onFalse, onTrue);
  }
  if (const Value older = whereNot(condition, onFalse); !older.is(onFalse)) {
    return condition.select(onTrue, older.as(onFalse.type()));
  }
  if (onTrue.op() == Op::Select && onTrue.operand(0).is(condition)) {
    return condition.select(onTrue.operand(1), onFalse);
  }
  if (onTrue.type() == type::U64 && (onTrue.constant() == 0) != (onFalse.constant() == 0)) {
    // As an and, a mask that is kept or cleared is open to reasoning about masks.
    const bool keptIfTrue = onFalse.constant() == 0;
    if (const Value kept = keptIfTrue ? onTrue : onFalse; !kept.constant()) {
      return condition.select(kept.like(keptIfTrue ? -1 : 0), keptIfTrue ? 0 : -1) & kept;
    }
  }
  if (onFalse.id == constantFalse) {
    return condition & onTrue;
  }
  if (onTrue.id == constantFalse || onFalse.id == constantTrue) {
    return onTrue.id == constantFalse ? (!condition) & onFalse : (!condition) | onTrue;
  }
  return onTrue.id == constantTrue ? condition | onFalse : Value();
}

/// Compilers keep a bool in a register as one of two constants, and compare to get it back.
Value foldEquality(Op op, Value a, Value b) {
  if (a.constant() && !b.constant()) {
    return b.test(op, a);
  }
  if (b.constant() && a.op() == Op::Select && a.operand(1).constant() && a.operand(2).constant()) {
    const Value onTrue = a.operand(1).test(op, b);
    const Value onFalse = a.operand(2).test(op, b);
    if (onTrue.is(onFalse)) {
      return onTrue;
    }
    return onTrue.id == constantTrue ? a.operand(0) : !a.operand(0);
  }
  return {};
}

/// A field of two values or-ed together need not look at one that has no bit in it.
Value foldField(Op op, Value word, Value offset, Value count) {
  if (count.constant() == 32) {
    return word;
  }
  if (offset.constant() == 0 && count.constant() > 0U) {
    const bool isSigned = op == Op::BitFieldSExtract;
    const bool isNarrower = word.op() == op && word.operand(2).constant() &&
                            word.operand(2).constant() <= count.constant();
    const u64 unchanged = (*count.constant() - u64{isSigned}) & 63;
    if (isNarrower) {
      return word;
    }
    const u64 possible = knownBits(word.builder->module, word.id).possible();
    if (possible >> unchanged == 0) {
      return word;
    }
    if (static_cast<u64>(std::countr_zero(possible)) >= *count.constant()) {
      return word.like(0);
    }
    if (isSigned && word.op() == Op::BitFieldUExtract && word.operand(2).is(count)) {
      return word.operand(0).apply(op, word.operand(1), count);
    }
  }
  if (word.op() == Op::BitwiseOr && offset.constant() && count.constant()) {
    const u64 field = ((u64{1} << (*count.constant() & 63)) - 1) << (*offset.constant() & 63);
    for (u32 side = 0; side < 2; ++side) {
      if ((knownBits(word.builder->module, word.operand(side).id).possible() & field) == 0) {
        return word.builder->emit(op, word.type(), {word.operand(1 - side), offset, count});
      }
    }
  }
  return {};
}

Id foldBitcast(Builder& builder, Op /*op*/, Id type, const OperandList& operands) {
  const Value source = builder.value(operands[0]);
  if (source.type() == type) {
    return source.id;
  }
  if (source.op() == Op::Bitcast) {
    return source.operand(0).as(type).id;
  }
  if (source.op() == Op::Pack64 && widthOf(type) == 64) {
    return pack64(source.operand(0), source.operand(1), type).id;
  }
  return Id::None;
}

Value foldHalf(Op op, Value whole) {
  if (whole.op() == Op::Pack64) {
    return whole.operand(op == Op::Low32 ? 0 : 1);
  }
  if (whole.op() == Op::Bitcast && widthOf(whole.operand(0).type()) == 64) {
    return whole.operand(0).to(op, type::U32);
  }
  return {};
}

Id foldPack(Builder& builder, Op /*op*/, Id type, const OperandList& operands) {
  const Value low = builder.value(operands[0]);
  const Value high = builder.value(operands[1]);
  if (low.op() == Op::Low32 && high.op() == Op::High32 && low.operand(0).is(high.operand(0))) {
    return low.operand(0).as(type).id;
  }
  return Id::None;
}

Id foldExtract(Builder& builder, Op /*op*/, Id /*type*/, const OperandList& operands) {
  const Module& module = builder.module;
  const Instruction& composite = module[operands[0]];
  const bool ofScalars = composite.op == Op::CompositeConstruct && operands.size() == 2 &&
                         module[composite.type].op == Op::TypeVector &&
                         composite.operandCount == module.literal(composite.type, 1);
  return ofScalars ? module.operand(operands[0], indexOf(operands[1])) : Id::None;
}

/// The bool that every bit of `mask` repeats, if it plainly does.
Value repeatedBit(Value mask) {
  if (mask.constant() == 0 || mask.constant() == allOnes(64)) {
    return mask.builder->boolean(mask.constant() != 0);
  }
  if (mask.op() == Op::Select && mask.operand(1).constant() == allOnes(64) &&
      mask.operand(2).constant() == 0) {
    return mask.operand(0);
  }
  return {};
}

Value foldWaveOperation(Op op, Value first) {
  switch (op) {
  case Op::LaneBit:
    return repeatedBit(first);
  case Op::AnyBit:
    // No wave is launched empty.
    return first.op() == Op::LaunchMask ? first.builder->boolean(true) : repeatedBit(first);
  case Op::Ballot:
    if (const auto known = first.constant()) {
      return first.builder->constant(type::U64, 0 - *known);
    }
    return first.op() == Op::LaneBit ? first.operand(0) : Value();
  case Op::WholeQuads:
    if (const auto known = first.constant()) {
      const u64 pairs = *known | *known >> 1;
      return first.like(((pairs | pairs >> 2) & 0x1111111111111111) * 15);
    }
    return first.op() == Op::WholeQuads ? first : Value();
  default:
    return first.constant() ? first : Value();
  }
}

Value foldDifference(Op /*op*/, Value a, Value b) {
  return b.constant() == 0 ? a : Value();
}

Value foldShift(Op /*op*/, Value bits, Value count) {
  return bits.constant() == 0 || count.constant() == 0 ? bits : Value();
}

Value foldInvolution(Op op, Value a) {
  return a.op() == op ? a.operand(0) : Value();
}

/// Hands a rule as many operands as it takes.
template <auto Rule>
Id withValues(Builder& builder, Op op, Id /*type*/, const OperandList& operands) {
  const auto at = [&](u32 index) { return builder.value(operands[index]); };
  if constexpr (std::is_invocable_v<decltype(Rule), Op, Value>) {
    return Rule(op, at(0)).id;
  } else if constexpr (std::is_invocable_v<decltype(Rule), Op, Value, Value>) {
    return Rule(op, at(0), at(1)).id;
  } else {
    return Rule(op, at(0), at(1), at(2)).id;
  }
}

} // namespace

constexpr std::array<FoldRule, indexOf(Op::Count)> foldRules = [] {
  std::array<FoldRule, indexOf(Op::Count)> rules{};
  const auto use = [&](FoldRule rule, std::initializer_list<Op> ops) {
    for (const Op op : ops) {
      rules[indexOf(op)] = rule;
    }
  };
  using enum Op;
  use(withValues<foldCommutative>,
      {IAdd, IMul, BitwiseAnd, BitwiseOr, BitwiseXor, LogicalAnd, LogicalOr, LogicalNotEqual});
  use(withValues<foldDifference>, {ISub});
  use(withValues<foldShift>, {ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic});
  use(withValues<foldField>, {BitFieldUExtract, BitFieldSExtract});
  use(withValues<foldInvolution>, {Not, LogicalNot, FNegate});
  use(withValues<foldEquality>, {IEqual, INotEqual});
  use(withValues<foldSelect>, {Select});
  use(withValues<foldHalf>, {Low32, High32});
  use(withValues<foldWaveOperation>,
      {LaneBit, AnyBit, Ballot, WholeQuads, ReadLane, ReadFirstLane, Swizzle});
  use(foldBitcast, {Bitcast});
  use(foldPack, {Pack64});
  use(foldExtract, {CompositeExtract});
  return rules;
}();

Id foldConstants(Builder& builder, Op op, Id type, const OperandList& operands) {
  std::array<u64, 3> bits{};
  if (operands.size() > bits.size() || !builder.module.isConstant(operands[operands.size() - 1])) {
    return Id::None;
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto known = builder.module.constantBits(operands[i]);
    if (!known) {
      return Id::None;
    }
    bits[i] = *known;
  }
  const unsigned width = widthOf(builder.module[operands[0]].type);
  if (width == 0 || widthOf(type) == 0) {
    return Id::None;
  }
  if (op == Op::ConvertUToF && type == type::F32 && bits[0] <= 1U << 24) {
    return builder.real(static_cast<float>(bits[0])).id;
  }
  const auto result = evaluate(op, width, bits);
  return result ? builder.module.constant(type, *result) : Id::None;
}

} // namespace gcnspv::ir
