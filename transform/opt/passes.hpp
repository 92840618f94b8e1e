#pragma once

#include "ir/module.hpp"

// The passes that know nothing of the guest. Each is in the file of its name.

namespace gcnspv {

/// Takes branches on constants, drops what cannot be reached, joins straight runs of blocks and
/// numbers the rest in reverse post-order.
void tidyCfg(ir::Module& module, ir::Function& function);

/// Moves what follows a block's first `kept` instructions, and its edges, to a new block, which it
/// returns. The old one then needs a terminator, and the function `tidyCfg`.
ir::BlockId splitBlock(ir::Module& module, ir::Function& function, ir::BlockId id,
                       std::size_t kept);

/// Replaces each phi that can only have one value, and folds what used it. Every block must be
/// reachable. True if anything changed.
bool removeTrivialPhis(ir::Module& module, ir::Function& function);

/// Applies the rules that the builder could not while phis were incomplete. Blocks must be numbered
/// in reverse post-order. True if anything changed.
bool applyPeepholes(ir::Module& module, ir::Function& function);

/// The three above, until none finds more. Blocks end up numbered in reverse post-order.
void simplify(ir::Module& module, ir::Function& function);

/// Leaves only effects, terminators and what they use.
void removeDeadCode(const ir::Module& module, ir::Function& function);

} // namespace gcnspv
