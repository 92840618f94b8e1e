#include "transform/wave/wave_group.hpp"

namespace gcnspv {

using namespace ir;

Value WaveGroup::emit(Op op, SpvCapability capability, Id type, Operand first, Value second) {
  if (!isPatch()) {
    interface_.require(SpvCapabilityGroupNonUniform);
    interface_.require(capability);
  }
  OperandList operands{builder_.word(SpvScopeSubgroup), first};
  if (second.exists()) {
    operands.add(second);
  }
  return builder_.emit(op, type, operands);
}

Value WaveGroup::any(Value truth) {
  if (truth.constant() || isAlone()) {
    return truth;
  }
  if (isPatch()) {
    return ballot(truth)[0] != 0;
  }
  return isQuad()
             ? anyInQuad(truth)
             : emit(Op::GroupNonUniformAny, SpvCapabilityGroupNonUniformVote, type::Bool, truth);
}

Value WaveGroup::anyInQuad(Value truth) {
  if (truth.constant()) {
    return truth;
  }
  Value found = truth.type() == type::Bool ? asWord(truth) : truth;
  for (const u32 distance : {1, 2}) {
    found = found | swapped(found, distance);
  }
  return truth.type() == type::Bool ? found != 0 : found;
}

std::array<Value, 2> WaveGroup::ballot(Value truth) {
  const Value zero = builder_.word(0);
  if (truth.id == constantFalse || isAlone()) {
    return {asWord(truth), zero};
  }
  if (isQuad()) {
    return {truth.constant() ? builder_.word(0b1111)
                             : anyInQuad(asWord(truth) << ids_.invocation()),
            zero};
  }
  if (isPatch() && truth.constant()) {
    return {builder_.word(static_cast<u32>(allOnes(layout_.patchThreads))), zero};
  }
  const Value votes = emit(Op::GroupNonUniformBallot, SpvCapabilityGroupNonUniformBallot,
                           builder_.module.vectorType(type::U32, 4), truth);
  const Value low = votes.component(0);
  return {low, layout_.copies == 1 && !isPatch() ? votes.component(1) : zero};
}

Value WaveGroup::bitwiseOr(Value word) {
  return emit(Op::GroupNonUniformBitwiseOr, SpvCapabilityGroupNonUniformArithmetic, type::U32,
              Literal(SpvGroupOperationReduce), word);
}

Value WaveGroup::quadBroadcast(Value word, u32 source) {
  return emit(Op::GroupNonUniformQuadBroadcast, SpvCapabilityGroupNonUniformQuad, type::U32, word,
              builder_.word(source));
}

Value WaveGroup::shuffle(Value word, Value source) {
  if (word.constant() || isAlone()) {
    return word;
  }
  if (!isQuad()) {
    return emit(Op::GroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffle, type::U32, word,
                source);
  }
  if (const auto known = source.constant()) {
    return quadBroadcast(word, static_cast<u32>(*known));
  }
  // A broadcast's source must be the same in the whole subgroup.
  const Value distance = source ^ ids_.invocation();
  Value result = word;
  for (u32 each = 1; each < 4; ++each) {
    const Value other = swapped(word, each);
    result = (distance == each).select(other, result);
  }
  return result;
}

Value WaveGroup::swapped(Value word, u32 distance) {
  if (distance == 0 || word.constant()) {
    return word;
  }
  if (isPatch()) {
    return shuffle(word, ids_.invocation() ^ distance);
  }
  return isQuad() ? emit(Op::GroupNonUniformQuadSwap, SpvCapabilityGroupNonUniformQuad, type::U32,
                         word, builder_.word(distance - 1))
                  : emit(Op::GroupNonUniformShuffleXor, SpvCapabilityGroupNonUniformShuffle,
                         type::U32, word, builder_.word(distance));
}

/// Devices with subgroups of 64 swap lanes at a constant distance in one instruction, and take many
/// for any other shuffle. Swaps go by way of other lanes, so all must be there.
bool WaveGroup::prefersSwaps(int swaps) const {
  if (layout_.model != WaveModel::Folded) {
    return isQuad() && swaps <= 1;
  }
  return swaps <= 2 || layout_.subgroupSize == gcn::waveSize;
}

Value WaveGroup::permuteQuads(Value word, u32 choices) {
  if (word.constant()) {
    return word;
  }
  const Value invocation = ids_.invocation();
  const Value source = builder_.word(choices) >> ((invocation & 3) << 1) & 3;
  u32 sources = 0;
  u32 distances = 0;
  for (u32 lane = 0; lane < 4; ++lane) {
    sources |= 1U << (choices >> 2 * lane & 3);
    distances |= 1U << ((choices >> 2 * lane & 3) ^ lane);
  }
  const auto pickAmong = [&](u32 ways, Value way, auto fetch) {
    Value result;
    for (; ways != 0; ways &= ways - 1) {
      const auto each = static_cast<u32>(std::countr_zero(ways));
      const Value other = fetch(each);
      result = result.exists() ? (way == each).select(other, result) : other;
    }
    return result;
  };
  if (prefersSwaps(std::popcount(distances >> 1))) {
    return pickAmong(distances, source ^ (invocation & 3),
                     [&](u32 distance) { return swapped(word, distance); });
  }
  return isQuad() ? pickAmong(sources, source, [&](u32 lane) { return quadBroadcast(word, lane); })
                  : shuffle(word, source | (invocation & ~3U));
}

} // namespace gcnspv
