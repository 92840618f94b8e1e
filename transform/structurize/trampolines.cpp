#include "transform/structurize/trampolines.hpp"

#include <utility>

namespace gcnspv::structurizer {
namespace {

BlockId addEmptyBlock(FlowGraph& graph, BlockId target, LoopId loop) {
  ++graph.stats.trampolines;
  return graph.addBlock(BlockRole::Trampoline, loop, Op::Branch, {}, {&target, 1});
}

bool selects(const FlowGraph& graph, BlockId block) {
  const EdgeRange edges = graph.edges(block);
  return graph.isSwitch(block) ||
         (edges.count == 2 && !graph.isJump(graph[edges[0]]) && !graph.isJump(graph[edges[1]]));
}

void splitJoiningLatch(FlowGraph& graph, LoopId id) {
  for (const EdgeId edge : graph.edges(graph[id].latch)) {
    if (graph[edge].to == graph[id].header) {
      graph[id].latch = graph[id].continueTarget = graph[addTrampoline(graph, {&edge, 1}, id)].from;
    }
  }
}

} // namespace

EdgeId addTrampoline(FlowGraph& graph, std::span<const EdgeId> edges, LoopId loop) {
  const BlockId trampoline = addEmptyBlock(graph, graph[edges[0]].to, loop);
  for (const EdgeId edge : edges) {
    graph.redirect(edge, trampoline);
  }
  return graph.edges(trampoline)[0];
}

BlockId addTrampolineWithPhis(FlowGraph& graph, std::span<const EdgeId> edges) {
  const Edge first = graph[edges[0]];
  const EdgeId onward = addTrampoline(graph, edges, LoopId::Function);
  const BlockId trampoline = graph[onward].from;
  for (const Id phi : graph.function[first.to].phis) {
    const Id part = graph.module.clone(phi, trampoline);
    graph.function[trampoline].phis.push_back(part);
    graph.module.operands(phi)[first.row] = part;
  }
  for (const EdgeId edge : edges) {
    graph.carry(edge, trampoline, graph[edge].row);
  }
  graph.carry(onward, first.to, first.row);
  return trampoline;
}

void splitSharedHeaders(FlowGraph& graph) {
  const u32 edgesBefore = graph.edgeCount();
  for (u32 i = 1; i < graph.loopCount(); ++i) {
    const BlockId old = graph[LoopId{i}].header;
    if (selects(graph, old)) {
      const BlockId header = addEmptyBlock(graph, old, LoopId{i});
      graph[LoopId{i}].header = header;
      graph[old].phiHome = header;
    }
  }
  // Only the edge from its new header may lead to a block that has given up its phis.
  for (u32 i = 0; graph.edgeCount() != edgesBefore && i < edgesBefore; ++i) {
    const Edge& edge = graph[EdgeId{i}];
    const BlockId home = graph[edge.to].phiHome;
    if (home != BlockId::None && indexOf(graph.edges(home)[0]) >= edgesBefore) {
      graph.redirect(EdgeId{i}, home);
    }
  }
}

// Walking the layout backwards meets inner selections first, and keeps the edges that leave the
// arms of the selection at hand on top of a stack.
bool splitSharedMerges(FlowGraph& graph, const ConstructTree& tree) {
  const u32 blocksBefore = graph.blockCount();
  Vec<EdgeId> exits;
  Vec<BlockId> sources; // For each of them, a block that the tree knows.
  for (auto at = tree.layout().rbegin(); at != tree.layout().rend(); ++at) {
    const BlockId block = *at;
    const LoopId loop = graph[block].loop;
    for (const EdgeId edge : graph.edges(block)) {
      if (graph.isJump(graph[edge])) {
        if (tree.isSelection(block) && graph.isSwitch(block)) {
          addTrampoline(graph, {&edge, 1}, loop);
        }
      } else if (tree.isJoin(graph[edge].to)) {
        exits.push_back(edge);
        sources.push_back(block);
      }
    }
    const BlockId merge = tree.merge(block);
    if (merge == BlockId::None || !tree.isJoin(merge)) {
      continue;
    }
    std::size_t first = exits.size();
    while (first > 0 && graph[exits[first - 1]].to == merge &&
           tree.dominates(block, sources[first - 1])) {
      --first;
    }
    if (tree.dominator(merge) != block) {
      exits[first] = addTrampoline(graph, std::span(exits).subspan(first), loop);
      ++first;
    }
    exits.resize(first);
    sources.resize(first);
  }
  for (u32 i = 1; i < graph.loopCount(); ++i) {
    if (graph[LoopId{i}].continueTarget == BlockId::None) {
      splitJoiningLatch(graph, LoopId{i});
    }
  }
  return graph.blockCount() != blocksBefore;
}

} // namespace gcnspv::structurizer
