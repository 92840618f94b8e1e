#include "tests/api/metered_host.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/process.hpp"

namespace gcnspv::test {
namespace {

std::string reasonFor(const gcnspv_shader& shader, gcnspv_slow_path_kind kind) {
  const std::span paths(shader.slow_paths, shader.slow_path_count);
  const auto path = std::ranges::find(paths, kind, &gcnspv_slow_path::kind);
  return path != paths.end() ? path->reason : "";
}

void expectReason(const gcnspv_shader& shader, gcnspv_slow_path_kind kind, std::string_view part) {
  EXPECT_NE(reasonFor(shader, kind).find(part), std::string::npos) << reasonFor(shader, kind);
}

TEST(SlowPaths, AreNoneForOrdinaryShaders) {
  for (const Case& guest : {Case(SampleDraw()), Case(SampleDispatch())}) {
    Host host(guest);
    const gcnspv_work& work = host.lookUp();
    for (const gcnspv_bound_stage* stage : std::span(work.stages, work.stage_count)) {
      EXPECT_EQ(stage->shader->slow_path_count, 0);
      EXPECT_EQ(stage->shader->assumption_count, 0);
    }
  }
}

TEST(SlowPaths, OfADispatchSayWhy) {
  SampleDispatch dispatch;
  Host host(dispatch);
  expectReason(*host.lookUp(GCNSPV_LOOKUP_GENERIC).stages[0]->shader, GCNSPV_SLOW_GENERIC,
               "formats");
  dispatch.registers.program(Stage::Compute).userData[4] = static_cast<u32>(dispatch.input + 4);
  EXPECT_NE(reasonFor(*host.shader(), GCNSPV_SLOW_WAVE_MODEL), "");
  EXPECT_EQ(reasonFor(*host.shader(), GCNSPV_SLOW_WAVE_MODEL), host.shader()->wave_model_reason);

  const CaseBuilder flat = CaseBuilder::compute("flat_store_dword v[0:1], v2\n s_endpgm");
  expectReason(*Host(flat).shader(), GCNSPV_SLOW_PAGE_TABLE, "computed as the shader runs");

  CaseBuilder shared = CaseBuilder::compute(R"(
      s_mov_b32 m0, -1
      ds_read_b32 v1, v0
      s_waitcnt lgkmcnt(0)
      buffer_store_dword v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  shared.addBuffer(Bytes(256), 4);
  shared.registers.program(Stage::Compute).rsrc2 |= gcn::rsrc2::computeLdsSize.holding(128);
  expectReason(*Host(shared).shader(), GCNSPV_SLOW_LDS_BUFFER, "shared memory");
}

TEST(SlowPaths, OfADrawSayWhy) {
  SampleDraw draw;
  constexpr u64 firstLookup = 40;
  writeWords(draw, draw.shader(Stage::Pixel).entry() + firstLookup,
             assemble("image_gather4 v[4:7], v[2:3], s[8:15], s[24:27] dmask:1"));
  draw.pixelTable.textures[0].set(Texture::numberFormat, indexOf(gcn::NumberFormat::Uint));
  draw.storeTables();
  draw.registers.vgtPrimitiveType = 17;
  Host host(draw);
  const gcnspv_work& work = host.lookUp();
  expectReason(*work.stages[1]->shader, GCNSPV_SLOW_GENERATED_STAGE, "rectangles");
  expectReason(*work.stages[2]->shader, GCNSPV_SLOW_TEXEL_FILTERING, "each texel");
}

using Assumptions = VulkanHost;

TEST_F(Assumptions, ComeWithAShaderWhetherTranslatedLoadedOrReplaced) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  BindlessDispatch dispatch(32, "");
  dispatch.setSlot(0, true);
  for (const u64 translations : {1, 0}) {
    start(dispatch);
    for (u32 turn = 0; turn < 2; ++turn) {
      const gcnspv_shader& shader = *request(dispatch).work->stages[0]->shader;
      ASSERT_EQ(shader.assumption_count, 1);
      EXPECT_NE(std::string(shader.assumptions[0]).find("table of textures"), std::string::npos);
      api::checked(gcnspv_replace_shader, cache->translator(), shader.key, shader.spirv,
                   shader.spirv_words);
    }
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), translations);
  }
  stop();
}

} // namespace
} // namespace gcnspv::test
