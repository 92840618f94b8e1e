#include "cli/convert/debug_info.hpp"

#include "emulator-hooks/translate.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "spv/writer.hpp"

#include <sstream>

namespace gcnspv::cli {
namespace {

std::optional<u64> addressOfOpLine(const std::string& line) {
  if (!line.starts_with("OpLine ")) {
    return std::nullopt;
  }
  std::string word;
  u32 low = 0;
  u32 high = 0;
  std::istringstream(line) >> word >> word >> low >> high;
  return join64(low, high);
}

} // namespace

Vec<u32> writeWithGuestLines(ir::Module module) {
  using namespace ir;
  const Id file =
      module.declare(Section::Debug, Op::String, Id::None, {module.text("guest address")});
  for (Function& function : module.functions) {
    for (const BlockId id : function.layout) {
      Block& block = function[id];
      std::optional<u64> current; // A line lasts to the end of its block.
      const auto mark = [&](Id instruction) {
        const std::optional<u64> address = module.guestAddress(module[instruction].origin);
        if (std::exchange(current, address) == address) {
          return;
        }
        const OperandList line{file, Literal(address.value_or(0)),
                               Literal(address.value_or(0) >> 32)};
        block.body.push_back(address ? module.create(Op::Line, Id::None, line, id)
                                     : module.create(Op::NoLine, Id::None, {}, id));
      };
      for (const Id instruction : std::exchange(block.body, {})) {
        mark(instruction);
        block.body.push_back(instruction);
      }
      mark(block.terminator);
    }
  }
  return spv::write(module);
}

std::string disassembleWithGuestLines(std::span<const u32> spirv, const gcn::GuestMemory& memory) {
  std::istringstream lines(orThrow(spv::disassemble(spirv)));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    text += line;
    if (const auto address = addressOfOpLine(line)) {
      text += fmt::format(" ; {:#x}  {}", *address, instructionAt(memory, *address));
    }
    text += '\n';
  }
  return text;
}

AddressedText disassembleByAddress(std::span<const u32> spirv) {
  std::istringstream lines(orThrow(spv::disassemble(spirv)));
  AddressedText assembly;
  std::optional<u64> current;
  for (std::string line; std::getline(lines, line);) {
    const std::optional<u64> address = addressOfOpLine(line);
    const bool isMark = address || line == "OpNoLine";
    if (isMark || line.ends_with("OpLabel") || line == "OpFunctionEnd") {
      current = address;
    }
    if (!isMark) {
      assembly.addLine(line, current);
    }
  }
  return assembly;
}

std::string withGuestComments(const AddressedText& glsl, const gcn::GuestMemory& memory) {
  std::istringstream lines(glsl.text);
  std::string text;
  std::optional<u64> current;
  for (const std::optional<u64>& address : glsl.addresses) {
    std::string line;
    std::getline(lines, line);
    if (address && std::exchange(current, address) != address) {
      text += fmt::format("{}// {:#x}  {}\n", line.substr(0, line.find_first_not_of(' ')), *address,
                          instructionAt(memory, *address));
    }
    text += line + '\n';
  }
  return text;
}

} // namespace gcnspv::cli
