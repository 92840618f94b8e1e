#include "tests/api/metered_host.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/process.hpp"

#include <thread>

namespace gcnspv::test {
namespace {

constexpr u64 noBudget = ~u64{0};

u64 bytesKeptBy(const Host& host) {
  return host.translator.count(GCNSPV_COUNT_BYTES);
}

TEST(Trimming, KeepsToTheBudgetAndSparesWhatIsInUse) {
  constexpr u64 budget = 200'000;
  SampleDispatch dispatch;
  const u64 entry = dispatch.shader(Stage::Compute).entry();
  Host host(dispatch);
  const auto shaderFor = [&](u32 addend) {
    setAddend(dispatch, addend);
    host.translator.invalidate(entry, 4);
    return host.shader();
  };
  const gcnspv_shader* constant = shaderFor(99);
  u64 most = 0;
  for (u32 frame = 0; frame < 100; ++frame) {
    shaderFor(100 + frame);
    ASSERT_EQ(shaderFor(99), constant);
    host.translator.trim(budget, 2);
    most = std::max(most, bytesKeptBy(host));
  }
  EXPECT_LE(most, budget);
  EXPECT_GT(most, budget * 3 / 4);
  shaderFor(195);
  EXPECT_EQ(host.translated(), 101);
  const gcnspv_shader* again = shaderFor(100);
  EXPECT_EQ(spirvOf(*again), spirvOf(*Host(dispatch).shader()));
  EXPECT_EQ(host.translated(), 102);
}

TEST(Trimming, RestsAfterFindingAllInUseAndThenCatchesUp) {
  constexpr u64 inUse = 4 << 20;
  SampleDispatch dispatch;
  Host host(dispatch);
  for (u32 addend = 100; bytesKeptBy(host) < inUse; ++addend) {
    setAddend(dispatch, addend);
    host.translator.invalidate(dispatch.shader(Stage::Compute).entry(), 4);
    host.shader();
  }
  for (u32 frame = 0; frame < 4; ++frame) {
    host.translator.trim(1000, 2);
    EXPECT_GE(bytesKeptBy(host), inUse);
  }
  host.translator.trim(1000, 2);
  EXPECT_LT(bytesKeptBy(host), inUse / 8);
}

TEST(Trimming, FreesSitesGeneratedStagesAndRefusalsToo) {
  SampleDraw draw;
  Host host(draw);
  const Bytes code = draw.memory.bytesAt(draw.shader(Stage::Pixel).entry(), 104);
  draw.registers.vgtPrimitiveType = 17;
  const Words generated = spirvOf(*host.lookUp().stages[1]->shader);
  const gcn::Registers sound = draw.registers;
  for (u32 turn = 0; turn < 3; ++turn) {
    draw.registers.program(Stage::Pixel).pgmLo = static_cast<u32>(draw.place(code) >> 8);
    point(draw, Stage::Pixel, 0, 0);
    EXPECT_LT(errorOf([&] { host.lookUp(); }).code, 0);
  }
  host.context = api::Context(host.translator);
  host.translator.trim(0, 0);
  EXPECT_EQ(bytesKeptBy(host), 0);
  draw.registers = sound;
  EXPECT_EQ(spirvOf(*host.lookUp().stages[1]->shader), generated);
}

TEST(Trimming, WaitsForTheKeptFramesAndForEachContextsNextLookup) {
  const SampleDispatch dispatch;
  Host host(dispatch);
  host.translator.trim(noBudget, 0);
  const gcnspv_shader* shader = host.shader();
  const Words spirv = spirvOf(*shader);
  const u64 whole = bytesKeptBy(host);
  for (u32 frame = 0; frame < 3; ++frame) {
    host.translator.trim(0, 3);
    EXPECT_EQ(bytesKeptBy(host), whole);
  }
  host.translator.trim(0, 3);
  EXPECT_LT(bytesKeptBy(host), whole);
  EXPECT_GT(bytesKeptBy(host), 4 * spirv.size());
  EXPECT_EQ(spirvOf(*shader), spirv);

  host.lookUp();
  host.translator.trim(noBudget, 0);
  EXPECT_EQ(bytesKeptBy(host), whole);
  EXPECT_EQ(gcnspv_trim(nullptr, 0, 0, nullptr), GCNSPV_ERROR_BAD_INPUT);
}

TEST(Trimming, GoesOnBesideLookupsReplacementsAndInvalidations) {
  BindlessDispatch guest(8, "s_and_b32 s8, s8, 3");
  std::vector<gcn::Registers> jobs;
  std::vector<Words> expected;
  for (u32 used = 0; used < 6; ++used) {
    point(guest, Stage::Compute, 4, guest.table = guest.place(Bytes(256)));
    for (u32 slot = 0; slot < 3; ++slot) {
      guest.setSlot(slot, (used >> slot & 1) != 0);
    }
    jobs.push_back(guest.registers);
    errorOf([&, &spirv = expected.emplace_back()] { spirv = spirvOf(*Host(guest).shader()); });
  }
  Host host(guest);
  const gcnspv_hash key = host.shader()->key;
  std::atomic<u32> running = 3;
  const auto draw = [&](u32 thread) {
    api::Context own(host.translator);
    for (u32 step = 0; step < 300; ++step) {
      const u32 job = (step / 8 + step % 2 * thread) % jobs.size();
      loadRegisters(own, jobs[job]);
      Words found;
      errorOf([&] {
        const gcnspv_work& work = own.lookup(GCNSPV_LOOKUP_DISPATCH);
        std::this_thread::yield();
        found = spirvOf(*work.stages[0]->shader);
      });
      EXPECT_EQ(found, expected[job]);
    }
    --running;
  };
  std::array threads = {std::thread(draw, 0), std::thread(draw, 1), std::thread(draw, 2)};
  for (u32 turn = 0; running != 0; ++turn) {
    host.translator.trim(0, turn % 4);
    host.translator.replaceShader(key, turn % 2 == 0 ? expected.back() : Words());
    host.translator.invalidate(0, turn % 8 == 0 ? ~u64{0} : 0);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  std::ranges::for_each(threads, &std::thread::join);
  host.context = api::Context(host.translator);
  host.translator.trim(0, 0);
  EXPECT_EQ(bytesKeptBy(host), 0);
}

class TrimmedPipelines : public VulkanHost {
protected:
  void trim(u64 budget, u32 keptFrames) {
    api::checked(gcnspv_trim, cache->translator(), budget, keptFrames);
  }
  void trimAll() {
    context.emplace(cache->translator());
    trim(0, 0);
  }
};

TEST_F(TrimmedPipelines, AreCompiledAgainFromShadersOfTheFile) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  SampleDispatch dispatch;
  start(dispatch);
  using enum gcn::DataFormat;
  for (u32 round = 1; round <= 2; ++round) {
    for (const gcn::DataFormat format : {F32, F8}) {
      dispatch.setFormat(format);
      EXPECT_EQ(failureOf(dispatch), "");
    }
    trimAll();
    EXPECT_EQ(count(GCNSPV_COUNT_BYTES), 0);
    EXPECT_EQ(driver.compilations, 2 * round);
  }
  EXPECT_EQ(count(GCNSPV_COUNT_LOADED), 2);

  // One variant goes, and the other stays.
  request(dispatch);
  trim(0, 1);
  dispatch.setFormat(F32);
  EXPECT_EQ(failureOf(dispatch), "");
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
  EXPECT_TRUE(cache->save());
  stop();
}

TEST_F(TrimmedPipelines, KeepTheirShadersWhileWorkersHaveThem) {
  SampleDispatch dispatch;
  start(dispatch);
  {
    const std::lock_guard workersWait(driver.gate);
    for (u32 addend = 100; addend < 104; ++addend) {
      setAddend(dispatch, addend);
      EXPECT_EQ(request(dispatch, GCNSPV_VK_NEVER_WAIT).pipeline, nullptr);
      trimAll();
    }
  }
  cache->save();
  EXPECT_EQ(driver.compilations, 8);
  EXPECT_EQ(failureOf(dispatch, GCNSPV_VK_NEVER_WAIT), "");
  EXPECT_EQ(driver.compilations, 8);
  trimAll();
  EXPECT_EQ(count(GCNSPV_COUNT_BYTES), 0);
}

TEST_F(TrimmedPipelines, LastForThreadsThatRequestAndWarmUpMeanwhile) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  SampleDispatch dispatch;
  std::vector<gcn::Registers> jobs;
  for (const gcn::DataFormat format : {gcn::DataFormat::F32, gcn::DataFormat::F8}) {
    dispatch.setFormat(format);
    jobs.push_back(dispatch.registers);
  }
  start(dispatch);
  std::atomic<u32> running = 2;
  const auto draw = [&](u32 thread) {
    api::Context own(cache->translator());
    for (u32 step = 0; step < 40; ++step) {
      loadRegisters(own, jobs[(step / 3 + thread) % jobs.size()]);
      const auto ready = cache->request(own, nullptr, static_cast<gcnspv_vk_mode>(step % 3));
      if (step % 16 == thread) {
        cache->warmUp();
      }
      EXPECT_TRUE(ready.pipeline != nullptr ? ready.pipeline->set_layouts[0] != VK_NULL_HANDLE
                                            : step % 3 == GCNSPV_VK_NEVER_WAIT);
    }
    --running;
  };
  std::array threads = {std::thread(draw, 0), std::thread(draw, 1)};
  while (running != 0) {
    trim(0, 0);
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  std::ranges::for_each(threads, &std::thread::join);
  EXPECT_EQ(failureOf(dispatch), "");
  stop();
}

} // namespace
} // namespace gcnspv::test
