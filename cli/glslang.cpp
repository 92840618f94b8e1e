#include "cli/glslang.hpp"

#include "cli/reflection_json.hpp"
#include "cli/text.hpp"
#include "cli/write_file.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

extern char** environ; // NOLINT(readability-redundant-declaration): only glibc declares it

namespace gcnspv::cli {
namespace {

class TemporaryFolder {
public:
  TemporaryFolder() : path_((std::filesystem::temp_directory_path() / "gcnspv-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) {
      fail(ErrorCode::BadInput, "cannot make {}: {}", path_, lastSystemError().message());
    }
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

private:
  std::string path_;
};

/// Whether it succeeds. What it prints goes to the file `log`.
bool runsWell(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail(ErrorCode::BadInput, "GLSL needs {} on the PATH (Debian's glslang-tools): {}", command[0],
         std::generic_category().message(error));
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// Such as ":12: 'x' : undeclared identifier".
std::string firstComplaint(const std::string& log, const std::string& source) {
  constexpr std::string_view mark = "ERROR: ";
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(mark)) {
      line.erase(0, mark.size());
      return oneLine(line.starts_with(source) ? line.substr(source.size()) : ": " + line);
    }
  }
  return ": glslangValidator failed: " + oneLine(log);
}

} // namespace

std::vector<u32> compileGlsl(const std::string& path, gcn::Stage stage) {
  const std::string text = inFile(path, [&] { return readText(path); });
  const TemporaryFolder folder;
  const std::string source = folder / fmt::format("shader.{}", stageExtension(stage));
  writeFile(source, text);
  if (!runsWell({"glslangValidator", "--target-env", "vulkan1.1", source, "-o", folder / "spv"},
                folder / "log")) {
    fail(ErrorCode::BadInput, "{}{}", path, firstComplaint(readFile(folder / "log"), source));
  }
  return wordsOf(readFile(folder / "spv"));
}

} // namespace gcnspv::cli
