#include "emulator-hooks/vulkan/libraries.hpp"

namespace gcnspv::vulkan {
namespace {

using Part = PipelineRecipe::Part;

/// The libraries of a pipeline must agree on these, whichever parameters their shaders have.
std::vector<VkPushConstantRange> allPushConstants(std::span<const BindingLayout> layouts) {
  std::vector<VkPushConstantRange> ranges;
  for (u32 stage = 0; stage < layouts.size(); ++stage) {
    const u32 bytes = layouts[stage].pushConstantBytes / 4 * 4;
    if (gcn::Stage(stage) != gcn::Stage::Compute && bytes != 0) {
      ranges.push_back({stageBitOf(gcn::Stage(stage)), layouts[stage].pushConstantOffset, bytes});
    }
  }
  return ranges;
}

/// What either library takes of the state: a render pass needs the targets.
gcnspv_vk_graphics_state sharedStateOf(const PipelineRecipe& recipe) {
  const gcnspv_vk_graphics_state& given = recipe.draw.state;
  gcnspv_vk_graphics_state state = {
      .size = sizeof state, .samples = 1, .feedback_loops = given.feedback_loops};
  std::ranges::copy(given.host_state, state.host_state);
  if ((recipe.state.flags & GCNSPV_VK_DYNAMIC_RENDERING) == 0) {
    std::ranges::copy(given.color_formats, state.color_formats);
    std::ranges::copy(given.color_samples, state.color_samples);
    state.depth_stencil_format = given.depth_stencil_format;
    state.depth_stencil_samples = given.depth_stencil_samples;
    state.samples = given.samples;
  }
  return state;
}

PipelineRecipe libraryOf(const PipelineRecipe& linked, Part part) {
  PipelineRecipe library{.stages = linked.stages,
                         .bindings = linked.bindings,
                         .pushConstants = linked.pushConstants,
                         .state = linked.state};
  const auto isOfOtherPart = [&](const auto& each) {
    return (each.stage == VK_SHADER_STAGE_FRAGMENT_BIT) != (part == Part::Pixels);
  };
  std::erase_if(library.stages, isOfOtherPart);
  if (linked.state.pixelSet != noSet) {
    std::erase_if(library.bindings, isOfOtherPart);
  }
  library.state.part = part;
  using namespace dynamic_group;
  library.draw.dynamic = linked.draw.dynamic & ~(Blending | LogicOp);
  library.draw.state = sharedStateOf(linked);
  return library;
}

} // namespace

bool linksFast(const Capabilities& device) {
  // A driver for CPUs compiles as it draws, and would do so twice.
  return device.libraries.graphicsPipelineLibrary != 0 &&
         device.libraryLimits.graphicsPipelineLibraryFastLinking != 0 &&
         device.properties.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

bool canBeSplit(const PipelineRecipe& whole) {
  return !whole.swapped && whole.state.heapSet == noSet && whole.draw.state.rasterizer_discard == 0;
}

std::optional<LibraryRecipes> splitIntoLibraries(const PipelineRecipe& whole,
                                                 std::span<const BindingLayout> layouts) {
  if (!canBeSplit(whole)) {
    return std::nullopt;
  }
  const gcnspv_vk_graphics_state& given = whole.draw.state;
  PipelineRecipe linked = whole;
  linked.state.part = Part::Linked;
  linked.pushConstants = allPushConstants(layouts);
  // If the stages share a set, each library needs the bindings of the other too.
  const u32 pixelSet = layouts[indexOf(gcn::Stage::Pixel)].descriptorSet;
  const bool sharesSet = std::ranges::any_of(whole.stages, [&](const PipelineRecipe::Stage& each) {
    return each.stage != VK_SHADER_STAGE_FRAGMENT_BIT && each.set == pixelSet;
  });
  linked.state.pixelSet = sharesSet ? noSet : pixelSet;

  PipelineRecipe before = libraryOf(linked, Part::BeforeRasterizer);
  before.draw.topology = whole.draw.topology;
  PipelineRecipe pixels = libraryOf(linked, Part::Pixels);
  pixels.state.patchPoints = 0;
#define GCNSPV_KEEP(library, member) (library).draw.state.member = given.member
  GCNSPV_KEEP(before, viewport_count);
  GCNSPV_KEEP(before, polygon_mode);
  GCNSPV_KEEP(before, cull_mode);
  GCNSPV_KEEP(before, front_face);
  GCNSPV_KEEP(before, depth_from_minus_one);
  GCNSPV_KEEP(before, depth_clamp);
  GCNSPV_KEEP(before, depth_clip);
  GCNSPV_KEEP(before, depth_bias);
  GCNSPV_KEEP(before, last_provoking_vertex);
  GCNSPV_KEEP(before, line_width);
  GCNSPV_KEEP(pixels, samples);
  GCNSPV_KEEP(pixels, min_sample_shading);
  GCNSPV_KEEP(pixels, masked_samples);
  GCNSPV_KEEP(pixels, alpha_to_coverage);
  GCNSPV_KEEP(pixels, depth_stencil_format);
  GCNSPV_KEEP(pixels, depth_test);
  GCNSPV_KEEP(pixels, depth_write);
  GCNSPV_KEEP(pixels, depth_compare);
  GCNSPV_KEEP(pixels, depth_bounds_test);
  GCNSPV_KEEP(pixels, stencil_test);
  GCNSPV_KEEP(pixels, stencil[0]);
  GCNSPV_KEEP(pixels, stencil[1]);
#undef GCNSPV_KEEP
  linked.stages.clear();
  return LibraryRecipes{std::move(before), std::move(pixels), std::move(linked)};
}

} // namespace gcnspv::vulkan
