#pragma once

#include "ir/builder.hpp"

// Conversions to and from narrow numbers, where Vulkan's own promise too little.

namespace gcnspv::ir {

/// The low half of a word as a single. UnpackHalf2x16 alone may flush a denormal half.
Value unpackHalf(Value word, bool keepsDenormals);

/// x * (2^bits - 1), for a single from 0 to 1, as the nearest integer or, where `roundsDown` holds,
/// the one below. A plain product would be rounded twice. With 32 bits, x must be below 1.
Value unitToInteger(Value x, Value bits, Value roundsDown);

} // namespace gcnspv::ir
