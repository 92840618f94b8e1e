#pragma once

#include "transform/structurize/ancestry.hpp"
#include "transform/structurize/block_order.hpp"

namespace gcnspv::structurizer {

/// The dominator tree of a graph whose loops have their shape, with a merge for each branch.
///
/// Jumps are set aside: a loop's continue target and merge hang directly below its header. So are
/// dead ends: arms from which every path jumps or returns. Of what is left, a branch's merge is
/// its immediate post-dominator. The constructs nest if each join, a block with several
/// predecessors, is the merge of its immediate dominator. Any other join is a side entry.
class ConstructTree {
public:
  ConstructTree(const FlowGraph& graph, const BlockOrder& order);

  /// In preorder: a block, its arms, and then its joins or merge.
  const Vec<BlockId>& layout() const { return layout_; }
  u32 place(BlockId block) const { return nodes_[block].place; }

  const Ancestry& dominators() const { return dominators_; }
  BlockId dominator(BlockId block) const { return nodes_[block].dominator; }
  bool dominates(BlockId above, BlockId below) const {
    return place(below) - place(above) < nodes_[above].size;
  }

  bool isSelection(BlockId block) const { return nodes_[block].isSelection; }
  /// Of a selection; None if its arms never meet.
  BlockId merge(BlockId header) const { return nodes_[header].merge; }
  /// How many selections lie around `block`.
  u32 depth(BlockId block) const { return nodes_[block].depth; }
  u32 greatestDepth() const { return greatestDepth_; }

  bool isJoin(BlockId block) const { return nodes_[block].isJoin; }
  /// Jumps aside.
  u32 edgesIn(BlockId block) const { return nodes_[block].edgesIn; }
  bool isSideEntry(BlockId block) const {
    return isJoin(block) && merge(dominator(block)) != block;
  }
  bool hasSideEntries() const { return hasSideEntries_; }
  /// Whether an edge to a join leaves out a join that comes first.
  bool isMultiLevelExit(const Edge& edge) const { return nodes_[edge.from].nextJoin != edge.to; }

private:
  struct Node {
    BlockId dominator = BlockId::None;
    BlockId merge = BlockId::None;
    BlockId firstJoin = BlockId::None; ///< Of those that it immediately dominates.
    BlockId laterJoin = BlockId::None; ///< The join that follows everything that it dominates.
    BlockId nextJoin = BlockId::None;  ///< The first of these two.
    u32 edgesIn = 0;
    u32 size = 1; ///< Of its subtree.
    u32 lowestJoin =
        ~0U; ///< The least position of the dominator of a join that its subtree reaches.
    u32 place = ~0U;
    u32 nextPlace = 0;
    u32 depth = 0;
    bool isJoin = false;
    bool isSelection = false;
  };

  void findDominators(const FlowGraph& graph, const BlockOrder& order);
  void chooseMerges(const FlowGraph& graph, const BlockOrder& order);
  BlockId postDominator(const FlowGraph& graph, const BlockOrder& order, BlockId block,
                        const Ancestry& postDominators);
  void arrange(const FlowGraph& graph, const BlockOrder& order);
  void placeNext(BlockId block, u32 depth);

  Table<BlockId, Node> nodes_;
  Ancestry dominators_;
  Vec<BlockId> layout_;
  u32 greatestDepth_ = 0;
  bool hasSideEntries_ = false;
};

} // namespace gcnspv::structurizer
