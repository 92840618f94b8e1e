#include "cli/convert/outputs.hpp"

#include "emulator-hooks/lookup/settings.hpp"
#include "emulator-hooks/lookup/word_stream.hpp"

namespace gcnspv::cli {
namespace {

void addNumbers(WordWriter& digest, std::initializer_list<u64> numbers) {
  digest.add(hashAll(numbers));
}

void addCase(WordWriter& digest, const Case& testCase) {
  digest.add(hashAll(std::span(&testCase.registers, 1)));
  addNumbers(digest, {testCase.draw ? 1 + indexOf(testCase.draw->topology) : 0});
  for (const RegionMemory::Region& region : testCase.memory.regions()) {
    addNumbers(digest, {region.address});
    digest.add(hashAll(region.bytes));
  }
}

void addFile(WordWriter& digest, const gcn::ShaderFile& file) {
  digest.add(hashAll(std::span(&file.registers, 1)));
  addNumbers(digest, {~u64{indexOf(file.stage)}, file.imageUses.size()});
  digest.add(hashAll(file.words));
  digest.add(hashAll(file.linked));
  digest.add(hashAll(file.vertexInputs));
  digest.add(hashAll(file.textureSlots));
  for (const gcn::ImageUse& use : file.imageUses) {
    addNumbers(digest, {use.address, indexOf(use.type)});
  }
  for (const std::string& assumption : file.assumptions) {
    digest.add(hashAll(assumption));
  }
}

void addNames(WordWriter& digest, const gcn::ShaderFile& file) {
  digest.add(hashAll(std::span(file.reflectionData)));
  digest.add(hashAll(file.usageSlots));
  addNumbers(digest, {file.linksByName});
  for (const gcn::Varying& varying : file.varyings) {
    addNumbers(digest, {varying.index, varying.semantic});
  }
}

} // namespace

Hash fingerprintOf(const TranslateOptions& options) {
  WordWriter digest;
  digest.add(hashAll(std::string_view(GCNSPV_VERSION)));
  digest.add(lookup::Settings{options.forTranslator()}.hash());
  addNumbers(digest, {options.emitsAssembly, options.emitsIr, options.emitsGlsl,
                      options.addsDebugInfo, options.dumpsPasses});
  return digest.hash();
}

Hash fingerprintOf(const ShaderSource& source, const Hash& settings, bool seesNames) {
  WordWriter digest;
  digest.add(settings);
  if (source.testCase() != nullptr) {
    addCase(digest, *source.testCase());
  }
  for (const gcn::ShaderFile& file : source.files()) {
    addFile(digest, file);
    if (seesNames) {
      addNames(digest, file);
    }
  }
  return digest.hash();
}

} // namespace gcnspv::cli
