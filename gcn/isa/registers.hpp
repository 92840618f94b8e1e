#pragma once

#include "ir/integers.hpp"

#include <array>
#include <cstddef>
#include <cstring>

namespace gcnspv::gcn {

/// Vulkan's stages. The copy shader is part of the geometry stage.
enum class Stage : u8 { Compute, Vertex, Pixel, Geometry, Hull, Domain };
inline constexpr u32 stageCount = 6;
inline constexpr std::array<const char*, stageCount> stageNames = {"compute",  "vertex", "pixel",
                                                                   "geometry", "hull",   "domain"};

/// The hardware's. Which of them runs the vertex and the domain stage depends on what follows.
enum class ProgramSlot : u8 { Cs, Vs, Ps, Gs, Hs, Es, Ls };

/// Fields of VGT_SHADER_STAGES_EN.
namespace stages_en {
inline constexpr BitField all{0, 8};
inline constexpr BitField hull{2, 1};
inline constexpr BitField geometry{5, 1};
inline constexpr BitField dynamicHull{8, 1};
// What `all` is for each kind of pipeline.
inline constexpr u32 withTessellation = 0x45;
inline constexpr u32 withGeometry = 0xb0;
inline constexpr u32 withBoth = 0xad;
} // namespace stages_en

inline constexpr u32 streamCount = 4; ///< And as many stream-out buffers.

inline constexpr u32 waveSize = 64;
inline constexpr u32 userDataCount = 16;

/// The registers that every stage has one of.
struct ProgramRegisters {
  u32 pgmLo = 0;
  u32 pgmHi = 0;
  u32 rsrc1 = 0;
  u32 rsrc2 = 0;
  std::array<u32, userDataCount> userData{};

  u64 codeAddress() const { return u64{pgmHi & 0xff} << 40 | u64{pgmLo} << 8; }
};

inline constexpr BitField numThreadFull{0, 16};
inline constexpr u32 mostThreadsPerWorkgroup = 1024;

/// The raw values of the Sea Islands registers that bear on a shader.
struct Registers {
  std::array<ProgramRegisters, 7> programs{}; ///< By ProgramSlot.

  std::array<u32, 3> computeNumThread{};
  u32 computeTmpringSize = 0;

  std::array<u32, 2> vgtInstanceStepRate{};
  u32 vgtPrimitiveType = 0;
  u32 vgtShaderStagesEn = 0;
  u32 spiTmpringSize = 0;
  u32 spiVsOutConfig = 0;
  u32 spiShaderPosFormat = 0;
  u32 paClVsOutCntl = 0;
  u32 paClClipCntl = 0;
  u32 paClVteCntl = 0;
  // Of the first viewport, as floats, along X, Y and Z.
  std::array<u32, 3> paClVportScale{};
  std::array<u32, 3> paClVportOffset{};
  std::array<u32, 24> paClUcp{}; ///< X, Y, Z and W of each user clip plane.
  u32 paSuPointSize = 0;
  u32 paSuPointMinmax = 0;

  std::array<u32, 32> spiPsInputCntl{};
  u32 spiPsInputEna = 0;
  u32 spiPsInputAddr = 0;
  u32 spiPsInControl = 0;
  u32 spiInterpControl0 = 0;
  u32 spiBarycCntl = 0;
  u32 spiShaderZFormat = 0;
  u32 spiShaderColFormat = 0;
  u32 cbShaderMask = 0;
  u32 cbTargetMask = 0;
  std::array<u32, 8> cbColorInfo{};
  u32 cbBlend0Control = 0;
  u32 dbShaderControl = 0;
  u32 dbEqaa = 0;
  u32 paScAaConfig = 0;
  u32 paScModeCntl1 = 0;

  u32 vgtLsHsConfig = 0;
  u32 vgtTfParam = 0;
  u32 vgtHosMaxTessLevel = 0;
  u32 vgtHosMinTessLevel = 0;

  u32 vgtGsMode = 0;
  u32 vgtGsOutPrimType = 0;
  u32 vgtGsMaxVertOut = 0;
  u32 vgtGsInstanceCnt = 0;
  u32 vgtEsgsRingItemsize = 0;
  u32 vgtGsVertItemsize = 0;
  // Of the streams after the first.
  std::array<u32, streamCount - 1> vgtGsLaterVertItemsize{};
  std::array<u32, streamCount - 1> vgtGsvsRingOffset{};

  u32 vgtStrmoutConfig = 0;
  std::array<u32, streamCount> vgtStrmoutBufferSize{};
  std::array<u32, streamCount> vgtStrmoutVtxStride{};
  std::array<u32, streamCount> vgtStrmoutBufferOffset{};

  u32 vgtIndxOffset = 0; ///< Only for indirect draws: otherwise the host adds it.

  // The tables of border colours for draws and for dispatches, in 256 bytes.
  u32 taBcBaseAddr = 0;
  u32 taCsBcBaseAddr = 0;

  u32 shMemConfig = 0; ///< The kernel sets it for each process.

  // These two are the host's, and no packet sets them. Their fields are below.
  u32 lookupMode = 0;
  u32 indirectSgprs = 0;

  /// 1 on a PS4 Pro in Neo mode. It is no register, and comes after them all.
  u32 neo = 0;

  u32 threadsAlong(u32 axis) const { return numThreadFull.of(computeNumThread[axis]); }
  u32 threadsPerWorkgroup() const { return threadsAlong(0) * threadsAlong(1) * threadsAlong(2); }

  bool tessellates() const { return stages_en::hull.of(vgtShaderStagesEn) != 0; }
  bool hasGeometryStage() const { return stages_en::geometry.of(vgtShaderStagesEn) != 0; }
  ProgramSlot slotOf(Stage stage) const {
    if (stage != Stage::Vertex && stage != Stage::Domain) {
      return static_cast<ProgramSlot>(stage);
    }
    return stage == Stage::Vertex && tessellates() ? ProgramSlot::Ls
           : hasGeometryStage()                    ? ProgramSlot::Es
                                                   : ProgramSlot::Vs;
  }

  ProgramRegisters& program(ProgramSlot slot) { return programs[static_cast<u8>(slot)]; }
  const ProgramRegisters& program(ProgramSlot slot) const {
    return programs[static_cast<u8>(slot)];
  }
  ProgramRegisters& program(Stage stage) { return program(slotOf(stage)); }
  const ProgramRegisters& program(Stage stage) const { return program(slotOf(stage)); }

  /// Calls `visit(Stage)` for those of a draw, in pipeline order, but for the pixel shader.
  void forEachStageBeforePixels(auto visit) const {
    visit(Stage::Vertex);
    if (tessellates()) {
      visit(Stage::Hull);
      visit(Stage::Domain);
    }
    if (hasGeometryStage()) {
      visit(Stage::Geometry);
    }
  }

  /// The registers as one array of `registerWords`.
  u32 word(u32 index) const {
    u32 value = 0;
    std::memcpy(&value, reinterpret_cast<const std::byte*>(this) + 4 * index, 4);
    return value;
  }
  void setWord(u32 index, u32 value) {
    std::memcpy(reinterpret_cast<std::byte*>(this) + 4 * index, &value, 4);
  }
  u32 indexOf(const u32& member) const {
    return static_cast<u32>(&member - reinterpret_cast<const u32*>(this));
  }
};

inline constexpr u32 registerWords = sizeof(Registers) / 4 - 1;
inline constexpr u32 guestRegisterWords = offsetof(Registers, lookupMode) / 4;
static_assert(offsetof(Registers, neo) == 4 * registerWords);

namespace lookup_mode {
inline constexpr BitField indirect{0, 1};
/// A scalar load of what the host does not supply happens on the device.
inline constexpr BitField loadsUnreadOnDevice{1, 1};
inline constexpr BitField loadsOnDevice{2, stageCount}; ///< All of a stage's do.

constexpr BitField loadsOnDeviceIn(Stage stage) {
  return {static_cast<u8>(loadsOnDevice.offset + static_cast<u8>(stage)), 1};
}
} // namespace lookup_mode

/// The user data that indirect work overwrites, by index in Registers; zero for none.
namespace indirect_sgprs {
inline constexpr BitField baseVertex{0, 8};
inline constexpr BitField baseInstance{8, 8};
inline constexpr BitField drawIndex{16, 8};
inline constexpr BitField workgroupCounts{24, 8}; ///< The first of three.
} // namespace indirect_sgprs

namespace rsrc1 {
inline constexpr BitField vgprs{0, 6}; ///< In fours, less one.
inline constexpr BitField sgprs{6, 4}; ///< In eights, less one.
inline constexpr BitField floatMode{12, 8};
inline constexpr BitField dx10Clamp{21, 1};
inline constexpr BitField ieeeMode{23, 1};

constexpr u32 allocatedVgprs(u32 value) {
  return 4 * (vgprs.of(value) + 1);
}
} // namespace rsrc1

namespace rsrc2 {
inline constexpr BitField scratchEnable{0, 1};
inline constexpr BitField userSgprs{1, 5};
inline constexpr BitField computeGroupIdEnable{7, 3};
inline constexpr BitField computeGroupSizeEnable{10, 1};
inline constexpr BitField computeThreadIdComponents{11, 2}; ///< Less one.
inline constexpr BitField computeLdsSize{15, 9};
inline constexpr BitField offChipEnable{7, 1}; ///< Of VS, ES and HS.
inline constexpr BitField hullGroupSizeEnable{8, 1};
inline constexpr BitField vertexStreamOutOffsets{8, 4};
inline constexpr BitField vertexStreamOutEnable{12, 1};
inline constexpr BitField pixelWaveCountEnable{7, 1};
inline constexpr BitField pixelExtraLdsSize{8, 8};
inline constexpr u32 ldsGranuleBytes = 512;
} // namespace rsrc2

namespace tmpring {
inline constexpr BitField waves{0, 12};
inline constexpr BitField waveKibibytes{12, 13};
} // namespace tmpring

/// What becomes of a buffer address that is no multiple of its component's size.
enum class AlignmentMode : u8 { RoundDown, DwordStrict, Strict, Unaligned };
inline constexpr BitField alignmentMode{2, 2}; ///< In SH_MEM_CONFIG.

/// The immediate of s_getreg and s_setreg.
namespace hwreg {
inline constexpr BitField id{0, 6};
inline constexpr BitField offset{6, 5};
inline constexpr BitField widthLessOne{11, 5};
inline constexpr u32 modeId = 1;
inline constexpr u32 statusId = 2;

/// The bits of the register that an immediate names.
constexpr BitField selectedBy(u32 immediate) {
  const u32 first = offset.of(immediate);
  const u32 width = widthLessOne.of(immediate) + 1;
  return {static_cast<u8>(first), static_cast<u8>(first + width > 32 ? 32 - first : width)};
}
} // namespace hwreg

/// Fields of the MODE register. A denormal field's bit 0 lets them in, and its bit 1 lets them out.
namespace mode {
inline constexpr BitField floatMode{0, 8}; ///< The next four, as in RSRC1.
inline constexpr BitField roundSingle{0, 2};
inline constexpr BitField roundDouble{2, 2};
inline constexpr BitField denormalSingle{4, 2};
inline constexpr BitField denormalDouble{6, 2};
inline constexpr BitField dx10Clamp{8, 1};
inline constexpr BitField ieee{9, 1};
inline constexpr BitField skipVector{28, 1};
inline constexpr BitField branchStackPointer{29, 3};

/// The values of a rounding field.
enum Rounding : u32 { ToNearest, Upward, Downward, TowardZero };
} // namespace mode

/// The fields of the STATUS register that have a meaning outside the hardware.
namespace status {
inline constexpr BitField scc{0, 1};
inline constexpr BitField execz{9, 1};
inline constexpr BitField vccz{10, 1};
inline constexpr BitField valid{16, 1};
} // namespace status

/// The immediate of s_sendmsg.
namespace message {
inline constexpr BitField kind{0, 4};
inline constexpr u32 interrupt = 1;
inline constexpr u32 geometry = 2;
inline constexpr u32 geometryDone = 3;
inline constexpr BitField cuts{4, 1};
inline constexpr BitField emits{5, 1}; ///< Before it cuts.
inline constexpr BitField stream{8, 2};
} // namespace message

namespace ps_input_cntl {
inline constexpr BitField parameter{0, 5};
inline constexpr BitField useDefault{5, 1};
inline constexpr BitField defaultValue{8, 2}; ///< 0000, 0001, 1110 or 1111.
inline constexpr BitField flatShade{10, 1};
inline constexpr BitField cylindricalWrap{13, 4};
inline constexpr BitField pointSprite{17, 1};
} // namespace ps_input_cntl

} // namespace gcnspv::gcn
