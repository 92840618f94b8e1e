#include "gcn/isa/decoder.hpp"

#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/encodings.hpp"
#include "gcn/isa/operand_checks.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

using namespace decoding;
using namespace layout;

constexpr u32 longestPrefix = 9;
constexpr auto noEncoding = static_cast<Encoding>(formats.size());

/// Where each encoding's opcodes start in `opcodeByCode`.
constexpr auto firstCode = [] {
  std::array<u32, formats.size() + 1> table{};
  for (std::size_t index = 0; index < formats.size(); ++index) {
    table[index + 1] = table[index] + (1U << formats[index].opcode.width);
  }
  return table;
}();

constexpr auto opcodeByCode = [] {
  using namespace trait;
  struct Row {
    Encoding encoding;
    u32 code;
    u32 traits;
  };
  constexpr Row rows[] = {
#define GCN_OPCODE(mnemonic, encoding, code, since, dst, src0, src1, src2, traits)                 \
  {Encoding::encoding, code, traits},
#include "gcn/isa/opcodes.inc"
#undef GCN_OPCODE
  };
  std::array<Opcode, firstCode.back()> table{};
  table.fill(Opcode::Count);
  for (u32 index = 0; index < opcodeCount; ++index) {
    const auto [encoding, code, traits] = rows[index];
    const auto opcode = static_cast<Opcode>(index);
    if (encoding != Encoding::Vop3) {
      table[firstCode[static_cast<u8>(encoding)] + code] = opcode;
    }
    if (isVectorAlu(encoding) && encoding != Encoding::Vop3p && (traits & HasLiteral) == 0) {
      table[firstCode[static_cast<u8>(Encoding::Vop3)] + vop3Code(encoding, code)] = opcode;
    }
  }
  return table;
}();

Operand vgprRange(u32 first, u32 count) {
  if (count == 0) {
    return {};
  }
  if (!canHold(Operand::firstVgpr + first, count)) {
    refuse("registers that are out of range");
  }
  return {static_cast<u16>(Operand::firstVgpr + first)};
}

inline void takeLiteral(Instruction& out, u64 bits) {
  out.literal = literal.of(bits);
  out.size = 8;
}

inline void takeLiteralIfNamed(Instruction& out, u64 bits) {
  if (out.src[0].code == Operand::literal || out.src[1].code == Operand::literal) {
    takeLiteral(out, bits);
  }
}

void decodeScalarAlu(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.dst = operand(sop::dst.of(bits), info.dst);
  out.src[0] = scalarSource(out, sop::src0.of(bits), info.src[0]);
  out.src[1] = scalarSource(out, sop::src1.of(bits), info.src[1]);
  takeLiteralIfNamed(out, bits);
}

void decodeSopk(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.immediate = static_cast<u16>(sop::immediate.of(bits));
  if (info.has(trait::HasLiteral)) {
    out.src[0] = {Operand::literal};
    takeLiteral(out, bits);
  } else {
    out.dst = operand(sop::dst.of(bits), info.dst == None ? info.src[0] : info.dst);
    out.src[0] = out.dst;
  }
}

void decodeSmrd(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.dst = operand(smrd::dst.of(bits), info.dst);
  if (!info.has(trait::Load)) {
    return;
  }
  out.src[0] = operand(2 * smrd::basePair.of(bits), info.src[0]);
  const u32 offset = smrd::offset.of(bits);
  if (smrd::isImmediate.of(bits) != 0) {
    out.offset = offset;
  } else if (offset == Operand::literal) {
    takeLiteral(out, bits);
    out.offset = out.literal;
  } else {
    out.src[1] = scalarRegister(offset, B32);
  }
}

constexpr u32 unusualVectorTraits = trait::ReadsMask | trait::ReadsDst | trait::HasLiteral |
                                    trait::ScalarDst | trait::SelectsLane | trait::IndexedSource;

/// What the short and the VOP3 encodings of the unusual opcodes share.
void finishUnusualVectorAlu(Instruction& out, const OpcodeInfo& info) {
  if (info.has(trait::ScalarDst)) {
    out.dst = scalarRegister(out.dst.vgpr(), B32);
  }
  if (info.has(trait::ReadsDst) && info.src[2] != None) {
    out.src[2] = out.dst;
  }
  if (info.has(trait::ReadsMask)) {
    scalarSource(out, out.src[2].code, B64);
  }
  if (info.has(trait::SelectsLane)) {
    scalarSource(out, out.src[1].code, B32);
  }
  if (out.opcode == Opcode::v_writelane_b32 && out.src[0].isVgpr()) {
    refuse("a vector operand in place of a scalar one");
  }
  if (info.has(trait::IndexedSource) && !out.src[0].isVgpr()) {
    refuse("something else in place of a vector register");
  }
}

inline void noteGeneration(Instruction& out, const OpcodeInfo& info) {
  if (info.since == Generation::Neo) [[unlikely]] {
    out.neo = NeoUse::Needed;
  }
}

void decodeShortVectorAlu(Instruction& out, const OpcodeInfo& info, u64 bits) {
  if (const u32 first = vop::src0.of(bits); first == sdwa::marker || first == dpp::marker) {
    return decodeSdwaOrDpp(out, info, bits);
  }
  noteGeneration(out, info);
  out.dst = vgpr(vop::dst.of(bits), info.dst);
  out.src[0] = vectorSource(out, vop::src0.of(bits), info.src[0]);
  out.src[1] = vgpr(vop::src1.of(bits), info.src[1]);
  if (info.has(trait::WritesMask)) {
    out.sdst = {Operand::vcc};
  }
  if (info.has(unusualVectorTraits)) {
    if (info.has(trait::ReadsMask)) {
      out.src[2] = {Operand::vcc};
    } else if (info.has(trait::SelectsLane)) {
      out.src[1] = {static_cast<u16>(vop::src1.of(bits))};
    } else if (info.has(trait::HasLiteral)) {
      out.src[2] = {Operand::literal};
      if (out.opcode == Opcode::v_madmk_f32) {
        std::swap(out.src[1], out.src[2]);
      }
      takeLiteral(out, bits);
    }
    finishUnusualVectorAlu(out, info);
  }
  takeLiteralIfNamed(out, bits);
}

void decodeVop3(Instruction& out, const OpcodeInfo& info, u64 bits) {
  noteGeneration(out, info);
  out.dst = vgpr(vop3::dst.of(bits), info.dst);
  out.src[0] = withoutLiteral(vectorSource(out, vop3::src[0].of(bits), info.src[0]));
  out.src[1] = withoutLiteral(vectorSource(out, vop3::src[1].of(bits), info.src[1]));
  if (!info.has(trait::ReadsDst)) {
    out.src[2] = withoutLiteral(vectorSource(out, vop3::src[2].of(bits), info.src[2]));
  }
  out.neg = static_cast<u8>(vop3::neg.of(bits));
  out.omod = static_cast<u8>(vop3::omod.of(bits));
  if (info.has(trait::WritesMask) && info.encoding != Encoding::Vopc) {
    out.sdst = operand(vop3::sdst.of(bits), B64);
  } else {
    out.abs = static_cast<u8>(vop3::abs.of(bits));
    out.clamp = vop3::clamp.of(bits) != 0;
    if (vop3::opSel.of(bits) != 0) [[unlikely]] {
      decodeOpSel(out, info, bits);
    }
  }
  if (info.encoding == Encoding::Vopc) {
    out.sdst = scalarRegister(vop3::dst.of(bits), B64);
  }
  if (info.has(unusualVectorTraits)) {
    finishUnusualVectorAlu(out, info);
  }
}

void decodeVintrp(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.dst = vgpr(vintrp::dst.of(bits), F32);
  out.src[0] = vgpr(vintrp::src.of(bits), info.src[0]);
  out.attribute = static_cast<u8>(vintrp::attribute.of(bits));
  out.channel = static_cast<u8>(vintrp::channel.of(bits));
  if (out.opcode == Opcode::v_interp_mov_f32) {
    out.immediate = static_cast<u16>(vintrp::src.of(bits));
    if (out.immediate > 2) {
      refuse("a reserved interpolation parameter");
    }
  }
}

void decodeDs(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.offset = ds::offset.of(bits);
  out.gds = ds::gds.of(bits) != 0;
  out.dst = vgpr(ds::dst.of(bits), info.dst);
  out.src[0] = vgpr(ds::src[0].of(bits), info.src[0]);
  if (!info.has(trait::DataInLds)) {
    out.src[1] = vgpr(ds::src[1].of(bits), info.src[1]);
    out.src[2] = vgpr(ds::src[2].of(bits), info.src[2]);
  }
}

void decodeFlat(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.glc = flat::glc.of(bits) != 0;
  out.slc = flat::slc.of(bits) != 0;
  out.tfe = flat::tfe.of(bits) != 0;
  if (info.has(trait::Load) || (info.has(trait::Atomic) && out.glc)) {
    out.dst = vgprRange(ds::dst.of(bits), out.dataDwords());
  }
  out.src[0] = vgpr(ds::src[0].of(bits), info.src[0]);
  out.src[1] = vgpr(ds::src[1].of(bits), info.src[1]);
}

void decodeBuffer(Instruction& out, const OpcodeInfo& info, u64 bits) {
  if (info.dst == None) {
    return;
  }
  out.offset = buffer::offset.of(bits);
  out.offen = buffer::offen.of(bits) != 0;
  out.idxen = buffer::idxen.of(bits) != 0;
  out.addr64 = buffer::addr64.of(bits) != 0;
  out.glc = buffer::glc.of(bits) != 0;
  out.slc = buffer::slc.of(bits) != 0;
  out.tfe = buffer::tfe.of(bits) != 0;
  if (info.encoding == Encoding::Mtbuf) {
    out.dataFormat = static_cast<u8>(buffer::dataFormat.of(bits));
    out.numberFormat = static_cast<u8>(buffer::numberFormat.of(bits));
  } else {
    out.lds = buffer::lds.of(bits) != 0;
  }
  if (out.addr64 && (out.offen || out.idxen)) {
    refuse("ADDR64 together with OFFEN or IDXEN");
  }
  if (out.lds && (!info.has(trait::Load) || dwordsOf(info.dst) != 1)) {
    refuse("the LDS flag on something other than a load of one register");
  }
  out.dst = vgprRange(buffer::data.of(bits), out.lds ? 0 : out.dataDwords());
  out.src[0] = vgprRange(buffer::address.of(bits), out.bufferAddressDwords());
  out.src[1] = operand(4 * buffer::resourceQuad.of(bits), B128);
  out.src[2] = withoutLiteral(scalarSource(out, buffer::scalarOffset.of(bits), B32));
}

void decodeImage(Instruction& out, const OpcodeInfo& info, u64 bits) {
  out.channelMask = static_cast<u8>(image::channelMask.of(bits));
  out.unorm = image::unorm.of(bits) != 0;
  out.glc = image::glc.of(bits) != 0;
  out.slc = image::slc.of(bits) != 0;
  out.da = image::da.of(bits) != 0;
  out.r128 = image::r128.of(bits) != 0;
  out.tfe = image::tfe.of(bits) != 0;
  out.lwe = image::lwe.of(bits) != 0;
  out.dst = vgprRange(image::data.of(bits), out.dataDwords());
  out.src[0] = vgpr(image::address.of(bits), B32);
  out.src[1] = operand(4 * image::resourceQuad.of(bits), out.r128 ? B128 : B256);
  out.src[2] = operand(4 * image::samplerQuad.of(bits), info.src[2]);
  out.neo = (bits & image::neoBits) != 0 ? NeoUse::Undescribed : NeoUse::None;
}

void decodeExport(Instruction& out, const OpcodeInfo& /*info*/, u64 bits) {
  out.channelMask = static_cast<u8>(exports::channelMask.of(bits));
  out.target = static_cast<u8>(exports::target.of(bits));
  out.compressed = exports::compressed.of(bits) != 0;
  out.done = exports::done.of(bits) != 0;
  out.validMask = exports::validMask.of(bits) != 0;
  for (std::size_t index = 0; index < out.src.size(); ++index) {
    out.src[index] = vgpr(exports::src[index].of(bits), B32);
  }
}

void decodeSopp(Instruction& out, const OpcodeInfo& /*info*/, u64 bits) {
  out.immediate = static_cast<u16>(sop::immediate.of(bits));
}

/// By Encoding.
constexpr std::array fieldDecoders{
    decodeScalarAlu, decodeSopk,           decodeScalarAlu,      decodeScalarAlu,      decodeSopp,
    decodeSmrd,      decodeShortVectorAlu, decodeShortVectorAlu, decodeShortVectorAlu, decodeVop3,
    decodeVop3p,     decodeSdwaOrDpp,      decodeSdwaOrDpp,      decodeVintrp,         decodeDs,
    decodeBuffer,    decodeBuffer,         decodeImage,          decodeExport,         decodeFlat};

constexpr const char* cutOff = "the code ends";

/// All that the first bits say, in one load.
struct Prefix {
  Encoding encoding;
  u8 size;
  u8 opcodeOffset;
  u16 opcodeOnes;
  u16 firstCode;
};

constexpr auto prefixes = [] {
  std::array<Prefix, 1U << longestPrefix> table{};
  for (u32 top = 0; top < table.size(); ++top) {
    table[top].encoding = noEncoding;
    u32 matched = 0;
    for (std::size_t index = 0; index < formats.size(); ++index) {
      const Format& format = formats[index];
      if (format.prefixBits > matched &&
          top >> (longestPrefix - format.prefixBits) == format.prefix) {
        table[top] = {static_cast<Encoding>(index), format.size, format.opcode.offset,
                      static_cast<u16>(format.opcode.ones()), static_cast<u16>(firstCode[index])};
        matched = format.prefixBits;
      }
    }
  }
  return table;
}();

void decodeOrThrow(Instruction& blank, std::span<const u32> words) {
  if (words.empty()) {
    refuse(cutOff);
  }
  const Prefix& prefix = prefixes[words[0] >> (32 - longestPrefix)];
  if (prefix.encoding == noEncoding) {
    refuse("an unknown encoding");
  }
  blank.encoding = prefix.encoding;
  blank.size = prefix.size;
  blank.opcode =
      opcodeByCode[prefix.firstCode + (words[0] >> prefix.opcodeOffset & prefix.opcodeOnes)];
  if (blank.opcode == Opcode::Count) {
    refuse("an unknown opcode");
  }
  const auto decodeFields = fieldDecoders[static_cast<u8>(prefix.encoding)];
  if (words.size() > 1) {
    return decodeFields(blank, blank.info(), join64(words[0], words[1]));
  }
  decodeFields(blank, blank.info(), words[0]);
  if (blank.size > words.size_bytes()) {
    refuse(cutOff);
  }
}

void nameWords(Error& error, const Instruction& partlyDecoded, std::span<const u32> words) {
  for (std::size_t index = 0; index < words.size() && index < partlyDecoded.size / 4U; ++index) {
    error.message +=
        fmt::format("{} {:#010x}", index == 0 ? " in the instruction" : "", words[index]);
  }
}

} // namespace

void requireMode(const Instruction& instruction, bool isNeo, u64 address) {
  if (instruction.neo != (isNeo ? NeoUse::Undescribed : NeoUse::Needed)) {
    return;
  }
  throw Failure(
      {.code = isNeo ? ErrorCode::Unsupported : ErrorCode::BadInput,
       .message = isNeo ? "this instruction has 16-bit options whose effect in Neo mode is unknown"
                        : std::string(needsNeoMode),
       .address = address,
       .instruction = disassemble(instruction)});
}

Result<Instruction> decode(std::span<const u32> words) {
  Result<Instruction> decoded;
  try {
    decodeOrThrow(*decoded, words);
  } catch (Failure& failure) {
    nameWords(failure.error, *decoded, words);
    decoded = std::move(failure.error);
  }
  return decoded;
}

} // namespace gcnspv::gcn
