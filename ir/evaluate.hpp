#pragma once

#include "ir/op.hpp"

#include <array>
#include <optional>

namespace gcnspv::ir {

/// The result of an operation that is exact on bits: integer and logical ones, casts and selects.
/// `width` is that of the first operand. The caller cuts the result to its own width.
std::optional<u64> evaluate(Op op, unsigned width, const std::array<u64, 3>& operands);

constexpr u64 allOnes(unsigned width) {
  return ~u64{0} >> (64 - width);
}

} // namespace gcnspv::ir
