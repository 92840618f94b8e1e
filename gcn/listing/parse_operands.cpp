#include "gcn/isa/operand_checks.hpp"
#include "gcn/isa/registers.hpp"
#include "gcn/listing/parsing.hpp"

#include <charconv>
#include <map>

namespace gcnspv::gcn {
namespace {

using syntax::Slot;

struct Named {
  Operand first;
  u32 dwords = 0; ///< Zero for a state, which is as wide as it needs to be.
};

/// The registers that have no number.
const std::map<std::string, Named>& specialRegisters() {
  static const auto table = [] {
    std::map<std::string, Named> all;
    for (Operand code{Operand::flatScratch}; code.isScalarRegister(); ++code.code) {
      for (const u32 dwords : {1, 2}) {
        if (decoding::canHold(code.code, dwords)) {
          all.emplace(syntax::operandName(code, dwords), Named{code, dwords});
        }
      }
    }
    for (Operand code{Operand::vccz}; code.code <= Operand::ldsDirect; ++code.code) {
      const std::string name = syntax::operandName(code, 1);
      all[name] = all[name.substr(name.find('_') + 1)] = {code};
    }
    return all;
  }();
  return table;
}

struct RegisterFile {
  std::string_view name;
  u16 first;
  u32 count;
};

/// The file whose name the next word is, with a bracket or digits after it.
std::optional<RegisterFile> registerFileAt(const LineReader& line, std::size_t ahead = 0) {
  constexpr RegisterFile files[] = {{"v", Operand::firstVgpr, 256},
                                    {"s", 0, Operand::sgprCount},
                                    {"ttmp", Operand::firstTtmp, Operand::m0 - Operand::firstTtmp}};
  const std::string& word = line.peek(ahead).text;
  for (const RegisterFile& file : files) {
    if (word == file.name
            ? line.sees("[", ahead + 1)
            : word.starts_with(file.name) &&
                  word.find_first_not_of("0123456789", file.name.size()) == std::string::npos) {
      return file;
    }
  }
  return std::nullopt;
}

bool seesRegister(const LineReader& line, std::size_t ahead = 0) {
  return registerFileAt(line, ahead) || specialRegisters().contains(line.peek(ahead).text);
}

Named parseRegisters(LineReader& line) {
  if (!seesRegister(line)) {
    line.failToFind("a register");
  }
  const std::optional<RegisterFile> file = registerFileAt(line);
  const Token& name = line.take();
  if (!file) {
    return specialRegisters().at(name.text);
  }
  i64 first = file->count;
  std::from_chars(&name.text[file->name.size()], name.text.data() + name.text.size(), first);
  i64 last = first;
  if (name.text == file->name) {
    line.expect("[");
    first = line.expression().value;
    last = line.accept(":") ? line.expression().value : first;
    line.expect("]");
  }
  if (first < 0 || last < first || last >= file->count) {
    mistakeAt(name, "these registers go from {0}0 up to {0}{1}", file->name, file->count - 1);
  }
  return {Operand{file->first} + static_cast<u32>(first), static_cast<u32>(last - first + 1)};
}

/// `decides` names the modifiers on which the number depends.
Operand parseRegistersOfWidth(LineReader& line, u32 dwords, std::string_view decides = "") {
  const Token& start = line.peek();
  const Named named = parseRegisters(line);
  if (named.dwords != 0 && named.dwords != dwords) {
    mistakeAt(start, "expected {} register{} here{}{}, but found {}", dwords,
              dwords == 1 ? "" : "s", decides.empty() ? "" : ", as set by ", decides, named.dwords);
  }
  const u32 alignment = dwords > 2 ? 4 : dwords;
  // The vector ALU takes some odd pairs, which the decoder knows.
  if (named.first.isScalarRegister() && named.first.code % alignment != 0 &&
      (dwords != 2 || named.first.code % 4 != 1)) {
    mistakeAt(start, "{} scalar registers must start at a multiple of {}", dwords, alignment);
  }
  return named.first;
}

std::optional<Operand> inlineInteger(i64 value) {
  if (value < -16 || value > 64) {
    return std::nullopt;
  }
  return Operand{static_cast<u16>(value >= 0 ? Operand::zero + value : 192 - value)};
}

/// The inline constant that has the same bits as a literal, in an operand of up to 32 bits.
std::optional<Operand> inlineFor(u32 literal, OperandType type) {
  for (Operand each{Operand::firstFloat}; each.isInlineFloat(); ++each.code) {
    if (syntax::floatLiteral(each.inlineFloat(), type) == literal) {
      return each;
    }
  }
  return inlineInteger(is16Bit(type) && literal <= 0xffff ? signExtend(literal, 16)
                                                          : signExtend(literal, 32));
}

/// A constant in both of its forms. Either may be missing.
struct Constant {
  std::optional<Operand> asInline;
  std::optional<u32> asLiteral;
};

Constant floatConstant(double value, OperandType type, bool isNeo) {
  const bool takesLiteral = isFloat(type) || (dwordsOf(type) == 1 && !is16Bit(type));
  const std::optional<u32> literal =
      takesLiteral ? syntax::floatLiteral(value, type) : std::nullopt;
  const std::optional<u32> single = syntax::floatLiteral(value, OperandType::F32);
  constexpr u32 inverseTwoPi = 0x3e22f983;
  if (isNeo && single == inverseTwoPi) {
    return {Operand{Operand::inverseTwoPi}, literal};
  }
  if (literal && dwordsOf(type) == 1) {
    return {inlineFor(*literal, type), literal};
  }
  const bool isSingle = single && std::bit_cast<float>(*single) == value;
  const auto asInline = isSingle ? inlineFor(*single, OperandType::F32) : std::nullopt;
  return {asInline && (asInline->isInlineFloat() || value == 0) ? asInline : std::nullopt, literal};
}

Constant integerConstant(i64 value, OperandType type) {
  // Other 64-bit operands do not extend a literal's sign.
  const i64 least = dwordsOf(type) == 1 || type == OperandType::I64 ? INT32_MIN : 0;
  if (value < least || value > UINT32_MAX) {
    return {inlineInteger(value)};
  }
  const bool isShort = is16Bit(type) && value < 0 && value >= INT16_MIN;
  const u32 literal = isShort ? static_cast<u16>(value) : static_cast<u32>(value);
  return {dwordsOf(type) == 1 ? inlineFor(literal, type) : inlineInteger(value), literal};
}

Constant parseConstant(LineReader& line, OperandType type, bool isNeo, bool endsAtBar) {
  if (const std::optional<double> value = line.acceptFloat()) {
    return floatConstant(*value, type, isNeo);
  }
  const bool prefersInline = line.acceptCall("inline");
  const Amount amount = line.expression(endsAtBar && !prefersInline);
  if (prefersInline) {
    line.expect(")");
  }
  const Constant constant = integerConstant(amount.value, type);
  // As in LLVM, so that the size does not depend on where the labels are.
  return amount.usesLabel && !prefersInline ? Constant{{}, constant.asLiteral} : constant;
}

class OperandParser {
public:
  OperandParser(LineReader& line, Slot slot, const LineContext& context, Instruction& in)
      : line_(line), slot_(slot), context_(context), in_(in), start_(line.peek()) {}

  void parse() {
    switch (slot_.kind) {
    case Slot::Destination:
      in_.dst = parseRegistersOfWidth(line_, slot_.dwords,
                                      in_.encoding == Encoding::Mimg ? "dmask and tfe" : "");
      return;
    case Slot::MaskDestination:
      in_.sdst = parseRegistersOfWidth(line_, slot_.dwords);
      return;
    case Slot::Source:
      return source();
    case Slot::ImageAddress:
      in_.src[0] = parseRegisters(line_).first;
      return;
    case Slot::ExportTarget:
      in_.target = byName(64, syntax::exportTargetName, "a target, such as mrt0, pos0 or param0");
      return;
    case Slot::ExportSource:
      return exportSource();
    case Slot::LoadOffset:
      return loadOffset();
    case Slot::Parameter:
      in_.immediate = static_cast<u16>(line_.oneOf(syntax::parameterNames));
      return;
    case Slot::Attribute:
      return attribute();
    default:
      in_.immediate = static_cast<u16>(immediate());
    }
  }

private:
  u8 byName(u32 count, auto nameOf, std::string_view wanted) {
    for (u32 value = 0; value < count; ++value) {
      if (line_.accept(nameOf(value))) {
        return static_cast<u8>(value);
      }
    }
    line_.failToFind(wanted);
  }

  void attribute() {
    const auto nameOf = [](u32 both) { return syntax::attributeName(both / 4, both % 4); };
    const u8 both = byName(256, nameOf, "an attribute, such as attr0.x");
    in_.attribute = both / 4;
    in_.channel = both % 4;
  }

  void source() {
    if (slot_.dwords == 0) {
      if (!line_.accept("off")) {
        line_.failToFind("\"off\", as there is no idxen, offen or addr64");
      }
      return;
    }
    const auto bit = static_cast<u8>(1U << slot_.index);
    const bool extends = line_.acceptCall("sext");
    const bool callsNeg = line_.acceptCall("neg");
    // In front of a constant, a minus sign is a part of it.
    const bool hasMinus = !callsNeg &&
                          (seesRegister(line_, 1) || line_.sees("|", 1) || line_.sees("abs", 1)) &&
                          line_.accept("-");
    const bool callsAbs = line_.acceptCall("abs");
    const bool hasBars = !callsAbs && line_.accept("|");
    const bool isBufferAddress = slot_.index == 0 && isBufferAccess(in_);
    in_.src[slot_.index] =
        seesRegister(line_) || isBufferAddress || slot_.dwords > 4
            ? parseRegistersOfWidth(line_, slot_.dwords,
                                    isBufferAddress ? "idxen, offen and addr64" : "")
            : constant(hasBars);
    if (hasBars) {
      line_.expect("|");
    }
    for (u32 open = u32{extends} + u32{callsNeg} + u32{callsAbs}; open != 0; --open) {
      line_.expect(")");
    }
    if ((callsNeg || hasMinus) && in_.encoding == Encoding::Vop3p &&
        !in_.info().has(trait::MixesPrecisions)) {
      mistakeAt(start_, "a packed operand is negated by neg_lo and neg_hi");
    }
    in_.sdwa.signExtends |= extends ? bit : 0;
    in_.neg |= callsNeg || hasMinus ? bit : 0;
    in_.abs |= callsAbs || hasBars ? bit : 0;
  }

  Operand constant(bool endsAtBar) {
    const OperandType type = in_.info().src[slot_.index];
    const Constant given = parseConstant(line_, type, context_.isNeo, endsAtBar);
    const bool isFixed = in_.src[slot_.index].code == Operand::literal;
    const bool fillsRoom = context_.staysLong && in_.size == 4 && given.asLiteral;
    if (given.asInline && !isFixed && !fillsRoom) {
      return *given.asInline;
    }
    if (!given.asLiteral) {
      mistakeAt(start_, "this operand cannot hold that number{}",
                type == OperandType::F64 ? "; a literal gives only the upper half of a double"
                                         : "");
    }
    for (u32 earlier = 0; earlier < slot_.index; ++earlier) {
      if (in_.src[earlier].code == Operand::literal && in_.literal != *given.asLiteral) {
        mistakeAt(start_, "an instruction has room for one literal; put this one in a register");
      }
    }
    in_.literal = *given.asLiteral;
    if (layout::formatOf(in_.encoding).size == 8) {
      mistakeAt(start_, "this number needs a literal, for which there is no room here; {}",
                in_.info().encoding < Encoding::Vop3
                    ? "put it in a register, or make it the first source and use no modifier"
                    : "put it in a register");
    }
    in_.size = 8;
    return {Operand::literal};
  }

  void exportSource() {
    if (line_.accept("off")) {
      return;
    }
    const Operand given = parseRegistersOfWidth(line_, 1);
    Operand& held = in_.src[in_.compressed ? slot_.index / 2 : slot_.index];
    const bool isSecondHalf =
        in_.compressed && slot_.index % 2 == 1 && (in_.channelMask >> (slot_.index - 1)) != 0;
    if (isSecondHalf && held != given) {
      mistakeAt(start_, "with compr, each register holds two channels and is named twice");
    }
    held = given;
    in_.channelMask |= 1U << slot_.index;
  }

  void loadOffset() {
    if (seesRegister(line_)) {
      in_.src[1] = parseRegistersOfWidth(line_, 1);
      return;
    }
    in_.src[1] = {};
    in_.offset = static_cast<u32>(line_.integer("the offset in dwords", 0, UINT32_MAX));
    in_.size = in_.offset > layout::smrd::offset.ones() || context_.staysLong ? 8 : 4;
  }

  i64 immediate() {
    if (slot_.kind == Slot::BranchTarget) {
      return branchDistance();
    }
    if (slot_.kind == Slot::HardwareRegister && line_.acceptCall("hwreg")) {
      return hardwareRegister();
    }
    if (slot_.kind == Slot::Message && line_.acceptCall("sendmsg")) {
      return sentMessage();
    }
    if (slot_.kind == Slot::WaitCounts && start_.kind == Token::Name && line_.sees("(", 1)) {
      return waitCounts();
    }
    if (line_.isAtEnd() && in_.info().has(trait::IgnoresImmediate)) {
      return 0;
    }
    const Amount amount = LineReader(line_).expression();
    // A distance must keep its sign when the hardware extends it.
    return line_.integer("the immediate", INT16_MIN, amount.usesLabel ? INT16_MAX : UINT16_MAX);
  }

  i64 branchDistance() {
    if (!LineReader(line_).expression().usesLabel) {
      return line_.integer("the distance in dwords", INT16_MIN, UINT16_MAX);
    }
    const auto bytes = static_cast<i64>(line_.expression().value - (context_.address + 4));
    if (bytes % 4 != 0 || bytes / 4 < INT16_MIN || bytes / 4 > INT16_MAX) {
      mistakeAt(start_, "the target is {} bytes away; a branch reaches whole words within 128 KiB",
                bytes);
    }
    return bytes / 4;
  }

  u32 field(BitField bits, std::string_view what, std::span<const std::string_view> names = {}) {
    const std::optional<u32> named = line_.acceptOneOf(names);
    return bits.holding(named ? *named : static_cast<u32>(line_.integer(what, 0, bits.of(~0U))));
  }

  u32 hardwareRegister() {
    u32 selector = field(hwreg::id, "the register", syntax::hardwareRegisterNames);
    u32 width = 32;
    if (line_.accept(",")) {
      selector |= field(hwreg::offset, "the first bit");
      line_.expect(",");
      width = static_cast<u32>(line_.integer("the number of bits", 1, 32));
    }
    line_.expect(")");
    return selector | hwreg::widthLessOne.holding(width - 1);
  }

  u32 sentMessage() {
    u32 bits = field(message::kind, "the message", syntax::messageNames);
    if (line_.accept(",")) {
      bits |= field(syntax::messageOperation, "the operation", syntax::messageOperationNames);
      bits |= line_.accept(",") ? field(message::stream, "the stream") : 0;
    }
    line_.expect(")");
    return bits;
  }

  u32 waitCounts() {
    u32 bits = syntax::counterBits;
    do {
      const u32 counter = line_.oneOf(syntax::counterNames);
      line_.expect("(");
      bits &= ~syntax::counterFields[counter].mask();
      bits |= field(syntax::counterFields[counter], syntax::counterNames[counter]);
      line_.expect(")");
    } while (line_.accept("&") || line_.accept(",") || !line_.isAtEnd());
    return bits;
  }

  LineReader& line_;
  Slot slot_;
  const LineContext& context_;
  Instruction& in_;
  const Token& start_;
};

} // namespace

void parseSlot(LineReader& line, Slot slot, const LineContext& context, Instruction& in) {
  OperandParser(line, slot, context, in).parse();
}

} // namespace gcnspv::gcn
