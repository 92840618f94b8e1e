#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/vulkan/calls.hpp"

namespace gcnspv::vulkan {

/// A draw's state as the API has it, and as a case names it.
struct GraphicsState {
  gcnspv_vk_graphics_state fixed{.size = sizeof fixed};
  gcnspv_vk_dynamic_state dynamic{.size = sizeof dynamic};
};

/// Throws a Failure that names a member which is out of its range.
void requireValid(const gcnspv_vk_graphics_state& state);

/// The members that are not zero, but for formats and counts, which a Draw has keys for.
StateValues listValues(const GraphicsState& state);
/// Throws a Failure for an unknown name, or a value that its member cannot have.
GraphicsState stateWith(const StateValues& values);

/// Unused ones before the last included.
inline u32 colorSlotsOf(const gcnspv_vk_graphics_state& state) {
  u32 count = GCNSPV_VK_COLOR_TARGETS;
  while (count > 0 && state.color_formats[count - 1] == VK_FORMAT_UNDEFINED) {
    --count;
  }
  return count;
}

/// Takes GCNSPV_VK_DEPTH_SLOT too.
inline u32 samplesOfTarget(const gcnspv_vk_graphics_state& state, u32 slot) {
  const u32 own =
      slot == GCNSPV_VK_DEPTH_SLOT ? state.depth_stencil_samples : state.color_samples[slot];
  return own != 0 ? own : std::max(state.samples, 1U);
}

inline bool usesSecondSource(const VkPipelineColorBlendAttachmentState& blending) {
  return std::max({blending.srcColorBlendFactor, blending.dstColorBlendFactor,
                   blending.srcAlphaBlendFactor, blending.dstAlphaBlendFactor}) >=
         VK_BLEND_FACTOR_SRC1_COLOR;
}

inline float lineWidthOf(const gcnspv_vk_graphics_state& state) {
  return state.line_width != 0 ? state.line_width : 1;
}

inline VkBool32 clipsDepth(const gcnspv_vk_graphics_state& state) {
  return VkBool32{state.depth_clip == GCNSPV_VK_CLIP_UNLESS_CLAMPED
                      ? state.depth_clamp == 0
                      : state.depth_clip == GCNSPV_VK_CLIP_ALWAYS};
}

inline VkProvokingVertexModeEXT provokingModeOf(const gcnspv_vk_graphics_state& state) {
  return state.last_provoking_vertex != 0 ? VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT
                                          : VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT;
}

} // namespace gcnspv::vulkan
