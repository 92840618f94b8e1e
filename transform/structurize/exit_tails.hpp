#pragma once

#include "transform/structurize/loop_jumps.hpp"

namespace gcnspv::structurizer {

/// The `x` of `if (c) { x; break; }` is on no cycle, so it starts outside its loop, where it costs
/// a selector. This moves such a tail into the loop if it is small, the loop has another way on,
/// and no invocation can tell: it holds nothing convergent. A loop that declares its merge takes
/// everything in front of that. Returns whether a block moved.
bool adoptExitTails(FlowGraph& graph, const BlockOrder& order,
                    const Table<LoopId, LoopJumps>& jumps, u32 deepestLoop);

} // namespace gcnspv::structurizer
