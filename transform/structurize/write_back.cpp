#include "transform/structurize/write_back.hpp"

#include <ranges>
#include <utility>

namespace gcnspv::structurizer {
namespace {

/// A switch has an edge for each distinct target, in the order of their first cases.
void rewireSwitch(FlowGraph& graph, BlockId block, Table<BlockId, EdgeId>& edgeTo) {
  const EdgeRange edges = graph.edges(block);
  u32 seen = 0;
  for (BlockId& successor : graph.function[block].successors) {
    EdgeId& edge = edgeTo.grownTo(successor, EdgeId::None);
    if (edge == EdgeId::None || graph[edge].from != block) {
      edge = edges[seen++];
    }
    successor = graph[edge].to;
  }
}

void writeEdges(FlowGraph& graph, const Vec<BlockId>& layout) {
  ir::Function& function = graph.function;
  for (const BlockId block : layout) {
    if (graph[block].isRegrouped) {
      function[block].predecessors.clear();
    }
  }
  Table<BlockId, EdgeId> edgeTo;
  for (const BlockId block : layout) {
    const bool rewrites = graph[block].isRewired && !graph.isSwitch(block);
    if (rewrites) {
      function[block].successors.clear();
    } else if (graph[block].isRewired) {
      rewireSwitch(graph, block, edgeTo);
    }
    BlockId previous = BlockId::None;
    for (const EdgeId edge : graph.edges(block)) {
      const BlockId to = graph[edge].to;
      if (std::exchange(previous, to) == to) {
        continue;
      }
      if (rewrites) {
        function[block].successors.push_back(to);
      }
      if (graph[to].isRegrouped) {
        function[to].predecessors.push_back(block);
      }
    }
  }
}

/// The hints for a loop follow its header.
void moveLoopControls(FlowGraph& graph, const Vec<BlockId>& layout) {
  for (const BlockId block : std::views::reverse(layout)) {
    if (const BlockId home = graph[block].phiHome; home != BlockId::None) {
      graph.function[home].loopControl = graph.function[block].loopControl;
    }
  }
}

} // namespace

void writeBack(FlowGraph& graph, const ConstructTree& tree) {
  ir::Function& function = graph.function;
  writeEdges(graph, tree.layout());
  moveLoopControls(graph, tree.layout());
  function.layout.clear();
  for (const BlockId block : tree.layout()) {
    const Loop& loop = graph.loopOf(block);
    const bool isHeader = loop.header == block;
    function.layout.push_back(block);
    function[block].merge = isHeader ? loop.merge : tree.merge(block);
    function[block].continueTarget = isHeader ? loop.continueTarget : BlockId::None;
    const u32 opened = tree.isSelection(block) ? 1 : 0;
    graph.stats.depth = std::max(graph.stats.depth, loop.depth + tree.depth(block) + opened);
    if (block == loop.continueTarget && loop.merge == BlockId::None) {
      // Even an endless loop must name a merge.
      const BlockId merge =
          graph.addBlock(BlockRole::Trampoline, loop.parent, Op::Unreachable, {}, {});
      function[loop.header].merge = merge;
      function.layout.push_back(merge);
    }
  }
}

void dropIdleConditions(FlowGraph& graph) {
  for (const BlockId id : graph.function.layout) {
    const ir::Block& block = graph.function[id];
    if (block.successors.size() == 1) {
      graph.module[block.terminator].op = Op::Branch;
      graph.module[block.terminator].operandCount = 0;
    }
  }
}

bool clearDroppedBlocks(ir::Module& module, ir::Function& function) {
  if (function.layout.size() == function.blockCount()) {
    return false;
  }
  Table<BlockId, u8> isKept(function.blockCount());
  for (const BlockId block : function.layout) {
    isKept[block] = 1;
  }
  bool dropped = false;
  for (u32 i = 0; i < function.blockCount(); ++i) {
    if (isKept[BlockId{i}] != 0) {
      continue;
    }
    const ir::Block block = std::exchange(function.blocks[i], {});
    for (const Vec<Id>* list : {&block.phis, &block.body}) {
      for (const Id id : *list) {
        // A pass may have moved the instruction and left its old list behind.
        if (module[id].block == BlockId{i}) {
          module[id].op = Op::Nop;
          dropped = true;
        }
      }
    }
  }
  return dropped;
}

} // namespace gcnspv::structurizer
