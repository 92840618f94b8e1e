#include "spv/tools/spirv_tools.hpp"
#include "tests/support/device.hpp"
#include "tests/wave/kernel.hpp"

#include <gtest/gtest.h>

namespace gcnspv::test {
namespace {

void expectRightWith(bool DeviceProfile::*workaround, CaseBuilder built) {
  expectInterpretersAnswer(built);
  TranslationOptions options = sharedExecutor().translationOptions();
  options.device.*workaround = true;
  EXPECT_EQ(judge(built, sharedExecutor().run(built, options)).why, "");
}

/// The workaround must take `avoided` out of the module, and change no result.
void expectAvoids(bool DeviceProfile::*workaround, std::string_view avoided,
                  std::string_view body) {
  const CaseBuilder built = kernel(body, 128);
  TranslationOptions options = sharedExecutor().translationOptions();
  for (const bool isOn : {false, true}) {
    options.device.*workaround = isOn;
    const std::string text =
        orThrow(spv::disassemble(orThrow(translateChecked(built, options)).spirv));
    EXPECT_EQ(text.find(avoided) == std::string::npos, isOn) << text;
  }
  expectRightWith(workaround, built);
}

TEST(Workarounds, SubgroupBarriers) {
  expectAvoids(&DeviceProfile::avoidSubgroupBarriers, "OpControlBarrier", R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v2, 2, v0
      ds_write_b32 v2, v1
      v_xor_b32 v2, 0x84, v2
      ds_read_b32 v1, v2)");
}

/// The second wave runs `body` three times, and the first only once.
std::string moreOftenInTheSecondWave(std::string_view body) {
  return fmt::format(R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v2, 2, v0
      v_lshrrev_b32 v3, 6, v0
      v_lshlrev_b32 v3, 1, v3
    again:
      {}
      v_cmpx_ne_u32 vcc, 0, v3
      v_add_i32 v3, vcc, -1, v3
      s_cbranch_execnz again)",
                     body);
}

TEST(Workarounds, WavesThatOrderMemoryUnequallyOftenAllFinish) {
  for (const std::string_view body :
       {"v_add_i32 v1, vcc, 1, v1\nbuffer_wbinvl1",
        "buffer_load_dword v1, v0, s[0:3], 0 idxen glc\nbuffer_atomic_add v1, v0, s[0:3], 0 idxen "
        "glc",
        "ds_write_b32 v2, v1\nv_xor_b32 v4, 0x84, v2\nds_read_b32 v1, v4"}) {
    CaseBuilder built = kernel(moreOftenInTheSecondWave(body), 128);
    expectInterpretersAnswer(built);
    EXPECT_EQ(failuresInEveryModel(built), "") << body;
  }
}

TEST(Workarounds, EmptySlotsDoNotCutLoopsShort) {
  // A slot that read a count of zero would go round 2^32 times.
  const std::string loop = R"(
      s_buffer_load_dword s20, s[0:3], s21
      s_and_b32 s20, s20, 0x7f
    1:
      v_mad_u32_u24 v1, v1, 3, s20
      s_add_i32 s20, s20, -1
      s_cmp_lg_u32 s20, 0
      s_cbranch_scc1 1b
      s_add_u32 s21, s21, 4
      s_cmp_lt_u32 s21, 12
      s_cbranch_scc1 0b)";
  CaseBuilder built = kernel("s_mov_b32 s21, 0\n0:" + loop, 3);
  expectInterpretersAnswer(built);
  EXPECT_EQ(failuresInEveryModel(built), "");
}

TEST(Workarounds, WideCasts) {
  expectAvoids(&DeviceProfile::avoidWideCasts, "OpCompositeConstruct", R"(
      v_not_b32 v2, v1
      v_lshr_b64 v[1:2], v[1:2], v0)");
}

/// The first wave rounds the quarters from -8 to 8, and the second its input.
std::string roundingSingles(std::string_view mnemonic) {
  return fmt::format(R"(
      v_subrev_i32 v2, vcc, 32, v0
      v_cmp_gt_u32 vcc, 64, v0
      v_cndmask_b32 v2, v1, v2, vcc
      v_cvt_f32_i32 v2, v2
      v_ldexp_f32 v2, v2, -2
      {} v1, v2)",
                     mnemonic);
}

TEST(Workarounds, RoundingSingles) {
  constexpr auto workaround = &DeviceProfile::avoidRoundingSingles;
  expectAvoids(workaround, "RoundEven", roundingSingles("v_rndne_f32"));
  expectAvoids(workaround, "Trunc", roundingSingles("v_trunc_f32"));
  expectAvoids(workaround, "Trunc", roundingSingles("v_cvt_pkrtz_f16_f32") + ", v2");

  // These two stay in the module, and only their sign is mended.
  for (const std::string_view mnemonic : {"v_floor_f32", "v_ceil_f32"}) {
    SCOPED_TRACE(mnemonic);
    expectRightWith(workaround, kernel(roundingSingles(mnemonic), 128));
  }
}

TEST(Workarounds, RoundingDoubles) {
  // Quarters from -16 to 16, and numbers that are whole already.
  constexpr std::string_view body = R"(
      v_subrev_i32 v2, vcc, 64, v0
      v_cvt_f64_i32 v[2:3], v2
      v_ldexp_f64 v[2:3], v[2:3], -2
      v_cvt_f64_i32 v[4:5], v1
      v_ldexp_f64 v[4:5], v[4:5], 22
      {0} v[2:3], v[2:3]
      {0} v[4:5], v[4:5]
      v_xor_b32 v1, v3, v4)";
  expectAvoids(&DeviceProfile::avoidRoundingDoubles, "RoundEven", fmt::format(body, "v_rndne_f64"));
  expectAvoids(&DeviceProfile::avoidRoundingDoubles, "Trunc", fmt::format(body, "v_trunc_f64"));
}

} // namespace
} // namespace gcnspv::test
