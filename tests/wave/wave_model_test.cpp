#include "tests/fuzz/differential.hpp"
#include "tests/support/device.hpp"
#include "tests/wave/kernel.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include <numeric>

namespace gcnspv::test {
namespace {

struct Idiom {
  const char* name;
  WaveModel model;
  const char* body;
  u32 threads = 64;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name
void PrintTo(const Idiom& idiom, std::ostream* out) {
  *out << idiom.name;
}

const Idiom idioms[] = {
    {"IfElse", WaveModel::Lane, R"(
      v_cmp_lt_i32 vcc, 0, v1
      s_and_saveexec_b64 s[20:21], vcc
      s_xor_b64 s[20:21], exec, s[20:21]
      s_cbranch_execz flow
      s_mul_i32 s16, s12, 3
      v_add_i32 v1, vcc, s16, v1
    flow:
      s_andn2_saveexec_b64 s[20:21], s[20:21]
      s_cbranch_execz end
      v_not_b32 v1, v1
    end:)",
     100},
    {"LoopThatLanesLeaveApart", WaveModel::Lane, R"(
      v_and_b32 v2, 7, v1
      s_mov_b64 s[20:21], 0
      s_mov_b32 s16, 0
    top:
      s_add_i32 s16, s16, 1
      v_mad_u32_u24 v1, v1, 5, s16
      v_cmp_gt_u32 vcc, s16, v2
      s_or_b64 s[20:21], vcc, s[20:21]
      s_andn2_b64 exec, exec, s[20:21]
      s_cbranch_execnz top)"},
    {"BreakThroughALiveMask", WaveModel::Lane, R"(
      s_mov_b64 s[20:21], exec
      s_movk_i32 s16, 9
    top:
      s_sub_u32 s16, s16, 1
      s_cbranch_scc1 end
      v_mul_lo_u32 v1, v1, 33
      v_cmp_lt_u32 vcc, s13, v1
      s_andn2_b64 s[20:21], s[20:21], vcc
      s_cbranch_scc0 end
      s_andn2_b64 exec, exec, vcc
      s_branch top
    end:)",
     40},
    {"DiscardInsideAnIf", WaveModel::Lane, R"(
      v_cmp_lt_i32 vcc, 0, v1
      s_and_saveexec_b64 s[20:21], vcc
      s_cbranch_execz end
      v_cmp_lt_u32 vcc, 9, v0
      s_andn2_b64 s[10:11], s[10:11], vcc
      s_cbranch_scc1 end
      s_endpgm
    end:
      s_and_b64 exec, s[20:21], s[10:11]
      v_not_b32 v1, v1)",
     100},
    {"UniformConditionThroughVcc", WaveModel::Lane, R"(
      s_mov_b32 s16, 3
      v_cmp_lt_u32 s[20:21], s12, 64
      s_and_b64 vcc, exec, s[20:21]
      s_cbranch_vccnz end
      s_mov_b32 s16, 4
    end:
      v_add_i32 v1, vcc, s16, v1)",
     40},
    {"UniformConditionsJoined", WaveModel::Lane, R"(
      s_mov_b32 s16, 3
      v_cmp_lt_u32 s[20:21], s12, 64
      v_cmp_gt_i32 s[22:23], s13, 0
      s_andn2_b64 s[20:21], exec, s[20:21]
      s_xor_b64 vcc, s[20:21], s[22:23]
      s_cbranch_vccnz end
      s_mov_b32 s16, 4
    end:
      v_add_i32 v1, vcc, s16, v1)",
     40},
    {"ScalarOfABranchUsedUnderItsMask", WaveModel::Lane, R"(
      v_cmp_gt_u32 s[22:23], 9, v0
      s_and_saveexec_b64 s[20:21], s[22:23]
      s_cbranch_execz end
      s_mul_i32 s13, s12, 3
    end:
      s_add_i32 s13, s13, 1
      s_and_b64 exec, s[20:21], s[22:23]
      v_xor_b32 v1, s13, v1)",
     100},
    {"ScalarOfABranchUsedUnderAnotherMask", WaveModel::Folded, R"(
      v_cmp_gt_u32 s[22:23], 9, v0
      v_cmp_gt_u32 s[24:25], 19, v0
      s_and_saveexec_b64 s[20:21], s[22:23]
      s_cbranch_execz end
      s_mul_i32 s13, s12, 3
    end:
      s_and_b64 exec, s[20:21], s[24:25]
      v_xor_b32 v1, s13, v1)",
     100},
    {"ScalarOfABranchUsedInTheNextIteration", WaveModel::Folded, R"(
      s_mov_b32 s16, 2
    top:
      v_and_b32 v2, 3, v0
      v_cmp_eq_u32 vcc, s16, v2
      s_and_saveexec_b64 s[20:21], vcc
      v_xor_b32 v1, s13, v1
      s_cbranch_execz end
      s_mul_i32 s13, s13, 3
    end:
      s_mov_b64 exec, s[20:21]
      s_sub_u32 s16, s16, 1
      s_cbranch_scc0 top)"},
    {"ScalarsSpilledToLanes", WaveModel::Lane, R"(
      v_writelane_b32 v9, s12, 3
      v_writelane_b32 v9, s13, 40
      s_bitcmp1_b32 s14, 0
      s_cbranch_scc0 end
      v_writelane_b32 v9, s15, 40
    end:
      v_readlane_b32 s16, v9, 3
      v_readlane_b32 s17, v9, 40
      v_mad_u32_u24 v1, s16, v1, v1
      v_xor_b32 v1, s17, v1)"},
    {"MaskSplitAndJoinedAgain", WaveModel::Lane, R"(
      v_cmp_lt_i32 vcc, 0, v1
      s_mov_b32 s20, vcc_lo
      s_mov_b32 s21, s13
      s_bitcmp1_b32 s14, 1
      s_cbranch_scc0 end
      v_cmp_gt_u32 vcc, s12, v1
      s_mov_b32 s20, vcc_lo
      s_mov_b32 s21, vcc_hi
    end:
      v_cndmask_b32 v1, 7, v1, s[20:21]
      s_mov_b32 vcc_lo, s15
      v_addc_u32 v1, vcc, 0, v1, vcc)",
     100},
    {"BarrierInALoopThatAllWavesShare", WaveModel::Lane, R"(
      s_and_b32 s16, s12, 3
    top:
      v_cmpx_lt_u32 vcc, s16, v0
      s_cbranch_execz wait
      v_mul_lo_u32 v1, v1, 5
    wait:
      s_mov_b64 exec, s[10:11]
      s_barrier
      s_sub_u32 s16, s16, 1
      s_cbranch_scc0 top)",
     168},
    {"LaneNumber", WaveModel::Lane, R"(
      v_mbcnt_lo_u32_b32 v1, s12, v1
      v_mbcnt_hi_u32_b32 v1, s13, v1
      v_cndmask_b32 v1, 7, v1, s[14:15])",
     128},
    {"ScalarWrittenUnderAnEmptyExec", WaveModel::Lane, R"(
      v_cmpx_eq_u32 vcc, 64, v0
      s_mov_b32 s16, 5
      s_mov_b64 exec, s[10:11]
      v_add_i32 v1, vcc, s16, v1)"},
    {"WordThatAllLanesLoad", WaveModel::Lane, R"(
      v_mov_b32 v2, 5
      buffer_load_dword v2, v2, s[0:3], 0 idxen
      v_and_b32 v2, 63, v2
      buffer_load_dword v2, v2, s[0:3], 0 idxen
      v_readfirstlane_b32 s16, v2
      v_cmp_lt_i32 vcc, 0, v2
      s_cbranch_vccz end
      s_not_b32 s16, s16
    end:
      v_add_i32 v1, vcc, s16, v1)",
     100},
    {"WordOfLdsReadInABranch", WaveModel::Lane, R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v2, 2, v0
      ds_write_b32 v2, v1
      s_barrier
      v_cmpx_lt_i32 vcc, 0, v1
      s_cbranch_execz end
      v_mov_b32 v2, 280
      ds_read_b32 v2, v2
      v_readfirstlane_b32 s16, v2
      v_add_i32 v1, vcc, s16, v1
    end:)",
     128},
    {"FirstLaneOfAMaskThatMayBeEmpty", WaveModel::Lane, R"(
      v_mov_b32 v2, v1
      v_cmpx_lt_u32 vcc, 70, v0
      v_cvt_f32_u32 v2, s12
      v_readfirstlane_b32 s16, v2
      v_add_i32 v1, vcc, s16, v1)",
     128},
    {"HalfAMaskLeftWhereAConstantRulesItOut", WaveModel::Lane, R"(
      v_cmp_lt_i32 s[20:21], 0, v1
      s_mov_b32 s16, 1
      s_bitcmp1_b32 s14, 0
      s_cbranch_scc0 join
      s_mov_b32 s16, 2
      s_mov_b32 s20, s13
    join:
      s_cmp_gt_u32 s16, 1
      s_cbranch_scc0 end
      v_add_i32 v1, vcc, s20, v1
    end:)",
     100},

    {"HalfAMaskLeftWhereAConstantLetsItThrough", WaveModel::Folded, R"(
      v_cmp_lt_i32 s[20:21], 0, v1
      s_mov_b32 s16, 2
      s_bitcmp1_b32 s14, 0
      s_cbranch_scc0 join
      s_mov_b32 s16, 1
      s_mov_b32 s20, s13
    join:
      s_cmp_gt_u32 s16, 1
      s_cbranch_scc0 end
      v_add_i32 v1, vcc, s20, v1
    end:)",
     100},
    {"FirstLaneOfAnEmptyMaskIsSeen", WaveModel::Folded, R"(
      v_mov_b32 v2, v1
      v_cmpx_lt_u32 vcc, 70, v0
      v_cvt_f32_u32 v2, s12
      v_readfirstlane_b32 s16, v2
      s_mov_b64 exec, s[10:11]
      v_add_i32 v1, vcc, s16, v1)",
     128},
    {"LoadThatAddsTheLanesNumber", WaveModel::Folded, R"(
      s_mov_b64 s[20:21], s[0:1]
      s_mov_b32 s22, s2
      s_mov_b32 s23, 0x807fac
      buffer_load_dword v2, off, s[20:23], 0
      v_readfirstlane_b32 s16, v2
      v_xor_b32 v1, s16, v2)"},
    {"ScalarSetIfAnyLaneRan", WaveModel::Folded, R"(
      s_mov_b32 s16, 1
      v_cmpx_eq_u32 vcc, 50, v0
      s_cbranch_execz end
      s_mov_b32 s16, 2
    end:
      s_mov_b64 exec, s[10:11]
      v_mov_b32 v1, s16)",
     128},
    {"IterationsOfTheSlowestLane", WaveModel::Folded, R"(
      s_mov_b32 s16, 0
    top:
      s_add_i32 s16, s16, 1
      v_cmpx_lt_u32 vcc, s16, v0
      s_cbranch_execnz top
      s_mov_b64 exec, s[10:11]
      v_mov_b32 v1, s16)",
     100},
    {"AllLanesFollowOne", WaveModel::Folded, R"(
      v_cmp_eq_u32 vcc, 63, v0
      s_cbranch_vccz end
      v_not_b32 v1, v1
    end:)",
     100},
    {"AnyLaneAsAValue", WaveModel::Folded, R"(
      v_cmp_eq_u32 vcc, 9, v0
      s_and_b64 s[20:21], vcc, exec
      s_cselect_b32 s16, 1, 2
      v_mov_b32 v1, s16)",
     128},
    {"MaskAsData", WaveModel::Folded, R"(
      v_cmp_lt_i32 vcc, 0, v1
      s_ff1_i32_b64 s16, vcc
      v_readlane_b32 s17, v1, s16
      s_mov_b32 s20, vcc_hi
      s_mov_b32 s21, vcc_lo
      v_cndmask_b32 v2, 1, 2, s[20:21]
      v_cmp_ne_u64 s[22:23], vcc, 0
      v_cndmask_b32 v1, v1, v2, s[22:23]
      v_add_i32 v1, vcc, s17, v1)",
     100},
    {"Waterfall", WaveModel::Folded, R"(
      v_and_b32 v2, 7, v1
      s_mov_b32 s17, 0
    top:
      v_readfirstlane_b32 s16, v2
      v_cmp_eq_u32 vcc, s16, v2
      s_and_saveexec_b64 s[20:21], vcc
      s_add_i32 s17, s17, 1
      v_mov_b32 v1, s17
      s_xor_b64 exec, exec, s[20:21]
      s_cbranch_execnz top)",
     168},
    {"LaneWithoutAThreadIsRead", WaveModel::Folded, R"(
      v_mov_b32 v2, 7
      v_readlane_b32 s16, v2, 50
      v_add_i32 v2, vcc, v0, v2
      v_readlane_b32 s17, v2, 50
      s_add_u32 s16, s16, s17
      v_add_i32 v1, vcc, s16, v1)",
     40},
    {"LanesWithoutAThreadVote", WaveModel::Folded, R"(
      v_or_b32 v2, 1, v1
      s_mov_b64 exec, -1
      v_cmp_eq_u32 vcc, 0, v2
      s_mov_b64 exec, s[10:11]
      v_add_i32 v1, s[20:21], vcc_hi, v1)",
     40},
    {"LanesWithoutAThreadGoUnseen", WaveModel::Folded, R"(
      v_or_b32 v2, 1, v1
      v_cmp_ne_u32 vcc, 0, v2
      ds_swizzle_b32 v3, v2 offset:0x7c1f
      s_waitcnt lgkmcnt(0)
      v_add_i32 v1, s[20:21], vcc_hi, v3)",
     40},
    {"LoopWritesARegisterThatItDoesNotName", WaveModel::Lane, R"(
      v_mov_b32 v3, 0
      s_mov_b32 s16, 3
      s_mov_b32 m0, 1
    top:
      v_add_i32 v1, vcc, v3, v1
      v_movreld_b32 v2, v1
      s_sub_u32 s16, s16, 1
      s_cbranch_scc0 top)"},
    {"LanesThatWereNeverLaunched", WaveModel::Folded, R"(
      s_not_b64 exec, exec
      v_mbcnt_lo_u32_b32 v2, -1, 0
      v_mbcnt_hi_u32_b32 v2, -1, v2
      buffer_store_dword v2, v2, s[4:7], 0 idxen)",
     40},
    {"WholeWaveWithNeutralLanes", WaveModel::Folded, R"(
      s_mov_b64 exec, -1
      v_mov_b32 v2, 1
      s_mov_b64 exec, s[10:11]
      v_mov_b32 v2, v1
      s_mov_b64 exec, -1
      ds_swizzle_b32 v1, v2 offset:0x401f)",
     40},
    {"WholeQuads", WaveModel::Folded, R"(
      v_cmpx_lt_u32 vcc, s12, v1
      s_wqm_b64 exec, exec
      v_mov_b32 v1, 0)"},
    {"AWaveEndsBeforeTheBarriers", WaveModel::Folded, R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v2, 2, v0
      ds_write_b32 v2, v1
      v_cmpx_le_u32 vcc, 64, v0
      s_cbranch_execnz stay
      s_endpgm
    stay:
      s_barrier
      v_subrev_i32 v3, vcc, 256, v2
      ds_read_b32 v1, v3
      s_barrier
      ds_write_b32 v2, v1
      s_barrier
      ds_read_b32 v1, v3)",
     168},
    {"WavesWaitAtDifferentBarriers", WaveModel::Folded, R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v2, 2, v0
      v_xor_b32 v3, 256, v2
      v_readfirstlane_b32 s16, v0
      s_cmp_eq_u32 s16, 0
      s_cbranch_scc1 again
      ds_write_b32 v2, v1
      s_barrier
      ds_read_b32 v1, v3
      s_barrier
      ds_write_b32 v2, v0
      s_barrier
      s_branch end
    again:
      v_mul_lo_u32 v1, v1, 5
      ds_write_b32 v2, v1
      s_barrier
      ds_read_b32 v4, v3
      v_xor_b32 v1, v4, v1
      s_barrier
      s_add_i32 s16, s16, 1
      s_cmp_lt_u32 s16, 3
      s_cbranch_scc1 again
    end:)",
     128},
    {"ForkAndJoin", WaveModel::Folded, R"(
      s_mov_b64 s[40:41], s[4:5]
      s_mov_b64 s[42:43], s[6:7]
      s_mov_b64 s[44:45], exec
      s_getreg_b32 s46, hwreg(1, 29, 3)
      v_cmp_lt_i32 s[48:49], 0, v1
      s_cbranch_i_fork s[48:49], positive
      v_not_b32 v1, v1
      s_branch join
    positive:
      v_lshrrev_b32 v1, 4, v1
    join:
      s_cbranch_join s46
      s_mov_b64 s[4:5], s[40:41]
      s_mov_b64 s[6:7], s[42:43]
      s_mov_b64 s[10:11], s[44:45])"},
};

class WaveModels : public testing::TestWithParam<Idiom> {};

TEST_P(WaveModels, TheCheapestExactOneIsChosenAndAllThatApplyAgree) {
  CaseBuilder built = kernel(GetParam().body, GetParam().threads);
  expectInterpretersAnswer(built);
  for (const u32 subgroupSize : {32, 64}) {
    const Reflection reflection =
        orThrow(translateChecked(built, {.device = {.subgroupSize = subgroupSize}})).reflection;
    EXPECT_EQ(reflection.waveModel, GetParam().model) << reflection.waveModelReason;
  }
  EXPECT_EQ(failuresInEveryModel(built), "");
}

INSTANTIATE_TEST_SUITE_P(Idioms, WaveModels, testing::ValuesIn(idioms),
                         [](const auto& entry) { return entry.param.name; });

TEST(WaveModel, SumsOfThreadIdsAreRightInEveryShapeOfWorkgroup) {
  for (const auto& [x, y, z] : {std::array{8U, 8U, 2U}, {4U, 3U, 5U}, {8U, 1U, 4U}, {1U, 4U, 6U}}) {
    // v3 and v4 move with the thread's number; v5 does not.
    CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
        v_mad_u32_u24 v3, v2, {1}, v1
        v_mad_u32_u24 v3, v3, {0}, v0
        s_or_saveexec_b64 s[10:11], -1
        v_mul_u32_u24 v4, {1}, v2
        v_add_i32 v4, vcc, v1, v4
        v_mul_u32_u24 v4, {0}, v4
        v_add_i32 v4, vcc, s4, v4
        v_add_i32 v4, vcc, v0, v4
        v_readlane_b32 s12, v4, 23
        s_mov_b64 exec, s[10:11]
        v_mad_u32_u24 v5, v1, 7, v0
        v_mad_u32_u24 v6, s12, 3, v5
        buffer_store_dwordx4 v[3:6], v3, s[0:3], 0 idxen
        s_endpgm)",
                                                         x, y));
    built.registers.computeNumThread = {x, y, z};
    built.addBuffer(Bytes(2048, 0xcd), 16);
    built.addUserData(std::array{1000U});
    expectInterpretersAnswer(built);
    EXPECT_EQ(failuresInEveryModel(built), "") << x << " by " << y << " by " << z;
  }
}

TEST(WaveModel, ManyExitsAndManyReadsTakeTheLaneModel) {
  std::string exits;
  std::string reads;
  for (u32 i = 0; i < 2000; ++i) {
    exits += fmt::format(
        "v_cmpx_ne_u32 vcc, {}, v1\n s_cbranch_execz end\n v_mul_lo_u32 v1, v1, 3\n", i);
    reads += fmt::format("ds_read_b32 v3, v2 offset:{}\n v_xor_b32 v1, v3, v1\n", 4 * (i % 60));
  }
  const std::string again = "v_cmpx_lt_i32 vcc, 0, v1\n s_cbranch_execnz top\n";
  const std::string written =
      "s_mov_b32 m0, -1\n v_lshlrev_b32 v2, 2, v0\n ds_write_b32 v2, v1\n s_barrier\n";
  for (const std::string& body :
       {exits + "end:", fmt::format("top:{}{}end:", exits, again), written + reads}) {
    const Translation made = orThrow(translate(kernel(body).shader(gcn::Stage::Compute), {}));
    EXPECT_EQ(made.reflection.waveModel, WaveModel::Lane) << made.reflection.waveModelReason;
  }
}

TEST(WaveModel, ForcingOneThatWouldBeWrongIsAnError) {
  const auto made = translateChecked(kernel("v_readlane_b32 s16, v1, 5\n v_mov_b32 v1, s16"),
                                     {.forcedWaveModel = WaveModel::Lane});
  ASSERT_FALSE(made);
  EXPECT_EQ(made.error().message,
            "the lane wave model does not apply: a value is read from another lane");
}

TEST(WaveModel, TheLoopWorkaroundTouchesOnlyLoopsThatLanesLeaveApart) {
  const TranslationOptions options{.device = {.avoidDivergentLoops = true}};
  const auto modelOf = [&](const Idiom& idiom) {
    return orThrow(translateChecked(kernel(idiom.body), options)).reflection.waveModel;
  };
  EXPECT_EQ(modelOf(idioms[0]), WaveModel::Lane);
  EXPECT_EQ(modelOf(idioms[1]), WaveModel::Partial);
}

TEST(RandomPrograms, GiveTheInterpretersAnswerInEveryModel) {
  for (u64 seed = 1; seed <= 40; ++seed) {
    const fuzz::RandomProgram program = fuzz::makeRandomProgram(seed);
    if (const auto made = fuzz::caseWithAnswer(program)) {
      orThrow(translateChecked(*made));
      ASSERT_EQ(failuresInEveryModel(*made), "") << fuzz::listingOf(program);
    }
  }
}

// Its waves part at barriers. If a loop's counter then shares a phi with a lane's value, RADV takes
// the loop for divergent, and loses a bool that leaves it.
TEST(RandomPrograms, KeepALoopUniformAcrossPartedBarriers) {
  const auto made = fuzz::caseWithAnswer(fuzz::makeRandomProgram(6011269));
  ASSERT_TRUE(made);
  EXPECT_EQ(failuresInEveryModel(*made), "");
}

/// Leaves memory as it was.
class IdleBackend final : public Backend {
  Result<RegionMemory> run(const Case& testCase) override { return testCase.memory; }
};

TEST(RandomPrograms, AFailureShrinksToTheOneStoreThatShowsIt) {
  IdleBackend idle;
  const fuzz::RandomProgram small = fuzz::shrink(fuzz::makeRandomProgram(1), idle);
  const auto isOptional = [](const fuzz::Line& line) { return !line.essential; };
  ASSERT_EQ(std::ranges::count_if(small.lines, isOptional), 1);
  EXPECT_EQ(std::ranges::find_if(small.lines, isOptional)->instruction->opcode,
            gcn::Opcode::buffer_store_dword);
}

TEST(PartedBarriers, KeepParametersThatAreFirstUsedAfterABarrier) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_barrier
      v_cmp_gt_u32 vcc, 64, v0
      s_cbranch_vccz skip
      s_barrier
    skip:
      v_add_i32 v1, vcc, s4, v0
      buffer_store_dword v1, v0, s[0:3], 0 idxen
      s_endpgm)",
                                           128);
  std::vector<u32> expected(128);
  std::iota(expected.begin(), expected.end(), 1000);
  built.expect = {{built.addBuffer(Bytes(512), 4), bytesOf(expected)}};
  built.addUserData(std::array{1000U});
  EXPECT_EQ(failureOnDevice(built), "");
}

} // namespace
} // namespace gcnspv::test
