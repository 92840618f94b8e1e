#pragma once

#include "transform/structurize/construct_tree.hpp"

namespace gcnspv::structurizer {

/// Writes the finished graph to its function: edges, merges, continue targets and layout. The phis
/// of blocks whose predecessors have changed are left for placePhis.
void writeBack(FlowGraph& graph, const ConstructTree& tree);

/// Makes a branch with one target unconditional. placePhis still needs the conditions.
void dropIdleConditions(FlowGraph& graph);

/// Empties the blocks that are not in the layout and turns their instructions into Nops. Returns
/// whether there were any.
bool clearDroppedBlocks(ir::Module& module, ir::Function& function);

} // namespace gcnspv::structurizer
