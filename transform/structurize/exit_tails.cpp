#include "transform/structurize/exit_tails.hpp"

#include "transform/structurize/ancestry.hpp"

#include <utility>

namespace gcnspv::structurizer {
namespace {

/// In instructions. A larger tail is better run once, by all its invocations together.
constexpr u32 largestTail = 96;

class Adopter {
public:
  Adopter(FlowGraph& graph, const BlockOrder& order)
      : graph_(graph), order_(order), dominators_(graph.blockCount(), BlockId::Entry),
        tails_(graph.blockCount()) {
    findDominators();
    measureTails();
  }

  void choose(LoopId loop, const Vec<EdgeId>& breaks) {
    // The exit that stays outside, unless several lead on: the one that does, or else the largest.
    u32 leadingOn = 0;
    EdgeId main = EdgeId::None;
    const auto rank = [&](EdgeId edge) {
      return std::pair(leadsOn(edge), tails_[graph_[edge].to].size);
    };
    for (const EdgeId edge : breaks) {
      leadingOn += leadsOn(edge) ? 1 : 0;
      main = main == EdgeId::None || rank(main) < rank(edge) ? edge : main;
    }
    for (const EdgeId edge : breaks) {
      const BlockId to = graph_[edge].to;
      Tail& tail = tails_[to];
      if (startsTail(edge) && (edge != main || leadingOn > 1) && tail.size <= largestTail &&
          tail.lowestBackEdge >= order_.position(to) && !isConvergent(to)) {
        tail.adopter = loop;
      }
    }
  }

  bool adopt(u32 deepestLoop) {
    // How many levels each loop brings along.
    Table<LoopId, u32> heights(graph_.loopCount(), 1);
    for (const LoopId loop : order_.loops()) {
      heights[graph_[loop].parent] = std::max(heights[graph_[loop].parent], heights[loop] + 1);
    }
    bool moved = false;
    for (const BlockId block : order_.blocks()) {
      Tail& tail = tails_[block];
      if (tail.adopter == LoopId::Function) {
        tail.adopter = tails_[dominators_.parent(block)].adopter;
      }
      const LoopId natural = graph_.loopAround(block);
      const bool isHeader = graph_.isLoopHeader(block);
      const u32 height = isHeader ? heights[graph_[block].loop] : 0;
      LoopId home = tail.sources.value_or(natural);
      while (home != natural &&
             (!accepts(home, block) || graph_[home].depth + height > deepestLoop)) {
        home = graph_[home].parent;
      }
      moved |= home != natural;
      if (isHeader) {
        Loop& loop = graph_[graph_[block].loop];
        loop.parent = home;
        loop.depth = graph_[home].depth + 1;
      } else {
        graph_[block].loop = home;
      }
      noteAsSource(block);
    }
    return moved;
  }

private:
  /// About the blocks that one block dominates.
  struct Tail {
    BlockId dominator = BlockId::None;
    bool isJoin = false;
    u32 size = 0;
    u32 lowestJoin = ~0U;     ///< The least position of the dominator of a join that they lead to.
    u32 lowestBackEdge = ~0U; ///< The least position of a header that they go back to.
    BlockId firstChild = BlockId::None;
    BlockId nextSibling = BlockId::None;
    LoopId adopter = LoopId::Function;
    std::optional<LoopId> sources; ///< The innermost loop around all its predecessors.
  };

  bool leadsForward(const Edge& edge) const {
    return order_.position(edge.to) > order_.position(edge.from);
  }

  void findDominators() {
    for (const BlockId block : order_.blocks()) {
      if (block != BlockId::Entry) {
        dominators_.add(block, tails_[block].dominator);
      }
      for (const EdgeId edge : graph_.edges(block)) {
        if (leadsForward(graph_[edge])) {
          Tail& target = tails_[graph_[edge].to];
          target.isJoin = target.dominator != BlockId::None;
          target.dominator = target.isJoin ? dominators_.common(target.dominator, block) : block;
        }
      }
    }
  }

  void measureTails() {
    for (std::size_t i = order_.blocks().size(); --i > 0;) {
      const BlockId block = order_.blocks()[i];
      Tail& tail = tails_[block];
      tail.size += graph_.sizeOf(block);
      for (const EdgeId edge : graph_.edges(block)) {
        const BlockId to = graph_[edge].to;
        if (leadsForward(graph_[edge])) {
          tail.lowestJoin = std::min(tail.lowestJoin, order_.position(tails_[to].dominator));
        } else {
          tail.lowestBackEdge = std::min(tail.lowestBackEdge, order_.position(to));
        }
      }
      Tail& above = tails_[tail.dominator];
      above.size += tail.size;
      above.lowestJoin = std::min(above.lowestJoin, tail.lowestJoin);
      above.lowestBackEdge = std::min(above.lowestBackEdge, tail.lowestBackEdge);
      tail.nextSibling = std::exchange(above.firstChild, block);
    }
  }

  /// Whether a break is the only way to its target.
  bool startsTail(EdgeId edge) const {
    return !tails_[graph_[edge].to].isJoin && leadsForward(graph_[edge]);
  }

  /// Whether a break leads to code that other paths reach too.
  bool leadsOn(EdgeId edge) const {
    const BlockId block = graph_[edge].to;
    const Tail& tail = tails_[block];
    return !startsTail(edge) ||
           std::min(tail.lowestJoin, tail.lowestBackEdge) < order_.position(block);
  }

  bool isConvergent(BlockId root) {
    for (pending_.assign(1, root); !pending_.empty();) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      if (graph_.isConvergent(block)) {
        return true;
      }
      for (BlockId child = tails_[block].firstChild; child != BlockId::None;
           child = tails_[child].nextSibling) {
        pending_.push_back(child);
      }
    }
    return false;
  }

  bool accepts(LoopId loop, BlockId block) const {
    const BlockId declared = graph_[loop].declaredMerge;
    return declared != BlockId::None ? block != declared : tails_[block].adopter == loop;
  }

  void noteAsSource(BlockId block) {
    for (const EdgeId edge : graph_.edges(block)) {
      std::optional<LoopId>& sources = tails_[graph_[edge].to].sources;
      LoopId common = sources.value_or(graph_[block].loop);
      while (!graph_.contains(common, graph_[block].loop)) {
        common = graph_[common].parent;
      }
      sources = common;
    }
  }

  FlowGraph& graph_;
  const BlockOrder& order_;
  Ancestry dominators_;
  Table<BlockId, Tail> tails_;
  Vec<BlockId> pending_;
};

} // namespace

bool adoptExitTails(FlowGraph& graph, const BlockOrder& order,
                    const Table<LoopId, LoopJumps>& jumps, u32 deepestLoop) {
  const auto mayAdopt = [&](LoopId loop) {
    const Vec<EdgeId>& breaks = jumps[loop].breaks;
    if (breaks.empty()) {
      return false;
    }
    const BlockId declared = graph[loop].declaredMerge;
    const BlockId usual = declared != BlockId::None ? declared : graph[breaks[0]].to;
    return std::any_of(breaks.begin(), breaks.end(),
                       [&](EdgeId edge) { return graph[edge].to != usual; });
  };
  if (std::none_of(order.loops().begin(), order.loops().end(), mayAdopt)) {
    return false;
  }
  Adopter adopter(graph, order);
  for (const LoopId loop : order.loops()) {
    if (graph[loop].declaredMerge == BlockId::None) {
      adopter.choose(loop, jumps[loop].breaks);
    }
  }
  return adopter.adopt(deepestLoop);
}

} // namespace gcnspv::structurizer
