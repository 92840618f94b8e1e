#include "gcn/isa/disassembler.hpp"

#include "gcn/isa/encoder.hpp"
#include "gcn/isa/registers.hpp"
#include "gcn/isa/syntax.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gcnspv::gcn {
namespace {

using syntax::Slot;

/// What a move or a selection copies has no type, so it is a float only if it reads like one.
std::string literalText(const Instruction& in, OperandType type) {
  using enum Opcode;
  const bool isCopied = in.opcode == v_mov_b32 || in.opcode == v_cndmask_b32 ||
                        in.opcode == s_mov_b32 || in.opcode == s_cselect_b32;
  if (isCopied || isFloat(type)) {
    const float magnitude = std::abs(std::bit_cast<float>(in.literal));
    const auto number = syntax::floatText(in.literal, type);
    if (number && (!isCopied || (number->digits <= 5 && magnitude > 1e-7F && magnitude < 1e7F))) {
      return number->text;
    }
  }
  return fmt::format("{:#x}", in.literal);
}

std::string sourceText(const Instruction& in, Slot slot, const std::string& distance) {
  const Operand operand = in.src[slot.index];
  if (!distance.empty() && (operand.code == Operand::literal || operand.isInlineInteger())) {
    return distance;
  }
  std::string name = operand.code == Operand::literal ? literalText(in, in.info().src[slot.index])
                                                      : syntax::operandName(operand, slot.dwords);
  const bool abs = (in.abs >> slot.index & 1) != 0;
  if (abs) {
    name = fmt::format("|{}|", name);
  }
  const bool isPacked = in.encoding == Encoding::Vop3p && !in.info().has(trait::MixesPrecisions);
  if ((in.neg >> slot.index & 1) != 0 && !isPacked) {
    // A minus sign would become part of a constant.
    const bool isConstant = operand.isInlineInteger() || operand.isInlineFloat() ||
                            operand.code == Operand::inverseTwoPi;
    name = isConstant && !abs ? fmt::format("neg({})", name) : fmt::format("-{}", name);
  }
  return (in.sdwa.signExtends >> slot.index & 1) != 0 ? fmt::format("sext({})", name) : name;
}

std::string hardwareRegisterText(u32 selector) {
  const auto& names = syntax::hardwareRegisterNames;
  const u32 id = hwreg::id.of(selector);
  const std::string name =
      id != 0 && id < names.size() ? std::string(names[id]) : std::to_string(id);
  const u32 offset = hwreg::offset.of(selector);
  const u32 width = hwreg::widthLessOne.of(selector) + 1;
  return offset == 0 && width == 32 ? fmt::format("hwreg({})", name)
                                    : fmt::format("hwreg({}, {}, {})", name, offset, width);
}

std::string waitCountsText(u32 immediate) {
  std::string text;
  for (std::size_t index = 0; index < syntax::counterFields.size(); ++index) {
    const BitField field = syntax::counterFields[index];
    if ((immediate & field.mask()) != field.mask()) {
      text += fmt::format("{}{}({})", text.empty() ? "" : " ", syntax::counterNames[index],
                          field.of(immediate));
    }
  }
  return text.empty() || (immediate & ~syntax::counterBits) != 0 ? fmt::format("{:#x}", immediate)
                                                                 : text;
}

std::string messageText(u32 immediate) {
  using namespace message;
  const u32 operation = syntax::messageOperation.of(immediate);
  const u32 rest = immediate & ~syntax::messageOperation.mask() & ~stream.mask();
  const bool hasStream = (rest == geometry || rest == geometryDone) && operation != 0;
  if (!hasStream && immediate != interrupt && immediate != geometryDone) {
    return fmt::format("{:#x}", immediate);
  }
  return fmt::format(
      "sendmsg({}{}{})", syntax::messageNames[rest],
      rest != interrupt ? fmt::format(", {}", syntax::messageOperationNames[operation]) : "",
      hasStream ? fmt::format(", {}", stream.of(immediate)) : "");
}

/// Empty for one that is left out.
std::string slotText(const Instruction& in, Slot slot, const Surroundings& around) {
  const auto distanceOr = [&](const std::string& number) {
    return around.distance.empty() ? number : around.distance;
  };
  switch (slot.kind) {
  case Slot::Destination:
    return syntax::operandName(in.dst, slot.dwords);
  case Slot::MaskDestination:
    return syntax::operandName(in.sdst, slot.dwords);
  case Slot::Source:
    return sourceText(in, slot, around.distance);
  case Slot::ImageAddress:
    return syntax::operandName(in.src[0], std::max(slot.dwords, around.imageAddressDwords));
  case Slot::ExportTarget:
    return syntax::exportTargetName(in.target);
  case Slot::ExportSource: {
    const bool enabled = (in.channelMask >> slot.index & 1) != 0;
    const Operand source = in.src[in.compressed ? slot.index / 2 : slot.index];
    return syntax::operandName(enabled ? source : Operand{}, 1);
  }
  case Slot::BranchTarget:
    return distanceOr(std::to_string(signExtend(in.immediate, 16)));
  case Slot::Decimal:
    return in.immediate != 0 || !in.info().has(trait::IgnoresImmediate)
               ? std::to_string(in.immediate)
               : "";
  case Slot::Hexadecimal:
    return distanceOr(fmt::format("{:#x}", in.immediate));
  case Slot::HardwareRegister:
    return hardwareRegisterText(in.immediate);
  case Slot::WaitCounts:
    return waitCountsText(in.immediate);
  case Slot::Message:
    return messageText(in.immediate);
  case Slot::LoadOffset:
    return in.src[1].exists() ? syntax::operandName(in.src[1], 1)
                              : distanceOr(fmt::format("{:#x}", in.offset));
  case Slot::Parameter:
    return std::string(syntax::parameterNames[in.immediate]);
  case Slot::Attribute:
    break;
  }
  return syntax::attributeName(in.attribute, in.channel);
}

} // namespace

std::string disassemble(const Instruction& in, const Surroundings& surroundings) {
  std::string text =
      fmt::format("{}{}", in.info().mnemonic, syntax::suffixOf(in.info(), in.encoding));
  const char* separator = " ";
  for (const Slot slot : syntax::slotsOf(in)) {
    if (const std::string operand = slotText(in, slot, surroundings); !operand.empty()) {
      text += separator + operand;
      separator = slot.kind == Slot::ExportTarget ? " " : ", ";
    }
  }
  const u64 bits = encode(in);
  for (const syntax::Modifier& modifier : syntax::modifiersOf(in.opcode, in.encoding)) {
    if (const u32 value = modifier.of(bits); value != modifier.usual || modifier.isAlwaysShown) {
      text += ' ' + modifier.text(value);
    }
  }
  return text;
}

std::string scalarRegisterName(u32 code, u32 dwords) {
  return syntax::operandName({static_cast<u16>(code)}, dwords);
}

} // namespace gcnspv::gcn
