#include "ir/text.hpp"

#include <bit>
#include <cmath>

namespace gcnspv::ir {
namespace {

/// Prints broken modules too, since the verifier quotes them.
class Printer {
public:
  explicit Printer(const Module& module) : module_(module), numbers_(module.idCount()) {
    for (u32 section = 0; section < spelling::sections.size(); ++section) {
      define(module.section(static_cast<Section>(section)));
    }
    for (const Function& function : module.functions) {
      define({&function.definition, 1});
      define(function.parameters);
      for (const BlockId block : function.layout) {
        define(function[block].phis);
        define(function[block].body);
      }
    }
  }

  /// The whole text, or the line of `only`.
  std::string run(Id only) {
    only_ = only;
    if (module_.spirvVersion != Module().spirvVersion) {
      text_ += fmt::format("{} {:#x}\n", spelling::version, module_.spirvVersion);
    }
    if (module_.roundsEveryOperation) {
      text_ += fmt::format("{}\n", spelling::roundsEveryOperation);
    }
    for (u32 section = 0; section < spelling::sections.size(); ++section) {
      printSection(static_cast<Section>(section));
    }
    for (const Function& function : module_.functions) {
      printFunction(function);
    }
    if (only == Id::None) {
      return text_;
    }
    return onlyLine_.empty() ? head(only) + operands(only) : onlyLine_;
  }

private:
  void define(std::span<const Id> ids) {
    for (const Id id : ids) {
      if (has(module_[id].op, trait::Result)) {
        name(id);
      }
    }
  }

  std::string name(Id id) {
    if (numbers_[id] == 0) {
      numbers_[id] = ++lastNumber_;
    }
    return fmt::format("%{}", numbers_[id]);
  }

  std::string label(BlockId block) const {
    const u32 place = places_.getOr(block, ~0U);
    return place != ~0U ? fmt::format("b{}", place) : fmt::format("unlisted{}", indexOf(block));
  }

  static std::string number(u64 bits) {
    return bits < 0x1000 ? fmt::format("{}", bits) : fmt::format("{:#x}", bits);
  }

  template <typename Float, typename Bits>
  static std::string real(Bits bits) {
    const auto value = std::bit_cast<Float>(bits);
    return std::isnormal(value) || value == 0 ? fmt::format("{}", value)
                                              : fmt::format("{:#x}", bits);
  }

  std::string constant(Id type, u64 bits) {
    if (type == type::U32) {
      return number(bits);
    }
    const std::string digits = type == type::F32   ? real<float>(static_cast<u32>(bits))
                               : type == type::F64 ? real<double>(bits)
                               : type == type::I32 ? fmt::format("{}", static_cast<i32>(bits))
                                                   : number(bits);
    return digits + ":" + operand(type);
  }

  std::string quoted(Id text) const {
    std::string result = "\"";
    for (u32 i = 0; i < 4U * module_[text].operandCount; ++i) {
      const u32 byte = module_.literal(text, i / 4) >> (i % 4 * 8) & 0xff;
      if (byte == 0) {
        break;
      }
      const bool isPlain = byte >= ' ' && byte != '"' && byte != '\\';
      result += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:02x}", byte);
    }
    return result + '"';
  }

  std::string operand(Id id) {
    if (id == Id::None || indexOf(id) >= module_.idCount()) {
      return id == Id::None ? "none" : "invalid";
    }
    if (indexOf(id) <= spelling::fixedIds.size()) {
      return std::string(spelling::fixedIds[indexOf(id) - 1]);
    }
    const Instruction& instruction = module_[id];
    if (instruction.op == Op::Text) {
      return quoted(id);
    }
    if (instruction.block != BlockId::Interned) {
      return name(id);
    }
    if (instruction.op == Op::Constant && widthOf(instruction.type) != 0) {
      return constant(instruction.type, *module_.constantBits(id));
    }
    const std::string what = operation(id);
    return "(" + what + operands(id) + ")";
  }

  std::string operation(Id id) {
    const Id type = module_[id].type;
    return std::string(nameOf(module_[id].op)) + (type != Id::None ? ":" + operand(type) : "");
  }

  std::string head(Id id) {
    const std::string result = has(module_[id].op, trait::Result) ? name(id) + " = " : "";
    return result + operation(id);
  }

  std::string operands(Id id) {
    std::string result;
    for (u32 i = 0; i < module_[id].operandCount; ++i) {
      result += module_[id].isLiteral(i) ? " [" + number(module_.literal(id, i)) + "]"
                                         : " " + operand(module_.operand(id, i));
    }
    return result;
  }

  void line(Id id, std::string_view indent, const std::string& rest) {
    std::string text = head(id) + rest;
    if (const std::optional<u64> address = module_.guestAddress(module_[id].origin)) {
      text += fmt::format(" @{:#x}", *address);
    }
    text_ += fmt::format("{}{}\n", indent, text);
    if (id == only_) {
      onlyLine_ = text;
    }
  }

  void lines(std::span<const Id> ids) {
    for (const Id id : ids) {
      line(id, "  ", operands(id));
    }
  }

  void printSection(Section section) {
    if (!module_.section(section).empty()) {
      text_ += fmt::format("{}\n", spelling::sections[indexOf(section)]);
      lines(module_.section(section));
    }
  }

  void printFunction(const Function& function) {
    places_.assign(function.blockCount(), ~0U);
    for (u32 place = 0; place < function.layout.size(); ++place) {
      places_[function.layout[place]] = place;
    }
    if (function.definition != Id::None) {
      line(function.definition, "", operands(function.definition));
    }
    lines(function.parameters);
    for (const BlockId block : function.layout) {
      text_ += label(block) + ":";
      printBlock(function[block]);
    }
  }

  void printBlock(const Block& block) {
    text_ += block.merge != BlockId::None ? " merge " + label(block.merge) : "";
    text_ +=
        block.continueTarget != BlockId::None ? " continue " + label(block.continueTarget) : "";
    if (block.loopControl != Id::None && module_.literal(block.loopControl, 0) != 0) {
      text_ += fmt::format(" control {}", module_.literal(block.loopControl, 0));
    }
    text_ += '\n';
    for (const Id phi : block.phis) {
      line(phi, "  ", incomingValues(block, phi));
    }
    lines(block.body);
    std::string targets = block.successors.empty() ? "" : " ->";
    for (const BlockId successor : block.successors) {
      targets += " " + label(successor);
    }
    if (block.terminator != Id::None) {
      line(block.terminator, "  ", operands(block.terminator) + targets);
    }
  }

  /// In the order of the layout, which is the order of the predecessors after parsing.
  std::string incomingValues(const Block& block, Id phi) {
    if (module_[phi].operandCount != block.predecessors.size()) {
      return operands(phi);
    }
    Vec<std::pair<u32, u32>> byPlace;
    for (u32 i = 0; i < block.predecessors.size(); ++i) {
      byPlace.emplace_back(places_.getOr(block.predecessors[i], ~0U), i);
    }
    std::sort(byPlace.begin(), byPlace.end());
    std::string result;
    for (const auto& [place, i] : byPlace) {
      result += " " + label(block.predecessors[i]) + " " + operand(module_.operand(phi, i));
    }
    return result;
  }

  const Module& module_;
  Table<Id, u32> numbers_;
  u32 lastNumber_ = 0;
  Table<BlockId, u32> places_;
  std::string text_;
  Id only_ = Id::None;
  std::string onlyLine_;
};

} // namespace

std::string print(const Module& module) {
  return Printer(module).run(Id::None);
}

std::string print(const Module& module, Id instruction) {
  return Printer(module).run(instruction);
}

} // namespace gcnspv::ir
