#include "transform/workarounds/float_guesses.hpp"

#include "gcn/isa/float_format.hpp"

namespace gcnspv {

using ir::Id;
using ir::Op;

u8 FloatGuesses::of(Id id) const {
  if (module_[id].block != ir::BlockId::Interned) {
    return facts_.getOr(id);
  }
  const auto bits = static_cast<u32>(module_.constantBits(id).value_or(0));
  return Number | Chosen | (bits << 1 < gcn::beyondIntegers << 1 ? finite : 0) |
         (bits > largestPlain ? Folded : 0);
}

u8 FloatGuesses::ofChoice(std::span<const Id> arms) const {
  u8 ofAll = Number | finite;
  u8 ofAny = 0;
  for (const Id arm : arms) {
    ofAll &= of(arm);
    ofAny |= of(arm);
  }
  return ofAll | (ofAny & (Chosen | Folded | ((ofAll & Number) != 0 ? HidesNan : 0)));
}

u8 FloatGuesses::ofArithmetic(Op op, std::span<const Id> operands) const {
  u8 ofAll = Number | finite | Chosen;
  u8 ofAny = 0;
  bool hasPlainFactor = false;
  for (const Id operand : operands) {
    ofAll &= of(operand);
    if ((ofAll & (Number | Chosen)) == 0) {
      return 0;
    }
    ofAny |= of(operand);
    hasPlainFactor |= op != Op::GlslFma && module_.constantBits(operand).value_or(0) << 33 != 0;
  }
  const u8 folded = (ofAll & Chosen) != 0 ? Chosen | Folded : 0;
  if ((ofAll & Number) == 0) {
    return folded;
  }
  const bool hasPole =
      op == Op::FDiv || op == Op::GlslInverseSqrt || op == Op::GlslLog2 || op == Op::GlslExp2;
  const bool isFinite = (ofAll & finite) == finite && !hasPole;
  const bool isProduct = op == Op::FMul || op == Op::GlslFma || op == Op::FDiv;
  return folded | Number | (ofAny & HidesNan) | (isFinite ? finite : 0) |
         (isProduct && !isFinite && !hasPlainFactor ? HidesNan : 0);
}

bool FloatGuesses::note(Id id) {
  using enum Op;
  const Op op = module_[id].op;
  const std::span<const Id> operands = module_.operands(id);
  switch (op) {
    // clang-format off
  case ConvertSToF: case ConvertUToF: case GlslNClamp:
    facts_[id] = Number | finite;
    break;
  case Bitcast: case CopyObject:
    facts_[id] = of(operands[0]);
    break;
  case Select: case Phi:
    facts_[id] = ofChoice(operands.subspan(op == Select ? 1 : 0));
    break;
  case FAdd: case FSub: case FMul: case FDiv: case GlslFma: case FNegate: case GlslFAbs:
  case GlslFloor: case GlslCeil: case GlslTrunc: case GlslRoundEven: case GlslFract: case GlslSqrt:
  case GlslInverseSqrt: case GlslExp2: case GlslLog2: case GlslSin: case GlslCos:
    facts_[id] = (of(operands[0]) & (Number | Chosen)) != 0 ? ofArithmetic(op, operands) : 0;
    break;
    // clang-format on
  case GlslNMin:
  case GlslNMax: {
    const u8 ofBoth = of(operands[0]) & of(operands[1]);
    const u8 ofEither = of(operands[0]) | of(operands[1]);
    facts_[id] = (ofEither & (Number | (op == GlslNMin ? BoundedAbove : BoundedBelow))) |
                 (ofBoth & finite) | ((ofBoth & Chosen) != 0 ? Chosen | Folded : 0);
    break;
  }
  default:
    return false;
  }
  return (facts_[id] & HidesNan) != 0;
}

} // namespace gcnspv
