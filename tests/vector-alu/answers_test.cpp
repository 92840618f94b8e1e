#include "tests/support/device.hpp"
#include "tests/vector-alu/bench.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

// Results known from the manuals, from a console or from the host's own arithmetic.

namespace gcnspv::test {
namespace {

constexpr u32 one = 0x3f800000;
constexpr u32 two = 0x40000000;
constexpr u32 nan = 0x7fc00000;
constexpr u32 infinity = 0x7f800000;
constexpr u32 minus = 0x80000000;

struct Answer {
  std::string code;
  std::array<u32, 3> sources; ///< v10 to v12.
  u64 expected;
};

void expectAnswers(const std::vector<Answer>& answers, ExactFloats exactness) {
  std::vector<Snippet> snippets;
  std::vector<Row> rows;
  for (const Answer& answer : answers) {
    snippets.push_back({answer.code});
    rows.push_back({.singles = answer.sources});
  }
  const Bench bench(snippets, rows);
  TranslationOptions options = sharedExecutor().translationOptions();
  options.exactFloats = exactness;
  const RegionMemory memory = orThrow(sharedExecutor().run(bench.built, options));
  for (std::size_t i = 0; i < answers.size(); ++i) {
    EXPECT_EQ(fmt::format("{:#x}", bench.resultIn(memory, i, i)),
              fmt::format("{:#x}", answers[i].expected))
        << answers[i].code;
  }
}

std::string withMode(u32 offset, u32 width, u32 value, u32 usual, std::string_view code) {
  const std::string set =
      fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE, {}, {}),", offset, width);
  return fmt::format("{0} {1}\n{2}\n{0} {3}", set, value, code, usual);
}

TEST(VectorAlu, HasTheQuirksThatGamesRelyOnAtEveryExactness) {
  const std::vector<Answer> answers = {
      // (1 + 2^-23)^2 - (1 + 2^-22) is 2^-46, which a rounded product loses.
      {"v_mad_f32 v16, v10, v10, v11", {one + 1, minus + one + 2}, 0},
      {"v_fma_f32 v16, v10, v10, v11", {one + 1, minus + one + 2}, 0x28800000},
      // Just above a tie, onto which a sum of doubles would be rounded.
      {"v_fma_f32 v16, v10, v11, v12", {0x3f800800, 0x3f800800, 0x0d800000}, 0x3f801001},
      {"v_mul_legacy_f32 v16, v10, v11", {0, nan}, 0},
      {"v_mad_legacy_f32 v16, v10, v11, v12", {infinity, 0, two}, two},
      {"v_min_legacy_f32 v16, v10, v11", {one, nan}, nan},
      {"v_min_legacy_f32 v16, v10, v11", {nan, one}, one},
      {"v_max_legacy_f32 v16, v10, v11", {one, nan}, nan},
      {"v_min_f32 v16, v10, v11", {one, nan}, one},
      {"v_max_f32 v16, v10, v11", {nan, one}, one},
      {"v_med3_f32 v16, v10, 0.5, 2.0", {nan}, 0x3f000000},
      {"v_rcp_legacy_f32 v16, v10", {minus}, minus},
      {"v_rcp_clamp_f32 v16, v10", {0}, infinity - 1},
      {"v_cvt_pkrtz_f16_f32 v16, v10, v11",
       {std::bit_cast<u32>(70000.0F), one + 0x1fff},
       0x3c007bff},
      {"v_cvt_f16_f32 v16, v10", {one + 0x1001}, 0x3c01},
      {"v_cvt_i32_f32 v16, v10", {nan}, 0},
      {"v_cvt_i32_f32 v16, v10", {infinity}, 0x7fffffff},
      {"v_cvt_u32_f32 v16, v10", {minus + two}, 0},
      {"v_cvt_u32_f32 v16, v10", {std::bit_cast<u32>(0x1p32F)}, 0xffffffff},
      {"v_ldexp_f32 v16, v10, v11", {0x00800000, 253}, 0x7f000000},
      {"v_sin_f32 v16, v10", {std::bit_cast<u32>(300.25F)}, 0},
      {"v_add_f32 v16, v10, v11 clamp", {nan, one}, 0},
      {withMode(8, 1, 0, 1, "v_max_f32 v16, v10, v10 clamp"), {nan}, nan},
      {"v_add_f32 v16, v10, v10 clamp div:2", {0x3f400000}, 0x3f400000},
      {withMode(4, 2, 3, 0, "v_add_f32 v16, v10, v10 mul:4"), {one}, two},
      {withMode(9, 1, 1, 0, "v_min_f32 v16, v10, v11"), {one, infinity + 1}, nan},
      {withMode(0, 2, 1, 0, "v_add_f32 v16, v10, v11"), {one, 0x00800000}, one + 1},
      {withMode(0, 2, 3, 0, "v_cvt_f32_u32 v16, v10"), {0xffffffff}, 0x4f7fffff},
  };
  expectAnswers(answers, ExactFloats::Never);
  expectAnswers(answers, ExactFloats::InCompute);
}

TEST(VectorAlu, TreatsDenormalsAndZerosAsModeSays) {
  const std::string ofWholes = "v_floor_f32 v20, v10\nv_floor_f32 v21, v11\n";
  expectAnswers({{"v_mul_f32 v16, 1.0, v10", {minus + 1}, minus},
                 {"v_mul_f32 v16, 0.5, v10", {0x00ffffff}, 0},
                 {withMode(4, 2, 3, 0, "v_mul_f32 v16, 0.5, v10"), {0x00ffffff}, 0x00800000},
                 {withMode(4, 2, 3, 0, "v_add_f32 v16, v10, v10"), {3}, 6},
                 {withMode(4, 2, 3, 0, "v_mad_f32 v16, v10, 1.0, v10"), {3}, 0},
                 {"v_add_f64 v[16:17], v[10:11], v[10:11]", {3, 0}, 6},
                 {"v_add_f32 v16, 0, v10", {minus}, 0},
                 {"v_mul_f32 v16, 0, v10", {minus + one}, minus},
                 {"v_min_f32 v16, v10, v11", {0, minus}, minus},
                 {"v_max_f32 v16, v10, v11", {0, 1}, 1},
                 {ofWholes + "v_min_f32 v16, v20, v21", {0, minus}, minus},
                 {ofWholes + "v_min_f32 v16, v20, v21", {minus, 0}, minus},
                 {ofWholes + "v_max_f32 v16, v20, v21", {minus, 0}, 0},
                 {ofWholes + "v_max_f32 v16, v20, v21", {0, minus}, 0},
                 {ofWholes + "v_max_f32 v16, v20, v21", {nan, minus + two}, minus + two},
                 {ofWholes + "v_min_f32 v16, v20, v21", {two, nan}, two},
                 {"v_fract_f32 v16, v10", {minus + 0x00800000}, one - 1}},
                ExactFloats::InCompute);
}

TEST(VectorAlu, PassesNanThroughClampedSumsAndTheirProduct) {
  const auto withoutDx10Clamp = [](std::string_view code) { return withMode(8, 1, 0, 1, code); };
  const std::string product = withoutDx10Clamp(R"(
      v_sub_f32 v16, 0.5, v10 clamp
      v_add_f32 v20, v11, 0.5 clamp
      v_mul_f32 v16, v16, v20)");
  const std::string infinite = withoutDx10Clamp(R"(
      v_mov_b32 v20, 0x7f800000
      v_sub_f32 v16, v20, v10 clamp)");
  const std::string isNan = "\nv_cmp_u_f32 vcc, v16, v16\nv_cndmask_b32 v16, 0, 1, vcc";
  const std::string sum = withoutDx10Clamp("v_add_f32 v16, v10, 0.5 clamp");
  const std::string quietBits = "\nv_and_b32 v16, 0x7fc00000, v16";
  const std::vector<Answer> answers = {{product, {minus + infinity, 0}, 0x3f000000},
                                       {product, {two, infinity}, 0},
                                       {product + isNan, {nan, minus + two}, 1},
                                       {product + isNan, {two, nan}, 1},
                                       {infinite + isNan, {infinity}, 1},
                                       {sum + quietBits, {infinity + 1}, nan}};
  expectAnswers(answers, ExactFloats::Never);
  expectAnswers(answers, ExactFloats::InCompute);
}

TEST(VectorAlu, IsExactWhereADriverWouldFoldConstants) {
  const std::string isNan = "\nv_cmp_u_f32 vcc, v16, v16\nv_cndmask_b32 v16, 0, 1, vcc";
  const std::string least = "v_mov_b32 v20, 0x800000\n";
  expectAnswers(
      {{"v_fma_f32 v16, v10, 0, v11" + isNan, {infinity, one}, 1},
       {"v_fma_f32 v16, v10, v11, 0", {minus, one}, 0},
       {least + "v_mul_f32 v16, 0.5, v20", {}, 0},
       {least + ".rept 5\nv_add_f32 v20, v20, v20\n.endr\nv_mul_f32 v16, 0x3c000000, v20", {}, 0},
       {"v_mov_b32 v20, 3\nv_add_f32 v16, v20, v20", {}, 0},
       {"v_mov_b32 v20, 3\nv_mul_f32 v16, 0x7f000000, v20", {}, 0},
       {"v_cvt_f64_f32 v[20:21], v10\nv_cvt_f32_f64 v16, v[20:21]", {minus + 5}, minus},
       {"v_cvt_pkrtz_f16_f32 v16, v10, v11", {0x33c00000, minus + 0x387fffff}, 0x83ff0001}},
      ExactFloats::InCompute);
}

TEST(VectorAlu, HandlesTheIntegerFormsThatRecompilersGetWrong) {
  const std::string carry = "\nv_addc_u32 v17, vcc, 0, 0, s[20:21]";
  expectAnswers({{"v_lshlrev_b32 v16, v10, v11", {33, 1}, 2},
                 {"v_ashr_i64 v[16:17], v[10:11], v12", {0, minus, 64 + 60}, 0xfffffffffffffff8},
                 {"v_mul_u32_u24 v16, v10, v11", {0xff000002, 0x01000003}, 6},
                 {"v_mul_hi_i32_i24 v16, v10, v11", {0x00800000, 0x007fffff}, 0xffffc000},
                 {"v_bfe_i32 v16, v10, 28, 8", {0x90000000}, 0xfffffff9},
                 {"v_bfe_u32 v16, v10, v11, 8\nv_bfe_i32 v16, v16, 0, 8", {0x900, 4}, 0xffffff90},
                 {"v_bfe_u32 v16, v10, v11, 8\nv_bfe_i32 v16, v16, 0, 8", {minus, 28}, 8},
                 {"v_bfe_u32 v16, v10, 28, 8\nv_bfe_i32 v16, v16, 0, 8", {minus}, 8},
                 {"v_sad_u32 v16, v10, 0, 0", {0xfffffffb}, 0xfffffffb},
                 {"v_add_i32 v16, s[20:21], v10, -1" + carry, {2}, 0x100000001},
                 {"v_subbrev_u32 v16, s[20:21], v10, v10, exec" + carry, {5}, 0x1ffffffff},
                 {"v_mov_b32 v16, exec_hi\nv_add_i32 v17, vcc, vcc_lo, v10", {7}, 0x7ffffffff}},
                ExactFloats::Never);
}

TEST(VectorAlu, ComparesAConvertedFloatAsItsInteger) {
  std::vector<Snippet> snippets;
  for (const char* condition :
       {"lt_i32", "eq_i32", "le_i32", "gt_i32", "ne_u32", "ge_i32", "lt_u32"}) {
    for (const char* sources : {"0, v20", "v20, 0", "-2, v20", "v20, 3", "0x7fffffff, v20"}) {
      snippets.push_back(
          {fmt::format("v_cvt_i32_f32 v20, v10\nv_cmp_{} vcc, {}", condition, sources)});
    }
  }
  std::vector<Row> rows = hardRows(256);
  for (u32 i = 0; i < 40; ++i) {
    rows[i].singles[0] = std::bit_cast<u32>(static_cast<float>(i) / 4 - 5);
  }
  rows[40].singles[0] = nan;
  EXPECT_EQ(Bench(snippets, rows).differences(sharedExecutor().translationOptions()), "");
}

TEST(VectorAlu, TellsClassesByAConstantMask) {
  std::vector<Snippet> snippets;
  for (u32 mask = 0; mask < 1024; mask += mask < 16 ? 1 : 13) {
    for (const u32 classes : {mask, mask ^ 1023}) {
      const char* test = snippets.size() % 3 == 0 ? "f64 vcc, v[4:5]" : "f32 vcc, v10";
      snippets.push_back({fmt::format("v_mov_b32 v20, {}\nv_cmp_class_{}, v20", classes, test)});
    }
  }
  for (const u32 eitherSign : {0x60, 0x90, 0x108, 0x204, 0x207, 0x1f8, 0x264}) {
    snippets.push_back(
        {fmt::format("v_mov_b32 v20, {}\nv_cmp_class_f32 vcc, v10, v20", eitherSign)});
  }
  std::vector<Row> rows;
  for (const auto& [single, top] : std::initializer_list<std::pair<u32, u64>>{
           {1, 1}, {0x800000, 1ULL << 52}, {infinity, 0x7ffULL << 52}, {nan, 0xfffULL << 51}}) {
    for (u32 i = 0; i < 6; ++i) {
      rows.push_back({.doubles = {top + i / 2 - 1 + (u64{i} << 63)},
                      .singles = {single + i / 2 - 1 + (i << 31)}});
    }
  }
  rows.resize(64, {.doubles = {~0ULL}, .singles = {~0U}});
  EXPECT_EQ(Bench(snippets, rows).differences(sharedExecutor().translationOptions()), "");
}

TEST(VectorAlu, TakesRootsOfNegativeNumbersAndZerosWhateverMadeThem) {
  const std::string isNan = "\nv_cmp_u_f32 vcc, v16, v16\nv_cndmask_b32 v16, 0, 1, vcc";
  const std::string root = "\nv_rsq_f32 v16, v16";
  expectAnswers({{"v_mul_f32 v16, v10, v10" + root, {minus}, infinity},
                 {"v_mul_f32 v16, |v10|, v11" + root, {one, minus}, minus + infinity},
                 {"v_mul_f32 v16, |v10|, -2.0" + root + isNan, {one}, 1},
                 {"v_fma_f32 v16, v10, v10, v11" + root + isNan, {one, minus + two}, 1},
                 {"v_sub_f32 v16, |v10|, |v11|" + root + isNan, {one, two}, 1},
                 {"v_and_b32 v16, 0x7fffffff, v10" + root, {minus}, infinity},
                 {"v_and_b32 v16, 0xff800000, v10" + root, {minus}, minus + infinity}},
                ExactFloats::InCompute);
}

TEST(VectorAlu, IndexesRegistersByAnM0ThatIsKnownOnlyAtRunTime) {
  constexpr u32 groups = 3;
  const Row row{.singles = {10, 20, 30}};
  const Bench bench({{"v_movrels_b32 v16, v10"},
                     {"v_movreld_b32 v16, v10"},
                     {"v_movrelsd_b32 v16, v11"},
                     {"s_add_u32 m0, m0, 300\nv_movreld_b32 v16, v10"}},
                    std::vector(std::size_t{groups} * gcn::waveSize, row), "s_mov_b32 m0, s8");
  const RegionMemory memory = runOnDevice(bench.built);
  const u64 expected[groups][4] = {
      {10, 10, 20, 0}, {20, join64(0, 10), join64(0, 30), 0}, {30, 0, 0, 0}};
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t snippet = 0; snippet < 4; ++snippet) {
      EXPECT_EQ(bench.resultIn(memory, snippet, group * gcn::waveSize), expected[group][snippet])
          << "M0 " << group << ", snippet " << snippet;
    }
  }
}

template <typename Float, typename Bits>
void expectQuotient(u64 actual, Bits numerator, Bits denominator) {
  const Float quotient = std::bit_cast<Float>(numerator) / std::bit_cast<Float>(denominator);
  const auto result = std::bit_cast<Float>(static_cast<Bits>(actual));
  EXPECT_TRUE(actual == std::bit_cast<Bits>(quotient) || (quotient != quotient && result != result))
      << std::hex << numerator << " / " << denominator << " gave " << actual;
}

TEST(VectorAlu, DividesAsIeeeDoesWithTheCompilersSequence) {
  const std::vector<Row> rows = hardRows(2048);
  const Bench bench({{R"(
    v_div_scale_f64 v[20:21], s[20:21], v[6:7], v[6:7], v[4:5]
    v_rcp_f64 v[22:23], v[20:21]
    v_fma_f64 v[24:25], -v[20:21], v[22:23], 1.0
    v_fma_f64 v[22:23], v[22:23], v[24:25], v[22:23]
    v_fma_f64 v[24:25], -v[20:21], v[22:23], 1.0
    v_fma_f64 v[22:23], v[22:23], v[24:25], v[22:23]
    v_div_scale_f64 v[24:25], vcc, v[4:5], v[6:7], v[4:5]
    v_mul_f64 v[26:27], v[24:25], v[22:23]
    v_fma_f64 v[20:21], -v[20:21], v[26:27], v[24:25]
    v_div_fmas_f64 v[20:21], v[20:21], v[22:23], v[26:27]
    v_div_fixup_f64 v[16:17], v[20:21], v[6:7], v[4:5])"},
                     {R"(
    v_div_scale_f32 v20, s[20:21], v11, v11, v10
    v_rcp_f32 v21, v20
    v_div_scale_f32 v22, vcc, v10, v11, v10
    v_fma_f32 v23, -v20, v21, 1.0
    v_fma_f32 v21, v23, v21, v21
    v_mul_f32 v23, v22, v21
    v_fma_f32 v24, -v20, v23, v22
    v_fma_f32 v23, v24, v21, v23
    v_fma_f32 v20, -v20, v23, v22
    v_div_fmas_f32 v20, v20, v21, v23
    v_div_fixup_f32 v16, v20, v11, v10)"}},
                    rows, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3");
  const RegionMemory memory = runOnDevice(bench.built);
  for (std::size_t i = 0; i < rows.size() && !HasFailure(); ++i) {
    expectQuotient<double>(bench.resultIn(memory, 0, i), rows[i].doubles[0], rows[i].doubles[1]);
    expectQuotient<float>(bench.resultIn(memory, 1, i), rows[i].singles[0], rows[i].singles[1]);
  }
}

} // namespace
} // namespace gcnspv::test
