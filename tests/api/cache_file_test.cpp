#include "emulator-hooks/host/cache_file.hpp"
#include "emulator-hooks/host/host_cache.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

#include <random>

namespace gcnspv::test {
namespace {

/// Its file has been through one run of a dispatch and a draw: three shaders, two pipelines.
class Restart : public VulkanHost {
protected:
  Restart() : path(folder.path("game.cache")) {
    draw.expect = {{draw.target, runOnDevice(draw).bytesAt(draw.target, 1024)}};
    info.path = path.c_str();
    driver.cacheData = "the driver's";
    start(dispatch);
    expectRightAnswers();
    stop();
  }

  void expectRightAnswers() {
    EXPECT_EQ(failureOf(dispatch), "");
    EXPECT_EQ(failureOf(draw), "");
  }

  void expectWarmUpToTranslate(u64 shaders) {
    start(nothingMapped);
    cache->warmUp();
    EXPECT_EQ(cache->countPipelines(), 2);
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), shaders);
    expectRightAnswers();
    EXPECT_EQ(cache->countPipelines(), 2);
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), shaders);
  }

  std::vector<Words> lookUpBoth() {
    std::vector<Words> modules;
    for (const Case* guest : std::array<const Case*, 2>{&dispatch, &draw}) {
      start(*guest);
      loadRegisters(*context, guest->registers);
      const gcnspv_work& work = context->lookup(guest->draw ? GCNSPV_LOOKUP_DRAW : 0);
      for (const gcnspv_bound_stage* stage : std::span(work.stages, work.stage_count)) {
        modules.push_back(spirvOf(*stage->shader));
        modules.emplace_back(stage->parameters, stage->parameters + stage->shader->parameter_words);
      }
    }
    stop();
    return modules;
  }

  const Case nothingMapped;
  const SampleDispatch dispatch;
  SampleDraw draw;
  ScratchFolder folder;
  std::string path;
};

TEST_F(Restart, TranslatesNothing) {
  start(dispatch);
  expectRightAnswers();
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 0);
  EXPECT_EQ(count(GCNSPV_COUNT_LOADED), 3);
  EXPECT_EQ(driver.initialData, "the driver's");
  EXPECT_EQ(notices, std::vector<std::string>());
}

TEST_F(Restart, WarmsUpWithoutTheGameAndShowsProgress) {
  expectWarmUpToTranslate(0);
  using Calls = std::vector<std::pair<std::size_t, std::size_t>>;
  Calls calls;
  start(nothingMapped);
  cache->warmUp(
      [](void* user, std::size_t done, std::size_t total) {
        static_cast<Calls*>(user)->emplace_back(done, total);
        return done < 3 ? 1 : 0;
      },
      &calls);
  EXPECT_EQ(calls, (Calls{{1, 5}, {2, 5}, {3, 5}}));
  EXPECT_EQ(cache->countPipelines(), 0);
}

TEST_F(Restart, WithAnotherDriverKeepsTheShadersButNotTheDriversData) {
  driver.cacheUuidChange = 1;
  driver.cacheData = "the new driver's";
  expectWarmUpToTranslate(0);
  EXPECT_EQ(driver.initialData, "");
  stop();
  driver.cacheUuidChange = 0;
  expectWarmUpToTranslate(0);
  EXPECT_EQ(driver.initialData, "the driver's");
}

TEST_F(Restart, WithAnotherTranslatorRebuildsFromTheGuestsInputs) {
  translatorFlags = GCNSPV_VERTEX_ATTRIBUTES;
  expectWarmUpToTranslate(3);
  expectWarmUpToTranslate(0);
}

TEST_F(Restart, ByAnotherProgramMakesNoPromiseThatTheHostDidNot) {
  path = folder.path("plain.cache");
  info.path = path.c_str();
  device.flags = 0;
  start(dispatch);
  stop();
  for (const Hash& driverId : {own().device().capabilities().driverId(), Hash{}}) {
    const store::StoreOptions file = {.path = path};
    const std::vector<host::Setup> setups = host::CacheFile(file, {}, driverId).findSetups();
    ASSERT_EQ(setups.size(), 1U);
    host::HostCache warmer(own().device(), {.setup = setups[0]});
    EXPECT_FALSE(warmer.translator().settings().options.device.uniformBuffers);
    EXPECT_FALSE(warmer.translator().settings().options.device.nullDescriptor);
  }
}

TEST_F(Restart, ProbesTheDeviceOnlyOnce) {
  device.queue = own().info().queue;
  for (const bool probes : {true, false}) {
    driver.compilations = 0;
    start(dispatch);
    EXPECT_EQ(driver.compilations != 0, probes);
    EXPECT_EQ(failureOf(dispatch), "");
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED) != 0, probes);
  }
}

TEST_F(Restart, AfterCutsAndFlippedBytesGivesTheSameShaders) {
  const std::string sound = folder.read("game.cache");
  const std::vector<Words> expected = lookUpBoth();
  std::mt19937 random(6);
  for (u32 round = 0; round < 60; ++round) {
    std::string damaged = sound;
    if (round % 3 == 0) {
      damaged.resize(random() % sound.size());
    }
    for (u32 flips = round % 3 * 20; flips > 0; --flips) {
      char& byte = damaged[random() % damaged.size()];
      byte = static_cast<char>(byte ^ 1 << random() % 8);
    }
    path = folder.write(fmt::format("{}.cache", round), damaged);
    info.path = path.c_str();
    if (round % 10 == 1) {
      start(dispatch);
      cache->warmUp();
      expectRightAnswers();
    }
    ASSERT_EQ(lookUpBoth(), expected) << round;
  }
  EXPECT_FALSE(notices.empty());
}

TEST_F(Restart, PassesOverSoundRecordsThatMakeNoSense) {
  std::mt19937 random(7);
  {
    store::Store store({.path = path});
    for (const store::Kind kind :
         {store::Kind::Input, store::Kind::Recipe, store::Kind::Translation}) {
      for (const Hash& id : store.ids(kind)) {
        for (u32 copy = 0; copy < 20; ++copy) {
          store::Record record = store.find(kind, id).value();
          record.id.low += copy + 1;
          record.data.resize(1 + random() % (record.data.size() - 1));
          store.put(kind, std::move(record));
        }
      }
    }
  }
  expectWarmUpToTranslate(0);
}

TEST_F(Restart, WithAFileThatCannotBeMadeLosesOnlyTheCaching) {
  path += "/below a file";
  info.path = path.c_str();
  start(dispatch);
  expectRightAnswers();
  EXPECT_FALSE(cache->save());
  EXPECT_FALSE(notices.empty());
}

// Every later release must make sense of these words.
TEST_F(Restart, ReadsInputsRecipesAndHostsOfFormat1) {
  const Words input = {0,      0, 4, 0x2e0c, 0x10, 0x2e07, 7, 0x2e08,    1,
                       0x2e09, 1, 1, 0x1000, 0,    4,      0, 0xbf810000};
  const Words vertexInput = {1, 0,      3, 0x2c48, 0x10, 0xc242,     4, 0xa1c3,    4,
                             1, 0x1000, 0, 12,     0,    0xf80008cf, 0, 0xbf810000};
  Words drawRecipe = {1, 8, 0, 0, 0, 4, 404, 0, 404, VK_FORMAT_R8G8B8A8_UNORM};
  drawRecipe.resize(8 + 101);
  drawRecipe[8 + 80] = VK_CULL_MODE_BACK_BIT;
  path = folder.path("format1.cache");
  info.path = path.c_str();
  {
    store::Store store({.path = path});
    store.put(store::Kind::Input, {.id = {7}, .data = input});
    store.put(store::Kind::Input, {.id = {8}, .data = vertexInput});
    store.put(store::Kind::Recipe, {.id = {1}, .data = {1, 7, 0, 0, 0, 0}});
    store.put(store::Kind::Recipe, {.id = {2}, .data = drawRecipe});
  }
  start(nothingMapped);
  cache->warmUp();
  EXPECT_EQ(cache->countPipelines(), 2);
  EXPECT_EQ(lookup::decodeInput(input).registers.threadsPerWorkgroup(), 7);
  EXPECT_EQ(host::decodeRecipe(drawRecipe).state.cull_mode, VK_CULL_MODE_BACK_BIT);

  const host::Setup setup =
      host::decodeSetup(Words{1, 2, 1, 2, 3, 4, 8, 16, 1, 32, 0, 32, 8, 16, 32768, 8, 5, 3, 0});
  EXPECT_EQ(setup.cacheFlags, GCNSPV_VK_DYNAMIC_RENDERING);
  EXPECT_EQ(setup.layouts.at(0).first_binding, 4);
  EXPECT_EQ(setup.profile.value().features, GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_FLOAT64);
}

} // namespace
} // namespace gcnspv::test
