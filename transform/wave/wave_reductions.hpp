#pragma once

#include "ir/module.hpp"

namespace gcnspv {

/// A scalar that combines one word of many lanes, by an operation whose order makes no difference.
struct WaveReduction {
  ir::Op combine = ir::Op::Nop;
  ir::Op inSubgroup = ir::Op::Nop; ///< The same over a subgroup.
  ir::Id source = ir::Id::None;
  u64 lanes = 0;
};

/// Sees whether the value is one, whichever swizzles and reads of lanes it was made from. Sums of
/// floats are not, as their order shows.
std::optional<WaveReduction> matchReduction(const ir::Module& module, ir::Id value);

} // namespace gcnspv
