#pragma once

#include "emulator-hooks/lookup/growing_table.hpp"
#include "emulator-hooks/vulkan/pipeline.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace gcnspv::vulkan {

/// Compiles each key once, however many threads ask for it; different keys compile in parallel.
/// A refusal is kept and thrown again, but a failure of the driver is thrown only once.
class PipelineCache final : public lookup::Trimmable {
public:
  /// A pipeline, or why there is none.
  struct Compiled : Pipeline, lookup::Resident, std::enable_shared_from_this<Compiled> {
    std::unique_ptr<Error> error;
  };

  struct Order {
    PipelineRecipe recipe;
    std::function<void()> whenCompiled; ///< Optional; it runs on the thread that compiled.
    std::vector<std::shared_ptr<const void>> ownersOfSpirv;
  };

  /// `loadDriverData` is called before the first compilation. Only a cache with a budget can be
  /// trimmed; what it gives then lasts as long as the caller's visit.
  explicit PipelineCache(const Device& device, u32 workerCount = 1,
                         std::function<std::vector<std::byte>()> loadDriverData = {},
                         lookup::Budget* budget = nullptr);
  ~PipelineCache() override { stop(); }
  PipelineCache(const PipelineCache&) = delete;
  PipelineCache& operator=(const PipelineCache&) = delete;

  /// One that is ready, or refused for good. It takes no lock.
  const Compiled* findSettled(const Hash& key) const {
    const Entry* entry = entries_.find(key);
    return entry != nullptr && entry->state >= State::Ready ? entry : nullptr;
  }

  /// Compiles it on this thread, unless another has begun to.
  const Compiled& get(const Hash& key, const Order& order);
  /// Has a worker compile it: before all that is queued, if a draw is waiting.
  void schedule(const Hash& key, Order order, bool isAwaited = false);
  /// Has a worker run it, once no draw is waiting. Its failures are dropped. False if too many
  /// wait.
  bool post(std::function<void()> task);
  /// Whether a worker has begun what a draw last waited for, or is free to.
  bool isTakenUp();
  /// For a pipeline of which not even a recipe could be made.
  void refuse(const Hash& key, const Error& error);
  void waitForWorkers();
  /// Drops what no worker has begun, and waits for the rest.
  void stop();

  /// What the driver has cached; empty if nothing was compiled.
  std::vector<std::byte> driverData() const;
  /// Of whole pipelines.
  u64 compiledCount() const { return compiledCount_; }
  /// With libraries and what is linked from them, which the driver caches too.
  u64 compiledWithParts() const { return compiledWithParts_; }

  void weigh(lookup::Census& census) override;
  /// It spares what is queued or being compiled.
  void evict(u64 upToFrame, lookup::Garbage& garbage) override;

private:
  enum class State : u8 { Unasked, Queued, Compiling, Failed, Ready, Refused };

  struct Entry : Compiled {
    Hash key;
    std::atomic<State> state = State::Unasked;
    std::unique_ptr<Order> order; ///< While it is queued.
    bool isAwaited = false;
  };

  using Lock = std::unique_lock<std::mutex>;

  Entry& entryFor(const Hash& key);
  void charge(Entry& entry, u64 bytes);
  static State stateAfter(const Error& error);
  static void throwIfFailed(Entry& entry);
  /// Lets go of the lock meanwhile.
  void compile(Entry& entry, const Order& order, Lock& lock);
  VkPipelineCache driverCache();
  void hireWorker();
  void work();

  const Device& device_;
  u32 workerCount_;
  std::function<std::vector<std::byte>()> loadDriverData_;
  lookup::Budget* budget_;
  std::mutex driverCacheMutex_;
  Owned<VkPipelineCache> driverCache_;
  std::atomic<u64> compiledCount_ = 0;
  std::atomic<u64> compiledWithParts_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  GrowingTable<Entry> entries_;
  std::deque<Entry*> queue_;
  std::deque<std::function<void()>> tasks_;
  u32 compiling_ = 0;
  u32 busyWorkers_ = 0;
  u32 workersOnAwaited_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

} // namespace gcnspv::vulkan
