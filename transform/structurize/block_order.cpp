#include "transform/structurize/block_order.hpp"

#include <utility>

namespace gcnspv::structurizer {

// Takes only blocks of the innermost open loop, and of those the one that became ready last. A
// loop opens when its header is taken. Its blocks wait for nothing outside it, so it is complete
// when none of them is ready.
BlockOrder::BlockOrder(const FlowGraph& graph)
    : positions_(graph.blockCount()), intervals_(graph.loopCount()) {
  struct Waiting {
    u32 edgesSeen = 0;
    BlockId nextReady = BlockId::None;
  };
  Table<BlockId, Waiting> waiting(graph.blockCount());
  Table<LoopId, BlockId> ready(graph.loopCount(), BlockId::None);
  // A header does not wait for its back edges.
  for (u32 i = 0; graph.loopCount() > 1 && i < graph.edgeCount(); ++i) {
    const Edge& edge = graph[EdgeId{i}];
    waiting[edge.to].edgesSeen += graph.isBackEdge(edge) ? 1 : 0;
  }

  blocks_.reserve(graph.blockCount());
  LoopId open = LoopId::Function;
  ready[open] = BlockId::Entry;
  while (ready[open] != BlockId::None || open != LoopId::Function) {
    const auto position = static_cast<u32>(blocks_.size());
    const BlockId block = ready[open];
    if (block == BlockId::None) {
      intervals_[open].end = position;
      loops_.push_back(open);
      open = graph[open].parent;
      continue;
    }
    ready[open] = waiting[block].nextReady;
    if (graph[block].loop != open) {
      open = graph[block].loop;
      intervals_[open].begin = position;
    }
    positions_[block] = position;
    blocks_.push_back(block);
    const EdgeRange edges = graph.edges(block);
    for (u32 i = edges.count; i-- > 0;) {
      const BlockId to = graph[edges[i]].to;
      if (++waiting[to].edgesSeen == graph[to].edgesIn) {
        waiting[to].nextReady = std::exchange(ready[graph.loopAround(to)], to);
      }
    }
  }
  intervals_[open].end = static_cast<u32>(blocks_.size());
}

} // namespace gcnspv::structurizer
