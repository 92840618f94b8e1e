#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

/// The code finds its thread's byte offset in v1 and leaves a result in v2, which is stored there.
CaseBuilder withLds(std::string_view code, u32 threads, u32 ldsBytes, u32 workgroups = 1) {
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v1, 2, v0
      {}
      s_mul_i32 s4, s4, {}
      buffer_store_dword v2, v1, s[0:3], s4 offen
      s_endpgm)",
                                                       code, 4 * threads),
                                           threads);
  built.dispatch[0] = workgroups;
  allocateLds(built, ldsBytes);
  return built;
}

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
    EXPECT_EQ(translated(built).reflection.assumptions.empty(), laneShift == 2);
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

TEST(Gds, OrderedCountServesWavesInLaunchOrder) {
  CaseBuilder built = withLds(R"(
      s_mov_b32 m0, 0x100000
      v_mov_b32 v3, 3
      ds_ordered_count v2, v3 offset:0x304 gds)",
                              192, 0, 20);
  addOutput(built, perThread(192 * 20, [](u32 thread) { return thread / 64 * 3; }));
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Gds, GlobalWaveSyncIsRefusedWithItsReason) {
  EXPECT_NE(
      refusalOf(withLds("ds_gws_barrier v0 gds", 64, 0)).find("all workgroups to run at once"),
      std::string::npos);
}

struct Traffic {
  std::string_view code;
  bool needsLockstep;
  std::array<u32, 3> threads = {256, 1, 1};
};

constexpr Traffic traffic[] = {
    {"ds_write_b32 v1, v0\n ds_read_b32 v2, v1", false},
    {"ds_write_b32 v1, v0\n ds_read_b32 v2, v1 offset:4", true},
    {"ds_write_b32 v1, v0\n ds_read_b32 v2, v1 offset:252", true},
    {"ds_write_b32 v1, v0\n ds_read_b32 v2, v1 offset:256", false},
    {"ds_write_b32 v1, v0\n s_barrier\n ds_read_b32 v2, v1 offset:4", false},
    {"ds_read_b32 v2, v1 offset:4\n ds_write_b32 v1, v0", true},
    {"ds_write_b32 v1, v0\n ds_write_b32 v1, v0 offset:8", true},
    {"ds_write_b32 v0, v0\n ds_read_b32 v2, v0", true},
    {"ds_write_b8 v0, v0\n ds_read_u8 v2, v0", false},
    {"ds_write_b32 v1, v0\n ds_read_b32 v2, v1", true, {16, 16, 1}},
    {"v_mad_u32_u24 v3, v2, 16, v0\n v_lshlrev_b32 v3, 2, v3\n"
     "ds_write_b32 v3, v0\n ds_read_b32 v2, v3",
     false,
     {16, 1, 16}},
    {"v_mad_u32_u24 v3, v2, 16, v0\n v_lshlrev_b32 v3, 2, v3\n"
     "ds_write_b32 v3, v0\n ds_read_b32 v2, v3 offset:64",
     true,
     {16, 1, 16}},
    {"v_lshrrev_b32 v3, 1, v1\n ds_write_b32 v3, v0\n ds_read_b32 v2, v3", true},
    {"v_xor_b32 v3, 4, v1\n ds_write_b32 v1, v0\n ds_read_b32 v2, v3 offset:1024", false},
    {"v_and_b32 v3, 12, v1\n ds_add_u32 v3, v0\n ds_add_u32 v3, v0 offset:4", false},
    {"v_and_b32 v3, 12, v1\n ds_add_u32 v3, v0\n ds_max_u32 v3, v0 offset:4", true},
    {"v_and_b32 v3, 12, v1\n ds_add_u32 v3, v0\n ds_add_rtn_u32 v2, v3, v0", true},
    {"v_cmp_gt_u32 vcc, 8, v0\n s_and_saveexec_b64 s[8:9], vcc\n"
     "ds_read_b32 v3, v1 offset:32\n ds_write_b32 v1, v3",
     false},
    {"v_cmp_gt_u32 vcc, 9, v0\n s_and_saveexec_b64 s[8:9], vcc\n"
     "ds_read_b32 v3, v1 offset:32\n ds_write_b32 v1, v3",
     true},
    {"s_mov_b32 s10, 128\n again: v_cmp_gt_u32 vcc, s10, v0\n s_and_saveexec_b64 s[8:9], vcc\n"
     "v_mad_u32_u24 v3, s10, 4, v1\n ds_read_b32 v3, v3\n ds_write_b32 v1, v3\n"
     "s_mov_b64 exec, s[8:9]\n s_barrier\n s_lshr_b32 s10, s10, 1\n s_cbranch_scc1 again",
     false},
    {"s_mov_b32 s10, 128\n again: v_cmp_gt_u32 vcc, s10, v0\n s_and_saveexec_b64 s[8:9], vcc\n"
     "v_mad_u32_u24 v3, s10, 4, v1\n ds_read_b32 v3, v3\n ds_write_b32 v1, v3\n"
     "s_mov_b64 exec, s[8:9]\n s_lshr_b32 s10, s10, 1\n s_cbranch_scc1 again",
     true},
    {"v_mov_b32 v3, v1\n again: ds_write_b32 v3, v0\n v_add_i32 v3, vcc, 1024, v3\n"
     "s_sub_u32 s5, s5, 1\n s_cbranch_scc0 again",
     false},
    {"v_mov_b32 v3, v1\n again: ds_write_b32 v3, v0\n v_add_i32 v3, vcc, 64, v3\n"
     "s_sub_u32 s5, s5, 1\n s_cbranch_scc0 again",
     true},
    {"again: v_mad_u32_u24 v3, s5, 4, v1\n ds_write_b32 v3, v0\n"
     "s_lshr_b32 s5, s5, 1\n s_cbranch_scc1 again",
     true},

    // These end with the store of v2 to the thread's own word of s[0:3], past SOFFSET s4.
    {"s_mov_b32 s4, 0\n buffer_load_dword v2, v1, s[0:3], 0 offen", false},
    {"s_mov_b32 s4, 0\n buffer_load_dword v2, v1, s[0:3], 0 offen offset:4", true},
    {"s_mov_b32 s4, 0\n buffer_load_dword v2, off, s[0:3], 0", true},
    {"s_mov_b32 s4, 0\n buffer_store_dword v0, v1, s[0:3], 0 offen offset:4", true},
    {"s_mov_b32 s4, 0\n buffer_load_dword v1, v1, s[8:11], 0 offen\n"
     "buffer_load_dword v2, v1, s[0:3], 0 offen",
     false},
    {"v_xor_b32 v3, 4, v1\n buffer_load_dword v2, v3, s[8:11], 0 offen", false},
    {"v_xor_b32 v3, 4, v1\n buffer_load_dword v2, v3, s[0:3], 0 offen", true},
};

TEST(Lockstep, IsNeededOnlyWhereLanesCanMeet) {
  for (const auto& [code, needsLockstep, threads] : traffic) {
    CaseBuilder built = withLds(code, 256, 4096);
    built.registers.computeNumThread = threads;
    built.addBuffer(Bytes(4096));
    EXPECT_EQ(translated(built).reflection.waveModel,
              needsLockstep ? WaveModel::Folded : WaveModel::Lane)
        << code;
  }
}

TEST(Lockstep, OrdersStoresToABuffer) {
  CaseBuilder built = withLds(R"(
      buffer_store_dword v0, v1, s[0:3], 0 offen
      v_xor_b32 v3, 0x84, v1
      buffer_load_dword v2, v3, s[0:3], 0 offen)",
                              128, 0);
  addOutput(built, perThread(128, [](u32 thread) { return thread ^ 33; }));
  EXPECT_EQ(failureOnDevice(built), "");
}

} // namespace
} // namespace gcnspv::test
