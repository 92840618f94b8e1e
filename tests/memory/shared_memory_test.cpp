#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

TEST(Lds, LanesOfOneWaveNeedNoBarrier) {
  CaseBuilder built = withLds(R"(
      ds_write_b32 v1, v0
      v_xor_b32 v3, 0x80, v1
      ds_read_b32 v2, v3)",
                              128, 512);
  addOutput(built, perThread(128, [](u32 thread) { return thread ^ 32; }));
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Lds, WavesThatWorkApartStillMeetAtABarrier) {
  CaseBuilder built = withLds(R"(
      v_readfirstlane_b32 s8, v0
      v_mov_b32 v2, v0
      v_xor_b32 v3, 4, v1
      s_cmp_eq_u32 s8, 0
      s_cbranch_scc1 meet
      .rept 3
      ds_write_b32 v1, v2
      ds_read_b32 v2, v3
      .endr
      meet: ds_write_b32 v1, v2
      s_barrier
      v_xor_b32 v3, 0x100, v1
      ds_read_b32 v2, v3)",
                              128, 512);
  addOutput(built, perThread(128, [](u32 thread) { return thread ^ (thread < 64 ? 65 : 64); }));
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Lds, AWordIsRoundedDownBeforeItIsCheckedAgainstM0) {
  CaseBuilder built = withLds(R"(s_mov_b32 m0, -1
                                 v_add_i32 v3, vcc, 1, v0
                                 ds_write_b32 v1, v3
                                 s_mov_b32 m0, 5
                                 v_add_i32 v3, vcc, 2, v1
                                 ds_read_b32 v2, v3)",
                              4, 512);
  addOutput(built, {1, 2, 0, 0});
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Lds, EndsAtM0OrTheAllocation) {
  for (const u32 m0 : {0x40U, 0x10000U}) {
    CaseBuilder built = withLds(fmt::format(R"(
        v_lshlrev_b32 v3, 4, v0
        v_mov_b32 v2, 5
        ds_write_b32 v3, v2
        s_mov_b32 m0, {}
        ds_add_u32 v3, v0
        s_mov_b32 m0, -1
        ds_read_b32 v2, v3)",
                                            m0),
                                64, 512);
    addOutput(built, perThread(64, [&](u32 i) { return i >= 32 ? 0 : 16 * i < m0 ? 5 + i : 5; }));
    EXPECT_EQ(failureOnDevice(built), "");
  }
}

TEST(Lds, AShaderWithNoneReadsZerosOfEveryWidth) {
  for (const char* access :
       {"ds_read_u8 v2, v1", "ds_read_b32 v2, v1", "ds_read_b64 v[2:3], v1",
        "ds_read_b96 v[2:4], v1", "ds_read_b128 v[2:5], v1", "ds_read2_b64 v[2:5], v1 offset1:1",
        "ds_add_rtn_u64 v[2:3], v1, v[0:1]", "ds_wrxchg2_rtn_b32 v[2:3], v1, v0, v0 offset1:1"}) {
    CaseBuilder built = withLds(
        fmt::format("ds_write_b64 v1, v[0:1]\n{}\nv_add_i32 v2, vcc, 1, v2", access), 64, 0);
    addOutput(built, std::vector<u32>(64, 1));
    EXPECT_EQ(failureOnDevice(built), "") << access;
  }
}

TEST(Lds, AnAccessThatStartsBeforeTheEndIsDoneWhole) {
  CaseBuilder built = withLds(R"(
      v_lshlrev_b32 v3, 3, v0
      ds_write_b64 v3, v[0:1]
      s_mov_b32 m0, 20
      ds_read_b64 v[1:2], v3
      v_lshlrev_b32 v1, 2, v0)",
                              64, 512);
  addOutput(built, perThread(64, [](u32 i) { return i < 3 ? 4 * i : 0; }));
  EXPECT_EQ(failureOnDevice(built), "");
  EXPECT_EQ(differenceFromInterpreter(built), "");
}

TEST(Lds, MoreThanTheDeviceHasIsASliceOfABuffer) {
  CaseBuilder built = withLds(R"(
      v_add_i32 v2, vcc, s4, v0
      ds_write_b32 v1, v2 offset:65024
      s_barrier
      v_xor_b32 v3, 0x100, v1
      ds_read_b32 v2, v3 offset:65024)",
                              128, 65536, 16);
  addOutput(built, perThread(128 * 16, [](u32 i) { return i / 128 + (i % 128 ^ 64); }));
  TranslationOptions options = deviceOptions();
  options.device.sharedMemoryBytes = 16384;
  EXPECT_EQ(translated(built, options).reflection.ldsBuffer.value().bytesPerWorkgroup, 65536);
  EXPECT_EQ(failureWith(built, options), "");
}

TEST(Lds, IsPrivateSpillSpaceInAPixelShader) {
  constexpr std::string_view fullScreen = R"(
      v_cmp_eq_u32 vcc, 1, v0
      v_cndmask_b32 v1, -1.0, 4.0, vcc
      v_cmp_eq_u32 vcc, 2, v0
      v_cndmask_b32 v2, -1.0, 4.0, vcc
      v_mov_b32 v3, 1.0
      exp pos0 v1, v2, v3, v3 done
      exp param0 v1, v2, v3, v3
      s_endpgm)";
  for (const u32 laneShift : {2, 3}) {
    CaseBuilder built = CaseBuilder::drawing(fullScreen,
                                             fmt::format(R"(
        s_mov_b32 m0, s0
        v_interp_p1_f32 v2, v0, attr0.x
        v_interp_p2_f32 v2, v1, attr0.x
        s_mov_b32 m0, 0x10000
        v_mbcnt_lo_u32_b32 v4, -1, 0
        v_mbcnt_hi_u32_b32 v4, -1, v4
        v_lshlrev_b32 v4, {}, v4
        v_mov_b32 v5, 1.0
        v_mov_b32 v6, 0
        ds_write_b32 v4, v6 offset:512
        v_cmp_lt_f32 vcc, 0, v2
        s_and_saveexec_b64 s[2:3], vcc
        s_cbranch_execz left
        ds_write_b32 v4, v5 offset:512
        left: s_mov_b64 exec, s[2:3]
        ds_read_b32 v7, v4 offset:512
        exp mrt0 v7, v6, v6, v5 done vm
        s_endpgm)",
                                                         laneShift),
                                             8, 8);
    built.registers.program(gcn::Stage::Pixel).rsrc2 |= gcn::rsrc2::pixelExtraLdsSize.holding(2);
    const auto picture = perThread(64, [](u32 i) { return i % 8 < 4 ? 0xff000000 : 0xff0000ff; });
    built.expect.push_back({built.addTarget(), bytesOf(picture)});
    EXPECT_EQ(failureOnDevice(built), "");
    EXPECT_TRUE(translated(built).reflection.assumptions.empty());
  }
}

TEST(Gds, AppendCountsOncePerWaveAtTheAddressInM0) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_lshl_b32 s8, s4, 16
      s_or_b32 m0, s8, 0x1000
      v_and_b32 v3, 3, v0
      v_cmp_eq_u32 vcc, 0, v3
      s_and_b64 exec, exec, vcc
      ds_append v1 offset:8 gds
      v_mbcnt_lo_u32_b32 v1, exec_lo, v1
      v_mbcnt_hi_u32_b32 v1, exec_hi, v1
      v_lshlrev_b32 v2, 2, v1
      buffer_store_dword v1, v2, s[0:3], 0 offen
      s_endpgm)",
                                           96);
  built.dispatch[0] = 5;
  addOutput(built, perThread(128, [](u32 slot) { return slot < 5 * 24 ? slot : 0xcdcdcdcd; }));
  built.addUserData(std::array{0x40U});
  EXPECT_EQ(failureOnDevice(built), "");
}

void expectOfDeviceAndInterpreter(const Case& built) {
  EXPECT_EQ(failureOnDevice(built), "");
  EXPECT_EQ(judge(built, InterpreterBackend().run(built)).why, "");
}

TEST(Lds, ACounterLiesAtItsOffsetWhateverM0Holds) {
  for (const std::string_view m0 : {"-1", "16"}) {
    CaseBuilder built = withLds(fmt::format(R"(
        ds_write_b32 v1, v1
        s_mov_b32 m0, {}
        ds_append v3 offset:8
        ds_append v3 offset:8
        ds_consume v3 offset:200
        s_mov_b32 m0, -1
        ds_read_b32 v2, v1)",
                                            m0),
                                64, 512);
    addOutput(built, perThread(64, [](u32 i) { return i == 2 ? 136 : i == 50 ? 136 : 4 * i; }));
    SCOPED_TRACE(m0);
    expectOfDeviceAndInterpreter(built);
  }
}

TEST(Lds, EqualOffsetsMakeOneAccessWithTheFirstData) {
  for (const std::string_view access :
       {"ds_write2_b32 v3, v4, v6", "ds_write2st64_b32 v3, v4, v6",
        "ds_write2_b64 v3, v[4:5], v[6:7]", "ds_write2st64_b64 v3, v[4:5], v[6:7]",
        "ds_wrxchg2_rtn_b32 v[8:9], v3, v4, v6", "ds_wrxchg2st64_rtn_b32 v[8:9], v3, v4, v6",
        "ds_wrxchg2_rtn_b64 v[8:11], v3, v[4:5], v[6:7]",
        "ds_wrxchg2st64_rtn_b64 v[8:11], v3, v[4:5], v[6:7]"}) {
    const bool isWide = access.find("b64") != std::string_view::npos;
    const u32 offset = (isWide ? 8 : 4) * (access.find("st64") != std::string_view::npos ? 64 : 1);
    // The result is what is left, plus the two old values.
    CaseBuilder built = withLds(fmt::format(R"(
        v_lshlrev_b32 v3, 3, v0
        .irp n, 4, 5, 6, 7
        v_mov_b32 v\n, 0x100 * \n
        .endr
        .irp n, 8, 9, 10
        v_mov_b32 v\n, 0
        .endr
        ds_write_b32 v3, v0 offset:{1}
        {0} offset0:1 offset1:1
        ds_read_b32 v2, v3 offset:{1}
        v_add_i32 v2, vcc, v8, v2
        v_add_i32 v2, vcc, v{2}, v2)",
                                            access, offset, isWide ? 10 : 9),
                                64, 2048);
    const u32 oldValues = access.starts_with("ds_wrxchg") ? 2 : 0;
    addOutput(built, perThread(64, [&](u32 i) { return 0x400 + oldValues * i; }));
    SCOPED_TRACE(access);
    expectOfDeviceAndInterpreter(built);
  }
}

TEST(Gds, OrderedCountServesWavesInLaunchOrder) {
  CaseBuilder built = withLds(R"(
      s_mov_b32 m0, 0x100000
      v_mov_b32 v3, 3
      ds_ordered_count v2, v3 offset:0x304 gds)",
                              192, 0, 20);
  addOutput(built, perThread(192 * 20, [](u32 thread) { return thread / 64 * 3; }));
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Gds, AWaveMayKeepItsTurnForAnotherCounter) {
  const auto counting = [](u32 secondCounter) {
    return withLds(fmt::format(R"(
        s_mov_b32 m0, 0x100000
        v_mov_b32 v3, 3
        ds_ordered_count v4, v3 offset:4 gds
        ds_ordered_count v2, v4 offset:{} gds)",
                               0x300 + secondCounter),
                   256, 0);
  };
  CaseBuilder built = counting(8);
  addOutput(built, perThread(256, [](u32 i) { return std::array{0U, 0U, 3U, 9U}[i / 64]; }));
  EXPECT_EQ(failureOnDevice(built), "");
  EXPECT_NE(refusalOf(counting(4)).find("keeps its turn"), std::string::npos);
}

TEST(Gds, AWaveMaySkipAnOrderedCountOnlyIfNoBarrierFollows) {
  const auto followedBy = [](std::string_view code) {
    return withLds(fmt::format(R"(
        s_mov_b32 m0, 0x100000
        v_readfirstlane_b32 s8, v0
        s_cmp_eq_u32 s8, 64
        s_cbranch_scc1 skipped
        ds_ordered_count v2, v0 offset:0x304 gds
      skipped:
        {})",
                               code),
                   192, 0);
  };
  EXPECT_EQ(refusalOf(followedBy("")), "");
  EXPECT_NE(refusalOf(followedBy("s_barrier")).find("may skip this ordered count"),
            std::string::npos);
}

TEST(Gds, GlobalWaveSyncIsRefusedWithItsReason) {
  EXPECT_NE(
      refusalOf(withLds("ds_gws_barrier v0 gds", 64, 0)).find("all workgroups to run at once"),
      std::string::npos);
}

} // namespace
} // namespace gcnspv::test
