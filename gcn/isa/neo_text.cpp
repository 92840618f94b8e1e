#include "gcn/isa/disassembler.hpp"

#include <fmt/format.h>

namespace gcnspv::gcn {
namespace {

std::string listOf(std::string_view name, u32 bits, u32 count, u32 width = 1) {
  std::string text = fmt::format(" {}:", name);
  for (u32 index = 0; index < count; ++index, bits >>= width) {
    text += fmt::format("{}{}", index == 0 ? '[' : ',', bits % (1U << width));
  }
  return text + ']';
}

std::string sdwaText(const Instruction& in) {
  constexpr std::string_view parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                        "WORD_0", "WORD_1", "DWORD"};
  constexpr std::string_view rests[] = {"PAD", "SEXT", "PRESERVE"};
  std::string text;
  if (in.dst.exists()) {
    text = fmt::format(" dst_sel:{} dst_unused:UNUSED_{}", parts[in.sdwa.dst], rests[in.sdwa.rest]);
  }
  for (u32 index = 0; index < 2 && in.src[index].exists(); ++index) {
    text += fmt::format(" src{}_sel:{}", index, parts[in.sdwa.src[index]]);
  }
  return text;
}

std::string patternText(const Dpp& dpp) {
  switch (dpp.pattern()) {
    // clang-format off
  case Dpp::QuadPermute:     return listOf("quad_perm", dpp.argument(), 4, 2);
  case Dpp::RowShiftLeft:    return fmt::format(" row_shl:{}", dpp.argument());
  case Dpp::RowShiftRight:   return fmt::format(" row_shr:{}", dpp.argument());
  case Dpp::RowRotateRight:  return fmt::format(" row_ror:{}", dpp.argument());
  case Dpp::WaveShiftLeft:   return " wave_shl:1";
  case Dpp::WaveRotateLeft:  return " wave_rol:1";
  case Dpp::WaveShiftRight:  return " wave_shr:1";
  case Dpp::WaveRotateRight: return " wave_ror:1";
  case Dpp::RowMirror:       return " row_mirror";
  case Dpp::HalfRowMirror:   return " row_half_mirror";
  case Dpp::Broadcast15:     return " row_bcast:15";
  default:                   return " row_bcast:31";
    // clang-format on
  }
}

std::string dppText(const Dpp& dpp) {
  return fmt::format("{} row_mask:{:#x} bank_mask:{:#x}{}{}", patternText(dpp), +dpp.rowMask,
                     +dpp.bankMask, dpp.fillsWithZero != 0 ? " bound_ctrl:1" : "",
                     dpp.readsInactive != 0 ? " fi:1" : "");
}

} // namespace

std::string halfSelections(const Instruction& in) {
  const u32 sources = in.src[2].exists() ? 3 : in.src[1].exists() ? 2 : 1;
  const u32 all = (1U << sources) - 1;
  if (in.encoding != Encoding::Vop3p) {
    const u32 bits = (in.opSel & all) | in.opSel >> 3 << sources;
    return bits != 0 ? listOf("op_sel", bits, sources + 1) : "";
  }
  const auto unless = [&](u32 usual, std::string_view name, u32 bits) {
    return (bits & all) != usual ? listOf(name, bits, sources) : "";
  };
  if (in.info().has(trait::MixesPrecisions)) {
    return unless(0, "op_sel", in.opSel) + unless(0, "op_sel_hi", in.opSelHi);
  }
  return unless(0, "op_sel", in.opSel) + unless(all, "op_sel_hi", in.opSelHi) +
         unless(0, "neg_lo", in.neg) + unless(0, "neg_hi", in.negHi);
}

std::string extensionFields(const Instruction& in) {
  if (in.encoding == Encoding::Sdwa) {
    return sdwaText(in);
  }
  return in.encoding == Encoding::Dpp ? dppText(in.dpp) : "";
}

} // namespace gcnspv::gcn
