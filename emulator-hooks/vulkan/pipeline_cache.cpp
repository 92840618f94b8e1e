#include "emulator-hooks/vulkan/pipeline_cache.hpp"

namespace gcnspv::vulkan {
namespace {

/// A guess, as Vulkan does not say: a GPU's driver keeps machine code, and one for CPUs keeps its
/// IR too. Lavapipe takes about 60 bytes for each byte of SPIR-V before it has drawn anything.
u64 footprintOf(const PipelineRecipe& recipe, const Capabilities& device) {
  const u64 growth =
      device.properties.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 80 : 8;
  u64 bytes = 16 << 10;
  for (const PipelineRecipe::Stage& stage : recipe.stages) {
    bytes += growth * stage.spirv.size_bytes();
  }
  return bytes;
}

} // namespace

PipelineCache::PipelineCache(const Device& device, u32 workerCount,
                             std::function<std::vector<std::byte>()> loadDriverData,
                             lookup::Budget* budget)
    : device_(device), workerCount_(workerCount), loadDriverData_(std::move(loadDriverData)),
      budget_(budget) {}

PipelineCache::Entry& PipelineCache::entryFor(const Hash& key) {
  Entry* entry = entries_.find(key);
  if (entry == nullptr) {
    const auto made = std::make_shared<Entry>();
    made->key = key;
    entry = &entries_.insert(made);
  }
  charge(*entry, entry->bytes() == 0 ? 2 * sizeof(Entry) : 0);
  return *entry;
}

/// It counts as a use.
void PipelineCache::charge(Entry& entry, u64 bytes) {
  if (budget_ != nullptr) {
    entry.charge(*budget_, bytes);
    entry.touch(budget_->frame);
  }
}

PipelineCache::State PipelineCache::stateAfter(const Error& error) {
  // Memory may be free again by the next request.
  return error.code == ErrorCode::Device || error.code == ErrorCode::Limit ? State::Failed
                                                                           : State::Refused;
}

void PipelineCache::throwIfFailed(Entry& entry) {
  if (entry.state == State::Failed) {
    entry.state = State::Unasked;
    throw Failure(*std::exchange(entry.error, nullptr));
  }
  if (entry.state == State::Refused) {
    throw Failure(*entry.error);
  }
}

const PipelineCache::Compiled& PipelineCache::get(const Hash& key, const Order& order) {
  Lock lock(mutex_);
  Entry& entry = entryFor(key);
  changed_.wait(lock, [&] { return entry.state != State::Compiling; });
  if (entry.state == State::Unasked || entry.state == State::Queued) {
    entry.order.reset();
    compile(entry, order, lock);
  }
  throwIfFailed(entry);
  return entry;
}

void PipelineCache::schedule(const Hash& key, Order order, bool isAwaited) {
  const Lock lock(mutex_);
  Entry& entry = entryFor(key);
  throwIfFailed(entry);
  if (entry.state != State::Unasked) {
    return;
  }
  hireWorker();
  entry.isAwaited = isAwaited;
  entry.order = std::make_unique<Order>(std::move(order));
  queue_.insert(isAwaited ? queue_.begin() : queue_.end(), &entry);
  entry.state = State::Queued;
  changed_.notify_all();
}

bool PipelineCache::post(std::function<void()> task) {
  constexpr std::size_t mostTasks = 1 << 14;
  const Lock lock(mutex_);
  if (tasks_.size() == mostTasks) {
    return false;
  }
  hireWorker();
  tasks_.push_back(std::move(task));
  changed_.notify_all();
  return true;
}

void PipelineCache::hireWorker() {
  if (workers_.size() < workerCount_ && !stopping_) {
    workers_.emplace_back([this] { work(); });
  }
}

bool PipelineCache::isTakenUp() {
  const Lock lock(mutex_);
  return busyWorkers_ < workerCount_ || workersOnAwaited_ != 0;
}

void PipelineCache::refuse(const Hash& key, const Error& error) {
  const Lock lock(mutex_);
  if (Entry& entry = entryFor(key);
      entry.state == State::Unasked && stateAfter(error) == State::Refused) {
    entry.error = std::make_unique<Error>(error);
    entry.state = State::Refused;
  }
}

void PipelineCache::compile(Entry& entry, const Order& order, Lock& lock) {
  auto error = std::make_unique<Error>();
  entry.state = State::Compiling;
  ++compiling_;
  lock.unlock();
  Result<Pipeline> compiled =
      guarded([&] { return compilePipeline(device_, order.recipe, driverCache()); });
  if (compiled && order.whenCompiled) {
    std::ignore = guarded(order.whenCompiled);
  }
  lock.lock();
  if (compiled) {
    static_cast<Pipeline&>(entry) = std::move(*compiled);
    charge(entry, footprintOf(order.recipe, device_.capabilities()));
    compiledCount_ += u64{order.recipe.state.part == PipelineRecipe::Part::Whole};
    ++compiledWithParts_;
  } else {
    *error = std::move(compiled.error());
    entry.error = std::move(error);
  }
  entry.state = compiled ? State::Ready : stateAfter(*entry.error);
  --compiling_;
  changed_.notify_all();
}

VkPipelineCache PipelineCache::driverCache() {
  const std::lock_guard lock(driverCacheMutex_);
  if (*driverCache_ == VK_NULL_HANDLE) {
    // Once only, so that data which the driver refuses costs no more than itself.
    const auto load = std::exchange(loadDriverData_, {});
    const std::vector<std::byte> data = load ? load() : std::vector<std::byte>();
    const auto create = [&](std::size_t bytes) {
      driverCache_ =
          device_.create(device_.vk().vkCreatePipelineCache, device_.vk().vkDestroyPipelineCache,
                         {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                          .initialDataSize = bytes,
                          .pInitialData = data.data()},
                         "create a pipeline cache");
    };
    if (!guarded([&] { create(data.size()); })) {
      create(0);
    }
  }
  return *driverCache_;
}

void PipelineCache::work() {
  Lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !queue_.empty() || !tasks_.empty(); });
    if (stopping_) {
      return;
    }
    ++busyWorkers_;
    if (!tasks_.empty() && (queue_.empty() || !queue_.front()->isAwaited)) {
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      std::ignore = guarded(task);
      lock.lock();
    } else {
      Entry& entry = *queue_.front();
      queue_.pop_front();
      if (entry.state == State::Queued) {
        const std::unique_ptr<Order> order = std::move(entry.order);
        const u32 isAwaited = entry.isAwaited ? 1 : 0;
        workersOnAwaited_ += isAwaited;
        if (!guarded([&] { compile(entry, *order, lock); })) {
          entry.state = State::Unasked;
        }
        workersOnAwaited_ -= isAwaited;
      }
    }
    --busyWorkers_;
    changed_.notify_all();
  }
}

void PipelineCache::waitForWorkers() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] {
    return stopping_ || (queue_.empty() && tasks_.empty() && compiling_ + busyWorkers_ == 0);
  });
}

void PipelineCache::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : std::exchange(workers_, {})) {
    worker.join();
  }
}

void PipelineCache::weigh(lookup::Census& census) {
  const Lock lock(mutex_);
  for (const std::shared_ptr<Entry>& entry : entries_.nodes()) {
    census[entry->lastUsed()] += entry->bytes();
  }
}

void PipelineCache::evict(u64 upToFrame, lookup::Garbage& garbage) {
  const Lock lock(mutex_);
  // A request that waits compiles what is queued, and leaves it in the queue.
  std::erase_if(queue_, [](const Entry* entry) { return entry->state != State::Queued; });
  changed_.notify_all();
  entries_.removeIf(
      [&](const std::shared_ptr<Entry>& entry) {
        const bool goes = entry->lastUsed() <= upToFrame && entry->state != State::Queued &&
                          entry->state != State::Compiling;
        garbage.addHandedOut(goes ? entry : nullptr);
        return goes;
      },
      garbage);
}

std::vector<std::byte> PipelineCache::driverData() const {
  std::vector<std::byte> data;
  if (compiledWithParts_ != 0) {
    const auto read = device_.vk().vkGetPipelineCacheData;
    std::size_t size = 0;
    check(read(device_.handle(), *driverCache_, &size, nullptr), "measure its pipeline cache");
    data.resize(size);
    // If it has grown since, the driver gives a valid part of it.
    const VkResult result = read(device_.handle(), *driverCache_, &size, data.data());
    data.resize(result == VK_SUCCESS || result == VK_INCOMPLETE ? size : 0);
  }
  return data;
}

} // namespace gcnspv::vulkan
