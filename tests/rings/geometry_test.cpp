#include "tests/api/checks.hpp"
#include "tests/rings/small_draws.hpp"
#include "tests/support/device.hpp"

namespace gcnspv::test {
namespace {

using gcn::ProgramSlot;

TEST(Geometry, AVertexMayBeWrittenBeforeOrAfterItsTurn) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      v_add_i32 v9, vcc, 20, v8
      buffer_store_dword v9, off, s[4:7], s8 offset:4
      {0}
      {0}
      buffer_store_dword v8, off, s[4:7], s8)",
                                                        emit),
                                            plainCopy, 4);
  EXPECT_EQ(built.run(), (Words{5, 25, 6, 26}));
}

TEST(Geometry, EmitsPastTheMostVerticesAreDropped) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      s_mov_b32 s10, 0
    again:
      v_mov_b32 v9, s10
      v_add_i32 v10, vcc, v9, v8
      buffer_store_dword v10, v9, s[4:7], s8 offen
      {}
      s_add_u32 s10, s10, 4
      s_cmp_lt_u32 s10, 20
      s_cbranch_scc1 again)",
                                                        emit),
                                            plainCopy, 7);
  EXPECT_EQ(built.run(), (Words{5, 9, 13, 6, 10, 14, 0}));
}

// Lavapipe 22 has no subgroups here that could leave it together.
TEST(Geometry, AValueMayLeaveALoopThatPrimitivesLeaveApart) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      s_mov_b64 s[12:13], exec
      v_mov_b32 v9, 1
      s_mov_b32 s10, 0
    again:
      s_add_u32 s10, s10, 1
      v_mad_u32_u24 v9, v9, 3, s10
      v_cmp_lt_u32 vcc, s10, v8
      s_and_b64 exec, exec, vcc
      s_cbranch_execz end
      v_xor_b32 v9, v8, v9
      s_branch again
    end:
      s_mov_b64 exec, s[12:13]
      buffer_store_dword v9, off, s[4:7], s8
      {})",
                                                        emit),
                                            plainCopy, 2);
  Words expected;
  for (const u32 rounds : {5, 6}) {
    u32 value = 1;
    for (u32 round = 1; round <= rounds; ++round) {
      value = (value * 3 + round) ^ (round < rounds ? rounds : 0);
    }
    expected.push_back(value);
  }
  EXPECT_EQ(built.run(), expected);
}

TEST(Geometry, LoopsOfUnknownLengthMayFollowOneAnother) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      .irp leaves, 0, 1, 0, 1, 0, 1, 0, 1
        s_mov_b32 s10, 0
      1:
        .if \leaves
          s_cmp_ge_u32 s10, s4
        .else
          s_cmp_lt_u32 s10, s4
        .endif
        s_cbranch_scc\leaves 2f
        v_add_i32 v8, vcc, 1, v8
        s_addk_i32 s10, 0x80
        s_branch 1b
      2:
      .endr
      buffer_store_dword v8, off, s[4:7], s8
      {})",
                                                        emit),
                                            plainCopy, 2);
  EXPECT_EQ(built.run(), (Words{21, 22}));
}

TEST(Geometry, LongLoopsMayNest) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      .irp counter, 10, 11, 12
        s_mov_b32 s\counter, 200
      loop\counter:
      .endr
      v_mad_u32_u24 v8, v8, 3, s12
      .irp counter, 12, 11, 10
        s_sub_u32 s\counter, s\counter, 1
        s_cbranch_scc0 loop\counter
      .endr
      buffer_store_dword v8, off, s[4:7], s8
      {})",
                                                        emit),
                                            plainCopy, 2);
  const auto stages = vulkan::prepareStages(built, {});
  EXPECT_TRUE(stages) << stages.error().describe();
}

TEST(Geometry, ARegisterThatHeldAnOffsetIntoTheRingMayAddressABuffer) {
  SmallDraw built = SmallDraw::points(fmt::format(R"(
      v_cmp_ne_u32 vcc, 0, v8
      s_and_saveexec_b64 s[10:11], vcc
      v_mov_b32 v0, 0
      s_mov_b64 exec, s[10:11]
      s_add_u32 s0, s0, 4
      buffer_load_dword v9, v0, s[0:3], 0 offen glc
      v_add_i32 v8, vcc, v9, v8
      buffer_store_dword v8, off, s[4:7], s8
      {})",
                                                  emit),
                                      plainCopy, 2);
  std::ranges::copy(bufferDescriptor(built.place(bytesOf(Words{0, 40})), 4).words,
                    built.registers.program(ProgramSlot::Gs).userData.begin());
  EXPECT_EQ(built.run(), (Words{45, 46}));
}

TEST(Geometry, ALoopOverTheValuesOfAWaveNeedsNoSubgroups) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      s_mov_b64 s[12:13], exec
    again:
      v_readfirstlane_b32 s10, v8
      v_cmp_eq_u32 vcc, s10, v8
      s_and_saveexec_b64 s[14:15], vcc
      s_mul_i32 s10, s10, s10
      v_mov_b32 v9, s10
      s_xor_b64 exec, exec, s[14:15]
      s_cbranch_execnz again
      s_mov_b64 exec, s[12:13]
      buffer_store_dword v9, off, s[4:7], s8
      {})",
                                                        emit),
                                            plainCopy, 2);
  EXPECT_EQ(built.run(), (Words{25, 36}));
}

TEST(Geometry, ACopyShaderMayLoadFromABuffer) {
  SmallDraw built = emittingOnce(R"(
      s_mov_b64 s[16:17], 0
      s_mov_b64 s[18:19], 0
      buffer_load_dword v1, v0, s[16:19], 0 offen
      s_mov_b64 s[12:13], s[2:3]
      s_mov_b32 s14, 28
      s_mov_b32 s15, 0x24fac
      v_lshlrev_b32 v1, 2, v1
      buffer_load_dword v1, v1, s[12:15], 0 offen)");
  const u64 table = built.place(bytesOf(Words{0, 0, 0, 0, 0, 50, 60}));
  auto& userData = built.registers.program(ProgramSlot::Vs).userData;
  userData[2] = static_cast<u32>(table);
  userData[3] = static_cast<u32>(table >> 32);
  EXPECT_EQ(built.run(), (Words{50, 60}));
}

TEST(Geometry, ALargeItemPassesTheWordsThatAreWritten) {
  SmallDraw built = SmallDraw::points(fmt::format(R"(
      s_mov_b32 s10, 256 * 190
      buffer_load_dword v9, v0, s[0:3], s10 offen
      v_add_i32 v8, vcc, v9, v8
      buffer_store_dword v8, off, s[4:7], s8
      {})",
                                                  emit),
                                      plainCopy, 2);
  built.registers.vgtEsgsRingItemsize = 200;
  built.load(ProgramSlot::Es, R"(
      buffer_store_dword v0, off, s[0:3], s8
      v_add_i32 v0, vcc, 30, v0
      buffer_store_dword v0, off, s[0:3], s8 offset:760)",
             std::array<u32, 8>{});
  EXPECT_EQ(built.run(), (Words{30, 32}));
}

TEST(Geometry, AConstantMaskNeedsNoSubgroups) {
  const SmallDraw built = SmallDraw::points(fmt::format(R"(
      s_mov_b64 vcc, 5
      v_cndmask_b32 v9, 0, v8, vcc
      v_cndmask_b32 v10, v8, v9, vcc
      buffer_store_dword v10, off, s[4:7], s8
      {})",
                                                        emit),
                                            plainCopy, 2);
  EXPECT_EQ(built.run(), (Words{5, 6}));
}

TEST(Geometry, RefusesWhatItCannotFollow) {
  expectRefusal(
      emittingOnce(
          "buffer_load_dword v1, v0, s[0:3], 0 offen\n buffer_load_dword v1, v1, s[0:3], 0 offen"),
      "other than its own vertex", "buffer_load_dword v1, v1");
  expectRefusal(emittingOnce(fmt::format(
                    "{}\n s_cmp_eq_u32 s0, 0\n s_cbranch_scc1 1\n v_not_b32 v1, v1", plainCopy)),
                "branch on nothing but its stream", "s_cbranch_scc1");
  expectRefusal(SmallDraw::points("buffer_store_short v8, off, s[4:7], s8", plainCopy, 1),
                "whole words", "buffer_store_short");
  expectRefusal(SmallDraw::points("buffer_store_dword v0, off, s[4:7], 0", plainCopy, 1),
                "through memory", "buffer_store_dword v0");
  expectRefusal(SmallDraw::points("exp pos0 v0, v0, v0, v0", plainCopy, 1), "only the last stage",
                "exp");
  SmallDraw unswizzled = emittingOnce();
  unswizzled.registers.program(ProgramSlot::Gs).userData[7] = bufferDescriptor(0, 4).words[3];
  expectRefusal(unswizzled, "interleave the words of 16 threads", "buffer_store_dword");
}

} // namespace
} // namespace gcnspv::test
