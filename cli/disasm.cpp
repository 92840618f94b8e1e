#include "cli/commands.hpp"
#include "cli/dump_name.hpp"
#include "cli/listing.hpp"
#include "cli/shader_inputs.hpp"
#include "cli/shader_source.hpp"
#include "gcn/dumps/formats.hpp"

#include <sstream>

namespace gcnspv::cli {
namespace {

std::string textOfCode(const gcn::Code& code) {
  return gcn::formatListing(gcn::listCode(code));
}

std::string listCase(Case testCase, bool asksForNeo) {
  testCase.registers.neo |= u32{asksForNeo};
  std::string text;
  std::vector<CodeSection> listed;
  for (const gcn::Stage stage : testCase.stages()) {
    for (CodeSection& section : codeOf(testCase.shader(stage))) {
      // Stages may share code, and labels must differ.
      if (std::ranges::any_of(listed, [&](const auto& other) { return section.overlaps(other); })) {
        section.labelPrefix = section.name.value_or(gcn::ProgramName{}).role + '_';
      }
      listed.push_back(section);
      text += (text.empty() ? "" : "\n") + textOfCode(section);
    }
  }
  return text;
}

/// The fetch shader is a comment, so that the listing assembles to the shader's own bytes.
std::string listFile(const Input& input, bool asksForNeo) {
  const ShaderBytes loaded(input, {});
  gcn::ShaderFile file = orThrow(gcn::parseShaderFile(loaded.bytes()));
  file.registers.neo |= u32{asksForNeo};
  file.statedStage = file.statedStage ? file.statedStage : loaded.hints.stage;
  if (file.statedStage) {
    gcn::runAs(file, *file.statedStage);
  }
  if (file.fetchShader.empty()) {
    file.fetchShader = loaded.hints.fetchShader;
  }
  std::vector<CodeSection> sections = codeOf(file);
  if (parseDumpName(input.path).isFetchShader) {
    sections.front().name = gcn::ProgramName{"fetch"};
  }
  if (CodeSection& own = sections.front(); input.part && own.name) {
    own.name->offset = input.part->offset;
    own.labelPrefix += fmt::format("{:x}_", input.part->offset);
  }
  std::string text = textOfCode(sections.front());
  if (sections.back().isFetchShader) {
    std::istringstream lines(textOfCode(sections.back()));
    for (std::string line; std::getline(lines, line);) {
      text += fmt::format("; {}\n", line);
    }
  }
  return text;
}

std::string listing(const Input& input, const DisasmOptions& options) {
  if (options.raw) {
    return textOfCode({gcn::ShaderFile::loadAddress, wordsOf(input.read(gcn::largestShaderFile)),
                       std::nullopt, options.neo});
  }
  if (namesCase(input.path)) {
    return listCase(orThrow(parseCase(input.read())), options.neo);
  }
  const std::string title =
      input.part ? fmt::format("; the shader at byte {:#x}\n", input.part->offset) : "";
  return title + listFile(input, options.neo);
}

} // namespace

ExitStatus disasmCommand(const DisasmOptions& options) {
  const std::vector<Input> inputs =
      options.raw ? std::vector{Input{options.path}} : shadersOfFile(options.path, options.scans);
  return attemptEach(inputs, [&](const Input& input) { writeOutput(listing(input, options)); });
}

} // namespace gcnspv::cli
