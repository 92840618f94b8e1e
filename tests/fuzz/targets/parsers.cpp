#include "emulator-hooks/cases/case_file.hpp"
#include "gcn/dumps/scan.hpp"
#include "gcn/dumps/shader_file.hpp"
#include "gcn/isa/decoder.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/encoder.hpp"
#include "gcn/listing/listing.hpp"
#include "gcn/listing/patching.hpp"
#include "ir/text.hpp"
#include "ir/verifier.hpp"
#include "spv/reader.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "spv/writer.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "transform/structurize/structurize.hpp"

namespace gcnspv::fuzz {
namespace {

std::string_view textOf(Input input) {
  return {reinterpret_cast<const char*>(input.data()), input.size()};
}

void requireRoundTrip(const std::vector<u32>& words, bool isNeo) {
  const std::string listing = gcn::formatListing(gcn::listCode({.words = words, .isNeo = isNeo}));
  require(words.empty() || mustWork(gcn::assembleListing(listing))[0].words == words,
          "a listing assembles to its code");
}

} // namespace

std::vector<u32> wordsOf(Input input) {
  std::vector<u32> words(input.size() / 4);
  std::ranges::copy(input.first(4 * words.size()), reinterpret_cast<std::byte*>(words.data()));
  return words;
}

void checkCode(Input input) {
  const std::vector<u32> words = wordsOf(input);
  for (const bool isNeo : {false, true}) {
    requireRoundTrip(words, isNeo);
  }
  if (const Result<gcn::Instruction> first = gcn::decode(words); isAccepted(first)) {
    const u64 bits = gcn::encode(*first);
    const std::array again{static_cast<u32>(bits), static_cast<u32>(bits >> 32)};
    require(gcn::disassemble(mustWork(gcn::decode(again))) == gcn::disassemble(*first),
            "encoding keeps an instruction's meaning");
  }
}

void checkListing(Input input) {
  const auto programs = gcn::assembleListing(textOf(input));
  if (isAccepted(programs) && programs->front().words.size() < 0x1000) {
    requireRoundTrip(programs->front().words, true);
  }
}

void checkContainer(Input input) {
  const Result<gcn::ShaderFile> file = gcn::readShaderFile(input);
  if (isAccepted(file)) {
    require(file->codeDwords <= file->words.size(), "the code lies in the file");
    std::vector<u32> longer(file->code().begin(), file->code().end());
    longer.push_back(0xbf810000);
    isAccepted(guarded([&] { return gcn::withNewCode(input, longer); }));
  }
  const bool looksLikeOne = gcn::looksLikeShader(input);
  require(looksLikeOne || !file || !file->statesRegisters(), "a search passes over no container");
  for (const gcn::FoundShader& found : gcn::scanForShaders(input)) {
    require(found.offset < found.footer && found.footer < found.offset + found.size &&
                found.offset + found.size <= input.size(),
            "what a scan finds lies in the input, around its footer");
    isAccepted(gcn::parseShaderFile(input.subspan(found.offset, found.size)));
  }
  for (const gcn::FoundShader& part : gcn::splitShaderFile(input)) {
    require(part.size != 0 && part.offset + part.size <= input.size(), "a part lies in the input");
  }
}

void checkSpirv(Input input) {
  const std::vector<u32> words = wordsOf(input);
  Result<ir::Module> module = spv::read(words);
  if (!isAccepted(module)) {
    return;
  }
  const auto structured = guarded([&] {
    structurizeModule(*module);
    return spv::write(*module);
  });
  if (isAccepted(structured) && spv::validate(words)) {
    mustWork(spv::validate(*structured));
  }
}

void checkIrText(Input input) {
  const Result<ir::Module> module = ir::parse(textOf(input));
  // The verifier calls what it finds a bug, as it expects the passes' own work.
  if (isAccepted(module) && ir::verify(*module)) {
    const std::string text = ir::print(*module);
    require(ir::print(mustWork(ir::parse(text))) == text, "printed IR parses back");
  }
}

void checkCase(Input input) {
  const Result<Case> parsed = parseCase(textOf(input));
  const auto isSmall = [](const auto& region) { return region.bytes.size() < 0x10000; };
  if (isAccepted(parsed) && std::ranges::all_of(parsed->memory.regions(), isSmall)) {
    const std::string text = formatCase(*parsed);
    require(formatCase(mustWork(parseCase(text))) == text, "a formatted case parses back");
  }
}

} // namespace gcnspv::fuzz
