#include "tests/support/device.hpp"
#include "tests/vector-alu/bench.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

// Drivers simplify operations on constants by rules that hold for neither denormals nor signed
// zeros.

namespace gcnspv::test {
namespace {

/// Each in a kernel of its own, as some rules apply only to a value that has no other use.
void expectInterpretersResults(const std::vector<Snippet>& snippets) {
  for (const Snippet& snippet : snippets) {
    EXPECT_EQ(Bench({snippet}, hardRows(256)).differences(sharedExecutor().translationOptions()),
              "");
  }
}

TEST(Constants, ADenormalEqualsZero) {
  expectInterpretersResults({{"v_cmp_eq_f32 vcc, 0, v10"},
                             {"v_cmp_neq_f32 vcc, v10, 0"},
                             {"v_cmp_gt_f32 vcc, |v10|, 0"},
                             {"v_cmp_ge_f32 vcc, -|v10|, 0"},
                             {"v_cmp_eq_f32 vcc, 0x80000001, v10"},
                             {"v_mul_legacy_f32 v16, 0x7f800000, v10"}});
}

TEST(Constants, AZeroThatIsComputedFromThemKeepsItsRules) {
  const std::string zero = "v_trunc_f32 v20, 0.5\n";
  expectInterpretersResults({{"v_mad_f32 v16, -1.0, 0, v12"},
                             {"v_mov_b32 v20, 0x800000\nv_mad_legacy_f32 v16, v20, 0.5, v12"},
                             {"v_mad_f32 v16, 0, -1.0, v12"},
                             {"v_cndmask_b32 v20, 1.0, -1.0, vcc\nv_mul_f32 v16, v20, 0"},
                             {zero + "v_add_f32 v16, v20, v10"},
                             {zero + "v_sub_f32 v16, v10, v20"},
                             {zero + "v_cvt_i32_f32 v20, v20\nv_ldexp_f32 v16, v10, v20"},
                             {zero + "v_mul_f32 v16, v20, v10"}});
}

TEST(Constants, ProductsWithOnesAndReciprocalsAreFlushed) {
  expectInterpretersResults({{"v_cndmask_b32 v20, 1.0, -1.0, vcc\nv_mul_f32 v16, v20, v10"},
                             {"v_trunc_f32 v20, 1.0\nv_mul_f32 v16, v20, v10"},
                             {"v_fma_f32 v16, v10, 1.0, 0"},
                             {"v_fma_f32 v16, -1.0, v10, v11"},
                             {"v_rcp_f32 v16, 0x7f7fffff"}});
}

TEST(Constants, ADenormalIsFlushedWhateverTheDriverKnowsOfTheOtherOperand) {
  const std::string sign =
      "v_mov_b32 v20, 1.0\ns_bitcmp0_b32 s8, 0\ns_cbranch_scc1 1f\nv_mov_b32 v20, -1.0\n1:\n";
  expectInterpretersResults({{sign + "v_mul_f32 v16, v20, v10"},
                             {"v_floor_f32 v20, v11 clamp\nv_mad_f32 v16, 0, v20, v10"},
                             {"v_cmp_eq_f32 vcc, -v11, v11"}});
}

TEST(Constants, ADenormalDifferenceIsZero) {
  const std::vector<Row> rows = {{.singles = {0x00b39800, 0x00b39805}}};
  const Bench bench({{"v_sub_f32 v20, |v10|, v11\nv_cmp_nlg_f32 vcc, |v20|, 0"},
                     {"v_sub_f32 v16, |v11|, v10\nv_cmp_eq_f32 vcc, 0, v16"},
                     {"v_sub_f32 v20, |v10|, |v11|\nv_mul_legacy_f32 v16, 0x7f800000, v20"},
                     {"v_sub_f32 v16, |v10|, |v11| mul:2"}},
                    rows);
  EXPECT_EQ(bench.differences(sharedExecutor().translationOptions()), "");
}

TEST(Constants, ASignallingNanLosesToANumber) {
  const std::string nan = "v_mov_b32 v20, 1\nv_mov_b32 v21, 0x7ff00000\n";
  expectInterpretersResults({{nan + "v_min_f64 v[16:17], v[20:21], 1.0", gcn::OperandType::F64},
                             {nan + "v_max_f64 v[16:17], 0, v[20:21]", gcn::OperandType::F64},
                             {nan + "v_cvt_u32_f64 v16, v[20:21]", gcn::OperandType::B32}});
}

TEST(Constants, ArithmeticWithZeroOrOneMakesANanQuiet) {
  std::vector<Snippet> snippets;
  for (const char* code :
       {"v_mul_f32 v20, 1.0, v10", "v_mul_f32 v20, -1.0, v10", "v_add_f32 v20, 0, v10",
        "v_sub_f32 v20, v10, 0", "v_fma_f32 v20, v10, 1.0, 0"}) {
    snippets.push_back({fmt::format("{}\nv_cmp_class_f32 vcc, v20, 1", code)});
  }
  snippets.push_back({"v_mul_f64 v[20:21], 1.0, v[4:5]\nv_cmp_class_f64 vcc, v[20:21], 1"});
  expectInterpretersResults(snippets);
}

TEST(Constants, ThatADriverFindsByItselfKeepTheirRules) {
  expectInterpretersResults(
      {{"v_mov_b32 v20, 0xbf800001\nv_mov_b32 v21, 0x49c00000\nv_fma_f32 v16, v20, v21, |v10|"},
       {"v_mov_b32 v20, 0xdb\nv_cndmask_b32 v20, v20, -v20, vcc\nv_log_f32 v20, v20\nv_cmp_u_f32 "
        "vcc, v20, v20"},
       {"v_mov_b32 v20, 0x7f800001\nv_cndmask_b32 v20, v20, 1.0, vcc\nv_cmp_class_f32 vcc, -v20, "
        "1"},
       {"s_mov_b32 s20, 1\n1: v_cvt_f32_u32 v20, s20\nv_mul_f32 v16, v20, v10\nv_add_f32 v17, v17, "
        "v16\nv_cmp_u_f32 vcc, v17, v17\n"
        "s_sub_u32 s20, s20, 1\ns_cbranch_scc0 1b\nv_mov_b32 v17, 0"}});
}

TEST(Constants, ConversionsAndRoundingMakeANanQuiet) {
  expectInterpretersResults(
      {{"v_cvt_f64_f32 v[20:21], v10\nv_cvt_f32_f64 v20, |v[20:21]|\nv_cmp_class_f32 vcc, v20, 1"},
       {"v_frexp_mant_f32 v20, v10\nv_cmp_class_f32 vcc, v20, 1"},
       {"v_rndne_f64 v[20:21], v[4:5]\nv_cmp_class_f64 vcc, v[20:21], 1"}});
}

TEST(Constants, NegativeZeroIsGreaterThanNegativeNumbers) {
  expectInterpretersResults({{"v_ceil_f32 v20, v11\nv_max_f32 v16, 0x80000000, v20"},
                             {"v_ceil_f32 v20, v11\nv_min_f32 v16, 0x80000000, v20"}});
}

TEST(Constants, AChoiceOfOneOrZeroKeepsTheZerosSign) {
  std::vector<Snippet> snippets = {{"v_cubetc_f32 v16, v10, 0, 1.0"},
                                   {"v_mov_b32 v20, 0x80000000\nv_cubetc_f32 v16, v10, v20, -1.0"}};
  for (const auto& [first, second] :
       {std::pair("0", "-1.0"), std::pair("-1.0", "0"), std::pair("0x80000000", "1.0")}) {
    for (const char* choice : {"v_cndmask_b32 v16, v16, v20, vcc",
                               "s_bitcmp0_b32 s8, 0\ns_cbranch_scc1 1f\nv_mov_b32 v16, v20\n1:", R"(
        s_bitcmp0_b32 s8, 1
        s_cbranch_scc1 1f
        s_bitcmp0_b32 s8, 0
        s_cbranch_scc1 2f
        v_mov_b32 v16, v20
        s_branch 2f
        1: v_mov_b32 v16, v10
        2:)",
                               R"(
        s_mov_b32 s20, s8
        1: s_sub_u32 s20, s20, 1
        s_cbranch_scc1 2f
        v_mov_b32 v16, v20
        s_branch 1b
        2:)"}) {
      snippets.push_back(
          {fmt::format("v_mov_b32 v16, {}\nv_mov_b32 v20, {}\n{}", first, second, choice)});
    }
  }
  expectInterpretersResults(snippets);
}

} // namespace
} // namespace gcnspv::test
