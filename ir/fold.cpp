#include "ir/fold.hpp"

#include "ir/evaluate.hpp"
#include "ir/mask_logic.hpp"

namespace gcnspv::ir {
namespace {

u64 possibleBits(const Module& module, Id integer, unsigned depth) {
  if (const auto bits = module.constantBits(integer)) {
    return *bits;
  }
  const u64 any = widthOf(module[integer].type) == 64 ? allOnes(64) : allOnes(32);
  if (depth == 0) {
    return any;
  }
  const auto of = [&](u32 i) {
    return possibleBits(module, module.operand(integer, i), depth - 1);
  };
  const auto constant = [&](u32 i) { return module.constantBits(module.operand(integer, i)); };
  switch (module[integer].op) {
  case Op::BitwiseAnd:
    return of(0) & of(1);
  case Op::BitwiseOr:
  case Op::BitwiseXor:
    return of(0) | of(1);
  case Op::Select:
    return of(1) | of(2);
  case Op::ShiftLeftLogical:
    return constant(1) ? of(0) << (*constant(1) & 63) & any : any;
  case Op::ShiftRightLogical:
    return constant(1) ? of(0) >> (*constant(1) & 63) : any;
  case Op::BitFieldUExtract:
    return constant(2) && *constant(2) < 32 ? (u64{1} << *constant(2)) - 1 : any;
  case Op::IAdd: {
    const u64 either = of(0) | of(1);
    return (either | (0 - either)) & any;
  }
  case Op::LaneId:
    return 63;
  default:
    return any;
  }
}

Value foldConstants(Builder& builder, Op op, Id type, Operands operands) {
  std::array<u64, 3> bits{};
  if (operands.size() == 0 || operands.size() > bits.size() || operands.literalMask != 0) {
    return {};
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto known = builder.module.constantBits(operands[i]);
    if (!known) {
      return {};
    }
    bits[i] = *known;
  }
  const unsigned width = widthOf(builder.module[operands[0]].type);
  if (width == 0 || widthOf(type) == 0) {
    return {};
  }
  if (op == Op::ConvertUToF && type == type::F32 && bits[0] <= 1U << 24) {
    return builder.real(static_cast<float>(bits[0]));
  }
  const auto result = evaluate(op, width, bits);
  return result ? builder.constant(type, *result) : Value();
}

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
    const u64 possible = possibleBits(a.builder->module, a.id);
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
  if (op == Op::BitwiseXor && a.type() == type::U64 && a.id < b.id) {
    return b ^ a; // An else-arm's mask is made twice, with its operands either way round.
  }
  if (a.type() == type::U64 || a.type() == type::Bool) {
    return a.builder->value(equalSubexpression(a.builder->module, op, a.id, b.id));
  }
  return {};
}

Value foldSelect(Value condition, Value onTrue, Value onFalse) {
  if (const auto known = condition.constant()) {
    return *known != 0 ? onTrue : onFalse;
  }
  if (onTrue.is(onFalse)) {
    return onTrue;
  }
  if (condition.op() == Op::LogicalNot) {
    return condition.operand(0).select(onFalse, onTrue);
  }
  if (onFalse.op() == Op::Select && onFalse.operand(0).is(condition)) {
    return condition.select(onTrue, onFalse.operand(2));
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
  if (word.op() == Op::BitwiseOr && offset.constant() && count.constant()) {
    const u64 field = ((u64{1} << (*count.constant() & 63)) - 1) << (*offset.constant() & 63);
    for (u32 side = 0; side < 2; ++side) {
      if ((possibleBits(word.builder->module, word.operand(side).id, 2) & field) == 0) {
        return word.builder->emit(op, word.type(), {word.operand(1 - side), offset, count});
      }
    }
  }
  return {};
}

Value foldBitcast(Value source, Id type) {
  if (source.type() == type) {
    return source;
  }
  if (source.op() == Op::Bitcast) {
    return source.operand(0).as(type);
  }
  if (source.op() == Op::Pack64 && widthOf(type) == 64) {
    return pack64(source.operand(0), source.operand(1), type);
  }
  return {};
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

Value foldPack(Value low, Value high, Id type) {
  if (low.op() == Op::Low32 && high.op() == Op::High32 && low.operand(0).is(high.operand(0))) {
    return low.operand(0).as(type);
  }
  return {};
}

Value foldExtract(Value composite, u32 index) {
  const Module& module = composite.builder->module;
  const bool ofScalars = composite.op() == Op::CompositeConstruct &&
                         module[composite.type()].op == Op::TypeVector &&
                         module[composite.id].operandCount == module.literal(composite.type(), 1);
  return ofScalars ? composite.operand(index) : Value();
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
  case Op::AnyBit:
    return repeatedBit(first);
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

} // namespace

u64 possibleBits(const Module& module, Id integer) {
  return possibleBits(module, integer, 2);
}

Value fold(Builder& builder, Op op, Id type, Operands operands) {
  if (const Value constant = foldConstants(builder, op, type, operands); constant.exists()) {
    return constant;
  }
  const auto operand = [&](std::size_t index) { return builder.value(operands[index]); };
  switch (op) {
  case Op::IAdd:
  case Op::IMul:
  case Op::BitwiseAnd:
  case Op::BitwiseOr:
  case Op::BitwiseXor:
  case Op::LogicalAnd:
  case Op::LogicalOr:
  case Op::LogicalNotEqual:
    return foldCommutative(op, operand(0), operand(1));
  case Op::ISub:
    return operand(1).constant() == 0 ? operand(0) : Value();
  case Op::ShiftLeftLogical:
  case Op::ShiftRightLogical:
  case Op::ShiftRightArithmetic:
    return operand(0).constant() == 0 || operand(1).constant() == 0 ? operand(0) : Value();
  case Op::BitFieldUExtract:
  case Op::BitFieldSExtract:
    return foldField(op, operand(0), operand(1), operand(2));
  case Op::Not:
  case Op::LogicalNot:
  case Op::FNegate:
    return operand(0).op() == op ? operand(0).operand(0) : Value();
  case Op::IEqual:
  case Op::INotEqual:
    return foldEquality(op, operand(0), operand(1));
  case Op::Select:
    return foldSelect(operand(0), operand(1), operand(2));
  case Op::Bitcast:
    return foldBitcast(operand(0), type);
  case Op::Low32:
  case Op::High32:
    return foldHalf(op, operand(0));
  case Op::Pack64:
    return foldPack(operand(0), operand(1), type);
  case Op::CompositeExtract:
    return operands.size() == 2 ? foldExtract(operand(0), indexOf(operands[1])) : Value();
  case Op::LaneBit:
  case Op::AnyBit:
  case Op::Ballot:
  case Op::WholeQuads:
  case Op::ReadLane:
  case Op::ReadFirstLane:
  case Op::Swizzle:
    return foldWaveOperation(op, operand(0));
  default:
    return {};
  }
}

} // namespace gcnspv::ir
