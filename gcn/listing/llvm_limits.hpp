#pragma once

#include "gcn/isa/instruction.hpp"

namespace gcnspv::gcn {

/// Whether LLVM assembles the text of a base instruction to the same fields. It refuses much that
/// the hardware runs, and always picks the shortest encoding.
bool isSpellable(const Instruction& in);

/// A vector instruction may read one scalar value, however often.
bool fitsConstantBus(const Instruction& in);

} // namespace gcnspv::gcn
