#include "gcn/listing/llvm_limits.hpp"

#include "gcn/isa/syntax.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

using enum Opcode;
using enum OperandType;

/// LLVM shortens such a literal to an inline constant or, if it is too wide, refuses it.
bool losesLiteral(u32 literal, OperandType type) {
  if (literal <= 64) {
    return true;
  }
  if (type == F16) {
    const u32 magnitude = literal & 0x7fff;
    return literal >= 0xfff0 ||
           (magnitude >= 0x3800 && magnitude <= 0x4400 && magnitude % 0x400 == 0);
  }
  const bool isNarrow = dwordsOf(type) == 1;
  for (Operand constant{Operand::firstFloat}; constant.isInlineFloat(); ++constant.code) {
    const float value = constant.inlineFloat();
    if ((isNarrow && std::bit_cast<u32>(value) == literal) ||
        (type == F64 && std::bit_cast<u64>(double{value}) >> 32 == literal)) {
      return true;
    }
  }
  return isNarrow && literal >= static_cast<u32>(-16);
}

bool keepsItsLiteral(const Instruction& in) {
  for (u32 index = 0; index < 2; ++index) {
    const bool isFixed =
        in.info().has(trait::HasLiteral) && (index == 1 || in.encoding == Encoding::Sopk);
    if (in.src[index].code == Operand::literal && !isFixed &&
        losesLiteral(in.literal, in.info().src[index])) {
      return false;
    }
  }
  return true;
}

bool isState(Operand operand) {
  return operand.code >= Operand::vccz && operand.code <= Operand::scc;
}

bool isRegister(Operand operand) {
  return operand.isScalarRegister() || isState(operand);
}

bool isSpellableSource(const Instruction& in, u32 index) {
  const OpcodeInfo& info = in.info();
  const Operand source = in.src[index];
  const OperandType type = info.src[index];
  const bool isImplicit = index == 2 && info.has(trait::ReadsDst);
  if (((in.abs | in.neg) >> index & 1) != 0 && (!isFloat(type) || isImplicit)) {
    return false;
  }
  if (source.code == Operand::ldsDirect) {
    const bool isReversed =
        info.encoding == Encoding::Vop2 && info.mnemonic.find("rev_") != std::string_view::npos;
    return index == 0 && !isReversed;
  }
  if (index == 2 && info.has(trait::ReadsMask)) {
    return isRegister(source);
  }
  if (source.isScalarRegister() && source.code % 2 != 0 && dwordsOf(type) == 2) {
    return false;
  }
  if (type == B128 || (index == 0 && info.has(trait::ScalarDst))) {
    return source.isVgpr();
  }
  const bool isConstant = source.isInlineInteger() || source.isInlineFloat();
  return type != F16 || in.encoding != Encoding::Vop3 || !isConstant;
}

bool takesOutputModifiers(const Instruction& in) {
  const OpcodeInfo& info = in.info();
  const bool convertsWithOmod = in.opcode == v_cvt_i32_f32 || in.opcode == v_cvt_u32_f32 ||
                                in.opcode == v_cvt_i32_f64 || in.opcode == v_cvt_u32_f64 ||
                                in.opcode == v_frexp_exp_i32_f64;
  return isFloat(info.dst) || in.opcode == v_cvt_pkrtz_f16_f32 || (convertsWithOmod && !in.clamp);
}

bool isSpellableVectorAlu(const Instruction& in) {
  if (in.encoding == Encoding::Vop3 && in.info().has(trait::ScalarDst | trait::SelectsLane)) {
    return false;
  }
  if ((in.clamp || in.omod != 0) && !takesOutputModifiers(in)) {
    return false;
  }
  if (in.info().has(trait::SelectsLane) && in.src[1].code == Operand::literal) {
    return false;
  }
  return isSpellableSource(in, 0) && isSpellableSource(in, 1) && isSpellableSource(in, 2) &&
         fitsConstantBus(in);
}

bool isSpellableScalarAlu(const Instruction& in) {
  if (in.opcode == s_cbranch_g_fork) {
    return in.size == 4;
  }
  const bool wantsRegister = in.info().has(trait::IndexedSource) || in.opcode == s_setpc_b64 ||
                             in.opcode == s_rfe_b64 || in.opcode == s_cbranch_join;
  return !wantsRegister || in.src[0].isScalarRegister() ||
         (isState(in.src[0]) && in.info().src[0] == B32);
}

bool isSpellableSmrd(const Instruction& in) {
  const bool loadsSpecial = in.dst.exists() && in.dst.code >= Operand::m0;
  return !loadsSpecial && (in.size == 4 || in.offset > 0xff);
}

bool isSpellableDs(const Instruction& in) {
  if (in.opcode == ds_nop) {
    return in.offset == 0 && !in.gds;
  }
  return in.gds || !in.info().has(trait::GdsOnly);
}

bool isSpellableImage(const Instruction& in) {
  const OpcodeInfo& info = in.info();
  const u32 fileEnd = in.src[1].code < Operand::sgprCount ? Operand::sgprCount : Operand::m0;
  if (in.src[0].vgpr() + syntax::leastImageAddressDwords(info) > 256 ||
      in.src[1].code + 8U > fileEnd) {
    return false;
  }
  if (info.has(trait::Atomic)) {
    const bool compares = in.opcode == image_atomic_cmpswap || in.opcode == image_atomic_fcmpswap;
    return in.channelMask == 3 || (in.channelMask == 1 && (in.tfe || !compares)) ||
           (in.channelMask == 15 && (in.tfe || compares));
  }
  return !info.has(trait::Gather) || std::has_single_bit(in.channelMask);
}

bool isSpellableExport(const Instruction& in) {
  const auto enabled = [&](u32 channel) { return (in.channelMask >> channel & 1) != 0; };
  if (in.compressed && (enabled(0) != enabled(1) || enabled(2) != enabled(3))) {
    return false;
  }
  for (u32 index = 0; index < 4; ++index) {
    if (!enabled(in.compressed ? 2 * index : index) && in.src[index].vgpr() != 0) {
      return false;
    }
  }
  return in.target < 10 || (in.target >= 12 && in.target < 16) || in.target >= 32;
}

} // namespace

bool fitsConstantBus(const Instruction& in) {
  const OpcodeInfo& info = in.info();
  std::optional<std::pair<u16, u32>> onBus;
  if (info.has(trait::ReadsVcc)) {
    onBus = {Operand::vcc, 2};
  } else if (info.has(trait::ReadsM0)) {
    onBus = {Operand::m0, 1};
  }
  for (u32 index = 0; index < 3; ++index) {
    const Operand source = in.src[index];
    const bool isLaneInM0 =
        info.has(trait::SelectsLane) && index == 1 && source.code == Operand::m0;
    if ((isRegister(source) && !isLaneInM0) || source.code == Operand::literal) {
      const std::pair value{source.code, source.isScalarRegister() ? dwordsOf(info.src[index]) : 1};
      if (onBus.value_or(value) != value) {
        return false;
      }
      onBus = value;
    }
  }
  return true;
}

bool isSpellable(const Instruction& in) {
  const OpcodeInfo& info = in.info();
  if (layout::isVectorAlu(in.encoding)) {
    return keepsItsLiteral(in) && isSpellableVectorAlu(in);
  }
  switch (in.encoding) {
  case Encoding::Sopp:
    return in.immediate == 0 || !info.has(trait::IgnoresImmediate) || in.opcode == s_endpgm;
  case Encoding::Smrd:
    return isSpellableSmrd(in);
  case Encoding::Vintrp:
    return in.attribute <= 32;
  case Encoding::Ds:
    return isSpellableDs(in);
  case Encoding::Mubuf:
    return !in.tfe || (!in.lds && info.has(trait::Load));
  case Encoding::Mtbuf:
  case Encoding::Flat:
    return !in.tfe;
  case Encoding::Mimg:
    return isSpellableImage(in);
  case Encoding::Exp:
    return isSpellableExport(in);
  default:
    return keepsItsLiteral(in) && isSpellableScalarAlu(in);
  }
}

} // namespace gcnspv::gcn
