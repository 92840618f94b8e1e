#include "cli/convert/linked_stages.hpp"

#include "cli/convert/glsl.hpp"

namespace gcnspv::cli {
namespace {

/// Returns the stages that go between.
std::vector<GeneratedStage> linkInPlace(const ShaderSource& source, std::span<Translation> stages) {
  StageLink link = source.link(stages);
  for (Translation& stage : stages) {
    if (const GeneratedStage* edited = link.editOf(stage.reflection.stage)) {
      stage.spirv = edited->spirv;
      stage.reflection = edited->reflection;
    }
  }
  return std::move(link.between);
}

} // namespace

LinkedStages::LinkedStages(const ShaderSource& source, const TranslationOptions& options,
                           PassRecord* record, bool withLines)
    : translated(source.translate(options, record)), source_(source), shaders_(source.shaders()) {
  source.requireDescriptors(translated);
  if (withLines) {
    for (std::size_t i = 0; i < translated.size(); ++i) {
      withLines_.push_back({writeWithGuestLines(record->modules[i]), translated[i].reflection});
    }
    linkInPlace(source, withLines_);
  }
  generated = linkInPlace(source, translated);
}

const Reflection& LinkedStages::reflection(std::size_t index) const {
  return index < translated.size() ? translated[index].reflection
                                   : generated[index - translated.size()].reflection;
}

const gcn::GuestMemory& LinkedStages::memory(std::size_t index) const {
  return shaders_[std::min(index, shaders_.size() - 1)].memory;
}

std::span<const u32> LinkedStages::spirv(std::size_t index, bool withLines) const {
  return index < translated.size() ? (withLines ? withLines_ : translated)[index].spirv
                                   : generated[index - translated.size()].spirv;
}

Result<AddressedText> LinkedStages::glsl(std::size_t index) const {
  return guarded([&] {
    const InterfaceNames names =
        index < translated.size()
            ? interfaceNames(translated[index], shaders_[index], source_.fileOf(translated[index]))
            : InterfaceNames{};
    return toGlsl(spirv(index, true), names, memory(index));
  });
}

} // namespace gcnspv::cli
