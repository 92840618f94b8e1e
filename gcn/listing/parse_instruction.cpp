// The decoder is the judge of what an encoding can hold: the modifiers are decoded to learn which
// operands there are, and each operand must come back from its bits as it was written.

#include "gcn/isa/decoder.hpp"
#include "gcn/isa/encoder.hpp"
#include "gcn/listing/llvm_limits.hpp"
#include "gcn/listing/parsing.hpp"

#include <algorithm>
#include <map>

namespace gcnspv::gcn {
namespace {

using syntax::Modifier;
using syntax::Slot;

struct Spelling {
  Opcode opcode;
  std::vector<Encoding> encodings; ///< The shortest first.
};

Result<Instruction> decodeBits(u64 bits) {
  return decode(std::array{static_cast<u32>(bits), static_cast<u32>(bits >> 32)});
}

/// With the first register of its file for each operand.
u64 blankBits(Opcode opcode, Encoding encoding) {
  const bool needsVgpr = layout::isVectorAlu(encoding) && infoOf(opcode).has(trait::IndexedSource);
  return encode({.opcode = opcode,
                 .encoding = encoding,
                 .src = {needsVgpr ? Operand{Operand::firstVgpr} : Operand{}}});
}

/// By mnemonic, with and without each suffix.
const std::map<std::string, Spelling, std::less<>>& spellings() {
  static const auto table = [] {
    std::map<std::string, Spelling, std::less<>> all;
    for (u32 index = 0; index < opcodeCount; ++index) {
      const auto opcode = static_cast<Opcode>(index);
      const OpcodeInfo& info = infoOf(opcode);
      const std::string name(info.mnemonic);
      Spelling& bare = all[name] = {opcode, {info.encoding}};
      if (!layout::isVectorAlu(info.encoding)) {
        continue;
      }
      all[name + (info.encoding < Encoding::Vop3 ? "_e32" : "_e64")] = bare;
      if (info.encoding < Encoding::Vop3 && !info.has(trait::HasLiteral)) {
        for (const Encoding longer : {Encoding::Vop3, Encoding::Sdwa, Encoding::Dpp}) {
          all[name + std::string(syntax::suffixOf(info, longer))] = {opcode, {longer}};
          bare.encodings.push_back(longer);
        }
      }
    }
    return all;
  }();
  return table;
}

const Spelling& spellingOf(const Token& mnemonic) {
  const auto found = spellings().find(mnemonic.text);
  if (found == spellings().end()) {
    std::vector<std::string_view> names;
    for (const auto& [name, spelling] : spellings()) {
      names.push_back(name);
    }
    mistakeAt(mnemonic, "{} is not an instruction{}", quoted(mnemonic),
              suggestionFor(mnemonic, names));
  }
  return found->second;
}

bool hasSameOperands(const Instruction& a, const Instruction& b, Slot slot) {
  const bool isSource = slot.kind != Slot::Destination && slot.kind != Slot::MaskDestination;
  return a.encoding == b.encoding && a.dst == b.dst && a.sdst == b.sdst &&
         (!isSource || a.encoding == Encoding::Sopk || a.src == b.src) && a.abs == b.abs &&
         a.neg == b.neg && a.sdwa.signExtends == b.sdwa.signExtends;
}

/// Reads a line as one encoding of its opcode.
class Attempt {
public:
  Attempt(const Token& mnemonic, Opcode opcode, Encoding encoding)
      : mnemonic_(mnemonic), opcode_(opcode), encoding_(encoding),
        modifiers_(syntax::modifiersOf(opcode, encoding)) {}

  std::ptrdiff_t modifiersKnownIn(const LineReader& line) const {
    return std::ranges::count_if(line.rest(), [&](const Token& each) { return isModifier(each); });
  }

  Encoded parse(LineReader line, const LineContext& context) const {
    const auto tokens = line.rest().first(line.rest().size() - 1);
    const LineReader modifiers = line.splitOff(
        std::ranges::find_if(tokens, [&](const Token& each) { return isModifier(each); }) -
        tokens.begin());
    requireKnownLastWord(tokens.first(line.rest().size() - 1));
    Instruction in = withModifiers(modifiers);
    const std::vector<Slot> slots = syntax::slotsOf(in);
    for (const Slot& slot : slots) {
      if (line.isAtEnd() && !in.info().has(trait::IgnoresImmediate)) {
        mistakeAt(line.peek(), "too few operands: {} takes {}", mnemonic_.text, slots.size());
      }
      if (&slot != slots.data() && !line.accept(",") && (&slot - 1)->kind != Slot::ExportTarget) {
        line.failToFind("a comma");
      }
      const Token& start = line.peek();
      parseSlot(line, slot, context, in);
      in = checked(in, slot, start);
    }
    if (line.accept(",") && !line.isAtEnd()) {
      mistakeAt(line.peek(), "too many operands: {} takes {}", mnemonic_.text, slots.size());
    }
    line.expectEnd();
    if (in.neo == NeoUse::Needed && !context.isNeo) {
      mistakeAt(mnemonic_, "only a PS4 Pro has this instruction; put .neo on a line before it");
    }
    if (layout::isVectorAlu(encoding_) && in.neo == NeoUse::None && !fitsConstantBus(in)) {
      mistakeAt(mnemonic_, "a vector instruction can read only one scalar register or literal; "
                           "copy the other to a vector register");
    }
    return {encode(in), in.size};
  }

private:
  const Modifier* find(const Token& token) const {
    const auto found = std::ranges::find_if(
        modifiers_, [&](const Modifier& each) { return startsModifier(token, each); });
    return found != modifiers_.end() ? &*found : nullptr;
  }
  bool isModifier(const Token& token) const { return find(token) != nullptr; }

  [[noreturn]] void failAsUnknown(const Token& token) const {
    std::vector<std::string_view> names;
    std::ranges::transform(modifiers_, std::back_inserter(names), &Modifier::name);
    mistakeAt(token, "{} is not a modifier of {}{}", quoted(token), mnemonic_.text,
              suggestionFor(token, names));
  }

  /// A misspelt modifier would otherwise show as operands of the wrong size.
  void requireKnownLastWord(std::span<const Token> operands) const {
    const std::size_t first = encoding_ == Encoding::Exp ? 2 : 1;
    for (std::size_t i = first; i < operands.size() && !modifiers_.empty(); ++i) {
      const Token& before = operands[i - 1];
      const bool followsOperand = before.kind != Token::Symbol || before.text == "]";
      const bool endsOperands = std::ranges::count(operands.subspan(i), ",", &Token::text) == 0;
      if (operands[i].kind == Token::Name && followsOperand) {
        const bool isRegister =
            operands[i].text.find_first_not_of("vs0123456789") == std::string::npos;
        return endsOperands && !isRegister ? failAsUnknown(operands[i]) : void();
      }
    }
  }

  Instruction withModifiers(LineReader line) const {
    const Token& first = line.isAtEnd() ? mnemonic_ : line.peek();
    std::map<const Modifier*, u32> given;
    while (!line.isAtEnd()) {
      const Token& name = line.peek();
      const Modifier* modifier = find(name);
      if (modifier == nullptr) {
        failAsUnknown(name);
      }
      if (!given.emplace(modifier, parseModifier(line, *modifier)).second) {
        mistakeAt(name, "{} repeats an earlier modifier", quoted(name));
      }
      line.accept(",");
    }
    u64 bits = blankBits(opcode_, encoding_);
    for (const Modifier& each : modifiers_) {
      bits |= each.holding(given.contains(&each) ? given.at(&each) : each.usual);
    }
    const Result<Instruction> blank = decodeBits(bits);
    if (!blank) {
      mistakeAt(first, "the hardware does not take {}", causeOf(blank.error()));
    }
    return *blank;
  }

  /// The instruction as it decodes, with the operands that follow from those written.
  Instruction checked(const Instruction& written, Slot slot, const Token& operand) const {
    const Result<Instruction> decoded = decodeBits(encode(written));
    if (!decoded) {
      mistakeAt(operand, "the hardware does not take {}", causeOf(decoded.error()));
    }
    if (!hasSameOperands(written, *decoded, slot)) {
      mistakeAt(operand, "{} cannot have this operand here{}", mnemonic_.text,
                hintFor(written, *decoded, slot));
    }
    return *decoded;
  }

  static std::string hintFor(const Instruction& written, const Instruction& held, Slot slot) {
    const auto operandOf = [&](const Instruction& in) {
      const u32 source =
          slot.kind == Slot::ExportSource && in.compressed ? slot.index / 2 : slot.index;
      return slot.kind == Slot::Destination       ? in.dst
             : slot.kind == Slot::MaskDestination ? in.sdst
                                                  : in.src[source];
    };
    if (operandOf(written) == operandOf(held)) {
      return " with -, |x| or sext";
    }
    return operandOf(held).code == Operand::vcc ? "; it needs vcc"
           : operandOf(held).isVgpr()           ? "; it needs a vector register"
                                                : "; it needs a scalar register";
  }

  /// Less the words that the decoder quotes.
  static std::string causeOf(const Error& error) {
    return error.message.substr(0, error.message.find(" in the instruction"));
  }

  const Token& mnemonic_;
  Opcode opcode_;
  Encoding encoding_;
  std::vector<Modifier> modifiers_;
};

} // namespace

Encoded parseInstruction(LineReader line, const LineContext& context) {
  const Token& mnemonic = line.take();
  const Spelling& spelling = spellingOf(mnemonic);
  // Only encodings that know the most of the line's modifiers are tried.
  std::vector<Attempt> attempts;
  std::ptrdiff_t most = 0;
  for (const Encoding encoding : spelling.encodings) {
    Attempt attempt(mnemonic, spelling.opcode, encoding);
    const std::ptrdiff_t known = attempt.modifiersKnownIn(line);
    if (known > most) {
      attempts.clear();
      most = known;
    }
    if (known == most && (attempts.empty() || encoding == Encoding::Vop3)) {
      attempts.push_back(std::move(attempt));
    }
  }
  std::optional<Mistake> shorter;
  if (attempts.size() > 1) {
    try {
      return attempts.front().parse(line, context);
    } catch (const Mistake& mistake) {
      shorter = mistake;
    }
  }
  try {
    return attempts.back().parse(line, context);
  } catch (const Mistake& mistake) {
    // The one that got further says more. One at the mnemonic has read the whole line.
    const bool isWhole = mistake.column == mnemonic.column;
    throw shorter && shorter->column > mistake.column && !isWhole ? *shorter : mistake;
  }
}

} // namespace gcnspv::gcn
