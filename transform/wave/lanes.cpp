#include "transform/wave/lanes.hpp"

#include "gcn/guest_operations.hpp"

namespace gcnspv {

using namespace ir;
using gcn::Stage;

Lanes::Lanes(Builder& builder, LaneValues& values, const Uniformity& uniformity,
             const WaveChoice& choice, const WaveLayout& layout, const gcn::Shader& shader,
             bool hasInt64)
    : builder_(builder), values_(values), module_(builder.module), uniformity_(uniformity),
      choice_(choice), layout_(layout), shader_(shader), hasInt64_(hasInt64),
      ids_(builder, shader, layout), packing_(builder, ids_, layout),
      group_(builder, ids_, layout, shader.stage), firstView_(builder.module.idCount()) {}

Vec<Value> Lanes::inEachCopy(auto perLane) {
  Vec<Value> results;
  const u32 resume = values_.copy;
  for (values_.copy = 0; values_.copy < layout_.copies; ++values_.copy) {
    results.push_back(perLane());
  }
  values_.copy = resume;
  return results;
}

Value Lanes::bitOf(Id mask) {
  if (const auto bits = module_.constantBits(mask)) {
    const u32 size = layout_.subgroupSize;
    const u64 all = ~u64{0} >> (gcn::waveSize - size);
    const u64 ofCopy = *bits >> values_.copy * size & all;
    return ofCopy == 0 || ofCopy == all
               ? builder_.boolean(ofCopy != 0)
               : builder_.inEntryBlock([&] { return pickBit(builder_.value(mask)); });
  }
  if (isPacked(mask)) {
    return module_[mask].op == Op::Ballot ? values_.operand(mask, 0)
                                          : packing_.bitOfCopy(packedView(mask), values_.copy);
  }
  const u32 copy = uniformity_.bitsDiffer(mask) ? values_.copy : 0;
  return values_.withWhatIsKnown(builder_.value(views_[firstView_[mask] + copy]));
}

Value Lanes::packedView(Id mask) {
  if (!uniformity_.bitsDiffer(mask)) {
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
  if (values_.copy == 0) {
    firstView_[mask] = static_cast<u32>(views_.size());
  }
  views_.push_back(view.id);
}

Value Lanes::viewOfEach(Id mask, auto bitOfLane) {
  return isPacked(mask) ? packing_.pack(inEachCopy(bitOfLane)) : bitOfLane();
}

Value Lanes::computeView(Id mask) {
  if (uniformity_.isOpaque(mask)) {
    const Value value = values_.of(mask);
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
    return values_.operand(mask, 0).selectLazily([&] { return view(1); }, [&] { return view(2); });
  case Op::Ballot:
    return viewOfEach(mask, [&] { return values_.operand(mask, 0); });
  case Op::WholeQuads:
    return wholeQuadsView(mask);
  default:
    return viewOfEach(mask, [&] { return isLaunched(); });
  }
}

Value Lanes::pickBit(Value mask) {
  const Value lane = ids_.lane(values_.copy);
  if (layout_.subgroupSize == gcn::waveSize && hasInt64_) {
    return ((mask >> lane).low() & 1) != 0;
  }
  const Value inLowHalf = layout_.subgroupSize < gcn::waveSize
                              ? builder_.boolean(values_.copy * layout_.subgroupSize < 32)
                              : lane < 32;
  const Value half =
      inLowHalf.selectLazily([&] { return mask.low(); }, [&] { return mask.high(); });
  return (half >> (lane & 31) & 1) != 0;
}

Value Lanes::isLaunched() {
  if (choice_.model == WaveModel::Folded) {
    const u32 threads = shader_.threadsPerWorkgroup();
    const u32 firstLane = values_.copy * layout_.subgroupSize;
    const u32 inLastWave = threads % gcn::waveSize;
    if (firstLane + layout_.subgroupSize <= inLastWave) {
      return builder_.boolean(true);
    }
    return firstLane >= threads ? builder_.boolean(false)
                                : ids_.threadIndex(values_.copy) < threads;
  }
  if (choice_.model == WaveModel::Partial && shader_.stage == Stage::Pixel) {
    return !ids_.isHelper();
  }
  return builder_.boolean(true);
}

Value Lanes::wholeQuadsView(Id mask) {
  const Id source = module_.operand(mask, 0);
  // The lane proof shows that an idle lane may as well run, and its quad may need it to. And a quad
  // that has invocations has a thread.
  if (choice_.model == WaveModel::Lane ||
      (layout_.hasAbsentLanes && values_.copy == 0 && module_[source].op == Op::LaunchMask)) {
    return builder_.boolean(true);
  }
  if (layout_.subgroupSize > 1) {
    return group_.anyInQuad(viewFor(mask, source));
  }
  const Vec<Value> bits = inEachCopy([&] { return bitOf(source); });
  Value found = builder_.boolean(false);
  for (u32 lane = values_.copy & ~3U; lane <= (values_.copy | 3) && lane < bits.size(); ++lane) {
    found = found | bits[lane];
  }
  return found;
}

Value Lanes::any(Id instruction) {
  const Id mask = module_.operand(instruction, 0);
  if (!uniformity_.comesFromLanes(mask)) {
    if (!uniformity_.bitsDiffer(mask)) {
      return bitOf(mask);
    }
    const Value bits = values_.of(mask);
    const Value low = bits.low();
    return (low | bits.high()) != 0;
  }
  if (choice_.model == WaveModel::Lane) {
    if (choice_.ignoresOwnBit[instruction] == 0) {
      return bitOf(mask);
    }
    return bitIfSetIn(mask, uniformity_.withoutUniformFactors(mask));
  }
  Value inInvocation = builder_.boolean(false);
  if (isPacked(mask)) {
    inInvocation = packing_.anyBit(packedView(mask));
  } else {
    for (const Value bit : inEachCopy([&] { return bitOf(mask); })) {
      inInvocation = inInvocation | bit;
    }
  }
  return group_.any(inInvocation);
}

/// The bit of `mask` in a lane that is in `base`, from which it differs by uniform factors.
Value Lanes::bitIfSetIn(Id mask, Id base) {
  if (mask == base || !uniformity_.bitsDiffer(mask)) {
    return mask == base ? builder_.boolean(true) : bitOf(mask);
  }
  const Op op = module_[mask].op;
  const Value a = bitIfSetIn(module_.operand(mask, 0), base);
  if (op == Op::Not) {
    return !a;
  }
  const Value b = bitIfSetIn(module_.operand(mask, 1), base);
  return op == Op::BitwiseAnd  ? a & b
         : op == Op::BitwiseOr ? a | b
                               : a.apply(Op::LogicalNotEqual, b);
}

Value Lanes::branchCondition(Value condition) {
  return choice_.branchesByVote ? group_.any(condition) : condition;
}

Value Lanes::ballot(auto bitOfLane) {
  const Vec<Value> bits = inEachCopy(bitOfLane);
  if (bits.size() == 1) {
    const auto [low, high] = group_.ballot(bits[0]);
    return pack64(low, high);
  }
  std::array halves{builder_.word(0), builder_.word(0)};
  Value votes;
  for (u32 copy = 0; copy < bits.size(); ++copy) {
    const u32 firstLane = copy * layout_.subgroupSize;
    votes = copy > 0 && bits[copy].is(bits[copy - 1]) ? votes : group_.ballot(bits[copy])[0];
    Value& half = halves[firstLane / 32];
    half = half | votes << firstLane % 32;
  }
  return pack64(halves[0], halves[1]);
}

Value Lanes::valueFromView(Id mask) {
  if (!isPacked(mask)) {
    return ballot([&] { return bitOf(mask); });
  }
  const auto gather = [&](u32 half) {
    return group_.bitwiseOr(packing_.shareOfHalf(packedView(mask), half));
  };
  const Value low = gather(0);
  return pack64(low, gather(1));
}

Value Lanes::readLane(Id value, Value lane) {
  const u32 size = layout_.subgroupSize;
  const Vec<Value> copies = inEachCopy([&] { return values_.of(value); });
  const Value wantedCopy = lane >> std::countr_zero(size);
  Value held = copies[0];
  for (u32 copy = 1; copy < copies.size(); ++copy) {
    if (!copies[copy].is(copies[copy - 1])) {
      held = (wantedCopy >= copy).select(copies[copy], held);
    }
  }
  return group_.shuffle(held, size == gcn::waveSize ? lane : lane & (size - 1));
}

Value Lanes::readFirstLane(Id value, Id mask) {
  if (!uniformity_.bitsDiffer(mask) || layout_.copies * layout_.subgroupSize == 1) {
    return readLane(value, builder_.word(0));
  }
  const Value bits = valueFromView(mask);
  // "No bit" is -1 in each half. An empty mask means lane 0.
  const Value inLow = bits.low().apply(Op::GlslFindILsb);
  const Value first = inLow.apply(Op::GlslUMin, bits.high().apply(Op::GlslFindILsb) | 32);
  return readLane(value, first.apply(Op::GlslSMax, first.like(0)));
}

Value Lanes::swizzle(Id value, u32 pattern) {
  const u32 size = layout_.subgroupSize;
  if (const u32 width = gcn::lane_rotation::width.of(pattern); width != 0 && size > 1) {
    return rotate(value, width, gcn::lane_rotation::distance.of(pattern));
  }
  // Each bit of the source lane follows from the same bit of this one, or it is in this quad. So
  // the copy is a constant.
  const Vec<Value> copies = inEachCopy([&] { return values_.of(value); });
  const Value held = copies[gcn::swizzleSource(pattern, values_.copy * size) / size];
  if (size == 1) {
    return held;
  }
  if ((pattern & gcn::quadSwizzle) == 0 && shader_.stage != Stage::Pixel) {
    return swizzleByLaneBits(held, pattern);
  }
  u32 choices = 0;
  for (u32 lane = 0; lane < 4; ++lane) {
    choices |= (gcn::swizzleSource(pattern, lane) & 3) << 2 * lane;
  }
  return group_.permuteQuads(held, choices);
}

Value Lanes::swizzleByLaneBits(Value held, u32 pattern) {
  const u32 size = layout_.subgroupSize;
  const u32 ofFirst = gcn::swizzleSource(pattern, 0) & (size - 1);
  const u32 kept = (ofFirst ^ gcn::swizzleSource(pattern, gcn::waveSize - 1)) & (size - 1);
  const u32 flipped = ofFirst & kept;
  const u32 fixed = ~kept & (size - 1);
  if (!group_.prefersSwaps(std::popcount(fixed) + (flipped != 0 ? 1 : 0))) {
    return group_.shuffle(held, (ids_.invocation() & kept) ^ ofFirst);
  }
  Value result = group_.swapped(held, flipped);
  for (u32 left = fixed; left != 0; left &= left - 1) {
    const u32 bit = left & (0 - left);
    const Value isSource = (ids_.invocation() & bit) == (ofFirst & bit);
    result = isSource.select(result, group_.swapped(result, bit));
  }
  return result;
}

Value Lanes::rotate(Id value, u32 width, u32 distance) {
  const u32 size = layout_.subgroupSize;
  const Vec<Value> copies = inEachCopy([&] { return values_.of(value); });
  const auto copyAt = [&](u32 offset) {
    const u32 first = values_.copy * size;
    return copies[((first & ~(width - 1)) | (first + offset) % width) / size];
  };
  const u32 span = std::min(size, width);
  const u32 step = distance % span;
  if (step == 0) {
    return copyAt(distance);
  }
  // The invocations below `step` are read by those that wrap round, and offer them the next copy.
  const Value invocation = ids_.invocation();
  const Value offered = (invocation < step).select(copyAt(distance + size), copyAt(distance));
  if (size == 4) {
    return group_.permuteQuads(offered, 0b11100100'11100100 >> 2 * step & 0xff);
  }
  const Value group = invocation & (size - span);
  return group_.shuffle(offered, group | ((invocation + step) & (span - 1)));
}

Value Lanes::lower(Id instruction) {
  const auto lifted = [&](u32 index) { return module_.operand(instruction, index); };
  const auto operand = [&](u32 index) { return values_.operand(instruction, index); };
  const auto fromAnotherLane = [&](auto fetch) {
    const Value value = uniformity_.varies(lifted(0)) ? fetch() : operand(0);
    return uniformity_.varies(lifted(0)) && !value.constant() ? value.apply(Op::OfOtherLane)
                                                              : value;
  };
  switch (module_[instruction].op) {
  case Op::LaunchMask:
    return ballot([&] { return isLaunched(); });
  case Op::Ballot:
    return uniformity_.varies(lifted(0))
               ? ballot([&] { return operand(0); })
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
    return fromAnotherLane([&] { return readLane(lifted(0), operand(1)); });
  case Op::ReadFirstLane:
    return fromAnotherLane([&] { return readFirstLane(lifted(0), lifted(1)); });
  case Op::WriteLane:
    return (ids_.lane(values_.copy) == operand(2)).select(operand(1), operand(0));
  default:
    return fromAnotherLane([&] { return swizzle(lifted(0), module_.literal(instruction, 1)); });
  }
}

} // namespace gcnspv
