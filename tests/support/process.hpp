#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcnspv::test {

/// A new folder, removed with all that it holds.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path(std::string_view name = "") const;
  /// Makes the folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;
  /// Empty if there is no such file.
  std::string read(std::string_view name) const;
  /// Every file below a sub-folder, relative to it and sorted.
  std::vector<std::string> list(std::string_view folder) const;

private:
  std::string root_;
};

struct Finished {
  int status = 0; ///< From 128 on, it was killed by a signal.
  std::string out;
  std::string err;
};

/// Runs a program with these arguments, taken literally.
Finished runProgram(const std::vector<std::string>& command);

} // namespace gcnspv::test
