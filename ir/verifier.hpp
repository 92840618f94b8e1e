#pragma once

#include "ir/error.hpp"
#include "ir/module.hpp"

namespace gcnspv::ir {

/// Checks the IR's own rules: edges, terminators, phis, dominance, and the operand types of the
/// common operations. Control flow may be unstructured and guest operations are allowed. The
/// error gives the first broken rule and its instruction, numbered as `print` does.
Result<void> verify(const Module& module);

} // namespace gcnspv::ir
