#pragma once

#include "ir/module.hpp"

// The passes that know nothing of the guest. Each is in the file of its name.

namespace gcnspv {

/// Takes branches on constants, drops what cannot be reached, joins straight runs of blocks and
/// numbers the rest in reverse post-order.
void tidyCfg(ir::Module& module, ir::Function& function);

/// Removes phis that can only have one value, and folds what used them. Blocks must be numbered in
/// reverse post-order. True if there were any.
bool removeNeedlessPhis(ir::Module& module, ir::Function& function);

/// The two above, until neither finds more. Blocks end up numbered in reverse post-order.
void simplify(ir::Module& module, ir::Function& function);

void removeDeadCode(const ir::Module& module, ir::Function& function);

} // namespace gcnspv
