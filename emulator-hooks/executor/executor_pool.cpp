#include "emulator-hooks/executor/executor_pool.hpp"

namespace gcnspv::vulkan {

Result<std::unique_ptr<Executor>> ExecutorPool::take() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) {
    return Executor::open(options_);
  }
  std::unique_ptr<Executor> executor = std::move(idle_.back());
  idle_.pop_back();
  return executor;
}

template <typename Work>
auto ExecutorPool::withExecutor(Work work) {
  return take().and_then([&](std::unique_ptr<Executor> executor) {
    auto result = work(*executor);
    if (executor->isUsable()) {
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(executor));
    }
    return result;
  });
}

Result<RegionMemory> ExecutorPool::run(const Case& testCase) {
  return withExecutor([&](Executor& executor) { return executor.runWithFlags(testCase, flags_); });
}

Result<RegionMemory> ExecutorPool::run(const Case& testCase,
                                       std::span<const PreparedStage> stages) {
  return withExecutor([&](Executor& executor) { return executor.run(testCase, stages); });
}

Result<std::string> ExecutorPool::deviceName() {
  return withExecutor(
      [](Executor& executor) { return Result<std::string>(executor.deviceName()); });
}

} // namespace gcnspv::vulkan
