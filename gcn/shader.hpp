#pragma once

#include "gcn/isa/descriptors.hpp"
#include "gcn/isa/graphics_registers.hpp"
#include "gcn/texture_examples.hpp"

#include <optional>

namespace gcnspv::gcn {

/// Where a vertex shader expects its missing fetch shader to leave one input.
struct VertexInput {
  u8 semantic = 0;
  u8 firstVgpr = 0;
  u8 components = 0;
  bool perInstance = false;
};

/// Where in its user data a shader file expects the T# of a texture that it declares.
struct TextureSlot {
  u8 firstDword = 0;
  TextureType type = TextureType::T2D;
};

/// What one image instruction of a shader file is taken to use, where no slot says.
struct ImageUse {
  u64 address = 0;
  TextureType type = TextureType::T2D;
};

/// The bits that were read of each word of Registers, and then of `drawTraitsOf`.
using RegisterReads = std::array<u32, registerWords + 1>;
inline constexpr u32 drawTraitsIndex = registerWords;

inline u32 watchedWord(const Registers& registers, u32 index) {
  return index == drawTraitsIndex ? drawTraitsOf(registers) : registers.word(index);
}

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
  std::span<const ImageUse> imageUses; ///< In order of address.
  RegisterReads* reads = nullptr;
  /// Makes it the copy shader, run for this stream. Its stage is Vertex.
  std::optional<u32> copiedStream;
  const TextureExamples* examples = nullptr;
  bool hasProbes = false; ///< It is traced: the lifter follows each instruction with an Op::Probe.

  ProgramSlot slot() const { return copiedStream ? ProgramSlot::Vs : registers.slotOf(stage); }
  const ProgramRegisters& program() const { return registers.program(slot()); }
  u64 entry() const { return program().codeAddress() & addressMask; }

  /// Translation learns of registers only through this and what follows, so that its key holds
  /// just the bits that mattered. `word` is a member of `registers`.
  u32 read(const u32& word, BitField bits = {0, 32}) const {
    note(registers.indexOf(word), bits);
    return bits.of(word);
  }
  u32 readRsrc1(BitField bits) const { return read(program().rsrc1, bits); }
  u32 readRsrc2(BitField bits) const { return read(program().rsrc2, bits); }
  bool isIn(DrawTrait trait) const {
    const BitField bit{static_cast<u8>(trait), 1};
    note(drawTraitsIndex, bit);
    return bit.of(drawTraitsOf(registers)) != 0;
  }

  /// Whether it is a vertex shader that has the primitive's number in v2.
  bool verticesHavePrimitiveId() const {
    return stage == Stage::Vertex && slot() == ProgramSlot::Vs && !copiedStream &&
           read(registers.vgtGsMode, gs::scenario) == gs::scenarioA;
  }
  /// Whether the rings of the geometry stage lie in LDS.
  bool hasRingsOnChip() const {
    return read(registers.vgtGsMode, gs::onChip) == gs::bothRingsOnChip;
  }
  /// In the GS-to-VS ring: of one thread's earlier streams, and from one vertex to the next.
  u32 wordsBeforeStream(u32 stream) const {
    return stream == 0 ? 0 : read(registers.vgtGsvsRingOffset[stream - 1], gs::ringWords);
  }
  u32 wordsBetweenEmitted(u32 stream) const {
    const u32& size =
        stream == 0 ? registers.vgtGsVertItemsize : registers.vgtGsLaterVertItemsize[stream - 1];
    return hasRingsOnChip() ? read(size, gs::ringWords) : gs::threadsInGsVsRow;
  }
  bool hasStreamOutSgprs() const {
    return slot() == ProgramSlot::Vs && readRsrc2(rsrc2::vertexStreamOutEnable) != 0;
  }
  bool streamsOut(u32 stream) const {
    return read(registers.vgtStrmoutConfig, {static_cast<u8>(stream), 1}) != 0;
  }
  /// Whether it finds its place in a ring by its lane. Each thread is then lane 0 of its own wave.
  bool runsAlone() const {
    if (stage == Stage::Compute || stage == Stage::Pixel) {
      return false;
    }
    return slot() == ProgramSlot::Es || stage == Stage::Geometry
               ? hasRingsOnChip()
               : copiedStream || hasStreamOutSgprs();
  }

  u32 allocatedVgprs() const { return rsrc1::allocatedVgprs(readRsrc1(rsrc1::vgprs)); }
  u32 threadsAlong(u32 axis) const { return read(registers.computeNumThread[axis], numThreadFull); }
  u32 threadsPerWorkgroup() const { return threadsAlong(0) * threadsAlong(1) * threadsAlong(2); }
  /// Whether every lane of every wave is known to hold a thread.
  bool hasFullWaves() const {
    return stage == Stage::Compute && threadsPerWorkgroup() % waveSize == 0;
  }

  u32 readInputControl(u32 attribute, BitField bits) const {
    return read(registers.spiPsInputCntl[attribute], bits);
  }
  /// P10 and P20 are then the second and the third vertex's own values.
  bool passesVertices(u32 attribute) const {
    return readInputControl(attribute, ps_input_cntl::useDefault) != 0 &&
           readInputControl(attribute, ps_input_cntl::flatShade) != 0;
  }
  bool takesDefault(u32 attribute) const {
    return readInputControl(attribute, ps_input_cntl::useDefault) != 0 &&
           !passesVertices(attribute);
  }

private:
  void note(u32 index, BitField bits) const {
    if (reads != nullptr) {
      (*reads)[index] |= bits.mask();
    }
  }
};

} // namespace gcnspv::gcn
