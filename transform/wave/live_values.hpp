#pragma once

#include "ir/module.hpp"

namespace gcnspv {

/// For each block, its phis and then the values from outside that it or a later block uses.
/// Empty if finding them takes more than `budget` steps, which are taken from it.
std::optional<Table<ir::BlockId, Vec<ir::Id>>>
findLiveValues(const ir::Module& module, const ir::Function& function, i64& budget);

} // namespace gcnspv
