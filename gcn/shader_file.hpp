#pragma once

#include "gcn/descriptors.hpp"
#include "gcn/shader.hpp"
#include "ir/error.hpp"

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
};

/// What the shader expects in a run of user data. A hint: where the code disagrees, it is right.
struct UsageSlot {
  UsageKind kind{};
  u8 apiSlot = 0;
  u8 firstDword = 0; ///< From 16 on, it is in the block that ExtendedUserData points to.
  u8 flags = 0;

  /// For Resource and WritableResource.
  bool hasEightDwords() const { return (flags & 1) != 0; }
  bool isTexture() const { return (flags & 2) != 0; }
};

/// A texture that the file's reflection data lists.
struct DeclaredTexture {
  u32 apiSlot = 0;
  TextureType type = TextureType::T2D;
  bool writable = false;
};

/// The content of a `.sb` file. As guest memory, it is `words` at `loadAddress` and nothing else.
struct ShaderFile final : GuestMemory {
  static constexpr u64 loadAddress = 0x10000;

  Stage stage = Stage::Compute;
  Registers registers;
  std::vector<VertexInput> vertexInputs;
  std::vector<UsageSlot> usageSlots;
  std::vector<DeclaredTexture> textures;
  std::vector<TextureSlot> textureSlots;
  std::vector<u32> words; ///< The code, then its tables, footer and embedded constants.
  u32 codeDwords = 0;

  std::span<const u32> code() const { return std::span(words).first(codeDwords); }

  /// It refers to this object, which must stay where it is.
  Shader shader() const { return {stage, registers, *this, false, vertexInputs, textureSlots}; }

  std::size_t read(u64 address, std::span<std::byte> into) const override;
};

/// Reads a vertex, pixel or compute shader from a `.sb` file, bare or inside a Piglet binary.
Result<ShaderFile> readShaderFile(std::span<const std::byte> bytes);

} // namespace gcnspv::gcn
