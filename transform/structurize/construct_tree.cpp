#include "transform/structurize/construct_tree.hpp"

#include <utility>

namespace gcnspv::structurizer {

ConstructTree::ConstructTree(const FlowGraph& graph, const BlockOrder& order)
    : nodes_(graph.blockCount()), dominators_(graph.blockCount(), BlockId::Entry) {
  findDominators(graph, order);
  chooseMerges(graph, order);
  arrange(graph, order);
}

void ConstructTree::findDominators(const FlowGraph& graph, const BlockOrder& order) {
  for (const BlockId block : order.blocks()) {
    if (block != BlockId::Entry) {
      dominators_.add(block, dominator(block));
    }
    if (const Loop& loop = graph.loopOf(block); loop.header == block) {
      for (const BlockId target : {loop.continueTarget, loop.merge}) {
        if (target != BlockId::None) {
          nodes_[target].dominator = block;
        }
      }
    }
    u32 arms = 0;
    BlockId previous = BlockId::None; // Both edges of a conditional branch may have one target.
    for (const EdgeId id : graph.edges(block)) {
      const Edge& edge = graph[id];
      if (graph.isJump(edge)) {
        continue;
      }
      Node& target = nodes_[edge.to];
      if (std::exchange(previous, edge.to) != edge.to) {
        ++arms;
        target.isJoin = target.edgesIn != 0;
        target.dominator = target.isJoin ? dominators_.common(target.dominator, block) : block;
      }
      ++target.edgesIn;
    }
    nodes_[block].isSelection = arms > 1 || graph.isSwitch(block);
  }
}

void ConstructTree::chooseMerges(const FlowGraph& graph, const BlockOrder& order) {
  const BlockId exit{graph.blockCount()};
  Ancestry postDominators(graph.blockCount() + 1, exit);
  for (std::size_t i = order.blocks().size(); i-- > 0;) {
    const BlockId block = order.blocks()[i];
    const BlockId below = graph.isLoopHeader(block)
                              ? graph.loopOf(block).merge
                              : postDominator(graph, order, block, postDominators);
    postDominators.add(block, below != BlockId::None ? below : exit);
    Node& node = nodes_[block];
    node.merge = node.isSelection && below != exit ? below : BlockId::None;
    if (block != BlockId::Entry) {
      Node& above = nodes_[node.dominator];
      above.size += node.size;
      above.lowestJoin = std::min(above.lowestJoin, node.lowestJoin);
      if (node.isJoin) {
        node.laterJoin = std::exchange(above.firstJoin, block);
      }
    }
  }
}

/// If all arms are dead ends, the largest carries on and the others nest, so that nesting stays
/// logarithmic.
BlockId ConstructTree::postDominator(const FlowGraph& graph, const BlockOrder& order, BlockId block,
                                     const Ancestry& postDominators) {
  BlockId common = BlockId::None;
  BlockId largest = BlockId::None;
  for (const EdgeId id : graph.edges(block)) {
    const Edge& edge = graph[id];
    if (graph.isJump(edge)) {
      continue;
    }
    const Node& target = nodes_[edge.to];
    if (target.isJoin) {
      u32& lowest = nodes_[block].lowestJoin;
      lowest = std::min(lowest, order.position(target.dominator));
    }
    if (target.isJoin || target.lowestJoin < order.position(edge.to)) {
      common = common != BlockId::None ? postDominators.common(common, edge.to) : edge.to;
    } else if (largest == BlockId::None || nodes_[largest].size <= target.size) {
      largest = edge.to;
    }
  }
  return common != BlockId::None ? common : largest;
}

void ConstructTree::placeNext(BlockId block, u32 depth) {
  Node& node = nodes_[block];
  Node& above = nodes_[node.dominator];
  node.place = above.nextPlace;
  above.nextPlace += node.size;
  node.depth = depth;
  if (node.laterJoin == BlockId::None) {
    node.laterJoin = node.isJoin ? above.laterJoin : above.nextJoin;
  }
}

void ConstructTree::arrange(const FlowGraph& graph, const BlockOrder& order) {
  layout_.resize(order.blocks().size());
  nodes_[BlockId::Entry].place = 0;
  for (const BlockId block : order.blocks()) {
    Node& node = nodes_[block];
    if (node.place == ~0U) {
      placeNext(block, depth(node.dominator));
    }
    layout_[node.place] = block;
    node.nextPlace = node.place + 1;
    node.nextJoin = node.firstJoin != BlockId::None ? node.firstJoin : node.laterJoin;
    greatestDepth_ = std::max(greatestDepth_, node.depth);
    hasSideEntries_ |= isSideEntry(block);
    if (!node.isSelection) {
      continue;
    }
    for (const EdgeId id : graph.edges(block)) {
      const Edge& edge = graph[id];
      if (!graph.isJump(edge) && !isJoin(edge.to) && edge.to != node.merge) {
        placeNext(edge.to, node.depth + 1);
      }
    }
  }
}

} // namespace gcnspv::structurizer
