#include "spv/tools/spirv_tools.hpp"

#include "spv/tools/newer_declarations.hpp"

#include <spirv-tools/libspirv.hpp>

namespace gcnspv::spv {
namespace {

spv_target_env environmentOf(std::span<const u32> words) {
  const u32 version = words.size() > 1 ? words[1] : 0;
  if (version >= 0x00010600) {
    return SPV_ENV_VULKAN_1_3;
  }
  return version >= 0x00010400 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_1;
}

/// SPIRV-Tools, with its first complaint kept.
class Tools : public spvtools::SpirvTools {
public:
  explicit Tools(spv_target_env environment) : SpirvTools(environment) {
    SetMessageConsumer([this](spv_message_level_t level, const char* /*source*/,
                              const spv_position_t& position, const char* message) {
      if (level <= SPV_MSG_ERROR && complaint.empty()) {
        complaint = message;
        line = position.line + 1;
        instruction = position.index;
      }
    });
  }

  std::string complaint;
  std::size_t line = 0;
  std::size_t instruction = 0; ///< The validator counts from 1.
};

Error badInput(std::string message) {
  return {.code = ErrorCode::BadInput, .message = std::move(message)};
}

} // namespace

bool hasValidator() {
  return true;
}

Result<void> validate(std::span<const u32> words) {
  const Tools tools(environmentOf(words));
  const NewerDeclarations newer(words);
  if (!tools.Validate(newer.moduleWithout())) {
    return badInput("invalid SPIR-V: " + tools.complaint);
  }
  if (const std::string rule = newer.brokenRule(); !rule.empty()) {
    return badInput("invalid SPIR-V: " + rule);
  }
  return {};
}

std::optional<std::size_t> faultyInstruction(std::span<const u32> words) {
  const Tools tools(environmentOf(words));
  const NewerDeclarations newer(words);
  if (tools.Validate(newer.moduleWithout()) || tools.instruction == 0) {
    return std::nullopt;
  }
  return newer.originalIndex(tools.instruction - 1);
}

Result<std::vector<u32>> assemble(std::string_view text) {
  const Tools tools(SPV_ENV_VULKAN_1_2);
  std::vector<u32> words;
  if (!tools.Assemble(text.data(), text.size(), &words)) {
    return badInput(fmt::format("line {}: {}", tools.line, tools.complaint));
  }
  return words;
}

Result<std::string> disassemble(std::span<const u32> words) {
  const Tools tools(environmentOf(words));
  const NewerDeclarations newer(words);
  std::string text;
  if (!tools.Disassemble(newer.moduleWithStandIns(), &text,
                         SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES)) {
    return badInput(tools.complaint);
  }
  return newer.restoredIn(std::move(text));
}

} // namespace gcnspv::spv
