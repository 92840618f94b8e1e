#include "tests/api/metered_host.hpp"

#include <map>
#include <numeric>
#include <random>

namespace gcnspv::test {
namespace {

/// Looks each state up, and then all again in another order. Each run of a plan reads guest memory,
/// so the most reads that one of those took is a measure of time that no load disturbs.
u64 mostReadsAmong(MeteredHost& metered, std::vector<u32> states, auto enter, bool isExact = true) {
  std::map<u32, const gcnspv_shader*> shaders;
  for (const u32 state : states) {
    enter(state);
    shaders[state] = metered.host.shader();
  }
  const u64 translated = metered.host.translated();
  std::ranges::shuffle(states, std::mt19937(3));
  u64 most = 0;
  for (u32 round = 0; round < 2; ++round) {
    for (const u32 state : states) {
      enter(state);
      EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
      EXPECT_TRUE(!isExact || metered.work->stages[0]->shader == shaders[state]) << state;
      EXPECT_TRUE(round == 0 || metered.allocations == 0) << state;
      most = std::max(most, metered.reads);
    }
  }
  EXPECT_EQ(metered.host.translated(), translated);
  return most;
}

std::vector<u32> numbers(u32 first, u32 count) {
  std::vector<u32> all(count);
  std::iota(all.begin(), all.end(), first);
  return all;
}

TEST(ManyPlans, OfATableOfTexturesAreFoundInThreeRuns) {
  BindlessDispatch dispatch(8, "s_and_b32 s8, s8, 7");
  MeteredHost metered(dispatch);
  const auto enter = [&](u32 used) {
    for (u32 slot = 0; slot < 8; ++slot) {
      dispatch.setSlot(slot, (used >> slot & 1) != 0);
    }
  };
  enter(255);
  metered.attempt();
  metered.attempt();
  const u64 oneRun = metered.reads;
  EXPECT_LE(mostReadsAmong(metered, numbers(1, 100), enter), 3 * oneRun);
  EXPECT_EQ(metered.host.translated(), 101);
  for (const u32 used : {1U, 42U, 77U}) {
    enter(used);
    EXPECT_EQ(spirvOf(*metered.host.shader()), spirvOf(*Host(dispatch).shader()));
  }

  // What is left after a trim is found as quickly.
  metered.host.translator.trim(~u64{0}, 0);
  mostReadsAmong(metered, numbers(20, 50), enter);
  metered.host.translator.trim(0, 1);
  EXPECT_LE(mostReadsAmong(metered, numbers(20, 50), enter), 3 * oneRun);
  EXPECT_EQ(metered.host.translated(), 101);
  enter(1);
  metered.attempt();
  EXPECT_EQ(metered.host.translated(), 102);
}

TEST(ManyPlans, OfFetchShadersOfAnyLengthAreFoundInFewRuns) {
  SampleDraw draw;
  draw.registers.program(Stage::Pixel).pgmLo = 0;
  const Bytes usual = draw.memory.bytesAt(draw.fetchShader, 32);
  std::vector<u64> fetchShaders;
  for (u32 length = 0; length < 60; ++length) {
    constexpr u32 nop = 0xbf800000;
    Bytes code = bytesOf(Words(length % 30 + 1, nop | length / 30));
    code.insert(code.end(), usual.begin(), usual.end());
    fetchShaders.push_back(draw.place(code));
  }
  MeteredHost metered(draw);
  metered.attempt();
  metered.attempt();
  const u64 oneRun = metered.reads;
  // Each starts as the one before does, so they make two chains in the tree.
  const auto enter = [&](u32 which) { point(draw, Stage::Vertex, 0, fetchShaders[which]); };
  EXPECT_LE(mostReadsAmong(metered, numbers(0, 60), enter), 5 * oneRun);
  EXPECT_EQ(metered.host.translated(), 61);
}

TEST(ManyPlans, OfTablesOfAnyLengthAreFoundInFewRunsWhicheverCameFirst) {
  std::vector<u32> lengths = numbers(1, 24);
  for (u32 order = 0; order < 3; ++order) {
    BindlessDispatch dispatch(48, "");
    MeteredHost metered(dispatch);
    const auto enter = [&](u32 length) {
      for (u32 slot = 0; slot < 24; ++slot) {
        dispatch.setSlot(slot, slot < length);
      }
      writeWords(dispatch, dispatch.table + u64{32} * length + 12, {1});
    };
    const u64 most = mostReadsAmong(metered, lengths, enter);
    enter(24);
    metered.attempt();
    metered.attempt();
    EXPECT_LE(most, 4 * metered.reads);
    order == 0 ? std::reverse(lengths.begin(), lengths.end())
               : std::shuffle(lengths.begin(), lengths.end(), std::mt19937(4));
  }
}

TEST(ManyPlans, OfBuffersThatAreOrAreNotTheSameAreFoundInFewRuns) {
  constexpr u32 sources = 5;
  std::string code = "s_load_dwordx16 s[8:23], s[4:5], 0\n s_load_dwordx4 s[24:27], s[4:5], 16\n"
                     "s_waitcnt lgkmcnt(0)\n";
  for (u32 i = 0; i < sources; ++i) {
    code += fmt::format("buffer_load_dword v3, v0, s[{}:{}], 0 idxen\n s_waitcnt vmcnt(0)\n"
                        "v_xor_b32 v1, v1, v3\n",
                        8 + 4 * i, 11 + 4 * i);
  }
  CaseBuilder built =
      CaseBuilder::compute(code + "buffer_store_dword v1, v0, s[0:3], 0 idxen\n s_endpgm");
  const u64 written = built.addBuffer(Bytes(256), 4);
  const u64 other = built.place(Bytes(256));
  const u64 table = built.place(Bytes(std::size_t{16} * sources));
  built.addUserData(std::array<u32, 2>{});
  point(built, Stage::Compute, 4, table);
  MeteredHost metered(built);
  const auto enter = [&](u32 inPlace) {
    for (u32 i = 0; i < sources; ++i) {
      const Buffer buffer = bufferDescriptor((inPlace >> i & 1) != 0 ? written : other, 256, 4);
      writeWords(built, table + u64{16} * i, {buffer.words.begin(), buffer.words.end()});
    }
  };
  EXPECT_LE(mostReadsAmong(metered, numbers(0, 1 << sources), enter, false), 5);
  EXPECT_EQ(metered.host.translated(), 1 << sources);
}

} // namespace
} // namespace gcnspv::test
