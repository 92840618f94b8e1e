#include "gcn/shader_file.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace gcnspv::gcn {
namespace {

// Offsets from the start of a `.sb`.
constexpr u64 bodySizeAt = 0x10;
constexpr u64 signatureAt = 0x24;
constexpr u64 stageAt = 0x2c;
constexpr u64 headerDwordsAt = 0x2d;
constexpr u64 headerAt = 0x34;
constexpr u64 slotCountAt = 0x37;
constexpr u64 rsrc1At = 0x44;

constexpr u32 footerBytes = 28;

/// Reads little-endian values one after another, and fails at the end of its bytes.
class Cursor {
public:
  Cursor(std::span<const std::byte> bytes, u64 position) : bytes_(bytes), position_(position) {}

  std::span<const std::byte> take(u64 count) {
    if (position_ + count > bytes_.size()) {
      fail(ErrorCode::BadInput,
           "the shader file is cut off or damaged: it has {} bytes and refers to byte {}",
           bytes_.size(), position_ + count - 1);
    }
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  template <typename T>
  T next() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

private:
  std::span<const std::byte> bytes_;
  u64 position_;
};

template <typename T>
T valueAt(std::span<const std::byte> bytes, u64 position) {
  return Cursor(bytes, position).next<T>();
}

bool hasText(std::span<const std::byte> bytes, u64 position, std::string_view text) {
  return position + text.size() <= bytes.size() &&
         std::memcmp(&bytes[position], text.data(), text.size()) == 0;
}

/// A Piglet binary is GLSL source followed by a whole `.sb`.
std::span<const std::byte> withoutPigletWrapper(std::span<const std::byte> bytes) {
  if (!hasText(bytes, 0, "\x71\xbc\x91\xe8")) {
    return bytes;
  }
  Cursor cursor(bytes, 12);
  cursor.take(cursor.next<u32>());
  return cursor.take(cursor.next<u32>());
}

Stage stageOf(u8 hardwareStage) {
  constexpr std::string_view names[] = {"", "", "", "geometry", "", "export", "local", "hull"};
  switch (hardwareStage) {
  case 1:
    return Stage::Vertex;
  case 2:
    return Stage::Pixel;
  case 4:
    return Stage::Compute;
  default:
    if (hardwareStage == 0 || hardwareStage >= std::size(names)) {
      fail(ErrorCode::BadInput, "the shader file has the unknown stage {}", hardwareStage);
    }
    fail(ErrorCode::Unsupported, "shader files of the {} stage are not supported",
         names[hardwareStage]);
  }
}

/// Returns the number of entries in the input table.
u32 readRegisters(ShaderFile& file, Cursor& header) {
  Registers& r = file.registers;
  ProgramRegisters& program = r.program(file.stage);
  program.pgmLo = ShaderFile::loadAddress >> 8;
  const auto fill = [&](auto&... registers) { ((registers = header.next<u32>()), ...); };
  fill(program.rsrc1, program.rsrc2);
  switch (file.stage) {
  case Stage::Vertex:
    fill(r.spiVsOutConfig, r.spiShaderPosFormat, r.paClVsOutCntl);
    break;
  case Stage::Pixel:
    fill(r.spiShaderZFormat, r.spiShaderColFormat, r.spiPsInputEna, r.spiPsInputAddr,
         r.spiPsInControl, r.spiBarycCntl, r.dbShaderControl, r.cbShaderMask);
    r.cbTargetMask = r.cbShaderMask;
    break;
  case Stage::Compute:
    fill(r.computeNumThread[0], r.computeNumThread[1], r.computeNumThread[2]);
    break;
  }
  return header.next<u32>() & 0xff;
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

/// With no vertex shader to match semantics against, input n takes parameter n.
void readPixelInputs(ShaderFile& file, Cursor& header, u32 count) {
  constexpr BitField defaultValue{8, 2};
  constexpr BitField flat{10, 1};
  if (count > file.registers.spiPsInputCntl.size()) {
    fail(ErrorCode::BadInput, "the pixel shader has {} inputs, and the hardware 32", count);
  }
  for (u32 index = 0; index < count; ++index) {
    const u32 entry = header.next<u16>();
    file.registers.spiPsInputCntl[index] =
        ps_input_cntl::parameter.holding(index) |
        ps_input_cntl::defaultValue.holding(defaultValue.of(entry)) |
        ps_input_cntl::flatShade.holding(flat.of(entry));
  }
}

void readHeader(ShaderFile& file, std::span<const std::byte> bytes) {
  file.stage = stageOf(valueAt<u8>(bytes, stageAt));
  Cursor header(bytes, rsrc1At);
  const u32 inputCount = readRegisters(file, header);
  file.usageSlots.resize(valueAt<u8>(bytes, slotCountAt));
  for (UsageSlot& slot : file.usageSlots) {
    const auto [kind, apiSlot, firstDword, flags] = header.next<std::array<u8, 4>>();
    slot = {static_cast<UsageKind>(kind), apiSlot, firstDword, flags};
  }
  if (file.stage == Stage::Vertex) {
    readVertexInputs(file, header, inputCount);
  } else if (file.stage == Stage::Pixel) {
    readPixelInputs(file, header, inputCount);
  }
}

/// psbc misstates where the footer is, so look for one whose code fits in front of it.
u32 codeBytesOf(std::span<const std::byte> body) {
  for (u64 position = 0; position + footerBytes <= body.size(); position += 4) {
    if (hasText(body, position, "OrbShdr")) {
      const u32 length = valueAt<u32>(body, position + 8) >> 8;
      if (length != 0 && length <= position && length % 4 == 0) {
        return length;
      }
    }
  }
  fail(ErrorCode::BadInput, "the shader file has no valid OrbShdr footer after its code");
}

std::optional<DeclaredTexture> declaredTexture(u32 apiSlot, u32 bufferType) {
  using enum TextureType;
  constexpr TextureType readOnly[] = {
      T1D, T2D, T3D, Cube, T1DArray, T2DArray, Cube, T2DMultisample, T2DMultisampleArray};
  constexpr TextureType writable[] = {T1D, T2D, T3D, T1DArray, T2DArray};
  if (const u32 index = bufferType - 1; index < std::size(readOnly)) {
    return DeclaredTexture{apiSlot, readOnly[index], false};
  }
  if (const u32 index = bufferType - 13; index < std::size(writable)) {
    return DeclaredTexture{apiSlot, writable[index], true};
  }
  return std::nullopt;
}

void readTextures(ShaderFile& file, Cursor reflection) {
  const u32 bufferCount = valueAt<u32>(reflection.take(28), 0);
  for (u32 index = 0; index < bufferCount; ++index) {
    const auto record = reflection.take(24);
    if (const auto texture = declaredTexture(valueAt<u32>(record, 0), valueAt<u8>(record, 8))) {
      file.textures.push_back(*texture);
    }
  }
}

void matchTexturesToSlots(ShaderFile& file) {
  for (const DeclaredTexture& texture : file.textures) {
    const UsageKind kind = texture.writable ? UsageKind::WritableResource : UsageKind::Resource;
    for (const UsageSlot& slot : file.usageSlots) {
      if (slot.kind == kind && slot.apiSlot == texture.apiSlot) {
        file.textureSlots.push_back({slot.firstDword, texture.type});
      }
    }
  }
}

ShaderFile readContainer(std::span<const std::byte> bytes) {
  if (!hasText(bytes, signatureAt, "Shdr")) {
    fail(ErrorCode::BadInput, "not a shader file: there is no Shdr signature at byte {}",
         signatureAt);
  }
  ShaderFile file;
  readHeader(file, bytes);

  const u64 codeAt = headerAt + u64{4} * valueAt<u8>(bytes, headerDwordsAt);
  const u64 reflectionAt = signatureAt + valueAt<u32>(bytes, bodySizeAt);
  const auto body = Cursor(bytes, codeAt).take(std::max(reflectionAt, codeAt) - codeAt);
  file.codeDwords = codeBytesOf(body) / 4;
  file.words.resize((body.size() + 3) / 4);
  std::memcpy(file.words.data(), body.data(), body.size());

  if (reflectionAt < bytes.size()) {
    readTextures(file, Cursor(bytes, reflectionAt));
    matchTexturesToSlots(file);
  }
  return file;
}

} // namespace

std::size_t ShaderFile::read(u64 address, std::span<std::byte> into) const {
  const auto bytes = std::as_bytes(std::span(words));
  if (address < loadAddress || address - loadAddress >= bytes.size()) {
    return 0;
  }
  const auto rest = bytes.subspan(address - loadAddress);
  const std::size_t count = std::min(rest.size(), into.size());
  std::copy_n(rest.begin(), count, into.begin());
  return count;
}

Result<ShaderFile> readShaderFile(std::span<const std::byte> bytes) {
  return guarded([&] { return readContainer(withoutPigletWrapper(bytes)); });
}

} // namespace gcnspv::gcn
