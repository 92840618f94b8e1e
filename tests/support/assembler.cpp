#include "tests/support/assembler.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <stdexcept>

namespace gcnspv::test {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
public:
  TemporaryFolder() {
    do {
      path_ = fs::temp_directory_path() / fmt::format("gcnspv-{:08x}", std::random_device{}());
    } while (!fs::create_directory(path_));
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string file(std::string_view name) const { return (path_ / name).string(); }

private:
  fs::path path_;
};

std::string contentOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace

std::vector<u32> assemble(std::string_view source) {
  const TemporaryFolder folder;
  const std::string stem = folder.file("code");
  std::ofstream(stem + ".s") << source << '\n';
  const std::string command = fmt::format(
      R"("{1}" -triple=amdgcn -mcpu=bonaire -filetype=obj "{0}.s" -o "{0}.o" 2>"{0}.log" && )"
      R"("{2}" -O binary -j .text "{0}.o" "{0}.bin" 2>"{0}.log")",
      stem, GCNSPV_LLVM_MC, GCNSPV_LLVM_OBJCOPY);
  if (std::system(command.c_str()) != 0) {
    throw std::runtime_error("cannot assemble: " + contentOf(stem + ".log"));
  }
  const std::string bytes = contentOf(stem + ".bin");
  std::vector<u32> words((bytes.size() + 3) / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return words;
}

} // namespace gcnspv::test
