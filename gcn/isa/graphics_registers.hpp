#pragma once

#include "gcn/isa/primitive_registers.hpp"

// Fields of the registers that stand between the vertex shader, the pixel shader and the targets.

namespace gcnspv::gcn {

inline constexpr BitField vgtPrimitiveKind{0, 6};
inline constexpr u32 pointListPrimitive = 1;
inline constexpr u32 lineListPrimitive = 2;
inline constexpr u32 lineStripPrimitive = 3;
inline constexpr u32 triangleListPrimitive = 4;
inline constexpr u32 triangleFanPrimitive = 5;
inline constexpr u32 triangleStripPrimitive = 6;
inline constexpr u32 patchPrimitive = 9;
inline constexpr u32 lineListAdjacencyPrimitive = 10;
inline constexpr u32 lineStripAdjacencyPrimitive = 11;
inline constexpr u32 triangleListAdjacencyPrimitive = 12;
inline constexpr u32 triangleStripAdjacencyPrimitive = 13;
inline constexpr u32 rectListPrimitive = 17;
inline constexpr u32 lineLoopPrimitive = 18;
inline constexpr u32 quadListPrimitive = 19;
inline constexpr u32 quadStripPrimitive = 20;
inline constexpr u32 polygonPrimitive = 21;

/// All that a shader can tell of the primitive, of the pixel shader's address and of the console.
enum class DrawTrait : u8 {
  Points,
  TriangleList,
  Rectangles,
  Quads,
  Patches,
  WithPixelShader,
  NeoMode
};

/// A bit for each.
inline u32 drawTraitsOf(const Registers& registers) {
  const u32 kind = vgtPrimitiveKind.of(registers.vgtPrimitiveType);
  const auto bit = [](DrawTrait trait, bool holds) { return u32{holds} << static_cast<u8>(trait); };
  return bit(DrawTrait::NeoMode, registers.neo != 0) |
         bit(DrawTrait::Points, kind == pointListPrimitive) |
         bit(DrawTrait::TriangleList, kind == triangleListPrimitive) |
         bit(DrawTrait::Rectangles, kind == rectListPrimitive) |
         bit(DrawTrait::Quads, kind == quadListPrimitive) |
         bit(DrawTrait::Patches, kind == patchPrimitive) |
         bit(DrawTrait::WithPixelShader, registers.program(Stage::Pixel).codeAddress() != 0);
}

namespace vs_out_cntl {
inline constexpr BitField clipDistances{0, 8};
inline constexpr BitField cullDistances{8, 8};
inline constexpr BitField usePointSize{16, 1};
inline constexpr BitField useLayer{18, 1};
inline constexpr BitField useViewport{19, 1};
inline constexpr BitField useKillFlag{20, 1};
/// The miscellaneous vector, then the two of distances.
inline constexpr BitField vectors{21, 3};
} // namespace vs_out_cntl

namespace clip_cntl {
inline constexpr BitField userPlanes{0, 6};
inline constexpr BitField disable{16, 1};
inline constexpr BitField userPlanesOnlyCull{17, 1};
} // namespace clip_cntl

namespace vte_cntl {
inline constexpr BitField all{0, 11};
inline constexpr std::array<BitField, 3> scales{{{0, 1}, {2, 1}, {4, 1}}};
inline constexpr std::array<BitField, 3> offsets{{{1, 1}, {3, 1}, {5, 1}}};
/// For X, Y and Z: whether the position comes divided by W.
inline constexpr std::array<BitField, 3> divided{{{8, 1}, {8, 1}, {9, 1}}};
inline constexpr BitField plainW{10, 1}; ///< Otherwise the position holds 1/W.
/// Clip space and the whole transform, which is what a register left at zero is taken for.
inline constexpr u32 usual = 0x43f;
} // namespace vte_cntl

/// The counts are logarithms.
namespace sample_rate {
inline constexpr BitField samples{0, 3};   ///< In PA_SC_AA_CONFIG.
inline constexpr BitField shaded{4, 3};    ///< In DB_EQAA.
inline constexpr BitField iterates{16, 1}; ///< In PA_SC_MODE_CNTL_1.
} // namespace sample_rate

/// Radii, in sixteenths of a pixel.
namespace point_size {
inline constexpr BitField width{16, 16};
inline constexpr BitField least{0, 16};
inline constexpr BitField most{16, 16};
} // namespace point_size

/// The bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR, in the order of their VGPRs.
enum class PixelInput : u8 {
  PerspectiveSample,
  PerspectiveCenter,
  PerspectiveCentroid,
  PullModel,
  LinearSample,
  LinearCenter,
  LinearCentroid,
  LineStipple,
  X,
  Y,
  Z,
  W,
  FrontFace,
  Ancillary,
  Coverage,
  FixedPosition,
};
inline constexpr u32 pixelInputCount = static_cast<u32>(PixelInput::FixedPosition) + 1;

inline constexpr BitField psInputCount{0, 6}; ///< In SPI_PS_IN_CONTROL.

namespace interp_control {
inline constexpr BitField pointSprites{1, 1};
inline constexpr BitField spriteSources{2, 12}; ///< Three bits a channel: 0, 1, s, t or none.
inline constexpr BitField spriteTopIsOne{14, 1};
} // namespace interp_control

namespace baryc_cntl {
inline constexpr BitField positionLocation{16, 2};
inline constexpr u32 positionAtSample = 2;
inline constexpr BitField positionAtCorner{20, 1};
inline constexpr BitField frontFaceAllBits{24, 1};
} // namespace baryc_cntl

/// A nibble of SPI_SHADER_COL_FORMAT, or SPI_SHADER_Z_FORMAT.
enum class ExportFormat : u8 {
  Zero,
  R32,
  Gr32,
  Ar32,
  Float16,
  Unorm16,
  Snorm16,
  Uint16,
  Sint16,
  Abgr32,
};

namespace shader_control {
inline constexpr BitField exportsDepth{0, 1};
inline constexpr BitField exportsStencilTestValue{1, 1};
inline constexpr BitField exportsStencilOperand{2, 1};
inline constexpr BitField exportsSampleMask{8, 1};
inline constexpr BitField depthBeforeShader{12, 1};
inline constexpr BitField conservativeDepth{13, 2}; ///< Any, less or greater.
} // namespace shader_control

/// The first two fields are numbered as DataFormat and NumberFormat are.
namespace color_info {
inline constexpr BitField format{2, 5};
inline constexpr BitField numberType{8, 3};
inline constexpr BitField componentSwap{11, 2};
} // namespace color_info

namespace blend_control {
inline constexpr std::array<BitField, 2> colorFactors{{{0, 5}, {8, 5}}};
inline constexpr std::array<BitField, 2> alphaFactors{{{16, 5}, {24, 5}}};
inline constexpr BitField colorFunction{5, 3};
inline constexpr BitField alphaFunction{21, 3};
inline constexpr BitField separateAlpha{29, 1};
inline constexpr BitField enable{30, 1};
inline constexpr u32 firstSecondSourceFactor = 15;
inline constexpr u32 lastSecondSourceFactor = 18;
} // namespace blend_control

} // namespace gcnspv::gcn
