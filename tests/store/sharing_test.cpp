#include "emulator-hooks/store/maintenance.hpp"
#include "emulator-hooks/store/sqlite.hpp"
#include "tests/store/fixture.hpp"

#include <sqlite3.h>
#include <sys/prctl.h>

#include <filesystem>
#include <thread>

namespace gcnspv::store {
namespace {

class Sharing : public CacheFileTest {
protected:
  /// Starts three processes at once, and expects the file to have the records of each.
  void writeTogether(const std::string& name) {
    const auto start = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
    const auto writer = [&](u64 first) {
      return Child([&] {
        std::this_thread::sleep_until(start);
        Store store(options(name));
        for (u64 number = first; number < first + 20; number += 4) {
          putSamples(store, Kind::Input, number, number + 4);
          EXPECT_TRUE(store.flush());
          countSamples(store, Kind::Input, 0, 60);
        }
      });
    };
    for (const Child& child : {writer(0), writer(20), writer(40)}) {
      EXPECT_TRUE(child.succeeds()) << name;
    }
    Store store(options(name));
    EXPECT_EQ(countSamples(store, Kind::Input, 0, 60), 60) << name;
  }
};

TEST_F(Sharing, ProcessesMakeAndFillOneFile) {
  for (int round = 0; round < 25; ++round) {
    writeTogether(std::to_string(round) + "/cache");
  }
  EXPECT_EQ(noticesOf(""), 0);
}

TEST_F(Sharing, ProcessesSetOneFileAsideOnce) {
  for (int round = 0; round < 25; ++round) {
    const std::string name = std::to_string(round) + "/cache";
    folder.write(name, "not a database");
    writeTogether(name);
    EXPECT_EQ(folder.read(name + ".damaged-1").substr(0, 20), "not a database");
    EXPECT_FALSE(std::filesystem::exists(folder.path(name + ".damaged-2")));
  }
}

TEST_F(Sharing, AnotherWriterHoldsUpNeitherReadsNorPuts) {
  fill("cache", 0, 4);
  sqlite3* other = nullptr;
  ASSERT_EQ(sqlite3_open(path.c_str(), &other), SQLITE_OK);
  ASSERT_EQ(sqlite3_exec(other, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_OK);
  StoreOptions shortQueue = options();
  shortQueue.queueLimit = 10000;
  shortQueue.sizeLimit = 1 << 20;
  Store store(shortQueue);
  putSamples(store, Kind::Input, 4, 200);
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 200), 4);
  EXPECT_EQ(noticesOf("does not keep up"), 1);
  sqlite3_close(other);
  EXPECT_FALSE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 10), 10);
  EXPECT_LT(store.ids(Kind::Input).size(), 30);
}

TEST_F(Sharing, AWaitForALockEndsByTheClockWhereSleepsRunLong) {
  fill("cache", 0, 4);
  const Child child([&] {
    using namespace std::chrono_literals;
    Database reader(path, Database::Mode::Existing);
    Database claimer(path, Database::Mode::Existing);
    reader.pin();
    ASSERT_EQ(prctl(PR_SET_TIMERSLACK, 15'000'000L), 0); // As on Windows.
    const auto start = std::chrono::steady_clock::now();
    claimer.claim();
    const auto waited = std::chrono::steady_clock::now() - start;
    EXPECT_GE(waited, 500ms);
    EXPECT_LT(waited, 1500ms);
  });
  EXPECT_TRUE(child.succeeds());
}

TEST_F(Sharing, AFileDeletedInUseIsMadeAgain) {
  Store store(options());
  putSamples(store, Kind::Input, 0, 4);
  EXPECT_TRUE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 8), 4);
  std::filesystem::remove(path);
  const std::string other = fill("other", 20, 24);
  EXPECT_EQ(test::runProgram({GCNSPV_PROGRAM, "cache", "merge", other, "-o", path}).status, 0);
  EXPECT_EQ(countSamples(store, Kind::Input, 20, 24), 4);
  putSamples(store, Kind::Input, 4, 8);
  EXPECT_TRUE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 8), 4);
  EXPECT_TRUE(orThrow(verifyCache(path)).isSound());
}

} // namespace
} // namespace gcnspv::store
