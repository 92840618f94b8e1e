#include "gcn/lift/vector/parts.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

// An opcode's low bits are its condition: whether it holds for less, for equal, for greater and,
// of floats, for unordered.

Value compareFloats(u32 condition, Value a, Value b) {
  constexpr Op ops[2][6] = {{Op::FOrdLessThan, Op::FOrdEqual, Op::FOrdLessThanEqual,
                             Op::FOrdGreaterThan, Op::FOrdNotEqual, Op::FOrdGreaterThanEqual},
                            {Op::FUnordLessThan, Op::FUnordEqual, Op::FUnordLessThanEqual,
                             Op::FUnordGreaterThan, Op::FUnordNotEqual,
                             Op::FUnordGreaterThanEqual}};
  switch (condition) {
  case 0:
  case 15:
    return a.builder->boolean(condition != 0);
  case 7:
    return !(a.test(Op::IsNan) | b.test(Op::IsNan));
  case 8:
    return a.test(Op::IsNan) | b.test(Op::IsNan);
  default:
    return a.test(ops[condition / 8][condition % 8 - 1], b);
  }
}

Value compareIntegers(u32 condition, bool isSigned, Value a, Value b) {
  constexpr Op ops[2][6] = {{Op::ULessThan, Op::IEqual, Op::ULessThanEqual, Op::UGreaterThan,
                             Op::INotEqual, Op::UGreaterThanEqual},
                            {Op::SLessThan, Op::IEqual, Op::SLessThanEqual, Op::SGreaterThan,
                             Op::INotEqual, Op::SGreaterThanEqual}};
  if (condition == 0 || condition == 7) {
    return a.builder->boolean(condition != 0);
  }
  return a.test(ops[isSigned][condition - 1], b);
}

Value compare(Wave& wave) {
  const OpcodeInfo& info = wave.instruction().info();
  const OperandType type = info.src[0];
  const Value a = wave.source(0);
  const Value b = wave.source(1);
  if (!isFloat(type)) {
    return compareIntegers(info.code % 8, type == OperandType::I32 || type == OperandType::I64, a,
                           b);
  }
  if (!isFloat(info.src[1])) {
    wave.unsupported();
  }
  return compareFloats(info.code % 16, a, b);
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
