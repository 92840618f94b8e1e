// The `.sb` container, and the Piglet binary around one.

#include "gcn/dumps/cursor.hpp"
#include "gcn/dumps/formats.hpp"
#include "gcn/dumps/layout.hpp"

#include <algorithm>

namespace gcnspv::gcn {
namespace {

using namespace file_layout;

std::optional<HardwareStage> stageInHeader(u8 number) {
  using enum HardwareStage;
  constexpr HardwareStage stages[] = {Vertex, Pixel, Geometry, Compute, Export, Local, Hull};
  return number != 0 && number <= std::size(stages) ? std::optional(stages[number - 1])
                                                    : std::nullopt;
}

/// Returns the word that counts the entries of the semantic tables, in the stages where their
/// layout is known.
std::optional<u32> readRegisters(ShaderFile& file, Cursor& header) {
  Registers& r = file.registers;
  ProgramRegisters& program = r.program(file.stage);
  const auto fill = [&](auto&... registers) { ((registers = header.next<u32>()), ...); };
  fill(program.rsrc1, program.rsrc2);
  switch (r.slotOf(file.stage)) {
  case ProgramSlot::Vs:
    fill(r.spiVsOutConfig, r.spiShaderPosFormat, r.paClVsOutCntl);
    break;
  case ProgramSlot::Ps:
    fill(r.spiShaderZFormat, r.spiShaderColFormat, r.spiPsInputEna, r.spiPsInputAddr,
         r.spiPsInControl, r.spiBarycCntl, r.dbShaderControl, r.cbShaderMask);
    r.cbTargetMask = r.cbShaderMask;
    break;
  case ProgramSlot::Cs:
    fill(r.computeNumThread[0], r.computeNumThread[1], r.computeNumThread[2]);
    break;
  case ProgramSlot::Gs:
    fill(r.vgtStrmoutConfig, r.vgtGsOutPrimType, r.vgtGsInstanceCnt);
    return std::nullopt;
  case ProgramSlot::Hs:
    fill(r.vgtTfParam, r.vgtHosMaxTessLevel, r.vgtHosMinTessLevel);
    return std::nullopt;
  default:
    return std::nullopt;
  }
  return header.next<u32>();
}

void readVertexInputs(ShaderFile& file, Cursor& header, u32 count) {
  for (u32 index = 0; index < count; ++index) {
    const auto [semantic, firstVgpr, components, spare] = header.next<std::array<u8, 4>>();
    if (components > 4 || firstVgpr + components > 256) {
      fail(ErrorCode::BadInput, "vertex input {} has {} components from v{}", index, components,
           firstVgpr);
    }
    file.vertexInputs.push_back({semantic, firstVgpr, components});
  }
}

void readVertexExports(ShaderFile& file, Cursor& header, u32 count) {
  constexpr BitField parameter{8, 5};
  for (u32 index = 0; index < count; ++index) {
    const u32 entry = header.next<u16>();
    file.varyings.push_back({parameter.of(entry), entry & 0xff});
  }
}

/// Until `linkPair` matches them with a vertex shader's exports, input n takes parameter n.
void readPixelInputs(ShaderFile& file, Cursor& header, u32 count) {
  constexpr BitField defaultValue{8, 2};
  constexpr BitField flat{10, 1};
  constexpr BitField custom{12, 1}; // On Neo it is part of another field.
  if (count > file.registers.spiPsInputCntl.size()) {
    fail(ErrorCode::BadInput, "the pixel shader has {} inputs, and the hardware 32", count);
  }
  for (u32 index = 0; index < count; ++index) {
    const u32 entry = header.next<u16>();
    file.varyings.push_back({index, entry & 0xff});
    if (custom.of(entry) != 0 && file.registers.neo == 0) {
      file.assumptions.push_back(fmt::format(
          "attribute {} is interpolated as any other, though its table marks it as custom", index));
    }
    file.registers.spiPsInputCntl[index] =
        ps_input_cntl::parameter.holding(index) |
        ps_input_cntl::defaultValue.holding(defaultValue.of(entry)) |
        ps_input_cntl::flatShade.holding(flat.of(entry));
  }
}

void readHeader(ShaderFile& file, std::span<const std::byte> inner) {
  constexpr BitField isForNeo{1, 1};
  file.registers.neo = isForNeo.of(valueAt<u8>(inner, consolesAt));
  file.statedStage = stageInHeader(valueAt<u8>(inner, stageAt));
  if (!file.statedStage) {
    fail(ErrorCode::BadInput, "the shader file has the unknown stage {}",
         valueAt<u8>(inner, stageAt));
  }
  runAs(file, *file.statedStage);
  Cursor header(inner, rsrc1At);
  const std::optional<u32> counts = readRegisters(file, header);
  if (!counts) {
    return;
  }
  file.usageSlots = readUsageSlots(header.take(4 * valueAt<u8>(inner, slotCountAt)));
  if (file.stage == Stage::Vertex) {
    readVertexInputs(file, header, *counts & 0xff);
    readVertexExports(file, header, *counts >> 8 & 0xff);
  } else if (file.stage == Stage::Pixel) {
    readPixelInputs(file, header, *counts & 0xff);
  }
}

} // namespace

bool hasContainerSignature(std::span<const std::byte> bytes, u64 position) {
  return hasText(bytes, position, containerSignature);
}

bool isContainer(std::span<const std::byte> bytes) {
  return hasContainerSignature(bytes, outerHeaderBytes) || hasContainerSignature(bytes, 0);
}

bool startsInnerContainer(std::span<const std::byte> bytes, u64 position) {
  const u64 prefix = footerSignature.size() - containerSignature.size();
  return hasContainerSignature(bytes, position) &&
         (position < prefix || !hasText(bytes, position - prefix, footerSignature)) &&
         (position + stageAt >= bytes.size() ||
          stageInHeader(valueAt<u8>(bytes, position + stageAt)));
}

u64 codeOffsetOf(std::span<const std::byte> inner) {
  return headerAt + u64{4} * valueAt<u8>(inner, headerDwordsAt);
}

std::optional<u64> sizeOfContainer(std::span<const std::byte> bytes) {
  const u64 reflectionAt = outerHeaderBytes + valueAt<u32>(bytes, bodySizeAt);
  if (reflectionAt > bytes.size()) {
    return std::nullopt;
  }
  return reflectionAt + sizeOfReflectionData(bytes.subspan(reflectionAt));
}

ShaderFile readInnerContainer(std::span<const std::byte> inner) {
  ShaderFile file;
  readHeader(file, inner);
  const u64 codeAt = codeOffsetOf(inner);
  const auto body = Cursor(inner, codeAt).take(std::max<u64>(inner.size(), codeAt) - codeAt);
  const std::optional<Footer> footer = findFooter(body);
  if (!footer) {
    fail(ErrorCode::BadInput, "the shader file has no valid OrbShdr footer after its code");
  }
  file.hash = footer->hash;
  file.codeDwords = footer->codeBytes / 4;
  file.words = wordsOf(body);
  return file;
}

ShaderFile readContainer(std::span<const std::byte> bytes, bool isInPiglet) {
  if (!hasContainerSignature(bytes, outerHeaderBytes)) {
    fail(ErrorCode::BadInput, "there is no Shdr signature at byte {} of the .sb", outerHeaderBytes);
  }
  const u32 bodySize = valueAt<u32>(bytes, bodySizeAt);
  ShaderFile file = readInnerContainer(Cursor(bytes, outerHeaderBytes).take(bodySize));
  constexpr BitField compiler{0, 4};
  constexpr u32 glslCompiler = 2;
  file.linksByName = isInPiglet || compiler.of(valueAt<u8>(bytes, compilerAt)) == glslCompiler;
  if (outerHeaderBytes + bodySize < bytes.size()) {
    readReflectionData(file, bytes, outerHeaderBytes + bodySize);
  }
  return file;
}

std::optional<u64> startOfPigletBinary(std::span<const std::byte> bytes) {
  for (const u64 position : {0, 4}) {
    if (hasText(bytes, position, pigletSignature)) {
      return position;
    }
  }
  return std::nullopt;
}

std::optional<u64> containerInPiglet(std::span<const std::byte> bytes, u64 position) {
  const u64 field = position + pigletSourceSizeAt;
  return field + 4 <= bytes.size() ? std::optional(field + 8 + valueAt<u32>(bytes, field))
                                   : std::nullopt;
}

/// It is GLSL source followed by a whole `.sb`, each behind its size.
ShaderFile readPigletBinary(std::span<const std::byte> bytes, u64 position) {
  Cursor cursor(bytes, position + pigletSourceSizeAt);
  cursor.take(cursor.next<u32>());
  return readContainer(cursor.take(cursor.next<u32>()), true);
}

} // namespace gcnspv::gcn
