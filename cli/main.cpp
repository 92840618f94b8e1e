#include "cli/disasm.hpp"
#include "cli/translate.hpp"

#include <CLI/CLI.hpp>

namespace gcnspv::cli {
namespace {

/// The subcommands, each an options struct and a function of it.
class Commands {
public:
  explicit Commands(CLI::App& app) : app_(app) {}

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
    flags.footer("Example:\n  gcnspv " + name + " " + example);
    flags.callback([this, run, options] { status_ = run(*options); });
    return {flags, *options};
  }

  ExitStatus status() const { return status_; }

private:
  CLI::App& app_;
  ExitStatus status_ = ExitStatus::Success;
};

void addPaths(CLI::App& flags, std::vector<std::string>& paths) {
  flags.add_option("PATH", paths, "Files, or folders to search recursively")->required();
}

void addJobs(CLI::App& flags, u32& jobs) {
  flags.add_option("-j,--jobs", jobs, "Threads to work on (default: one for each core)")
      ->check(CLI::Range(1, 1024));
}

void addSubgroupSize(CLI::App& flags, u32& size) {
  flags.add_option("--subgroup-size", size, "The target device's subgroup size")
      ->check(CLI::IsMember({4, 8, 16, 32, 64}))
      ->capture_default_str();
}

void addTranslate(Commands& commands) {
  auto [flags, options] =
      commands.add("translate", translateCommand, "Translate cases and shader files to SPIR-V",
                   "shaders/ -o out/");
  addPaths(flags, options.paths);
  flags.add_option("-o,--output", options.outputFolder, "The folder to write to")->required();
  addJobs(flags, options.jobs);
  addSubgroupSize(flags, options.subgroupSize);
  flags.add_flag("--no-validate", options.skipValidation, "Do not validate the SPIR-V");
}

void addDisasm(Commands& commands) {
  auto [flags, options] =
      commands.add("disasm", disasmCommand, "List a shader's code in LLVM's syntax", "shader.sb");
  flags.add_option("FILE", options.path, "A shader file or a case")->required();
  flags.add_flag("--raw", options.raw, "Take the whole file as bare code");
}

ExitStatus runCommandLine(int argc, char** argv) {
  CLI::App app("Recompiles PS4 shaders to SPIR-V and runs them on Vulkan.", "gcnspv");
  app.set_version_flag("--version", GCNSPV_VERSION);
  app.require_subcommand(0, 1);
  Commands commands(app);
  addTranslate(commands);
  addDisasm(commands);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::Success : ExitStatus::WrongUsage;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return ExitStatus::WrongUsage;
  }
  return commands.status();
}

} // namespace
} // namespace gcnspv::cli

int main(int argc, char** argv) {
  using namespace gcnspv;
  const auto status = guarded([&] { return cli::runCommandLine(argc, argv); });
  return static_cast<int>(status ? *status : cli::reportFailure("error", status.error()));
}
