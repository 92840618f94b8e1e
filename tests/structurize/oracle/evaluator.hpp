#pragma once

#include "ir/module.hpp"

#include <vector>

namespace gcnspv::test {

/// Runs the first function for one invocation, in which the first global holds `input`. Returns
/// the first `most` things that it does: each store to a global, and how it ends. Throws if an
/// undefined value decides any of that.
std::vector<u64> traceOf(const ir::Module& module, u32 input, std::size_t most);

} // namespace gcnspv::test
