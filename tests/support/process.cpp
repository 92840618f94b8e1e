#include "tests/support/process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

namespace gcnspv::test {
namespace {

namespace fs = std::filesystem;

// Names are UTF-8 on Windows too.

fs::path nativePath(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

std::string utf8Of(const fs::path& path) {
  const std::u8string name = path.generic_u8string();
  return {name.begin(), name.end()};
}

std::string shellWord(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return quoted + "'";
}

} // namespace

ScratchFolder::ScratchFolder() {
  do {
    root_ =
        utf8Of(fs::temp_directory_path() / fmt::format("gcnspv-{:08x}", std::random_device{}()));
  } while (!fs::create_directory(nativePath(root_)));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(nativePath(root_), ignored);
}

std::string ScratchFolder::path(std::string_view name) const {
  return utf8Of(nativePath(root_) / nativePath(name));
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
  fs::create_directories(nativePath(path(name)).parent_path());
  std::ofstream(nativePath(path(name)), std::ios::binary) << contents;
  return path(name);
}

std::string ScratchFolder::read(std::string_view name) const {
  std::ifstream file(nativePath(path(name)), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> ScratchFolder::list(std::string_view folder) const {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(nativePath(path(folder)), missing)) {
    if (!entry.is_directory()) {
      names.push_back(utf8Of(entry.path().lexically_relative(nativePath(path(folder)))));
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

Finished runProgram(const std::vector<std::string>& command) {
  const ScratchFolder folder;
  std::string line = "GCNSPV_VALIDATE=1 "; // For every module that `translate` makes.
  for (const std::string& word : command) {
    line += shellWord(word) + " ";
  }
  line += fmt::format(">{} 2>{}; echo $? >{}", shellWord(folder.path("out")),
                      shellWord(folder.path("err")), shellWord(folder.path("status")));
  if (std::system(line.c_str()) != 0) {
    throw std::runtime_error("cannot run " + line);
  }
  return {std::stoi(folder.read("status")), folder.read("out"), folder.read("err")};
}

} // namespace gcnspv::test
