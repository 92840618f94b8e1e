#pragma once

#include "gcn/isa/descriptors.hpp"
#include "gcn/shader.hpp"
#include "ir/error.hpp"

#include <algorithm>
#include <vector>

namespace gcnspv::gcn {

enum class UsageKind : u8 {
  Resource = 0x00,
  Sampler = 0x01,
  ConstantBuffer = 0x02,
  VertexBuffer = 0x03,
  WritableResource = 0x04,
  ResourceTableRoot = 0x0a,
  FetchShader = 0x12,
  ResourceTable = 0x13,
  SamplerTable = 0x15,
  ConstantBufferTable = 0x16,
  VertexBufferTable = 0x17,
  WritableResourceTable = 0x19,
  ExtendedUserData = 0x1b,
  IndirectResourceTable = 0x1c,
};

/// What the shader expects in a run of user data. A hint: where the code disagrees, it is right.
struct UsageSlot {
  UsageKind kind{};
  u8 apiSlot = 0;
  u8 firstDword = 0; ///< From 16 on, it is in the block that ExtendedUserData points to.
  u8 flags = 0;

  /// For Resource and WritableResource.
  bool isTexture() const { return (flags & 2) != 0; }
};

/// From TextureType::T1D on.
inline constexpr std::array<std::string_view, 8> textureTypeNames = {
    "1d", "2d", "3d", "cube", "1d-array", "2d-array", "2d-msaa", "2d-msaa-array"};

inline std::string_view nameOf(TextureType type) {
  return textureTypeNames[static_cast<u8>(type) - static_cast<u8>(TextureType::T1D)];
}

/// A texture that the file's reflection data lists.
struct DeclaredTexture {
  u32 apiSlot = 0;
  TextureType type = TextureType::T2D;
  bool writable = false;
};

/// An entry of a container's table of a vertex shader's exports, or of a pixel shader's inputs.
struct Varying {
  u32 index = 0; ///< Of the parameter or the attribute.
  u32 semantic = 0;
  std::string name; ///< Only where the file links by names.
  u32 element = 0;  ///< Of an array or a matrix.
};

/// What a file or its name can say that a shader runs as.
enum class HardwareStage : u8 {
  Compute,
  Vertex,
  Pixel,
  Geometry,
  Export,
  Local,
  Hull,
  Copy,
  Domain,
  DomainExport
};

enum class FileFormat : u8 { Container, Piglet, FpPs4Dump, CodeWithFooter, BareCode };

inline constexpr u64 largestShaderFile = u64{32} << 20;
inline constexpr u64 largestFetchShader = u64{16} << 10;
inline constexpr u32 mostVertexInputs = 32;

/// What is known of a shader from outside its file. Each takes the place of an assumption; what
/// the file itself states is changed only by `registers`.
struct FileHints {
  std::optional<HardwareStage> stage;
  std::optional<u32> userSgprs;
  std::optional<std::array<u32, 3>> workgroupSize;
  std::optional<u32> ldsBytes;
  std::optional<TextureType> imageType;
  std::vector<ImageUse> imageUses; ///< Each goes for all instructions with the same T#.
  std::vector<VertexInput> vertexInputs;
  std::vector<std::pair<u32, u32>> registers; ///< The index of a word of Registers, and its value.
  std::vector<u32> fetchShader;
  /// Runs the fetch shader as it is, even where vertex attributes could stand for it.
  bool pullsVertices = false;
  bool neo = false;      ///< It is for a PS4 Pro, whether or not the file says so.
  bool isOfPair = false; ///< `linkPair` will follow.

  bool sets(u32 registerIndex) const {
    return std::ranges::count(registers, registerIndex, &std::pair<u32, u32>::first) != 0;
  }
};

/// One shader from a file. As guest memory, it is `words` at `loadAddress`, and a fetch shader that
/// is run as it is directly in front of them.
struct ShaderFile final : GuestMemory {
  static constexpr u64 loadAddress = 0x10000;

  FileFormat format = FileFormat::Container;
  std::optional<HardwareStage> statedStage;
  u64 hash = 0; ///< The footer's; zero if there is none.
  std::vector<UsageSlot> usageSlots;
  std::vector<DeclaredTexture> textures;
  std::vector<Varying> varyings;
  bool linksByName = false; ///< As Piglet does; otherwise by semantics.
  std::vector<u32> words;   ///< The code, then its tables, footer and embedded constants.
  u32 codeDwords = 0;
  std::vector<u32> fetchShader;
  std::vector<std::byte> reflectionData; ///< For `declaredNames`.
  /// By user SGPR, the start of what it points to. Only an fpPS4 dump has these.
  std::array<std::vector<u32>, userDataCount> tables;

  Stage stage = Stage::Compute;
  Registers registers;
  std::vector<VertexInput> vertexInputs;
  std::vector<TextureSlot> textureSlots;
  std::vector<ImageUse> imageUses;
  /// The fetch shader and `words`, with branches for the call and the return; usually empty.
  std::vector<u32> linked;
  /// What was inferred from the code, or taken for granted.
  std::vector<std::string> assumptions;

  bool statesRegisters() const { return format <= FileFormat::FpPs4Dump; }
  std::span<const u32> code() const { return std::span(words).first(codeDwords); }

  /// It refers to this object, which must stay where it is.
  Shader shader() const {
    return {stage, registers, *this, false, vertexInputs, textureSlots, imageUses};
  }

  std::size_t read(u64 address, std::span<std::byte> into) const override;
};

/// Whether the bytes have a format's signature, or are code that ends as a program does.
bool looksLikeShader(std::span<const std::byte> bytes);

/// Just what the file states, for a shader of any stage. See docs/dumps.md for the formats.
Result<ShaderFile> parseShaderFile(std::span<const std::byte> bytes);

/// A shader that is ready to translate: what the file lacks is taken from
/// the hints, or else inferred from the code.
Result<ShaderFile> readShaderFile(std::span<const std::byte> bytes, const FileHints& hints = {});

/// Sets the registers of two files that were read with these hints, so that the first's output at
/// each location is the second's input there.
Result<void> linkPair(ShaderFile& vertex, ShaderFile& pixel, const FileHints& hints);

} // namespace gcnspv::gcn
