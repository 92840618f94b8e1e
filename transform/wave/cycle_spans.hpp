#pragma once

#include "ir/function.hpp"

namespace gcnspv {

/// Each block of a cycle lies between the ends of an edge that goes back. This joins those ranges
/// where they overlap, so a path that leaves one never returns. Blocks must be numbered in reverse
/// post-order.
class CycleSpans {
public:
  struct Span {
    u32 first = 0;
    u32 end = 0;

    bool contains(ir::BlockId block) const { return indexOf(block) - first < end - first; }
  };

  explicit CycleSpans(const ir::Function& function) : spanOf_(function.blockCount()), spans_(1) {
    for (const ir::BlockId block : function.layout) {
      u32 end = 0;
      for (const ir::BlockId predecessor : function[block].predecessors) {
        end = std::max(end, indexOf(predecessor) + 1);
      }
      if (!spans_.back().contains(block) && end > indexOf(block)) {
        spans_.push_back({indexOf(block), end});
      }
      if (spans_.back().contains(block)) {
        spans_.back().end = std::max(spans_.back().end, end);
        spanOf_[block] = static_cast<u32>(spans_.size() - 1);
      }
    }
  }

  bool mayRepeat(ir::BlockId block) const { return spanOf_[block] != 0; }
  /// Empty for a block that runs once at most.
  Span around(ir::BlockId block) const { return spans_[spanOf_[block]]; }

private:
  Table<ir::BlockId, u32> spanOf_;
  Vec<Span> spans_;
};

} // namespace gcnspv
