#include "emulator-hooks/vulkan/module_bindings.hpp"

#include "emulator-hooks/vulkan/module_needs.hpp"

#include <algorithm>
#include <map>

namespace gcnspv::vulkan {
namespace {

/// What the declarations say of a type or a variable.
struct Declared {
  std::optional<VkDescriptorType> type;
  std::optional<u32> binding;
  u32 set = 0;
};

VkDescriptorType imageDescriptorType(u32 dimension, u32 sampled) {
  const bool isStorage = sampled == 2;
  if (dimension == SpvDimBuffer) {
    return isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                     : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  }
  return isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

void noteDeclaration(std::map<u32, Declared>& all, u32 opcode, std::span<const u32> operands) {
  const auto at = [&](std::size_t index) { return index < operands.size() ? operands[index] : 0; };
  Declared& first = all[at(0)];
  if (opcode == SpvOpDecorate && at(1) == SpvDecorationBinding) {
    first.binding = at(2);
  } else if (opcode == SpvOpDecorate && at(1) == SpvDecorationDescriptorSet) {
    first.set = at(2);
  } else if (opcode == SpvOpDecorate && at(1) == SpvDecorationBufferBlock) {
    first.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  } else if (opcode == SpvOpTypeSampler) {
    first.type = VK_DESCRIPTOR_TYPE_SAMPLER;
  } else if (opcode == SpvOpTypeSampledImage) {
    first.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  } else if (opcode == SpvOpTypeImage) {
    first.type = imageDescriptorType(at(2), at(6));
  } else if (opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray) {
    first.type = all[at(1)].type;
  } else if (opcode == SpvOpTypePointer) {
    first.type =
        at(1) == SpvStorageClassStorageBuffer ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : all[at(2)].type;
  } else if (opcode == SpvOpVariable) {
    all[at(1)].type = first.type.value_or(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
  }
}

} // namespace

void requireBindingsOf(const PipelineRecipe::Stage& stage, const PipelineRecipe& recipe) {
  std::map<u32, Declared> all;
  const std::span<const u32> code =
      forEachDeclaration(stage.spirv, [&](u32 opcode, std::span<const u32> operands) {
        noteDeclaration(all, opcode, operands);
      });
  for (const auto& [id, declared] : all) {
    const auto fits = [&wanted = declared, &stage](const PipelineRecipe::Binding& offered) {
      return offered.stage == stage.stage && offered.set == wanted.set &&
             offered.binding == wanted.binding && offered.type == wanted.type;
    };
    if (declared.binding && declared.set != recipe.state.heapSet &&
        std::ranges::none_of(recipe.bindings, fits) && std::ranges::count(code, id) != 0) {
      fail(ErrorCode::BadInput,
           "the replacement uses binding {} of set {}, where the shader has another kind of "
           "descriptor or none; make it anew from this shader's module",
           *declared.binding, declared.set);
    }
  }
}

} // namespace gcnspv::vulkan
