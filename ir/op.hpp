#pragma once

#include "ir/integers.hpp"

#include <string_view>

namespace gcnspv::ir {

/// SPIR-V's operations, then GLSL.std.450's (GlslFAbs ...), then the guest's; numbered densely.
enum class Op : u16 {
#define GCNSPV_OP(name, opcode, traits) name,
#include "ir/spirv_ops.inc"

#include "ir/guest_ops.inc"
#undef GCNSPV_OP
  Count,
// An operation's name changes when its extension is promoted, so every spelling is here.
#include "ir/spirv_aliases.inc"
};

namespace trait {
enum : u16 {
  Result = 1 << 0,     ///< Defines a value.
  Pure = 1 << 1,       ///< The result depends on the operands alone.
  Effect = 1 << 2,     ///< Must run even if its result is unused.
  Convergent = 1 << 3, ///< Depends on which invocations run it together: never cloned.
  Glsl = 1 << 4,       ///< Written as an OpExtInst.
  Guest = 1 << 5,      ///< Has no SPIR-V form.
  PerLane = 1 << 6,    ///< Differs between lanes even if its operands do not.
  FloatMode = 1 << 7,  ///< A float operation of the guest, whose last operand is MODE.
};
} // namespace trait

/// How two floats can compare. A GuestCompare holds for a set of these.
enum FloatOutcome : u8 { IsLess = 1, IsEqual = 2, IsGreater = 4, IsUnordered = 8 };

struct OpInfo {
  u16 opcode; ///< In SPIR-V, or in GLSL.std.450.
  u16 traits;
};

namespace trait {
inline constexpr OpInfo opInfos[] = {
#define GCNSPV_OP(name, opcode, traits) {opcode, traits},
#include "ir/spirv_ops.inc"

#include "ir/guest_ops.inc"
#undef GCNSPV_OP
};
} // namespace trait
using trait::opInfos;

constexpr u16 opcodeOf(Op op) {
  return opInfos[static_cast<u16>(op)].opcode;
}

/// Whether `op` has any of `traits`.
constexpr bool has(Op op, unsigned traits) {
  return (opInfos[static_cast<u16>(op)].traits & traits) != 0;
}

/// Whether it is one of the guest's operations, but for those on floats. Few instructions are, so a
/// search for some of them asks this first.
constexpr bool isGuestNonFloat(Op op) {
  return op > Op::Text;
}

std::string_view nameOf(Op op);

/// Whether `op` ends a block.
bool isTerminator(Op op);

} // namespace gcnspv::ir
