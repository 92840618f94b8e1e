#pragma once

#include "gcn/descriptors.hpp"
#include "gcn/registers.hpp"

namespace gcnspv::gcn {

/// Where a vertex shader expects its missing fetch shader to leave one input.
struct VertexInput {
  u8 semantic = 0;
  u8 firstVgpr = 0;
  u8 components = 0;
};

/// Where in its user data a shader file expects the T# of a texture that it declares.
struct TextureSlot {
  u8 firstDword = 0;
  TextureType type = TextureType::T2D;
};

/// One stage's program and the state that it runs in. It owns nothing.
struct Shader {
  Stage stage;
  const Registers& registers;
  const GuestMemory& memory;

  /// False for a shader file, which has code and some registers but neither user data nor
  /// descriptors. Its call to the fetch shader then loads `vertexInputs` from vertex attributes.
  bool hasUserData = true;
  std::span<const VertexInput> vertexInputs;
  std::span<const TextureSlot> textureSlots;

  const ProgramRegisters& program() const { return registers.program(stage); }
  /// Whether every lane of every wave is known to hold a thread.
  bool hasFullWaves() const {
    return stage == Stage::Compute && registers.threadsPerWorkgroup() % waveSize == 0;
  }
};

} // namespace gcnspv::gcn
