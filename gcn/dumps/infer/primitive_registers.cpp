// The registers of the stages that come before the pixel shader.

#include "gcn/dumps/infer/parts.hpp"
#include "gcn/graphics_operations.hpp"

#include <fmt/ranges.h>

namespace gcnspv::gcn {
namespace {

u32 highestBitOf(u32 bits) {
  return static_cast<u32>(std::bit_width(bits)) - 1;
}

/// How far the stores at an offset in this SGPR go, by their own offsets.
u32 wordsStoredAt(const Program& program, u32 sgpr) {
  u32 words = 0;
  for (const Program::Node& node : program.nodes) {
    const Instruction& in = node.instruction;
    if (isBufferAccess(in) && in.info().has(trait::Store) && in.src[2].code == sgpr) {
      words = std::max(words, in.offset / 4 + dwordsOf(in.info().dst));
    }
  }
  return words;
}

/// The SGPRs that the hardware puts behind the user data are known by being offsets into rings.
struct RingSgprs {
  u32 first;
  bool isOffChip = false;
};

RingSgprs findRingSgprs(const ShaderFile& file, const LaunchReads& reads, u32 scratchOffset) {
  const u32 stores = reads.storeOffsets & ~scratchOffset;
  const u32 loads = reads.loadOffsets & ~scratchOffset;
  const u32 unknown =
      scratchOffset != 0 ? std::countr_zero(scratchOffset) : std::bit_width(reads.sgprs);
  const u32 last = highestBitOf(stores);
  const bool isDomain = file.stage == Stage::Domain;
  switch (file.registers.slotOf(file.stage)) {
  case ProgramSlot::Gs:
    return {stores != 0 ? last : reads.movedToM0 > 1 ? highestBitOf(reads.movedToM0) - 1 : unknown};
  case ProgramSlot::Hs:
    return stores == 0                      ? RingSgprs{unknown}
           : (stores << 1 >> last & 1) != 0 ? RingSgprs{last - 1, true}
                                            : RingSgprs{last};
  case ProgramSlot::Es:
    return stores == 0                                      ? RingSgprs{unknown}
           : isDomain && (u64{loads} << 2 >> last & 1) != 0 ? RingSgprs{last - 2, true}
                                                            : RingSgprs{last};
  default:
    return isDomain && loads > 1 && highestBitOf(loads) + 1 == unknown
               ? RingSgprs{unknown - 2, true}
               : RingSgprs{unknown};
  }
}

void inferGeometry(const Inference& inference, const LaunchReads& reads) {
  Registers& registers = inference.file.registers;
  const auto [kind, name] =
      reads.vgprs[5] || reads.vgprs[6]
          ? std::pair(triangleListAdjacencyPrimitive, "triangles with adjacency")
      : reads.vgprs[4] ? std::pair(lineListAdjacencyPrimitive, "lines with adjacency")
      : reads.vgprs[3] ? std::pair(triangleListPrimitive, "triangles")
      : reads.vgprs[1] ? std::pair(lineListPrimitive, "lines")
                       : std::pair(pointListPrimitive, "points");
  registers.vgtPrimitiveType = kind;
  inference.assumeOf(registers.vgtPrimitiveType, "it takes {}, going by the vertices that it reads",
                     name);
  registers.vgtEsgsRingItemsize = 128;
  registers.vgtGsMaxVertOut = 256;
  if (!inference.file.statesRegisters()) {
    registers.vgtGsOutPrimType = gs::TriangleStrip;
    inference.assumeOf(registers.vgtGsOutPrimType, "it emits triangle strips, as one instance");
  }
}

void inferPatches(const Inference& inference, const LaunchReads& reads) {
  using namespace tf_param;
  Registers& registers = inference.file.registers;
  const bool isHull = inference.file.stage == Stage::Hull;
  const u32 factorWords = isHull && reads.storeOffsets != 0
                              ? wordsStoredAt(inference.program, highestBitOf(reads.storeOffsets))
                              : 4;
  registers.vgtShaderStagesEn |= stages_en::dynamicHull.holding(factorWords % 2);
  if (!isHull || !inference.file.statesRegisters()) {
    const u32 shape = factorWords / 2 == 1 ? Isolines : factorWords / 2 == 2 ? Triangles : Quads;
    registers.vgtTfParam =
        domain.holding(shape) | topology.holding(shape == Isolines ? Lines : Counterclockwise);
  }
  const u32 corners = std::min(domain.of(registers.vgtTfParam), u32{Quads}) + 2;
  registers.vgtLsHsConfig =
      ls_hs_config::inputPoints.holding(corners) | ls_hs_config::threads.holding(corners);
  if (inference.file.stage != Stage::Vertex) {
    inference.assumeOf(registers.vgtTfParam, "patches have {} corners and as many control points",
                       corners);
  }
}

/// PA_CL_VS_OUT_CNTL for the channels of the exports that follow the position.
u32 inferOutputControl(const Inference& inference, std::span<const u32> vectors) {
  using namespace vs_out_cntl;
  constexpr u32 edgeFlag = 0b0010;
  u32 control = 0;
  std::vector<std::string_view> contents;
  const auto enable = [&](bool isWritten, BitField bit, std::string_view what) {
    if (isWritten) {
      control |= bit.mask();
      contents.push_back(what);
    }
  };
  // Distances fill a vector from X on, and nothing uses the miscellaneous vector's Y.
  u32 enabled = 0;
  if (vectors[0] != 0 && ((vectors[0] & edgeFlag) == 0 || vectors[2] != 0)) {
    enable((vectors[0] & 1) != 0, usePointSize, "the point size");
    enable((vectors[0] & 4) != 0 && (vectors[0] & edgeFlag) == 0, useLayer, "the layer");
    enable((vectors[0] & 8) != 0 && (vectors[0] & edgeFlag) == 0, useViewport, "the viewport");
    enabled = 1;
    vectors = vectors.subspan(1);
  }
  const u32 distances = vectors[0] | vectors[1] << 4;
  enabled |= (vectors[0] != 0 ? 2 : 0) | (vectors[1] != 0 ? 4 : 0);
  enable(distances != 0, {}, "clip distances");
  if (!contents.empty()) {
    inference.assumeOf(inference.file.registers.paClVsOutCntl,
                       "the exports after the position hold {}", fmt::join(contents, " and "));
  }
  return control | clipDistances.holding(distances) | vs_out_cntl::vectors.holding(enabled);
}

} // namespace

void inferRingSgprs(const Inference& inference, const LaunchReads& reads) {
  const RingSgprs found =
      findRingSgprs(inference.file, reads, inferScratchOffset(inference, reads));
  inference.own().rsrc2 |= rsrc2::offChipEnable.holding(u32{found.isOffChip});
  setUserSgprs(inference, found.first);
}

void inferRings(const Inference& inference, const LaunchReads& reads) {
  const ShaderFile& file = inference.file;
  Registers& registers = inference.file.registers;
  if (registers.tessellates()) {
    inferPatches(inference, reads);
  }
  if (file.stage == Stage::Geometry) {
    inferGeometry(inference, reads);
  } else if (registers.slotOf(file.stage) == ProgramSlot::Es) {
    const u32 rsrc2 = inference.own().rsrc2;
    const u32 offset = rsrc2::userSgprs.of(rsrc2) + 2 * rsrc2::offChipEnable.of(rsrc2);
    registers.vgtEsgsRingItemsize = wordsStoredAt(inference.program, offset);
    inference.assumeOf(registers.vgtEsgsRingItemsize, "a vertex has {} words in the ring",
                       registers.vgtEsgsRingItemsize);
  }
}

void inferVertexOutputs(const Inference& inference) {
  Registers& registers = inference.file.registers;
  std::array<u32, export_target::positionCount> channels{};
  u32 lastParameter = 0;
  for (const Program::Node& node : inference.program.nodes) {
    const Instruction& in = node.instruction;
    if (in.encoding != Encoding::Exp) {
      continue;
    }
    if (const u32 index = in.target - export_target::firstPosition; index < channels.size()) {
      channels[index] |= in.channelMask;
      constexpr u32 fourComponents = 4;
      registers.spiShaderPosFormat |= fourComponents << 4 * index;
    } else if (in.target >= export_target::firstParameter) {
      lastParameter = std::max(lastParameter, in.target - export_target::firstParameter);
    }
  }
  registers.spiVsOutConfig = lastParameter << 1;
  registers.paClVsOutCntl = inferOutputControl(inference, std::span(channels).subspan(1));
}

} // namespace gcnspv::gcn
