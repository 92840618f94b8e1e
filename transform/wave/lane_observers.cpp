#include "transform/wave/lane_observers.hpp"

#include "gcn/guest_operations.hpp"
#include "ir/evaluate.hpp"

#include <ranges>

namespace gcnspv {

using namespace ir;

namespace {

constexpr u32 deepestFormula = 4;
constexpr std::size_t mostFacts = 48;

} // namespace

LaneObservers::LaneObservers(const Module& module, const Function& lifted,
                             const Uniformity& uniformity, Lanes lanes)
    : module_(module), lifted_(lifted), uniformity_(uniformity), uses_(module.idCount()),
      followedIn_(module.idCount()) {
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
  if (lanes == Lanes::All) {
    return;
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

bool LaneObservers::isScalar(Id value) const {
  return module_[value].type == type::U32 && !uniformity_.varies(value);
}

void LaneObservers::begin(bool followsEdges) {
  stepsLeft_ = followsEdges ? 2048 : 512;
  version_ = ++versions_;
  facts_.clear();
  followsEdges_ = followsEdges;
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
  const auto isSeen = [&](bool followsEdges) {
    begin(followsEdges);
    return useShows({user, operand});
  };
  return isSeen(false) && (!isScalar(user) || isSeen(true));
}

bool LaneObservers::shows(Id value, Id clearMask, std::span<const Id> setMasks) {
  const auto isSeen = [&](bool followsEdges) {
    begin(followsEdges);
    for (const Id mask : setMasks) {
      assume({mask, true}, deepestFormula);
    }
    return showsIf({clearMask, false}, [&] { return valueShows(value); });
  };
  return isSeen(false) && (!isScalar(value) || isSeen(true));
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
  if (op != Op::Phi && isRuledOut(module_[user].block)) {
    return false;
  }
  const auto onwards = [&] { return valueShows(user); };
  switch (op) {
  case Op::Phi:
    return showsPastEdge(use);
  case Op::Select: {
    const Id mask = use.operand != 0 ? maskOfBit(module_, module_.operand(user, 0)) : Id::None;
    return mask != Id::None ? showsIf({mask, use.operand == 1}, onwards) : onwards();
  }
  case Op::BitwiseAnd:
  case Op::BitwiseOr:
    return !uniformity_.needsValue(user)
               ? showsIf({module_.operand(user, 1 - use.operand), op == Op::BitwiseAnd}, onwards)
               : onwards();
  case Op::Ballot:
    return uniformity_.needsValue(user) || onwards();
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
  const Id guard = has(op, trait::PerLane) && use.operand != 0
                       ? maskOfBit(module_, module_.operand(user, 0))
                       : Id::None;
  return guard == Id::None || showsIf({guard, true}, [] { return true; });
}

/// Where a scalar is left undefined, a constant that comes by the same edge often guards its uses.
bool LaneObservers::showsAlong(Edge edge, auto onwards) {
  const auto getsConstant = [&](Id phi) {
    return !uniformity_.varies(phi) && module_.isConstant(module_.operand(phi, edge.index));
  };
  if (!followsEdges_ ||
      (edges_.empty() && std::ranges::none_of(lifted_[edge.to].phis, getsConstant))) {
    return onwards();
  }
  edges_.push_back(edge);
  const u32 version = std::exchange(version_, ++versions_);
  const bool found = onwards();
  edges_.pop_back();
  version_ = version;
  return found;
}

/// Whether a branch on the only way to the block goes elsewhere, after those edges.
bool LaneObservers::isRuledOut(BlockId block) const {
  for (u32 i = 0; i < deepestFormula && !edges_.empty(); ++i) {
    if (lifted_[block].predecessors.size() != 1) {
      break;
    }
    const BlockId from = lifted_[block].predecessors[0];
    const Block& source = lifted_[from];
    const auto taken = source.successors.size() == 2
                           ? bitsOnPath(module_.operand(source.terminator, 0), deepestFormula)
                           : std::nullopt;
    if (taken && source.successors[*taken != 0 ? 0 : 1] != block) {
      return true;
    }
    block = from;
  }
  return false;
}

std::optional<u64> LaneObservers::bitsOnPath(Id value, u32 depth) const {
  for (const Edge& edge : std::views::reverse(edges_)) {
    if (module_[value].op == Op::Phi && module_[value].block == edge.to) {
      value = module_.operand(value, edge.index);
    }
  }
  const Instruction& instruction = module_[value];
  std::array<u64, 3> operands{};
  if (module_.isConstant(value) || depth == 0 || instruction.op >= Op::Text ||
      !has(instruction.op, trait::Pure) || widthOf(instruction.type) == 0 ||
      instruction.operandCount - 1U >= operands.size()) {
    return module_.constantBits(value);
  }
  for (u32 i = 0; i < instruction.operandCount; ++i) {
    const auto bits =
        instruction.isLiteral(i) ? std::nullopt : bitsOnPath(module_.operand(value, i), depth - 1);
    if (!bits) {
      return std::nullopt;
    }
    operands[i] = *bits;
  }
  const auto result =
      evaluate(instruction.op, widthOf(module_[module_.operand(value, 0)].type), operands);
  return result ? std::optional(*result & allOnes(widthOf(instruction.type))) : std::nullopt;
}

bool LaneObservers::showsPastEdge(Use ofPhi) {
  const BlockId block = module_[ofPhi.user].block;
  const BlockId from = lifted_[block].predecessors[ofPhi.operand];
  const Block& source = lifted_[from];
  const auto onwards = [&] {
    if (from < block) {
      return showsAlong({block, ofPhi.operand}, [&] { return valueShows(ofPhi.user); });
    }
    // The masks of a loop are others in its next iteration.
    const Vec<Fact> all = facts_;
    std::erase_if(facts_, [&](Fact fact) { return module_[fact.mask].block >= block; });
    const Vec<Edge> edges = std::exchange(edges_, {});
    const bool forgets = facts_.size() != all.size() || !edges.empty();
    const u32 version = std::exchange(version_, forgets ? ++versions_ : version_);
    const bool found = valueShows(ofPhi.user);
    facts_ = all;
    edges_ = edges;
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
  if (op == Op::WholeQuads) {
    return fact.isSet || assume({module_.operand(fact.mask, 0), false}, depth);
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

} // namespace gcnspv
