#include "transform/wave/drop_guards.hpp"

#include "ir/analysis/dominators.hpp"
#include "transform/opt/passes.hpp"

namespace gcnspv {
namespace {

using namespace ir;

/// Some lanes: those that have given bits in a few masks. Forgetting a bit only adds lanes.
class LaneSet {
public:
  struct Bit {
    Id mask;
    bool isSet;
  };

  std::span<const Bit> bits() const { return std::span(bits_).first(count_); }

  /// What all of them have in `mask`, if that follows.
  std::optional<bool> bitIn(const Module& module, Id mask, u32 depth = 2) const {
    for (const Bit& known : bits()) {
      if (known.mask == mask) {
        return known.isSet;
      }
    }
    const Op op = module[mask].op;
    if (const auto all = module.constantBits(mask); all == 0 || all == ~u64{0}) {
      return all != 0;
    }
    if (op == Op::Not) {
      const std::optional<bool> inverse = bitIn(module, module.operand(mask, 0), depth);
      return inverse ? std::optional(!*inverse) : std::nullopt;
    }
    if (depth == 0 || !isLogic(op)) {
      return std::nullopt;
    }
    const std::optional<bool> a = bitIn(module, module.operand(mask, 0), depth - 1);
    const std::optional<bool> b = bitIn(module, module.operand(mask, 1), depth - 1);
    if (op == Op::BitwiseXor) {
      return a && b ? std::optional(*a != *b) : std::nullopt;
    }
    const bool decisive = op == Op::BitwiseOr;
    return a == decisive || b == decisive ? std::optional(decisive) : a && b ? a : std::nullopt;
  }

  /// Keeps those that have the bit. False if that is none.
  bool narrow(const Module& module, Bit bit) {
    const Op op = module[bit.mask].op;
    if (op == Op::Not) {
      return narrow(module, {module.operand(bit.mask, 0), !bit.isSet});
    }
    if (const std::optional<bool> known = bitIn(module, bit.mask)) {
      return *known == bit.isSet;
    }
    if (count_ == bits_.size()) {
      return true;
    }
    bits_[count_++] = bit;
    for (u32 side = 0; isLogic(op) && side < 2; ++side) {
      const Id own = module.operand(bit.mask, side);
      if (module[own].op == Op::Ballot) {
        continue; // No other mask is made from it.
      }
      const std::optional<bool> follows = bitOfOperand(module, bit, side);
      if (follows && !narrow(module, {own, *follows})) {
        return false;
      }
    }
    return true;
  }

  /// Takes in the lanes of `other`. True if that made a difference.
  bool widen(const Module& module, const LaneSet& other) {
    const auto gone = std::ranges::remove_if(std::span(bits_).first(count_), [&](Bit bit) {
      return other.bitIn(module, bit.mask) != bit.isSet;
    });
    count_ -= gone.size();
    return !gone.empty();
  }

private:
  static bool isLogic(Op op) {
    return op == Op::BitwiseAnd || op == Op::BitwiseOr || op == Op::BitwiseXor;
  }

  std::optional<bool> bitOfOperand(const Module& module, Bit bit, u32 side) const {
    const Op op = module[bit.mask].op;
    const Id own = module.operand(bit.mask, side);
    const Id other = module.operand(bit.mask, 1 - side);
    const bool neutral = op == Op::BitwiseAnd;
    if (op != Op::BitwiseXor) {
      return bit.isSet == neutral || bitIn(module, other) == neutral ? std::optional(bit.isSet)
                                                                     : std::nullopt;
    }
    // An else-arm's mask is what is left of EXEC without a part of it.
    const auto isPartOf = [&](Id part, Id whole) {
      return module[part].op == Op::BitwiseAnd && std::ranges::count(module.operands(part), whole);
    };
    if (bit.isSet && (isPartOf(other, own) || isPartOf(own, other))) {
      return isPartOf(other, own);
    }
    const std::optional<bool> ofOther = bitIn(module, other);
    return ofOther ? std::optional(*ofOther != bit.isSet) : std::nullopt;
  }

  std::array<Bit, 12> bits_{};
  std::size_t count_ = 0;
};

/// Works back from the effects to the lanes in which each value is needed: for a mask, the bits. A
/// scalar is needed if there is any such lane.
/// A value is looked at again only when its set forgets a bit, so the time is linear.
class NeededLanes {
public:
  NeededLanes(const Module& module, const Function& lifted, const Uniformity& uniformity)
      : module_(module), lifted_(lifted), uniformity_(uniformity), dominators_(lifted), sets_(2),
        needed_(module.idCount()), isVisited_(module.idCount()), onlyChoice_(module.idCount()) {
    for (const BlockId block : lifted.layout) {
      pending_.insert(pending_.end(), lifted[block].phis.begin(), lifted[block].phis.end());
      pending_.insert(pending_.end(), lifted[block].body.begin(), lifted[block].body.end());
      module.forEachUse(lifted[block].terminator, [&](Id use) { need(use, all); });
    }
    while (!pending_.empty()) {
      const Id user = pending_.back();
      pending_.pop_back();
      isVisited_[user] = 1;
      visit(user);
    }
  }

  /// Of a select whose other choice no lane needs; otherwise None.
  Id onlyChoiceOf(Id id) const { return onlyChoice_.getOr(id); }

private:
  /// An index into `sets_`.
  using Set = u32;
  static constexpr Set none = 0;
  static constexpr Set all = 1;

  Set added(const LaneSet& lanes) {
    sets_.push_back(lanes);
    return static_cast<Set>(sets_.size() - 1);
  }

  /// Neighbouring instructions mostly ask the same.
  Set narrowed(Set lanes, LaneSet::Bit bit) {
    Narrowing& last = lastNarrowings_[bit.isSet ? 1 : 0];
    if (last.lanes != lanes || last.mask != bit.mask) {
      LaneSet fewer = sets_[lanes];
      const bool hasAny = lanes != none && fewer.narrow(module_, bit);
      const bool isSame = fewer.bits().size() == sets_[lanes].bits().size();
      last = {lanes, bit.mask, !hasAny ? none : isSame ? lanes : added(fewer)};
    }
    return last.result;
  }

  void need(Id value, Set lanes) {
    const Set before = needed_[value];
    if (lanes == none || before == lanes || before == all) {
      return;
    }
    if (before != none && lanes != all) {
      LaneSet both = sets_[before];
      if (!both.widen(module_, sets_[lanes])) {
        return;
      }
      lanes = both.bits().empty() ? all : added(both);
    }
    needed_[value] = lanes;
    if (std::exchange(isVisited_[value], 0) != 0) {
      pending_.push_back(value);
    }
  }

  bool isMask(Id id) const { return module_[id].type == type::U64 && !uniformity_.varies(id); }

  /// Any lane may need every bit of a mask that it takes as data.
  void needAsData(Id value, Set lanes) {
    need(value, lanes != none && isMask(value) ? all : lanes);
  }

  void visit(Id user) {
    const Op op = module_[user].op;
    const Set lanes = needed_[user];
    const auto needOperands = [&](Set where) {
      // Descriptors and scalar addresses must be sound even if no lane uses them.
      module_.forEachUse(user, [&](Id use) {
        needAsData(use, has(op, trait::Pure) || uniformity_.varies(use) ? where : all);
      });
    };
    if (has(op, trait::Effect)) {
      const Id guard =
          has(op, trait::PerLane) ? maskOfBit(module_, module_.operand(user, 0)) : Id::None;
      needOperands(guard != Id::None ? narrowed(all, {guard, true}) : all);
      return guard != Id::None ? need(module_.operand(user, 0), all) : void();
    }
    if (lanes == none && (op == Op::Phi || has(op, trait::Pure))) {
      return;
    }
    switch (op) {
    case Op::Phi:
      return visitPhi(user, lanes);
    case Op::LaneBit:
      return need(module_.operand(user, 0), lanes);
    case Op::Ballot:
      return needOperands(lanes);
    case Op::Select:
      return maskOfBit(module_, module_.operand(user, 0)) != Id::None ? visitGuard(user, lanes)
                                                                      : needOperands(lanes);
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::Not:
      return isMask(user) ? visitMaskLogic(user, lanes) : needOperands(lanes);
    case Op::ReadFirstLane: {
      // An empty mask means lane 0, which may be off.
      const Id mask = module_.operand(user, 1);
      const bool hasLanes = narrowed(lanes, {mask, false}) == none;
      need(mask, all);
      return need(module_.operand(user, 0), hasLanes ? narrowed(all, {mask, true}) : all);
    }
    case Op::ReadLane:
    case Op::Swizzle:
      return needOperands(all);
    default:
      return needOperands(has(op, trait::Convergent) ? all : lanes);
    }
  }

  void visitGuard(Id select, Set lanes) {
    const Id mask = maskOfBit(module_, module_.operand(select, 0));
    const Set onTrue = narrowed(lanes, {mask, true});
    const Set onFalse = narrowed(lanes, {mask, false});
    if (onTrue == none || onFalse == none) {
      onlyChoice_[select] = module_.operand(select, onFalse == none ? 1 : 2);
      return needAsData(onlyChoice_[select], lanes);
    }
    onlyChoice_[select] = Id::None;
    need(module_.operand(select, 0), lanes);
    needAsData(module_.operand(select, 1), onTrue);
    needAsData(module_.operand(select, 2), onFalse);
  }

  /// A comparison counts only under the EXEC that its result is cut to.
  void visitMaskLogic(Id mask, Set lanes) {
    const std::span<const Id> operands = module_.operands(mask);
    const auto vote =
        std::ranges::find(operands, Op::Ballot, [&](Id id) { return module_[id].op; });
    for (auto each = operands.begin(); each != operands.end(); ++each) {
      const bool isCut = each == vote && module_[mask].op == Op::BitwiseAnd;
      need(*each,
           isCut ? narrowed(lanes, {operands[each == operands.begin() ? 1 : 0], true}) : lanes);
    }
  }

  void visitPhi(Id phi, Set lanes) {
    const BlockId block = module_[phi].block;
    for (u32 edge = 0; edge < module_[phi].operandCount; ++edge) {
      need(module_.operand(phi, edge), onEdge(lanes, block, edge));
    }
  }

  /// The same lanes, in terms of the masks that there are at the end of a predecessor.
  Set onEdge(Set lanes, BlockId block, u32 edge) {
    if (lastEdges_.block != block || lastEdges_.lanes != lanes) {
      lastEdges_.block = block;
      lastEdges_.lanes = lanes;
      lastEdges_.results.assign(lifted_[block].predecessors.size(), std::nullopt);
    }
    std::optional<Set>& result = lastEdges_.results[edge];
    if (!result) {
      result = renamedForEdge(lanes, block, edge);
    }
    return *result;
  }

  Set renamedForEdge(Set lanes, BlockId block, u32 edge) {
    LaneSet earlier;
    bool hasAny = true;
    for (const auto& [mask, isSet] : sets_[lanes].bits()) {
      const BlockId home = module_[mask].block;
      if (home == block && module_[mask].op == Op::Phi) {
        hasAny &= earlier.narrow(module_, {module_.operand(mask, edge), isSet});
      } else if (home != block &&
                 (home == BlockId::Interned || dominators_.dominates(home, block))) {
        hasAny &= earlier.narrow(module_, {mask, isSet});
      }
    }
    const Block& from = lifted_[lifted_[block].predecessors[edge]];
    if (module_[from.terminator].op == Op::BranchConditional && from.successors[0] != block) {
      if (const Id test = module_.operand(from.terminator, 0); module_[test].op == Op::AnyBit) {
        hasAny &= earlier.narrow(module_, {module_.operand(test, 0), false});
      }
    }
    return !hasAny ? none : earlier.bits().empty() ? all : added(earlier);
  }

  struct Narrowing {
    Set lanes = none;
    Id mask = Id::None;
    Set result = none;
  };
  struct Edges {
    BlockId block = BlockId::None;
    Set lanes = none;
    Vec<std::optional<Set>> results;
  };

  const Module& module_;
  const Function& lifted_;
  const Uniformity& uniformity_;
  const Dominators dominators_;
  Vec<LaneSet> sets_;
  Table<Id, Set> needed_;
  Table<Id, u8> isVisited_;
  Table<Id, Id> onlyChoice_;
  Vec<Id> pending_;
  std::array<Narrowing, 2> lastNarrowings_;
  Edges lastEdges_;
};

} // namespace

void dropGuards(Module& module, Function& lifted, const Uniformity& uniformity) {
  const NeededLanes needed(module, lifted, uniformity);
  bool changed = false;
  forEachInstruction(lifted, [&](Id user) {
    module.forEachUse(user, [&](Id& use) {
      while (needed.onlyChoiceOf(use) != Id::None) {
        use = needed.onlyChoiceOf(use);
        changed = true;
      }
    });
  });
  if (changed) {
    removeDeadCode(module, lifted);
  }
}

} // namespace gcnspv
