#include "cli/shader_source.hpp"

#include "cli/dump_name.hpp"
#include "emulator-hooks/executor/prepared_stage.hpp"

namespace gcnspv::cli {
namespace {

/// A file that should have a signature would otherwise be taken for bad code.
void requireSignature(const Input& input, std::span<const std::byte> bytes) {
  if (!input.part && !bytes.empty() && hasContainerSuffix(input.path) &&
      !gcn::looksLikeShader(bytes)) {
    fail(ErrorCode::BadInput,
         "not a shader file: it is cut off or damaged, or has the signature of no known format");
  }
}

void addFetchShader(gcn::FileHints& hints, const Input& input) {
  if (hints.fetchShader.empty() && !input.fetchShader.empty()) {
    const auto words =
        guarded([&] { return wordsOf(readFile(input.fetchShader, gcn::largestFetchShader)); });
    if (!words || words->empty()) {
      fail(words ? ErrorCode::BadInput : words.error().code, "its fetch shader: {}",
           words ? "the file is empty" : words.error().message);
    }
    hints.fetchShader = *words;
  }
}

gcn::ShaderFile readInput(const Input& input, const gcn::FileHints& hints) {
  if (parseDumpName(input.path).isFetchShader) {
    fail(ErrorCode::BadInput, "a fetch shader is translated only as a part of its vertex shader");
  }
  const ShaderBytes loaded(input, hints);
  return orThrow(gcn::readShaderFile(loaded.bytes(), loaded.hints));
}

} // namespace

ShaderBytes::ShaderBytes(const Input& input, gcn::FileHints given)
    : contents(input.read(gcn::largestShaderFile)), hints(std::move(given)) {
  requireSignature(input, bytes());
  if (!hints.stage && input.startsFile()) {
    hints.stage = parseDumpName(input.path).stage;
  }
  addFetchShader(hints, input);
}

ShaderSource::ShaderSource(const Input& input, const gcn::FileHints& hints) {
  if (input.problem || namesCase(input.path)) {
    Case& read = case_.emplace(orThrow(parseCase(input.read())));
    read.registers.neo |= u32{hints.neo};
    vulkan::requireKnownTargets(read);
  } else if (input.pixelShader) {
    readPair(input, hints);
  } else {
    files_.push_back(readInput(input, hints));
  }
}

void ShaderSource::readPair(const Input& input, gcn::FileHints hints) {
  hints.isOfPair = true;
  hints.stage.reset(); // No one stage suits both.
  for (const Input* member : {&input, input.pixelShader.get()}) {
    Result<gcn::ShaderFile> file = guarded([&] { return readInput(*member, hints); });
    if (!file) {
      nameStage(file.error(), member == &input ? gcn::Stage::Vertex : gcn::Stage::Pixel);
    }
    files_.push_back(orThrow(std::move(file)));
  }
  orThrow(gcn::linkPair(files_[0], files_[1], hints));
}

const gcn::ShaderFile* ShaderSource::fileOf(const Translation& stage) const {
  const auto found = std::ranges::find(files_, stage.reflection.stage, &gcn::ShaderFile::stage);
  return found != files_.end() ? &*found : nullptr;
}

std::vector<gcn::Shader> ShaderSource::shaders() const {
  std::vector<gcn::Shader> shaders;
  if (!case_) {
    std::ranges::transform(files_, std::back_inserter(shaders), &gcn::ShaderFile::shader);
    return shaders;
  }
  for (const gcn::Stage stage : case_->stages()) {
    shaders.push_back(case_->shader(stage));
  }
  return shaders;
}

std::vector<Translation> ShaderSource::translate(TranslationOptions options,
                                                 PassObserver* observer) const {
  options.generic = !case_;
  std::vector<Translation> translations;
  for (const gcn::Shader& shader : shaders()) {
    translations.push_back(vulkan::translateStage(shader, options, observer));
  }
  return translations;
}

std::vector<std::string_view> ShaderSource::assumptions(const Translation& stage) const {
  std::vector<std::string_view> all;
  if (const gcn::ShaderFile* file = fileOf(stage)) {
    all.assign(file->assumptions.begin(), file->assumptions.end());
  }
  all.insert(all.end(), stage.reflection.assumptions.begin(), stage.reflection.assumptions.end());
  return all;
}

void ShaderSource::requireDescriptors(std::span<const Translation> stages) const {
  if (case_) {
    for (const Translation& stage : stages) {
      orThrow(findResources(stage, case_->shader(stage.reflection.stage)));
    }
  }
}

StageLink ShaderSource::link(std::span<const Translation> stages) const {
  std::vector<StageModule> modules;
  modules.reserve(stages.size());
  for (const Translation& stage : stages) {
    modules.push_back({stage.spirv, stage.reflection});
  }
  if (files_.size() == 2) {
    return orThrow(linkStages(Primitive::Triangle, false, modules[0], modules[1]));
  }
  return case_ && case_->draw ? linkOf(*case_->draw, modules) : StageLink{};
}

} // namespace gcnspv::cli
