#pragma once

#include "emulator-hooks/vulkan/capabilities.hpp"
#include "transform/reflection.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::vulkan {

/// Calls `visit(opcode, operands)` for each instruction in front of the first function, and returns
/// the rest.
std::span<const u32> forEachDeclaration(std::span<const u32> spirv, auto visit) {
  constexpr std::size_t headerWords = 5;
  for (std::size_t i = headerWords; i < spirv.size();) {
    const u32 opcode = spirv[i] & SpvOpCodeMask;
    const u32 words = spirv[i] >> SpvWordCountShift;
    if (opcode == SpvOpFunction || words == 0 || words > spirv.size() - i) {
      return spirv.subspan(i);
    }
    visit(opcode, spirv.subspan(i + 1, words - 1));
    i += words;
  }
  return {};
}

/// Something that a module asks of a device.
struct Need {
  /// Vulkan's name for the feature, the extension, the subgroup operations or the float control.
  std::string_view name;
  bool (*isMet)(const Capabilities& device, VkShaderStageFlagBits stage);
};

/// Each need is listed once.
struct ModuleNeeds {
  std::vector<Need> features;
  std::vector<Need> floatControls;
};

/// By the module's capabilities, execution modes and decorations.
ModuleNeeds needsOf(std::span<const u32> spirv);

/// The feature without which the stage may not write to memory, if it does and there is one.
std::optional<Need> needForWrites(const Reflection& stage);

/// Throws MissingFeature if the device lacks one of the module's needs, or it streams out past a
/// limit.
void requireForModule(const Capabilities& device, std::span<const u32> spirv,
                      VkShaderStageFlagBits stage);

} // namespace gcnspv::vulkan
