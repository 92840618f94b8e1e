#include "emulator-hooks/translate.hpp"
#include "tests/support/device.hpp"
#include "tests/vector-alu/bench.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include <cmath>
#include <random>

namespace gcnspv::test {
namespace {

constexpr const char* flushing = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0";

/// v10 over v11 as LLVM compiles it where denormals are flushed, but for the parts that are given.
Snippet division(std::string_view lastRemainder = "-v20, v23, v22",
                 std::string_view fixedOperands = "v11, v10", u32 denormals = 3) {
  return {fmt::format(R"(
    v_div_scale_f32 v20, s[20:21], v11, v11, v10
    v_rcp_f32 v21, v20
    v_div_scale_f32 v22, vcc, v10, v11, v10
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), {}
    v_fma_f32 v23, -v20, v21, 1.0
    v_fma_f32 v21, v23, v21, v21
    v_mul_f32 v23, v22, v21
    v_fma_f32 v24, -v20, v23, v22
    v_fma_f32 v23, v24, v21, v23
    v_fma_f32 v20, {}
    {}
    v_div_fmas_f32 v20, v20, v21, v23
    v_div_fixup_f32 v16, v20, {})",
                      denormals, lastRemainder, flushing, fixedOperands)};
}

/// Half of them have quotients within a hair of a tie.
std::vector<Row> hardQuotients() {
  std::vector<Row> rows = hardRows(8192);
  std::mt19937 random(3); // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must be alike
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    const auto denominator = std::bit_cast<float>(rows[i].singles[1]);
    const double tie = 1 + (static_cast<double>(random() >> 9) + 0.5) * 0x1p-23;
    rows[i].singles[0] = std::bit_cast<u32>(static_cast<float>(denominator * tie));
  }
  return rows;
}

std::size_t wordsOfSpirv(const Snippet& snippet) {
  const Bench bench({snippet}, hardRows(64), flushing);
  return orThrow(translate(bench.built.shader(gcn::Stage::Compute), {})).spirv.size();
}

/// Only the steps have an Fma.
bool hasStepsLeft(const Snippet& snippet) {
  const Bench bench({snippet}, hardRows(64), flushing);
  const Vec<u32> spirv = orThrow(translate(bench.built.shader(gcn::Stage::Compute), {})).spirv;
  for (std::size_t at = 5; at < spirv.size(); at += spirv[at] >> SpvWordCountShift) {
    if ((spirv[at] & SpvOpCodeMask) == SpvOpExtInst && spirv[at + 4] == GLSLstd450Fma) {
      return true;
    }
  }
  return false;
}

TEST(DivisionIdiom, GivesWhatItsStepsGive) {
  const Bench bench({division(), division("-v20, v23, v22", "-v11, |v10|")}, hardQuotients(),
                    flushing);
  EXPECT_EQ(bench.differences(sharedExecutor().translationOptions()), "");
}

TEST(DivisionIdiom, IsNotSeenInOtherSequences) {
  const std::vector<Snippet> others = {division("v20, v23, v22"), division("-v20, v23, v21"),
                                       division("-v20, v23, v22", "v12, v10")};
  for (const Snippet& other : others) {
    EXPECT_TRUE(hasStepsLeft(other));
  }
  EXPECT_TRUE(hasStepsLeft(division("-v20, v23, v22", "v11, v10", 0)));
  EXPECT_FALSE(hasStepsLeft(division()));
}

TEST(DivisionSteps, AScaledValueIsFlushedAfterRoundingToFullPrecision) {
  const Bench bench({{"v_div_scale_f32 v16, vcc, v10, v11, v12"}},
                    {{.singles = {0x207fffff, 0x7f7fffff, 0x7f7fffff}}}, flushing);
  const RegionMemory memory = orThrow(sharedExecutor().run(bench.built));
  EXPECT_EQ(bench.resultIn(memory, 0, 0), 0);
  EXPECT_EQ(bench.differences(memory), "");
}

Snippet divisionOfDoubles(std::string_view remainder = "-v[20:21], v[26:27], v[24:25]",
                          std::string_view fixedOperands = "v[6:7], v[4:5]") {
  return {fmt::format(R"(
    v_div_scale_f64 v[20:21], s[20:21], v[6:7], v[6:7], v[4:5]
    v_rcp_f64 v[22:23], v[20:21]
    .rept 2
    v_fma_f64 v[24:25], -v[20:21], v[22:23], 1.0
    v_fma_f64 v[22:23], v[22:23], v[24:25], v[22:23]
    .endr
    v_div_scale_f64 v[24:25], vcc, v[4:5], v[6:7], v[4:5]
    v_mul_f64 v[26:27], v[24:25], v[22:23]
    v_fma_f64 v[20:21], {}
    v_div_fmas_f64 v[20:21], v[20:21], v[22:23], v[26:27]
    v_div_fixup_f64 v[16:17], v[20:21], {})",
                      remainder, fixedOperands),
          gcn::OperandType::F64};
}

/// Half of them have denormal quotients within a hair of a tie, or on one.
std::vector<Row> hardQuotientsOfDoubles() {
  std::vector<Row> rows = hardRows(8192);
  std::mt19937_64 random(4); // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must be alike
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    const u64 fraction = random() >> 12 & (i % 4 == 0 ? ~0ULL : ~0xfffffULL);
    const double denominator = std::ldexp(1 + static_cast<double>(fraction) * 0x1p-52, 200);
    const u64 bits = random();
    const double tie = static_cast<double>(bits >> (13 + bits % 51)) + 0.5;
    rows[i].doubles[0] = std::bit_cast<u64>(std::ldexp(denominator * tie, -1074)) ^ bits << 63;
    rows[i].doubles[1] = std::bit_cast<u64>(denominator);
  }
  return rows;
}

TEST(DivisionIdiom, OfDoublesRoundsDenormalsOnce) {
  const Bench bench({divisionOfDoubles()}, hardQuotientsOfDoubles());
  EXPECT_EQ(bench.differences(sharedExecutor().translationOptions()), "");
}

TEST(DivisionIdiom, OfDoublesGivesTheHostsQuotientNearTiesAndOverAllOnes) {
  std::vector<Row> rows = hardRows(8192);
  std::mt19937_64 random(5); // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must be alike
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    // Quotients of numbers a few units from powers of two come nearest to ties.
    const auto nearPowerOfTwo = [&] { return ((random() % 2046 + 1) << 52) + random() % 8 - 4; };
    rows[i].doubles[0] = i % 4 == 0 ? nearPowerOfTwo() : random();
    rows[i].doubles[1] = nearPowerOfTwo();
  }
  const Bench bench({divisionOfDoubles(),
                     divisionOfDoubles("-v[20:21], v[26:27], v[24:25]", "-v[6:7], |v[4:5]|")},
                    rows);
  const RegionMemory memory = orThrow(sharedExecutor().run(bench.built));
  EXPECT_EQ(bench.differences(memory), "");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double quotient =
        std::bit_cast<double>(rows[i].doubles[0]) / std::bit_cast<double>(rows[i].doubles[1]);
    if (std::isnormal(quotient)) {
      ASSERT_EQ(bench.resultIn(memory, 0, i), std::bit_cast<u64>(quotient)) << i;
    }
  }
}

TEST(DivisionIdiom, OfDoublesTakesConstantOperands) {
  std::vector<Snippet> snippets;
  for (const u32 top : {0U, 0x80000000U, 0x7ff00000U, 0x7ff80000U, 0x3ff00000U, 0xc0080000U, 1U}) {
    for (const u32 low : {4, 6}) {
      Snippet snippet = divisionOfDoubles();
      snippet.code = fmt::format(R"(
          v_mov_b32 v28, v{0}
          v_mov_b32 v29, v{1}
          v_mov_b32 v{0}, 0
          v_mov_b32 v{1}, {2}
          {3}
          v_mov_b32 v{0}, v28
          v_mov_b32 v{1}, v29)",
                                 low, low + 1, top, snippet.code);
      snippets.push_back(snippet);
    }
  }
  const Bench bench(snippets, hardRows(1024));
  EXPECT_EQ(bench.differences(sharedExecutor().translationOptions()), "");
}

TEST(DivisionIdiom, OfDoublesIsNotSeenInOtherSequences) {
  EXPECT_GT(wordsOfSpirv(divisionOfDoubles("v[20:21], v[26:27], v[24:25]")),
            2 * wordsOfSpirv(divisionOfDoubles()));
}

} // namespace
} // namespace gcnspv::test
