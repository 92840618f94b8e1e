#pragma once

#include "transform/structurize/flow_graph.hpp"

namespace gcnspv::structurizer {

/// The blocks in topological order, back edges aside, with every loop contiguous and its header
/// first. Each loop must be entered at its header only.
class BlockOrder {
public:
  /// A continue goes to `begin`, and a break to `end` or beyond.
  struct Interval {
    u32 begin = 0;
    u32 end = 0;
  };

  explicit BlockOrder(const FlowGraph& graph);

  const Vec<BlockId>& blocks() const { return blocks_; }
  /// Inner loops first; without the function.
  const Vec<LoopId>& loops() const { return loops_; }

  u32 position(BlockId block) const { return positions_[block]; }
  Interval interval(LoopId loop) const { return intervals_[loop]; }
  bool contains(LoopId loop, BlockId block) const {
    return intervals_[loop].begin <= position(block) && position(block) < intervals_[loop].end;
  }

private:
  Vec<BlockId> blocks_;
  Vec<LoopId> loops_;
  Table<BlockId, u32> positions_;
  Table<LoopId, Interval> intervals_;
};

} // namespace gcnspv::structurizer
