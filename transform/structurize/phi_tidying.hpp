#pragma once

#include "transform/structurize/construct_tree.hpp"

namespace gcnspv::structurizer {

/// Removes each phi that has one value wherever it has any, if that value dominates it. Phis
/// that differ only where one of them may be anything become one: `phi(a, undef)` and
/// `phi(undef, b)` make `phi(a, b)`. Folds the selects whose conditions thereby become constant.
/// Returns whether it removed an instruction.
bool tidyPhis(FlowGraph& graph, const ConstructTree& tree);

} // namespace gcnspv::structurizer
