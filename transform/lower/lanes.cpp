#include "transform/lower/lanes.hpp"

#include "gcn/guest_operations.hpp"

namespace gcnspv::lower {

using namespace ir;
using gcn::Stage;

Lanes::Lanes(Context& context, const Shapes& shapes, const WaveChoice& choice)
    : context_(context), builder_(context.builder), module_(context.module), shapes_(shapes),
      choice_(choice), packing_(context), firstView_(context.module.idCount()) {}

Vec<Value> Lanes::inEachCopy(auto perLane) {
  Vec<Value> results;
  const u32 resume = context_.copy;
  for (context_.copy = 0; context_.copy < context_.layout.copies; ++context_.copy) {
    results.push_back(perLane());
  }
  context_.copy = resume;
  return results;
}

Value Lanes::subgroup(Op op, SpvCapability capability, Id type, Operand first, Value second) {
  if (context_.layout.hasOneLane) {
    const Value own = builder_.value(first.word);
    const Value zero = builder_.word(0);
    return op == Op::GroupNonUniformBallot       ? builder_.vector({asWord(own), zero, zero, zero})
           : op == Op::GroupNonUniformShuffleXor ? zero
                                                 : own;
  }
  context_.interface.require(SpvCapabilityGroupNonUniform);
  context_.interface.require(capability);
  OperandList operands{builder_.word(SpvScopeSubgroup), first};
  if (second.exists()) {
    operands.add(second);
  }
  return builder_.emit(op, type, operands);
}

Value Lanes::bitOf(Id mask) {
  if (const auto bits = module_.constantBits(mask)) {
    return shapes_.bitsDiffer(mask)
               ? builder_.inEntryBlock([&] { return pickBit(builder_.value(mask)); })
               : builder_.boolean(*bits != 0);
  }
  if (isPacked(mask)) {
    return module_[mask].op == Op::Ballot ? context_.operand(mask, 0)
                                          : packing_.currentBit(packedView(mask));
  }
  const u32 copy = shapes_.bitsDiffer(mask) ? context_.copy : 0;
  return context_.withWhatIsKnown(builder_.value(views_[firstView_[mask] + copy]));
}

Value Lanes::packedView(Id mask) {
  if (!shapes_.bitsDiffer(mask)) {
    return bitOf(mask).select(builder_.word(~0U), 0);
  }
  return module_.constantBits(mask)
             ? builder_.inEntryBlock([&] { return packing_.packMask(builder_.value(mask)); })
             : builder_.value(views_[firstView_[mask]]);
}

Value Lanes::viewFor(Id user, Id operand) {
  return isPacked(user) ? packedView(operand) : bitOf(operand);
}

void Lanes::defineView(Id mask, Value view) {
  if (context_.copy == 0) {
    firstView_[mask] = static_cast<u32>(views_.size());
  }
  views_.push_back(view.id);
}

Value Lanes::viewOfEach(Id mask, auto bitOfLane) {
  return isPacked(mask) ? packing_.pack(inEachCopy(bitOfLane)) : bitOfLane();
}

Value Lanes::computeView(Id mask) {
  if (shapes_.isOpaque(mask)) {
    const Value value = context_.lowered(mask);
    return isPacked(mask) ? packing_.packMask(value) : pickBit(value);
  }
  const auto view = [&](u32 index) { return viewFor(mask, module_.operand(mask, index)); };
  const auto combine = [&](Op onBools) {
    const Value first = view(0);
    return first.apply(isPacked(mask) ? module_[mask].op : onBools, view(1));
  };
  switch (module_[mask].op) {
  case Op::BitwiseAnd:
    return combine(Op::LogicalAnd);
  case Op::BitwiseOr:
    return combine(Op::LogicalOr);
  case Op::BitwiseXor:
    return combine(Op::LogicalNotEqual);
  case Op::Not:
    return isPacked(mask) ? ~view(0) : !view(0);
  case Op::Select:
    return context_.operand(mask, 0).selectLazily([&] { return view(1); }, [&] { return view(2); });
  case Op::Ballot:
    return viewOfEach(mask, [&] { return context_.operand(mask, 0); });
  case Op::WholeQuads:
    // The lane proof shows that an idle lane may as well run, and its quad may need it to.
    return choice_.model == WaveModel::Lane ? builder_.boolean(true) : anyInQuad(view(0));
  default:
    return viewOfEach(mask, [&] { return isLaunched(); });
  }
}

Value Lanes::pickBit(Value mask) {
  const Value lane = context_.laneId();
  const WaveLayout& layout = context_.layout;
  if (layout.copies == 1 && context_.options.device.int64) {
    return ((mask >> lane).low() & 1) != 0;
  }
  const Value inLowHalf =
      layout.copies > 1 ? builder_.boolean(context_.copy * layout.subgroupSize < 32) : lane < 32;
  const Value half =
      inLowHalf.selectLazily([&] { return mask.low(); }, [&] { return mask.high(); });
  return (half >> (lane & 31) & 1) != 0;
}

Value Lanes::isLaunched() {
  if (choice_.model == WaveModel::Folded) {
    const u32 threads = context_.shader.threadsPerWorkgroup();
    const u32 firstLane = context_.copy * context_.layout.subgroupSize;
    const u32 inLastWave = threads % gcn::waveSize;
    if (firstLane + context_.layout.subgroupSize <= inLastWave) {
      return builder_.boolean(true);
    }
    return firstLane >= threads ? builder_.boolean(false) : context_.threadIndex() < threads;
  }
  if (choice_.model == WaveModel::Partial && context_.shader.stage == Stage::Pixel) {
    return !context_.interface.builtIn(SpvBuiltInHelperInvocation, type::Bool);
  }
  return builder_.boolean(true);
}

Value Lanes::anyInQuad(Value view) {
  if (view.constant()) {
    return view;
  }
  Value found = view.type() == type::Bool ? asWord(view) : view;
  for (u32 direction = 0; direction < 2; ++direction) {
    // Only the quad operations are sure to include helper invocations.
    found = found | (context_.shader.stage == Stage::Pixel
                         ? subgroup(Op::GroupNonUniformQuadSwap, SpvCapabilityGroupNonUniformQuad,
                                    type::U32, found, builder_.word(direction))
                         : swapped(found, 1U << direction));
  }
  return view.type() == type::Bool ? found != 0 : found;
}

Value Lanes::any(Id instruction) {
  const Id mask = module_.operand(instruction, 0);
  if (!shapes_.comesFromLanes(mask)) {
    if (!shapes_.bitsDiffer(mask)) {
      return bitOf(mask);
    }
    const Value bits = context_.lowered(mask);
    const Value low = bits.low();
    return (low | bits.high()) != 0;
  }
  if (choice_.model == WaveModel::Lane) {
    if (choice_.ignoresOwnBit[instruction] == 0) {
      return bitOf(mask);
    }
    Value uniform = builder_.boolean(true);
    shapes_.withoutUniformFactors(mask, [&](Id factor) { uniform = bitOf(factor) & uniform; });
    return uniform;
  }
  Value inInvocation = builder_.boolean(false);
  if (isPacked(mask)) {
    inInvocation = packing_.anyBit(packedView(mask));
  } else {
    for (const Value bit : inEachCopy([&] { return bitOf(mask); })) {
      inInvocation = inInvocation | bit;
    }
  }
  if (context_.shader.stage == Stage::Pixel) {
    inInvocation = anyInQuad(inInvocation); // A helper invocation may have no vote of its own.
  }
  return inInvocation.constant()
             ? inInvocation
             : subgroup(Op::GroupNonUniformAny, SpvCapabilityGroupNonUniformVote, type::Bool,
                        inInvocation);
}

Value Lanes::steering(Value condition) {
  return choice_.branchesByVote && !condition.constant()
             ? subgroup(Op::GroupNonUniformAny, SpvCapabilityGroupNonUniformVote, type::Bool,
                        condition)
             : condition;
}

Value Lanes::ballot(auto bitOfLane) {
  const Id words = context_.module.vectorType(type::U32, 4);
  const Vec<Value> votes = inEachCopy([&] {
    const Value bit = bitOfLane();
    return bit.id == constantFalse ? Value()
                                   : subgroup(Op::GroupNonUniformBallot,
                                              SpvCapabilityGroupNonUniformBallot, words, bit);
  });
  std::array halves{builder_.word(0), builder_.word(0)};
  for (u32 copy = 0; copy < votes.size(); ++copy) {
    const u32 firstLane = copy * context_.layout.subgroupSize;
    if (votes[copy].exists()) {
      Value& half = halves[firstLane / 32];
      half = half | votes[copy].component(0) << firstLane % 32;
      if (votes.size() == 1) {
        halves[1] = votes[copy].component(1);
      }
    }
  }
  return pack64(halves[0], halves[1]);
}

Value Lanes::valueFromView(Id mask) {
  if (!isPacked(mask)) {
    return ballot([&] { return bitOf(mask); });
  }
  const auto gather = [&](u32 half) {
    return subgroup(Op::GroupNonUniformBitwiseOr, SpvCapabilityGroupNonUniformArithmetic, type::U32,
                    Literal(SpvGroupOperationReduce), packing_.shareOfHalf(packedView(mask), half));
  };
  const Value low = gather(0);
  return pack64(low, gather(1));
}

Value Lanes::readLane(Id value, Value lane) {
  const u32 size = context_.layout.subgroupSize;
  const Vec<Value> copies = inEachCopy([&] { return context_.lowered(value); });
  const Value wantedCopy = lane >> std::countr_zero(size);
  Value held = copies[0];
  for (u32 copy = 1; copy < copies.size(); ++copy) {
    held = (wantedCopy == copy).select(copies[copy], held);
  }
  return subgroup(Op::GroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffle, type::U32, held,
                  size == gcn::waveSize ? lane : lane & (size - 1));
}

Value Lanes::readFirstLane(Id value, Id mask) {
  if (!shapes_.bitsDiffer(mask) && choice_.model == WaveModel::Folded) {
    return readLane(value, builder_.word(0));
  }
  const Value bits = valueFromView(mask);
  // "No bit" is -1 in each half. An empty mask means lane 0.
  const Value inLow = bits.low().apply(Op::GlslFindILsb);
  const Value first = inLow.apply(Op::GlslUMin, bits.high().apply(Op::GlslFindILsb) | 32);
  return readLane(value, first.apply(Op::GlslSMax, first.like(0)));
}

Value Lanes::swizzle(Id value, u32 pattern) {
  if (!shapes_.varies(value)) {
    return context_.lowered(value);
  }
  if (swizzlesQuads(pattern)) {
    return swizzleQuad(context_.lowered(value), pattern);
  }
  if (const u32 width = gcn::lane_rotation::width.of(pattern); width != 0) {
    return rotate(value, width, gcn::lane_rotation::distance.of(pattern));
  }
  // Each bit of the source lane follows from the same bit of this one, so the copy is a constant.
  const auto sourceOf = [&](auto lane) {
    return ((lane & (32 | (pattern & 31))) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31);
  };
  const u32 size = context_.layout.subgroupSize;
  const Value held =
      inEachCopy([&] { return context_.lowered(value); })[sourceOf(context_.copy * size) / size];
  const u32 kept = (sourceOf(0U) ^ sourceOf(~0U)) & (size - 1);
  const u32 flipped = sourceOf(0U) & kept;
  const u32 fixed = ~kept & (size - 1);
  if (!prefersSwaps(std::popcount(fixed) + (flipped != 0 ? 1 : 0))) {
    return subgroup(Op::GroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffle, type::U32,
                    held, sourceOf(context_.subgroupInvocation()) & (size - 1));
  }
  Value result = swapped(held, flipped);
  for (u32 left = fixed; left != 0; left &= left - 1) {
    const u32 bit = left & (0 - left);
    const Value isSource = (context_.subgroupInvocation() & bit) == (sourceOf(0U) & bit);
    result = isSource.select(result, swapped(result, bit));
  }
  return result;
}

Value Lanes::rotate(Id value, u32 width, u32 distance) {
  const u32 size = context_.layout.subgroupSize;
  const Vec<Value> copies = inEachCopy([&] { return context_.lowered(value); });
  const auto copyAt = [&](u32 offset) {
    const u32 first = context_.copy * size;
    return copies[((first & ~(width - 1)) | (first + offset) % width) / size];
  };
  const u32 span = std::min(size, width);
  const u32 step = distance % span;
  if (step == 0) {
    return copyAt(distance);
  }
  // The invocations below `step` are read by those that wrap round, and offer them the next copy.
  const Value invocation = context_.subgroupInvocation();
  const Value offered = (invocation < step).select(copyAt(distance + size), copyAt(distance));
  const Value group = invocation & (size - span);
  return subgroup(Op::GroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffle, type::U32,
                  offered, group | ((invocation + step) & (span - 1)));
}

/// Devices with subgroups of 64 swap lanes at a constant distance in one instruction, and take many
/// for any other shuffle. Swaps go by way of other lanes, so all must be there.
bool Lanes::prefersSwaps(int swaps) const {
  return choice_.model == WaveModel::Folded &&
         (swaps <= 2 || context_.layout.subgroupSize == gcn::waveSize);
}

Value Lanes::swapped(Value value, u32 distance) {
  return distance == 0
             ? value
             : subgroup(Op::GroupNonUniformShuffleXor, SpvCapabilityGroupNonUniformShuffle,
                        type::U32, value, builder_.word(distance));
}

Value Lanes::swizzleQuad(Value value, u32 pattern) {
  const Value invocation = context_.subgroupInvocation();
  const Value source = builder_.word(pattern & 0xff) >> ((invocation & 3) << 1) & 3;
  u32 distances = 0;
  for (u32 lane = 0; lane < 4; ++lane) {
    distances |= 1U << ((pattern >> 2 * lane & 3) ^ lane);
  }
  if (prefersSwaps(std::popcount(distances >> 1))) {
    Value result;
    for (; distances != 0; distances &= distances - 1) {
      const auto distance = static_cast<u32>(std::countr_zero(distances));
      const Value other = swapped(value, distance);
      result =
          result.exists() ? ((source ^ (invocation & 3)) == distance).select(other, result) : other;
    }
    return result;
  }
  if (context_.shader.stage != Stage::Pixel) {
    return subgroup(Op::GroupNonUniformShuffle, SpvCapabilityGroupNonUniformShuffle, type::U32,
                    value, source | (invocation & ~3U));
  }
  Value result;
  for (u32 lane = 0; lane < 4; ++lane) {
    const auto readsIt = [&](u32 reader) { return (pattern >> 2 * reader & 3) == lane; };
    if (std::ranges::any_of(std::array{0U, 1U, 2U, 3U}, readsIt)) {
      const Value fetched =
          subgroup(Op::GroupNonUniformQuadBroadcast, SpvCapabilityGroupNonUniformQuad, type::U32,
                   value, builder_.word(lane));
      result = result.exists() ? (source == lane).select(fetched, result) : fetched;
    }
  }
  return result;
}

Value Lanes::lower(Id instruction) {
  const auto lifted = [&](u32 index) { return module_.operand(instruction, index); };
  const auto operand = [&](u32 index) { return context_.operand(instruction, index); };
  switch (module_[instruction].op) {
  case Op::LaunchMask:
    return ballot([&] { return isLaunched(); });
  case Op::Ballot:
    return shapes_.varies(lifted(0)) ? ballot([&] { return operand(0); })
                                     : operand(0).select(builder_.constant(type::U64, ~u64{0}), 0);
  case Op::WholeQuads: {
    const Value pairs = operand(0) | operand(0) >> 1;
    return ((pairs | pairs >> 2) & 0x1111111111111111) * 15;
  }
  case Op::LaneBit:
    return bitOf(lifted(0));
  case Op::AnyBit:
    return any(instruction);
  case Op::ReadLane:
    return shapes_.varies(lifted(0)) ? readLane(lifted(0), operand(1)) : operand(0);
  case Op::ReadFirstLane:
    return shapes_.varies(lifted(0)) ? readFirstLane(lifted(0), lifted(1)) : operand(0);
  case Op::WriteLane:
    return (context_.laneId() == operand(2)).select(operand(1), operand(0));
  case Op::Swizzle:
    return swizzle(lifted(0), module_.literal(instruction, 1));
  default:
    return context_.laneId();
  }
}

} // namespace gcnspv::lower
