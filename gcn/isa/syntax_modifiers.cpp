#include "gcn/isa/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gcnspv::gcn::syntax {
namespace {

using layout::Field;
using Modifiers = std::vector<Modifier>;

Modifier flag(std::string_view name, Field field) {
  return {name, Modifier::Flag, field};
}

Modifier decimal(std::string_view name, Field field) {
  return {name, Modifier::Decimal, field};
}

Modifier named(std::string_view name, Field field, std::span<const std::string_view> names) {
  return {name, Modifier::Named, field, {}, static_cast<u32>(names.size() - 1), true, 0, names};
}

Modifiers vop3Modifiers(const OpcodeInfo& info) {
  using namespace layout::vop3;
  Modifiers all;
  if (info.since == Generation::Neo && (is16Bit(info.dst) || is16Bit(info.src[0]))) {
    const u8 sources = sourceCountOf(info);
    const Field result{static_cast<u8>(opSel.offset + 3), 1};
    all.push_back(
        {"op_sel", Modifier::Bits, {opSel.offset, sources}, result, 0, false, sources + 1U});
  }
  if (!info.has(trait::WritesMask) || info.encoding == Encoding::Vopc) {
    all.push_back(flag("clamp", clamp));
  }
  all.push_back({"", Modifier::Scale, omod});
  return all;
}

Modifiers packedModifiers(const OpcodeInfo& info) {
  using namespace layout::vop3p;
  const auto list = [&](std::string_view name, Field low, Field high = {}, u32 usual = 0) {
    return Modifier{name, Modifier::Bits, low, high, usual, false, sourceCountOf(info)};
  };
  if (info.has(trait::MixesPrecisions)) {
    return {list("op_sel", opSel), list("op_sel_hi", opSelHi, thirdOpSelHi), flag("clamp", clamp)};
  }
  return {list("op_sel", opSel), list("op_sel_hi", opSelHi, thirdOpSelHi, 7),
          list("neg_lo", layout::vop3::neg), list("neg_hi", negHi), flag("clamp", clamp)};
}

Modifiers sdwaModifiers(const OpcodeInfo& info) {
  using namespace layout::sdwa;
  static constexpr std::string_view parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                               "WORD_0", "WORD_1", "DWORD"};
  static constexpr std::string_view rests[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};
  Modifiers all;
  if (info.encoding != Encoding::Vopc) {
    all = {flag("clamp", clamp),
           {"", Modifier::Scale, omod},
           named("dst_sel", dstPart, parts),
           named("dst_unused", rest, rests)};
  }
  all.push_back(named("src0_sel", part[0], parts));
  if (info.src[1] != OperandType::None) {
    all.push_back(named("src1_sel", part[1], parts));
  }
  return all;
}

Modifiers dppModifiers() {
  using namespace layout::dpp;
  constexpr u32 ownLane = 0b11'10'01'00;
  return {{"", Modifier::LanePattern, control, {}, ownLane, true},
          {"row_mask", Modifier::Hexadecimal, rowMask, {}, 0xf, true},
          {"bank_mask", Modifier::Hexadecimal, bankMask, {}, 0xf, true},
          decimal("bound_ctrl", fillsWithZero),
          decimal("fi", readsInactive)};
}

Modifiers dsModifiers(Opcode opcode) {
  using namespace layout::ds;
  if (infoOf(opcode).has(trait::TwoOffsets)) {
    return {decimal("offset0", {0, 8}), decimal("offset1", {8, 8}), flag("gds", gds)};
  }
  return {
      {"offset", opcode == Opcode::ds_swizzle_b32 ? Modifier::Swizzle : Modifier::Decimal, offset},
      flag("gds", gds)};
}

Modifiers bufferModifiers(const OpcodeInfo& info) {
  using namespace layout::buffer;
  if (info.dst == OperandType::None) {
    return {};
  }
  Modifiers all = {flag("idxen", idxen),      flag("offen", offen), flag("addr64", addr64),
                   decimal("offset", offset), flag("glc", glc),     flag("slc", slc)};
  if (info.encoding == Encoding::Mtbuf) {
    all.insert(all.begin(), {"format", Modifier::Format, dataFormat, numberFormat, 1, true});
  } else {
    all.push_back(flag("lds", lds));
  }
  all.push_back(flag("tfe", tfe));
  return all;
}

std::string listText(u32 bits, u32 count, u32 width = 1) {
  std::string text;
  for (u32 index = 0; index < count; ++index, bits >>= width) {
    text += fmt::format("{}{}", index == 0 ? '[' : ',', bits % (1U << width));
  }
  return text + ']';
}

std::string lanePatternText(u32 control) {
  Dpp dpp;
  dpp.control = control;
  const auto byRows = [&](std::string_view name) {
    return dpp.argument() != 0 ? fmt::format("{}:{}", name, dpp.argument()) : "";
  };
  switch (dpp.pattern()) {
    // clang-format off
  case Dpp::QuadPermute:     return "quad_perm:" + listText(dpp.argument(), 4, 2);
  case Dpp::RowShiftLeft:    return byRows("row_shl");
  case Dpp::RowShiftRight:   return byRows("row_shr");
  case Dpp::RowRotateRight:  return byRows("row_ror");
  case Dpp::WaveShiftLeft:   return "wave_shl:1";
  case Dpp::WaveRotateLeft:  return "wave_rol:1";
  case Dpp::WaveShiftRight:  return "wave_shr:1";
  case Dpp::WaveRotateRight: return "wave_ror:1";
  case Dpp::RowMirror:       return "row_mirror";
  case Dpp::HalfRowMirror:   return "row_half_mirror";
  case Dpp::Broadcast15:     return "row_bcast:15";
  case Dpp::Broadcast31:     return "row_bcast:31";
  default:                   return "";
    // clang-format on
  }
}

/// A number if no mode gives just these bits.
std::string swizzleText(u32 pattern) {
  using namespace swizzle;
  const auto call = [](Mode mode, const auto& arguments) {
    return fmt::format("swizzle({},{})", modeNames[mode], arguments);
  };
  if (pattern >= inQuads) {
    return pattern - inQuads < 0x100 ? call(QuadPermute, listText(pattern, 4, 2).substr(1, 7))
                                     : fmt::format("{:#x}", pattern);
  }
  const u32 flipped = flips.of(pattern);
  if (pattern - flips.holding(flipped) == keeps.mask() && flipped != 0) {
    if (std::has_single_bit(flipped)) {
      return call(Swap, flipped);
    }
    if (std::has_single_bit(flipped + 1)) {
      return call(Reverse, flipped + 1);
    }
  }
  if (const u32 group = 32 - keeps.of(pattern);
      flipped == 0 && group > 1 && std::has_single_bit(group) && sets.of(pattern) < group) {
    return call(Broadcast, fmt::format("{},{}", group, sets.of(pattern)));
  }
  std::string mask;
  for (u32 bit = keeps.width; bit-- != 0;) {
    const u32 bits = pattern >> bit & (bitsOfLetter[1] | bitsOfLetter[3]);
    const std::size_t letter = std::ranges::find(bitsOfLetter, bits) - bitsOfLetter.begin();
    if (letter == letters.size()) {
      return fmt::format("{:#x}", pattern);
    }
    mask += letters[letter];
  }
  return call(Bitmask, '"' + mask + '"');
}

} // namespace

u8 sourceCountOf(const OpcodeInfo& info) {
  return static_cast<u8>(3 - std::ranges::count(info.src, OperandType::None));
}

std::string Modifier::text(u32 value) const {
  constexpr std::string_view scales[] = {"mul:1", "mul:2", "mul:4", "div:2"};
  switch (form) {
  case Flag:
    return std::string(name);
  case Decimal:
    return fmt::format("{}:{}", name, value);
  case Hexadecimal:
    return fmt::format("{}:{:#x}", name, value);
  case Named:
    return value < names.size() ? fmt::format("{}:{}", name, names[value]) : "";
  case Bits:
    return fmt::format("{}:{}", name,
                       listText(value, (value ^ usual) >> entries == 0 ? entries : width()));
  case Format:
    return fmt::format("{}:[{}{},{}{}]", name, dataFormatPrefix, dataFormatNames[value % 16],
                       numberFormatPrefix, numberFormatNames[value / 16]);
  case Swizzle:
    return fmt::format("{}:{}", name, swizzleText(value));
  case Scale:
    return std::string(scales[value]);
  case LanePattern:
    break;
  }
  return lanePatternText(value);
}

std::vector<Modifier> modifiersOf(Opcode opcode, Encoding encoding) {
  using namespace layout;
  const OpcodeInfo& info = infoOf(opcode);
  switch (encoding) {
  case Encoding::Vop3:
    return vop3Modifiers(info);
  case Encoding::Vop3p:
    return packedModifiers(info);
  case Encoding::Sdwa:
    return sdwaModifiers(info);
  case Encoding::Dpp:
    return dppModifiers();
  case Encoding::Ds:
    return dsModifiers(opcode);
  case Encoding::Mubuf:
  case Encoding::Mtbuf:
    return bufferModifiers(info);
  case Encoding::Flat:
    return {flag("glc", flat::glc), flag("slc", flat::slc), flag("tfe", flat::tfe)};
  case Encoding::Mimg:
    return {{"dmask", Modifier::Hexadecimal, image::channelMask},
            flag("unorm", image::unorm),
            flag("glc", image::glc),
            flag("slc", image::slc),
            flag("r128", image::r128),
            flag("tfe", image::tfe),
            flag("lwe", image::lwe),
            flag("da", image::da)};
  case Encoding::Exp:
    return {flag("done", exports::done), flag("compr", exports::compressed),
            flag("vm", exports::validMask)};
  default:
    return {};
  }
}

} // namespace gcnspv::gcn::syntax
