#include "cli/replacement.hpp"

#include "cli/dump_name.hpp"
#include "cli/glslang.hpp"
#include "cli/module_interface.hpp"
#include "cli/patched_case.hpp"
#include "cli/reflection_json.hpp"
#include "cli/requirements.hpp"
#include "cli/shader_source.hpp"
#include "cli/structurize.hpp"
#include "cli/target.hpp"
#include "emulator-hooks/executor/executor.hpp"
#include "emulator-hooks/executor/unswapped_targets.hpp"
#include "spv/tools/spirv_tools.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::cli {
namespace {

using vulkan::PreparedStage;

constexpr std::string_view adviceOnProfiles =
    "start from what `gcnspv profile > device.json` and `gcnspv translate --profile device.json` "
    "make of this case";

bool namesSpirv(const std::string& path) {
  return hasSuffix(path, ".spv") || hasSuffix(path, ".spvasm");
}

Replacements::Module readModule(const Case& testCase, const std::string& path,
                                std::optional<gcn::Stage> given) {
  std::vector<u32> spirv = namesSpirv(path)
                               ? inFile(path, [&] { return readSpirvWords(path); })
                               : compileGlsl(path, stageToReplace(testCase, path, given));
  if (hasSuffix(path, ".spvasm")) {
    // Text has no version, and a translation's is 1.3.
    spirv[1] = 0x10300;
  }
  return inFile(path, [&] {
    if (const Result<void> valid = spv::validate(spirv); !valid) {
      fail(ErrorCode::BadInput, "{}", valid.error().message);
    }
    const std::optional<gcn::Stage> stage = ModuleInterface(spirv).stage;
    if (!stage) {
      fail(ErrorCode::BadInput, "it must have one entry point, named main");
    }
    if (std::ranges::count(testCase.stages(), *stage) == 0) {
      fail(ErrorCode::BadInput, "the case has no {} shader", gcn::stageNames[indexOf(*stage)]);
    }
    return Replacements::Module{path, *stage, std::move(spirv)};
  });
}

/// A case's stages for one profile.
struct Translated {
  Translated(const Case& testCase, const TranslationOptions& options)
      : profile(options.device), stages(orThrow(vulkan::prepareStages(testCase, options))) {
    std::vector<StageModule> modules;
    modules.reserve(stages.size());
    for (const PreparedStage& stage : stages) {
      modules.push_back({stage.spirv, stage.reflection});
    }
    link = testCase.draw ? linkOf(*testCase.draw, modules) : StageLink{};
  }

  /// Of the module that `translate` writes.
  ModuleInterface interfaceOf(std::size_t index) const {
    const GeneratedStage* edited = link.editOf(stages[index].reflection.stage);
    return ModuleInterface(edited != nullptr ? edited->spirv : stages[index].spirv);
  }

  DeviceProfile profile;
  std::vector<PreparedStage> stages;
  StageLink link;
};

/// The subgroup size that the module needs by the NAME.json beside it; zero for any.
std::optional<u32> statedSubgroupSize(const Replacements::Module& module) {
  const auto stated = guarded([&]() -> std::optional<u32> {
    const Json reflection = Json::parse(readFile(nameOfInput(nameOfInput(module.path)) + ".json"));
    for (const Json& stage : reflection.at("stages")) {
      if (stage.at("stage") == stageExtension(module.stage)) {
        return stage.at("waveModel") == "lane" ? 0 : stage.at("subgroupSize").get<u32>();
      }
    }
    return std::nullopt;
  });
  return stated.value_or(std::nullopt);
}

void requireSubgroupSize(const Replacements::Module& module, std::optional<u32> needed,
                         u32 offered) {
  const auto exchangesWithLanes = [](std::string_view feature) {
    return feature.starts_with("VK_SUBGROUP") && feature.find("BASIC") == std::string_view::npos &&
           feature.find("QUAD") == std::string_view::npos;
  };
  if (std::ranges::none_of(Requirements(module.spirv).features, exchangesWithLanes)) {
    return;
  }
  if (!needed) {
    printError("gcnspv: {}: it is taken to be for subgroups of {}, as this device has\n",
               module.path, offered);
  } else if (*needed != 0 && *needed != offered) {
    fail(ErrorCode::BadInput, "it is for subgroups of {}, and this device has {}; {}", *needed,
         offered, adviceOnProfiles);
  }
}

/// What a module binds depends on the profile that it was translated for. That is the device's, or
/// the one that `translate` takes by default.
PreparedStage stageFor(const Replacements::Module& module, std::size_t index, const Translated& own,
                       const Result<Translated>& usual) {
  const ModuleInterface needs(module.spirv);
  const bool isUsual =
      needs != own.interfaceOf(index) && usual && needs == usual->interfaceOf(index);
  const Translated& source = isUsual ? *usual : own;
  if (const std::optional<std::string> lack = needs.lackIn(source.interfaceOf(index))) {
    fail(ErrorCode::BadInput, "{}; {}", *lack, adviceOnProfiles);
  }
  PreparedStage stage = source.stages[index];
  const bool isForWaves = isUsual && stage.reflection.waveModel != WaveModel::Lane;
  requireSubgroupSize(module, isForWaves ? source.profile.subgroupSize : statedSubgroupSize(module),
                      own.profile.subgroupSize);
  for (const BufferRange& buffer : stage.resources.buffers) {
    if (isUsual && buffer.address % own.profile.bufferAlignment != 0) {
      fail(ErrorCode::BadInput, "it needs a buffer at {:#x}, which this device cannot bind; {}",
           buffer.address, adviceOnProfiles);
    }
  }
  stage.replacement.assign(module.spirv.begin(), module.spirv.end());
  return stage;
}

} // namespace

bool namesModule(const std::string& path) {
  const std::optional<gcn::Stage> stage = stageInName(path);
  return namesSpirv(path) || hasSuffix(path, ".glsl") ||
         (stage && hasSuffix(path, fmt::format(".{}", stageExtension(*stage))));
}

Case caseIn(const std::string& path, const std::string& text) {
  Result<Case> parsed = parseCase(text);
  if (!parsed && !namesCase(path) &&
      (hasContainerSuffix(path) || gcn::looksLikeShader(std::as_bytes(std::span(text))))) {
    fail(ErrorCode::BadInput,
         "it is a shader file, and not a case, so it has no inputs to run with; "
         "`gcnspv translate` converts it");
  }
  if (!parsed && (hasSuffix(path, ".s") || namesModule(path))) {
    fail(ErrorCode::BadInput,
         "it is a shader, and not a case; `gcnspv run CASE --replace` runs it");
  }
  return orThrow(std::move(parsed));
}

Replacements::Replacements(Case& testCase, std::span<const std::string> paths,
                           std::optional<gcn::Stage> stage) {
  std::map<std::string, std::string> pathsByRole;
  const auto claim = [&](const std::string& role, const std::string& path) {
    if (const auto [earlier, isNew] = pathsByRole.emplace(role, path); !isNew) {
      fail(ErrorCode::BadInput, "{} and {} both replace the {} shader", earlier->second, path,
           role);
    }
  };
  for (const std::string& path : paths) {
    if (namesModule(path)) {
      modules_.push_back(readModule(testCase, path, stage));
      claim(gcn::stageNames[indexOf(modules_.back().stage)], path);
      continue;
    }
    for (gcn::AssembledProgram& program : patchCase(testCase, path, stage)) {
      claim(program.name.role, path);
      programs_.emplace_back(path, std::move(program));
    }
  }
  if (stage && !paths.empty() && !pathsByRole.contains(gcn::stageNames[indexOf(*stage)])) {
    const auto& [role, path] = *pathsByRole.begin();
    fail(ErrorCode::BadInput, "--stage says {}, but {} is a {} shader",
         gcn::stageNames[indexOf(*stage)], path, role);
  }
}

RegionMemory Replacements::runModules(const Case& testCase, const vulkan::DeviceOptions& device,
                                      TranslationOptions options) const {
  const std::unique_ptr<vulkan::Executor> executor = orThrow(vulkan::Executor::open(device));
  return vulkan::runInAnyOrder(testCase, [&](const Case& each) {
    options.device = Target().profile();
    const Result<Translated> usual = guarded([&] { return Translated(each, options); });
    options.device = executor->translationOptions().device;
    const Translated own(each, options);
    std::vector<PreparedStage> stages = own.stages;
    for (const Module& module : modules_) {
      const std::vector<gcn::Stage> all = each.stages();
      const std::size_t index = std::ranges::find(all, module.stage) - all.begin();
      stages[index] = inFile(module.path, [&] { return stageFor(module, index, own, usual); });
    }
    Result<RegionMemory> memory = executor->run(each, stages);
    if (!memory && memory.error().code == ErrorCode::MissingFeature) {
      // That would be a skip, and the user's own code has not run.
      fail(ErrorCode::BadInput, "{}; {}", memory.error().message, adviceOnProfiles);
    }
    return orThrow(std::move(memory));
  });
}

void Replacements::locate(Error& error) const {
  for (const auto& [path, program] : programs_) {
    if (const u64 word = (error.address.value_or(~u64{0}) - program.placement.address) / 4;
        word < program.lines.size()) {
      error.message.insert(0, fmt::format("{}:{}: ", path, program.lines[word]));
    }
  }
}

} // namespace gcnspv::cli
