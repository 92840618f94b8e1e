#pragma once

#include "gcn/isa/opcodes.hpp"

#include <array>
#include <bit>

namespace gcnspv::gcn {

/// A register or constant, in the hardware's 9-bit source numbering. A range of registers is named
/// by its first.
struct Operand {
  static constexpr u16 sgprCount = 104;
  static constexpr u16 flatScratch = 104;
  static constexpr u16 vcc = 106;
  static constexpr u16 firstTtmp = 112;
  static constexpr u16 m0 = 124;
  static constexpr u16 exec = 126;
  static constexpr u16 zero = 128;         ///< Then 1 to 64, then -1 to -16.
  static constexpr u16 firstFloat = 240;   ///< 0.5, -0.5, 1, -1, 2, -2, 4, -4.
  static constexpr u16 inverseTwoPi = 248; ///< Only on Neo.
  static constexpr u16 vccz = 251;
  static constexpr u16 execz = 252;
  static constexpr u16 scc = 253;
  static constexpr u16 ldsDirect = 254;
  static constexpr u16 literal = 255;
  static constexpr u16 firstVgpr = 256;
  static constexpr u16 absent = 0xffff;

  u16 code = absent;

  bool exists() const { return code != absent; }
  bool isScalarRegister() const { return code < zero; }
  bool isVgpr() const { return code >= firstVgpr && exists(); }
  bool isInlineInteger() const { return code >= zero && code <= 208; }
  bool isInlineFloat() const { return code >= firstFloat && code < firstFloat + 8; }

  u32 vgpr() const { return code - firstVgpr; }
  i32 inlineInteger() const { return code <= 192 ? code - zero : 192 - code; }
  float inlineFloat() const {
    constexpr float values[] = {0.5F, -0.5F, 1, -1, 2, -2, 4, -4};
    return values[code - firstFloat];
  }

  /// The register `count` further on.
  Operand operator+(u32 count) const { return {static_cast<u16>(code + count)}; }
  bool operator==(const Operand&) const = default;
};

/// Sub-dword addressing: which part of each register an instruction works on.
struct Sdwa {
  enum Part : u8 { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };
  /// What becomes of the destination's other bits. SignExtended zeroes those below the part.
  enum Rest : u8 { Zeroed, SignExtended, Kept };

  std::array<Part, 2> src{};
  u8 signExtends : 2 = 0; ///< A bit for each source.
  Part dst : 3 = Byte0;
  Rest rest : 2 = Zeroed;
};

/// Data-parallel primitives: which lane src[0] comes from. A row has 16 lanes, in banks of four.
struct Dpp {
  /// "Left" is toward lane 0.
  enum Pattern : u16 {
    QuadPermute = 0,      ///< Plus two bits for each lane of a quad.
    RowShiftLeft = 0x100, ///< This and the next two: plus a distance of 1 to 15.
    RowShiftRight = 0x110,
    RowRotateRight = 0x120,
    WaveShiftLeft = 0x130, ///< This and the next three: by one lane.
    WaveRotateLeft = 0x134,
    WaveShiftRight = 0x138,
    WaveRotateRight = 0x13c,
    RowMirror = 0x140,
    HalfRowMirror = 0x141,
    Broadcast15 = 0x142,
    Broadcast31 = 0x143,
  };

  u16 control : 9 = 0;
  u16 fillsWithZero : 1 = 0; ///< BOUND_CTRL. Without it, a lane that has no source does nothing.
  u16 readsInactive : 1 = 0; ///< FI
  u16 rowMask : 4 = 0;
  u16 bankMask : 4 = 0;

  Pattern pattern() const { return static_cast<Pattern>(control - argument()); }
  u32 argument() const {
    return control < RowShiftLeft ? control : control < WaveShiftLeft ? control % 16 : 0;
  }
};

/// How an instruction depends on Neo mode.
enum class NeoUse : u8 {
  None,
  Needed,
  Undescribed, ///< It has bits that a base console ignores, and whose effect on Neo is unknown.
};

/// One decoded instruction. Implicit operands are spelt out, so that an opcode reads the same in
/// each of its encodings.
///
///   encoding  dst    sdst   src[0]   src[1]  src[2]  src[3]
///   SOP*      SDST          SSRC0    SSRC1                   SOPK: src[0] is SDST too
///   SMRD      SDST          SBASE    SGPR offset, or absent with `offset` in dwords
///   VOP*      VDST   mask   SRC0     SRC1    SRC2
///   VINTRP    VDST          VSRC                             v_interp_mov: `immediate` instead
///   DS        VDST          ADDR     DATA0   DATA1
///   M*BUF     VDATA         VADDR    SRSRC   SOFFSET         VDATA is `dst` for stores too
///   MIMG      VDATA         VADDR    SRSRC   SSAMP
///   FLAT      VDST          ADDR     DATA
///   EXP                     VSRC0    VSRC1   VSRC2   VSRC3
///
/// A compare's result and a carry out are `sdst`; a carry in and v_cndmask's mask are src[2];
/// v_mac has its destination as src[2]; v_madmk and v_madak are src[0] * src[1] + src[2], with the
/// literal in its place. v_readlane and v_readfirstlane have their SGPR as `dst`.
/// A register that the instruction does not use is absent, except in SOPK and EXP.
struct Instruction {
  Opcode opcode{};
  Encoding encoding{}; ///< A VOP1, VOP2 or VOPC opcode may have Vop3, Sdwa or Dpp.
  u8 size = 4;         ///< In bytes.
  Operand dst;
  Operand sdst;
  std::array<Operand, 4> src;
  u32 literal = 0;
  u32 offset = 0;    ///< SMRD, M*BUF; DS, with OFFSET0 in the low byte and OFFSET1 above it.
  u16 immediate = 0; ///< SOPK, SOPP; v_interp_mov's parameter.

  // VOP3. `abs` and `neg` have a bit for each source.
  u8 abs = 0;
  u8 neg = 0;
  u8 omod = 0;
  bool clamp = false;

  // VINTRP
  u8 attribute = 0;
  u8 channel = 0;

  // MTBUF
  u8 dataFormat = 0;
  u8 numberFormat = 0;

  // EXP's TGT; its EN or MIMG's DMASK
  u8 target = 0;
  u8 channelMask = 0;

  bool offen : 1 = false;
  bool idxen : 1 = false;
  bool addr64 : 1 = false;
  bool glc : 1 = false;
  bool slc : 1 = false;
  bool tfe : 1 = false;
  bool lds : 1 = false;
  bool gds : 1 = false;
  bool unorm : 1 = false;
  bool da : 1 = false;
  bool r128 : 1 = false;
  bool lwe : 1 = false;
  bool compressed : 1 = false;
  bool done : 1 = false;
  bool validMask : 1 = false;

  NeoUse neo = NeoUse::None;
  /// A bit for each source, and in VOP3 bit 3 for the destination: it is the register's upper half.
  /// In VOP3P, this and `neg` are for the lower result, and the next two for the upper. But in
  /// v_mad_mix, `opSelHi` marks the sources that are halves.
  u8 opSel : 4 = 0;
  u8 opSelHi : 3 = 0;
  u8 negHi : 3 = 0;
  Sdwa sdwa;
  Dpp dpp;

  const OpcodeInfo& info() const { return infoOf(opcode); }

  /// How many registers a buffer instruction's VADDR has.
  u32 bufferAddressDwords() const { return addr64 ? 2 : u32{idxen} + u32{offen}; }

  /// How many registers a buffer or image instruction's VDATA has, with the one for TFE's status.
  u32 dataDwords() const {
    const bool byMask = encoding == Encoding::Mimg && !info().has(trait::Gather);
    const u32 channels = channelMask == 0 ? 1 : static_cast<u32>(std::popcount(channelMask));
    return (byMask ? channels : dwordsOf(info().dst)) + u32{tfe};
  }

  /// Where a SOPP or SOPK branch at `address` goes.
  u64 branchTarget(u64 address) const { return address + 4 + 4 * signExtend(immediate, 16); }
};

/// Whether it has a target in `immediate`.
inline bool hasBranchTarget(const Instruction& in) {
  return in.info().has(trait::Jump | trait::Branch) || in.opcode == Opcode::s_cbranch_i_fork;
}

inline bool isBufferAccess(const Instruction& in) {
  return in.encoding == Encoding::Mubuf || in.encoding == Encoding::Mtbuf;
}

} // namespace gcnspv::gcn
