#pragma once

#include "ir/analysis/loops.hpp"
#include "ir/builder.hpp"
#include "transform/wave/uniformity.hpp"

#include <functional>

namespace gcnspv {

/// Runs the lifted program symbolically for one lane whose bit of some mask is clear, along every
/// path that the other lanes might drag it, to see whether it stays idle: whether it has no effect,
/// and arrives with the same values on all of them.
///
/// A symbolic value is an instruction, standing for what it computes from the values as they were
/// at the start; or "unknown", where paths disagree. Masks from lanes are tracked by this lane's
/// bit alone.
class IdleLane {
public:
  using LiveValues = Table<ir::BlockId, Vec<ir::Id>>;

  /// Each step is taken from `budget`. Without any left, nothing more is proved.
  IdleLane(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity,
           const LiveValues& live, const ir::Loops& loops, i64& budget);

  /// Begins anew, with the lane's bit clear in one mask and set in some others. Runs end at
  /// `merge`, or else at the exit.
  void assume(ir::Id clearMask, std::span<const ir::Id> setMasks, ir::BlockId merge);
  /// A mask that is clear where both are.
  ir::Id either(ir::Id a, ir::Id b) { return (scratch_.value(a) | scratch_.value(b)).id; }

  // Each of these is false if the lane may have an effect.

  /// Along an edge, on a path that other lanes may steer.
  bool runWithOthers(ir::BlockId from, ir::BlockId to);
  /// Along an edge, as the wave's only lane. Also false if that might never end.
  bool runAlone(ir::BlockId from, ir::BlockId to);
  /// From an instruction on, whatever its result.
  bool runAfter(ir::Id instruction);
  /// From the start, for a lane that holds no thread: it may pass barriers.
  bool runUnlaunched();

  /// Whether all runs since `assume` ended alike, but for phis of the merge that are `isHidden`.
  bool runsAgree(const std::function<bool(ir::Id)>& isHidden) const;
  /// The branch that ends the block is known to make no difference to a lane that is not in its
  /// mask. Later runs skip it, and meet what these did. So nested branches cost no more than
  /// others.
  void settle(ir::BlockId block, u8 met) { settled_[block] = Settled | met; }

  enum Encounter : u8 { Derivative = 1, Loop = 2, DivergentLoopExit = 4, Settled = 8 };
  /// What those runs met.
  u8 encountered = 0;
  /// The first mask that a branch was made on and that the assumption says nothing about.
  ir::Id undecidedMask = ir::Id::None;

private:
  enum class Scenario : u8 { WithOthers, Alone, Unlaunched };

  struct Versioned {
    u32 version = 0;
    ir::Id value = ir::Id::None;
  };

  bool run(Scenario scenario, ir::BlockId from, auto start);
  bool beginOuterLoop();
  void schedule(ir::BlockId block);
  ir::Id directionOf(ir::Id mask);
  bool runBlock(ir::BlockId block, std::span<const ir::Id> instructions);
  bool leave(ir::BlockId block);
  bool crossEdge(ir::BlockId from, ir::BlockId to);
  bool isUntouched(ir::Id instruction) const;
  bool isHarmless(ir::Id effect);
  ir::Id evaluate(ir::Id instruction);
  ir::Id evaluateMask(ir::Id instruction);
  ir::Id valueOf(ir::Id id);
  ir::Id asAtStart(ir::Id id);
  ir::Id join(ir::Id of, ir::Id a, ir::Id b) const;
  bool isClear(ir::Id mask);
  void set(ir::Id id, ir::Id value) { current_[id] = {visit_, value}; }

  ir::Module& module_;
  const ir::Function& lifted_;
  const Uniformity& uniformity_;
  const LiveValues& live_;
  const ir::Loops& loops_;
  i64& budget_;
  ir::Builder scratch_;
  ir::Id zero_;

  ir::Id clearMask_ = ir::Id::None;
  std::span<const ir::Id> setMasks_;
  ir::BlockId merge_ = ir::BlockId::None;
  Scenario scenario_ = Scenario::WithOthers;
  u32 assumption_ = 0;
  u32 visit_ = 0;
  Table<ir::Id, Versioned> current_;        ///< Valid during one visit to a block.
  Table<ir::Id, Versioned> clear_;          ///< Valid during one assumption: a bool constant.
  Table<ir::BlockId, Vec<ir::Id>> onEntry_; ///< Beside live_, for the blocks reached.
  Table<ir::BlockId, u8> isReached_;
  Table<ir::BlockId, u8> settled_;
  Vec<ir::BlockId> reached_;
  Vec<ir::BlockId> worklist_; ///< A heap, earliest block first.
  /// Blocks before this one wait until the iteration under way is done: see `beginOuterLoop`.
  ir::BlockId deferBefore_ = ir::BlockId::Entry;
  bool reachedExit_ = false;
  ir::Id keepsPixel_ = ir::Id::None;
};

/// For each block, its phis and then the values from outside that it or a later block uses.
/// Values of the blocks before `first` are left out. Empty if finding them takes more than `budget`
/// steps, which are taken from it.
std::optional<Table<ir::BlockId, Vec<ir::Id>>> findLiveValues(const ir::Module& module,
                                                              const ir::Function& function,
                                                              ir::BlockId first, i64& budget);

enum class KilledLane : u8 {
  NotShown,
  StaysIdle,
  StaysIdlePastDerivatives, ///< Its quad may need it all the same.
};

/// A short cut for the commonest branch on lanes, the one to the end once all pixels are killed.
/// Looks at masks alone to show that a lane whose bit of `alive` is clear at the end of `block` has
/// no effect from there on, wherever it is taken. Gives up at a loop. Steps are taken from
/// `budget`.
KilledLane followKilledLane(const ir::Module& module, const ir::Function& lifted, ir::BlockId block,
                            ir::Id alive, i64& budget);

} // namespace gcnspv
