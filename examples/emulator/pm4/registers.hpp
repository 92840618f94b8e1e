#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace pm4 {

using Words = std::span<const uint32_t>;

/// The registers that the host itself acts on. gcnspv knows those of the shaders.
enum Register : uint32_t {
  COMPUTE_START_X = 0x2e04,
  COMPUTE_NUM_THREAD_X = 0x2e07,

  DB_RENDER_CONTROL = 0xa000,
  DB_COUNT_CONTROL = 0xa001,
  DB_DEPTH_VIEW = 0xa002,
  DB_DEPTH_BOUNDS_MIN = 0xa008,
  DB_DEPTH_BOUNDS_MAX = 0xa009,
  PA_SC_SCREEN_SCISSOR_TL = 0xa00c,
  DB_Z_INFO = 0xa010,
  DB_STENCIL_INFO = 0xa011,
  DB_Z_READ_BASE = 0xa012,
  DB_STENCIL_READ_BASE = 0xa013,
  DB_DEPTH_SIZE = 0xa016,
  DB_DEPTH_SLICE = 0xa017,
  TA_BC_BASE_ADDR = 0xa020,
  PA_SC_WINDOW_OFFSET = 0xa080,
  PA_SC_WINDOW_SCISSOR_TL = 0xa081,
  CB_TARGET_MASK = 0xa08e,
  CB_SHADER_MASK = 0xa08f,
  PA_SC_GENERIC_SCISSOR_TL = 0xa090,
  PA_SC_VPORT_SCISSOR_0_TL = 0xa094,
  VGT_INDX_OFFSET = 0xa102,
  VGT_MULTI_PRIM_IB_RESET_INDX = 0xa103,
  CB_BLEND_RED = 0xa105,
  DB_STENCIL_CONTROL = 0xa10b,
  DB_STENCILREFMASK = 0xa10c,
  PA_CL_VPORT_XSCALE = 0xa10f,
  SPI_PS_IN_CONTROL = 0xa1b6,
  CB_BLEND0_CONTROL = 0xa1e0,
  DB_DEPTH_CONTROL = 0xa200,
  CB_COLOR_CONTROL = 0xa202,
  PA_CL_CLIP_CNTL = 0xa204,
  PA_SU_SC_MODE_CNTL = 0xa205,
  PA_CL_VTE_CNTL = 0xa206,
  PA_CL_VS_OUT_CNTL = 0xa207,
  PA_SU_LINE_CNTL = 0xa282,
  PA_SC_MODE_CNTL_0 = 0xa292,
  VGT_MULTI_PRIM_IB_RESET_EN = 0xa2a5,
  VGT_STRMOUT_BUFFER_SIZE_0 = 0xa2b4,
  VGT_STRMOUT_VTX_STRIDE_0 = 0xa2b5,
  VGT_STRMOUT_BUFFER_OFFSET_0 = 0xa2b7,
  VGT_STRMOUT_DRAW_OPAQUE_OFFSET = 0xa2ca,
  VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE = 0xa2cb,
  VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE = 0xa2cc,
  DB_ALPHA_TO_MASK = 0xa2dc,
  PA_SU_POLY_OFFSET_CLAMP = 0xa2df,
  PA_SU_POLY_OFFSET_FRONT_SCALE = 0xa2e0,
  PA_SU_POLY_OFFSET_FRONT_OFFSET = 0xa2e1,
  VGT_STRMOUT_CONFIG = 0xa2e5,
  VGT_STRMOUT_BUFFER_CONFIG = 0xa2e6,
  PA_SC_AA_CONFIG = 0xa2f8,
  PA_SC_AA_MASK_X0Y0_X1Y0 = 0xa30e,
  CB_COLOR0_BASE = 0xa318,
  CB_COLOR0_PITCH = 0xa319,
  CB_COLOR0_SLICE = 0xa31a,
  CB_COLOR0_VIEW = 0xa31b,
  CB_COLOR0_INFO = 0xa31c,
  CB_COLOR0_ATTRIB = 0xa31d,

  CP_STRMOUT_CNTL = 0xc03f,
  VGT_PRIMITIVE_TYPE = 0xc242,
  VGT_INDEX_TYPE = 0xc243,
  VGT_NUM_INSTANCES = 0xc24d,
  TA_CS_BC_BASE_ADDR = 0xc380,
};

// How far apart the registers of one target, viewport or buffer are from those of the next.
inline constexpr uint32_t colorTargetStride = 15;
inline constexpr uint32_t viewportStride = 6;
inline constexpr uint32_t streamOutStride = 4;

constexpr uint32_t field(uint32_t word, uint32_t firstBit, uint32_t bitCount) {
  return word >> firstBit & ((1U << bitCount) - 1);
}

constexpr bool flag(uint32_t word, uint32_t bit) {
  return field(word, bit, 1) != 0;
}

class Registers {
public:
  static constexpr uint32_t count = 0x10000;

  uint32_t operator[](uint32_t number) const { return values_.at(number); }
  uint32_t& operator[](uint32_t number) { return values_.at(number); }
  float real(uint32_t number) const { return std::bit_cast<float>((*this)[number]); }
  /// Surfaces and tables start at multiples of 256 bytes.
  uint64_t address(uint32_t number) const { return uint64_t{(*this)[number]} << 8; }

private:
  std::vector<uint32_t> values_ = std::vector<uint32_t>(count);
};

} // namespace pm4
