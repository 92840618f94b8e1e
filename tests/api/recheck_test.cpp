#include "tests/api/metered_host.hpp"

namespace gcnspv::test {
namespace {

TEST(Recheck, ReadsTheCodeOnceAndSeesEachWordOfIt) {
  SampleDispatch dispatch;
  MeteredHost metered(dispatch, GCNSPV_RECHECK_CODE);
  metered.attempt();
  const gcnspv_shader* original = metered.work->stages[0]->shader;
  const auto [start, bytes] = metered.work->stages[0]->code;
  metered.attempt();
  EXPECT_EQ(metered.reads, 1);
  EXPECT_EQ(metered.bytes, bytes);
  EXPECT_EQ(metered.allocations, 0);

  const RegionMemory sound = dispatch.memory;
  for (u64 offset = 0; offset < bytes; offset += 4) {
    u32 word = 0;
    dispatch.memory.readWords(start + offset, {&word, 1});
    writeWords(dispatch, start + offset, {word ^ 1});
    EXPECT_TRUE(metered.attempt().code < 0 || metered.work->stages[0]->shader != original);
    dispatch.memory = sound;
    EXPECT_EQ(metered.host.shader(), original);
  }
}

TEST(Recheck, PassesOverDataBetweenInstructionsAndReachesTheEndOfLongCode) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_branch 1
      .long 0
      .fill 2100, 4, 0xbf800000
      v_mov_b32 v1, 1
      buffer_store_dword v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  built.addBuffer(Bytes(256), 4);
  const u64 entry = built.shader(Stage::Compute).entry();
  MeteredHost metered(built, GCNSPV_RECHECK_CODE);
  const gcnspv_shader* original = metered.host.shader();
  writeWords(built, entry + 4, {7});
  metered.attempt();
  EXPECT_EQ(metered.allocations, 0);
  writeWords(built, entry + u64{4} * 2102, assemble("v_mov_b32 v1, 2"));
  EXPECT_NE(metered.host.shader(), original);
}

TEST(Recheck, ReadsNothingWhileTheHostsHashIsTheSame) {
  for (const u32 flags : {0U, u32{GCNSPV_RECHECK_CODE}}) {
    SampleDispatch dispatch;
    MeteredHost metered(dispatch, flags, true);
    std::array<const gcnspv_shader*, 2> shaders{};
    for (u32 turn = 0; turn < 4; ++turn) {
      setAddend(dispatch, 100 + turn % 2);
      metered.codeHash = 1 + turn % 2;
      metered.attempt();
      if (turn < 2) {
        shaders[turn] = metered.work->stages[0]->shader;
      }
      EXPECT_EQ(metered.work->stages[0]->shader, shaders[turn % 2]);
      EXPECT_EQ(metered.reads == 0, turn >= 2);
    }
    EXPECT_NE(spirvOf(*shaders[0]), spirvOf(*shaders[1]));

    setAddend(dispatch, 100);
    metered.host.translator.invalidate(0, ~u64{0});
    EXPECT_EQ(metered.host.shader(), shaders[0]);
  }
}

TEST(Recheck, ComparesTheCodeOfWhichTheHostHasNoHash) {
  SampleDispatch dispatch;
  MeteredHost metered(dispatch, GCNSPV_RECHECK_CODE, true);
  const gcnspv_shader* original = metered.host.shader();
  setAddend(dispatch, 100);
  EXPECT_NE(metered.host.shader(), original);
}

} // namespace
} // namespace gcnspv::test
