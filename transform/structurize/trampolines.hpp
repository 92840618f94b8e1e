#pragma once

#include "transform/structurize/construct_tree.hpp"

namespace gcnspv::structurizer {

/// Leads `edges`, which have one target, through a new empty block in `loop`. The target's phis
/// are split between the two. Returns the edge that leaves the new block.
EdgeId addTrampoline(FlowGraph& graph, std::span<const EdgeId> edges, LoopId loop);

/// The same before any loop is known, and with the phis split at once, so that the new block can
/// head a loop. Each of `edges` must carry operands for its target. Returns the new block.
BlockId addTrampolineWithPhis(FlowGraph& graph, std::span<const EdgeId> edges);

/// Puts a new header in front of each loop whose header is also a selection.
void splitSharedHeaders(FlowGraph& graph);

/// For a tree without side entries. Gives a merge of its own to each selection that shares one
/// with its parent, a new continue target to each loop whose latch is a join, and a block to each
/// case that is a jump. Returns whether the graph changed.
bool splitSharedMerges(FlowGraph& graph, const ConstructTree& tree);

} // namespace gcnspv::structurizer
