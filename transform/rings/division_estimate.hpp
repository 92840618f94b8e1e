#pragma once

#include "ir/module.hpp"

#include <array>
#include <optional>

// The hardware divides integers by way of a float reciprocal and the high word of a product. These
// are the steps that `ir::evaluate` lacks.

namespace gcnspv::rings {

/// Whether it is such a product, or float arithmetic on nothing but constants and whole numbers.
bool isStepOfDivision(const ir::Module& module, ir::Id instruction);

/// What a device makes of a reciprocal lies so many floats above the truncated one.
inline constexpr std::array reciprocalErrors = {-2, -1, 0, 1};

/// Of one of those steps, given the bits of its operands and literals. Empty if it cannot be told.
std::optional<u64> evaluateStepOfDivision(const ir::Module& module, ir::Id instruction,
                                          const std::array<u64, 3>& operands, int reciprocalError);

} // namespace gcnspv::rings
