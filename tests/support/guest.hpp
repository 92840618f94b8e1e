#pragma once

#include "emulator-hooks/executor/replay.hpp"
#include "tests/support/case_builder.hpp"

#include <gcnspv/gcnspv.hpp>

namespace gcnspv::test {

/// For a desktop GPU. It reads the case's memory as that is at each call.
gcnspv_translator_info translatorInfoFor(const Case& guest);

using vulkan::loadRegisters;

/// A draw with eight resources, laid out as games have them. Its fetch shader reads positions and
/// coordinates through two V#s, and a third has a scale. Its pixel shader multiplies a tint from a
/// fourth with two textures, each through its own sampler.
struct SampleDraw : CaseBuilder {
  struct VertexTable {
    gcn::BufferDescriptor positions;
    gcn::BufferDescriptor coordinates;
  };
  struct PixelTable {
    std::array<gcn::TextureDescriptor, 2> textures;
    std::array<gcn::SamplerDescriptor, 2> samplers;
    gcn::BufferDescriptor tint;
  };

  static constexpr u32 side = 16;
  /// A literal in the pixel shader, which it adds to alpha.
  static constexpr u32 marker = 0x3d012345;

  SampleDraw();

  /// Writes the two tables to guest memory.
  void storeTables();

  VertexTable vertexTable{};
  PixelTable pixelTable{};
  u64 vertexTableAddress = 0;
  u64 pixelTableAddress = 0;
  u64 fetchShader = 0;
  u64 target = 0;
};

/// A dispatch that loads 64 values through a V# with a format, adds `addend`, and stores them.
struct SampleDispatch : CaseBuilder {
  explicit SampleDispatch(u32 addend = 1);

  /// Of the V# that it loads through. It sets what the case expects, too.
  void setFormat(gcn::DataFormat format);

  u32 addend;
  u64 input;
  u64 output;
};

/// How often this thread has called operator new.
u64 allocationCount();

} // namespace gcnspv::test
