#include "emulator-hooks/store/maintenance.hpp"
#include "tests/store/fixture.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace gcnspv::store {
namespace {

class Disk : public CacheFileTest {
protected:
  /// Root may write anywhere, so a child gives that up.
  void expectReadOnly(u64 records, mode_t fileMode, mode_t folderMode) {
    const std::vector<std::string> before = folder.list("");
    for (const std::string& name : before) {
      chmod(folder.path(name).c_str(), fileMode);
    }
    chmod(folder.path().c_str(), folderMode);
    const Child child([&] {
      ASSERT_TRUE(geteuid() != 0 || setuid(65534) == 0);
      Store store(options());
      for (u64 number = 100; number < 103; ++number) {
        store.put(Kind::Input, sample(number));
        EXPECT_FALSE(store.flush());
      }
      EXPECT_EQ(countSamples(store, Kind::Input, 0, 103), records);
      EXPECT_EQ(noticesOf("read-only"), 1);
      EXPECT_EQ(noticesOf(""), 1);
      EXPECT_EQ(verifyCache(path).value_or(Health{}).soundRecords, records);
    });
    EXPECT_TRUE(child.succeeds());
    chmod(folder.path().c_str(), 0755);
    EXPECT_EQ(folder.list(""), before);
  }

  /// Writes past this size fail, as on a full disk.
  static void limitFiles(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = std::min(bytes, limit.rlim_max);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  }
};

TEST_F(Disk, AReadOnlyCacheIsStillRead) {
  fill("cache", 0, 8);
  expectReadOnly(8, 0444, 0555);
  expectReadOnly(8, 0666, 0555);
  expectReadOnly(8, 0444, 0777);
}

TEST_F(Disk, SoIsItsLog) {
  const Child killed([&] {
    Store store(options());
    putSamples(store, Kind::Input, 0, 8);
    _exit(store.flush() ? 0 : 1);
  });
  ASSERT_TRUE(killed.succeeds());
  expectReadOnly(8, 0444, 0555);
}

TEST_F(Disk, AnEmptyReadOnlyFolderCostsOnlyTheCaching) {
  expectReadOnly(0, 0444, 0555);
}

TEST_F(Disk, ADamagedFileInAReadOnlyFolderStays) {
  folder.write("cache", "not a database");
  expectReadOnly(0, 0444, 0555);
}

TEST_F(Disk, AFullOneLosesNothingAndIsUsedAgainOnceItHasRoom) {
  for (const rlim_t room : {0, 10'000, 50'000, 200'000}) {
    for (const u64 held : {0, 8}) {
      const std::string name = fmt::format("{}-{}", room, held);
      if (held > 0) {
        fill(name, 0, held);
      }
      const Child child([&] {
        limitFiles(room);
        Store store(options(name));
        putSamples(store, Kind::Input, 100, 600);
        const bool isFlushed = store.flush();
        const u64 found = countSamples(store, Kind::Input, 0, held);
        limitFiles(RLIM_INFINITY);
        EXPECT_FALSE(isFlushed);
        EXPECT_EQ(found, held);
        EXPECT_GE(noticesOf("not saved"), 1);
        putSamples(store, Kind::Input, held, 20);
        EXPECT_TRUE(store.flush());
        EXPECT_EQ(countSamples(store, Kind::Input, 0, 20), 20);
        EXPECT_EQ(noticesOf("damaged"), 0);
      });
      EXPECT_TRUE(child.succeeds()) << name;
      EXPECT_TRUE(orThrow(verifyCache(folder.path(name))).isSound());
    }
  }
}

} // namespace
} // namespace gcnspv::store
