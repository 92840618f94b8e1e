#include "tests/support/device.hpp"
#include "tests/vector-alu/bench.hpp"

#include <gtest/gtest.h>
#include <spirv/unified1/spirv.h>

// The same answers whatever the device lacks, and no cost for what it has.

#include <algorithm>

namespace gcnspv::test {
namespace {

using enum gcn::Opcode;

/// Workgroup n sets both rounding fields from n's bits 0-1, both denormal fields from bits 2-3, and
/// DX10_CLAMP and IEEE from bits 4 and 5.
constexpr std::string_view everyMode = R"(
  s_and_b32 s13, s8, 3
  s_and_b32 s14, s8, 12
  s_and_b32 s15, s8, 48
  s_mul_i32 s13, s13, 5
  s_mul_i32 s14, s14, 20
  s_lshl_b32 s15, s15, 4
  s_or_b32 s13, s13, s14
  s_or_b32 s13, s13, s15
  s_setreg_b32 hwreg(HW_REG_MODE, 0, 10), s13)";

std::vector<Snippet> snippetsOfSingles() {
  std::vector<Snippet> snippets = {snippetFor(v_add_f32, "clamp div:2"),
                                   snippetFor(v_mad_f32, "mul:2"),
                                   {"v_cndmask_b32 v16, -v10, |v11|, vcc"},
                                   {"v_div_scale_f32 v16, vcc, v10, v11, v10"}};
  for (const gcn::Opcode opcode :
       {v_sub_f32, v_mul_legacy_f32, v_fma_f32, v_ldexp_f32, v_fract_f32, v_frexp_mant_f32,
        v_med3_f32, v_min_legacy_f32, v_cubesc_f32, v_cmp_lt_f32, v_cmp_class_f32, v_cvt_f32_i32,
        v_cvt_f16_f32, v_cvt_flr_i32_f32, v_cvt_pk_u8_f32, v_cvt_pknorm_i16_f32, v_div_fmas_f32,
        v_div_fixup_f32}) {
    snippets.push_back(snippetFor(opcode));
  }
  return snippets;
}

TEST(FloatDevices, SinglesFollowAModeSetAtRunTime) {
  const Bench bench(snippetsOfSingles(), hardRows(4096), everyMode);
  EXPECT_EQ(bench.differences(sharedExecutor().translationOptions()), "");
}

TEST(FloatDevices, DoublesFollowAModeSetAtRunTime) {
  std::vector<Snippet> snippets;
  for (const gcn::Opcode opcode :
       {v_add_f64, v_mul_f64, v_ldexp_f64, v_min_f64, v_floor_f64, v_cmp_neq_f64, v_cvt_f32_f64,
        v_cvt_f64_f32, v_div_fmas_f64, v_trig_preop_f64}) {
    snippets.push_back(snippetFor(opcode));
  }
  const Bench bench(snippets, hardRows(4096), everyMode);
  EXPECT_EQ(bench.differences(sharedExecutor().translationOptions()), "");
}

TEST(FloatDevices, SinglesNeedNothingOfTheDevice) {
  TranslationOptions options = sharedExecutor().translationOptions();
  options.device.int64 = options.device.float64 = false;
  FloatProfile& floats = options.device.floats;
  floats.canFlushSingles = floats.canKeepSingles = floats.fusesSingles = false;
  floats.singlesUnasked = gcn::Denormals::Unknown;
  floats.setHardwareAnswers(false);
  EXPECT_EQ(Bench(snippetsOfSingles(), hardRows(2048)).differences(options), "");
}

/// Where each instruction with this opcode begins.
std::vector<std::size_t> find(std::span<const u32> spirv, SpvOp op) {
  std::vector<std::size_t> places;
  for (std::size_t at = 5; at < spirv.size(); at += spirv[at] >> SpvWordCountShift) {
    if ((spirv[at] & SpvOpCodeMask) == op) {
      places.push_back(at);
    }
  }
  return places;
}

/// Makes each reciprocal a quotient of `numerator`, which must be a constant of the module.
void skewReciprocals(std::span<u32> spirv, u32 numerator) {
  const std::vector<std::size_t> constants = find(spirv, SpvOpConstant);
  const auto constant =
      std::ranges::find(constants, numerator, [&](std::size_t at) { return spirv[at + 3]; });
  ASSERT_NE(constant, constants.end());
  ASSERT_FALSE(find(spirv, SpvOpFDiv).empty());
  for (const std::size_t division : find(spirv, SpvOpFDiv)) {
    spirv[division + 3] = spirv[*constant + 2];
  }
}

TEST(FloatDevices, IntegerDivisionSurvivesAPoorDivide) {
  const std::vector<Row> rows = hardRows(1024);
  const Bench bench({{R"(
    v_cvt_f32_u32 v20, v14
    v_rcp_iflag_f32 v20, v20
    v_sub_i32 v21, vcc, 0, v14
    v_mul_f32 v20, 0x4f7ffffe, v20
    v_cvt_u32_f32 v20, v20
    v_mul_lo_u32 v21, v21, v20
    v_mul_hi_u32 v21, v20, v21
    v_add_i32 v20, vcc, v20, v21
    v_mul_hi_u32 v16, v13, v20
    v_mul_lo_u32 v21, v16, v14
    v_sub_i32 v21, vcc, v13, v21
    .rept 2
    v_cmp_ge_u32 vcc, v21, v14
    v_cndmask_b32 v22, 0, v14, vcc
    v_addc_u32 v16, vcc, 0, v16, vcc
    v_sub_i32 v21, vcc, v21, v22
    .endr)"},
                     {"v_add_f32 v16, 0x3f800002, v10"}},
                    rows);
  TranslationOptions options = sharedExecutor().translationOptions();
  options.exactFloats = ExactFloats::Never;
  options.device.floats.preciseReciprocals = false;
  for (const bool fuses : {options.device.floats.fusesSingles, false}) {
    options.device.floats.fusesSingles = fuses;
    auto stages = orThrow(vulkan::prepareStages(bench.built, options));
    skewReciprocals(stages[0].spirv, 0x3f800002);
    const RegionMemory memory = orThrow(sharedExecutor().run(bench.built, stages));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (const auto [dividend, divisor, unused] = rows[i].integers; divisor != 0) {
        ASSERT_EQ(bench.resultIn(memory, 0, i), dividend / divisor) << dividend << " / " << divisor;
      }
    }
  }
}

TEST(FloatDevices, TheProbeFindsWhatTheDeviceDoes) {
  const std::vector<u32> shader = compileGlsl(gcn::Stage::Compute, R"(
    layout(binding = 0) buffer Data { float x[4]; };
    void main() {
      precise float sum = fma(x[0], x[0], x[1]);
      x[0] = sum;
      x[1] = x[2] + x[3];
    })");
  const std::vector<u32> words = runSpirv(shader, std::array<u32, 4>{0x3f800001, 0xbf800002, 1, 2});
  const FloatProfile floats = sharedExecutor().translationOptions().device.floats;
  EXPECT_EQ(floats.fusesSingles, words[0] != 0);
  EXPECT_EQ(floats.singlesUnasked, words[1] != 0 ? gcn::Denormals::Kept : gcn::Denormals::Flushed);
}

Vec<u32> translated(std::string code, const TranslationOptions& options = {}) {
  const Bench bench({{std::move(code)}}, {Row{}});
  return orThrow(translate(bench.built.shader(gcn::Stage::Compute), options)).spirv;
}

bool asksFor(const Vec<u32>& spirv, SpvExecutionMode mode, u32 width) {
  return std::ranges::any_of(find(spirv, SpvOpExecutionMode), [&](std::size_t at) {
    return spirv[at + 2] == mode && spirv[at + 3] == width;
  });
}

constexpr std::string_view switchingLoop = R"(
  again:
  v_mul_f32 v10, v10, v11
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
  v_fma_f32 v10, v10, v11, v12
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0
  s_sub_u32 s8, s8, 1
  s_cbranch_scc0 again
  v_mov_b32 v16, v10)";

TEST(FloatDevices, AsksForTheControlsThatTheModeNeeds) {
  const Vec<u32> flushing = translated("v_mul_f32 v16, v10, v11");
  EXPECT_TRUE(asksFor(flushing, SpvExecutionModeDenormFlushToZero, 32));
  EXPECT_FALSE(asksFor(flushing, SpvExecutionModeDenormPreserve, 64));
  const Vec<u32> doubles = translated("v_mul_f64 v[16:17], v[4:5], v[6:7]");
  EXPECT_TRUE(asksFor(doubles, SpvExecutionModeDenormPreserve, 64));
  EXPECT_FALSE(asksFor(doubles, SpvExecutionModeDenormFlushToZero, 32));
  EXPECT_TRUE(asksFor(flushing, SpvExecutionModeSignedZeroInfNanPreserve, 32));
  EXPECT_TRUE(asksFor(flushing, SpvExecutionModeRoundingModeRTE, 32));

  const Vec<u32> switching = translated(std::string(switchingLoop));
  EXPECT_TRUE(asksFor(switching, SpvExecutionModeDenormPreserve, 32));
  EXPECT_FALSE(asksFor(switching, SpvExecutionModeDenormFlushToZero, 32));

  EXPECT_EQ(find(translated("v_mov_b32 v16, v10"), SpvOpExecutionMode).size(), 1U);

  TranslationOptions none{.device = {.floats = {false, false, false, false, false}}};
  EXPECT_THROW(translated("v_mul_f32 v16, v10, v11", none), Failure);
  none.exactFloats = ExactFloats::Never;
  EXPECT_EQ(find(translated("v_mul_f32 v16, v10, v11", none), SpvOpExecutionMode).size(), 1U);
}

TEST(FloatDevices, AControlThatTheDeviceLacksIsNamed) {
  TranslationOptions options = sharedExecutor().translationOptions();
  const bool isOffered = std::exchange(options.device.floats.canKeepDoubles, true);
  const Bench bench({snippetFor(v_mul_f64)}, {Row{}});
  const auto result = sharedExecutor().run(bench.built, options);
  EXPECT_EQ(result ? "" : result.error().message,
            isOffered ? "" : "the device lacks shaderDenormPreserveFloat64");
}

TEST(FloatDevices, SwitchingDenormalsInALoopLeavesArithmeticToTheDevice) {
  EXPECT_TRUE(find(translated(std::string(switchingLoop)), SpvOpUMulExtended).empty());
  EXPECT_FALSE(
      find(translated("s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s8\nv_mul_f32 v16, v10, v11"),
           SpvOpUMulExtended)
          .empty());
}

TEST(FloatDevices, EverydayArithmeticIsOneOperation) {
  const auto wordsAddedBy = [](const std::string& code, const TranslationOptions& options) {
    const std::string before = "v_add_f32 v16, v10, v11\nv_min_f32 v16, v16, v11\n";
    return translated(before + code, options).size() - translated(before, options).size();
  };
  TranslationOptions withoutControls{.exactFloats = ExactFloats::Never};
  withoutControls.device.floats.canFlushSingles = false;
  constexpr std::size_t operationAndNoContraction = 5 + 3;
  for (const TranslationOptions& options : {TranslationOptions{}, withoutControls}) {
    EXPECT_EQ(wordsAddedBy("v_mul_f32 v16, v16, v11", options), operationAndNoContraction);
    EXPECT_EQ(wordsAddedBy("v_mac_f32 v16, v10, v11", options), 2 * operationAndNoContraction);
  }
  EXPECT_EQ(wordsAddedBy("v_max_f32 v16, v16, v10", withoutControls), 7U);
}

} // namespace
} // namespace gcnspv::test
