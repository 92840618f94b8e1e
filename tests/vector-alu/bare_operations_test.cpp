// Operations that go without a guard, because the device gives the hardware's answer or because
// nothing can see the difference. On the software Radeon, that is nearly all of them.
#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "emulator-hooks/vulkan/edge_answers.hpp"
#include "gcn/isa/registers.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "tests/support/device.hpp"
#include "tests/vector-alu/bench.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>

namespace gcnspv::test {
namespace {

/// Every pair of the numbers at which a guard matters, and then seeded ones.
std::vector<Row> rowsAtEdges() {
  constexpr std::array<u32, 16> numbers = {0,          0x80000000, 0x3f800000, 0xbf800000,
                                           0xaedbe6ff, 0x40200000, 0x7f800000, 0xff800000,
                                           0x7fc00000, 0xff800001, 0x00000003, 0x80400000,
                                           0x4f000000, 0xcf000001, 0x4f800000, 0x00800000};
  std::vector<Row> rows = hardRows(512);
  for (u32 i = 0; i < numbers.size() * numbers.size(); ++i) {
    rows[i].singles = {numbers[i % 16], numbers[i / 16], numbers[(i + i / 16) % 16]};
  }
  return rows;
}

/// Half of the waves take each way, so a driver sees a constant on one path only.
std::string constantOrV11(std::string_view constant) {
  return fmt::format("v_mov_b32 v20, {}\ns_bitcmp0_b32 s8, 0\ns_cbranch_scc1 1f\n"
                     "v_mov_b32 v20, v11\n1:\n",
                     constant);
}

/// A loop of two rounds, which a driver unrolls, with `first` and then twice that in v20.
std::string inUnrolledLoop(std::string_view first, std::string_view code) {
  return fmt::format("s_mov_b32 s20, 1\nv_mov_b32 v20, {}\n1: {}\nv_add_f32 v20, v20, v20\n"
                     "s_sub_u32 s20, s20, 1\ns_cbranch_scc0 1b",
                     first, code);
}

void expectSameAsInterpreter(std::vector<Snippet> snippets) {
  const Bench bench(std::move(snippets), rowsAtEdges());
  TranslationOptions options = sharedExecutor().translationOptions();
  EXPECT_EQ(bench.differences(options), "");
  if (std::exchange(options.device.floats.extremesPassDenormals, false)) {
    EXPECT_EQ(bench.differences(options), "") << "as for a later Radeon";
  }
}

TEST(BareOperations, ExtremesKeepWhatTheirUsersSee) {
  std::vector<Snippet> snippets;
  for (const char* choice :
       {"v_min_f32 v16, v10, v11", "v_max3_f32 v16, -v10, |v11|, v12", "v_max_f32 v16, 0, v12",
        "v_xor_b32 v16, 0x80000000, v11\nv_max_f32 v16, -1.0, v16", "v_med3_f32 v16, v11, 0, 1.0",
        "v_max_f32 v16, v12, v12 clamp", "v_min_f32 v16, 0, v10\nv_mul_f32 v16, -2.0, v16 clamp",
        "v_min_f32 v16, 0, v11\nv_max_f32 v16, -v16, 0", "v_add_f32 v16, v10, v12 div:2"}) {
    for (const char* use :
         {"", "v_mul_f32 v16, 4.0, v16", "v_cmp_lt_f32 vcc, v16, v12\nv_mov_b32 v16, 0",
          "v_cndmask_b32 v16, v16, -v16, vcc"}) {
      snippets.push_back({fmt::format("{}\n{}", choice, use)});
    }
  }
  // Apart, so that no result is shared with a user that sees more.
  for (std::size_t use = 0; use < 4; ++use) {
    std::vector<Snippet> some;
    for (std::size_t i = use; i < snippets.size(); i += 4) {
      some.push_back(snippets[i]);
    }
    expectSameAsInterpreter(some);
  }
}

TEST(BareOperations, ExtremesDoNotMisleadADriverAboutZerosAndDenormals) {
  for (const char* code :
       {"v_max_f32 v16, 0x80000000, v10\nv_add_f32 v16, |v16|, |v16|",
        "s_mov_b32 s20, 0x80000000\nv_min_f32 v16, s20, |v10|\nv_add_f32 v16, |v16|, |v16|",
        "v_min_f32 v16, -v10, v10 clamp\nv_cndmask_b32 v16, -v16, 0, vcc\nv_rndne_f32 v16, |v16|",
        "s_mov_b32 s20, 0x80000000\nv_med3_f32 v16, s20, 1.0, v10",
        "v_min_f32 v16, 0, v10\nv_add_f32 v16, |v16|, |v16|",
        "v_mul_f32 v16, |v10|, -|v11| clamp\nv_trunc_f32 v16, -|v16|\n"
        "v_min_legacy_f32 v16, -|v16|, 1.0",
        "s_mov_b32 s20, 7\nv_cvt_f32_u32 v16, v10\nv_max_f32 v16, s20, v16 clamp\n"
        "v_max_f32 v16, |v16|, v16"}) {
    expectSameAsInterpreter({{code}});
  }
}

TEST(BareOperations, AProductOfExtremesMayBeANan) {
  for (const char* use : {"v_cmp_u_f32 vcc, v16, v16\nv_mov_b32 v16, 0",
                          "v_cmp_le_f32 vcc, 0, v16\nv_mov_b32 v16, 0", "v_max_f32 v16, 0, v16"}) {
    expectSameAsInterpreter({{"v_max_f32 v20, 0, v10\nv_mul_f32 v21, v11, v12 clamp\n"
                              "v_mul_f32 v16, v20, v21\n" +
                              std::string(use)}});
  }
}

TEST(BareOperations, ConversionsSaturateAfterArithmeticOnAChoiceOfConstants) {
  const auto converted = [](const char* code) {
    return Snippet{fmt::format("v_cmp_lt_f32 vcc, 1.0, v10\nv_mov_b32 v21, 1e10\n{}", code),
                   gcn::OperandType::B32};
  };
  const Bench bench(
      {converted(
           "v_cndmask_b32 v20, 1.0, v21, vcc\nv_mul_f32 v20, 2.0, v20\nv_cvt_i32_f32 v16, v20"),
       converted(
           "v_cndmask_b32 v20, 1.0, v21, vcc\nv_add_f32 v20, 0.5, v20\nv_cvt_u32_f32 v16, v20"),
       converted("v_cndmask_b32 v20, 1.0, 0, vcc\nv_rcp_f32 v20, v20\nv_cvt_i32_f32 v16, v20")},
      {Row{.singles = {0x40000000}}, Row{}});
  TranslationOptions options = sharedExecutor().translationOptions();
  options.exactFloats = ExactFloats::Never;
  EXPECT_EQ(bench.differences(options), "");
}

TEST(BareOperations, ADenormalThatALoopCarriesIsSeen) {
  expectSameAsInterpreter({{"s_mov_b32 s20, s8\nv_mov_b32 v20, v12\n"
                            "1: v_mov_b32 v16, v20\nv_max_f32 v20, v10, v11\n"
                            "s_sub_u32 s20, s20, 1\ns_cbranch_scc0 1b"}});
}

TEST(BareOperations, ConversionsSaturateWhereADriverKnowsTheSource) {
  std::vector<Snippet> snippets;
  for (const char* type : {"i32", "u32"}) {
    const std::string convert = fmt::format("v_cvt_{}_f32 v16, v20", type);
    for (const std::string& code :
         {"v_mov_b32 v20, v10\n" + convert,
          "v_mov_b32 v20, v12\n" + convert + "\nv_cmp_gt_i32 vcc, 0, v16",
          constantOrV11("0x7fc00000") + convert, "v_max_f32 v20, 0x7f800000, v11\n" + convert,
          "v_sub_f32 v20, 0x7f800000, v10\n" + convert, inUnrolledLoop("0x4f400000", convert),
          inUnrolledLoop("0xcf400000", convert)}) {
      snippets.push_back({code, gcn::OperandType::B32});
    }
  }
  expectSameAsInterpreter(snippets);
}

TEST(BareOperations, FractionsStayBelowOneWhateverIsMadeOfThem) {
  expectSameAsInterpreter({{"v_fract_f32 v16, v10"},
                           {"v_fract_f32 v16, v11\nv_sub_f32 v16, v11, v16"},
                           {"v_fract_f32 v16, v12\nv_mad_f32 v16, -1.0, v16, v12"},
                           {"v_fract_f32 v16, -v10\nv_add_f32 v16, -v10, -v16"},
                           {inUnrolledLoop("0xaedbe6ff", "v_fract_f32 v16, v20")}});
}

TEST(BareOperations, ZerosOnOnePathAreComputedWith) {
  std::vector<Snippet> snippets;
  for (const char* constant : {"0", "0x80000000", "1.0", "-1.0", "0x400000"}) {
    for (const char* use :
         {"v_mul_f32 v16, v20, v10", "v_sub_f32 v16, v10, v20", "v_mad_f32 v16, v10, v12, v20"}) {
      snippets.push_back({constantOrV11(constant) + use});
    }
  }
  snippets.push_back({inUnrolledLoop("0", "v_mul_f32 v16, v20, v11")});
  snippets.push_back({"v_mul_f32 v16, 0, v12\nv_cndmask_b32 v16, |v16|, v10, vcc"});
  snippets.push_back({inUnrolledLoop("0", "v_mul_f32 v16, v20, v10\nv_mul_f32 v16, 2.0, |v16|")});
  expectSameAsInterpreter(snippets);
}

TEST(BareOperations, ReciprocalsAndRootsOfNegativeZeroAreNegative) {
  const std::string sign = "\nv_cmp_gt_f32 vcc, 0, v16\nv_mov_b32 v16, 0";
  expectSameAsInterpreter(
      {{"v_rsq_f32 v16, v10" + sign},
       {"v_min_f32 v16, 0, v11\nv_rcp_f32 v16, -v16" + sign},
       {.code = "v_sqrt_f32 v16, v12", .ulp = 5},
       {.code = "v_sqrt_f32 v16, v11\nv_mul_f32 v16, 2.0, |v16|", .ulp = 5},
       {"v_log_f32 v16, v10\nv_cmp_class_f32 vcc, v16, v13\nv_mov_b32 v16, 0"}});
}

TEST(BareOperations, AreGuardedWhereDenormalsAreKept) {
  Bench bench({{"v_log_f32 v16, v10"}}, {Row{}});
  bench.built.registers.program(gcn::Stage::Compute).rsrc1 |= gcn::rsrc1::floatMode.holding(0xf0);
  TranslationOptions options = sharedExecutor().translationOptions();
  for (const ExactFloats exactness : {ExactFloats::Always, ExactFloats::Never}) {
    options.exactFloats = exactness;
    EXPECT_EQ(bench.differences(options), "");
  }
}

/// For functions whose results are compared as numbers: within 1 part in 500, or both the same.
void expectNearInterpreter(const std::vector<Snippet>& snippets, const std::vector<Row>& rows) {
  const Bench bench(snippets, rows);
  const RegionMemory reference = orThrow(InterpreterBackend().run(bench.built));
  TranslationOptions options = sharedExecutor().translationOptions();
  for (const ExactFloats exactness : {ExactFloats::Always, ExactFloats::Never}) {
    options.exactFloats = exactness;
    const RegionMemory memory = orThrow(sharedExecutor().run(bench.built, options));
    for (std::size_t i = 0; i < snippets.size() * rows.size(); ++i) {
      const auto numberIn = [&](const RegionMemory& results) {
        return std::bit_cast<float>(
            static_cast<u32>(bench.resultIn(results, i / rows.size(), i % rows.size())));
      };
      const float expected = numberIn(reference);
      const float actual = numberIn(memory);
      ASSERT_TRUE(actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
                  std::abs(actual - expected) <
                      2e-3F * std::clamp(std::abs(expected), 0.25F, 1e30F))
          << fmt::format("{} of {:08x}: {} for {}", snippets[i / rows.size()].code,
                         fmt::join(rows[i % rows.size()].singles, " "), actual, expected);
    }
  }
}

std::vector<Row> pairsOf(std::initializer_list<float> numbers) {
  std::vector<Row> rows;
  for (const float a : numbers) {
    for (const float b : numbers) {
      rows.push_back({.singles = {std::bit_cast<u32>(a), std::bit_cast<u32>(b)}});
    }
  }
  return rows;
}

constexpr float infinite = std::numeric_limits<float>::infinity();
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr std::string_view sineOfRadians =
    "v_mul_f32 v16, 0x3e22f983, v10\nv_fract_f32 v16, v16\nv_sin_f32 v16, v16";
constexpr std::string_view gammaCurve =
    "v_log_f32 v16, v10\nv_mul_legacy_f32 v16, 0x400ccccd, v16\nv_exp_f32 v16, v16";

TEST(Idioms, PowersByALegacyProductAreOneWhereEitherFactorIsZero) {
  expectNearInterpreter({{std::string(gammaCurve)},
                         {"v_log_f32 v16, v10\nv_mul_legacy_f32 v16, v11, v16\nv_exp_f32 v16, v16"},
                         {"v_mul_legacy_f32 v16, 0x7f800000, v10\nv_exp_f32 v16, v16"},
                         {"v_cmp_eq_f32 vcc, v11, 0\nv_mul_f32 v16, 2.0, v10\nv_cndmask_b32 v16, "
                          "v16, 0, vcc\nv_exp_f32 v16, v16"}},
                        pairsOf({0, -0.0F, 1, -1, 0.5, 4, infinite, -infinite, notANumber}));
}

TEST(Idioms, SinesOfFractionsRoundTheirTurnsAsTheHardwareDoes) {
  expectNearInterpreter(
      {{std::string(sineOfRadians)},
       {"v_mul_f32 v16, v11, v10\nv_fract_f32 v16, v16\nv_cos_f32 v16, v16"},
       {inUnrolledLoop(
           "0x4b189680",
           "v_mul_f32 v16, 0x3e22f983, v20\nv_fract_f32 v16, v16\nv_sin_f32 v16, v16")}},
      pairsOf({0, -1e-10F, 1, -2.5, 3.1415927F, 1234567.9F, -8e7F, infinite, notANumber}));
}

TEST(Idioms, AMedianOfTwoConstantsIsAClamp) {
  std::vector<Snippet> snippets;
  for (const char* sources : {"-1, v13, 1", "v13, 9, -4", "5, 7, v13", "v13, 3, 3"}) {
    for (const char* type : {"i32", "u32"}) {
      snippets.push_back({fmt::format("v_med3_{} v16, {}", type, sources), gcn::OperandType::B32});
    }
  }
  for (const char* sources : {"-1.0, v10, 1.0", "v11, 2.0, 0", "0, -4.0, v12", "v10, 0.5, 0.5"}) {
    snippets.push_back({fmt::format("v_med3_f32 v16, {}", sources)});
  }
  expectSameAsInterpreter(snippets);
}

/// Whether the module has an instruction of which guards are made.
bool hasGuard(std::string_view code, const FloatProfile& floats) {
  // The bench's own selects and comparisons are the same in both.
  const auto guardsIn = [&](std::string_view snippet) {
    const Bench bench({{std::string(snippet)}}, {Row{}});
    const std::string text =
        orThrow(spv::disassemble(vulkan::translateStage(bench.built.shader(gcn::Stage::Compute),
                                                        {.device = {.floats = floats}})
                                     .spirv));
    std::size_t count = 0;
    for (const char* word : {"OpSelect", "OpBitwiseXor", "RoundEven"}) {
      for (std::size_t at = 0; (at = text.find(word, at + 1)) != std::string::npos;) {
        ++count;
      }
    }
    return count;
  };
  return guardsIn(code) != guardsIn("v_add_f32 v16, v10, v11");
}

TEST(BareOperations, EachFlagSparesItsGuard) {
  using enum gcn::Denormals;
  const std::pair<bool FloatProfile::*, std::string> spared[] = {
      {&FloatProfile::ordersExtremes, "v_min_f32 v16, v10, v11\nv_mul_f32 v16, v12, v16 clamp"},
      {&FloatProfile::extremesPassDenormals, "v_max_f32 v16, v10, v11"},
      {&FloatProfile::saturatesIntegers, "v_cvt_i32_f32 v16, v10"},
      {&FloatProfile::boundsFractions, "v_fract_f32 v16, v10"},
      {&FloatProfile::preciseReciprocals, "v_rcp_f32 v16, v10"},
      {&FloatProfile::exactRootsAndLogs, std::string(gammaCurve)},
      {&FloatProfile::reducesAngles, std::string(sineOfRadians)},
      {&FloatProfile::computesWithZeros, "v_mul_f32 v16, 0x80000000, v10"}};
  for (const auto& [flag, code] : spared) {
    FloatProfile floats{.singlesUnasked = Flushed, .extremesPassDenormals = true};
    floats.setHardwareAnswers(true);
    EXPECT_FALSE(hasGuard(code, floats)) << code;
    floats.*flag = false;
    EXPECT_TRUE(hasGuard(code, floats)) << code;
  }
}

TEST(BareOperations, NoDeviceNeedsAGuardThatNothingSees) {
  const std::string least =
      "v_mul_f32 v16, v10, v11\nv_add_f32 v20, v10, v11\nv_min_f32 v16, v16, v20\n";
  EXPECT_TRUE(hasGuard(least, {}));
  EXPECT_FALSE(hasGuard(least + "v_exp_f32 v16, v16", {}));
}

TEST(EdgeProbe, GrantsAFlagOnlyForTheInterpretersAnswers) {
  std::vector<vulkan::EdgeRow> rows = vulkan::edgeRows();
  CaseBuilder built =
      CaseBuilder::compute(fmt::format(".long {}", fmt::join(vulkan::codeForEdges(), ", ")),
                           static_cast<u32>(rows.size()));
  const u64 address = built.addBuffer(bytesOf(rows), sizeof(vulkan::EdgeRow));
  orThrow(InterpreterBackend().run(built)).read(address, std::as_writable_bytes(std::span(rows)));
  FloatProfile all{.extremesPassDenormals = true};
  all.setHardwareAnswers(true);

  using Row = vulkan::EdgeRow;
  const auto expectToLose = [&](std::initializer_list<bool FloatProfile::*> flags, auto spoil) {
    std::vector<Row> spoilt = rows;
    std::ranges::for_each(spoilt, spoil);
    FloatProfile expected = all;
    for (const auto flag : flags) {
      expected.*flag = false;
    }
    FloatProfile found;
    vulkan::judgeEdges(spoilt, true, false, found);
    EXPECT_TRUE(found == expected);
  };
  using P = FloatProfile;
  expectToLose({}, [](Row&) {});
  expectToLose({&P::ordersExtremes, &P::extremesPassDenormals},
               [](Row& row) { row.least += 0.0F; });
  expectToLose({&P::extremesPassDenormals}, [](Row& row) {
    row.greatest *= std::fpclassify(row.greatest) == FP_SUBNORMAL ? 0.0F : 1.0F;
  });
  expectToLose({&P::saturatesIntegers},
               [](Row& row) { row.asSigned += std::isnan(row.x) ? 1 : 0; });
  expectToLose({&P::boundsFractions}, [](Row& row) { row.fraction = row.x - std::floor(row.x); });
  expectToLose({&P::preciseReciprocals},
               [](Row& row) { row.reciprocal *= std::abs(row.x) > 1e9F ? 1 + 0x1p-23F : 1; });
  expectToLose({&P::exactRootsAndLogs},
               [](Row& row) { row.inverseRoot = std::abs(row.inverseRoot); });
  expectToLose({&P::reducesAngles}, [](Row& row) { row.sine = std::sin(row.x); });
  expectToLose({&P::computesWithZeros}, [](Row& row) { row.timesZero = 0; });
}

} // namespace
} // namespace gcnspv::test
