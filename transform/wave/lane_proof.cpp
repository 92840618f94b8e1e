#include "transform/wave/lane_proof.hpp"

#include "ir/analysis/dominators.hpp"
#include "ir/mask_logic.hpp"
#include "transform/wave/idle_lane.hpp"
#include "transform/wave/lane_observers.hpp"

#include <ranges>

namespace gcnspv {
namespace {

using namespace ir;

/// Real shaders stay far below it.
constexpr i64 stepsPerInstruction = 96;
constexpr int postDominatorsTried = 3;
constexpr int mostCaseSplits = 3;

constexpr std::string_view tooHard = "the proof that lanes are independent took too long";

class Prover {
public:
  Prover(Module& module, Function& lifted, const Uniformity& uniformity, bool unlaunchedLanesMatter)
      : module_(module), lifted_(lifted), uniformity_(uniformity),
        budget_(stepsPerInstruction * (module.idCount() + 1000)), shortCutBudget_(budget_ / 8),
        unlaunchedLanesMatter_(unlaunchedLanesMatter) {}

  LaneProof run() {
    if (!unlaunchedLanesMatter_ && !uniformity_.hasAny(Op::AnyBit, Op::WholeQuads)) {
      return {};
    }
    survey();
    if (!crossLaneTests_.empty()) {
      proof_.ignoresOwnBit.assign(module_.idCount());
      countUses();
      findMasksKnownSet();
      settleTestsKnownSet();
    }
    // Inner and later branches come first, for the runs from others to skip.
    for (const Id test : std::views::reverse(crossLaneTests_)) {
      proof_.obstacle = obstacleAt(test);
      if (!proof_.obstacle.empty()) {
        break;
      }
    }
    if (proof_.obstacle.empty() && unlaunchedLanesMatter_ && !unlaunchedLanesIdle()) {
      proof_.obstacle = "lanes that hold no thread may be switched on";
    }
    if (!proof_.obstacle.empty() && budget_ < 0) {
      proof_.obstacle = tooHard;
    }
    return std::move(proof_);
  }

private:
  void survey() {
    for (const Id id : uniformity_.maskWork()) {
      const Op op = module_[id].op;
      if (op == Op::LaunchMask) {
        launchMask_ = id;
      } else if ((op == Op::AnyBit || op == Op::WholeQuads) &&
                 uniformity_.comesFromLanes(module_.operand(id, 0))) {
        crossLaneTests_.push_back(id);
      }
    }
  }

  void countUses() {
    useCounts_.assign(module_.idCount());
    const auto countUsesBy = [&](Id user) {
      module_.forEachUse(user, [&](Id use) { ++useCounts_[use]; });
    };
    std::ranges::for_each(uniformity_.maskWork(), countUsesBy);
    for (const Block& block : lifted_.blocks) {
      std::ranges::for_each(block.phis, countUsesBy);
      countUsesBy(block.terminator);
    }
  }

  /// The AnyBit of a mask from lanes that `block` branches on, or none.
  Id laneBranchOf(BlockId block) const {
    const Id terminator = lifted_[block].terminator;
    if (module_[terminator].op != Op::BranchConditional) {
      return Id::None;
    }
    const Id condition = module_.operand(terminator, 0);
    const bool fits = module_[condition].op == Op::AnyBit && module_[condition].block == block &&
                      uniformity_.comesFromLanes(module_.operand(condition, 0));
    return fits ? condition : Id::None;
  }

  Id knownSetOnEdge(BlockId from, BlockId to) const {
    const Id condition = laneBranchOf(from);
    const bool tookIt = condition != Id::None && lifted_[from].successors[0] == to;
    return tookIt ? module_.operand(condition, 0) : knownSet_[from];
  }

  /// For each block, a mask whose bit is set in a lane that got there on its own.
  void findMasksKnownSet() {
    const Dominators dominators(lifted_);
    knownSet_.assign(lifted_.blockCount());
    knownSet_[BlockId::Entry] = launchMask_;
    for (const BlockId id : std::span(lifted_.layout).subspan(1)) {
      const Block& block = lifted_[id];
      const auto isSetOnEveryEdge = [&](Id phi) {
        return uniformity_.comesFromLanes(phi) &&
               std::ranges::all_of(block.predecessors, [&](BlockId from) {
                 return contains(module_.operand(phi, block.predecessorIndex(from)),
                                 knownSetOnEdge(from, id));
               });
      };
      if (block.predecessors.size() == 1) {
        knownSet_[id] = knownSetOnEdge(block.predecessors[0], id);
      } else {
        const auto phi = std::ranges::find_if(block.phis, isSetOnEveryEdge);
        knownSet_[id] = phi != block.phis.end() ? *phi : knownSet_[dominators.immediate(id)];
      }
    }
  }

  bool contains(Id mask, Id knownSet) const {
    return mask == launchMask_ || module_.constantBits(mask) == ~u64{0} ||
           (knownSet != Id::None && isSubset(module_, knownSet, mask));
  }

  /// Where a uniform factor is clear, so is every lane's bit.
  Id maskOf(Id test) const {
    const Id whole = module_.operand(test, 0);
    return module_[test].op == Op::AnyBit ? uniformity_.withoutUniformFactors(whole) : whole;
  }

  /// A lane that is sure to be in the mask learns nothing from the others.
  void settleTestsKnownSet() {
    std::erase_if(crossLaneTests_, [&](Id test) {
      const bool isSet = contains(maskOf(test), knownSet_[module_[test].block]);
      proof_.ignoresOwnBit[test] = isSet ? 1 : 0;
      return isSet;
    });
  }

  std::string_view obstacleAt(Id test) {
    const BlockId block = module_[test].block;
    const bool isAny = module_[test].op == Op::AnyBit;
    const Id mask = maskOf(test);
    const bool onlyBranches = isOnlyBranchedOn(test);
    const KilledLane killed = onlyBranches && shortCutBudget_ > 0
                                  ? followKilledLane(module_, lifted_, block, mask, shortCutBudget_)
                                  : KilledLane::NotShown;
    if (killed != KilledLane::NotShown) {
      proof_.ignoresOwnBit[test] = killed == KilledLane::StaysIdlePastDerivatives ? 1 : 0;
      return {};
    }
    if (!prepare()) {
      return tooHard;
    }
    encountered_ = 0;
    if (onlyBranches) {
      return obstacleAtBranch(test, mask);
    }
    if (!staysIdle(block, mask, [&] { return idle_->runAfter(test); })) {
      return isAny ? "a value depends on whether any lane is active"
                   : "a lane's result depends on the rest of its quad";
    }
    const bool steers = isAny && (encountered_ & (IdleLane::Loop | IdleLane::Derivative)) != 0;
    return steers ? "control flow depends on whether any lane is active" : std::string_view();
  }

  std::string_view obstacleAtBranch(Id condition, Id mask) {
    const BlockId block = module_[condition].block;
    const Vec<BlockId>& successors = lifted_[block].successors;
    if (!staysIdle(block, mask, [&] {
          return idle_->runAlone(block, successors[1]) &&
                 idle_->runWithOthers(block, successors[0]);
        })) {
      return "a lane's result may depend on which other lanes take a branch";
    }
    if (mask == module_.operand(condition, 0)) {
      idle_->settle(block, encountered_);
    }
    if ((encountered_ & IdleLane::Derivative) == 0) {
      proof_.divergesInLoop |= loops_->inLoop(block);
      return {};
    }
    proof_.ignoresOwnBit[condition] = 1;
    return (encountered_ & IdleLane::DivergentLoopExit) != 0
               ? "derivatives are taken near a loop that lanes leave apart"
               : std::string_view();
  }

  /// A break or discard inside the branch is taken only if this lane, too, has already left. That
  /// takes two proofs: one for a lane that has, and one for a lane that has not.
  bool staysIdle(BlockId from, Id mask, const auto& runAllWays, int splitsLeft = mostCaseSplits) {
    Id open = Id::None;
    for (const BlockId merge : mergeCandidatesAfter(from)) {
      idle_->assume(mask, assumedSet_, merge);
      const bool idle = runAllWays();
      const auto isHidden = [&](Id phi) {
        // After a jump back, the lane's bit of the mask may be another.
        return merge > from && (idle_->encountered & IdleLane::Loop) == 0 &&
               !observers().shows(phi, mask, assumedSet_);
      };
      if (idle && idle_->runsAgree(std::ref(isHidden))) {
        encountered_ |= idle_->encountered;
        return true;
      }
      open = open == Id::None ? idle_->undecidedMask : open;
      // Every run passes a post-dominator, so looking further would meet the same effect.
      if (!idle && (merge == BlockId::None || postDominators_->dominates(merge, from))) {
        break;
      }
    }
    if (open == Id::None || splitsLeft == 0 || budget_ < 0) {
      return false;
    }
    assumedSet_.push_back(open);
    const bool idleIfSet = staysIdle(from, mask, runAllWays, splitsLeft - 1);
    assumedSet_.pop_back();
    return idleIfSet && staysIdle(from, idle_->either(mask, open), runAllWays, splitsLeft - 1);
  }

  /// Where runs from a block may be in step again: where it skips to, the nearest post-dominators,
  /// and at last the exit.
  Vec<BlockId> mergeCandidatesAfter(BlockId block) const {
    Vec<BlockId> merges;
    BlockId next = postDominators_->immediate(block);
    if (laneBranchOf(block) != Id::None && lifted_[block].successors[1] != next) {
      merges.push_back(lifted_[block].successors[1]);
    }
    for (int i = 0; i < postDominatorsTried && next != BlockId::None; ++i) {
      merges.push_back(std::exchange(next, postDominators_->immediate(next)));
    }
    merges.push_back(BlockId::None);
    return merges;
  }

  bool unlaunchedLanesIdle() {
    if (!prepare()) {
      return false;
    }
    idle_->assume(launchMask_ != Id::None ? launchMask_ : module_.constant(type::U64, 0), {},
                  BlockId::None);
    return idle_->runUnlaunched();
  }

  LaneObservers& observers() {
    return observers_ ? *observers_ : observers_.emplace(module_, lifted_, uniformity_);
  }

  /// No run computes anything anew in the blocks before it.
  BlockId firstBlockRun() const {
    if (unlaunchedLanesMatter_) {
      return BlockId::Entry;
    }
    u32 first = lifted_.blockCount();
    for (const Id test : crossLaneTests_) {
      first = std::min(first, indexOf(module_[test].block) + u32{isOnlyBranchedOn(test)});
    }
    for (u32 block = first; block-- > 0;) {
      const auto isRun = [&](BlockId from) {
        return indexOf(from) + 1 >= first && indexOf(from) >= block;
      };
      first = std::ranges::any_of(lifted_[BlockId{block}].predecessors, isRun) ? block : first;
    }
    return BlockId{first};
  }

  bool isOnlyBranchedOn(Id test) const {
    return test == laneBranchOf(module_[test].block) && useCounts_[test] == 1;
  }

  /// Most shaders need none of this.
  bool prepare() {
    if (!idle_ && budget_ >= 0) {
      live_ = findLiveValues(module_, lifted_, firstBlockRun(), budget_);
      if (live_) {
        loops_.emplace(lifted_);
        postDominators_.emplace(lifted_);
        idle_.emplace(module_, lifted_, uniformity_, *live_, *loops_, budget_);
      }
    }
    return idle_.has_value();
  }

  Module& module_;
  Function& lifted_;
  const Uniformity& uniformity_;
  i64 budget_;
  i64 shortCutBudget_; ///< It goes to the end each time, so a row of many exits must do without.
  LaneProof proof_;
  Id launchMask_ = Id::None;
  u8 encountered_ = 0; ///< Of the runs that settled the current test.
  Vec<Id> crossLaneTests_;
  Vec<Id> assumedSet_;
  Table<Id, u32> useCounts_; ///< For a branch's AnyBit, 1 just if nothing else uses it.
  Table<BlockId, Id> knownSet_;
  std::optional<IdleLane::LiveValues> live_;
  std::optional<Loops> loops_;
  std::optional<PostDominators> postDominators_;
  std::optional<IdleLane> idle_;
  std::optional<LaneObservers> observers_;
  const bool unlaunchedLanesMatter_;
};

} // namespace

LaneProof proveLanesIndependent(Module& module, Function& lifted, const Uniformity& uniformity,
                                bool unlaunchedLanesMatter) {
  return Prover(module, lifted, uniformity, unlaunchedLanesMatter).run();
}

} // namespace gcnspv
