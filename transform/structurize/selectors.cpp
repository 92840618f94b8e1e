#include "transform/structurize/selectors.hpp"

#include "transform/structurize/trampolines.hpp"

#include <utility>

namespace gcnspv::structurizer {
namespace {

using ir::OperandList;

/// More targets than this get a switch.
constexpr std::size_t longestChain = 4;
/// SPIR-V's limit for one switch.
constexpr std::size_t mostCases = 16383;

/// The edge on which to set a selector. A phi cannot tell two cases of one switch apart.
EdgeId steerable(FlowGraph& graph, EdgeId edge) {
  const BlockId from = graph[edge].from;
  graph[from].setsSelector = true;
  return graph.isSwitch(from) ? addTrampoline(graph, {&edge, 1}, graph[from].loop) : edge;
}

BlockId addBranch(FlowGraph& graph, LoopId loop, Id condition, BlockId taken, BlockId other) {
  return graph.addBlock(BlockRole::Selector, loop, Op::BranchConditional, OperandList{condition},
                        std::array{taken, other});
}

/// Goes to target i if the selector is i.
Steering addChain(FlowGraph& graph, LoopId loop, Id selector, const Vec<BlockId>& targets) {
  ir::Module& module = graph.module;
  Steering steering{targets.back(), {}};
  for (std::size_t i = targets.size() - 1; i-- > 0;) {
    const Id number = module.constant(ir::type::U32, i);
    const Id test = module.create(Op::IEqual, ir::type::Bool, OperandList{selector, number});
    steering.block = addBranch(graph, loop, test, targets[i], steering.block);
    module[test].block = steering.block;
    graph.function[steering.block].body.push_back(test);
    if (steering.exits.empty()) {
      steering.exits.push_back(graph.edges(steering.block)[1]);
    }
    steering.exits.push_back(graph.edges(steering.block)[0]);
  }
  return steering;
}

/// The same with switches. The default of each is the next, and that of the last is target 0.
Steering addSwitches(FlowGraph& graph, LoopId loop, Id selector, const Vec<BlockId>& targets) {
  Steering steering{targets[0], {}};
  for (std::size_t first = 1; first < targets.size(); first += mostCases) {
    Vec<Id> operands{selector};
    Vec<BlockId> successors{steering.block};
    for (std::size_t i = first; i < std::min(first + mostCases, targets.size()); ++i) {
      operands.push_back(Id{static_cast<u32>(i)});
      successors.push_back(targets[i]);
    }
    steering.block =
        graph.addBlock(BlockRole::Selector, loop, Op::Switch, {operands, ~1U}, successors);
    const EdgeRange edges = graph.edges(steering.block);
    for (u32 i = first == 1 ? 0 : 1; i < edges.count; ++i) {
      steering.exits.push_back(edges[i]);
    }
  }
  return steering;
}

Steering addSteering(FlowGraph& graph, LoopId loop, Id selector, const Vec<BlockId>& targets) {
  if (targets.size() == 2) {
    const BlockId block = addBranch(graph, loop, selector, targets[0], targets[1]);
    return {block, {graph.edges(block)[0], graph.edges(block)[1]}};
  }
  return targets.size() <= longestChain ? addChain(graph, loop, selector, targets)
                                        : addSwitches(graph, loop, selector, targets);
}

/// Walks the layout with a stack of the edges that have not reached their targets. When a block's
/// turn comes, the edges above its dominator's floor are those that lead to it or past it.
class GuardPass {
public:
  GuardPass(FlowGraph& graph, const ConstructTree& tree, u32 deepest)
      : graph_(graph), tree_(tree), deepest_(deepest), states_(graph.blockCount()) {
    for (const BlockId block : tree.layout()) {
      states_[block].edgesIn = tree.edgesIn(block);
    }
  }

  void run() {
    for (const BlockId block : tree_.layout()) {
      if (waits(block) && !states_[block].isElseArm) {
        arriveAt(block);
      }
      setFloor(block);
      for (const EdgeId id : graph_.edges(block)) {
        if (const Edge& edge = graph_[id]; !graph_.isJump(edge) && waits(edge.to)) {
          pending_.push_back({id, 1, edge.to, 1, false});
        }
      }
    }
  }

private:
  /// One edge, or a bundle: the edge from a guard that stands for all that it has let pass.
  struct Pending {
    EdgeId edge;
    u32 count;
    BlockId last;  ///< The target that comes last in the layout.
    u32 lastCount; ///< How many go there.
    bool isBundle;
  };
  struct State {
    u32 floor = 0;
    u32 edgesIn = 0;
    bool isElseArm = false;
    bool isFallbackRoot = false;
    Vec<EdgeId> diverted; ///< The edges on which to set its flag.
  };

  bool isTooDeep(BlockId block) const { return tree_.depth(block) > deepest_; }

  /// Whether the edges into a block go on the stack. The merge of the last switch that stays must
  /// pass the guards of its cases too, or the first of them would be a side entry.
  bool waits(BlockId block) const {
    if (tree_.isJoin(block) || block == BlockId::Entry) {
      return tree_.isJoin(block);
    }
    const BlockId above = tree_.dominator(block);
    return isTooDeep(block) ? tree_.isSelection(above)
                            : tree_.depth(above) == deepest_ && graph_.isSwitch(above);
  }

  void setFloor(BlockId block) {
    State& state = states_[block];
    state.floor = static_cast<u32>(pending_.size());
    if (!isTooDeep(block)) {
      return;
    }
    const BlockId above = tree_.dominator(block);
    if (graph_.loopAround(block) != graph_[above].loop || !graph_.isLoopHeader(above)) {
      state.floor = states_[above].floor;
    }
    if (!isTooDeep(above) && !std::exchange(states_[above].isFallbackRoot, true)) {
      ++graph_.stats.fallbacks;
    }
  }

  Pending sum(std::span<const Pending> edges) const {
    Pending total{EdgeId::None, 0, edges[0].last, 0, true};
    for (const Pending& edge : edges) {
      total.count += edge.count;
      if (tree_.place(edge.last) > tree_.place(total.last)) {
        total.last = edge.last;
        total.lastCount = 0;
      }
      total.lastCount += edge.last == total.last ? edge.lastCount : 0;
    }
    return total;
  }

  void arriveAt(BlockId block) {
    const u32 floor = states_[tree_.dominator(block)].floor;
    const std::span<const Pending> edges = std::span(pending_).subspan(floor);
    Pending passing = sum(edges);
    if (passing.last == block) {
      for (const Pending& edge : edges) {
        if (edge.isBundle) {
          graph_.redirect(edge.edge, block);
        }
      }
      pending_.resize(floor);
      return;
    }
    passing.edge = graph_.edges(addGuard(block, passing.last, edges))[1];
    passing.count -= states_[block].edgesIn;
    pending_.resize(floor);
    pass(passing, block);
  }

  BlockId addGuard(BlockId block, BlockId other, std::span<const Pending> edges) {
    ir::Module& module = graph_.module;
    const Id flag = module.create(Op::Phi, ir::type::Bool, {});
    const BlockId guard = addBranch(graph_, graph_.loopAround(block), flag, block, other);
    for (const Pending& pending : edges) {
      const EdgeId edge = pending.isBundle ? pending.edge : steerable(graph_, pending.edge);
      if (!pending.isBundle) {
        states_[pending.last].diverted.push_back(edge);
      }
      graph_.redirect(edge, guard);
    }
    Vec<EdgeId>& diverted = states_[block].diverted;
    module.setOperands(flag, {Vec<Id>(diverted.size(), ir::constantTrue)});
    graph_.selectors.push_back({guard, flag, std::move(diverted), true});
    ++graph_.stats.selectors;
    return guard;
  }

  /// If all that passes the guard of `block` has one target, one plain edge takes its place.
  void pass(Pending passing, BlockId block) {
    if (passing.count == passing.lastCount) {
      State& target = states_[passing.last];
      target.diverted.resize(target.diverted.size() - passing.count);
      target.edgesIn -= passing.count - 1;
      passing = {passing.edge, 1, passing.last, 1, false};
      target.isElseArm = target.edgesIn == 1 && !isTooDeep(block);
      if (target.isElseArm) {
        return;
      }
    }
    pending_.push_back(passing);
  }

  FlowGraph& graph_;
  const ConstructTree& tree_;
  u32 deepest_;
  Table<BlockId, State> states_;
  Vec<Pending> pending_;
};

} // namespace

Steering addSelectorBlock(FlowGraph& graph, Vec<EdgeId> edges, LoopId loop) {
  std::sort(edges.begin(), edges.end(), [&](EdgeId a, EdgeId b) {
    return std::pair(graph[a].to, a) < std::pair(graph[b].to, b);
  });
  Vec<BlockId> targets;
  Vec<Id> values;
  for (const EdgeId edge : edges) {
    if (targets.empty() || targets.back() != graph[edge].to) {
      targets.push_back(graph[edge].to);
    }
    values.push_back(Id{static_cast<u32>(targets.size() - 1)});
  }
  ir::Module& module = graph.module;
  const Id type = targets.size() == 2 ? ir::type::Bool : ir::type::U32;
  for (Id& value : values) {
    value = module.constant(type, type == ir::type::Bool ? 1 - indexOf(value) : indexOf(value));
  }
  const Id selector = module.create(Op::Phi, type, {values});
  Steering steering = addSteering(graph, loop, selector, targets);
  for (EdgeId& edge : edges) {
    edge = steerable(graph, edge);
    graph.redirect(edge, steering.block);
  }
  graph.selectors.push_back({steering.block, selector, std::move(edges), false});
  ++graph.stats.selectors;
  return steering;
}

void guardSideEntries(FlowGraph& graph, const ConstructTree& tree) {
  GuardPass(graph, tree, ~0U).run();
}

void flattenDeepSelections(FlowGraph& graph, const ConstructTree& tree, u32 deepest) {
  GuardPass(graph, tree, deepest).run();
}

} // namespace gcnspv::structurizer
