#include "spv/tools/spirv_tools.hpp"
#include "tests/wave/kernel.hpp"

#include <gtest/gtest.h>

namespace gcnspv::test {
namespace {

/// `combine` joins v3 into v2, for each of the distances. `finish` leaves the result in s16.
CaseBuilder reduction(std::string_view combine, std::initializer_list<u32> distances,
                      std::string_view finish) {
  std::string body = "s_mov_b64 exec, -1\n v_cndmask_b32 v2, 7, v1, s[10:11]\n";
  for (const u32 distance : distances) {
    body += fmt::format("ds_swizzle_b32 v3, v2 offset:{}\n {}\n", distance << 10 | 31, combine);
  }
  CaseBuilder built = kernel(fmt::format("{}{}\n v_mov_b32 v1, s16", body, finish), 100);
  expectInterpretersAnswer(built);
  return built;
}

bool shuffles(const Case& testCase, u32 subgroupSize) {
  const Translation made =
      orThrow(translateChecked(testCase, {.device = {.subgroupSize = subgroupSize}}));
  return orThrow(spv::disassemble(made.spirv)).find("OpGroupNonUniformShuffle") !=
         std::string::npos;
}

TEST(Reductions, OfIntegersBecomeOneSubgroupOperation) {
  for (const std::string_view name :
       {"add_i32", "xor_b32", "and_b32", "or_b32", "min_u32", "max_u32", "min_i32", "max_i32"}) {
    const std::string combine =
        fmt::format("v_{} v2, {}v3, v2", name, name == "add_i32" ? "vcc, " : "");
    const std::string inScalars = fmt::format(
        "v_readlane_b32 s16, v2, 31\n v_readlane_b32 s17, v2, 63\n s_{} s16, s16, s17", name);
    const std::string inVectors = fmt::format(
        "v_readlane_b32 s16, v2, 0\n v_mov_b32 v3, s16\n {}\n v_readlane_b32 s16, v2, 63", combine);
    for (const CaseBuilder& built : {reduction(combine, {16, 8, 4, 2, 1}, inScalars),
                                     reduction(combine, {1, 2, 4, 8, 16}, inVectors)}) {
      EXPECT_FALSE(shuffles(built, 32) || shuffles(built, 64)) << name;
      EXPECT_EQ(failuresInEveryModel(built), "") << name;
    }
  }
}

TEST(Reductions, ThatMissOrRepeatLanesOrAddFloatsStayAsTheyAre) {
  constexpr std::string_view add = "v_add_i32 v2, vcc, v3, v2";
  constexpr std::string_view read = "v_readlane_b32 s16, v2, 40";
  for (const CaseBuilder& built :
       {reduction(add, {2, 4, 8, 16}, read), reduction(add, {1, 1, 2, 4, 8, 16}, read),
        reduction("v_and_b32 v3, 0x3fffffff, v3\n v_add_i32 v2, vcc, v3, v2", {1, 2, 4}, read)}) {
    EXPECT_TRUE(shuffles(built, 32));
    EXPECT_EQ(failuresInEveryModel(built), "");
  }
  EXPECT_TRUE(shuffles(reduction("v_add_f32 v2, v3, v2", {1, 2, 4, 8, 16}, read), 32));
  // Half a wave is a whole subgroup of 32.
  const CaseBuilder half = reduction(add, {1, 2, 4, 8, 16}, read);
  EXPECT_FALSE(shuffles(half, 32));
  EXPECT_TRUE(shuffles(half, 64));
  EXPECT_EQ(failuresInEveryModel(half), "");
}

} // namespace
} // namespace gcnspv::test
