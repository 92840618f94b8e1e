#include "gcn/isa/register_map.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gcnspv::gcn {
namespace {

/// Consecutive words of Registers. In the name, {0} is the position, {1} a quarter of it, {2} X, Y,
/// Z or W in turn, and {3} the position counted from 1.
struct RegisterRun {
  const char* name;
  u32 number;
  u32 index;
  u32 count;
  u32 spacing = 1;
};

/// Of the words that only the host sets. Cache files hold these numbers.
constexpr u32 firstHostNumber = 0x80000000;

// clang-format off
#define RUN(name, number, member, ...) \
  {name, number, offsetof(Registers, member) / 4, sizeof(Registers::member) / 4, __VA_ARGS__}
#define OF_STAGE(stage, name, number, member) \
  {name, number, (offsetof(Registers, programs) + offsetof(ProgramRegisters, member) + \
                  static_cast<u32>(ProgramSlot::stage) * sizeof(ProgramRegisters)) / 4, \
   sizeof(ProgramRegisters::member) / 4}
#define GRAPHICS_PROGRAM(stage, suffix, number) \
  OF_STAGE(stage, "SPI_SHADER_PGM_LO_" suffix, (number), pgmLo), \
  OF_STAGE(stage, "SPI_SHADER_PGM_HI_" suffix, (number) + 1, pgmHi), \
  OF_STAGE(stage, "SPI_SHADER_PGM_RSRC1_" suffix, (number) + 2, rsrc1), \
  OF_STAGE(stage, "SPI_SHADER_PGM_RSRC2_" suffix, (number) + 3, rsrc2), \
  OF_STAGE(stage, "SPI_SHADER_USER_DATA_" suffix "_{0}", (number) + 4, userData)

constexpr RegisterRun registerRuns[] = {
  OF_STAGE(Cs, "COMPUTE_PGM_LO",        0x2e0c, pgmLo),
  OF_STAGE(Cs, "COMPUTE_PGM_HI",        0x2e0d, pgmHi),
  OF_STAGE(Cs, "COMPUTE_PGM_RSRC1",     0x2e12, rsrc1),
  OF_STAGE(Cs, "COMPUTE_PGM_RSRC2",     0x2e13, rsrc2),
  OF_STAGE(Cs, "COMPUTE_USER_DATA_{0}", 0x2e40, userData),
  GRAPHICS_PROGRAM(Vs, "VS", 0x2c48),
  GRAPHICS_PROGRAM(Ps, "PS", 0x2c08),
  GRAPHICS_PROGRAM(Gs, "GS", 0x2c88),
  GRAPHICS_PROGRAM(Hs, "HS", 0x2d08),
  GRAPHICS_PROGRAM(Es, "ES", 0x2cc8),
  GRAPHICS_PROGRAM(Ls, "LS", 0x2d48),
  RUN("COMPUTE_NUM_THREAD_{2}",     0x2e07, computeNumThread),
  RUN("COMPUTE_TMPRING_SIZE",       0x2e18, computeTmpringSize),
  RUN("VGT_INSTANCE_STEP_RATE_{0}", 0xa2a8, vgtInstanceStepRate),
  RUN("VGT_PRIMITIVE_TYPE",         0xc242, vgtPrimitiveType),
  RUN("VGT_SHADER_STAGES_EN",       0xa2d5, vgtShaderStagesEn),
  RUN("SPI_TMPRING_SIZE",           0xa1ba, spiTmpringSize),
  RUN("SPI_VS_OUT_CONFIG",          0xa1b1, spiVsOutConfig),
  RUN("SPI_SHADER_POS_FORMAT",      0xa1c3, spiShaderPosFormat),
  RUN("PA_CL_VS_OUT_CNTL",          0xa207, paClVsOutCntl),
  RUN("PA_CL_CLIP_CNTL",            0xa204, paClClipCntl),
  RUN("PA_CL_VTE_CNTL",             0xa206, paClVteCntl),
  RUN("PA_CL_VPORT_{2}SCALE",       0xa10f, paClVportScale, 2),
  RUN("PA_CL_VPORT_{2}OFFSET",      0xa110, paClVportOffset, 2),
  RUN("PA_CL_UCP_{1}_{2}",          0xa16f, paClUcp),
  RUN("PA_SU_POINT_SIZE",           0xa280, paSuPointSize),
  RUN("PA_SU_POINT_MINMAX",         0xa281, paSuPointMinmax),
  RUN("SPI_PS_INPUT_CNTL_{0}",      0xa191, spiPsInputCntl),
  RUN("SPI_PS_INPUT_ENA",           0xa1b3, spiPsInputEna),
  RUN("SPI_PS_INPUT_ADDR",          0xa1b4, spiPsInputAddr),
  RUN("SPI_PS_IN_CONTROL",          0xa1b6, spiPsInControl),
  RUN("SPI_INTERP_CONTROL_0",       0xa1b5, spiInterpControl0),
  RUN("SPI_BARYC_CNTL",             0xa1b8, spiBarycCntl),
  RUN("SPI_SHADER_Z_FORMAT",        0xa1c4, spiShaderZFormat),
  RUN("SPI_SHADER_COL_FORMAT",      0xa1c5, spiShaderColFormat),
  RUN("CB_SHADER_MASK",             0xa08f, cbShaderMask),
  RUN("CB_TARGET_MASK",             0xa08e, cbTargetMask),
  RUN("CB_COLOR{0}_INFO",           0xa31c, cbColorInfo, 15),
  RUN("CB_BLEND0_CONTROL",          0xa1e0, cbBlend0Control),
  RUN("DB_SHADER_CONTROL",          0xa203, dbShaderControl),
  RUN("DB_EQAA",                    0xa201, dbEqaa),
  RUN("PA_SC_AA_CONFIG",            0xa2f8, paScAaConfig),
  RUN("PA_SC_MODE_CNTL_1",          0xa293, paScModeCntl1),
  RUN("VGT_LS_HS_CONFIG",            0xa2d6, vgtLsHsConfig),
  RUN("VGT_TF_PARAM",                0xa2db, vgtTfParam),
  RUN("VGT_HOS_MAX_TESS_LEVEL",      0xa286, vgtHosMaxTessLevel),
  RUN("VGT_HOS_MIN_TESS_LEVEL",      0xa287, vgtHosMinTessLevel),
  RUN("VGT_GS_MODE",                 0xa290, vgtGsMode),
  RUN("VGT_GS_OUT_PRIM_TYPE",        0xa29b, vgtGsOutPrimType),
  RUN("VGT_GS_MAX_VERT_OUT",         0xa2ce, vgtGsMaxVertOut),
  RUN("VGT_GS_INSTANCE_CNT",         0xa2e4, vgtGsInstanceCnt),
  RUN("VGT_ESGS_RING_ITEMSIZE",      0xa2ab, vgtEsgsRingItemsize),
  RUN("VGT_GS_VERT_ITEMSIZE",        0xa2d7, vgtGsVertItemsize),
  RUN("VGT_GS_VERT_ITEMSIZE_{3}",    0xa2d8, vgtGsLaterVertItemsize),
  RUN("VGT_GSVS_RING_OFFSET_{3}",    0xa298, vgtGsvsRingOffset),
  RUN("VGT_STRMOUT_CONFIG",          0xa2e5, vgtStrmoutConfig),
  RUN("VGT_STRMOUT_BUFFER_SIZE_{0}", 0xa2b4, vgtStrmoutBufferSize, 4),
  RUN("VGT_STRMOUT_VTX_STRIDE_{0}",  0xa2b5, vgtStrmoutVtxStride, 4),
  RUN("VGT_STRMOUT_BUFFER_OFFSET_{0}", 0xa2b7, vgtStrmoutBufferOffset, 4),
  RUN("VGT_INDX_OFFSET",             0xa102, vgtIndxOffset),
  RUN("TA_BC_BASE_ADDR",             0xa020, taBcBaseAddr),
  RUN("TA_CS_BC_BASE_ADDR",          0xc380, taCsBcBaseAddr),
  RUN("SH_MEM_CONFIG",               0x230d, shMemConfig),
  RUN("GCNSPV_LOOKUP_MODE",          firstHostNumber, lookupMode),
  RUN("GCNSPV_INDIRECT_SGPRS",       firstHostNumber + 1, indirectSgprs),
};
#undef GRAPHICS_PROGRAM
#undef OF_STAGE
#undef RUN
// clang-format on

constexpr bool runsCoverEveryWord() {
  u32 next = 0;
  for (const RegisterRun& run : registerRuns) {
    next = run.index == next ? next + run.count : ~0U;
  }
  return next == registerWords;
}
static_assert(runsCoverEveryWord(), "list each member of Registers, in order");

constexpr u32 lowestNumber = 0x2300;
constexpr u32 numberCount = 0xc400 - lowestNumber;

/// One more than the word's index, or zero.
constexpr auto wordByNumber = [] {
  std::array<u16, numberCount> words{};
  for (const RegisterRun& run : registerRuns) {
    for (u32 i = 0; i < run.count && run.number < firstHostNumber; ++i) {
      words[run.number + i * run.spacing - lowestNumber] = static_cast<u16>(run.index + i + 1);
    }
  }
  return words;
}();

const RegisterRun& runHolding(u32 index) {
  return *std::ranges::find_if(
      registerRuns, [&](const RegisterRun& run) { return index < run.index + run.count; });
}

} // namespace

std::string registerName(u32 index) {
  const RegisterRun& run = runHolding(index);
  const u32 position = index - run.index;
  return fmt::format(fmt::runtime(run.name), position, position / 4, "XYZW"[position % 4],
                     position + 1);
}

u32 registerNumber(u32 index) {
  const RegisterRun& run = runHolding(index);
  return run.number + (index - run.index) * run.spacing;
}

void setRegisters(Registers& registers, u32 firstNumber, std::span<const u32> values) {
  u64 place = u64{firstNumber} - lowestNumber;
  for (const u32 value : values) {
    if (place < numberCount && wordByNumber[place] != 0) {
      registers.setWord(wordByNumber[place] - 1, value);
    }
    ++place;
  }
}

void restoreRegister(Registers& registers, u32 number, u32 value) {
  const auto* const run = std::ranges::find(registerRuns, number, &RegisterRun::number);
  run != std::end(registerRuns) ? registers.setWord(run->index, value)
                                : setRegisters(registers, number, {&value, 1});
}

} // namespace gcnspv::gcn
