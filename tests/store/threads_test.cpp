#include "tests/store/fixture.hpp"

#include <thread>

namespace gcnspv::store {
namespace {

using Threads = CacheFileTest;

void onEightThreads(const std::function<void(u64)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (u64 thread = 0; thread < 8; ++thread) {
    threads.emplace_back(work, thread);
  }
}

TEST_F(Threads, EightReadAndWrite) {
  Store store(options());
  onEightThreads([&](u64 thread) {
    for (u64 number = thread * 100; number < thread * 100 + 100; number += 4) {
      putSamples(store, Kind::Input, number, number + 4);
      EXPECT_TRUE(store.flush());
      EXPECT_EQ(store.findGroup(Kind::Input, groupOf(number)).size(), 4);
      countSamples(store, Kind::Input, (number + 100) % 800, (number + 100) % 800 + 8);
    }
  });
  EXPECT_EQ(store.ids(Kind::Input).size(), 800);
  EXPECT_EQ(noticesOf(""), 0);
}

TEST_F(Threads, EightMeetTheSameDamage) {
  fill("cache", 0, 40);
  std::string bytes = folder.read("cache");
  folder.write("cache", bytes.replace(bytes.size() - 8192, 8192, 8192, '?'));
  Store store(options());
  onEightThreads([&](u64 thread) {
    countSamples(store, Kind::Input, 0, 40);
    store.flush();
    store.put(Kind::Recipe, sample(thread));
    EXPECT_TRUE(store.flush());
  });
  EXPECT_EQ(countSamples(store, Kind::Recipe, 0, 8), 8);
  EXPECT_EQ(noticesOf("a new cache is started"), 1);
}

} // namespace
} // namespace gcnspv::store
