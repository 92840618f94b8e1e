// The cache file among Windows' paths and processes. The program is its own child.

#include "emulator-hooks/store/maintenance.hpp"
#include "emulator-hooks/store/nap.hpp"
#include "emulator-hooks/store/sqlite.hpp"
#include "tests/store/fixture.hpp"

#include <windows.h>

#include <algorithm>
#include <chrono>

namespace gcnspv::store {
namespace {

using namespace std::chrono_literals;

/// What a child does: it adds the samples from `first` up to `end` to "cache".
int writeSamples(u64 first, u64 end) {
  Store store({.path = "cache", .notice = [](const std::string& text) {
                 if (!text.ends_with("a new cache is started")) {
                   std::puts(text.c_str());
                 }
               }});
  for (u64 number = first; number < end; number += 4) {
    putSamples(store, Kind::Input, number, number + 4);
    if (!store.flush()) {
      return 1;
    }
  }
  return 0;
}

class Writer {
public:
  Writer(const std::string& folder, u64 first, u64 end) {
    wchar_t program[MAX_PATH];
    GetModuleFileNameW(nullptr, program, MAX_PATH);
    std::wstring line = L"child write " + std::to_wstring(first) + L" " + std::to_wstring(end);
    STARTUPINFOW startup{.cb = sizeof startup};
    EXPECT_TRUE(CreateProcessW(program, line.data(), nullptr, nullptr, TRUE, 0, nullptr,
                               resolvePath(folder).c_str(), &startup, &process_));
  }

  bool succeeds() const {
    DWORD status = 1;
    WaitForSingleObject(process_.hProcess, INFINITE);
    GetExitCodeProcess(process_.hProcess, &status);
    return status == 0;
  }

  void kill() const {
    TerminateProcess(process_.hProcess, 1);
    EXPECT_FALSE(succeeds());
  }

private:
  PROCESS_INFORMATION process_{};
};

class Windows : public CacheFileTest {
protected:
  void writeTogether(const std::string& subfolder) {
    const std::string in = folder.path(subfolder);
    for (const Writer& writer : {Writer(in, 0, 40), Writer(in, 40, 80), Writer(in, 80, 120)}) {
      EXPECT_TRUE(writer.succeeds());
    }
    Store store(options(subfolder + "/cache"));
    EXPECT_EQ(countSamples(store, Kind::Input, 0, 120), 120U);
  }
};

TEST_F(Windows, EachSpellingOfAPathNamesTheSameFile) {
  const std::string plain = fill("Jeux vidéo/ゲーム 🎮/cache", 0, 4);
  std::string native = plain;
  std::ranges::replace(native, '/', '\\');
  for (const std::string& name :
       {plain, native, R"(\\?\)" + native, folder.path("JEUX VIDÉO/ゲーム 🎮/../ゲーム 🎮/CACHE")}) {
    StoreOptions spelled = options();
    spelled.path = name;
    Store store(spelled);
    EXPECT_EQ(countSamples(store, Kind::Input, 0, 4), 4U) << name;
    store.put(Kind::Input, sample(4));
    EXPECT_TRUE(store.flush()) << name;
  }
  EXPECT_EQ(folder.list(""), std::vector<std::string>{"Jeux vidéo/ゲーム 🎮/cache"});
  EXPECT_EQ(noticesOf(""), 0U);
}

TEST_F(Windows, ANoticeNamesAFileInUtf8) {
  folder.write("キャッシュ", "not a database");
  fill("キャッシュ", 0, 4);
  EXPECT_EQ(folder.read("キャッシュ.damaged-1"), "not a database");
  EXPECT_EQ(noticesOf("キャッシュ.damaged-1"), 1U);
}

TEST_F(Windows, ProcessesMakeAndFillOneFile) {
  for (int round = 0; round < 5; ++round) {
    folder.write(std::to_string(round) + "/other", "");
    writeTogether(std::to_string(round));
  }
}

TEST_F(Windows, ProcessesSetOneFileAsideOnce) {
  for (int round = 0; round < 10; ++round) {
    const std::string name = std::to_string(round);
    folder.write(name + "/cache", "not a database");
    writeTogether(name);
    EXPECT_EQ(folder.list(name), (std::vector<std::string>{"cache", "cache.damaged-1"}));
    EXPECT_EQ(folder.read(name + "/cache.damaged-1"), "not a database");
  }
}

TEST_F(Windows, ADamagedFileStaysWholeUntilItsLastUserMeetsTheDamage) {
  fill("cache", 0, 40);
  std::string bytes = folder.read("cache");
  folder.write("cache", bytes.replace(bytes.size() - 8192, 8192, 8192, '?'));
  Store store(options());
  const auto meetDamage = [&] {
    store.ids(Kind::Input);
    store.flush();
  };
  {
    const Store other(options());
    meetDamage();
    EXPECT_EQ(noticesOf("cannot be set aside: another program has it open"), 1U);
    EXPECT_EQ(folder.list(""), (std::vector<std::string>{"cache", "cache-shm", "cache-wal"}));
  }
  meetDamage();
  EXPECT_EQ(noticesOf("a new cache is started"), 1U);
  EXPECT_TRUE(folder.read("cache.damaged-1") == bytes);
  putSamples(store, Kind::Input, 50, 54);
  EXPECT_TRUE(store.flush());
  EXPECT_EQ(countSamples(store, Kind::Input, 0, 54), 4U);
}

TEST_F(Windows, AKilledWriterLosesNothingThatWasReadAndLeavesNoLock) {
  u64 seen = 0;
  for (int round = 0; round < 5; ++round) {
    const Writer writer(folder.path(), seen, 100'000);
    {
      Store reader(options());
      const auto deadline = std::chrono::steady_clock::now() + 20s;
      while (!reader.find(Kind::Input, idOf(seen + 39)) &&
             std::chrono::steady_clock::now() < deadline) {
        nap();
      }
    }
    writer.kill();
    seen += 40;
    Store store(options());
    EXPECT_EQ(countSamples(store, Kind::Input, 0, seen), seen);
    store.put(Kind::Recipe, sample(seen));
    EXPECT_TRUE(store.flush());
  }
  EXPECT_TRUE(orThrow(verifyCache(path)).isSound());
  EXPECT_EQ(noticesOf(""), 0U);
}

TEST_F(Windows, ANapIsShorterThanATick) {
  std::vector<std::chrono::nanoseconds> lengths(51);
  for (auto& length : lengths) {
    const auto start = std::chrono::steady_clock::now();
    nap();
    length = std::chrono::steady_clock::now() - start;
  }
  std::ranges::sort(lengths);
  EXPECT_GE(lengths[25], 500us);
  EXPECT_LT(lengths[5], 8ms);
}

} // namespace
} // namespace gcnspv::store

int main(int argc, char** argv) {
  if (argc == 4 && std::string_view(argv[1]) == "write") {
    return gcnspv::store::writeSamples(std::stoull(argv[2]), std::stoull(argv[3]));
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
