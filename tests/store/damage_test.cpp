#include "emulator-hooks/store/maintenance.hpp"
#include "tests/store/fixture.hpp"

#include <filesystem>
#include <random>

namespace gcnspv::store {
namespace {

class Damage : public CacheFileTest {
protected:
  /// Leaves samples 0 to 40 in "model", and 40 to 60 in "model-wal", as a kill would.
  void makeModel() {
    fill("live", 0, 40);
    Store store(options("live"));
    for (u64 number = 40; number < 60; number += 4) {
      putSamples(store, Kind::Input, number, number + 4);
      ASSERT_TRUE(store.flush());
    }
    folder.write("model", folder.read("live"));
    folder.write("model-wal", folder.read("live-wal"));
  }

  /// Uses damaged copies of the model in every way, and returns how many had lost something.
  u32 useCopies(u32 copies, const std::function<void(std::string&, std::string&)>& damage) {
    makeModel();
    u32 harmed = 0;
    for (u32 copy = 0; copy < copies; ++copy) {
      SCOPED_TRACE(copy);
      std::filesystem::remove_all(folder.path("copy"));
      std::string file = folder.read("model");
      std::string log = copy % 3 == 0 ? "" : folder.read("model-wal");
      const u64 held = log.empty() ? 40 : 60;
      damage(file, log);
      folder.write("copy/cache-wal", log);
      const std::string name = folder.write("copy/cache", file);
      const Result<Health> health = verifyCache(name);
      const u64 found = use("copy/cache");
      if (health && health->isSound()) {
        EXPECT_EQ(found, health->soundRecords);
      }
      harmed += found < held;
    }
    return harmed;
  }

  size_t below(size_t end) { return random_() % end; }

private:
  u64 use(std::string_view name) {
    StoreOptions small = options(name);
    small.sizeLimit = 128 << 10;
    Store store(small);
    const u64 found = countSamples(store, Kind::Input, 0, 60);
    for (u64 number = 0; number < 60; number += 4) {
      for (const Record& record : store.findGroup(Kind::Input, groupOf(number))) {
        EXPECT_TRUE(record == sample(record.id.high) && record.group == groupOf(number));
      }
    }
    for (const Hash& id : store.ids(Kind::Input)) {
      EXPECT_TRUE(id.high < 60 && id == idOf(id.high));
    }
    putSamples(store, Kind::Input, 55, 70);
    store.flush();
    countSamples(store, Kind::Input, 0, 70);
    return found;
  }

  std::seed_seq seed_{6};
  std::mt19937 random_{seed_};
};

TEST_F(Damage, CutsGiveNothingWrong) {
  const u32 harmed = useCopies(200, [&](std::string& file, std::string& log) {
    std::string& victim = log.empty() || below(2) == 0 ? file : log;
    victim.resize(below(below(4) == 0 ? 200 : victim.size()));
  });
  EXPECT_GT(harmed, 100);
}

TEST_F(Damage, FlippedBytesGiveNothingWrong) {
  const u32 harmed = useCopies(200, [&](std::string& file, std::string& log) {
    std::string& victim = log.empty() || below(3) != 0 ? file : log;
    for (size_t flips = 1 + below(8); flips > 0; --flips) {
      // The start of a page says most about the structure.
      const size_t at = below(victim.size());
      char& byte = victim[below(2) == 0 ? at : at / 4096 * 4096 + at % 24];
      byte = static_cast<char>(byte ^ (1 + below(255)));
    }
  });
  EXPECT_GT(harmed, 100);
}

TEST_F(Damage, ARecordIsSkippedAndCanBePutAgain) {
  fill("cache", 0, 8);
  damageSample("cache", 5);
  Store store(options());
  EXPECT_FALSE(store.find(Kind::Input, idOf(5)));
  EXPECT_EQ(store.findGroup(Kind::Input, groupOf(5)).size(), 3);
  EXPECT_EQ(store.ids(Kind::Input).size(), 7);
  EXPECT_EQ(noticesOf("damaged records"), 1);
  store.put(Kind::Input, sample(5));
  EXPECT_TRUE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 8), 8);
}

TEST_F(Damage, TheChecksumCoversEveryColumnAndTheKind) {
  runSql(fill("cache", 0, 6), "INSERT INTO recipes SELECT * FROM inputs;"
                              "UPDATE inputs SET id = randomblob(16) WHERE age = 1;"
                              "UPDATE inputs SET owner = id WHERE age = 2;"
                              "UPDATE inputs SET grp = id WHERE age = 3;"
                              "UPDATE inputs SET data = NULL WHERE age = 4;"
                              "UPDATE inputs SET data = 5, owner = 'me' WHERE age = 5");
  Store store(options());
  EXPECT_EQ(store.ids(Kind::Input), std::vector{idOf(5)});
  EXPECT_TRUE(store.ids(Kind::Recipe).empty());
}

TEST_F(Damage, AFileIsSetAsideUnderAFreshName) {
  runSql(fill("tableless", 0, 40), "DROP TABLE recipes");
  fill("whole", 0, 40);
  const std::string whole = folder.read("whole");
  const std::vector<std::string> contents = {"x", "These are my notes.", whole.substr(0, 20000),
                                             std::string(whole).replace(68, 1, "?"),
                                             folder.read("tableless")};
  for (const std::string& bytes : contents) {
    folder.write("cache", bytes);
    fill("cache", 50, 52);
  }
  for (size_t index = 0; index < contents.size(); ++index) {
    const std::string name = "cache.damaged-" + std::to_string(index + 1);
    EXPECT_TRUE(folder.read(name) == contents[index]) << name;
    EXPECT_EQ(noticesOf(name), 1);
  }
}

TEST_F(Damage, TheLogGoesWithItsFile) {
  makeModel();
  const std::string log = folder.read("model-wal");
  folder.write("model", "");
  fill("model", 0, 1);
  EXPECT_TRUE(folder.read("model.damaged-1-wal") == log);
}

#ifndef _WIN32 // It renames no file that is open.
TEST_F(Damage, FoundByAReaderItIsSetAsideOnceForAllUsers) {
  fill("cache", 0, 40);
  std::string bytes = folder.read("cache");
  bytes.replace(bytes.size() - 8192, 8192, 8192, '?');
  folder.write("cache", bytes);
  Store first(options());
  Store second(options());
  EXPECT_LT(countSamples(first, Kind::Input, 0, 40), 40);
  putSamples(first, Kind::Input, 50, 54);
  EXPECT_TRUE(first.flush());
  putSamples(second, Kind::Input, 54, 58);
  EXPECT_TRUE(second.flush());
  EXPECT_EQ(countSamples(first, Kind::Input, 0, 58), 8);
  EXPECT_EQ(countSamples(second, Kind::Input, 0, 58), 8);
  EXPECT_TRUE(folder.read("cache.damaged-1") == bytes);
  EXPECT_EQ(noticesOf("a new cache is started"), 1);
}
#endif

} // namespace
} // namespace gcnspv::store
