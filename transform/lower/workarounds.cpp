#include "transform/lower/workarounds.hpp"

#include "transform/lower/substitute.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;

Value joinByShifting(Value low, Value high) {
  const Value upper = high.to(Op::UConvert, type::U64) << 32;
  return upper + low.to(Op::UConvert, type::U64);
}

/// Right but for the sign of the result.
Value roundedWithoutSign(Op op, Value x) {
  if (op == Op::GlslFloor || op == Op::GlslCeil) {
    return x.apply(op);
  }
  const Value magnitude = x.apply(Op::GlslFAbs);
  if (op == Op::GlslTrunc) {
    return magnitude.apply(Op::GlslFloor);
  }
  // From here on numbers are whole, so adding it rounds.
  const double firstWhole = x.type() == type::F64 ? 0x1p52 : 0x1p23;
  return (magnitude < firstWhole).select(magnitude + firstWhole - firstWhole, magnitude);
}

Value roundedBits(Op op, Value x) {
  constexpr u32 signBit = 1U << 31;
  const Value rounded = roundedWithoutSign(op, x);
  if (x.type() == type::F64) {
    return joinByShifting(rounded.low(), rounded.high() | (x.high() & signBit));
  }
  return rounded.as(type::U32) | (x.as(type::U32) & signBit);
}

bool isFaultyRounding(Op op, Id scalar, const DeviceProfile& device) {
  const bool isSymmetric = op == Op::GlslTrunc || op == Op::GlslRoundEven;
  if (scalar == type::F64) {
    return device.avoidRoundingDoubles && isSymmetric;
  }
  return device.avoidRoundingSingles && (isSymmetric || op == Op::GlslFloor || op == Op::GlslCeil);
}

/// As `substituteFor`, for the roundings of a scalar or a vector.
Value substituteForRounding(Value value, const DeviceProfile& device) {
  const Module& module = value.builder->module;
  const Id type = value.type();
  const bool isVector = type != Id::None && module[type].op == Op::TypeVector;
  if (!isFaultyRounding(value.op(), isVector ? module.operand(type, 0) : type, device)) {
    return {};
  }
  if (!isVector) {
    return roundedBits(value.op(), value.operand(0));
  }
  std::array<Value, 4> components;
  const u32 count = module.literal(type, 1);
  for (u32 i = 0; i < count; ++i) {
    const Value x = value.operand(0).component(i);
    components[i] = roundedBits(value.op(), x).as(x.type());
  }
  return value.builder->vector(std::span(components).first(count));
}

/// The driver splits these into words, and casts them together again.
bool isWideLogicWithConstant(Value value) {
  const Op op = value.op();
  return (op == Op::BitwiseAnd || op == Op::BitwiseOr || op == Op::BitwiseXor) &&
         value.type() == type::U64 && value.operand(1).constant();
}

bool isWide(Id type) {
  return type == type::F64 || type == type::U64;
}

/// Whether a select or a phi takes only constants, among them a one and the zero of the other sign.
bool choosesOneOrOppositeZero(const Module& module, Id id) {
  const Id type = module[id].type;
  const u64 one = isWide(type) ? std::bit_cast<u64>(1.0) : std::bit_cast<u32>(1.0F);
  const u64 sign = u64{1} << (isWide(type) ? 63 : 31);
  const auto choices = module.operands(id).subspan(module[id].op == Op::Select ? 1 : 0);
  const auto bitsOf = [&](Id choice) { return module.constantBits(choice); };
  const auto has = [&](u64 bits) {
    return std::ranges::any_of(choices, [&](Id choice) { return bitsOf(choice) == bits; });
  };
  return std::ranges::all_of(choices, [&](Id choice) { return bitsOf(choice).has_value(); }) &&
         ((has(one) && has(sign)) || (has(one | sign) && has(0)));
}

/// Done to the constants and again to what is chosen, it hides the choice from the driver.
Value withLastBitFlipped(Value value) {
  return value.as(isWide(value.type()) ? type::U64 : type::U32) ^ 1;
}

void disguisePhis(Module& module, Function& function) {
  Builder builder(module, function);
  for (const BlockId block : function.layout) {
    for (const Id id : Vec<Id>(function[block].phis)) {
      if (!choosesOneOrOppositeZero(module, id)) {
        continue;
      }
      builder.origin = module[id].origin;
      builder.setBlock(block);
      Vec<Id> choices(module.operands(id).begin(), module.operands(id).end());
      for (Id& choice : choices) {
        choice = withLastBitFlipped(builder.value(choice)).id;
      }
      const Value disguised = builder.phi(block, module[choices[0]].type);
      module.setOperands(disguised.id, Operands{choices});
      const Vec<Id> rest = std::exchange(function[block].body, {});
      replaceByCopy(module, id, withLastBitFlipped(disguised));
      std::erase(function[block].phis, id);
      function[block].body.push_back(id);
      function[block].body.insert(function[block].body.end(), rest.begin(), rest.end());
    }
  }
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
  if (device.avoidSignedZeroChoices && value.op() == Op::Select &&
      choosesOneOrOppositeZero(value.builder->module, value.id)) {
    const Value onTrue = withLastBitFlipped(value.operand(1));
    return withLastBitFlipped(
        value.operand(0).select(onTrue, withLastBitFlipped(value.operand(2))));
  }
  return substituteForRounding(value, device);
}

} // namespace

void avoidFaultyOperations(Context& context) {
  const DeviceProfile& device = context.options.device;
  if (!device.avoidWideCasts && !device.avoidRoundingSingles && !device.avoidRoundingDoubles &&
      !device.avoidSignedZeroChoices) {
    return;
  }
  if (device.avoidSignedZeroChoices) {
    disguisePhis(context.module, context.builder.function);
  }
  substitute(
      context.module, context.builder.function, [](Id /*id*/) { return true; },
      [&](Value value) { return substituteFor(value, device); });
}

} // namespace gcnspv::lower
