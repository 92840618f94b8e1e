#include "cli/structurize.hpp"

#include "cli/files.hpp"
#include "cli/write_file.hpp"
#include "spv/reader.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "spv/writer.hpp"

namespace gcnspv::cli {
namespace {

/// The validator sees the output, but its complaint should lead to the input.
void requireValidOutput(const ir::Module& module, std::span<const u32> words) {
  const Result<void> valid = spv::validate(words);
  if (valid) {
    return;
  }
  const std::optional<std::size_t> index = spv::faultyInstruction(words);
  const ir::Id source = index ? spv::sourceOf(module, *index) : ir::Id::None;
  if (const std::optional<u64> word = module.guestAddress(module[source].origin)) {
    fail(ErrorCode::BadInput, "word {}: {}", *word, valid.error().message);
  }
  orThrow(valid);
}

} // namespace

std::string describe(const StructurizeStats& stats) {
  return fmt::format("rounds {}, clones {}, iterator-clones {}, trampolines {}, selectors {}, "
                     "dispatch-headers {}, depth {}, fallbacks {}, variables {}",
                     stats.rounds, stats.clones, stats.iteratorClones, stats.trampolines,
                     stats.selectors, stats.dispatchHeaders, stats.depth, stats.fallbacks,
                     stats.variables);
}

std::vector<u32> readSpirvWords(const std::string& path) {
  return hasSuffix(path, ".spvasm") ? orThrow(spv::assemble(readText(path)))
                                    : wordsOf(readFile(path));
}

ir::Module readSpirvFile(const std::string& path) {
  return orThrow(spv::read(readSpirvWords(path)));
}

ExitStatus structurizeCommand(const StructurizeOptions& options) {
  return attempt(options.path, [&] {
    ir::Module module = readSpirvFile(options.path);
    const Vec<StructurizeStats> stats = structurizeModule(module);
    for (std::size_t i = 0; options.showsStats && i < stats.size(); ++i) {
      printOutput("function {}: {}\n", i, describe(stats[i]));
    }
    const Vec<u32> words = spv::write(module);
    if (!options.skipValidation) {
      requireValidOutput(module, words);
    }
    writeFile(options.output, words);
  });
}

} // namespace gcnspv::cli
