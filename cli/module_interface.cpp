#include "cli/module_interface.hpp"

#include "cli/cross_compiler.hpp"

#include <fmt/ranges.h>

namespace gcnspv::cli {
namespace {

std::optional<gcn::Stage> stageOfModel(SpvExecutionModel model) {
  using enum gcn::Stage;
  constexpr gcn::Stage stages[] = {Vertex, Hull, Domain, Geometry, Pixel, Compute};
  return static_cast<u32>(model) < std::size(stages) ? std::optional(stages[model]) : std::nullopt;
}

constexpr std::pair<spvc_resource_type, std::string_view> descriptorKinds[] = {
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, "uniform buffer"},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, "storage buffer"},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, "input attachment"},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, "storage image"},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, "combined image and sampler"},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, "sampled image"},
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, "sampler"}};

} // namespace

ModuleInterface::ModuleInterface(std::span<const u32> spirv) {
  const CrossCompiler cross(spirv, SPVC_BACKEND_NONE);
  const spvc_entry_point* entries = nullptr;
  std::size_t count = 0;
  cross.check(spvc_compiler_get_entry_points(cross.compiler, &entries, &count));
  if (count == 1 && std::string_view(entries->name) == "main") {
    stage = stageOfModel(entries->execution_model);
  }
  for (u32 axis = 0; axis < 3 && stage == gcn::Stage::Compute; ++axis) {
    workgroupSize[axis] = spvc_compiler_get_execution_mode_argument_by_index(
        cross.compiler, SpvExecutionModeLocalSize, axis);
  }
  spvc_resources resources = nullptr;
  cross.check(spvc_compiler_create_shader_resources(cross.compiler, &resources));
  const auto listOf = [&](spvc_resource_type type) {
    const spvc_reflected_resource* list = nullptr;
    cross.check(spvc_resources_get_resource_list_for_type(resources, type, &list, &count));
    return std::span(list, count);
  };
  for (const auto& [type, kind] : descriptorKinds) {
    for (const spvc_reflected_resource& each : listOf(type)) {
      const auto decoration = [&](SpvDecoration which) {
        return spvc_compiler_get_decoration(cross.compiler, each.id, which);
      };
      const spvc_type held = spvc_compiler_get_type_handle(cross.compiler, each.base_type_id);
      const spvc_basetype base = spvc_type_get_basetype(held);
      const bool isTexels = (base == SPVC_BASETYPE_IMAGE || base == SPVC_BASETYPE_SAMPLED_IMAGE) &&
                            spvc_type_get_image_dimension(held) == SpvDimBuffer;
      bindings[{decoration(SpvDecorationDescriptorSet), decoration(SpvDecorationBinding)}] =
          isTexels ? "texel buffer" : kind;
    }
  }
  for (const spvc_reflected_resource& input : listOf(SPVC_RESOURCE_TYPE_STAGE_INPUT)) {
    inputs.insert(spvc_compiler_get_decoration(cross.compiler, input.id, SpvDecorationLocation));
  }
  for (const spvc_reflected_resource& block : listOf(SPVC_RESOURCE_TYPE_PUSH_CONSTANT)) {
    std::size_t bytes = 0;
    cross.check(spvc_compiler_get_declared_struct_size(
        cross.compiler, spvc_compiler_get_type_handle(cross.compiler, block.base_type_id), &bytes));
    pushConstantBytes = static_cast<u32>(bytes);
  }
}

std::optional<std::string> ModuleInterface::lackIn(const ModuleInterface& other) const {
  for (const auto& [place, kind] : bindings) {
    const auto found = other.bindings.find(place);
    if (found == other.bindings.end() || found->second != kind) {
      return fmt::format("it has a {} at set {}, binding {}, where the translation has {}{}", kind,
                         place.first, place.second,
                         found == other.bindings.end() ? "nothing" : "a ",
                         found == other.bindings.end() ? "" : found->second);
    }
  }
  for (const u32 location : inputs) {
    if (!other.inputs.contains(location)) {
      return fmt::format("it has an input at location {}, and the translation has none", location);
    }
  }
  if (pushConstantBytes > other.pushConstantBytes) {
    return fmt::format("its push constants end at byte {}, and the translation's at {}",
                       pushConstantBytes, other.pushConstantBytes);
  }
  if (workgroupSize != other.workgroupSize) {
    return fmt::format("its workgroup is {}, and the translation's {}",
                       fmt::join(workgroupSize, "x"), fmt::join(other.workgroupSize, "x"));
  }
  return std::nullopt;
}

} // namespace gcnspv::cli
