#include "cli/asm.hpp"

#include "cli/dump_name.hpp"
#include "cli/listing.hpp"
#include "cli/patched_case.hpp"
#include "cli/shader_inputs.hpp"
#include "cli/shader_source.hpp"
#include "cli/write_file.hpp"
#include "gcn/listing/patching.hpp"

namespace gcnspv::cli {
namespace {

/// An output whose name promises another format is most likely a file that should be kept.
void requireFittingName(const AsmOptions& options) {
  const std::string& output = options.output;
  requireApart(output, options.path);
  if (hasSuffix(output, ".s")) {
    fail(ErrorCode::BadInput, "{} is named as a listing; choose another name", output);
  }
  if (!hasContainerSuffix(output) && !namesCase(output)) {
    return;
  }
  if (options.into.empty()) {
    fail(ErrorCode::BadInput,
         "{} would hold bare code; name the file that the code goes back into with --into", output);
  }
  if (namesCase(output) != namesCase(options.into)) {
    fail(ErrorCode::BadInput, "{} would have the format of {}; choose another name", output,
         options.into);
  }
}

std::string bareCode(const AsmOptions& options) {
  std::string bytes;
  for (const gcn::AssembledProgram& program : assembleFile(options.path, {.isNeo = options.neo})) {
    bytes += textOf(program.words);
  }
  return bytes;
}

std::string patchedCase(const AsmOptions& options) {
  Case testCase = inFile(options.into, [&] { return orThrow(parseCase(readFile(options.into))); });
  testCase.registers.neo |= u32{options.neo};
  patchCase(testCase, options.path, options.stage);
  return formatCase(testCase);
}

/// The shaders of a file, into which a listing's programs go.
class FilePatch {
public:
  FilePatch(const std::string& path, const std::string& listing)
      : path_(path), bytes_(readNamedFile(path)), listedStage_(stageInName(listing)) {
    std::vector<Input> parts = shadersOfFile(path, true);
    isArchive_ = !parts[0].problem && parts[0].part && parts[0].part->offset != 0;
    if (!isArchive_) {
      parts = shadersOfFile(path);
    }
    for (const Input& part : parts) {
      const Extent extent = part.part.value_or(Extent{0, bytes_.size()});
      shaders_.push_back({extent, guarded([&] {
                            return orThrow(gcn::parseShaderFile(ShaderBytes(part, {}).bytes()));
                          })});
    }
  }

  bool isNeo() const {
    return std::ranges::any_of(
        shaders_, [](const Shader& each) { return each.file && each.file->registers.neo != 0; });
  }

  void place(std::span<gcn::AssembledProgram> programs) const {
    for (gcn::AssembledProgram& program : programs) {
      const gcn::ShaderFile& old = *shaderFor(program).file;
      const u64 padding = old.format == gcn::FileFormat::BareCode
                              ? 0
                              : gcn::paddingBehind(old.codeDwords, program.words.size());
      const u64 start = gcn::ShaderFile::loadAddress;
      program.placement = {start, start, start + 4 * program.words.size() + padding};
    }
  }

  std::string with(std::vector<gcn::AssembledProgram> programs) && {
    // From the end, so that the others stay where they are.
    const auto offsetOf = [&](const auto& program) { return shaderFor(program).extent.offset; };
    std::ranges::sort(programs, std::greater(), offsetOf);
    if (const auto twice = std::ranges::adjacent_find(programs, {}, offsetOf);
        twice != programs.end()) {
      fail(ErrorCode::BadInput,
           "{}: the listing has two programs for one shader, on lines {} and {}", path_,
           twice[0].lines[0], twice[1].lines[0]);
    }
    for (gcn::AssembledProgram& program : programs) {
      const auto [offset, size] = shaderFor(program).extent;
      const std::string patched = inFile(path_, [&, offset = offset, size = size] {
        return gcn::withNewCode(std::as_bytes(std::span(bytes_)).subspan(offset, size),
                                std::move(program.words));
      });
      if (isArchive_ && patched.size() != size) {
        fail(ErrorCode::BadInput,
             "{}: the shader at byte {:#x} lies inside other data, so its size cannot change",
             path_, offset);
      }
      bytes_.replace(offset, size, patched);
    }
    return std::move(bytes_);
  }

private:
  struct Shader {
    Extent extent;
    Result<gcn::ShaderFile> file;
  };

  /// One that could be read.
  const Shader& shaderFor(const gcn::AssembledProgram& program) const {
    const std::string role = program.name.role.empty() && listedStage_
                                 ? gcn::stageNames[indexOf(*listedStage_)]
                                 : program.name.role;
    const auto found = shaders_.size() == 1
                           ? shaders_.begin()
                           : std::ranges::find_if(shaders_, [&](const Shader& each) {
                               return each.extent.offset == program.name.offset;
                             });
    if (found == shaders_.end()) {
      fail(ErrorCode::BadInput,
           "{}: it holds {} shaders, and the label {} names none; use those that disasm prints",
           path_, shaders_.size(), program.name.label());
    }
    const gcn::ShaderFile& file = inFile(path_, [&] {
      return found->file ? std::cref(*found->file) : throw Failure(found->file.error());
    });
    const DumpName named = parseDumpName(path_);
    // A fetch shader's name has the stage that calls it.
    const auto stage = file.statedStage || named.isFetchShader ? file.statedStage : named.stage;
    if (stage && !role.empty() && role != roleOf(*stage)) {
      fail(ErrorCode::BadInput, "{}: it is a {} shader, and the listing is of a {} shader", path_,
           roleOf(*stage), role);
    }
    return *found;
  }

  const std::string& path_;
  std::string bytes_;
  std::optional<gcn::Stage> listedStage_;
  std::vector<Shader> shaders_;
  bool isArchive_ = false; ///< Something may count on where the shaders lie.
};

std::string patchedFile(const AsmOptions& options) {
  FilePatch patch(options.into, options.path);
  auto programs = assembleFile(
      options.path, {.isNeo = options.neo || patch.isNeo(),
                     .place = [&](std::span<gcn::AssembledProgram> all) { patch.place(all); }});
  return std::move(patch).with(std::move(programs));
}

} // namespace

ExitStatus asmCommand(const AsmOptions& options) {
  const Result<void> result = guarded([&] {
    requireFittingName(options);
    writeResult(options.output, {options.into},
                options.into.empty()      ? bareCode(options)
                : namesCase(options.into) ? patchedCase(options)
                                          : patchedFile(options));
  });
  if (!result) {
    printError("gcnspv: {}\n", result.error().describe());
  }
  return result ? ExitStatus::Success : ExitStatus::InputFailed;
}

} // namespace gcnspv::cli
