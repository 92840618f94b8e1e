#include "transform/rings/division_estimate.hpp"

#include "transform/float/software_unit.hpp"

namespace gcnspv::rings {
namespace {

using namespace ir;

bool comesFromWholeNumbers(const Module& module, Id value, u32 depth) {
  const Op op = module[value].op;
  if (module.isConstant(value) || op == Op::GuestFromInt) {
    return true;
  }
  bool holds =
      depth != 0 && (op == Op::GuestToInt || op == Op::GuestMul || op == Op::GuestRcpPrecise);
  module.forEachUse(
      value, [&](Id use) { holds = holds && comesFromWholeNumbers(module, use, depth - 1); });
  return holds;
}

std::optional<u64> truncatedReciprocal(u64 bits, int error) {
  constexpr u64 one = 1 << 23;
  const u64 exponent = bits / one;
  if (exponent < 3 || exponent > 251) {
    return std::nullopt;
  }
  return (252 - exponent) * one + 2 * one * one / (one + bits % one) + static_cast<u64>(error);
}

std::optional<u64> computeExactly(const Module& module, Id instruction,
                                  const std::array<u64, 3>& bits) {
  Module scratch;
  Function function;
  function.addBlock();
  Builder builder(scratch, function);
  OperandList operands;
  for (u32 i = 0; i < module[instruction].operandCount; ++i) {
    if (module[instruction].isLiteral(i)) {
      operands.add(Literal(static_cast<u32>(bits.at(i))));
    } else {
      operands.add(builder.constant(module[module.operand(instruction, i)].type, bits.at(i)));
    }
  }
  const floats::FloatOperation operation(
      builder.emit(module[instruction].op, module[instruction].type, operands));
  const Value result = floats::SoftwareUnit(operation.mode).compute(operation);
  return result.exists() ? result.constant() : std::nullopt;
}

} // namespace

bool isStepOfDivision(const Module& module, Id instruction) {
  const Op op = module[instruction].op;
  if (op == Op::CompositeExtract) {
    return module[module.operand(instruction, 0)].op == Op::UMulExtended;
  }
  constexpr u32 longestChain = 4;
  return op == Op::UMulExtended ||
         (has(op, trait::FloatMode) && comesFromWholeNumbers(module, instruction, longestChain));
}

std::optional<u64> evaluateStepOfDivision(const Module& module, Id instruction,
                                          const std::array<u64, 3>& operands, int reciprocalError) {
  switch (module[instruction].op) {
  case Op::UMulExtended:
    return operands[0] * operands[1];
  case Op::CompositeExtract:
    return static_cast<u32>(operands[0] >> 32 * operands[1]);
  case Op::GuestRcpPrecise:
    return truncatedReciprocal(operands[0], reciprocalError);
  default:
    return computeExactly(module, instruction, operands);
  }
}

} // namespace gcnspv::rings
