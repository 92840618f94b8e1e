#pragma once

#include "cli/console.hpp"
#include "cli/files.hpp"

namespace gcnspv::cli {

struct ShaderSearch {
  bool scans = false; ///< Looks inside files too.
  std::string skippedFolder;
  u32 jobs = 0;
  std::vector<Input> further; ///< Inputs to go after those that are found.
};

struct ShaderInputs {
  std::vector<Input> shaders; ///< Each has a name of its own.
  std::vector<std::string> passedOver;
};

/// Each PATH that is a file, and the files in each folder that are cases or shaders, by their names
/// or else by their contents. A fetch shader goes with its vertex shader.
ShaderInputs findShaders(std::span<const std::string> paths, const ShaderSearch& search);

/// The shaders of one file, at least one, with the fetch shader that lies beside it. With `scans`
/// they may lie inside a larger file.
std::vector<Input> shadersOfFile(const std::string& path, bool scans = false);

/// Reports what `work` throws for an input, and goes on with the next.
ExitStatus attemptEach(std::span<const Input> inputs, auto work) {
  ExitStatus status = ExitStatus::Success;
  for (const Input& input : inputs) {
    status = std::max(status, attempt(input.label(), [&] { work(input); }));
  }
  return status;
}

/// The two shaders of `--pair` as one input. Each is a path, with `@OFFSET` after it if the file
/// has several shaders of that stage.
Input pairInput(const std::string& vertex, const std::string& pixel);

} // namespace gcnspv::cli
