// Lanes that keep to their own memory, though no affine form shows it. The test works out by itself
// whether they do.

#include "tests/wave/kernel.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace gcnspv::test {
namespace {

/// The threads that touch each word, by wave and word.
using Touches = std::map<std::pair<u32, u32>, std::set<u32>>;

WaveModel modelOf(const Case& testCase) {
  return orThrow(translateChecked(testCase)).reflection.waveModel;
}

bool lanesMeet(const Touches& first, const Touches& second) {
  return std::ranges::any_of(first, [&](const auto& touch) {
    const auto other = second.find(touch.first);
    return other != second.end() && (touch.second.size() > 1 || touch.second != other->second);
  });
}

TEST(ThreadAddresses, SwizzledAndDividedIdsTakeTheLaneModelJustIfNoLanesMeet) {
  std::mt19937 random(1);
  std::array<u32, 2> counts{};
  for (u32 round = 0; round < 120; ++round) {
    const auto below = [&](u32 limit) { return static_cast<u32>(random() % limit); };
    const u32 threads = 32 + 32 * below(4);
    const u32 flipped = below(8);
    const u32 width = 3 + below(10);
    const u32 pitch = width - 1 + below(4);
    const u32 apart = below(2) * below(2 * pitch);
    const u32 limit = 1 + below(threads);
    CaseBuilder built =
        kernel(fmt::format(R"(
        s_mov_b32 m0, -1
        v_bfe_u32 v2, v0, 3, 3
        v_and_b32 v2, {}, v2
        v_xor_b32 v2, v0, v2
        s_mov_b32 s16, {}
        v_mul_hi_u32 v3, v2, s16
        v_mul_lo_u32 v4, v3, {}
        v_sub_i32 v2, vcc, v2, v4
        v_mad_u32_u24 v2, v3, {}, v2
        v_lshlrev_b32 v2, 2, v2
        v_cmpx_gt_u32 vcc, {}, v0
        ds_write_b32 v2, v1
        ds_write_b32 v2, v0 offset:{})",
                           flipped, ~0U / width + 1, width, pitch, limit, 4 * apart),
               threads);
    std::array<Touches, 2> touches;
    for (u32 thread = 0; thread < limit; ++thread) {
      const u32 number = thread ^ (thread >> 3 & flipped);
      const u32 word = number / width * pitch + number % width;
      touches[0][{thread / 64, word}].insert(thread);
      touches[1][{thread / 64, word + apart}].insert(thread);
    }
    const bool meet = lanesMeet(touches[0], touches[1]);
    ++counts[meet ? 1 : 0];
    EXPECT_EQ(modelOf(built), meet ? WaveModel::Folded : WaveModel::Lane) << round;
  }
  EXPECT_GT(std::ranges::min(counts), 20U);
}

/// 8 by 16 threads fill a tile of `width` by 18, whose rows are `pitch` apart.
CaseBuilder tileFill(u32 width, u32 pitch, bool testsAtEnd) {
  const std::string leaveRow = fmt::format("v_cmpx_gt_i32 vcc, {}, v3", width);
  CaseBuilder built =
      kernel(fmt::format(R"(
      s_mov_b32 m0, -1
      v_lshrrev_b32 v2, 3, v0
    row:
      s_mov_b64 s[20:21], exec
      v_and_b32 v3, 7, v0
    column:
      {}
      v_mad_u32_u24 v4, v2, {}, v3
      v_lshlrev_b32 v4, 2, v4
      ds_write_b32 v4, v1
      v_add_i32 v3, vcc, 8, v3
      {}
    next:
      s_mov_b64 exec, s[20:21]
      v_add_i32 v2, vcc, 16, v2
      v_cmpx_gt_u32 vcc, 18, v2
      s_cbranch_execnz row
      s_mov_b64 exec, s[10:11]
      s_barrier
      v_lshlrev_b32 v4, 2, v0
      ds_read_b32 v1, v4)",
                         testsAtEnd ? "" : leaveRow + "\n s_cbranch_execz next", pitch,
                         testsAtEnd ? leaveRow + "\n s_cbranch_execnz column" : "s_branch column"),
             128);
  return built;
}

TEST(ThreadAddresses, TheBoundsOfLoopsKeepTheRowsOfATileApart) {
  for (const bool testsAtEnd : {false, true}) {
    CaseBuilder apart = tileFill(11, 11, testsAtEnd);
    EXPECT_EQ(modelOf(apart), WaveModel::Lane);
    expectInterpretersAnswer(apart);
    EXPECT_EQ(failuresInEveryModel(apart), "");
    EXPECT_EQ(modelOf(tileFill(12, 11, testsAtEnd)), WaveModel::Folded);
  }
}

TEST(ThreadAddresses, ScalarsCancelOnlyIfTheyAreTheSameAtBothAccesses) {
  const auto modelWith = [](std::string_view between) {
    return modelOf(kernel(fmt::format(R"(
        s_mov_b32 m0, -1
        s_lshl_b32 s16, s12, 2
        v_xor_b32 v2, 5, v0
        v_lshlrev_b32 v2, 2, v2
      top:
        v_add_i32 v3, vcc, s16, v2
        ds_write_b32 v3, v1
        {}
        v_add_i32 v3, vcc, s16, v2
        ds_read_b32 v1, v3)",
                                      between)));
  };
  EXPECT_EQ(modelWith(""), WaveModel::Lane);
  EXPECT_EQ(modelWith("s_lshl_b32 s16, s13, 2"), WaveModel::Folded);
  EXPECT_EQ(modelWith("s_add_u32 s16, s16, 4\n s_cmp_lt_u32 s16, s13\n s_cbranch_scc1 top"),
            WaveModel::Folded);
}

TEST(ThreadAddresses, HundredsOfStoresAreSweptAndASearchThatRunsOutSaysSo) {
  std::string stores = "s_mov_b32 m0, -1\n v_xor_b32 v2, 5, v0\n v_lshlrev_b32 v2, 2, v2\n";
  for (u32 i = 0; i < 700; ++i) {
    stores += "ds_write_b32 v2, v1\n";
  }
  const auto reasonAfter = [&](std::string_view last) {
    const CaseBuilder built = kernel(stores + std::string(last));
    return std::string(
        orThrow(translate(built.shader(gcn::Stage::Compute), {})).reflection.waveModelReason);
  };
  EXPECT_EQ(reasonAfter(""), "no lane can observe another");
  EXPECT_EQ(reasonAfter("ds_read_b32 v1, v2 offset:4"),
            "lanes may pass data through memory without a barrier");
  EXPECT_EQ(reasonAfter("s_barrier\n ds_read_b32 v1, v2 offset:4"),
            "the search for data that lanes pass through memory took too long");
}

} // namespace
} // namespace gcnspv::test
