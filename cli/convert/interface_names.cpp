#include "cli/convert/interface_names.hpp"

#include "cli/reflection_json.hpp"

#include <gcnspv/gcnspv.h>

namespace gcnspv::cli {
namespace {

/// Any bytes as an identifier, or `plain` if they hold nothing of one. Rather than list GLSL's
/// words, it relies on their forms: few have an underscore, and none ends in `_plain`.
std::string identifierFor(std::string_view declared, const std::string& plain) {
  constexpr std::size_t longest = 64;
  std::string name;
  for (const char letter : declared.substr(0, longest)) {
    const bool isKept = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                        (letter >= '0' && letter <= '9');
    if (isKept || (!name.empty() && name.back() != '_')) {
      name += isKept ? letter : '_';
    }
  }
  if (name.ends_with('_')) {
    name.pop_back();
  }
  if (name.empty()) {
    return plain;
  }
  if (name[0] <= '9' || name.starts_with("gl_") || name.starts_with("GL_") ||
      name.starts_with("spv") || name.starts_with("spirv_") || name.starts_with("SPIRV_")) {
    return plain + "_" + name;
  }
  const bool mayBeReserved = name.find('_') == std::string::npos || name.ends_with("_t") ||
                             name == "atomic_uint" || name == "row_major";
  return mayBeReserved ? name + "_" + plain : name;
}

template <typename Key>
std::string declaredOr(const std::map<Key, std::string>& names, const Key& key,
                       const std::string& plain) {
  const auto found = names.find(key);
  return found != names.end() ? identifierFor(found->second, plain) : plain;
}

/// The way to a descriptor: a user SGPR, and the offset of each load that follows.
struct DescriptorPath {
  std::optional<u32> sgpr;
  std::vector<u32> offsets;
};

DescriptorPath pathTo(const ResourcePlan& plan, ResourcePlan::Node firstWord) {
  DescriptorPath path;
  const ResourcePlan::Operation* step = &plan.steps[indexOf(firstWord)];
  for (; ResourcePlan::inputCount(step->op) != 0; step = &plan.steps[step->inputs[0]]) {
    if (step->op == ir::Op::ScalarLoad) {
      path.offsets.insert(path.offsets.begin(), step->inputs[1]);
    }
  }
  if (step->op == ir::Op::UserData) {
    path.sgpr = step->inputs[0];
  }
  return path;
}

const gcn::UsageSlot* slotOf(const gcn::ShaderFile& file, const DescriptorPath& path) {
  const auto at = [&](u32 dword) {
    const auto found = std::ranges::find(file.usageSlots, dword, &gcn::UsageSlot::firstDword);
    return found != file.usageSlots.end() ? &*found : nullptr;
  };
  const gcn::UsageSlot* first = path.sgpr ? at(*path.sgpr) : nullptr;
  if (first == nullptr || path.offsets.empty()) {
    return first;
  }
  const bool isExtended = first->kind == gcn::UsageKind::ExtendedUserData;
  return isExtended && path.offsets.size() == 1 ? at(gcn::userDataCount + path.offsets[0] / 4)
                                                : nullptr;
}

class InterfaceNamer {
public:
  InterfaceNamer(const Translation& stage, const gcn::ShaderFile* file)
      : reflection_(stage.reflection), plan_(stage.plan), file_(file),
        declared_(file != nullptr ? gcn::declaredNames(*file) : gcn::DeclaredNames{}) {}

  InterfaceNames run(const gcn::Registers& registers) {
    for (std::size_t i = 0; i < reflection_.buffers.size(); ++i) {
      addResource(reflection_.buffers[i].binding, "buffer", plan_.buffers[i].words);
    }
    for (std::size_t i = 0; i < reflection_.images.size(); ++i) {
      const ImageBinding& image = reflection_.images[i];
      addResource(image.binding, image.storage ? "image" : "texture", plan_.images[i]);
    }
    for (std::size_t i = 0; i < reflection_.samplers.size(); ++i) {
      addResource(reflection_.samplers[i].binding, "sampler", plan_.samplers[i]);
    }
    addParameters();
    addOwnResources();
    reflection_.stage == gcn::Stage::Pixel ? addPixelLocations(registers) : addVertexLocations();
    return std::move(names_);
  }

private:
  void addResource(u32 binding, std::string_view kind, std::span<const ResourcePlan::Node> words) {
    const auto [entry, isNew] = names_.resources.try_emplace({reflection_.descriptorSet, binding});
    if (!isNew) {
      return; // An array goes by its first element.
    }
    InterfaceNames::Resource& resource = entry->second;
    resource.descriptor = describeDescriptor(plan_, words);
    const DescriptorPath path = pathTo(plan_, words[0]);
    const gcn::UsageSlot* slot = file_ != nullptr ? slotOf(*file_, path) : nullptr;
    if (slot != nullptr && slot->kind <= gcn::UsageKind::WritableResource) {
      const std::array prefixes = {kind == "buffer" ? "buf" : "tex", "samp", "cb", "vb", "rw"};
      resource.name = declaredOr(declared_.resources, {slot->kind, slot->apiSlot},
                                 fmt::format("{}{}", prefixes[indexOf(slot->kind)], slot->apiSlot));
      if (slot->kind == gcn::UsageKind::ConstantBuffer) {
        addConstants(resource, slot->apiSlot);
      }
    } else if (path.sgpr && path.offsets.size() <= 4) {
      resource.name = fmt::format("{}_s{}", kind, *path.sgpr);
      for (const u32 offset : path.offsets) {
        resource.name += fmt::format("_{:x}", offset);
      }
    } else {
      resource.name = fmt::format("{}_binding{}", kind, binding);
    }
  }

  void addConstants(InterfaceNames::Resource& buffer, u32 apiSlot) {
    for (const auto& [offset, constant] : declared_.constants[apiSlot]) {
      for (u32 i = 0; i < constant.components; ++i) {
        const std::string component = constant.components > 1 ? std::string{'.', "xyzw"[i]} : "";
        buffer.words[offset + 4 * i] = identifierFor(
            constant.name + component, fmt::format("cb{}_{:x}", apiSlot, offset + 4 * i));
      }
    }
  }

  void addParameters() {
    names_.parameters.name = "parameters";
    u32 offset = 0;
    for (const ResourcePlan::Node node : plan_.parameters) {
      const std::string& value = names_.parameterValues.emplace_back(describeValue(plan_, node));
      if (plan_.steps[indexOf(node)].op == ir::Op::UserData) {
        names_.parameters.words[offset] = value;
      }
      offset += 4;
    }
    if (const auto binding = reflection_.parameterBinding) {
      names_.resources[{reflection_.descriptorSet, *binding}] = names_.parameters;
    }
  }

  void addOwnResources() {
    const auto& lds = reflection_.ldsBuffer;
    for (const auto& [binding, name] :
         {std::pair{reflection_.pageTableBinding, "page_table"},
          {reflection_.pageReportBinding, "page_report"},
          {reflection_.gdsBinding, "gds"},
          {reflection_.workgroupCountsBinding, "workgroup_counts"},
          {lds ? std::optional(lds->binding) : std::nullopt, "lds"}}) {
      if (binding) {
        names_.resources[{reflection_.descriptorSet, *binding}].name = name;
      }
    }
    if (const auto set = reflection_.heapSet) {
      for (const auto& [binding, name] : {std::pair{GCNSPV_HEAP_DIRECTORY, "heap_directory"},
                                          {GCNSPV_HEAP_REPORT, "heap_report"},
                                          {GCNSPV_HEAP_IMAGES, "heap_textures"},
                                          {GCNSPV_HEAP_STORAGE_IMAGES, "heap_images"},
                                          {GCNSPV_HEAP_SAMPLERS, "heap_samplers"}}) {
        names_.resources[{*set, binding}].name = name;
      }
    }
  }

  void addPixelLocations(const gcn::Registers& registers) {
    for (u32 i = 0; i < registers.spiPsInputCntl.size(); ++i) {
      if (const u32 control = registers.spiPsInputCntl[i];
          gcn::ps_input_cntl::useDefault.of(control) == 0) {
        names_.inputs.emplace(gcn::ps_input_cntl::parameter.of(control),
                              declaredOr(declared_.varyings, i, fmt::format("attr{}", i)));
      }
    }
    for (const u32 target : locationsIn(0xff)) {
      names_.outputs[target] = fmt::format("mrt{}", target);
    }
  }

  void addVertexLocations() {
    for (const VertexAttribute& attribute : reflection_.vertexAttributes) {
      names_.inputs[attribute.location] = declaredOr(declared_.vertexInputs, attribute.semantic,
                                                     fmt::format("in{}", attribute.location));
    }
    for (const u32 location : locationsIn(reflection_.outputLocations)) {
      if (location >= reflection_.primitives.ringOutputEnd) {
        names_.outputs[location] =
            declaredOr(declared_.varyings, location, fmt::format("param{}", location));
      }
    }
  }

  const Reflection& reflection_;
  const ResourcePlan& plan_;
  const gcn::ShaderFile* file_;
  gcn::DeclaredNames declared_;
  InterfaceNames names_;
};

} // namespace

InterfaceNames interfaceNames(const Translation& stage, const gcn::Shader& shader,
                              const gcn::ShaderFile* file) {
  return InterfaceNamer(stage, file).run(shader.registers);
}

} // namespace gcnspv::cli
