#pragma once

#include "ir/integers.hpp"

namespace gcnspv::gcn::interpreter {

enum class Atomic : u8 {
  Swap,
  Add,
  Subtract,
  ReverseSubtract,
  Increment,
  Decrement,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  And,
  Or,
  Xor,
  MaskOr,      ///< Clears the bits of `data`, and sets those of `second`.
  CompareSwap, ///< Stores `second` if memory equals `data`.
  FloatCompareSwap,
  FloatMin,
  FloatMax,
  Wrap, ///< Subtracts `data` if it fits, and otherwise adds `second`.
};

/// What memory of `size` bytes holds afterwards.
u64 applyAtomic(Atomic atomic, u32 size, u64 old, u64 data, u64 second);

} // namespace gcnspv::gcn::interpreter
