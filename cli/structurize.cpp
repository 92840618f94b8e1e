#include "cli/structurize.hpp"

#include "cli/files.hpp"
#include "spv/reader.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "spv/writer.hpp"

namespace gcnspv::cli {
namespace {

std::vector<u32> assembleText(std::string_view text) {
  constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
  if (text.find('\0') != std::string_view::npos) {
    fail(ErrorCode::BadInput,
         "it has zero bytes, so it is binary or UTF-16; assembly must be UTF-8");
  }
  text.remove_prefix(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
  return orThrow(spv::assemble(text));
}

std::vector<u32> wordsOf(const std::string& bytes) {
  if (bytes.size() % 4 != 0) {
    fail(ErrorCode::BadInput,
         "word {}: the file ends inside it, so it is cut off or not a SPIR-V binary",
         bytes.size() / 4);
  }
  std::vector<u32> words(bytes.size() / 4);
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return words;
}

} // namespace

std::string describe(const StructurizeStats& stats) {
  return fmt::format("rounds {}, clones {}, iterator-clones {}, trampolines {}, selectors {}, "
                     "dispatch-headers {}, depth {}, fallbacks {}, variables {}",
                     stats.rounds, stats.clones, stats.iteratorClones, stats.trampolines,
                     stats.selectors, stats.dispatchHeaders, stats.depth, stats.fallbacks,
                     stats.variables);
}

ir::Module readSpirvFile(const std::string& path) {
  const std::string bytes = readFile(path);
  return orThrow(spv::read(path.ends_with(".spvasm") ? assembleText(bytes) : wordsOf(bytes)));
}

ExitStatus structurizeCommand(const StructurizeOptions& options) {
  return attempt(options.path, [&] {
    ir::Module module = readSpirvFile(options.path);
    for (std::size_t i = 0; i < module.functions.size(); ++i) {
      const StructurizeStats stats = structurizeCfg(module, module.functions[i]);
      if (options.showsStats) {
        fmt::print("function {}: {}\n", i, describe(stats));
      }
    }
    const Vec<u32> words = spv::write(module);
    if (!options.skipValidation) {
      orThrow(spv::validate(words));
    }
    writeFile(options.output, words);
  });
}

} // namespace gcnspv::cli
