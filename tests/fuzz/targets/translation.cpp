// The input is two words of settings and then code. It is translated as a bare dump or, with its
// own words for user data and guest memory, as a draw or dispatch that has descriptors.

#include "emulator-hooks/lookup/profile_fields.hpp"
#include "emulator-hooks/translate.hpp"
#include "gcn/dumps/shader_file.hpp"
#include "gcn/interpreter/interpreter.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "tests/fuzz/targets/endless_memory.hpp"

namespace gcnspv::fuzz {
namespace {

namespace setting {
constexpr BitField stage{0, 2};       ///< The last value leaves it to `otherStage`.
constexpr BitField otherStage{29, 3}; ///< Zero leaves it to inference.
constexpr BitField hasState{2, 1};
constexpr BitField subgroupHalvings{3, 2};
constexpr BitField isGeneric{5, 1};
constexpr BitField prefersAttributes{6, 1};
constexpr BitField exactFloats{7, 1};
constexpr BitField needsWorkarounds{8, 1};
constexpr BitField lacksFeatures{9, 1};
constexpr BitField fetchShaderWords{10, 4}; ///< At the end of the code.
constexpr BitField isBaseConsole{14, 1};
} // namespace setting

TranslationOptions optionsFor(u32 settings) {
  const auto has = [&](BitField bit) { return bit.of(settings) != 0; };
  TranslationOptions options{
      .exactFloats = has(setting::exactFloats) ? ExactFloats::Always : ExactFloats::InCompute,
      .vertexFetch =
          has(setting::prefersAttributes) ? VertexFetch::Attributes : VertexFetch::Pulled,
      .generic = has(setting::isGeneric) || !has(setting::hasState)};
  DeviceProfile& device = options.device;
  device.subgroupSize >>= setting::subgroupHalvings.of(settings);
  lookup::forEachWorkaround(
      device, [&](std::string_view, bool& flag) { flag = has(setting::needsWorkarounds); });
  for (bool* feature : {&device.int64Atomics, &device.narrowStorage, &device.robustBufferAccess2,
                        &device.nullDescriptor, &device.uniformBuffers, &device.robustVertexInput,
                        &device.robustImageAccess, &device.minLod, &device.cubeArrays,
                        &device.fragmentBarycentrics, &device.floats.fusesSingles}) {
    *feature = !has(setting::lacksFeatures);
  }
  return options;
}

/// Each half of `changes` names a register and the bit of it to flip.
gcn::Registers stateFor(const gcn::ShaderFile& file, std::span<const u32> words, u32 changes) {
  gcn::Registers registers = file.registers;
  gcn::ProgramRegisters& program = registers.program(file.stage);
  for (u32 i = 0; i < gcn::userDataCount; ++i) {
    program.userData[gcn::userDataCount - 1 - i] = words[words.size() - 1 - i % words.size()];
  }
  for (const u32 change : {changes & 0xffff, changes >> 16}) {
    const u32 index = (change & 0xff) % gcn::registerWords;
    registers.setWord(index, registers.word(index) ^ 1U << (change >> 8) % 32);
  }
  // Elsewhere it could run on through a million words.
  program.pgmLo = gcn::ShaderFile::loadAddress >> 8;
  program.pgmHi = 0;
  return registers;
}

void requireErrorOrValidModule(const gcn::Shader& shader, const TranslationOptions& options) {
  if (const Result<Translation> translation = translate(shader, options); isAccepted(translation)) {
    mustWork(spv::validate(translation->spirv));
  }
}

} // namespace

void checkTranslation(Input input) {
  const std::vector<u32> words = wordsOf(input);
  if (words.size() <= translationSettingWords) {
    return;
  }
  const u32 settings = words[0];
  const std::span code = std::span(words).subspan(translationSettingWords);
  gcn::FileHints hints{.neo = setting::isBaseConsole.of(settings) == 0};
  if (const auto stage = static_cast<gcn::HardwareStage>(setting::stage.of(settings));
      stage <= gcn::HardwareStage::Pixel) {
    hints.stage = stage;
  } else if (const u32 other = setting::otherStage.of(settings); other != 0) {
    hints.stage = static_cast<gcn::HardwareStage>(indexOf(gcn::HardwareStage::Pixel) + other);
  }
  const auto fetchWords =
      std::min<std::size_t>(setting::fetchShaderWords.of(settings), code.size());
  hints.fetchShader.assign(code.last(fetchWords).begin(), code.end());
  const Result<gcn::ShaderFile> file = gcn::readShaderFile(std::as_bytes(code), hints);
  if (!isAccepted(file)) {
    return;
  }
  if (setting::hasState.of(settings) == 0) {
    return requireErrorOrValidModule(file->shader(), optionsFor(settings));
  }
  const gcn::Registers registers = stateFor(*file, code, words[1]);
  EndlessMemory memory(*file, std::as_bytes(code));
  requireErrorOrValidModule({file->stage, registers, memory}, optionsFor(settings));
  if (file->stage == gcn::Stage::Compute) {
    isAccepted(gcn::interpret(registers, {1, 1, 1}, memory, {.stepLimit = 100}));
  }
}

} // namespace gcnspv::fuzz
