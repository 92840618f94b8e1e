#include "emulator-hooks/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace gcnspv {

void forEachInParallel(std::size_t count, u32 jobs, const std::function<void(std::size_t)>& work,
                       const std::function<void(std::size_t)>& finish) {
  std::atomic<std::size_t> started = 0;
  std::mutex mutex;
  std::vector<bool> done(count);
  std::size_t finished = 0;
  const auto workUntilNoneIsLeft = [&] {
    for (std::size_t index = started++; index < count; index = started++) {
      work(index);
      const std::lock_guard lock(mutex);
      done[index] = true;
      while (finished < count && done[finished]) {
        finish(finished++);
      }
    }
  };
  const std::size_t threads = jobs != 0 ? jobs : std::thread::hardware_concurrency();
  // Each waits for its thread as it is destroyed. Not every libc++ has std::jthread.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(threads, count)) {
    others.push_back(std::async(std::launch::async, workUntilNoneIsLeft));
  }
  workUntilNoneIsLeft();
  for (std::future<void>& other : others) {
    other.get();
  }
}

u32 defaultDeviceJobs() {
  // At each compile, lavapipe 26 sets a global to its default width and then to this one.
  const char* const width = std::getenv("LP_NATIVE_VECTOR_WIDTH");
  if (width != nullptr && std::string_view(width) != "256") {
    return 1;
  }
  return std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
}

} // namespace gcnspv
