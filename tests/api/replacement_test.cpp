#include "tests/api/metered_host.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/process.hpp"

namespace gcnspv::test {
namespace {

class LiveShaders : public VulkanHost {
protected:
  void replace(const gcnspv_hash& key, std::span<const u32> spirv) {
    api::checked(gcnspv_replace_shader, cache->translator(), key, spirv.data(), spirv.size());
  }
};

TEST_F(LiveShaders, AreReplacedAndRestoredWithTheirPipelines) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  SampleDispatch dispatch(100);
  const SampleDispatch edited(200);
  start(dispatch);
  const Words patch = spirvOf(*request(edited).work->stages[0]->shader);
  const api::Cache::Ready before = request(dispatch);
  const gcnspv_shader* original = before.work->stages[0]->shader;
  const Words ownSpirv = spirvOf(*original);

  replace(original->key, patch);
  const gcnspv_shader* replaced = request(dispatch).work->stages[0]->shader;
  EXPECT_EQ(replaced->flags, original->flags | GCNSPV_SHADER_REPLACED);
  EXPECT_EQ(replaced->key.low, original->key.low);
  EXPECT_EQ(spirvOf(*original), ownSpirv);
  dispatch.expect = edited.expect;
  EXPECT_EQ(failureOf(dispatch), "");

  replace(original->key, {});
  EXPECT_EQ(request(dispatch).pipeline, before.pipeline);
  EXPECT_EQ(request(dispatch).work->stages[0]->shader, original);
  dispatch.setFormat(gcn::DataFormat::F8);
  request(dispatch);
  EXPECT_EQ(spirvOf(*replaced), patch);

  // It outlasts an eviction, and does not get into the file.
  dispatch.setFormat(gcn::DataFormat::F32);
  replace(original->key, patch);
  api::checked(gcnspv_trim, cache->translator(), 0, 0);
  EXPECT_EQ(spirvOf(*request(dispatch).work->stages[0]->shader), patch);
  start(dispatch);
  EXPECT_EQ(failureOf(dispatch), "");
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 0);
  stop();
}

TEST_F(LiveShaders, SurviveAPatchThatIsNotValid) {
  const SampleDispatch dispatch;
  start(dispatch);
  const gcnspv_shader& shader = *request(dispatch).work->stages[0]->shader;
  const Words whole = spirvOf(shader);
  expectError([&] { replace(shader.key, Words(8)); }, GCNSPV_ERROR_BAD_INPUT, "not SPIR-V");
  EXPECT_EQ(gcnspv_replace_shader(cache->translator(), shader.key, nullptr, 8, nullptr),
            GCNSPV_ERROR_BAD_INPUT);
  replace(shader.key, std::span(whole).first(whole.size() - 1));
  EXPECT_LT(errorOf([&] { request(dispatch); }).code, 0);
  replace(shader.key, {});
  EXPECT_EQ(failureOf(dispatch), "");
}

TEST_F(LiveShaders, SurviveAPatchWithOtherBindings) {
  const SampleDispatch dispatch;
  start(dispatch);
  const gcnspv_shader& shader = *request(dispatch).work->stages[0]->shader;
  Words patch = spirvOf(shader);
  constexpr u32 opDecorate = 4 << 16 | 71;
  constexpr u32 binding = 33;
  for (std::size_t at = 5; at < patch.size(); at += patch[at] >> 16) {
    if (patch[at] == opDecorate && patch[at + 2] == binding) {
      patch[at + 3] += 7;
    }
  }
  replace(shader.key, patch);
  expectError([&] { request(dispatch); }, GCNSPV_ERROR_BAD_INPUT, "the replacement uses binding");
  replace(shader.key, {});
  EXPECT_EQ(failureOf(dispatch), "");
}

TEST_F(LiveShaders, AreNotTakenToBeWatchedUntilARequestHasGivenThem) {
  SampleDispatch dispatch(1);
  start(dispatch);
  driver.compileResult = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  EXPECT_LT(errorOf([&] { request(dispatch); }).code, 0);
  driver.compileResult = VK_SUCCESS;
  dispatch = SampleDispatch(2);
  EXPECT_EQ(failureOf(dispatch), "");
}

TEST(Replacement, UndoesThatOfTheCallback) {
  const SampleDispatch dispatch;
  const Words own = spirvOf(*Host(dispatch).shader());
  gcnspv_translator_info info = translatorInfoFor(dispatch);
  info.replace = [](void*, const gcnspv_shader* shader, std::size_t* words) {
    *words = 5;
    return shader->spirv;
  };
  Host host(dispatch, info);
  EXPECT_EQ(host.shader()->spirv_words, 5);
  host.translator.replaceShader(host.shader()->key, {});
  EXPECT_EQ(spirvOf(*host.shader()), own);
}

TEST(Replacement, ReachesGeneratedStagesAndThoseEditedForAPair) {
  SampleDraw draw;
  draw.registers.vgtPrimitiveType = 17;
  draw.registers.spiPsInputCntl[0] = gcn::ps_input_cntl::useDefault.holding(1);
  Host host(draw);
  for (u32 stage = 0; stage < 3; ++stage) {
    const gcnspv_shader& before = *host.lookUp().stages[stage]->shader;
    Words patch = spirvOf(before);
    constexpr u32 generatorWord = 2;
    ++patch[generatorWord];
    host.translator.replaceShader(before.key, patch);
    const gcnspv_shader& after = *host.lookUp().stages[stage]->shader;
    EXPECT_EQ(spirvOf(after), patch);
    EXPECT_EQ(after.flags, before.flags | GCNSPV_SHADER_REPLACED);
    host.translator.replaceShader(before.key, {});
    EXPECT_EQ(spirvOf(*host.lookUp().stages[stage]->shader), spirvOf(before));
  }
}

} // namespace
} // namespace gcnspv::test
