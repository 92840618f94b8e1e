#pragma once

#include "ir/builder.hpp"

namespace gcnspv::ir {

/// A simpler value that equals the pure operation, or none. No rule here changes a NaN, an
/// infinity or the sign of a zero: floating-point arithmetic is never touched.
Value fold(Builder& builder, Op op, Id type, Operands operands);

/// The bits of an integer that can be set, going by the few instructions that make it.
u64 possibleBits(const Module& module, Id integer);

} // namespace gcnspv::ir
