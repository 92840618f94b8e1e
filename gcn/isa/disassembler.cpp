#include "gcn/isa/disassembler.hpp"

#include "gcn/isa/registers.hpp"

#include <fmt/format.h>

namespace gcnspv::gcn {
namespace {

using enum OperandType;

std::string registerRange(std::string_view file, u32 first, u32 dwords) {
  return dwords == 1 ? fmt::format("{}{}", file, first)
                     : fmt::format("{}[{}:{}]", file, first, first + dwords - 1);
}

std::string operandName(Operand operand, u32 dwords, u32 literal) {
  if (!operand.exists()) {
    return "off";
  }
  if (operand.isVgpr()) {
    return registerRange("v", operand.vgpr(), dwords);
  }
  if (operand.isScalarRegister()) {
    return scalarRegisterName(operand.code, dwords);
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
  if (operand.code == Operand::literal) {
    return fmt::format("{:#x}", literal);
  }
  constexpr std::string_view states[] = {"src_vccz", "src_execz", "src_scc", "src_lds_direct"};
  return std::string(states[operand.code - Operand::vccz]);
}

std::string hardwareRegister(u32 selector) {
  constexpr std::string_view names[] = {"",      "MODE",      "STATUS",    "TRAPSTS",
                                        "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"};
  const u32 id = hwreg::id.of(selector);
  const std::string name =
      id != 0 && id < std::size(names) ? fmt::format("HW_REG_{}", names[id]) : std::to_string(id);
  const u32 offset = hwreg::offset.of(selector);
  const u32 width = hwreg::widthLessOne.of(selector) + 1;
  return offset == 0 && width == 32 ? fmt::format("hwreg({})", name)
                                    : fmt::format("hwreg({}, {}, {})", name, offset, width);
}

std::string waitCounts(u32 immediate) {
  constexpr std::pair<std::string_view, BitField> counters[] = {
      {"vmcnt", {0, 4}}, {"expcnt", {4, 3}}, {"lgkmcnt", {8, 4}}};
  std::string text;
  u32 unexplained = immediate;
  for (const auto& [name, field] : counters) {
    unexplained &= ~field.mask();
    if ((immediate & field.mask()) != field.mask()) {
      text += fmt::format("{}{}({})", text.empty() ? "" : " ", name, field.of(immediate));
    }
  }
  return text.empty() || unexplained != 0 ? fmt::format("{:#x}", immediate) : text;
}

std::string messageText(u32 immediate) {
  using namespace message;
  constexpr BitField operation{4, 2};
  constexpr std::string_view operations[] = {"NOP", "CUT", "EMIT", "EMIT_CUT"};
  if (immediate == interrupt || immediate == geometryDone) {
    return immediate == interrupt ? "sendmsg(MSG_INTERRUPT)" : "sendmsg(MSG_GS_DONE, GS_OP_NOP)";
  }
  const u32 rest = immediate & ~operation.mask() & ~stream.mask();
  if ((rest != geometry && rest != geometryDone) || operation.of(immediate) == 0) {
    return fmt::format("{:#x}", immediate);
  }
  return fmt::format("sendmsg(MSG_GS{}, GS_OP_{}, {})", rest == geometry ? "" : "_DONE",
                     operations[operation.of(immediate)], stream.of(immediate));
}

std::string exportTarget(u32 target) {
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

std::string bufferFormat(u32 data, u32 number) {
  constexpr std::string_view dataNames[] = {
      "INVALID",     "8",        "16",          "8_8",        "32",      "16_16",
      "10_11_11",    "11_11_10", "10_10_10_2",  "2_10_10_10", "8_8_8_8", "32_32",
      "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
  constexpr std::string_view numberNames[] = {"UNORM", "SNORM", "USCALED",   "SSCALED",
                                              "UINT",  "SINT",  "SNORM_OGL", "FLOAT"};
  return fmt::format("format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}]", dataNames[data],
                     numberNames[number]);
}

class Printer {
public:
  explicit Printer(const Instruction& instruction)
      : in_(instruction), info_(instruction.info()), text_(info_.mnemonic) {}

  std::string print() && {
    operands();
    return std::move(text_);
  }

private:
  void operands() {
    switch (in_.encoding) {
    case Encoding::Sop2:
    case Encoding::Sop1:
    case Encoding::Sopc:
      return typedOperands();
    case Encoding::Sopk:
      return sopk();
    case Encoding::Sopp:
      return sopp();
    case Encoding::Smrd:
      return smrd();
    case Encoding::Vop2:
    case Encoding::Vop1:
    case Encoding::Vopc:
    case Encoding::Vop3:
    case Encoding::Vop3p:
    case Encoding::Sdwa:
    case Encoding::Dpp:
      return vectorAlu();
    case Encoding::Vintrp:
      return vintrp();
    case Encoding::Ds:
      return ds();
    case Encoding::Flat:
      return flat();
    case Encoding::Mubuf:
    case Encoding::Mtbuf:
      return buffer();
    case Encoding::Mimg:
      return image();
    case Encoding::Exp:
      return exports();
    }
  }

  void add(std::string_view operand) {
    text_ += hasOperand_ ? ", " : " ";
    text_ += operand;
    hasOperand_ = true;
  }

  void add(Operand operand, u32 dwords) { add(operandName(operand, dwords, in_.literal)); }

  void addIfPresent(Operand operand, u32 dwords) {
    if (operand.exists()) {
      add(operand, dwords);
    }
  }

  void flag(bool isSet, std::string_view name) {
    if (isSet) {
      text_ += ' ';
      text_ += name;
    }
  }

  void number(std::string_view name, u32 value) {
    flag(value != 0, fmt::format("{}:{}", name, value));
  }

  void source(u32 index) {
    const Operand operand = in_.src[index];
    std::string name = operandName(operand, dwordsOf(info_.src[index]), in_.literal);
    const bool abs = (in_.abs >> index & 1) != 0;
    if (abs) {
      name = fmt::format("|{}|", name);
    }
    const bool isPacked = in_.encoding == Encoding::Vop3p && !info_.has(trait::MixesPrecisions);
    if ((in_.neg >> index & 1) != 0 && !isPacked) {
      // A minus sign would become part of a constant.
      const bool isConstant = operand.isInlineInteger() || operand.isInlineFloat() ||
                              operand.code == Operand::inverseTwoPi;
      name = isConstant && !abs ? fmt::format("neg({})", name) : fmt::format("-{}", name);
    }
    add((in_.sdwa.signExtends >> index & 1) != 0 ? fmt::format("sext({})", name) : name);
  }

  void typedOperands() {
    addIfPresent(in_.dst, dwordsOf(info_.dst) + u32{in_.tfe});
    addIfPresent(in_.sdst, 2);
    const u32 written = info_.has(trait::ReadsDst) ? 2 : 3;
    for (u32 index = 0; index < written && in_.src[index].exists(); ++index) {
      source(index);
    }
  }

  void sopk() {
    if (in_.opcode == Opcode::s_setreg_b32 || in_.opcode == Opcode::s_setreg_imm32_b32) {
      add(hardwareRegister(in_.immediate));
      source(0);
    } else if (info_.has(trait::Fork)) {
      source(0);
      branchOffset();
    } else {
      add(in_.dst, 1);
      add(in_.opcode == Opcode::s_getreg_b32 ? hardwareRegister(in_.immediate)
                                             : fmt::format("{:#x}", in_.immediate));
    }
  }

  void branchOffset() { add(std::to_string(signExtend(in_.immediate, 16))); }

  void sopp() {
    if (info_.has(trait::Jump | trait::Branch)) {
      branchOffset();
    } else if (in_.opcode == Opcode::s_waitcnt) {
      add(waitCounts(in_.immediate));
    } else if (in_.opcode == Opcode::s_sendmsg || in_.opcode == Opcode::s_sendmsghalt) {
      add(messageText(in_.immediate));
    } else if (in_.immediate != 0 || !info_.has(trait::IgnoresImmediate)) {
      add(std::to_string(in_.immediate));
    }
  }

  void smrd() {
    typedOperands();
    if (info_.has(trait::Load) && !in_.src[1].exists()) {
      add(fmt::format("{:#x}", in_.offset));
    }
  }

  void vectorAlu() {
    const bool hasOneEncoding =
        info_.encoding >= Encoding::Vop3 ||
        info_.has(trait::HasLiteral | trait::ScalarDst | trait::SelectsLane);
    if (in_.encoding != info_.encoding) {
      text_ += in_.encoding == Encoding::Vop3   ? "_e64"
               : in_.encoding == Encoding::Sdwa ? "_sdwa"
                                                : "_dpp";
    } else if (!hasOneEncoding && in_.src[0].exists()) {
      text_ += "_e32";
    }
    typedOperands();
    text_ += halfSelections(in_);
    constexpr std::string_view outputModifiers[] = {"", "mul:2", "mul:4", "div:2"};
    flag(in_.clamp, "clamp");
    flag(in_.omod != 0, outputModifiers[in_.omod]);
    text_ += extensionFields(in_);
  }

  void vintrp() {
    constexpr std::string_view parameters[] = {"p10", "p20", "p0"};
    typedOperands();
    if (in_.opcode == Opcode::v_interp_mov_f32) {
      add(parameters[in_.immediate]);
    }
    add(fmt::format("attr{}.{}", in_.attribute, "xyzw"[in_.channel]));
  }

  void ds() {
    typedOperands();
    if (info_.has(trait::TwoOffsets)) {
      number("offset0", in_.offset & 0xff);
      number("offset1", in_.offset >> 8);
    } else {
      number("offset", in_.offset);
    }
    flag(in_.gds, "gds");
  }

  void cacheFlags() {
    flag(in_.glc, "glc");
    flag(in_.slc, "slc");
  }

  void flat() {
    typedOperands();
    cacheFlags();
    flag(in_.tfe, "tfe");
  }

  void buffer() {
    if (info_.dst == None) {
      return;
    }
    addIfPresent(in_.dst, in_.dataDwords());
    add(in_.src[0], in_.bufferAddressDwords());
    add(in_.src[1], 4);
    add(in_.src[2], 1);
    flag(in_.encoding == Encoding::Mtbuf, bufferFormat(in_.dataFormat, in_.numberFormat));
    flag(in_.idxen, "idxen");
    flag(in_.offen, "offen");
    flag(in_.addr64, "addr64");
    number("offset", in_.offset);
    cacheFlags();
    flag(in_.lds, "lds");
    flag(in_.tfe, "tfe");
  }

  void image() {
    add(in_.dst, in_.dataDwords());
    add(in_.src[0], leastImageAddressDwords(info_));
    // LLVM wants eight registers even with r128.
    add(in_.src[1], 8);
    addIfPresent(in_.src[2], 4);
    flag(in_.channelMask != 0, fmt::format("dmask:{:#x}", in_.channelMask));
    flag(in_.unorm, "unorm");
    cacheFlags();
    flag(in_.r128, "r128");
    flag(in_.tfe, "tfe");
    flag(in_.lwe, "lwe");
    flag(in_.da, "da");
  }

  void exports() {
    flag(true, exportTarget(in_.target));
    for (u32 channel = 0; channel < 4; ++channel) {
      const bool enabled = (in_.channelMask >> channel & 1) != 0;
      add(enabled ? in_.src[in_.compressed ? channel / 2 : channel] : Operand{}, 1);
    }
    flag(in_.done, "done");
    flag(in_.compressed, "compr");
    flag(in_.validMask, "vm");
  }

  const Instruction& in_;
  const OpcodeInfo& info_;
  std::string text_;
  bool hasOperand_ = false;
};

} // namespace

std::string scalarRegisterName(u32 code, u32 dwords) {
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
  const auto pair = code >= Operand::exec ? "exec" : pairs[(code - Operand::flatScratch) / 2];
  const std::string_view half = code % 2 == 0 ? "_lo" : "_hi";
  return fmt::format("{}{}", pair, dwords == 1 ? half : "");
}

u32 leastImageAddressDwords(const OpcodeInfo& info) {
  const std::string name = fmt::format("{}_", info.mnemonic);
  const auto has = [&](const char* part) { return u32{name.find(part) != std::string::npos}; };
  return 1 + has("_o_") + has("_b_") + has("_c_") + has("_d_") + has("_cd_");
}

std::string disassemble(const Instruction& instruction) {
  return Printer(instruction).print();
}

} // namespace gcnspv::gcn
