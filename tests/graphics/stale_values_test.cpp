// What compilers leave in lanes that cannot see it must cost no feature, and no wave model.
#include "emulator-hooks/executor/prepared_stage.hpp"
#include "tests/graphics/scene.hpp"

namespace gcnspv::test {
namespace {

/// Over four pixels in a row, whose X is in v2. It shows `shown`.
CaseBuilder rowShowing(std::string_view code, std::string_view shown) {
  return scene(fmt::format("s_mov_b64 s[4:5], exec\n{0}\ns_mov_b64 exec, s[4:5]\n"
                           "exp mrt0 {1}, {1}, {1}, {1} done vm",
                           code, shown),
               4, 1);
}

WaveModel pixelModelOf(const Case& drawn) {
  return vulkan::translateStage(drawn.shader(Stage::Pixel), {}).reflection.waveModel;
}

constexpr std::string_view eachArmWritesJ = R"(
    v_cmpx_gt_f32 vcc, 2.0, v2
    s_cbranch_execz otherwise
    v_mov_b32 v1, 7
  otherwise:
    s_andn2_b64 exec, s[4:5], exec
    {}
    s_cbranch_execz end
    v_mov_b32 v1, 9
  end:)";

TEST(StaleBarycentrics, ThatBothArmsOverwriteAreNotRead) {
  CaseBuilder built = rowShowing(fmt::format(eachArmWritesJ, ""), "v1");
  const u64 target = built.addTarget("R32_UINT");
  EXPECT_EQ(spirvText(built, Stage::Pixel, {}).find("BaryCoord"), std::string::npos);
  EXPECT_EQ(wordsAfter(built, target, 4), (Words{7, 7, 9, 9}));
}

TEST(StaleBarycentrics, ThatSomePixelKeepsAreRead) {
  CaseBuilder built = rowShowing(fmt::format(eachArmWritesJ, "v_cmpx_gt_f32 vcc, 3.0, v2"), "v1");
  built.addTarget("R32_UINT");
  EXPECT_NE(spirvText(built, Stage::Pixel, {}).find("BaryCoord"), std::string::npos);
}

/// s[6:7] starts as bits that differ, and is a mask only where the branch is taken.
constexpr std::string_view maskOfOneArm = R"(
    s_mov_b32 s6, 5
    s_mov_b32 s7, 0
    v_cmpx_gt_f32 vcc, 2.0, v2
    s_cbranch_execz otherwise
    v_cmp_gt_f32 s[6:7], 1.0, v2
  otherwise:
    s_andn2_b64 exec, s[4:5], exec
    {}
    s_mov_b64 exec, s[4:5]
    v_cndmask_b32 v4, 3, 8, s[6:7])";

TEST(StaleMasks, ThatTheOtherArmClearsLeaveTheLaneModel) {
  CaseBuilder built =
      rowShowing(fmt::format(maskOfOneArm, "s_andn2_b64 s[6:7], s[6:7], exec"), "v4");
  const u64 target = built.addTarget("R32_UINT");
  EXPECT_EQ(pixelModelOf(built), WaveModel::Lane);
  EXPECT_EQ(wordsAfter(built, target, 4), (Words{8, 3, 3, 3}));
}

TEST(StaleMasks, ThatShowNeedTheLanesNumber) {
  CaseBuilder built = rowShowing(fmt::format(maskOfOneArm, ""), "v4");
  built.addTarget("R32_UINT");
  EXPECT_EQ(pixelModelOf(built), WaveModel::Partial);
}

} // namespace
} // namespace gcnspv::test
