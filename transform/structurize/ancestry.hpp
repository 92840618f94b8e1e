#pragma once

#include "ir/instruction.hpp"
#include "ir/vec.hpp"

namespace gcnspv::structurizer {

/// A tree of blocks that grows at its leaves and finds ancestors in logarithmic time, by Myers's
/// skew-binary jump pointers. Without back edges, a block's immediate dominator is the common
/// ancestor of its predecessors, so one pass in block order builds a dominator tree.
class Ancestry {
public:
  using BlockId = ir::BlockId;

  Ancestry(u32 count, BlockId root) : nodes_(count, {root, root, 0}) {}

  void add(BlockId block, BlockId parent) {
    const Node& above = nodes_[parent];
    const Node& far = nodes_[above.jump];
    const bool isEven = above.depth - far.depth == far.depth - nodes_[far.jump].depth;
    nodes_[block] = {parent, isEven ? far.jump : parent, above.depth + 1};
  }

  BlockId parent(BlockId block) const { return nodes_[block].parent; }

  /// The last of `block` and its ancestors for which `holds`. It must hold for `block`, and for
  /// none above one for which it does not.
  template <typename Predicate>
  BlockId highest(BlockId block, Predicate holds) const {
    while (nodes_[block].depth != 0 && holds(parent(block))) {
      block = holds(nodes_[block].jump) ? nodes_[block].jump : parent(block);
    }
    return block;
  }

  BlockId common(BlockId a, BlockId b) const {
    if (nodes_[a].depth < nodes_[b].depth) {
      std::swap(a, b);
    }
    a = highest(a, [&](BlockId block) { return nodes_[block].depth >= nodes_[b].depth; });
    while (a != b) {
      const bool isTooFar = nodes_[a].jump == nodes_[b].jump;
      a = isTooFar ? parent(a) : nodes_[a].jump;
      b = isTooFar ? parent(b) : nodes_[b].jump;
    }
    return a;
  }

private:
  struct Node {
    BlockId parent;
    BlockId jump;
    u32 depth;
  };

  Table<BlockId, Node> nodes_;
};

} // namespace gcnspv::structurizer
