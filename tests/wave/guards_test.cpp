// A write under EXEC is a select only where the lanes that are off can show what they keep.
#include "spv/tools/spirv_tools.hpp"
#include "tests/wave/kernel.hpp"

#include <gtest/gtest.h>

namespace gcnspv::test {
namespace {

/// Some lanes sum up in v2, over uniform branches and a loop, what they then leave in v1.
CaseBuilder summingThen(std::string_view ending) {
  CaseBuilder built = kernel(fmt::format(R"(
    v_mov_b32 v2, v1
    v_cmpx_gt_i32 vcc, 0, v1
    .irp bit, 0, 1, 2, 3
    s_bitcmp0_b32 s12, \bit
    s_cbranch_scc1 1f
    v_mul_lo_u32 v2, v2, s13
    1:
    .endr
    s_and_b32 s20, s14, 3
    2: v_add_i32 v2, vcc, s15, v2
    s_sub_u32 s20, s20, 1
    s_cbranch_scc0 2b
    {}
    v_xor_b32 v1, v2, v1)",
                                         ending));
  expectInterpretersAnswer(built);
  return built;
}

std::size_t selectsIn(const Case& testCase) {
  const std::string text = orThrow(spv::disassemble(
      orThrow(translateChecked(testCase, {.forcedWaveModel = WaveModel::Folded})).spirv));
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find("OpSelect ", at + 1)) != std::string::npos;) {
    ++count;
  }
  return count;
}

TEST(Guards, GoWhereOnlyRunningLanesUseTheValue) {
  const CaseBuilder unseen = summingThen("");
  EXPECT_EQ(failuresInEveryModel(unseen), "");
  EXPECT_EQ(selectsIn(unseen) + 5, selectsIn(summingThen("s_mov_b64 exec, s[10:11]")) + 1);
}

TEST(Guards, StayWhereAnotherLaneOrALaterMaskShowsThem) {
  for (const char* ending :
       {"s_mov_b64 exec, s[10:11]", "s_not_b64 exec, exec", "s_xor_b64 exec, exec, s[10:11]",
        "s_or_b64 exec, exec, s[12:13]", "s_lshl_b64 exec, exec, 1",
        ".irp lane, 1, 2, 3, 4\nv_readlane_b32 s21, v2, \\lane\nv_add_i32 v1, vcc, s21, v1\n.endr",
        "s_mov_b64 s[22:23], exec\ns_mov_b64 exec, s[10:11]\nds_swizzle_b32 v2, v2 "
        "offset:0x41f\ns_mov_b64 exec, s[22:23]",
        "s_mov_b64 s[22:23], exec\ns_mov_b64 exec, s[10:11]\nv_cmp_gt_i32 vcc, 0, v2\ns_mov_b64 "
        "exec, s[22:23]\nv_xor_b32 v1, vcc_lo, v1"}) {
    EXPECT_EQ(failuresInEveryModel(summingThen(ending)), "") << ending;
  }
}

TEST(Guards, StayWhereAnEmptyExecReadsLaneZero) {
  for (const char* before : {"", "v_cmpx_eq_u32 vcc, 99, v0"}) {
    for (const char* after : {"", "s_mov_b64 exec, s[10:11]"}) {
      const std::string ending =
          fmt::format("s_and_b64 exec, exec, s[12:13]\n{}\nv_mov_b32 v2, s14\nv_readfirstlane_b32 "
                      "s21, v2\n{}\nv_mov_b32 v2, s21",
                      before, after);
      EXPECT_EQ(failuresInEveryModel(summingThen(ending)), "") << ending;
    }
  }
}

TEST(Guards, StayWhereTheNextRoundHasOtherLanes) {
  CaseBuilder built = kernel(R"(
    s_mov_b32 s20, 3
    v_mov_b32 v2, 1
    1: s_mov_b64 exec, s[10:11]
    v_bfe_u32 v3, v0, s20, 1
    v_cmpx_eq_u32 vcc, 0, v3
    v_xor_b32 v1, v2, v1
    v_mul_lo_u32 v2, v2, s12
    s_sub_u32 s20, s20, 1
    s_cbranch_scc0 1b)");
  expectInterpretersAnswer(built);
  EXPECT_EQ(failuresInEveryModel(built), "");
}

} // namespace
} // namespace gcnspv::test
