#include "transform/wave/lane_observers.hpp"

#include "gcn/guest_operations.hpp"
#include "transform/wave/passes.hpp"

namespace gcnspv {

using namespace ir;

namespace {

constexpr u32 deepestFormula = 4;
constexpr std::size_t mostFacts = 48;

} // namespace

LaneObservers::LaneObservers(const Module& module, const Function& lifted,
                             const Uniformity& uniformity)
    : module_(module), lifted_(lifted), uses_(module.idCount()), followedIn_(module.idCount()) {
  const auto addUsesBy = [&](Id user) {
    for (u32 i = 0; i < module[user].operandCount; ++i) {
      if (!module[user].isLiteral(i)) {
        uses_.add(module.operand(user, i), {user, i});
      }
    }
  };
  forEachInstruction(lifted, addUsesBy);
  for (const Block& block : lifted.blocks) {
    addUsesBy(block.terminator);
  }
  const bool hasHelpers = uniformity.hasAny(Op::WholeQuads, Op::Swizzle);
  for (const Id mask : uniformity.maskWork()) {
    const Op op = module[mask].op;
    if (hasHelpers ? op == Op::WholeQuads && module[module.operand(mask, 0)].op == Op::LaunchMask
                   : op == Op::LaunchMask) {
      existingLanes_ = mask;
      break;
    }
  }
}

void LaneObservers::begin() {
  stepsLeft_ = 512;
  version_ = ++versions_;
  facts_.clear();
  if (existingLanes_ != Id::None) {
    facts_.push_back({existingLanes_, true});
  }
}

bool LaneObservers::showsIf(Fact fact, auto onwards) {
  const std::size_t count = facts_.size();
  const u32 version = version_;
  bool isPossible = assume(fact, deepestFormula);
  // The new fact may settle one side of an earlier one.
  for (std::size_t i = count; isPossible && facts_.size() != count && i-- > 0;) {
    isPossible = deduce(facts_[i], deepestFormula);
  }
  version_ = facts_.size() != count ? ++versions_ : version;
  const bool found = isPossible && onwards();
  facts_.resize(count);
  version_ = version;
  return found;
}

bool LaneObservers::shows(Id user, u32 operand) {
  begin();
  return useShows({user, operand});
}

bool LaneObservers::shows(Id value, Id clearMask, std::span<const Id> setMasks) {
  begin();
  for (const Id mask : setMasks) {
    assume({mask, true}, deepestFormula);
  }
  return showsIf({clearMask, false}, [&] { return valueShows(value); });
}

bool LaneObservers::valueShows(Id value) {
  bool found = false;
  if (std::exchange(followedIn_[value], version_) != version_) {
    uses_.forEach(value, [&](Use use) { found = found || useShows(use); });
  }
  return found;
}

bool LaneObservers::useShows(Use use) {
  if (stepsLeft_ == 0) {
    return true;
  }
  --stepsLeft_;
  const Id user = use.user;
  const Op op = module_[user].op;
  const auto onwards = [&] { return valueShows(user); };
  const auto maskOfBit = [&](Id bit) {
    return module_[bit].op == Op::LaneBit ? module_.operand(bit, 0) : Id::None;
  };
  switch (op) {
  case Op::Phi:
    return showsPastEdge(use);
  case Op::Select: {
    const Id mask = use.operand != 0 ? maskOfBit(module_.operand(user, 0)) : Id::None;
    return mask != Id::None ? showsIf({mask, use.operand == 1}, onwards) : onwards();
  }
  case Op::BitwiseAnd:
  case Op::BitwiseOr:
    return module_[user].type == type::U64
               ? showsIf({module_.operand(user, 1 - use.operand), op == Op::BitwiseAnd}, onwards)
               : onwards();
  case Op::AnyBit:
  case Op::WholeQuads:
  case Op::ReadLane:
  case Op::ReadFirstLane:
  case Op::WriteLane:
  case Op::Swizzle:
  case Op::TextureSample:
    return true;
  default:
    break;
  }
  if (!has(op, trait::Effect)) {
    return !has(op, trait::Result) || onwards();
  }
  const Id guard =
      has(op, trait::PerLane) && use.operand != 0 ? maskOfBit(module_.operand(user, 0)) : Id::None;
  return guard == Id::None || showsIf({guard, true}, [] { return true; });
}

bool LaneObservers::showsPastEdge(Use ofPhi) {
  const BlockId block = module_[ofPhi.user].block;
  const BlockId from = lifted_[block].predecessors[ofPhi.operand];
  const Block& source = lifted_[from];
  const auto onwards = [&] {
    if (from < block) {
      return valueShows(ofPhi.user);
    }
    // The masks of a loop are others in its next iteration.
    const Vec<Fact> all = facts_;
    std::erase_if(facts_, [&](Fact fact) { return module_[fact.mask].block >= block; });
    const u32 version =
        std::exchange(version_, facts_.size() != all.size() ? ++versions_ : version_);
    const bool found = valueShows(ofPhi.user);
    facts_ = all;
    version_ = version;
    return found;
  };
  const bool isSkip = source.successors.size() == 2 && source.successors[0] != block &&
                      module_[module_.operand(source.terminator, 0)].op == Op::AnyBit;
  return isSkip
             ? showsIf({module_.operand(module_.operand(source.terminator, 0), 0), false}, onwards)
             : onwards();
}

/// False if it contradicts what is known.
bool LaneObservers::assume(Fact fact, u32 depth) {
  if (const std::optional<bool> known = bitOf(fact.mask, deepestFormula)) {
    return *known == fact.isSet;
  }
  if (facts_.size() >= mostFacts) {
    return true;
  }
  facts_.push_back(fact);
  return depth == 0 || deduce(fact, depth - 1);
}

/// Assumes what follows for the mask's operands.
bool LaneObservers::deduce(Fact fact, u32 depth) {
  const Op op = module_[fact.mask].op;
  if (op == Op::Not) {
    return assume({module_.operand(fact.mask, 0), !fact.isSet}, depth);
  }
  if (op != Op::BitwiseAnd && op != Op::BitwiseOr && op != Op::BitwiseXor) {
    return true;
  }
  const bool isXor = op == Op::BitwiseXor;
  const bool neutral = op == Op::BitwiseAnd;
  for (u32 side = 0; side < 2; ++side) {
    const Id own = module_.operand(fact.mask, side);
    const std::optional<bool> other = bitOf(module_.operand(fact.mask, 1 - side), deepestFormula);
    if (isXor ? other && !assume({own, *other != fact.isSet}, depth)
              : (fact.isSet == neutral || other == neutral) && !assume({own, fact.isSet}, depth)) {
      return false;
    }
  }
  return true;
}

std::optional<bool> LaneObservers::bitOf(Id mask, u32 depth) const {
  if (const auto fact = std::ranges::find(facts_, mask, &Fact::mask); fact != facts_.end()) {
    return fact->isSet;
  }
  if (const auto bits = module_.constantBits(mask); bits == 0 || bits == ~u64{0}) {
    return bits != 0;
  }
  const Op op = depth != 0 ? module_[mask].op : Op::Nop;
  if (op != Op::Not && op != Op::BitwiseAnd && op != Op::BitwiseOr && op != Op::BitwiseXor) {
    return std::nullopt;
  }
  const std::optional<bool> a = bitOf(module_.operand(mask, 0), depth - 1);
  const std::optional<bool> b = op == Op::Not ? true : bitOf(module_.operand(mask, 1), depth - 1);
  if (op == Op::Not || op == Op::BitwiseXor) {
    return a && b ? std::optional(*a != *b) : std::nullopt;
  }
  const bool decisive = op == Op::BitwiseOr;
  return a == decisive || b == decisive ? std::optional(decisive) : a && b ? a : std::nullopt;
}

bool dropStaleValues(Module& module, Function& lifted, const Uniformity& uniformity) {
  Vec<std::pair<Id, u32>> suspects;
  const auto look = [&](Id user) {
    const Op op = module[user].op;
    for (u32 i = 0; i < module[user].operandCount; ++i) {
      const Id value = module.operand(user, i);
      if (uniformity.isBitwise(user)
              ? uniformity.needsLaneBit(user) && !uniformity.needsValue(user) &&
                    module[value].type == type::U64 && uniformity.isOpaque(value)
              : (op == Op::Phi || op == Op::Select) && uniformity.isBarycentric(value)) {
        suspects.emplace_back(user, i);
      }
    }
  };
  std::ranges::for_each(uniformity.maskWork(), look);
  if (suspects.empty()) {
    return false;
  }
  LaneObservers observers(module, lifted, uniformity);
  std::erase_if(suspects, [&](const auto& use) { return observers.shows(use.first, use.second); });
  for (const auto& [user, operand] : suspects) {
    const Id zero = module.constant(module[module.operand(user, operand)].type, 0);
    module.operands(user)[operand] = zero;
  }
  return !suspects.empty();
}

} // namespace gcnspv
