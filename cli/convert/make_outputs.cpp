#include "cli/convert/outputs.hpp"

#include "cli/convert/checksum.hpp"
#include "cli/convert/debug_info.hpp"
#include "cli/convert/linked_stages.hpp"
#include "cli/convert/pass_record.hpp"
#include "cli/module_checks.hpp"
#include "ir/text.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::cli {
namespace {

/// Returns their description.
Json addModules(Outputs& outputs, const ShaderSource& source, const TranslateOptions& options,
                PassRecord& record) {
  const bool needsLines = options.addsDebugInfo || options.emitsGlsl;
  const bool needsIr = options.dumpsPasses || options.emitsIr || needsLines;
  const LinkedStages linked(source, options.forTranslator(), needsIr ? &record : nullptr,
                            needsLines);
  for (std::size_t i = 0; i < linked.size(); ++i) {
    const std::string_view stage = stageExtension(linked.reflection(i).stage);
    const auto add = [&](std::string_view form, std::string contents) {
      outputs.files.push_back({fmt::format(".{}.{}", stage, form), std::move(contents)});
    };
    const std::span<const u32> spirv = linked.spirv(i, options.addsDebugInfo);
    if (!options.skipValidation) {
      requireValid(spirv);
    }
    add("spv", std::string(textOf(spirv)));
    if (options.emitsAssembly) {
      add("spvasm", disassembleWithGuestLines(spirv, linked.memory(i)));
    }
    if (options.emitsIr && i < linked.translated.size()) {
      add("ir", ir::print(record.modules[i]));
    }
    if (!options.emitsGlsl) {
      continue;
    }
    if (const Result<AddressedText> glsl = linked.glsl(i)) {
      add("glsl", options.addsDebugInfo ? withGuestComments(*glsl, linked.memory(i)) : glsl->text);
    } else {
      outputs.glslError = glsl.error();
      outputs.glslError->message += fmt::format("; the {} module was written without it", stage);
    }
  }
  return reflectionOf(source, linked.translated, linked.generated, options.forTranslator().device);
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
    // What lacks a file is never up to date.
    outputs.seal(std::move(*described), outputs.glslError ? Hash{} : fingerprint,
                 !options.skipValidation);
  }
  return outputs;
}

} // namespace gcnspv::cli
