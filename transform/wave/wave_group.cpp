#include "transform/wave/wave_group.hpp"

namespace gcnspv {

using namespace ir;

namespace {

/// `lanes` has a bit for each of a quad. A row or a column is one bit of the number.
Value isAmongInQuad(Value invocation, u32 lanes) {
  for (const auto& [bit, withBit] : {std::pair(1U, 0b1010U), {2U, 0b1100U}}) {
    if (lanes == withBit || lanes == (withBit ^ 0b1111)) {
      const Value hasBit = (invocation & bit) != 0;
      return lanes == withBit ? hasBit : !hasBit;
    }
  }
  return (invocation.like(lanes) >> (invocation & 3) & 1) != 0;
}

} // namespace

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

Value WaveGroup::reduce(Op inSubgroup, Value word) {
  return emit(inSubgroup, SpvCapabilityGroupNonUniformArithmetic, type::U32,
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
  // For each source and each distance, a bit for each lane that takes it.
  std::array<u32, 4> bySource{};
  std::array<u32, 4> byDistance{};
  for (u32 lane = 0; lane < 4; ++lane) {
    bySource[choices >> 2 * lane & 3] |= 1U << lane;
    byDistance[(choices >> 2 * lane & 3) ^ lane] |= 1U << lane;
  }
  const auto pickAmong = [&](const std::array<u32, 4>& takers, auto fetch) {
    Value result;
    for (u32 way = 0; way < 4; ++way) {
      if (takers[way] != 0) {
        const Value other = fetch(way);
        result =
            result.exists() ? isAmongInQuad(invocation, takers[way]).select(other, result) : other;
      }
    }
    return result;
  };
  if (prefersSwaps(3 -
                   static_cast<int>(std::count(byDistance.begin() + 1, byDistance.end(), 0U)))) {
    return pickAmong(byDistance, [&](u32 distance) { return swapped(word, distance); });
  }
  if (isQuad()) {
    return pickAmong(bySource, [&](u32 lane) { return quadBroadcast(word, lane); });
  }
  const Value source = builder_.word(choices) >> ((invocation & 3) << 1) & 3;
  return shuffle(word, source | (invocation & ~3U));
}

} // namespace gcnspv
