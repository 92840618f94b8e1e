#include "tests/support/assembler.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>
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

std::vector<u32> assembleFor(std::string_view processor, std::string_view source) {
  const TemporaryFolder folder;
  const std::string stem = folder.file("code");
  std::ofstream(stem + ".s") << source << '\n';
  const std::string command = fmt::format(
      R"("{1}" -triple=amdgcn -mcpu={3} -filetype=obj "{0}.s" -o "{0}.o" 2>"{0}.log" && )"
      R"("{2}" -O binary -j .text "{0}.o" "{0}.bin" 2>"{0}.log")",
      stem, GCNSPV_LLVM_MC, GCNSPV_LLVM_OBJCOPY, processor);
  if (std::system(command.c_str()) != 0) {
    throw std::runtime_error("cannot assemble: " + contentOf(stem + ".log"));
  }
  const std::string bytes = contentOf(stem + ".bin");
  std::vector<u32> words((bytes.size() + 3) / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return words;
}

/// GFX10 has another prefix for VOP3, and its opcode, CLAMP and OP_SEL lie elsewhere.
u32 inNeoLayout(u32 word, bool hasCarry) {
  if (word >> 26 != 0b110101) {
    return word;
  }
  const u32 modifiers =
      hasCarry ? word & 0x7f00 : (word & 0x700) | (word >> 15 & 1) << 11 | (word >> 11 & 15) << 12;
  return 0b110100U << 26 | (word >> 16 & 511) << 17 | (word >> 25 & 1) << 16 | modifiers |
         (word & 0xff);
}

std::string neoAsData(std::string line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string::npos; };
  if (has("v_mad_mix")) {
    line.replace(line.find("mad"), 3, "fma");
  }
  const std::vector<u32> words = assembleFor(
      has("wave_") || has("row_bcast") ? "gfx900" : "gfx1010 -mattr=+wavefrontsize64", line);
  const std::string first = fmt::format(".long {:#x}", inNeoLayout(words.at(0), has("_co_")));
  return words.size() == 1 ? first : fmt::format("{}, {:#x}", first, words[1]);
}

} // namespace

std::vector<u32> assemble(std::string_view source) {
  constexpr std::string_view marker = "neo ";
  std::istringstream lines{std::string(source)};
  std::string plain;
  for (std::string line; std::getline(lines, line); plain += '\n') {
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    const bool isNeo = line.compare(start, marker.size(), marker) == 0;
    plain += isNeo ? neoAsData(line.substr(start + marker.size())) : line;
  }
  return assembleFor("bonaire", plain);
}

} // namespace gcnspv::test
