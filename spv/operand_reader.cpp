#include "spv/operand_reader.hpp"

#include "spv/grammar.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::spv {
namespace {

using namespace ir;

constexpr std::size_t headerWords = 5;
constexpr u32 greatestBound = 0x3fffff; // One of SPIR-V's universal limits.

void checkHeader(std::span<const u32> words) {
  if (!words.empty() && words[0] != SpvMagicNumber) {
    reject(0, "{:#010x} is not SPIR-V's magic number", words[0]);
  }
  if (words.size() < headerWords) {
    reject(words.size(), "the module ends inside its header");
  }
  if ((words[1] & 0xffff00ff) != 0x00010000) {
    reject(1, "{:#010x} is not a version 1.x of SPIR-V", words[1]);
  }
  if (words[3] > greatestBound) {
    reject(3, "the id bound {} is above the limit of {}", words[3], greatestBound);
  }
}

u32 takeId(Encoded& instruction, u32 bound) {
  if (instruction.operands.empty()) {
    reject(instruction.position, "Op{} has too few words", nameOf(instruction.op));
  }
  const u32 id = instruction.operands[0];
  if (id == 0 || id >= bound) {
    reject(instruction.position, "the id {} is not between 0 and the bound, {}", id, bound);
  }
  instruction.operands = instruction.operands.subspan(1);
  return id;
}

bool endsString(u32 word) {
  return word >> 24 == 0;
}

} // namespace

Vec<Encoded> splitInstructions(std::span<const u32> words) {
  checkHeader(words);
  Vec<Encoded> instructions;
  for (std::size_t at = headerWords; at < words.size();) {
    const u32 count = words[at] >> SpvWordCountShift;
    const std::optional<Op> op = opWithOpcode(words[at] & SpvOpCodeMask);
    if (!op) {
      reject(at, "unknown opcode {}", words[at] & SpvOpCodeMask);
    }
    if (count == 0 || count > words.size() - at) {
      reject(at, "Op{} claims {} words, and {} are left", nameOf(*op), count, words.size() - at);
    }
    Encoded instruction{*op, static_cast<u32>(at), 0, 0, words.subspan(at + 1, count - 1)};
    instruction.type = patternOf(*op).starts_with('t') ? takeId(instruction, words[3]) : 0;
    instruction.result = has(*op, trait::Result) ? takeId(instruction, words[3]) : 0;
    instructions.push_back(instruction);
    at += count;
  }
  return instructions;
}

void OperandReader::start(const Encoded& instruction, bool makesText) {
  instruction_ = instruction;
  rest_ = instruction.operands;
  makesText_ = makesText;
  operands_.clear();
  literalMask_ = 0;
}

u32 OperandReader::word() {
  if (atEnd()) {
    reject(instruction_.position, "Op{} has too few words", nameOf(instruction_.op));
  }
  const u32 next = rest_[0];
  rest_ = rest_.subspan(1);
  return next;
}

Id OperandReader::valueOf(u32 id) const {
  const Definition definition = definitions_.getOr(id);
  if (definition.id == Id::None || definition.label != BlockId::None) {
    reject(instruction_.position, "Op{} uses the id {}, which is {}", nameOf(instruction_.op), id,
           definition.id == Id::None ? "not defined" : "a label");
  }
  return definition.id;
}

BlockId OperandReader::label(Id function) {
  const u32 id = word();
  const Definition definition = definitions_.getOr(id);
  if (definition.label == BlockId::None || definition.id != function) {
    reject(instruction_.position, "Op{} uses the id {}, which is not a label of its function",
           nameOf(instruction_.op), id);
  }
  return definition.label;
}

void OperandReader::add(Operand operand) {
  if (operands_.size() < 32) {
    literalMask_ |= static_cast<u32>(operand.isLiteral) << operands_.size();
  } else if (operand.isLiteral != (literalMask_ >> 31 != 0)) {
    fail(ErrorCode::Limit, "word {}: Op{} mixes ids and literals after its 32nd operand",
         instruction_.position, nameOf(instruction_.op));
  }
  operands_.push_back(operand.word);
}

void OperandReader::addAll(std::string_view pattern) {
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char letter = pattern[i];
    const char next = i + 1 < pattern.size() ? pattern[i + 1] : ' ';
    if (next != '?' && next != '*') {
      addOne(letter);
      continue;
    }
    ++i;
    for (bool isFirst = true; !atEnd() && (isFirst || next == '*'); isFirst = false) {
      addOne(letter);
    }
  }
}

void OperandReader::addOne(char letter) {
  switch (letter) {
  case 't':
    break;
  case 'i':
    add(value());
    break;
  case 'l':
    add(Literal(word()));
    break;
  case 'p':
    addAll("il");
    break;
  case 's':
    addString();
    break;
  case 'o':
    addOperation();
    break;
  default:
    addEnum(letter);
  }
}

void OperandReader::addString() {
  const auto last = std::find_if(rest_.begin(), rest_.end(), endsString);
  if (last == rest_.end()) {
    reject(instruction_.position, "a string of Op{} has no end", nameOf(instruction_.op));
  }
  Vec<Id> text(static_cast<std::size_t>(last - rest_.begin()) + 1);
  for (Id& part : text) {
    part = Id{word()};
    if (!makesText_) {
      add(Literal(part));
    }
  }
  if (makesText_) {
    add(module_.create(Op::Text, Id::None, {text, ~0U}));
  }
}

void OperandReader::addEnum(char kind) {
  const u32 value = word();
  add(Literal(value));
  if (!isMask(kind)) {
    addAll(patternOf(kind, value));
    return;
  }
  for (u32 bits = value; bits != 0; bits &= bits - 1) {
    addAll(patternOf(kind, bits & ~(bits - 1)));
  }
}

void OperandReader::addOperation() {
  const u32 opcode = word();
  const std::optional<Op> op = opWithOpcode(opcode);
  if (!op || *op == Op::SpecConstantOp) {
    reject(instruction_.position, "OpSpecConstantOp cannot have the opcode {}", opcode);
  }
  add(Literal(opcode));
  addAll(patternOf(*op));
}

Operands OperandReader::finish() const {
  if (!atEnd()) {
    reject(instruction_.position, "Op{} has too many words", nameOf(instruction_.op));
  }
  return {operands_, literalMask_};
}

} // namespace gcnspv::spv
