#include "emulator-hooks/store/maintenance.hpp"
#include "tests/store/fixture.hpp"

#include <sys/mman.h>

#include <atomic>
#include <random>
#include <thread>

namespace gcnspv::store {
namespace {

using Kills = CacheFileTest;

TEST_F(Kills, LoseNoFlushedRecord) {
  std::seed_seq seed{6};
  std::mt19937 random(seed);
  void* shared = mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(shared, MAP_FAILED);
  auto& flushed = *new (shared) std::atomic<u64>(0);
  u64 total = 0;
  for (u32 round = 0; round < 200; ++round) {
    SCOPED_TRACE(round);
    // A new file now and then, so that some kills hit its making.
    const bool isNew = round % 10 == 0;
    const StoreOptions file = options(std::to_string(round / 10));
    const u64 before = flushed = isNew ? 0 : flushed.load();
    const Child child([&] {
      while (true) {
        Store store(file);
        for (int batch = 0; batch < 8; ++batch) {
          putSamples(store, Kind::Input, flushed, flushed + 5);
          ASSERT_TRUE(store.flush());
          flushed += 5;
        }
      }
    });
    // However slow the machine, half of the kills come after a flush.
    for (int wait = 0; round % 2 == 1 && flushed == before && wait < 50000; ++wait) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (isNew ? 4000 : 12000)));
    ASSERT_TRUE(child.kill());
    total += flushed - before;
    if (round % 3 == 0 && round % 10 != 9) {
      continue; // The next child has to recover the file.
    }
    Store store(file);
    ASSERT_EQ(countSamples(store, Kind::Input, 0, flushed), flushed);
    countSamples(store, Kind::Input, flushed, flushed + 5);
    ASSERT_TRUE(orThrow(verifyCache(file.path)).isSound());
  }
  EXPECT_GE(total, 500);
  EXPECT_EQ(noticesOf(""), 0);
  munmap(shared, 8);
}

} // namespace
} // namespace gcnspv::store
