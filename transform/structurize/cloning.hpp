#pragma once

#include "transform/structurize/construct_tree.hpp"

namespace gcnspv::structurizer {

/// Copies small blocks where that spares a selector. It never copies a clone, a loop header or
/// anything convergent, and adds no more than a fixed share of the function's size.
class Cloner {
public:
  /// `largest` is the most instructions to spend on one selector.
  Cloner(FlowGraph& graph, std::span<const BlockId> blocks, u32 largest);

  /// Lets breaks that lead to a return do so inside `loop`, and takes them off the list. One
  /// target is left to be the merge.
  void cloneReturns(Vec<EdgeId>& breaks, LoopId loop);

  /// A join that only jumps or returns is copied for each multi-level exit to it. One that
  /// continues is its loop's iterator: the copy turns `goto next` into `iterate; continue`.
  bool cloneIteratorsAndReturns(const ConstructTree& tree);

  /// A side entry that leads straight to another join is copied for each way into it.
  bool cloneSideEntries(const ConstructTree& tree);

private:
  bool canClone(BlockId block, u32 times) const;
  void cloneFor(EdgeId edge, LoopId loop);
  Id copy(Id original, BlockId twin, std::size_t firstCopy);

  FlowGraph& graph_;
  u32 largest_;
  u32 budget_;
};

} // namespace gcnspv::structurizer
