#pragma once

#include "ir/builder.hpp"

namespace gcnspv::ir {

using FoldRule = Id (*)(Builder& builder, Op op, Id type, const OperandList& operands);

/// By Op; null for most.
extern const std::array<FoldRule, indexOf(Op::Count)> foldRules;
Id foldConstants(Builder& builder, Op op, Id type, const OperandList& operands);

/// A simpler value that equals the pure operation, or none. No rule here changes a NaN, an
/// infinity or the sign of a zero: floating-point arithmetic is never touched.
inline Id fold(Builder& builder, Op op, Id type, const OperandList& operands) {
  if (operands.literalMask() == 0 && builder.module.isConstant(operands[0])) {
    if (const Id constant = foldConstants(builder, op, type, operands); constant != Id::None) {
      return constant;
    }
  }
  const FoldRule rule = foldRules[indexOf(op)];
  return rule != nullptr ? rule(builder, op, type, operands) : Id::None;
}

/// What `value` is where `condition` does not hold, which may be of another type. A register is
/// often written twice under one EXEC, and not always with one type.
inline Value whereNot(Value condition, Value value) {
  const Value uncast = value.op() == Op::Bitcast ? value.operand(0) : value;
  return uncast.op() == Op::Select && uncast.operand(0).is(condition) ? uncast.operand(2) : value;
}

} // namespace gcnspv::ir
