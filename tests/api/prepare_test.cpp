#include "tests/api/vulkan_host.hpp"

#include <thread>

namespace gcnspv::test {
namespace {

using Preparing = VulkanHost;

TEST_F(Preparing, ReturnsAtOnceAndLeavesTheRequestNothingToDo) {
  const SampleDispatch dispatch;
  start(dispatch);
  {
    const std::lock_guard workersWait(driver.gate);
    prepare(dispatch, dispatch.registers);
    EXPECT_EQ(cache->countPipelines(), 0);
  }
  cache->save();
  EXPECT_EQ(failureOf(dispatch, GCNSPV_VK_NEVER_WAIT), "");
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 1);
  EXPECT_EQ(driver.compilations, 1);
}

TEST_F(Preparing, DoesNotCountOnTheHostToWatchTheCode) {
  SampleDispatch dispatch(1);
  start(dispatch);
  prepare(dispatch, dispatch.registers);
  cache->save();
  dispatch = SampleDispatch(2);
  EXPECT_EQ(failureOf(dispatch), "");
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
}

TEST_F(Preparing, LeavesFailuresToTheRequest) {
  const SampleDispatch dispatch;
  start(dispatch);
  prepare(dispatch, {});
  driver.compileResult = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  prepare(dispatch, dispatch.registers);
  cache->save();
  driver.compileResult = VK_SUCCESS;
  EXPECT_EQ(failureOf(dispatch), "");
}

TEST_F(Preparing, RefusesBadArguments) {
  start(SampleDispatch());
  auto state = api::sized<gcnspv_vk_graphics_state>();
  state.samples = 3;
  EXPECT_THROW(cache->prepare(*context, &state), Exception);
  EXPECT_EQ(gcnspv_vk_prepare(nullptr, context->get(), nullptr, nullptr), GCNSPV_ERROR_BAD_INPUT);
  EXPECT_EQ(gcnspv_vk_prepare(cache->get(), nullptr, nullptr, nullptr), GCNSPV_ERROR_BAD_INPUT);
}

TEST_F(Preparing, QueuesOnlySoMuchAndEndsWithItsCache) {
  const SampleDispatch dispatch;
  info.worker_count = 1;
  start(dispatch);
  {
    const std::lock_guard workersWait(driver.gate);
    prepare(dispatch, dispatch.registers);
    u32 queued = 0;
    while (queued < 100'000 &&
           gcnspv_vk_prepare(cache->get(), context->get(), nullptr, nullptr) == GCNSPV_SUCCESS) {
      ++queued;
    }
    EXPECT_LE(queued, 1U << 14);
  }
  stop();
}

TEST_F(Preparing, KeepsAWorkerThatAStandInIsThenNotTranslatedFor) {
  const SampleDispatch first(1);
  const SampleDispatch second(2);
  info.worker_count = 1;
  start(first);
  const std::lock_guard workersWait(driver.gate);
  prepare(first, first.registers);
  while (count(GCNSPV_COUNT_TRANSLATED) == 0) {
    std::this_thread::yield();
  }
  EXPECT_EQ(failureOf(second, GCNSPV_VK_STAND_IN), "");
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
}

} // namespace
} // namespace gcnspv::test
