#include "emulator-hooks/vulkan/graphics_state.hpp"

#include "ir/spelling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gcnspv::vulkan {
namespace {

/// It is spelt out only when it is needed.
struct MemberName {
  const char* pattern;
  u32 index = 0;

  std::string text() const { return fmt::format(fmt::runtime(pattern), index); }
};

/// Calls `visit(name, member, its largest value)`.
template <typename State, typename Visit>
void forEachFixed(State& state, Visit visit) {
  for (u32 slot = 0; slot < GCNSPV_VK_COLOR_TARGETS; ++slot) {
    constexpr u32 lastFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA;
    auto& blending = state.blending[slot];
    visit({"blend{}_enable", slot}, blending.blendEnable, 1);
    visit({"blend{}_source_color", slot}, blending.srcColorBlendFactor, lastFactor);
    visit({"blend{}_target_color", slot}, blending.dstColorBlendFactor, lastFactor);
    visit({"blend{}_color_op", slot}, blending.colorBlendOp, VK_BLEND_OP_MAX);
    visit({"blend{}_source_alpha", slot}, blending.srcAlphaBlendFactor, lastFactor);
    visit({"blend{}_target_alpha", slot}, blending.dstAlphaBlendFactor, lastFactor);
    visit({"blend{}_alpha_op", slot}, blending.alphaBlendOp, VK_BLEND_OP_MAX);
    visit({"write_mask{}", slot}, blending.colorWriteMask, 0xf);
    visit({"color_samples{}", slot}, state.color_samples[slot], 16);
  }
#define GCNSPV_VISIT(member, most) visit({#member}, state.member, most)
  GCNSPV_VISIT(logic_op_enable, 1);
  GCNSPV_VISIT(logic_op, VK_LOGIC_OP_SET);
  GCNSPV_VISIT(primitive_restart, 1);
  GCNSPV_VISIT(polygon_mode, VK_POLYGON_MODE_POINT);
  GCNSPV_VISIT(cull_mode, VK_CULL_MODE_FRONT_AND_BACK);
  GCNSPV_VISIT(front_face, VK_FRONT_FACE_CLOCKWISE);
  GCNSPV_VISIT(rasterizer_discard, 1);
  GCNSPV_VISIT(alpha_to_coverage, 1);
  GCNSPV_VISIT(masked_samples, ~0U);
  GCNSPV_VISIT(depth_from_minus_one, 1);
  GCNSPV_VISIT(depth_clamp, 1);
  GCNSPV_VISIT(depth_bias, 1);
  GCNSPV_VISIT(depth_test, 1);
  GCNSPV_VISIT(depth_write, 1);
  GCNSPV_VISIT(depth_compare, VK_COMPARE_OP_ALWAYS);
  GCNSPV_VISIT(depth_bounds_test, 1);
  GCNSPV_VISIT(stencil_test, 1);
  GCNSPV_VISIT(last_provoking_vertex, 1);
  GCNSPV_VISIT(depth_clip, GCNSPV_VK_CLIP_NEVER);
  GCNSPV_VISIT(line_width, 8192);
  GCNSPV_VISIT(min_sample_shading, 1);
  GCNSPV_VISIT(feedback_loops, 7);
  GCNSPV_VISIT(depth_stencil_samples, 16);
  GCNSPV_VISIT(unswapped_targets, 0xff);
#undef GCNSPV_VISIT
  for (u32 face = 0; face < 2; ++face) {
    constexpr u32 lastOp = VK_STENCIL_OP_DECREMENT_AND_WRAP;
    auto& ops = state.stencil[face];
    visit({"stencil{}_fail", face}, ops.fail, lastOp);
    visit({"stencil{}_pass", face}, ops.pass, lastOp);
    visit({"stencil{}_depth_fail", face}, ops.depth_fail, lastOp);
    visit({"stencil{}_compare", face}, ops.compare, VK_COMPARE_OP_ALWAYS);
  }
}

template <typename State, typename Visit>
void forEachDynamic(State& state, Visit visit) {
  constexpr u32 mostPixels = 1 << 16;
  for (u32 index = 0; index < GCNSPV_VK_VIEWPORTS; ++index) {
    auto& viewport = state.viewports[index];
    visit({"viewport{}_x", index}, viewport.x, mostPixels);
    visit({"viewport{}_y", index}, viewport.y, mostPixels);
    visit({"viewport{}_width", index}, viewport.width, mostPixels);
    visit({"viewport{}_height", index}, viewport.height, mostPixels);
    visit({"viewport{}_min_depth", index}, viewport.minDepth, ~0U);
    visit({"viewport{}_max_depth", index}, viewport.maxDepth, ~0U);
    auto& scissor = state.scissors[index];
    visit({"scissor{}_x", index}, scissor.offset.x, mostPixels);
    visit({"scissor{}_y", index}, scissor.offset.y, mostPixels);
    visit({"scissor{}_width", index}, scissor.extent.width, ~0U >> 1);
    visit({"scissor{}_height", index}, scissor.extent.height, ~0U >> 1);
  }
  const auto visitAll = [&](const char* pattern, auto& members) {
    for (u32 index = 0; index < std::size(members); ++index) {
      visit({pattern, index}, members[index], ~0U);
    }
  };
  visitAll("blend_constant{}", state.blend_constants);
  visitAll("depth_bias{}", state.depth_bias);
  visitAll("depth_bound{}", state.depth_bounds);
  visitAll("stencil{}_compare_mask", state.stencil_compare_masks);
  visitAll("stencil{}_write_mask", state.stencil_write_masks);
  visitAll("stencil{}_reference", state.stencil_references);
}

template <typename Member>
double valueOf(const Member& member) {
  if constexpr (std::is_enum_v<Member>) {
    return std::bit_cast<u32>(member);
  } else {
    return member;
  }
}

template <typename Member>
void requireInRange(const MemberName& name, double value, u32 most) {
  constexpr bool isFloat = std::is_floating_point_v<Member>;
  const double least = isFloat ? -static_cast<double>(most) : 0;
  if (std::isnan(value) || value < least || value > most ||
      (!isFloat && value != std::floor(value))) {
    fail(ErrorCode::BadInput, "the state's {} is {}; it must be a {}number from {} to {}",
         name.text(), value, isFloat ? "" : "whole ", least, most);
  }
}

} // namespace

void requireValid(const gcnspv_vk_graphics_state& state) {
  forEachFixed(state, []<typename Member>(MemberName name, const Member& member, u32 most) {
    requireInRange<Member>(name, valueOf(member), most);
  });
  requireInRange<u32>({"viewport_count"}, state.viewport_count, GCNSPV_VK_VIEWPORTS);
  if (state.line_width < 0 || state.min_sample_shading < 0) {
    fail(ErrorCode::BadInput, "the state's {} is negative",
         state.line_width < 0 ? "line_width" : "min_sample_shading");
  }
  if (state.samples > 16 || !std::has_single_bit(std::max(state.samples, 1U))) {
    fail(ErrorCode::BadInput, "the state has {} samples, not 1, 2, 4, 8 or 16", state.samples);
  }
  for (u32 slot = 0; slot <= GCNSPV_VK_DEPTH_SLOT; ++slot) {
    if (const u32 samples = samplesOfTarget(state, slot);
        !std::has_single_bit(samples) || samples > std::max(state.samples, 1U)) {
      fail(ErrorCode::BadInput,
           "target {} has {} samples; that must be a power of two, and at most the state's "
           "`samples`",
           slot, samples);
    }
  }
}

StateValues listValues(const GraphicsState& state) {
  StateValues values;
  const auto list = [&]<typename Member>(MemberName name, const Member& member, u32 most) {
    if (const double value = valueOf(member); value != 0) {
      requireInRange<Member>(name, value, most);
      values.emplace(name.text(), value);
    }
  };
  forEachFixed(state.fixed, list);
  forEachDynamic(state.dynamic, list);
  return values;
}

GraphicsState stateWith(const StateValues& values) {
  GraphicsState state;
  std::vector<std::string> names;
  const auto set = [&]<typename Member>(MemberName name, Member& member, u32 most) {
    if (const auto given = values.find(names.emplace_back(name.text())); given != values.end()) {
      requireInRange<Member>(name, given->second, most);
      using Number = std::conditional_t<std::is_enum_v<Member>, u32, Member>;
      member = static_cast<Member>(static_cast<Number>(given->second));
    }
  };
  forEachFixed(state.fixed, set);
  forEachDynamic(state.dynamic, set);
  for (const auto& [name, value] : values) {
    if (std::ranges::find(names, name) == names.end()) {
      const std::vector<std::string_view> known(names.begin(), names.end());
      fail(ErrorCode::BadInput, "a draw's state has no \"{}\"; give a name such as {}", name,
           likelyMeant(name, known).value_or("depth_test"));
    }
  }
  return state;
}

} // namespace gcnspv::vulkan
