#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

#include <latch>
#include <set>
#include <thread>

namespace gcnspv::test {
namespace {

using Pipelines = VulkanHost;

bool isGeneric(const api::Cache::Ready& ready) {
  return (ready.work->stages[0]->shader->flags & GCNSPV_SHADER_GENERIC) != 0;
}

TEST_F(Pipelines, AreCompiledOnceForEachStateAndThenFoundWithoutAllocating) {
  SampleDraw draw;
  draw.expect = {{draw.target, runOnDevice(draw).bytesAt(draw.target, 1024)}};
  start(draw);
  EXPECT_EQ(failureOf(draw), "");
  auto state = api::sized<gcnspv_vk_graphics_state>();
  state.color_formats[0] = VK_FORMAT_R8G8B8A8_UNORM;
  const gcnspv_vk_pipeline* other = cache->request(*context, &state).pipeline;
  EXPECT_NE(other, request(draw).pipeline);

  const u64 allocationsBefore = allocationCount();
  EXPECT_EQ(cache->request(*context, &state).pipeline, other);
  EXPECT_EQ(allocationCount(), allocationsBefore);
  EXPECT_EQ(cache->countPipelines(), 2);
}

TEST_F(Pipelines, TheGenericVariantStandsInWithTheRightAnswer) {
  SampleDispatch dispatch;
  start(dispatch);
  using enum gcn::DataFormat;
  dispatch.setFormat(F32);
  EXPECT_FALSE(isGeneric(request(dispatch, GCNSPV_VK_STAND_IN)));
  cache->save();
  EXPECT_EQ(driver.compilations, 2);
  {
    const std::lock_guard workersWait(driver.gate);
    for (const gcn::DataFormat format : {F16, F8}) {
      dispatch.setFormat(format);
      EXPECT_EQ(failureOf(dispatch, GCNSPV_VK_STAND_IN), "");
      EXPECT_TRUE(isGeneric(request(dispatch, GCNSPV_VK_NEVER_WAIT)));
    }
    EXPECT_EQ(driver.compilations, 2);
  }
  cache->save();
  EXPECT_FALSE(isGeneric(request(dispatch, GCNSPV_VK_STAND_IN)));
  EXPECT_EQ(failureOf(dispatch, GCNSPV_VK_STAND_IN), "");
  EXPECT_EQ(driver.compilations, 4);
}

TEST_F(Pipelines, AreNotReadyOnlyForAHostThatAsksAndAWaitPassesTheQueue) {
  const SampleDispatch first(1);
  const SampleDispatch second(2);
  info.worker_count = 1;
  start(first);
  const std::lock_guard workersWait(driver.gate);
  EXPECT_EQ(request(first, GCNSPV_VK_NEVER_WAIT).pipeline, nullptr);
  // A worker that took the second would hold it at the gate.
  driver.arrivals.wait(0);
  EXPECT_EQ(request(second, GCNSPV_VK_NEVER_WAIT).pipeline, nullptr);
  EXPECT_EQ(failureOf(second), "");
}

TEST_F(Pipelines, AFailureOfTheDriverIsReportedAndTriedAgain) {
  const SampleDispatch dispatch;
  start(dispatch);
  driver.compileResult = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  expectError([&] { request(dispatch); }, GCNSPV_ERROR_DEVICE, "out of device memory");
  driver.compileResult = VK_SUCCESS;
  EXPECT_EQ(failureOf(dispatch), "");
}

TEST_F(Pipelines, StateThatMakesNoSenseNeverReachesTheDriver) {
  const SampleDraw draw;
  start(draw);
  request(draw);
  auto state = api::sized<gcnspv_vk_graphics_state>();
  const auto ask = [&] { cache->request(*context, &state); };
  state.cull_mode = 9;
  expectError(ask, GCNSPV_ERROR_BAD_INPUT, "cull_mode is 9");
  state.cull_mode = 0;
  state.color_formats[2] = VK_FORMAT_D32_SFLOAT;
  expectError(ask, GCNSPV_ERROR_UNSUPPORTED, "VkFormat 126");

  layouts = {{GCNSPV_STAGE_PIXEL, 0, 1, 64, 64}};
  start(draw);
  expectError([&] { request(draw); }, GCNSPV_ERROR_BAD_INPUT, "two stages take binding");
  layouts = {{GCNSPV_STAGE_VERTEX, 0, 0, 60, 64}};
  device.flags = 0; // Each storage buffer then gives its stage a parameter.
  start(draw);
  expectError([&] { request(draw); }, GCNSPV_ERROR_BAD_INPUT, "byte 64 of the push constants");

  Host stranger(draw);
  expectError([&] { cache->request(stranger.context, &state); }, GCNSPV_ERROR_BAD_INPUT,
              "another translator");
}

TEST_F(Pipelines, CanBeMadeForDynamicRenderingAndPushDescriptors) {
  const SampleDraw draw;
  info.flags = GCNSPV_VK_DYNAMIC_RENDERING | GCNSPV_VK_PUSH_DESCRIPTORS;
  start(draw);
  expectError([&] { request(draw); }, GCNSPV_ERROR_BAD_INPUT, "share one set");
  layouts = {{GCNSPV_STAGE_PIXEL, 0, 100, 64, 64}};
  start(draw);
  const gcnspv_vk_pipeline& pipeline = *request(draw).pipeline;
  EXPECT_EQ(pipeline.render_pass, VK_NULL_HANDLE);
  EXPECT_EQ(pipeline.set_layout_count, 1);
}

TEST_F(Pipelines, UseOnlyWhatTheHostEnabled) {
  VkPhysicalDeviceVulkan12Features promoted = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = 1};
  VkPhysicalDeviceFeatures core = {.shaderInt64 = 1};
  const VkDeviceCreateInfo made = {.pNext = &promoted, .pEnabledFeatures = &core};
  device.create_info = &made;
  auto profile = api::sized<gcnspv_profile>();
  const auto describe = [&] { api::checked(gcnspv_vk_describe_device, &device, &profile); };
  expectError(describe, GCNSPV_ERROR_MISSING_FEATURE, "robustBufferAccess");
  core.robustBufferAccess = VK_TRUE;
  device.flags = 8;
  expectError(describe, GCNSPV_ERROR_UNSUPPORTED, "the device's flags 0x8");
  device.flags = 0;
  describe();
  EXPECT_EQ(profile.features & (2 * GCNSPV_FEATURE_ATTRIBUTE_DIVISOR - 1),
            GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_BUFFER_DEVICE_ADDRESS);

  SampleDraw draw;
  draw.draw->topology = Topology::RectList;
  draw.draw->describeIn(draw.registers);
  start(draw);
  expectError([&] { request(draw); }, GCNSPV_ERROR_MISSING_FEATURE, "geometryShader");
}

TEST_F(Pipelines, CountOnlyOnWhatTheHostPromises) {
  const auto countsOn = [&](u64 feature) {
    auto profile = api::sized<gcnspv_profile>();
    api::checked(gcnspv_vk_describe_device, &device, &profile);
    return (profile.features & feature) != 0;
  };
  device.flags = 0;
  EXPECT_FALSE(countsOn(GCNSPV_FEATURE_NULL_DESCRIPTOR | GCNSPV_FEATURE_UNIFORM_BUFFERS |
                        GCNSPV_FEATURE_ROBUST_VERTEX_INPUT));
  device.flags = GCNSPV_VK_BINDS_UNIFORM_BUFFERS;
  EXPECT_TRUE(countsOn(GCNSPV_FEATURE_UNIFORM_BUFFERS));
  device.flags = GCNSPV_VK_BINDS_NULL_DESCRIPTORS;
  EXPECT_EQ(countsOn(GCNSPV_FEATURE_NULL_DESCRIPTOR),
            vulkan::Features(*device.create_info).robustness.nullDescriptor != 0);
}

using Threads = VulkanHost;

TEST_F(Threads, EightShareOneCacheAndItsFile) {
  constexpr u32 threadCount = 8;
  constexpr u32 programCount = 4;
  constexpr std::array formats = {gcn::DataFormat::F32, gcn::DataFormat::F8};
  SampleDispatch guest;
  std::vector<gcn::Registers> jobs;
  for (u32 program = 0; program < programCount; ++program) {
    guest.registers.program(Stage::Compute).pgmLo =
        static_cast<u32>(guest.place(SampleDispatch(program).memory.regions()[0].bytes) >> 8);
    for (const gcn::DataFormat format : formats) {
      guest.setFormat(format);
      jobs.push_back(guest.registers);
    }
  }
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  for (const u64 expectedTranslations : {jobs.size() + programCount, std::size_t{0}}) {
    start(guest);
    driver.compilations = 0;
    std::array<std::set<std::pair<u32, const void*>>, threadCount> found;
    std::latch together(threadCount);
    const auto draw = [&](u32 thread) {
      api::Context own(cache->translator());
      together.arrive_and_wait();
      for (u32 step = 0; step < 200; ++step) {
        const u32 job = (step / 3 + thread / 2) % jobs.size();
        loadRegisters(own, jobs[job]);
        own.lookup(GCNSPV_LOOKUP_GENERIC);
        const auto ready = cache->request(own, nullptr, static_cast<gcnspv_vk_mode>(2 - step % 3));
        if (ready.pipeline != nullptr && !isGeneric(ready)) {
          found[thread].emplace(job, ready.pipeline);
        }
        if (step % 16 == thread) {
          gcnspv_invalidate(cache->translator(), 0, ~u64{0});
        } else if (step == 2 * thread + 1) {
          thread % 2 == 0 ? cache->warmUp() : static_cast<void>(cache->save());
        }
      }
    };
    {
      std::vector<std::jthread> threads;
      threads.reserve(threadCount);
      for (u32 thread = 0; thread < threadCount; ++thread) {
        threads.emplace_back(draw, thread);
      }
    }
    EXPECT_TRUE(cache->save());
    EXPECT_EQ(found[0].size(), jobs.size());
    EXPECT_EQ(std::ranges::count(found, found[0]), threadCount);
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), expectedTranslations);
    EXPECT_EQ(driver.compilations, cache->countPipelines());
    EXPECT_LE(driver.compilations, jobs.size() + programCount);
  }
  EXPECT_EQ(notices, std::vector<std::string>());
}

} // namespace
} // namespace gcnspv::test
