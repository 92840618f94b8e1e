#include "emulator-hooks/store/maintenance.hpp"
#include "tests/store/fixture.hpp"

#include <filesystem>

namespace gcnspv::store {
namespace {

class SizeLimit : public CacheFileTest {
protected:
  static constexpr u64 limit = 1 << 20;
  static constexpr Hash us = {1, 0};
  static constexpr Hash them = {2, 0};

  StoreOptions limited() {
    StoreOptions small = options();
    small.sizeLimit = limit;
    small.owners = {us};
    return small;
  }
};

TEST_F(SizeLimit, HoldsAndKeepsTheNewest) {
  Store store(limited());
  for (u64 number = 0; number < 4000; number += 100) {
    putSamples(store, Kind::Input, number, number + 100);
    ASSERT_TRUE(store.flush());
    EXPECT_LE(std::filesystem::file_size(path), limit);
    EXPECT_LE(std::filesystem::file_size(path + "-wal"), limit / 16);
  }
  const u64 kept = store.ids(Kind::Input).size();
  EXPECT_GT(kept, 700);
  EXPECT_EQ(countSamples(store, Kind::Input, 4000 - kept, 4000), kept);
}

TEST_F(SizeLimit, TakesWhatOthersOwnAndThenWhatCanBeRebuilt) {
  Store store(limited());
  putSamples(store, Kind::Input, 0, 100);
  putSamples(store, Kind::Recipe, 0, 100);
  putSamples(store, Kind::Translation, 0, 100, us);
  putSamples(store, Kind::Translation, 100, 1500, them);
  ASSERT_TRUE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Translation, 0, 100, us), 100);
  putSamples(store, Kind::Translation, 2000, 3500, us);
  ASSERT_TRUE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Translation, 0, 1500), 0);
  EXPECT_EQ(countSamples(store, Kind::Translation, 3200, 3500, us), 300);
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 100), 100);
  EXPECT_EQ(countSamples(store, Kind::Recipe, 0, 100), 100);
}

TEST_F(SizeLimit, ALowerOneShrinksTheFile) {
  fill("cache", 0, 4000);
  ASSERT_GT(std::filesystem::file_size(path), 3 * limit);
  Store(limited()).put(Kind::Input, sample(4000));
  EXPECT_LE(std::filesystem::file_size(path), limit);
  EXPECT_TRUE(orThrow(verifyCache(path)).isSound());
}

TEST_F(SizeLimit, AHugeRecordDoesNotPushOutTheRest) {
  Store store(limited());
  putSamples(store, Kind::Input, 0, 10);
  store.put(Kind::Input, sample(10, limit / 4));
  EXPECT_FALSE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 11), 10);
  EXPECT_EQ(noticesOf("too large"), 1);
}

} // namespace
} // namespace gcnspv::store
