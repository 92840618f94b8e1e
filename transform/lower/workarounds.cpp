#include "transform/lower/workarounds.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;

Value joinByShifting(Value low, Value high) {
  const Value upper = high.to(Op::UConvert, type::U64) << 32;
  return upper + low.to(Op::UConvert, type::U64);
}

Value roundDouble(Op op, Value x) {
  // From here on doubles are whole, so adding it rounds.
  constexpr double firstWhole = 0x1p52;
  const Value magnitude = x.apply(Op::GlslFAbs);
  const Value rounded =
      op == Op::GlslTrunc
          ? magnitude.apply(Op::GlslFloor)
          : (magnitude < firstWhole).select(magnitude + firstWhole - firstWhole, magnitude);
  const Value sign = x.high() & 1U << 31;
  return joinByShifting(rounded.low(), rounded.high() | sign);
}

/// The driver splits these into words, and casts them together again.
bool isWideLogicWithConstant(Value value) {
  const Op op = value.op();
  return (op == Op::BitwiseAnd || op == Op::BitwiseOr || op == Op::BitwiseXor) &&
         value.type() == type::U64 && value.operand(1).constant();
}

/// The bits of the result, or nothing if the instruction may stay.
Value substituteFor(Value value, const DeviceProfile& device) {
  if (device.avoidWideCasts && value.op() == Op::Pack64) {
    return joinByShifting(value.operand(0), value.operand(1));
  }
  if (device.avoidWideCasts && isWideLogicWithConstant(value)) {
    const Value low = value.operand(0).low().apply(value.op(), value.operand(1).low());
    return joinByShifting(low, value.operand(0).high().apply(value.op(), value.operand(1).high()));
  }
  const bool rounds = value.op() == Op::GlslTrunc || value.op() == Op::GlslRoundEven;
  if (device.avoidRoundingDoubles && rounds && value.type() == type::F64) {
    return roundDouble(value.op(), value.operand(0));
  }
  return {};
}

} // namespace

void avoidFaultyOperations(Context& context) {
  const DeviceProfile& device = context.options.device;
  if (!device.avoidWideCasts && !device.avoidRoundingDoubles) {
    return;
  }
  Function& function = context.builder.function;
  Module& module = context.module;
  Builder builder(module, function);
  for (const BlockId block : function.layout) {
    builder.setBlock(block);
    for (const Id id : std::exchange(function[block].body, {})) {
      builder.origin = module[id].origin;
      if (const Value bits = substituteFor(builder.value(id), device); bits.exists()) {
        module[id].op = bits.type() == module[id].type ? Op::CopyObject : Op::Bitcast;
        module.setOperands(id, OperandList{bits});
      }
      function[block].body.push_back(id);
    }
  }
}

} // namespace gcnspv::lower
