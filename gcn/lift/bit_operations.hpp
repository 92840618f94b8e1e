#pragma once

#include "ir/builder.hpp"

// Integer operations that scalar and vector instructions share, on 32 or 64 bits. Vulkan has most
// of them for 32 bits only, and leaves undefined what the hardware defines.

namespace gcnspv::gcn {

/// A shift count or bit number, cut down to what the hardware uses for `of`.
ir::Value bitIndex(ir::Value index, ir::Value of);

ir::Value countBits(ir::Value bits);
ir::Value reverseBits(ir::Value bits);
/// These three give -1 if there is no such bit. The last two count from the top.
ir::Value lowestSetBit(ir::Value bits);
ir::Value leadingZeros(ir::Value bits);
ir::Value leadingSignBits(ir::Value bits);

/// `offset` is below the width; a field that runs past the top ends there.
ir::Value extractField(ir::Value bits, ir::Value offset, ir::Value count, bool isSigned);
/// `count` ones from bit `offset` on, both taken modulo the width of `type`.
ir::Value fieldMask(ir::Id type, ir::Value count, ir::Value offset);

/// The low word of `high:low` shifted right by less than 32.
ir::Value funnelShift(ir::Value high, ir::Value low, ir::Value count);
/// The upper word of the product of two 32-bit values.
ir::Value highProduct(ir::Value a, ir::Value b, bool isSigned);

struct WithCarry {
  ir::Value result;
  ir::Value carry;
};

/// Of 32-bit values; `carryIn` is a bool. A subtraction's carry is its borrow.
WithCarry addWithCarry(ir::Value a, ir::Value b, ir::Value carryIn);
WithCarry subtractWithBorrow(ir::Value a, ir::Value b, ir::Value borrowIn);

} // namespace gcnspv::gcn
