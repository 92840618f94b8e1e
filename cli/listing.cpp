#include "cli/listing.hpp"

#include "emulator-hooks/executor/prepared_stage.hpp"
#include "gcn/dumps/formats.hpp"
#include "gcn/isa/decoder.hpp"
#include "gcn/listing/code_map.hpp"
#include "gcn/reachable_code.hpp"

namespace gcnspv::cli {
namespace {

/// Calls `visit(word, instruction)` for each until it returns false. Returns the words gone over.
std::size_t walk(std::span<const u32> words, auto visit) {
  std::size_t word = 0;
  for (bool goesOn = true; goesOn && word < words.size();) {
    const Result<gcn::Instruction> in = gcn::decode(words.subspan(word));
    goesOn = visit(word, in);
    word += in ? in->size / 4 : 1;
  }
  return word;
}

std::vector<u32> throughReturn(std::vector<u32> words) {
  words.resize(walk(words, [](std::size_t, const Result<gcn::Instruction>& in) {
    return !in || in->opcode != gcn::Opcode::s_setpc_b64;
  }));
  return words;
}

/// The user SGPR through which the first call goes, if it does.
std::optional<u32> sgprOfFetchShader(std::span<const u32> code) {
  std::optional<u32> sgpr;
  walk(code, [&](std::size_t, const Result<gcn::Instruction>& in) {
    const bool calls = in && in->opcode == gcn::Opcode::s_swappc_b64;
    if (calls && in->src[0].code + 1U < gcn::userDataCount) {
      sgpr = in->src[0].code;
    }
    return !calls;
  });
  return sgpr;
}

/// What is mapped from a program's address up to the next program, within reason.
std::vector<u32> memoryFrom(const gcn::Shader& shader, u64 entry) {
  u64 bytes = u64{4} << 20;
  for (const gcn::ProgramRegisters& other : shader.registers.programs) {
    if (const u64 start = other.codeAddress() & gcn::addressMask; start > entry) {
      bytes = std::min(bytes, start - entry);
    }
  }
  std::vector<u32> words(bytes / 4);
  words.resize(shader.memory.read(entry, std::as_writable_bytes(std::span(words))) / 4);
  return words;
}

/// With the functions and constants that it finds through s_getpc_b64. Nothing says where constants
/// end, so they are included only if mapped memory soon does.
std::vector<u32> programAt(const gcn::Shader& shader, u64 entry) {
  constexpr std::size_t mostDataDwords = 16384;
  std::vector<u32> direct = orThrow(gcn::readReachableCode(shader.memory, entry));
  if (gcn::CodeMap(direct).distances.empty()) {
    return direct;
  }
  std::vector<u32> words = memoryFrom(shader, entry);
  const gcn::CodeMap map(words);
  const std::size_t end = std::max(direct.size(), map.reachedEnd());
  const bool hasDataBehind = std::ranges::any_of(map.dataPlaces(), [&](i64 place) {
    return place / 4 >= static_cast<i64>(end) && place / 4 < std::ssize(words);
  });
  if (end >= words.size()) {
    return end == direct.size() ? direct : words;
  }
  words.resize(hasDataBehind && words.size() - end <= mostDataDwords ? words.size() : end);
  return words;
}

bool usesImages(std::span<const u32> code) {
  bool isFound = false;
  walk(code, [&](std::size_t, const Result<gcn::Instruction>& in) {
    isFound = in && in->encoding == gcn::Encoding::Mimg;
    return !isFound;
  });
  return isFound;
}

/// The code tells which texture has which type, unless all the `known` ones have the same.
void findImageTypes(CodeSection& section, gcn::Stage stage,
                    std::span<const gcn::TextureType> known) {
  using enum gcn::HardwareStage;
  gcn::FileHints hints{.neo = section.isNeo};
  hints.stage = stage == gcn::Stage::Compute ? Compute
                : stage == gcn::Stage::Pixel ? Pixel
                                             : Vertex;
  if (!known.empty() && std::ranges::count(known, known[0]) == std::ssize(known)) {
    hints.imageType = known[0];
  }
  if (const auto file = gcn::readShaderFile(std::as_bytes(std::span(section.words)), hints)) {
    section.images = file->imageUses;
    for (gcn::ImageUse& use : section.images) {
      use.address += section.address - gcn::ShaderFile::loadAddress;
    }
  }
}

/// None if it does not translate.
std::vector<gcn::TextureType> boundTextureTypes(const gcn::Shader& shader) {
  std::vector<gcn::TextureType> types;
  if (const auto bound = guarded(
          [&] { return orThrow(findResources(vulkan::translateStage(shader, {}), shader)); })) {
    for (const gcn::TextureDescriptor& image : bound->images) {
      types.push_back(static_cast<gcn::TextureType>(image[gcn::TextureDescriptor::type]));
    }
  }
  std::erase_if(types, [](gcn::TextureType type) { return type < gcn::TextureType::T1D; });
  return types;
}

} // namespace

std::string roleOf(gcn::HardwareStage stage) {
  gcn::ShaderFile file;
  gcn::runAs(file, stage);
  return stage == gcn::HardwareStage::Copy ? "copy" : gcn::stageNames[indexOf(file.stage)];
}

std::vector<CodeSection> codeOf(const gcn::Shader& shader) {
  const auto section = [&](const char* role, u64 address, std::vector<u32> words) {
    const gcn::Code code{address, std::move(words), gcn::ProgramName{role},
                         shader.registers.neo != 0, true};
    return CodeSection{code, false, shader.slot()};
  };
  std::vector<CodeSection> sections = {section(gcn::stageNames[indexOf(shader.stage)],
                                               shader.entry(), programAt(shader, shader.entry()))};
  if (usesImages(sections[0].words)) {
    findImageTypes(sections[0], shader.stage, boundTextureTypes(shader));
  }
  if (const auto sgpr = sgprOfFetchShader(sections[0].words);
      sgpr && shader.stage == gcn::Stage::Vertex) {
    const u32* pair = &shader.program().userData[*sgpr];
    const u64 address = join64(pair[0], pair[1]) & gcn::addressMask;
    if (const auto code = gcn::readReachableCode(shader.memory, address)) {
      sections.push_back(section("fetch", address, throughReturn(*code)));
      sections.back().isFetchShader = true;
      sections.back().userSgpr = *sgpr;
    }
  }
  if (shader.stage == gcn::Stage::Geometry) {
    const u64 copy =
        shader.registers.program(gcn::ProgramSlot::Vs).codeAddress() & gcn::addressMask;
    sections.push_back(section("copy", copy, programAt(shader, copy)));
    sections.back().slot = gcn::ProgramSlot::Vs;
  }
  return sections;
}

std::vector<CodeSection> codeOf(const gcn::ShaderFile& file) {
  const bool isNeo = file.registers.neo != 0;
  CodeSection own{{gcn::ShaderFile::loadAddress,
                   {file.code().begin(), file.code().end()},
                   gcn::ProgramName{file.statedStage ? roleOf(*file.statedStage) : ""},
                   isNeo,
                   false,
                   file.imageUses}};
  if (own.images.empty() && usesImages(own.words)) {
    std::vector<gcn::TextureType> declared;
    std::ranges::transform(file.textures, std::back_inserter(declared),
                           &gcn::DeclaredTexture::type);
    findImageTypes(own, file.stage, declared);
  }
  std::vector<CodeSection> sections = {own};
  if (const std::vector<u32> fetch = throughReturn(file.fetchShader); !fetch.empty()) {
    sections.push_back(
        {{own.address - 4 * fetch.size(), fetch, gcn::ProgramName{"fetch"}, isNeo}, true});
  }
  return sections;
}

std::string listWithAddresses(const CodeSection& section) {
  std::string text;
  std::vector<std::string> labels;
  for (const gcn::ListingLine& line : gcn::listCode(section)) {
    if (line.text.starts_with(section.labelPrefix)) {
      labels.push_back(line.text);
    } else if (line.address) {
      for (const std::string& label : std::exchange(labels, {})) {
        text += fmt::format("{:#x} {}\n", *line.address, label);
      }
      text += fmt::format("{:#x}  {}{}{}\n", *line.address, line.text,
                          line.note.empty() ? "" : " ; ", line.note);
    }
  }
  return text;
}

} // namespace gcnspv::cli
