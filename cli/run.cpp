#include "cli/case_outputs.hpp"
#include "cli/commands.hpp"
#include "cli/dump_name.hpp"
#include "cli/module_checks.hpp"
#include "cli/picture_check.hpp"
#include "cli/replacement.hpp"
#include "cli/shader_source.hpp"
#include "cli/stopwatch.hpp"
#include "cli/write_file.hpp"
#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "emulator-hooks/executor/executor_pool.hpp"
#include "emulator-hooks/parallel.hpp"
#include "gcn/lift/discover.hpp"

#include <algorithm>

namespace gcnspv::cli {
namespace {

std::unique_ptr<Backend> makeBackend(const RunOptions& options) {
  if (options.backend == BackendKind::Interpreter) {
    gcn::InterpreterOptions interpreter{.stepLimit = options.stepLimit};
    if (options.trace) {
      interpreter.trace = [](std::string_view line) { printError("{}\n", line); };
    }
    return std::make_unique<InterpreterBackend>(std::move(interpreter));
  }
  vulkan::DeviceOptions device = options.device;
  device.cacheNotice = printNotice;
  auto pool = std::make_unique<vulkan::ExecutorPool>(std::move(device), options.waveModel,
                                                     options.vertexFetch);
  if (options.device.index) {
    // Once, and not for each case.
    orThrow(pool->deviceName());
  }
  if (options.showDevice) {
    printError("Vulkan device: {}\n", pool->deviceName().value_or("none"));
  }
  return pool;
}

void checkTranslation(const Case& testCase, const RunOptions& options) {
  for (const vulkan::PreparedStage& stage : orThrow(vulkan::prepareStages(
           testCase, {.vertexFetch = options.vertexFetch, .forcedWaveModel = options.waveModel}))) {
    requireValid(stage.spirv);
  }
}

Outcome verdictOn(const Case& testCase, const RegionMemory& memory) {
  if (testCase.expect.empty()) {
    return {Verdict::Pass, "nothing to compare, as the case has no expectations"};
  }
  const std::optional<std::string> mismatch = findMismatch(testCase.expect, memory);
  return mismatch
             ? Outcome{Verdict::Fail, describeWrongPixels(testCase, memory).value_or(*mismatch)}
             : Outcome{};
}

RegionMemory execute(const Case& testCase, const Replacements& replacements, Backend& backend,
                     const RunOptions& options) {
  Result<RegionMemory> memory = guarded([&] {
    if (options.backend == BackendKind::Vulkan) {
      requireAnEnd(testCase);
    }
    return replacements.hasModules()
               ? replacements.runModules(
                     testCase, options.device,
                     {.vertexFetch = options.vertexFetch, .forcedWaveModel = options.waveModel})
               : orThrow(backend.run(testCase));
  });
  if (!memory) {
    replacements.locate(memory.error());
  }
  return orThrow(std::move(memory));
}

Outcome runCase(const Input& input, Backend& backend, const RunOptions& options) {
  const std::string text = input.read();
  Case testCase = caseIn(input.path, text);
  const Replacements replacements(testCase, options.replacements, options.replacedStage);
  const bool wantsPictures = testCase.draw && !options.pngFolder.empty();
  const bool wantsOutputs = wantsPictures || options.records || !options.outputFolder.empty() ||
                            !options.replacements.empty();
  if (testCase.expect.empty() && !wantsOutputs && options.backend == BackendKind::Vulkan &&
      !options.device.compileOnly) {
    checkTranslation(testCase, options);
    return {Verdict::Pass, "nothing to compare, as the case has no expectations: it was only "
                           "translated; --record runs it and adds them"};
  }
  const RegionMemory memory = execute(testCase, replacements, backend, options);
  if (wantsPictures) {
    writePictures(options.pngFolder + "/" + input.name, testCase, memory);
  }
  if (!testCase.draw && !options.pngFolder.empty() && options.paths == std::vector{input.path}) {
    printNotice("a dispatch has no picture; --save-outputs writes what it stored");
  }
  if (!options.outputFolder.empty()) {
    saveOutputs(options.outputFolder + "/" + input.name, testCase, memory);
  }
  Outcome outcome = verdictOn(testCase, memory);
  const std::size_t count = options.records ? recordOutputs(input.path, text, testCase, memory) : 0;
  if (count == 0) {
    return outcome;
  }
  return {
      Verdict::Pass,
      fmt::format("recorded {} expectation{} in {}{}", count, count == 1 ? "" : "s", input.path,
                  outcome.verdict == Verdict::Fail ? ", over this failure: " + outcome.why : "")};
}

Report::Entry runInput(const Input& input, Backend& backend, const RunOptions& options) {
  const Stopwatch stopwatch;
  const Result<Outcome> result = guarded([&] { return runCase(input, backend, options); });
  Outcome outcome = result ? *result : outcomeOf(result.error());
  if (!result && outcome.verdict == Verdict::Fail && input.path != input.name) {
    outcome.why = fmt::format("{}: {}", input.path, outcome.why);
  }
  return {input.name, std::move(outcome), stopwatch.seconds()};
}

} // namespace

void requireAnEnd(const Case& testCase) {
  const auto mayEnd = [](const gcn::Program::Node& node) {
    return node.instruction.info().has(gcn::trait::EndsProgram | gcn::trait::IndirectJump |
                                       gcn::trait::Fork);
  };
  for (const gcn::Stage stage : testCase.stages()) {
    const gcn::Shader shader = testCase.shader(stage);
    // Translation words a fault in the code better.
    const Result<gcn::Program> program = guarded([&] { return gcn::discover(shader, {}); });
    if (program && std::ranges::none_of(program->nodes, mayEnd)) {
      failAt(shader.entry(), ErrorCode::Limit, "the shader never ends: no path leads to s_endpgm");
    }
  }
}

ExitStatus runCommand(const RunOptions& options) {
  if (options.trace && options.backend != BackendKind::Interpreter) {
    printError("gcnspv: --trace needs --backend interpreter\n");
    return ExitStatus::WrongUsage;
  }
  if (!options.device.cachePath.empty() && options.backend != BackendKind::Vulkan) {
    printError("gcnspv: --cache needs --backend vulkan\n");
    return ExitStatus::WrongUsage;
  }
  if (options.backend != BackendKind::Vulkan &&
      std::ranges::any_of(options.replacements, namesModule)) {
    printError("gcnspv: --replace with GLSL or SPIR-V needs --backend vulkan\n");
    return ExitStatus::WrongUsage;
  }
  std::size_t passedOver = 0;
  std::vector<Input> inputs =
      findInputs(options.paths, {caseFileSuffix, ".case.json file", "", &passedOver});
  if (!options.replacements.empty() && inputs.size() != 1) {
    printError("gcnspv: --replace needs one case, and {} were given\n", inputs.size());
    return ExitStatus::WrongUsage;
  }
  makeNamesUnique(inputs);
  std::vector<std::string> read = options.replacements;
  std::ranges::transform(inputs, std::back_inserter(read), &Input::path);
  for (const std::string& input : read) {
    requireApart(options.files.junit, input);
    for (const std::string& path : options.files.reports) {
      requireApart(path, input);
    }
  }
  const std::unique_ptr<Backend> backend = makeBackend(options);
  // Traces from several threads would interleave.
  const u32 defaultJobs = options.trace ? 1 : defaultDeviceJobs();
  if (passedOver != 0) {
    printError("gcnspv: passed over {} file{} not named *{}\n", passedOver,
               passedOver == 1 ? "" : "s", caseFileSuffix);
  }
  std::vector<Report::Entry> entries(inputs.size());
  Report report(options.files, options.backend == BackendKind::Vulkan ? &options.device : nullptr);
  forEachInParallel(
      inputs.size(), options.jobs != 0 ? options.jobs : defaultJobs,
      [&](std::size_t i) { entries[i] = runInput(inputs[i], *backend, options); },
      [&](std::size_t i) { report.add(std::move(entries[i])); });
  return report.finish();
}

} // namespace gcnspv::cli
