#include "gcn/isa/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace gcnspv::gcn::syntax {
namespace {

using Slots = std::vector<Slot>;

Slots typedSlots(const Instruction& in) {
  const OpcodeInfo& info = in.info();
  Slots slots;
  if (in.dst.exists()) {
    slots.push_back({Slot::Destination, dwordsOf(info.dst) + u32{in.tfe}});
  }
  if (in.sdst.exists()) {
    slots.push_back({Slot::MaskDestination, 2});
  }
  const u32 written = in.encoding == Encoding::Smrd ? 1 : info.has(trait::ReadsDst) ? 2 : 3;
  for (u32 index = 0; index < written && in.src[index].exists(); ++index) {
    slots.push_back({Slot::Source, dwordsOf(info.src[index]), index});
  }
  if (in.encoding == Encoding::Smrd && info.has(trait::Load)) {
    slots.push_back({Slot::LoadOffset, 1, 1});
  }
  if (in.opcode == Opcode::v_interp_mov_f32) {
    slots.push_back({Slot::Parameter});
  }
  if (in.encoding == Encoding::Vintrp) {
    slots.push_back({Slot::Attribute});
  }
  return slots;
}

Slots sopkSlots(const Instruction& in) {
  if (in.opcode == Opcode::s_setreg_b32 || in.opcode == Opcode::s_setreg_imm32_b32) {
    return {{Slot::HardwareRegister}, {in.dst.exists() ? Slot::Destination : Slot::Source}};
  }
  if (in.info().has(trait::Fork)) {
    return {{Slot::Destination, 2}, {Slot::BranchTarget}};
  }
  return {{Slot::Destination},
          {in.opcode == Opcode::s_getreg_b32 ? Slot::HardwareRegister : Slot::Hexadecimal}};
}

Slot::Kind soppKind(const Instruction& in) {
  if (in.info().has(trait::Jump | trait::Branch)) {
    return Slot::BranchTarget;
  }
  if (in.opcode == Opcode::s_sendmsg || in.opcode == Opcode::s_sendmsghalt) {
    return Slot::Message;
  }
  return in.opcode == Opcode::s_waitcnt ? Slot::WaitCounts : Slot::Decimal;
}

Slots bufferSlots(const Instruction& in) {
  if (in.info().dst == OperandType::None) {
    return {};
  }
  const std::array<Slot, 4> all = {{{Slot::Destination, in.dataDwords()},
                                    {Slot::Source, in.bufferAddressDwords(), 0},
                                    {Slot::Source, 4, 1},
                                    {Slot::Source, 1, 2}}};
  return {all.begin() + (in.lds ? 1 : 0), all.end()};
}

Slots imageSlots(const Instruction& in) {
  // LLVM wants eight registers even with r128.
  const std::array<Slot, 4> all = {{{Slot::Destination, in.dataDwords()},
                                    {Slot::ImageAddress, leastImageAddressDwords(in.info())},
                                    {Slot::Source, 8, 1},
                                    {Slot::Source, 4, 2}}};
  return {all.begin(), all.end() - (in.src[2].exists() ? 0 : 1)};
}

std::string registerRange(std::string_view file, u32 first, u32 dwords) {
  return dwords == 1 ? fmt::format("{}{}", file, first)
                     : fmt::format("{}[{}:{}]", file, first, first + dwords - 1);
}

std::string scalarName(u32 code, u32 dwords) {
  if (code < Operand::sgprCount) {
    return registerRange("s", code, dwords);
  }
  if (code == Operand::m0) {
    return "m0";
  }
  if (code >= Operand::firstTtmp && code < Operand::m0) {
    return registerRange("ttmp", code - Operand::firstTtmp, dwords);
  }
  constexpr std::string_view pairs[] = {"flat_scratch", "vcc", "tba", "tma"};
  const auto pair = code > Operand::m0 ? "exec" : pairs[(code - Operand::flatScratch) / 2];
  const std::string_view half = code % 2 == 0 ? "_lo" : "_hi";
  return fmt::format("{}{}", pair, dwords == 1 ? half : "");
}

std::optional<u32> halfNearest(double value) {
  const double magnitude = std::abs(value);
  if (!(magnitude < 65520)) {
    return std::nullopt;
  }
  const int exponent = std::max(std::ilogb(magnitude), -14);
  // The leading one, and any carry from rounding, add to the exponent's field.
  const auto steps = static_cast<u32>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return (std::signbit(value) ? 0x8000 : 0) + (static_cast<u32>(exponent + 14) << 10) + steps;
}

/// Zero unless it is normal.
double normalValueOf(u32 literal, OperandType type) {
  if (type == OperandType::F16) {
    const auto exponent = static_cast<int>(literal >> 10 & 31);
    const double magnitude = std::ldexp(1024 + literal % 1024, exponent - 25);
    return exponent % 31 == 0 ? 0 : (literal & 0x8000) != 0 ? -magnitude : magnitude;
  }
  const auto ifNormal = [](auto value) { return std::isnormal(value) ? double{value} : 0; };
  return type == OperandType::F64 ? ifNormal(std::bit_cast<double>(join64(0, literal)))
                                  : ifNormal(std::bit_cast<float>(literal));
}

} // namespace

std::string_view suffixOf(const OpcodeInfo& info, Encoding encoding) {
  if (encoding != info.encoding) {
    return encoding == Encoding::Vop3 ? "_e64" : encoding == Encoding::Sdwa ? "_sdwa" : "_dpp";
  }
  const bool hasOthers = layout::isVectorAlu(encoding) && encoding < Encoding::Vop3 &&
                         !info.has(trait::HasLiteral | trait::ScalarDst | trait::SelectsLane) &&
                         info.src[0] != OperandType::None;
  return hasOthers ? "_e32" : "";
}

std::vector<Slot> slotsOf(const Instruction& in) {
  switch (in.encoding) {
  case Encoding::Sopk:
    return sopkSlots(in);
  case Encoding::Sopp:
    return {{soppKind(in)}};
  case Encoding::Mubuf:
  case Encoding::Mtbuf:
    return bufferSlots(in);
  case Encoding::Mimg:
    return imageSlots(in);
  case Encoding::Exp:
    return {{Slot::ExportTarget},
            {Slot::ExportSource, 1, 0},
            {Slot::ExportSource, 1, 1},
            {Slot::ExportSource, 1, 2},
            {Slot::ExportSource, 1, 3}};
  default:
    return typedSlots(in);
  }
}

std::string operandName(Operand operand, u32 dwords) {
  if (!operand.exists()) {
    return "off";
  }
  if (operand.isVgpr()) {
    return registerRange("v", operand.vgpr(), dwords);
  }
  if (operand.isScalarRegister()) {
    return scalarName(operand.code, dwords);
  }
  if (operand.isInlineInteger()) {
    return fmt::format("{}", operand.inlineInteger());
  }
  if (operand.isInlineFloat()) {
    return fmt::format("{:.1f}", operand.inlineFloat());
  }
  if (operand.code == Operand::inverseTwoPi) {
    return dwords == 1 ? "0.15915494" : "0.15915494309189532";
  }
  constexpr std::string_view states[] = {"src_vccz", "src_execz", "src_scc", "src_lds_direct"};
  return std::string(states[operand.code - Operand::vccz]);
}

std::optional<u32> floatLiteral(double value, OperandType type) {
  if (type == OperandType::F16) {
    return halfNearest(value);
  }
  if (type == OperandType::F64) {
    const auto bits = std::bit_cast<u64>(value);
    const bool fits = std::isfinite(value) && static_cast<u32>(bits) == 0;
    return fits ? std::optional(static_cast<u32>(bits >> 32)) : std::nullopt;
  }
  constexpr double roundsToInfinity = 0x1.ffffffp127;
  return std::abs(value) < roundsToInfinity
             ? std::optional(std::bit_cast<u32>(static_cast<float>(value)))
             : std::nullopt;
}

std::optional<FloatText> floatText(u32 literal, OperandType type) {
  const double exact = normalValueOf(literal, type);
  for (u32 digits = 1; exact != 0 && digits <= 17; ++digits) {
    const double rounded = std::strtod(fmt::format("{:.{}g}", exact, digits).c_str(), nullptr);
    if (floatLiteral(rounded, type) == literal) {
      const std::string text = fmt::format("{}", rounded);
      return FloatText{text.find_first_of(".e") == std::string::npos ? text + ".0" : text, digits};
    }
  }
  return std::nullopt;
}

u32 leastImageAddressDwords(const OpcodeInfo& info) {
  const std::string name = fmt::format("{}_", info.mnemonic);
  const auto has = [&](const char* part) { return u32{name.find(part) != std::string::npos}; };
  return 1 + has("_o_") + has("_b_") + has("_c_") + has("_d_") + has("_cd_");
}

std::string exportTargetName(u32 target) {
  if (target < 8) {
    return fmt::format("mrt{}", target);
  }
  if (target < 10) {
    return target == 8 ? "mrtz" : "null";
  }
  if (target >= 12 && target < 16) {
    return fmt::format("pos{}", target - 12);
  }
  return target >= 32 ? fmt::format("param{}", target - 32)
                      : fmt::format("invalid_target_{}", target);
}

std::string attributeName(u32 attribute, u32 channel) {
  return fmt::format("attr{}.{}", attribute, "xyzw"[channel]);
}

} // namespace gcnspv::gcn::syntax
