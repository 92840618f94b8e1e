#include "cli/commands.hpp"
#include "cli/descriptor_text.hpp"
#include "cli/reflection_json.hpp"
#include "cli/requirements.hpp"
#include "cli/shader_inputs.hpp"
#include "cli/text.hpp"
#include "emulator-hooks/cases/register_names.hpp"
#include "gcn/isa/descriptor_validity.hpp"

#include <fmt/ranges.h>

namespace gcnspv::cli {
namespace {

/// Lines of a title and a text. A title that repeats is left out.
class InfoTable {
public:
  template <typename... Args>
  void row(std::string_view title, fmt::format_string<Args...> format, Args&&... args) {
    printOutput("{:<13}{}\n", std::exchange(last_, title) == title ? "" : title,
                fmt::format(format, std::forward<Args>(args)...));
  }

private:
  std::string_view last_;
};

std::string slotContent(const gcn::UsageSlot& slot) {
  using enum gcn::UsageKind;
  switch (slot.kind) {
  case Resource:
  case WritableResource:
    return fmt::format("{}{} {}", slot.kind == Resource ? "" : "writable ",
                       slot.isTexture() ? "texture" : "buffer", slot.apiSlot);
  case Sampler:
    return fmt::format("sampler {}", slot.apiSlot);
  case ConstantBuffer:
    return fmt::format("constant buffer {}", slot.apiSlot);
  case VertexBuffer:
    return fmt::format("vertex buffer {}", slot.apiSlot);
  case ResourceTableRoot:
    return "root of the resource table";
  case FetchShader:
    return "address of the fetch shader";
  case ResourceTable:
  case IndirectResourceTable:
    return "address of a table of resources";
  case SamplerTable:
    return "address of a table of samplers";
  case ConstantBufferTable:
    return "address of a table of constant buffers";
  case VertexBufferTable:
    return "address of a table of vertex buffers";
  case WritableResourceTable:
    return "address of a table of writable resources";
  case ExtendedUserData:
    return "address of further user data";
  default:
    return fmt::format("kind {:#04x}", indexOf(slot.kind));
  }
}

void showFile(InfoTable& table, const gcn::ShaderFile& file) {
  constexpr std::array formats{".sb container", "Piglet binary", "fpPS4 dump", "code with a footer",
                               "bare code"};
  table.row("format", "{}", formats[indexOf(file.format)]);
  table.row("code", "{} bytes", file.code().size_bytes());
  if (file.hash != 0) {
    table.row("hash", "{:#018x}", file.hash);
  }
  for (const gcn::UsageSlot& slot : file.usageSlots) {
    const u32 first = slot.firstDword;
    table.row("slots", "{:<14}{}",
              first < gcn::userDataCount ? fmt::format("s{}", first)
                                         : fmt::format("further + {}", first - gcn::userDataCount),
              slotContent(slot));
  }
  for (const gcn::Varying& varying : file.varyings) {
    table.row(file.stage == gcn::Stage::Pixel ? "attributes" : "parameters", "{}: semantic {}{}{}",
              varying.index, varying.semantic, varying.name.empty() ? "" : ", ",
              oneLine(varying.name));
  }
}

void showRegisters(InfoTable& table, const gcn::Registers& registers) {
  for (const auto& [name, value] : listRegisters(registers)) {
    table.row("registers", "{:<28}{:#010x}", name, value);
  }
}

void showResource(InfoTable& table, const std::string& what, const DescriptorText::Lines& fields) {
  table.row("resources", "{}", what);
  for (const std::string& line : fields) {
    table.row("resources", "  {}", line);
  }
}

void showUnboundResources(InfoTable& table, const ResourcePlan& plan, const DescriptorText& text) {
  for (const ResourcePlan::VertexBuffer& buffer : plan.vertexBuffers) {
    showResource(table, "vertex buffer, from " + describeDescriptor(plan, buffer.words),
                 text.ofBuffer(buffer.words));
  }
  for (const auto& words : plan.pagedBuffers) {
    showResource(table, "buffer in the page table, from " + describeDescriptor(plan, words),
                 text.ofBuffer(words));
  }
  for (const auto& entry : plan.invalid) {
    using enum gcn::DescriptorType;
    const auto type = static_cast<gcn::DescriptorType>(plan.steps[indexOf(entry[0])].inputs[0]);
    const auto words = std::span(entry).subspan(1, type == Texture ? 8 : 4);
    showResource(table, "invalid, from " + describeDescriptor(plan, words),
                 type == Buffer    ? text.ofBuffer(words)
                 : type == Texture ? text.ofTexture(words)
                                   : text.ofSampler(words));
  }
}

void showResources(InfoTable& table, const Translation& stage, const gcn::Shader& shader) {
  const Reflection& reflection = stage.reflection;
  const DescriptorText text(stage.plan, shader);
  const auto show = [&](u32 binding, const std::string& what,
                        const DescriptorText::Lines& fields = {}) {
    showResource(table,
                 fmt::format("set {} binding {}: {}", reflection.descriptorSet, binding, what),
                 fields);
  };
  for (std::size_t i = 0; i < reflection.buffers.size(); ++i) {
    const BufferBinding& buffer = reflection.buffers[i];
    show(buffer.binding,
         fmt::format("buffer, {}, from {}",
                     !buffer.written ? "read"
                     : buffer.read   ? "read and written"
                                     : "written",
                     describeDescriptor(stage.plan, stage.plan.buffers[i].words)),
         text.ofBuffer(stage.plan.buffers[i].words));
  }
  for (std::size_t i = 0; i < reflection.images.size(); ++i) {
    const ImageBinding& image = reflection.images[i];
    show(image.binding,
         fmt::format("{} image, {}{}{}, from {}", image.storage ? "storage" : "sampled",
                     image.cube ? "cube" : fmt::format("{}D", indexOf(image.dimension) + 1),
                     image.arrayed ? " array" : "", image.multisampled ? " multisampled" : "",
                     describeDescriptor(stage.plan, stage.plan.images[i])),
         text.ofTexture(stage.plan.images[i]));
  }
  for (std::size_t i = 0; i < reflection.samplers.size(); ++i) {
    show(reflection.samplers[i].binding,
         "sampler, from " + describeDescriptor(stage.plan, stage.plan.samplers[i]),
         text.ofSampler(stage.plan.samplers[i]));
  }
  for (const ResourcePlan::Buffer& buffer :
       std::span(stage.plan.buffers).subspan(reflection.buffers.size())) {
    showResource(table, "stream-out buffer, from " + describeDescriptor(stage.plan, buffer.words),
                 text.ofBuffer(buffer.words));
  }
  showUnboundResources(table, stage.plan, text);
  const auto& lds = reflection.ldsBuffer;
  for (const auto& [binding, what] :
       {std::pair{reflection.pageTableBinding, "the page table"},
        {reflection.gdsBinding, "GDS"},
        {reflection.workgroupCountsBinding, "the counts of workgroups"},
        {lds ? std::optional(lds->binding) : std::nullopt, "LDS"},
        {reflection.parameterBinding, "the parameters"}}) {
    if (binding) {
      show(*binding, what);
    }
  }
  if (reflection.parameterWords != 0 && !reflection.parameterBinding) {
    table.row("resources", "{} bytes of push constants", 4 * reflection.parameterWords);
  }
}

void showLocations(InfoTable& table, std::string_view title, u32 mask) {
  if (mask != 0) {
    table.row(title, "locations {}", fmt::join(locationsIn(mask), ", "));
  }
}

void showRequirements(InfoTable& table, const Translation& stage, const DeviceProfile& profile) {
  table.row("subgroup", "{} invocations", profile.subgroupSize);
  const Requirements requirements(stage, profile);
  for (const std::string_view feature : requirements.features) {
    table.row("features", "{}", feature);
  }
  for (const std::string_view control : requirements.floatControls) {
    table.row("floats", "{}", control);
  }
}

void showTranslation(InfoTable& table, const ShaderSource& source, const Translation& stage,
                     std::span<const gcn::Shader> shaders, const DeviceProfile& profile) {
  const Reflection& reflection = stage.reflection;
  table.row("translation", "{} instructions to {} bytes of SPIR-V", reflection.guestInstructions,
            std::span(stage.spirv).size_bytes());
  table.row("wave model", "{}: {}", waveModelNames[indexOf(reflection.waveModel)],
            reflection.waveModelReason);
  if (reflection.stage == gcn::Stage::Compute) {
    table.row("workgroup", "{} invocations", fmt::join(reflection.workgroupSize, " by "));
  }
  for (const VertexAttribute& attribute : reflection.vertexAttributes) {
    table.row("inputs", "location {}: {} components of semantic {}{}", attribute.location,
              attribute.components, attribute.semantic,
              attribute.instancesPerStep != 0 ? ", by instance" : "");
  }
  showLocations(table, "inputs", reflection.inputLocations);
  showLocations(table, "outputs", reflection.outputLocations);
  showResources(table, stage, *std::ranges::find(shaders, reflection.stage, &gcn::Shader::stage));
  showRequirements(table, stage, profile);
  for (const std::string_view assumption : source.assumptions(stage)) {
    table.row("assumptions", "{}", assumption);
  }
}

/// What the file states comes first, so that it is seen even if the shader does not translate.
void showAll(const Input& input, const InfoOptions& options) {
  InfoTable table;
  if (input.part) {
    table.row("shader", "at byte {:#x}", input.part->offset);
  }
  if (namesCase(input.path)) {
    table.row("format", "case");
  } else {
    const ShaderBytes loaded(input, options.hints);
    const gcn::ShaderFile file = orThrow(gcn::parseShaderFile(loaded.bytes()));
    showFile(table, file);
  }
  const ShaderSource source(input, options.hints);
  const std::vector<gcn::Shader> shaders = source.shaders();
  const auto showStage = [&](gcn::Stage stage) {
    table.row("stage", "{}", gcn::stageNames[indexOf(stage)]);
  };
  if (shaders.size() == 1) {
    showStage(shaders[0].stage);
  }
  showRegisters(table, shaders[0].registers);
  const DeviceProfile profile = options.target.profile();
  for (const Translation& stage : source.translate({profile})) {
    if (shaders.size() > 1) {
      printOutput("\n");
      showStage(stage.reflection.stage);
    }
    showTranslation(table, source, stage, shaders, profile);
  }
}

} // namespace

ExitStatus infoCommand(const InfoOptions& options) {
  bool isFirst = true;
  return attemptEach(shadersOfFile(options.path, options.scans), [&](const Input& input) {
    writeOutput(std::exchange(isFirst, false) ? "" : "\n");
    showAll(input, options);
  });
}

} // namespace gcnspv::cli
