#include "cli/convert/outputs.hpp"

#include "cli/convert/checksum.hpp"
#include "cli/convert/debug_info.hpp"
#include "cli/convert/glsl.hpp"
#include "cli/convert/pass_record.hpp"
#include "cli/module_checks.hpp"
#include "ir/text.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::cli {
namespace {

/// Returns their description.
Json addModules(Outputs& outputs, const ShaderSource& source, const TranslateOptions& options,
                PassRecord& record) {
  const auto add = [&](std::string_view stage, std::string_view form, std::string contents) {
    outputs.files.push_back({fmt::format(".{}.{}", stage, form), std::move(contents)});
  };
  const auto addModule = [&](std::string_view stage, std::span<const u32> spirv) {
    if (!options.skipValidation) {
      requireValid(spirv);
    }
    add(stage, "spv", std::string(textOf(spirv)));
    if (options.emitsAssembly) {
      add(stage, "spvasm", disassembleWithGuestLines(spirv, source.shaders()[0].memory));
    }
    if (options.emitsGlsl) {
      add(stage, "glsl", toGlsl(spirv));
    }
  };
  const bool needsIr = options.dumpsPasses || options.emitsIr || options.addsDebugInfo;
  std::vector<Translation> stages =
      source.translate(options.forTranslator(), needsIr ? &record : nullptr);
  source.requireDescriptors(stages);
  const StageLink link = source.link(stages);
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const GeneratedStage* edited = link.editOf(stages[i].reflection.stage);
    if (edited != nullptr) {
      stages[i].spirv = edited->spirv;
      stages[i].reflection = edited->reflection;
    }
    const std::string_view stage = stageExtension(stages[i].reflection.stage);
    if (options.addsDebugInfo && edited == nullptr) {
      addModule(stage, writeWithGuestLines(record.modules[i]));
    } else {
      addModule(stage, stages[i].spirv);
    }
    if (options.emitsIr) {
      add(stage, "ir", ir::print(record.modules[i]));
    }
  }
  for (const GeneratedStage& stage : link.between) {
    addModule(stageExtension(stage.reflection.stage), stage.spirv);
  }
  return reflectionOf(source, stages, link.between, options.forTranslator().device);
}

} // namespace

Outputs makeOutputs(const ShaderSource& source, const Hash& fingerprint,
                    const TranslateOptions& options) {
  PassRecord record(options.dumpsPasses);
  Outputs outputs;
  Result<Json> described = guarded([&] { return addModules(outputs, source, options, record); });
  if (!described) {
    outputs = {.error = std::move(described.error())};
  }
  for (PassRecord::Dump& dump : record.dumps) {
    const std::string_view stage = stageExtension(source.shaders()[dump.stage].stage);
    outputs.files.push_back({fmt::format(".{}.{:02}-{}.ir", stage, dump.number, dump.pass),
                             irChecksum.addedTo(std::move(dump.text))});
  }
  if (described) {
    outputs.seal(std::move(*described), fingerprint, !options.skipValidation);
  }
  return outputs;
}

} // namespace gcnspv::cli
