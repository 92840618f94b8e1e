#include "cli/asm.hpp"
#include "cli/commands.hpp"
#include "cli/hint_flags.hpp"
#include "cli/interrupts.hpp"
#include "cli/reflection_json.hpp"
#include "cli/replacement.hpp"
#include "cli/structurize.hpp"
#include "cli/translate.hpp"
#include "ir/spelling.hpp"
#include "transform/pipeline.hpp"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <cstdlib>
#include <sstream>

namespace gcnspv::cli {
namespace {

/// The subcommands, each an options struct and a function of it.
class Commands {
public:
  /// The one that runs sets `status`. `prefix` is what the user types before its name.
  Commands(CLI::App& app, std::string prefix, ExitStatus& status)
      : app_(app), prefix_(std::move(prefix)), status_(status) {}

  template <typename Options>
  struct Added {
    CLI::App& flags;
    Options& options;
  };

  template <typename Options>
  Added<Options> add(const std::string& name, ExitStatus (*run)(const Options&),
                     const std::string& summary, const std::string& example) {
    const auto options = std::make_shared<Options>();
    CLI::App& flags = *app_.add_subcommand(name, summary);
    flags.footer("Example:\n  " + prefix_ + " " + name + " " + example);
    flags.callback([&status = status_, run, options] { status = run(*options); });
    return {flags, *options};
  }

private:
  CLI::App& app_;
  std::string prefix_;
  ExitStatus& status_;
};

CLI::Option* addPaths(CLI::App& flags, std::vector<std::string>& paths) {
  return flags.add_option("PATH", paths, "Files, or folders to search recursively")->required();
}

/// An option whose value is one of `names`, which are in the order of the enum.
template <typename Enum, typename Target>
void addChoice(CLI::App& flags, const std::string& option, Target& target,
               std::span<const std::string_view> names, const std::string& description) {
  const std::vector<std::string> choices(names.begin(), names.end());
  const auto choose = [&target, choices](const std::string& name) {
    target = static_cast<Enum>(std::find(choices.begin(), choices.end(), name) - choices.begin());
  };
  flags.add_option_function<std::string>(option, choose, description)
      ->check(CLI::IsMember(choices));
}

std::string requireFileName(const std::string& name) {
  return name.empty() ? "the name is empty" : "";
}

/// A pattern such as `*.case.json` puts a case where the name of an output was forgotten.
std::string requireNoCase(const std::string& name) {
  return hasSuffix(name, caseFileSuffix)
             ? oneLine(name) + " is named as a case; choose another name"
             : "";
}

/// CLI11 reads a leading zero as octal.
std::string asDecimal(std::string number) {
  while (number.size() > 1 && number[0] == '0' && number[1] >= '0' && number[1] <= '9') {
    number.erase(0, 1);
  }
  return number;
}

void addJobs(CLI::App& flags, u32& jobs) {
  flags.add_option("-j,--jobs", jobs, "Threads to work on (default: by the number of cores)")
      ->check(CLI::Range(1, 1024));
}

void addVertexFetch(CLI::App& flags, auto& fetch) {
  constexpr std::array<std::string_view, 2> names = {"pulled", "attributes"};
  addChoice<VertexFetch>(flags, "--vertex-fetch", fetch, names,
                         "How vertex shaders read their vertices (default for cases: pulled)");
}

/// An option that may be repeated. What `take` throws is wrong usage.
CLI::Option* addRepeated(CLI::App& flags, const std::string& option, const std::string& description,
                         const std::function<void(const std::string&)>& take) {
  const auto takeAll = [option, take](const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      if (const Result<void> taken = guarded([&] { take(value); }); !taken) {
        throw CLI::ValidationError(option, taken.error().message);
      }
    }
  };
  return flags.add_option_function<std::vector<std::string>>(option, takeAll, description)
      ->allow_extra_args(false);
}

void addReports(CLI::App& flags, std::vector<std::string>& paths, const std::string& description) {
  addRepeated(flags, "--report", description,
              [&paths](const std::string& path) {
                if (!namesPage(path) && !hasSuffix(path, ".json")) {
                  fail(ErrorCode::BadInput, "\"{}\" ends in neither .json nor .html", path);
                }
                paths.push_back(path);
              })
      ->check(requireNoCase)
      ->option_text("FILE.json|FILE.html");
}

void addResultFiles(CLI::App& flags, ResultFiles& files) {
  flags.add_option("--junit", files.junit, "A file for a JUnit XML report")->check(requireNoCase);
  addReports(flags, files.reports,
             "Write the results, with the device, its driver and its profile");
}

void addTarget(CLI::App& flags, Target& target) {
  addRepeated(flags, "--profile",
              "The device to translate for: a file from `gcnspv profile`, or one of " +
                  Target::builtInNames() + " (default: radeon)",
              [&target](const std::string& name) { target.choose(name); })
      ->option_text("NAME|FILE");
  flags.add_option("--subgroup-size", target.subgroupSize, "In place of the profile's")
      ->check(CLI::IsMember({4, 8, 16, 32, 64}));
  flags
      .add_option("--buffer-alignment", target.bufferAlignment,
                  "In place of the profile's minStorageBufferOffsetAlignment")
      ->check(CLI::IsMember({4, 8, 16, 32, 64, 128, 256}));
}

void addNeo(CLI::App& flags, bool& neo) {
  flags.add_flag("--neo", neo, "Neo mode: accept the instructions of the PS4 Pro");
}

CLI::Option* addScan(CLI::App& flags, bool& scans) {
  return flags.add_flag("--scan", scans, "Look for shaders inside larger files");
}

void addStage(CLI::App& flags, std::optional<gcn::Stage>& stage) {
  const std::vector<std::string_view> names(gcn::stageNames.begin(), gcn::stageNames.end());
  addChoice<gcn::Stage>(flags, "--stage", stage, names,
                        "Which of a case's shaders is replaced, if the file does not say");
}

void addHints(CLI::App& flags, gcn::FileHints& hints) {
  addNeo(flags, hints.neo);
  for (const HintFlag& flag : hintFlags()) {
    addRepeated(flags, flag.name, flag.description,
                [&hints, &flag](const std::string& value) { flag.apply(hints, value); })
        ->option_text(flag.form)
        ->group("In place of what is assumed of a shader file");
  }
}

void addTranslate(Commands& commands) {
  auto [flags, options] =
      commands.add("translate", translateCommand, "Translate cases and shader files to SPIR-V",
                   "dumps/ -o out/ --report out/report.html");
  addPaths(flags, options.paths)->required(false);
  flags.add_option("--pair", options.pairs, "Translate two shader files so that they link")
      ->allow_extra_args(false)
      ->option_text("VERTEX PIXEL");
  flags.add_option("-o,--output", options.outputFolder, "The folder to write to")
      ->required()
      ->check(requireFileName);
  addJobs(flags, options.jobs);
  addTarget(flags, options.target);
  addVertexFetch(flags, options.vertexFetch);
  flags
      .add_flag_function(
          "--validate,!--no-validate",
          [&](std::int64_t count) { options.skipValidation = count <= 0; },
          "Run the SPIR-V validator on each module, which takes most of the time")
      ->envname("GCNSPV_VALIDATE");
  addScan(flags, options.scans);
  flags.add_flag(
      "--force", options.forces,
      "Replace files that were edited or are not gcnspv's, and those that are up to date");
  addRepeated(flags, "--emit", "Write these beside each module",
              [&chosen = options](const std::string& form) { chosen.emit(form); })
      ->delimiter(',')
      ->option_text("spvasm,ir,glsl");
  flags.add_flag("--debug-info", options.addsDebugInfo, "Give guest addresses as line numbers");
  flags.add_flag("--dump-passes", options.dumpsPasses, "Write the IR after each pass");
  addReports(flags, options.reports, "Write what was done, as JSON or as a page with each shader");
  addHints(flags, options.hints);
}

void addInfo(Commands& commands) {
  auto [flags, options] = commands.add("info", infoCommand,
                                       "Show a shader's stage, registers, resources and wave model",
                                       "dumps/fs_0x000000005e0f3a1c_0.bin");
  flags.add_option("FILE", options.path, "A shader file or a case")->required();
  addScan(flags, options.scans);
  addTarget(flags, options.target);
  addHints(flags, options.hints);
}

void addDisasm(Commands& commands) {
  auto [flags, options] =
      commands.add("disasm", disasmCommand, "List a shader's code in LLVM's syntax", "shader.sb");
  flags.add_option("FILE", options.path, "A shader file or a case")->required();
  flags.add_flag("--raw", options.raw, "Take the whole file as bare code")
      ->excludes(addScan(flags, options.scans));
  addNeo(flags, options.neo);
}

void addAsm(Commands& commands) {
  auto [flags, options] = commands.add("asm", asmCommand, "Assemble a listing, as disasm prints it",
                                       "shader.s --into shader.sb -o patched.sb");
  flags.add_option("LISTING", options.path, "The code, in LLVM's syntax")->required();
  flags.add_option("-o,--output", options.output, "The file to write")
      ->required()
      ->check(requireFileName);
  flags
      .add_option("--into", options.into, "Write a copy of this shader file or case, with the code")
      ->check(requireFileName);
  addStage(flags, options.stage);
  addNeo(flags, options.neo);
}

void addStructurize(Commands& commands) {
  auto [flags, options] = commands.add("structurize", structurizeCommand,
                                       "Give a SPIR-V module structured control flow",
                                       "gotos.spvasm -o structured.spv");
  flags.add_option("IN", options.path, "A .spv or .spvasm file")->required();
  flags.add_option("-o,--output", options.output, "The .spv file to write")
      ->required()
      ->check(requireFileName);
  flags.add_flag("--no-validate", options.skipValidation, "Do not validate the SPIR-V");
  flags.add_flag("--stats", options.showsStats, "Say what was done to each function");
}

void addCfg(Commands& commands) {
  auto [flags, options] = commands.add(
      "cfg", cfgCommand, "Draw the control flow before and after structuring, for Graphviz",
      "shader.sb | dot -Tsvg > shader.svg");
  flags.add_option("FILE", options.path, "A .spv or .spvasm file, a shader file or a case")
      ->required();
  flags.add_option("-o,--output", options.output, "A file in place of standard output")
      ->check(requireFileName);
  addTarget(flags, options.target);
  addHints(flags, options.hints);
}

void addOpt(Commands& commands) {
  auto [flags, options] = commands.add("opt", optCommand, "Run passes on the IR's text form",
                                       "shader.frag.01-lift.ir --passes lower-wave,simplify");
  CLI::App& subject = *flags.add_option_group("What to do");
  subject.require_option(1);
  subject.add_option("FILE", options.path, "IR, as `translate --dump-passes` writes it");
  subject.add_flag("--list", options.lists, "Print the passes, in the order in which they run");
  addRepeated(flags, "--passes", "The passes to run, in this order",
              [&passes = options.passes](const std::string& name) {
                passes.emplace_back(passNamed(name).name);
              })
      ->delimiter(',')
      ->option_text("A,B,...");
  flags.add_option("-o,--output", options.output, "A file in place of standard output")
      ->check(requireFileName);
  addTarget(flags, options.target);
}

CLI::Option* addDevice(CLI::App& flags, std::optional<u32>& index) {
  const auto requireNumber = [](const std::string& text) {
    const bool isNumber =
        !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
    return isNumber ? "" : fmt::format("it takes a device's number, from 0, and not \"{}\"", text);
  };
  return flags.add_option("--device", index, "The Vulkan device's number (default: a GPU if any)")
      ->check(requireNumber);
}

void addDeviceOptions(CLI::App& flags, vulkan::DeviceOptions& device) {
  addDevice(flags, device.index);
  flags.add_flag("--validation-layer", device.validationLayer,
                 "Fail a case on any message of the Vulkan validation layer");
  flags
      .add_flag("--compile-only", device.compileOnly,
                "Run nothing, and print the driver's counts of instructions, registers and spills")
      ->envname("GCNSPV_COMPILE_ONLY");
  flags.add_option("--timeout", device.timeoutSeconds, "Seconds that the device gets for a case")
      ->check(CLI::Range(1, 86400))
      ->capture_default_str();
}

/// For the options of `run` and `trace`.
void addBackend(CLI::App& flags, auto& options) {
  addChoice<BackendKind>(flags, "--backend", options.backend, backendNames, "What runs the cases");
  addDeviceOptions(flags, options.device);
  addChoice<WaveModel>(flags, "--wave-model", options.waveModel, waveModelNames,
                       "Force a wave model");
  addVertexFetch(flags, options.vertexFetch);
  flags
      .add_option("--step-limit", options.stepLimit,
                  "Instructions that the interpreter may execute")
      ->capture_default_str();
}

void addRun(Commands& commands) {
  auto [flags, options] = commands.add("run", runCommand, "Run cases and compare their results",
                                       "examples/ --png pictures/");
  addPaths(flags, options.paths);
  addBackend(flags, options);
  CLI::Option* record = flags.add_flag("--record", options.records,
                                       "Make each case expect what it gives in this run");
  flags
      .add_option("--replace", options.replacements,
                  "Run the case with this listing (.s), GLSL or SPIR-V in place of a shader")
      ->allow_extra_args(false)
      ->check(requireFileName)
      ->excludes(record)
      ->option_text("FILE");
  addStage(flags, options.replacedStage);
  flags.add_option("--cache", options.device.cachePath, "A cache file to use and add to");
  flags.add_option("--png", options.pngFolder, "A folder for the pictures that draws make");
  flags
      .add_option("--save-outputs", options.outputFolder,
                  "A folder for the memory that cases write")
      ->check(requireFileName);
  addResultFiles(flags, options.files);
  flags.add_flag("--trace", options.trace, "Log each instruction that the interpreter executes");
  flags.add_flag("--show-device", options.showDevice, "Name the Vulkan device first");
  addJobs(flags, options.jobs);
}

void addTrace(Commands& commands) {
  auto [flags, options] = commands.add(
      "trace", traceCommand, "List what one pixel, vertex or thread executes, with its values",
      "examples/mandelbrot.case.json --pixel 300,70");
  flags.add_option("FILE", options.path, "A case, or a saved trace")->required();
  const auto addPlace = [&to = flags](const char* name, std::vector<u32>& numbers, int least,
                                      int most, const char* description) {
    return to.add_option(name, numbers, description)
        ->delimiter(',')
        ->transform(asDecimal)
        ->expected(least, most)
        ->allow_extra_args(false)
        ->option_text(least == most ? "X,Y" : "X[,Y[,Z]]");
  };
  CLI::Option* pixel = addPlace("--pixel", options.pixel, 2, 2, "Counted from the top left corner");
  CLI::Option* vertex =
      flags.add_option("--vertex", options.vertex, "The vertex's number, or its index")
          ->transform(asDecimal)
          ->excludes(pixel);
  flags.add_option("--instance", options.instance, "Only this instance (default: all)")
      ->transform(asDecimal)
      ->needs(vertex);
  CLI::Option* thread =
      addPlace("--thread", options.thread, 1, 3, "Counted over the whole dispatch")
          ->excludes(pixel, vertex);
  addPlace("--workgroup", options.workgroup, 1, 3, "Count --thread within this workgroup")
      ->needs(thread);
  flags.add_option("-o,--output", options.output, "Save the trace as JSON, in place of listing it")
      ->check(requireFileName)
      ->check(requireNoCase);
  CLI::Option* compare = flags
                             .add_option("--compare", options.compared,
                                         "Show where it first differs from this saved trace")
                             ->check(requireFileName);
  flags.add_option("--ulp", options.ulps, "Floats that are this close do not differ")
      ->needs(compare);
  flags.add_option("--max-steps", options.mostSteps, "Instructions that the record has room for")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  addRepeated(flags, "--replace", "Trace the case with this listing (.s) in place of a shader",
              [&paths = options.replacements](const std::string& path) {
                if (path.empty() || namesModule(path)) {
                  fail(ErrorCode::BadInput, "only a listing has GCN instructions to trace");
                }
                paths.push_back(path);
              })
      ->option_text("FILE");
  addStage(flags, options.replacedStage);
  addBackend(flags, options);
}

void addConform(Commands& commands) {
  auto [flags, options] =
      commands.add("conform", conformCommand, "Check every instruction on a Vulkan device",
                   "--report results.html --save-failures failures/");
  flags.add_option("--filter", options.filters, "Only the names that contain one of these texts");
  flags.add_flag("--list", options.list, "Print the names and run nothing");
  addDeviceOptions(flags, options.device);
  addChoice<WaveModel>(flags, "--wave-model", options.waveModel, waveModelNames,
                       "Force a wave model");
  addResultFiles(flags, options.files);
  flags.add_option("--save-failures", options.failureFolder, "A folder for a case of each failure")
      ->check(requireFileName);
  addJobs(flags, options.jobs);
}

void addProfile(Commands& commands) {
  auto [flags, options] = commands.add(
      "profile", profileCommand, "Print what a device offers, for --profile", "> device.json");
  addRepeated(
      flags, "NAME", "A file, or one of " + Target::builtInNames() + ", in place of a device",
      [&target = options.target](const std::string& name) { target.emplace().choose(name); })
      ->expected(1)
      ->excludes(addDevice(flags, options.device));
}

void addBench(Commands& commands) {
  auto [flags, options] = commands.add(
      "bench", benchCommand, "Time translation: name, GCN instructions, microseconds, SPIR-V bytes",
      "shaders/ --repeat 100");
  addPaths(flags, options.paths);
  flags.add_option("--repeat", options.repeat, "Translations to take the best of")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  addTarget(flags, options.target);
  addNeo(flags, options.neo);
}

void addCache(CLI::App& app, ExitStatus& status) {
  CLI::App& cache = *app.add_subcommand("cache", "Look after cache files");
  cache.require_subcommand(1);
  cache.footer("Example:\n  gcnspv cache info game.cache");
  Commands commands(cache, "gcnspv cache", status);
  const auto addForFiles = [&](const char* name, auto run, const char* summary) {
    const auto added = commands.add(name, run, summary, "game.cache");
    added.flags.add_option("FILE", added.options.files, "Cache files")->required();
    return added;
  };
  addForFiles("info", cacheInfoCommand, "Count what caches hold");
  addForFiles("verify", cacheVerifyCommand, "Check caches for damage");
  auto [warm, warming] = addForFiles("warm", cacheWarmCommand,
                                     "Build what caches list, for this translator and driver");
  addDevice(warm, warming.device);
  warm.add_option("-j,--jobs", warming.jobs, "Threads (default: one for each core)")
      ->check(CLI::Range(1, 1024));
  auto [merge, merging] =
      commands.add("merge", cacheMergeCommand, "Add the records of caches to another",
                   "laptop.cache desktop.cache -o game.cache");
  merge.add_option("SOURCE", merging.files, "Cache files, which are only read")->required();
  merge.add_option("-o,--output", merging.target, "The cache to add to, or to make")->required();
}

/// Lavapipe's cache on disk hands code for one subgroup size to another, which crashes.
void keepMesaCacheToOneWidth() {
  static char setting[] = "MESA_SHADER_CACHE_DISABLE=true";
  if (std::getenv("LP_NATIVE_VECTOR_WIDTH") != nullptr) {
    putenv(setting);
  }
}

/// For a word that stands where a command must, and is none.
std::optional<std::string> complaintAboutCommand(const CLI::App& app, const std::string& prefix,
                                                 std::span<char*> words) {
  if (words.empty() || words[0][0] == '-') {
    return std::nullopt;
  }
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_name() == words[0]) {
      return complaintAboutCommand(*command, prefix + ' ' + words[0], words.subspan(1));
    }
    // A group of options is one without a name.
    if (!command->get_name().empty()) {
      names.push_back(command->get_name());
    }
  }
  if (names.empty()) {
    return std::nullopt;
  }
  const std::optional<std::string_view> meant = likelyMeant(words[0], names);
  return fmt::format("{} has no command \"{}\"; {}", prefix, oneLine(words[0]),
                     meant ? fmt::format("did you mean {}?", *meant)
                           : fmt::format("it has {}", fmt::join(names, ", ")));
}

ExitStatus runCommandLine(int argc, char** argv) {
  CLI::App app("Recompiles PS4 shaders to SPIR-V and runs them on Vulkan.", "gcnspv");
  app.set_version_flag("--version", GCNSPV_VERSION);
  app.footer("Example:\n  gcnspv translate dumps/ -o out/");
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return fmt::format("gcnspv: {}; see --help\n", oneLine(error.what()));
  });
  ExitStatus status = ExitStatus::Success;
  Commands commands(app, "gcnspv", status);
  addTranslate(commands);
  addRun(commands);
  addTrace(commands);
  addConform(commands);
  addProfile(commands);
  addBench(commands);
  addInfo(commands);
  addDisasm(commands);
  addAsm(commands);
  addStructurize(commands);
  addCfg(commands);
  addOpt(commands);
  addCache(app, status);
  if (const auto complaint =
          complaintAboutCommand(app, "gcnspv", std::span(argv, argc).subspan(std::min(argc, 1)))) {
    printError("{}\n", *complaint);
    return ExitStatus::WrongUsage;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    const int code = app.exit(error, help);
    writeOutput(help.str());
    return code == 0 ? ExitStatus::Success : ExitStatus::WrongUsage;
  }
  if (app.get_subcommands().empty()) {
    writeError(app.help());
    return ExitStatus::WrongUsage;
  }
  return status;
}

} // namespace
} // namespace gcnspv::cli

// NOLINTNEXTLINE(bugprone-exception-escape): a Result throws only if it is read unchecked
int main(int argc, char** argv) {
  using namespace gcnspv;
  cli::reserveStandardStreams();
  cli::deferInterrupts();
  cli::keepMesaCacheToOneWidth();
  const auto result = guarded([&] { return cli::runCommandLine(argc, argv); });
  cli::ExitStatus status = result ? *result : cli::reportFailure("error", result.error());
  if (const Result<void> flushed = cli::flushOutput(); !flushed) {
    status = std::max(status, cli::reportFailure("standard output", flushed.error()));
  }
  return static_cast<int>(status);
}
