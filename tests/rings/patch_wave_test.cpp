#include "tests/api/checks.hpp"
#include "tests/rings/small_draws.hpp"

// Hull shaders whose threads observe one another.

namespace gcnspv::test {
namespace {

/// Each thread has its point's word in v3, and leaves in its place what `code` makes of v3.
SmallDraw transforming(u32 threads, std::string_view code, u32 points = 0) {
  points = std::max(points, threads);
  return SmallDraw::patch(points, 1, threads,
                          fmt::format(R"(
      v_lshlrev_b32 v6, 2, v2
      ds_read_b32 v3, v6
      s_mov_b64 s[20:21], exec
      {}
      s_mov_b64 exec, s[20:21]
      ds_write_b32 v6, v3)",
                                      code),
                          points);
}

constexpr std::string_view ballotAbove150 = R"(
      v_cmp_lt_u32 vcc, 150, v3
      v_mov_b32 v3, vcc_lo
      v_add_i32 v3, vcc, vcc_hi, v3)";

TEST(PatchWave, AMaskIsANumber) {
  for (const u32 threads : {1, 2, 3, 9, 32}) {
    const auto allButFirst = static_cast<u32>((u64{1} << threads) - 2);
    EXPECT_EQ(transforming(threads, "v_cmp_lt_u32 vcc, 150, v3\n v_mov_b32 v3, vcc_lo").run(),
              Words(threads, allButFirst));
  }
}

TEST(PatchWave, PointsThatAreOnlyPassedOnDoNotVote) {
  EXPECT_EQ(transforming(2, ballotAbove150, 4).run(), (Words{2, 2, 300, 400}));
  EXPECT_EQ(transforming(1, ballotAbove150, 3).run(), (Words{0, 200, 300}));
}

TEST(PatchWave, AThreadSeesWhetherAnyOtherIsActive) {
  constexpr std::string_view code = R"(
      v_cmp_eq_u32 vcc, 300, v3
      s_cbranch_vccz none
      v_add_i32 v3, vcc, 1, v3
    none:)";
  EXPECT_EQ(transforming(2, code).run(), (Words{100, 200}));
  EXPECT_EQ(transforming(3, code).run(), (Words{101, 201, 301}));
}

TEST(PatchWave, AWordMayBeWrittenOnlyBecauseOfAnotherThread) {
  constexpr std::string_view hull = R"(
      v_cmp_eq_u32 vcc, 1, v2
      s_cbranch_vccz none
      v_lshlrev_b32 v6, 2, v2
      ds_write_b32 v6, v2 offset:4
    none:)";
  EXPECT_EQ(SmallDraw::patch(1, 1, 3, hull, 4).run(), (Words{100, 0, 1, 2}));
}

TEST(PatchWave, LanesAreRead) {
  EXPECT_EQ(transforming(3, "v_readlane_b32 s8, v3, 2\n v_mov_b32 v3, s8").run(), Words(3, 300));
  EXPECT_EQ(transforming(4, "ds_swizzle_b32 v3, v3 offset:swizzle(QUAD_PERM,1,2,3,0)").run(),
            (Words{200, 300, 400, 100}));
  EXPECT_EQ(transforming(3, R"(
      v_cmpx_ne_u32 vcc, 0, v2
      s_cbranch_execz none
      v_readfirstlane_b32 s8, v3
      v_mov_b32 v3, s8
    none:)")
                .run(),
            (Words{100, 200, 200}));
}

TEST(PatchWave, TheFirstThreadMayLoadForAll) {
  constexpr std::string_view code = R"(
      s_and_b64 exec, exec, 1
      ds_read_b32 v4, v6 offset:8
      v_readfirstlane_b32 s8, v4
      s_mov_b64 exec, s[20:21]
      v_add_i32 v3, vcc, s8, v3)";
  EXPECT_EQ(transforming(3, code).run(), (Words{400, 500, 600}));
}

TEST(PatchWave, AConstantMaskPicksThreads) {
  EXPECT_EQ(transforming(3, "s_mov_b64 exec, 5\n v_mov_b32 v3, 7").run(), (Words{7, 200, 7}));
}

TEST(PatchWave, ALoopElectsOneThreadAfterAnother) {
  constexpr std::string_view code = R"(
      s_mov_b64 s[8:9], exec
      s_mov_b32 s12, 10
    again:
      s_ff1_i32_b64 s10, s[8:9]
      s_lshl_b64 s[10:11], 1, s10
      s_and_b64 exec, s[20:21], s[10:11]
      v_add_i32 v3, vcc, s12, v3
      s_add_u32 s12, s12, 10
      s_andn2_b64 s[8:9], s[8:9], s[10:11]
      s_cbranch_scc1 again)";
  EXPECT_EQ(transforming(3, code).run(), (Words{110, 220, 330}));
}

TEST(PatchWave, ThreadsTakeTurnsAtAnAtomic) {
  constexpr std::string_view hull = R"(
      v_mov_b32 v6, 0
      v_mov_b32 v3, 3
      ds_add_rtn_u32 v3, v6, v3
      ds_write_b32 v6, v6 offset:4
      ds_add_u32 v6, v3 offset:4)";
  for (const u32 threads : {1, 3, 32}) {
    EXPECT_EQ(SmallDraw::patch(1, 1, threads, hull, 2).run(),
              (Words{100 + 3 * threads, 100 * threads + 3 * threads * (threads - 1) / 2}));
  }
}

TEST(PatchWave, RefusesLanesOutsideThePatch) {
  expectRefusal(transforming(3, "v_readlane_b32 s8, v3, 3\n v_mov_b32 v3, s8"), "outside its patch",
                "v_readlane_b32");
  expectRefusal(transforming(3, "s_mov_b64 exec, 8\n ds_add_u32 v6, v3"), "outside its patch",
                "ds_add_u32");
}

} // namespace
} // namespace gcnspv::test
