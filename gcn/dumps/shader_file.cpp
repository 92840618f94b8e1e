#include "gcn/dumps/shader_file.hpp"

#include "gcn/dumps/cursor.hpp"
#include "gcn/dumps/formats.hpp"
#include "gcn/isa/decoder.hpp"

#include <tuple>

#include <algorithm>

namespace gcnspv::gcn {
namespace {

ShaderFile as(FileFormat format, ShaderFile file) {
  file.format = format;
  return file;
}

ShaderFile readAnyFormat(std::span<const std::byte> bytes) {
  if (bytes.size() > largestShaderFile) {
    fail(ErrorCode::Limit, "the shader file is larger than the limit of {} MiB",
         largestShaderFile >> 20);
  }
  if (isContainer(bytes)) {
    return hasContainerSignature(bytes, 0) ? readInnerContainer(bytes) : readContainer(bytes);
  }
  if (const std::optional<u64> start = startOfPigletBinary(bytes)) {
    return as(FileFormat::Piglet, readPigletBinary(bytes, *start));
  }
  // One that is cut off is still no code: its reader says what is missing.
  if (isFpPs4Dump(bytes) || (startsAsFpPs4Dump(bytes) && announcedFooter(bytes, 4))) {
    return as(FileFormat::FpPs4Dump, readFpPs4Dump(bytes));
  }
  return readCode(bytes);
}

} // namespace

void runAs(ShaderFile& file, HardwareStage stage) {
  using namespace stages_en;
  using enum Stage;
  // A copy shader by itself is a vertex shader that reads a buffer.
  constexpr std::pair<Stage, u32> places[] = {{Compute, 0},
                                              {Vertex, 0},
                                              {Pixel, 0},
                                              {Geometry, withGeometry},
                                              {Vertex, withGeometry},
                                              {Vertex, withTessellation},
                                              {Hull, withTessellation},
                                              {Vertex, 0},
                                              {Domain, withTessellation},
                                              {Domain, withBoth}};
  std::tie(file.stage, file.registers.vgtShaderStagesEn) = places[static_cast<u8>(stage)];
  if (file.registers.tessellates()) {
    file.registers.vgtPrimitiveType = patchPrimitive;
  }
}

bool decodesUpToAnEnd(std::span<const std::byte> bytes) {
  for (u64 position = 0; position + 4 <= bytes.size();) {
    std::array<u32, 2> words{};
    std::memcpy(words.data(), &bytes[position], std::min(sizeof words, bytes.size() - position));
    const Result<Instruction> in = decode(words);
    if (!in || words[0] == endProgramWord) {
      return in.has_value();
    }
    position += in->size;
  }
  return false;
}

ShaderFile readCode(std::span<const std::byte> bytes) {
  if (bytes.empty()) {
    fail(ErrorCode::BadInput, "the file is empty");
  }
  ShaderFile file;
  file.words = wordsOf(bytes);
  const std::optional<Footer> footer = findFooter(bytes);
  if (!footer) {
    if (bytes.size() % 4 != 0) {
      fail(ErrorCode::BadInput,
           "not a shader file: it has no known signature, and its {} bytes are no whole words of "
           "code",
           bytes.size());
    }
    file.format = FileFormat::BareCode;
    file.codeDwords = static_cast<u32>(file.words.size());
    return file;
  }
  file.format = FileFormat::CodeWithFooter;
  file.statedStage = footer->stage;
  file.hash = footer->hash;
  file.codeDwords = footer->codeBytes / 4;
  // psbc counts tables that are not there.
  if (const u64 tables = footer->slotBytes + footer->maskBytes;
      footer->codeBytes + tables <= footer->position) {
    file.usageSlots = readUsageSlots(bytes.subspan(footer->position - tables, footer->slotBytes));
  }
  return file;
}

std::size_t ShaderFile::read(u64 address, std::span<std::byte> into) const {
  const auto bytes = std::as_bytes(std::span(linked.empty() ? words : linked));
  const u64 offset = address - (loadAddress + 4 * words.size() - bytes.size());
  if (offset >= bytes.size()) {
    return 0;
  }
  const std::size_t count = std::min(bytes.size() - offset, into.size());
  std::copy_n(bytes.data() + offset, count, into.data());
  return count;
}

bool looksLikeShader(std::span<const std::byte> bytes) {
  return startOfPigletBinary(bytes) || isContainer(bytes) || isFpPs4Dump(bytes) ||
         announcedFooter(bytes, 0) || decodesUpToAnEnd(bytes);
}

Result<ShaderFile> parseShaderFile(std::span<const std::byte> bytes) {
  return guarded([&] { return readAnyFormat(bytes); });
}

Result<ShaderFile> readShaderFile(std::span<const std::byte> bytes, const FileHints& hints) {
  return guarded([&] {
    ShaderFile file = readAnyFormat(bytes);
    inferWhatIsMissing(file, hints);
    return file;
  });
}

} // namespace gcnspv::gcn
