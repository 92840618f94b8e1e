#include "gcn/interpreter/bits.hpp"
#include "gcn/interpreter/wave.hpp"
#include "ir/error.hpp"

#include <cstdlib>

namespace gcnspv::gcn::interpreter {
namespace {

using enum Opcode;

/// An instruction's inputs. SOPK's immediate is `b`.
struct Inputs {
  u64 a;
  u64 b;
  u64 old;   ///< What the destination holds.
  u32 width; ///< Of the wider of `a` and the destination.
  bool isSigned;
  bool scc;

  i64 signedA() const { return signExtend(a, width); }
  i64 signedB() const { return signExtend(b, 32); }
  u64 shift() const { return b % width; }
  bool less() const { return isSigned ? signedA() < signedB() : a < b; }
  bool greater() const { return a != b && !less(); }
};

struct Output {
  u64 value;
  std::optional<bool> scc; ///< Where it is something other than "the value is not zero".
};

Output withCarryInScc(u64 sum) {
  return {sum, sum >> 32 != 0};
}

Output withOverflow(i64 sum) {
  return {static_cast<u64>(sum), sum != static_cast<i32>(sum)};
}

/// Puts `pattern` at every `step`th bit for the groups of four bits that are not zero.
u64 markQuads(u64 mask, u64 pattern, u32 step) {
  u64 marks = 0;
  for (u32 quad = 0; quad < 16; ++quad) {
    marks |= (mask >> 4 * quad & 15) != 0 ? pattern << step * quad : 0;
  }
  return marks;
}

/// Both SOPC and SOPK list eq, lg, gt, ge, lt and le, for signed and then for unsigned values.
std::optional<bool> compare(Opcode opcode, const Inputs& x) {
  for (const Opcode first : {s_cmp_eq_i32, s_cmpk_eq_i32}) {
    const u32 index = static_cast<u32>(opcode) - static_cast<u32>(first);
    if (index < 12) {
      return std::array{
          x.a == x.b, x.a != x.b, x.greater(), !x.less(), x.less(), !x.greater()}[index % 6];
    }
  }
  return std::nullopt;
}

std::optional<u64> bitwise(Opcode opcode, u64 a, u64 b) {
  // clang-format off
  switch (opcode) {
  case s_and_b32:   case s_and_b64:   case s_and_saveexec_b64:   return a & b;
  case s_or_b32:    case s_or_b64:    case s_or_saveexec_b64:    return a | b;
  case s_xor_b32:   case s_xor_b64:   case s_xor_saveexec_b64:   return a ^ b;
  case s_andn2_b32: case s_andn2_b64: case s_andn2_saveexec_b64: return a & ~b;
  case s_orn2_b32:  case s_orn2_b64:  case s_orn2_saveexec_b64:  return a | ~b;
  case s_nand_b32:  case s_nand_b64:  case s_nand_saveexec_b64:  return ~(a & b);
  case s_nor_b32:   case s_nor_b64:   case s_nor_saveexec_b64:   return ~(a | b);
  case s_xnor_b32:  case s_xnor_b64:  case s_xnor_saveexec_b64:  return ~(a ^ b);
  default: return std::nullopt;
  }
  // clang-format on
}

u64 absolute(u64 value) {
  return std::abs(signExtend(value, 32));
}

Output compute(Opcode opcode, const Inputs& x) {
  const auto [a, b, old, width, isSigned, scc] = x;
  // clang-format off
  switch (opcode) {
  case s_add_u32:                     return withCarryInScc(a + b);
  case s_sub_u32:                     return withCarryInScc(a - b);
  case s_addc_u32:                    return withCarryInScc(a + b + scc);
  case s_subb_u32:                    return withCarryInScc(a - b - scc);
  case s_add_i32: case s_addk_i32:    return withOverflow(x.signedA() + x.signedB());
  case s_sub_i32:                     return withOverflow(x.signedA() - x.signedB());
  case s_mul_i32: case s_mulk_i32:    return {a * b};
  case s_min_i32: case s_min_u32:     return {x.less() ? a : b, x.less()};
  case s_max_i32: case s_max_u32:     return {x.greater() ? a : b, x.greater()};
  case s_abs_i32:                     return {absolute(a)};
  case s_absdiff_i32:                 return {absolute(a - b)};

  case s_mov_b32: case s_mov_b64:         return {a};
  case s_movk_i32:                        return {b};
  case s_cmov_b32: case s_cmov_b64:       return {scc ? a : old};
  case s_cmovk_i32:                       return {scc ? b : old};
  case s_cselect_b32: case s_cselect_b64: return {scc ? a : b};
  case s_sext_i32_i8:                     return {static_cast<u64>(signExtend(a, 8))};
  case s_sext_i32_i16:                    return {static_cast<u64>(signExtend(a, 16))};

  case s_lshl_b32: case s_lshl_b64:       return {a << x.shift()};
  case s_lshr_b32: case s_lshr_b64:       return {a >> x.shift()};
  case s_ashr_i32: case s_ashr_i64:       return {static_cast<u64>(x.signedA() >> x.shift())};
  case s_bfm_b32: case s_bfm_b64:         return {lowBits(a % width) << x.shift()};
  case s_bfe_u32: case s_bfe_i32: case s_bfe_u64: case s_bfe_i64:
    return {extractField(a, width, x.shift(), b >> 16 & 0x7f, isSigned)};

  case s_not_b32: case s_not_b64:             return {~a};
  case s_brev_b32: case s_brev_b64:           return {reverseBits(a, width)};
  case s_wqm_b32: case s_wqm_b64:             return {markQuads(a, 15, 4)};
  case s_quadmask_b32: case s_quadmask_b64:   return {markQuads(a, 1, 1)};
  case s_bitset0_b32: case s_bitset0_b64:     return {old & ~(u64{1} << a % width)};
  case s_bitset1_b32: case s_bitset1_b64:     return {old | u64{1} << a % width};
  case s_bitcmp0_b32: case s_bitcmp0_b64:     return {0, !bitAt(a, x.shift())};
  case s_bitcmp1_b32: case s_bitcmp1_b64:     return {0, bitAt(a, x.shift())};
  case s_bcnt0_i32_b32: case s_bcnt0_i32_b64: return {width - std::popcount(a)};
  case s_bcnt1_i32_b32: case s_bcnt1_i32_b64: return {static_cast<u64>(std::popcount(a))};
  case s_ff0_i32_b32: case s_ff0_i32_b64:     return {firstOneFromBottom(a ^ lowBits(width))};
  case s_ff1_i32_b32: case s_ff1_i32_b64:     return {firstOneFromBottom(a)};
  case s_flbit_i32_b32: case s_flbit_i32_b64: return {firstOneFromTop(a, width)};
  case s_flbit_i32: case s_flbit_i32_i64:     return {firstBitUnlikeSign(a, width)};
  default: break;
  }
  // clang-format on
  if (const auto holds = compare(opcode, x)) {
    return {0, holds};
  }
  return {bitwise(opcode, a, b).value()};
}

void executeArithmetic(Wave& wave, const Instruction& in) {
  const OpcodeInfo& info = in.info();
  const u32 dwords = dwordsOf(info.dst);
  Inputs x{.a = wave.source(in, 0),
           .b = wave.source(in, 1),
           .old = dwords == 0 ? 0 : wave.read(in.dst, dwords, 0),
           .width = 32 * std::max(dwords, dwordsOf(info.src[0])),
           .isSigned = info.src[0] == OperandType::I32 || info.src[0] == OperandType::I64,
           .scc = wave.scc};
  if (in.encoding == Encoding::Sopk) {
    x.b =
        info.src[0] == OperandType::B32 ? in.immediate : signExtend(in.immediate, 16) & lowBits(32);
  }
  const Output output = compute(in.opcode, x);
  wave.write(in.dst, dwords, 0, output.value);
  if (info.has(trait::WritesScc)) {
    wave.scc = output.scc.value_or((output.value & lowBits(32 * dwords)) != 0);
  }
}

void saveExec(Wave& wave, const Instruction& in) {
  const u64 mask = bitwise(in.opcode, wave.source(in, 0), wave.exec()).value();
  wave.write(in.dst, 2, 0, wave.exec());
  wave.setExec(mask);
  wave.scc = mask != 0;
}

/// Past the last SGPR, a read gets s0 and a write is dropped.
void moveRelativeScalar(Wave& wave, const Instruction& in) {
  const u32 dwords = dwordsOf(in.info().dst);
  const bool indexesSource = in.info().has(trait::IndexedSource);
  const Operand base = indexesSource ? in.src[0] : in.dst;
  if (base.code >= Operand::sgprCount) {
    fail(ErrorCode::Unsupported, "only s0 to s103 can be indexed");
  }
  const bool inRange = u64{base.code} + wave.m0() + dwords <= Operand::sgprCount;
  if (indexesSource) {
    wave.write(in.dst, dwords, 0, wave.read(inRange ? base + wave.m0() : Operand{0}, dwords, 0));
  } else if (inRange) {
    wave.write(base + wave.m0(), dwords, 0, wave.source(in, 0));
  }
}

u32 hardwareRegister(const Wave& wave, u32 id) {
  if (id == hwreg::modeId) {
    return wave.mode;
  }
  if (id != hwreg::statusId) {
    fail(ErrorCode::Unsupported, "hardware register {} has no meaning outside the hardware", id);
  }
  return status::scc.holding(wave.scc) | status::execz.holding(wave.exec() == 0) |
         status::vccz.holding(wave.vcc() == 0) | status::valid.mask();
}

} // namespace

void executeScalarAlu(Wave& wave, const Instruction& in) {
  const OpcodeInfo& info = in.info();
  if (info.has(trait::IndirectJump | trait::Fork)) {
    executeControl(wave, in);
  } else if (info.has(trait::WritesExec)) {
    saveExec(wave, in);
  } else if (info.has(trait::ReadsM0)) {
    moveRelativeScalar(wave, in);
  } else if (in.opcode == s_getpc_b64) {
    wave.write(in.dst, 2, 0, wave.pc);
  } else if (in.opcode == s_setvskip) {
    wave.setMode(mode::skipVector, bitAt(wave.source(in, 0), wave.source(in, 1) % 32));
  } else if (in.opcode == s_getreg_b32) {
    wave.write(
        in.dst, 1, 0,
        hwreg::selectedBy(in.immediate).of(hardwareRegister(wave, hwreg::id.of(in.immediate))));
  } else if (in.opcode == s_setreg_b32 || in.opcode == s_setreg_imm32_b32) {
    // The others are read-only or belong to the trap handler.
    if (hwreg::id.of(in.immediate) == hwreg::modeId) {
      wave.setMode(hwreg::selectedBy(in.immediate), static_cast<u32>(wave.source(in, 0)));
    }
  } else {
    executeArithmetic(wave, in);
  }
}

} // namespace gcnspv::gcn::interpreter
