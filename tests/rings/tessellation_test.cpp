#include "emulator-hooks/lookup/draw_resources.hpp"
#include "tests/api/checks.hpp"
#include "tests/rings/small_draws.hpp"
#include "tests/support/device.hpp"

namespace gcnspv::test {
namespace {

using gcn::ProgramSlot;

TEST(Tessellation, ALoopMayTakeItsLengthFromUserData) {
  EXPECT_EQ(SmallDraw::patch(1, 1, 1, countedLoop, 4, 3).run(), (Words{100, 0, 4, 8}));
}

TEST(Tessellation, BytesOfAControlPointCanBeRead) {
  EXPECT_EQ(
      SmallDraw::patch(3, 1, 1, "ds_read_u8 v3, v2 offset:9\n ds_write_b32 v2, v3 offset:12", 4)
          .run(),
      (Words{100, 200, 300, 300 >> 8}));
}

TEST(Tessellation, AStoreBeyondM0IsDropped) {
  constexpr std::string_view hull = R"(
      s_mov_b32 m0, 8
      v_lshlrev_b32 v6, 2, v2
      ds_write_b32 v6, v2 offset:4)";
  EXPECT_EQ(SmallDraw::patch(1, 1, 2, hull, 2).run(), (Words{100, 0}));
}

TEST(Tessellation, AClampedIndexMayBeWrittenAndRead) {
  for (const std::string_view bound :
       {"v_med3_i32 v3, v3, 0, 2", "v_med3_u32 v3, v3, 1, 2",
        "v_and_b32 v3, 1, v3\n v_xor_b32 v3, 1, v3\n v_add_i32 v3, vcc, 1, v3"}) {
    const std::string hull = fmt::format(R"(
        ds_read_b32 v3, v2
        {}
        v_lshlrev_b32 v3, 2, v3
        ds_write_b32 v3, v3 offset:4
        ds_read_b32 v4, v3
        ds_write_b32 v2, v4)",
                                         bound);
    EXPECT_EQ(SmallDraw::patch(1, 4, 1, hull, 4).run(), (Words{102, 101, 102, 8})) << bound;
  }
}

TEST(Tessellation, AVertexMayWriteAtAnIndexOnlyIfThatKeepsToItsPoint) {
  const auto indexedBy = [](std::string_view index) {
    SmallDraw built = SmallDraw::patch(3, 3, 3, "", 9);
    built.load(ProgramSlot::Ls,
               fmt::format(R"(
        s_mov_b32 m0, -1
        v_mul_u32_u24 v1, 12, v1
        v_add_i32 v2, vcc, 10, v0
        ds_write2_b32 v1, v2, v2 offset1:1
        ds_write_b32 v1, v2 offset:8
        {}
        v_mad_u32_u24 v1, v3, 4, v1
        ds_write_b32 v1, v0)",
                           index),
               {});
    return built;
  };
  EXPECT_EQ(indexedBy("v_min_u32 v3, 2, v0").run(), (Words{0, 10, 10, 11, 1, 11, 12, 12, 2}));
  expectRefusal(indexedBy("v_lshlrev_b32 v3, 1, v0"), "nothing bounds", "ds_write_b32 v1, v0");
}

TEST(Tessellation, AnAddressMayWrapRound) {
  // 100 ^ 0x55555532, times 12, is 8 more than 2^34.
  constexpr std::string_view hull = R"(
      ds_read_b32 v3, v2
      v_xor_b32 v3, 0x55555532, v3
      v_mul_lo_u32 v3, v3, 12
      ds_read_b32 v3, v3
      ds_write_b32 v2, v3)";
  EXPECT_EQ(SmallDraw::patch(1, 4, 1, hull, 1).run(), Words{102});
}

TEST(Tessellation, ThreadsMayPassDataThroughABuffer) {
  constexpr std::string_view hull = R"(
      s_mov_b32 s12, s4
      s_mov_b32 s13, s1
      s_movk_i32 s14, 128
      s_mov_b32 s15, 0x24fac
      v_lshlrev_b32 v6, 2, v2
      buffer_store_dword v2, v6, s[12:15], 0 offen
      v_xor_b32 v7, 124, v6
      buffer_load_dword v3, v7, s[12:15], 0 offen
      ds_write_b32 v6, v3)";
  SmallDraw built = SmallDraw::patch(1, 1, 32, hull, 3);
  const u64 address = built.place(Bytes(128));
  auto& userData = built.registers.program(ProgramSlot::Hs).userData;
  userData[4] = static_cast<u32>(address);
  userData[1] = static_cast<u32>(address >> 32);
  EXPECT_EQ(built.run(), (Words{31, 30, 29}));
}

TEST(Tessellation, RefusesAnAccessOutsideTheDescriptorOfItsRing) {
  const auto withFactorBytes = [](u32 bytes) {
    SmallDraw built = SmallDraw::patch(1, 1, 1, "", 1);
    std::ranges::copy(bufferDescriptor(0x10000, bytes).words,
                      built.registers.program(ProgramSlot::Hs).userData.begin());
    return built;
  };
  EXPECT_EQ(withFactorBytes(8).run(), Words{100});
  expectRefusal(withFactorBytes(4), "outside the V# of its ring", "buffer_store_dwordx2");
}

TEST(Tessellation, RefusesToReadTheFirstLaneWhereThereMayBeNone) {
  for (const char* write : {"v_mul_u32_u24 v3, s4, 3", "v_mov_b32 v3, 3"}) {
    const std::string hull = fmt::format(R"(
        v_mov_b32 v3, v2
        v_cmp_eq_u32 vcc, 7, v2
        s_and_saveexec_b64 s[10:11], vcc
        {}
        v_readfirstlane_b32 s8, v3
        s_mov_b64 exec, s[10:11]
        v_mov_b32 v3, s8
        v_lshlrev_b32 v6, 2, v2
        ds_write_b32 v6, v3)",
                                         write);
    expectRefusal(SmallDraw::patch(1, 1, 2, hull, 2, 5), "empty EXEC");
  }
}

TEST(Tessellation, AThreadFindsItsWordsByItsLaneAndTheWavesFirstPatch) {
  for (const char* firstPatch : {"s_and_b32 s8, s8, 0xff", "s_bfe_u32 s8, s8, 0x80000"}) {
    const std::string hull = fmt::format(R"(
        v_readfirstlane_b32 s8, v1
        {}
        s_lshl_b32 s8, s8, 2
        v_mbcnt_lo_u32_b32_e64 v3, -1, s8
        v_mbcnt_hi_u32_b32 v3, -1, v3
        v_lshlrev_b32 v6, 2, v3
        v_add_i32 v3, vcc, s4, v3
        ds_write_b32 v6, v3)",
                                         firstPatch);
    EXPECT_EQ(SmallDraw::patch(3, 1, 3, hull, 3, 50).run(), (Words{50, 51, 52}));
  }
}

TEST(Tessellation, ALinkedStageFailsIfTheTableOfAnotherIsUnmapped) {
  SmallDraw built = SmallDraw::patch(1, 1, 1, R"(
      s_mov_b32 s10, s4
      s_mov_b32 s11, 0
      s_load_dword s10, s[10:11], 0
      v_mov_b32 v3, s10
      ds_write_b32 v3, v3)",
                                     2, 0x1000);
  const Result<Translation> domain = translate(built.shader(Stage::Domain), {});
  ASSERT_TRUE(domain);
  EXPECT_FALSE(findResources(*domain, built.shader(Stage::Domain)));
  built.memory.map(0x1000, Bytes(4));
  EXPECT_TRUE(findResources(*domain, built.shader(Stage::Domain)));
}

TEST(Tessellation, ALoopMayHaveSeveralEntries) {
  constexpr std::string_view hull = R"(
      s_mov_b32 s10, 0
    outer:
      s_mov_b32 s11, s4
      v_lshlrev_b32 v6, 3, s10
      s_bitcmp1_b32 s10, 0
      s_cbranch_scc1 second
    first:
      ds_write_b32 v6, v6 offset:4
      s_cmp_eq_u32 s11, 0
      s_mov_b32 s11, 0
      s_cbranch_scc1 next
    second:
      ds_write_b32 v6, v6 offset:8
      s_cmp_eq_u32 s11, 0
      s_mov_b32 s11, 0
      s_cbranch_scc0 first
    next:
      s_add_u32 s10, s10, 1
      s_cmp_lt_u32 s10, 4
      s_cbranch_scc1 outer)";
  EXPECT_EQ(SmallDraw::patch(1, 1, 1, hull, 9, 1).run(), (Words{100, 0, 0, 8, 8, 16, 16, 24, 24}));
}

/// Two threads swap the first two words.
constexpr std::string_view swapWords = R"(
      v_lshlrev_b32 v6, 2, v2
      v_xor_b32 v7, 4, v6
      ds_read_b32 v3, v7
      ds_write_b32 v6, v3)";

TEST(Tessellation, ThreadsMayPassDataInABranch) {
  for (const std::string_view branch :
       {"v_cmp_ne_u32 vcc, s4, v0\n s_and_saveexec_b64 s[8:9], vcc\n s_cbranch_execz",
        "v_cmp_ne_u32 vcc, s4, 0\n s_cbranch_vccz"}) {
    const std::string hull = fmt::format("{} end {}\n end:", branch, swapWords);
    EXPECT_EQ(SmallDraw::patch(2, 1, 2, hull, 2, 0).run(), (Words{100, 200})) << branch;
    EXPECT_EQ(SmallDraw::patch(2, 1, 2, hull, 2, 1).run(), (Words{200, 100})) << branch;
  }
}

TEST(Tessellation, BothSidesOfABranchMayWriteThePatch) {
  constexpr std::string_view hull = R"(
      v_mov_b32 v6, 0
      v_mov_b32 v3, 7
      v_cmp_ne_u32 vcc, 0, v2
      s_and_saveexec_b64 s[8:9], vcc
      s_cbranch_execz otherwise
      ds_write_b32 v6, v6 offset:4
      ds_write_b32 v6, v3 offset:4
    otherwise:
      s_andn2_b64 exec, s[8:9], exec
      s_cbranch_execz end
      ds_read_b32 v3, v6 offset:4
      v_add_i32 v3, vcc, 2, v3
      ds_write_b32 v6, v3 offset:4
    end:)";
  for (const u32 threads : {3, 32}) {
    EXPECT_EQ(SmallDraw::patch(1, 1, threads, hull, 2).run(), (Words{100, 9}));
  }
}

TEST(Tessellation, AValueThatAllThreadsHoldMayBecomeAScalarInABranch) {
  constexpr std::string_view hull = R"(
      v_cmpx_eq_u32 vcc, 1, v2
      s_cbranch_execz end
      v_mul_u32_u24 v3, s4, 3
      v_readfirstlane_b32 s8, v3
      v_lshlrev_b32 v6, 2, v2
      v_add_i32 v3, vcc, s8, v2
      ds_write_b32 v6, v3
    end:)";
  EXPECT_EQ(SmallDraw::patch(1, 1, 2, hull, 2, 5).run(), (Words{100, 16}));
}

TEST(Tessellation, FewerThreadsThanPointsMayPassData) {
  EXPECT_EQ(SmallDraw::patch(4, 1, 2, swapWords, 4).run(), (Words{200, 100, 300, 400}));
}

TEST(Tessellation, AnAddressMayBeARemainder) {
  // Thread n moves its point to place (n + 1) % s4, dividing as compilers do.
  constexpr std::string_view hull = R"(
      v_cvt_f32_u32 v4, s4
      {} v4, v4
      v_mul_f32 v4, 0x4f7ffffe, v4
      v_cvt_u32_f32 v4, v4
      v_readfirstlane_b32 s8, v4
      v_add_i32 v5, vcc, 1, v2
      v_mul_hi_u32 v4, v5, s8
      v_mul_lo_u32 v4, v4, s4
      v_sub_i32 v5, vcc, v5, v4
      v_subrev_i32 v4, vcc, s4, v5
      v_cmp_le_u32 vcc, s4, v5
      v_cndmask_b32 v5, v5, v4, vcc
      v_lshlrev_b32 v5, 2, v5
      v_lshlrev_b32 v6, 2, v2
      ds_read_b32 v3, v6
      ds_write_b32 v5, v3
      ds_read_b32 v3, v5
      v_add_i32 v3, vcc, 1, v3
      ds_write_b32 v5, v3)";
  for (const char* reciprocal : {"v_rcp_iflag_f32", "v_rcp_f32"}) {
    const std::string code = fmt::format(hull, reciprocal);
    EXPECT_EQ(SmallDraw::patch(3, 1, 3, code, 3, 3).run(), (Words{301, 101, 201}));
    EXPECT_EQ(SmallDraw::patch(4, 1, 4, code, 4, 4).run(), (Words{401, 101, 201, 301}));
  }
}

TEST(Tessellation, ACopyOfAWordTakesNoRoom) {
  constexpr u32 words = 70;
  for (const u32 threads : {1, 2}) {
    // Each thread fills a row beyond what the domain shader reads, and copies that.
    const std::string hull = fmt::format(R"(
        v_mul_u32_u24 v6, 4 * {0}, v2
        .set word, 0
        .rept {0}
          v_add_i32 v3, vcc, 4 * word, v6
          ds_write_b32 v6, v3 offset:1024 + 4 * word
          .set word, word + 1
        .endr
        .set word, 0
        .rept {0}
          ds_read_b32 v3, v6 offset:1024 + 4 * word
          ds_write_b32 v6, v3 offset:4 + 4 * word
          .set word, word + 1
        .endr)",
                                         words);
    Words expected{100};
    for (u32 word = 0; word < threads * words; ++word) {
      expected.push_back(4 * word);
    }
    EXPECT_EQ(SmallDraw::patch(1, 1, threads, hull, 1 + threads * words).run(), expected);
  }
}

TEST(Tessellation, ACopyKeepsWhatItsSourceHeldThen) {
  const auto copyingAround = [](std::string_view later) {
    return SmallDraw::patch(1, 1, 2,
                            fmt::format(R"(
        v_lshlrev_b32 v6, 2, v2
        v_add_i32 v3, vcc, 7, v2
        ds_write_b32 v6, v3 offset:64
        v_xor_b32 v7, 4, v6
        ds_read_b32 v3, v7 offset:64
        ds_write_b32 v6, v3 offset:4
        {})",
                                        later),
                            3)
        .run();
  };
  EXPECT_EQ(copyingAround(""), (Words{100, 8, 7}));
  EXPECT_EQ(copyingAround("ds_write_b32 v6, v6 offset:64"), (Words{100, 8, 7}));
  EXPECT_EQ(copyingAround("v_and_b32 v7, 4, v0\n ds_write_b32 v7, v7 offset:64"),
            (Words{100, 8, 7}));
  EXPECT_EQ(copyingAround("v_and_b32 v7, 4, v0\n ds_write_b32 v7, v7 offset:4"),
            (Words{100, 0, 7}));
}

TEST(Tessellation, RefusesWhatWouldTakeTooLong) {
  const auto repeating = [](u32 count, std::string_view line, u32 threads) {
    return SmallDraw::patch(1, 100, threads,
                            fmt::format(".rept {}\n {}\n .endr\n ds_write_b32 v2, v0", count, line),
                            100);
  };
  expectRefusal(repeating(2100, "ds_write_b128 v2, v[0:3]", 1), "move more than 8192 words");
  expectRefusal(repeating(400, "ds_write_b32 v0, v0", 32), "may come to more than");
  expectRefusal(repeating(1400, "ds_read_b32 v0, v0", 1), "choose among more than");
}

TEST(Tessellation, RefusesWhatItCannotFollow) {
  const auto withHull = [](std::string_view hull) { return SmallDraw::patch(2, 1, 2, hull, 8); };
  expectRefusal(withHull("ds_add_u64 v2, v[2:3]"), "a ring can only be read", "ds_add_u64");
  expectRefusal(withHull("buffer_store_dword v4, off, s[0:3], s5 offset:8"), "past the factors",
                "buffer_store_dword");
  expectRefusal(withHull("ds_read_b32 v3, v0\n ds_write_b32 v3, v2\n ds_write_b32 v2, v3"),
                "nothing bounds", "ds_write_b32 v3");
  expectRefusal(withHull(fmt::format(R"(
    again:
      {}
      v_add_i32 v0, vcc, 1, v0
      v_cmpx_gt_u32 vcc, 3, v0
      s_cbranch_execnz again)",
                                     swapWords)),
                "leave apart", "ds_write_b32");
  expectRefusal(
      SmallDraw::patch(
          4, 1, 2,
          fmt::format("{}\n s_mov_b32 s1, 1\n buffer_store_dword v3, off, s[0:3], 0", swapWords),
          4),
      "cannot wait for one another");
  SmallDraw empty = withHull("");
  empty.registers.vgtLsHsConfig = 0;
  expectRefusal(empty, "HS_NUM_INPUT_CP");
}

} // namespace
} // namespace gcnspv::test
