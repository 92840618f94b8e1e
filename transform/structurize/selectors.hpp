#pragma once

#include "transform/structurize/construct_tree.hpp"

namespace gcnspv::structurizer {

struct Steering {
  BlockId block;
  Vec<EdgeId> exits; ///< One to each target.
};

/// Leads `edges`, which have several targets, to one new block in `loop`. It branches on a
/// selector phi to where each edge was going.
Steering addSelectorBlock(FlowGraph& graph, Vec<EdgeId> edges, LoopId loop);

/// Removes every side entry in one pass. All edges that are on their way to a side entry or past it
/// meet in a guard, which runs it if a flag is set:
///
///     a --> b            a --> b
///     |   / |            |   /
///     v v   v            v v
///     x --> y          guard --> x --> y
///                        `-------------^
void guardSideEntries(FlowGraph& graph, const ConstructTree& tree);

/// The fallback, for a tree without side entries: every block inside more than `deepest`
/// selections gets a guard, so that they follow one another within their loops.
void flattenDeepSelections(FlowGraph& graph, const ConstructTree& tree, u32 deepest);

} // namespace gcnspv::structurizer
