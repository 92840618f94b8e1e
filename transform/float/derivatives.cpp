#include "transform/float/parts.hpp"
#include "transform/lower/interface.hpp"

namespace gcnspv::floats {
namespace {

using namespace ir;

/// The select by which wave lowering took a word from within the quad, or no value.
Value choiceInQuad(Value x) {
  const bool isChoice = x.op() == Op::Bitcast && x.operand(0).op() == Op::OfOtherLane &&
                        x.operand(0).operand(0).op() == Op::Select;
  return isChoice ? x.operand(0).operand(0) : Value();
}

} // namespace

Value asDerivative(Value difference) {
  const Value later = choiceInQuad(difference.operand(0));
  const Value earlier = later.exists() ? choiceInQuad(difference.operand(1)) : Value();
  if (!earlier.exists() || !earlier.operand(0).is(later.operand(0))) {
    return difference;
  }
  // A pixel is the later one along an axis if its number has that axis's bit.
  const Value isLater = later.operand(0);
  if (isLater.op() != Op::INotEqual || isLater.operand(0).op() != Op::BitwiseAnd) {
    return difference;
  }
  Builder& builder = *difference.builder;
  const u64 bit = isLater.operand(0).operand(1).constant().value_or(0);
  const Value own = later.operand(1);
  // In another block, some of the quad may be missing.
  const auto isNeighbour = [&](Value x) {
    return x.op() == Op::GroupNonUniformQuadSwap && x.operand(1).is(own) &&
           x.operand(2).constant() == bit - 1 && builder.module[x.id].block == builder.block();
  };
  if ((bit != 1 && bit != 2) || !earlier.operand(2).is(own) || !isNeighbour(later.operand(2)) ||
      !isNeighbour(earlier.operand(1))) {
    return difference;
  }
  lower::Interface(builder, gcn::Stage::Pixel).require(SpvCapabilityDerivativeControl);
  return own.as(type::F32).apply(bit == 1 ? Op::DPdxFine : Op::DPdyFine);
}

} // namespace gcnspv::floats
