#include "gcn/lift/bit_operations.hpp"
#include "gcn/lift/vector/parts.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;
using enum Opcode;

Value unsigned24(Value bits) {
  return bits & 0xffffff;
}

Value signed24(Value bits) {
  return bits.signedBits(0, 24);
}

Value minimum(Value a, Value b, bool isSigned) {
  return a.apply(isSigned ? Op::GlslSMin : Op::GlslUMin, b);
}

Value maximum(Value a, Value b, bool isSigned) {
  return a.apply(isSigned ? Op::GlslSMax : Op::GlslUMax, b);
}

Value median(Value a, Value b, Value c, bool isSigned) {
  if (c.constant() && (a.constant() || b.constant())) {
    // Between two constants, it is a clamp.
    const Value x = a.constant() ? b : a;
    const Value bound = a.constant() ? a : b;
    const Value raised = maximum(x, minimum(bound, c, isSigned), isSigned);
    return minimum(raised, maximum(bound, c, isSigned), isSigned);
  }
  const Value lower = minimum(a, b, isSigned);
  return maximum(lower, minimum(maximum(a, b, isSigned), c, isSigned), isSigned);
}

Value packSaturated(Value low, Value high, bool isSigned) {
  const auto saturated = [&](Value value) {
    return isSigned ? value.apply(Op::GlslSClamp, value.like(-0x8000), value.like(0x7fff))
                    : minimum(value, value.like(0xffff), false);
  };
  const Value lowHalf = saturated(low) & 0xffff;
  return lowHalf | saturated(high) << 16;
}

/// Each byte's mean, rounded up where bit 0 of that byte of `rounding` is set.
Value averageBytes(Value a, Value b, Value rounding) {
  const Value differing = a ^ b;
  const Value roundedDown = (a & b) + (differing >> 1 & 0x7f7f7f7f);
  return roundedDown + (differing & rounding & 0x01010101);
}

Value distance(Value a, Value b) {
  const Value greater = maximum(a, b, false);
  return greater - minimum(a, b, false);
}

/// Over fields of `width` bits. With `isMasked`, those that are zero in `reference` do not count.
Value sumOfDistances(Value bits, Value reference, u32 width, bool isMasked = false) {
  Value sum = bits.like(0);
  for (u32 offset = 0; offset < 32; offset += width) {
    const Value field = reference.bits(offset, width);
    const Value term = distance(bits.bits(offset, width), field);
    sum = sum + (isMasked ? (field == 0).select(0, term) : term);
  }
  return sum;
}

/// The sum of distances for the four bytes of `window` that start at `byte`.
Value slidingSum(Value window, u32 byte, Value reference, bool isMasked) {
  const Value bytes = funnelShift(window.high(), window.low(), reference.like(8 * byte));
  return sumOfDistances(bytes, reference, 8, isMasked);
}

Value packedSlidingSums(Value window, Value reference, Value totals, bool isMasked) {
  const auto pairAt = [&](u32 byte, Value pair) {
    const Value low = (pair + slidingSum(window, byte, reference, isMasked)) & 0xffff;
    return low | ((pair >> 16) + slidingSum(window, byte + 1, reference, isMasked)) << 16;
  };
  const Value low = pairAt(0, totals.low());
  return pack64(low, pairAt(2, totals.high()));
}

class IntegerAlu {
public:
  explicit IntegerAlu(Wave& wave)
      : wave_(wave), in_(wave.instruction()),
        isSigned_(in_.info().dst == OperandType::I32 || in_.info().dst == OperandType::I64) {}

  void lift() {
    const Value a = wave_.source(0);
    if (!in_.src[1].exists()) {
      return set(unary(a));
    }
    const Value b = wave_.source(1);
    if (in_.info().has(trait::WritesMask)) {
      return liftWithCarry(a, b);
    }
    if (in_.opcode == v_mqsad_u32_u8) {
      return addSlidingSums(a, b);
    }
    set(in_.src[2].exists() ? ternary(a, b, wave_.source(2)) : binary(a, b));
  }

private:
  void set(Value result) { wave_.write(in_.dst, result); }

  void set(const WithCarry& sum) {
    set(sum.result);
    wave_.writeMask(in_.sdst, sum.carry);
  }

  Value unary(Value a) {
    switch (in_.opcode) {
      // clang-format off
    case v_not_b32:   return ~a;
    case v_bfrev_b32: return reverseBits(a);
    case v_ffbh_u32:  return leadingZeros(a);
    case v_ffbh_i32:  return leadingSignBits(a);
    case v_ffbl_b32:  return lowestSetBit(a);
    default: wave_.unsupported();
      // clang-format on
    }
  }

  Value low24(Value bits) const { return isSigned_ ? signed24(bits) : unsigned24(bits); }

  Value binary(Value a, Value b) {
    switch (in_.opcode) {
      // clang-format off
    case v_and_b32:        return a & b;
    case v_or_b32:         return a | b;
    case v_xor_b32:        return a ^ b;
    case v_lshlrev_b32:    return b << bitIndex(a, b);
    case v_lshrrev_b32:    return b >> bitIndex(a, b);
    case v_ashrrev_i32:    return b.signedShiftRight(bitIndex(a, b));
    case v_bfm_b32:        return fieldMask(type::U32, a, b);
    case v_bcnt_u32_b32:   return countBits(a) + b;
    case v_cvt_pk_u16_u32: return packSaturated(a, b, false);
    case v_cvt_pk_i16_i32: return packSaturated(a, b, true);
    case v_lshl_b32:       case v_lshl_b64:       return a << bitIndex(b, a);
    case v_lshr_b32:       case v_lshr_b64:       return a >> bitIndex(b, a);
    case v_ashr_i32:       case v_ashr_i64:       return a.signedShiftRight(bitIndex(b, a));
    case v_min_u32:        case v_min_i32:        return minimum(a, b, isSigned_);
    case v_max_u32:        case v_max_i32:        return maximum(a, b, isSigned_);
    case v_mul_lo_u32:     case v_mul_lo_i32:     return a * b;
    case v_mul_hi_u32:     case v_mul_hi_i32:     return highProduct(a, b, isSigned_);
    case v_mul_u32_u24:    case v_mul_i32_i24:    return low24(a) * low24(b);
    case v_mul_hi_u32_u24: case v_mul_hi_i32_i24: return highProduct(low24(a), low24(b), isSigned_);
    default: wave_.unsupported();
      // clang-format on
    }
  }

  Value ternary(Value a, Value b, Value c) {
    switch (in_.opcode) {
      // clang-format off
    case v_mad_u32_u24: case v_mad_i32_i24: return low24(a) * low24(b) + c;
    case v_bfe_u32:     case v_bfe_i32:     return extractField(a, b & 31, c & 31, isSigned_);
    case v_min3_u32:    case v_min3_i32:    return minimum(minimum(a, b, isSigned_), c, isSigned_);
    case v_max3_u32:    case v_max3_i32:    return maximum(maximum(a, b, isSigned_), c, isSigned_);
    case v_med3_u32:    case v_med3_i32:    return median(a, b, c, isSigned_);
    case v_add3_u32:        return a + b + c;
    case v_or3_b32:         return a | b | c;
    case v_and_or_b32:      return (a & b) | c;
    case v_lshl_or_b32:     return a << bitIndex(b, a) | c;
    case v_lshl_add_u32:    return (a << bitIndex(b, a)) + c;
    case v_add_lshl_u32:    return (a + b).apply(Op::ShiftLeftLogical, bitIndex(c, a));
    case v_bfi_b32:         return ((b ^ c) & a) ^ c;
    case v_alignbit_b32:    return funnelShift(a, b, c & 31);
    case v_alignbyte_b32:   return funnelShift(a, b, (c & 3) << 3);
    case v_lerp_u8:         return averageBytes(a, b, c);
    case v_sad_u8:          return sumOfDistances(a, b, 8) + c;
    case v_sad_hi_u8:       return (sumOfDistances(a, b, 8) << 16) + c;
    case v_sad_u16:         return sumOfDistances(a, b, 16) + c;
    case v_sad_u32:         return distance(a, b) + c;
    case v_msad_u8:         return sumOfDistances(a, b, 8, true) + c;
    case v_qsad_pk_u16_u8:  return packedSlidingSums(a, b, c, false);
    case v_mqsad_pk_u16_u8: return packedSlidingSums(a, b, c, true);
    default: wave_.unsupported();
      // clang-format on
    }
  }

  void liftWithCarry(Value a, Value b) {
    const Value carryIn =
        in_.info().has(trait::ReadsMask) ? wave_.laneBit(in_.src[2]) : wave_.builder.boolean(false);
    switch (in_.opcode) {
      // clang-format off
    case v_add_i32:     case v_addc_u32:    return set(addWithCarry(a, b, carryIn));
    case v_sub_co_u32:
    case v_sub_i32:     case v_subb_u32:    return set(subtractWithBorrow(a, b, carryIn));
    case v_subrev_i32:  case v_subbrev_u32: return set(subtractWithBorrow(b, a, carryIn));
    case v_mad_u64_u32: case v_mad_i64_i32: return set(wideMultiplyAdd(a, b, wave_.source(2)));
    default: wave_.unsupported();
      // clang-format on
    }
  }

  /// The carry is bit 64 of the exact sum.
  WithCarry wideMultiplyAdd(Value a, Value b, Value addend) {
    const Value productHigh = highProduct(a, b, isSigned_);
    const WithCarry low = addWithCarry(a * b, addend.low(), wave_.builder.boolean(false));
    const WithCarry high = addWithCarry(productHigh, addend.high(), low.carry);
    return {pack64(low.result, high.result),
            isSigned_ ? high.carry ^ (productHigh ^ addend.high()).signedLess(0) : high.carry};
  }

  void addSlidingSums(Value window, Value reference) {
    std::array<Value, 4> totals;
    for (u32 i = 0; i < totals.size(); ++i) {
      const Value total = wave_.word(in_.src[2] + i);
      const Value sum = total + slidingSum(window, i, reference, true);
      totals[i] = (sum < total).select(-1, sum);
    }
    for (u32 i = 0; i < totals.size(); ++i) {
      wave_.write(in_.dst + i, totals[i]);
    }
  }

  Wave& wave_;
  const Instruction& in_;
  const bool isSigned_;
};

} // namespace

void liftVectorInteger(Wave& wave) {
  IntegerAlu(wave).lift();
}

} // namespace gcnspv::gcn
