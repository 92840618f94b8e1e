#pragma once

#include "transform/structurize/flow_graph.hpp"

namespace gcnspv::structurizer {

/// Finds the loops, and gives each that has several entries a dispatch header: a selector block
/// that all its entries and back edges lead to.
///
///       a     b             a     b
///       |     |              \   /
///       x <=> y              header <-+
///                            /    \   |
///                           x ---> y -+
///
/// Loops nested deeper than `deepest` dissolve into the one at that depth, whose dispatch header
/// then serves their back edges too. Later edits keep the nest up to date.
void buildLoopNest(FlowGraph& graph, std::span<const BlockId> reversePostOrder, u32 deepest);

} // namespace gcnspv::structurizer
