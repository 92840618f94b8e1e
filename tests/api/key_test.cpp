#include "gcn/isa/register_map.hpp"
#include "tests/api/checks.hpp"
#include "tests/support/assembler.hpp"

#include <fmt/format.h>

#include <set>

namespace gcnspv::test {
namespace {

/// All that a host would do with a lookup, or its error.
std::vector<Words> outcomeIn(Host& host) {
  std::vector<Words> outcome;
  const gcnspv_error error = errorOf([&] {
    const gcnspv_work& work = host.lookUp();
    for (const gcnspv_bound_stage* stage : std::span(work.stages, work.stage_count)) {
      const gcnspv_shader& shader = *stage->shader;
      outcome.push_back(spirvOf(shader));
      outcome.emplace_back(stage->parameters, stage->parameters + shader.parameter_words);
      for (const gcnspv_image_binding& image : std::span(shader.images, shader.image_count)) {
        outcome.push_back({image.flags, image.dimensions, image.level});
      }
      for (const gcnspv_binding& sampler : std::span(shader.samplers, shader.sampler_count)) {
        outcome.push_back({sampler.flags});
      }
    }
  });
  outcome.push_back({static_cast<u32>(error.code)});
  return outcome;
}

/// Whether a translator that has seen other states gives what a new one does.
bool agreesWithNewTranslator(Host& seasoned) {
  Host fresh(seasoned.guest);
  return outcomeIn(seasoned) == outcomeIn(fresh);
}

void overwrite(Case& guest, u64 address, std::string_view assembly) {
  const Words code = assemble(assembly);
  ASSERT_EQ(guest.memory.write(address, std::as_bytes(std::span(code))), 4 * code.size());
}

TEST(Key, HoldsEachRegisterBitThatMattersAndFewOthers) {
  for (Case guest : {Case(SampleDraw()), Case(SampleDispatch())}) {
    Host host(guest);
    std::set<const gcnspv_shader*> variants;
    for (u32 bit = 0; bit < 32 * gcn::registerWords; ++bit) {
      host.lookUp();
      const u32 word = guest.registers.word(bit / 32);
      guest.registers.setWord(bit / 32, word ^ 1U << bit % 32);
      // A V# that moves onto another needs a slower variant, which is right for all draws after.
      // So the seasoned host must not see one.
      Host fresh(guest);
      if (errorOf([&] { fresh.lookUp(); }).code != GCNSPV_SUCCESS ||
          fresh.shader()->wave_model == GCNSPV_WAVE_LANE) {
        ASSERT_TRUE(agreesWithNewTranslator(host))
            << gcn::registerName(bit / 32) << ", " << bit % 32;
        errorOf([&] {
          const gcnspv_work& work = host.lookUp();
          variants.insert({work.stages[0]->shader, work.stages[work.stage_count - 1]->shader});
        });
      }
      guest.registers.setWord(bit / 32, word);
    }
    EXPECT_LT(variants.size(), 238);
  }
}

TEST(Key, HoldsEachDescriptorBitThatMatters) {
  SampleDraw draw;
  Host host(draw);
  host.lookUp();
  for (const u64 table : {draw.vertexTableAddress, draw.pixelTableAddress}) {
    const Bytes original = draw.memory.bytesAt(table, draw.memory.mappedBytes(table, 4096));
    for (u32 bit = 0; bit < 8 * original.size(); ++bit) {
      Bytes flipped = original;
      flipped[bit / 8] ^= 1 << bit % 8;
      draw.memory.write(table, std::as_bytes(std::span(flipped)));
      ASSERT_TRUE(agreesWithNewTranslator(host)) << std::hex << table << ", bit " << bit;
    }
    draw.memory.write(table, std::as_bytes(std::span(original)));
  }
}

TEST(Key, KnowsWhenBuffersComeToOverlap) {
  SampleDispatch dispatch;
  Host host(dispatch);
  EXPECT_EQ(host.shader()->wave_model, GCNSPV_WAVE_LANE);
  dispatch.registers.program(Stage::Compute).userData[4] = static_cast<u32>(dispatch.input + 4);
  EXPECT_EQ(host.shader()->wave_model, GCNSPV_WAVE_FOLDED);
}

TEST(Key, IsTheSameForCodeElsewhereWithAnotherFooter) {
  SampleDispatch dispatch;
  Host host(dispatch);
  const gcnspv_shader* shader = host.shader();
  Bytes copy = dispatch.memory.regions()[0].bytes;
  for (const char letter : std::string_view("OrbShdr, and a checksum")) {
    copy.push_back(letter);
  }
  dispatch.registers.program(Stage::Compute).pgmLo = static_cast<u32>(dispatch.place(copy) >> 8);
  EXPECT_EQ(host.shader(), shader);
}

TEST(Key, FollowsAFetchShaderThatIsRewritten) {
  SampleDraw draw;
  Host host(draw);
  const gcnspv_shader* before = host.shader();
  overwrite(draw, draw.fetchShader + 16, "buffer_load_format_xy v[8:9], v0, s[8:11], 0 idxen");
  EXPECT_NE(host.shader(), before);
  EXPECT_TRUE(agreesWithNewTranslator(host));
}

TEST(Key, CoversCodeThatOnlyBranchesOrJumpsReach) {
  constexpr std::string_view store = "buffer_store_dword v1, v0, s[0:3], 0 idxen\n s_endpgm";
  for (const char* way : {"s_cbranch_execnz 63", "s_branch 63",
                          "s_getpc_b64 s[8:9]\n s_add_u32 s8, s8, 252\n s_addc_u32 s9, s9, 0\n"
                          "s_setpc_b64 s[8:9]"}) {
    CaseBuilder built = CaseBuilder::compute(
        fmt::format("{}\n s_endpgm\n .p2align 8\n v_mov_b32 v1, 1\n {}", way, store));
    built.addBuffer(Bytes(256), 4);
    Host host(built);
    const Words before = spirvOf(*host.shader());
    const u64 elsewhere = built.place(built.memory.regions()[0].bytes);
    overwrite(built, elsewhere + 256, "v_mov_b32 v1, 2");
    built.registers.program(Stage::Compute).pgmLo = static_cast<u32>(elsewhere >> 8);
    EXPECT_NE(spirvOf(*host.shader()), before) << way;
  }
}

TEST(Key, TellsAJumpToAFixedAddressFromOneThatMovesWithTheShader) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_mov_b32 s8, 0x20100
      s_mov_b32 s9, 0x12
      s_setpc_b64 s[8:9]
      .p2align 8
      v_mov_b32 v1, 1
      buffer_store_dword v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  const u64 first = built.shader(Stage::Compute).entry();
  ASSERT_EQ(first, 0x12'0002'0000);
  built.addBuffer(Bytes(256), 4);
  Host host(built);
  const Words before = spirvOf(*host.shader());
  built.registers.program(Stage::Compute).pgmLo =
      static_cast<u32>(built.place(built.memory.regions()[0].bytes) >> 8);
  overwrite(built, first + 256, "v_mov_b32 v1, 2");
  EXPECT_NE(spirvOf(*host.shader()), before);
}

TEST(Invalidation, TakesEffectJustWhereItTouchesCode) {
  SampleDispatch dispatch;
  Host host(dispatch);
  const gcnspv_shader* original = host.shader();
  const auto [start, bytes] = host.lookUp().stages[0]->code;
  const RegionMemory originalMemory = dispatch.memory;
  dispatch.memory = SampleDispatch(2).memory;
  host.translator.invalidate(start - 64, 64);
  host.translator.invalidate(start + bytes, 64);
  host.translator.invalidate(start + 4, 0);
  EXPECT_EQ(host.shader(), original);
  host.translator.invalidate(start + bytes - 1, 1);
  EXPECT_NE(spirvOf(*host.shader()), spirvOf(*original));

  dispatch.memory = originalMemory;
  host.translator.invalidate(0, ~u64{0});
  EXPECT_EQ(host.shader(), original);
  EXPECT_EQ(host.translated(), 2);
}

TEST(Invalidation, IsNotNeededIfCodeIsRechecked) {
  SampleDispatch dispatch;
  gcnspv_translator_info info = translatorInfoFor(dispatch);
  info.flags = GCNSPV_RECHECK_CODE;
  Host host(dispatch, info);
  const gcnspv_shader* original = host.shader();
  EXPECT_EQ(host.shader(), original);
  dispatch.memory = SampleDispatch(2).memory;
  EXPECT_NE(spirvOf(*host.shader()), spirvOf(*original));
}

} // namespace
} // namespace gcnspv::test
