#pragma once

#include "ir/analysis/dominators.hpp"
#include "transform/rings/thread_evaluator.hpp"
#include "transform/wave/cycle_spans.hpp"
#include "transform/wave/uniformity.hpp"

namespace gcnspv::rings {

/// Where the invocations of a hull shader may go different ways, if each is a wave of its own.
class PartedThreads {
public:
  /// For `ignoresOwnBit`, see LaneProof.
  PartedThreads(const LiftedStage& hull, const Uniformity& uniformity,
                Table<ir::Id, u8>& ignoresOwnBit);

  bool mayBeApartIn(ir::BlockId block) const { return partedUntil_[block].has_value(); }
  bool leaveLoopsApart() const;
  /// Those that they can come to from `block` before they are together again, in order.
  Vec<ir::BlockId> partedBlocksAfter(ir::BlockId block) const;

  /// Makes a thread run idle through the code that it would skip, as it does in a wave. That leaves
  /// out code with a loop that threads leave apart, which an idle one might never leave.
  void keepTogether();

private:
  enum class Parting : u8 { None, Once, InLoop };

  void analyse();
  bool differs(ir::Id value) const;
  void partAt(ir::BlockId branch);
  Vec<ir::BlockId> blocksAfter(ir::BlockId start, auto mayEnter) const;
  Vec<ir::BlockId> blocksSteeredBy(ir::BlockId branch) const;

  const ir::Module& module_;
  const ir::Function& function_;
  const Uniformity& uniformity_;
  bool areAlone_;
  Table<ir::Id, u8>& ignoresOwnBit_;
  ir::PostDominators postDominators_;
  CycleSpans cycles_;
  Table<ir::Id, u8> differs_; ///< What is one value in a wave, but not among the invocations.
  Table<ir::BlockId, Parting> partings_;
  /// Of a block in which they may be apart, a place where they meet again.
  Table<ir::BlockId, std::optional<ir::BlockId>> partedUntil_;
};

/// A hull shader's v_readfirstlane_b32 is lifted to read what the active lanes hold. This refuses
/// one that may run with none, where the hardware reads what lane 0 held before.
void requireActiveFirstLanes(const LiftedStage& hull);

} // namespace gcnspv::rings
