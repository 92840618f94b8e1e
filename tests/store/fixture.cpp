#include "tests/store/fixture.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace gcnspv::store {

Hash idOf(u64 number) {
  return {number * 0x9e3779b97f4a7c15, number};
}

Hash groupOf(u64 number) {
  return {number / 4, 77};
}

Record sample(u64 number, size_t words, Hash owner) {
  Record record{idOf(number), owner, groupOf(number), std::vector<u32>(words)};
  auto state = static_cast<u32>(number);
  for (u32& word : record.data) {
    state = state * 1664525 + 1013904223;
    word = state;
  }
  return record;
}

void putSamples(Store& store, Kind kind, u64 first, u64 end, Hash owner) {
  for (u64 number = first; number < end; ++number) {
    store.put(kind, sample(number, 200, owner));
  }
}

u64 countSamples(Store& store, Kind kind, u64 first, u64 end, Hash owner) {
  u64 count = 0;
  for (u64 number = first; number < end; ++number) {
    if (const auto found = store.find(kind, idOf(number))) {
      EXPECT_TRUE(*found == sample(number, 200, owner)) << "sample " << number;
      ++count;
    }
  }
  return count;
}

void runSql(const std::string& path, const std::string& statements) {
  sqlite3* database = nullptr;
  EXPECT_EQ(sqlite3_open(path.c_str(), &database), SQLITE_OK);
  EXPECT_EQ(sqlite3_exec(database, statements.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
      << sqlite3_errmsg(database);
  sqlite3_close(database);
}

StoreOptions CacheFileTest::options(std::string_view name) {
  return {.path = folder.path(name), .notice = [this](const std::string& text) {
            const std::lock_guard lock(mutex_);
            notices_.push_back(text);
          }};
}

std::string CacheFileTest::fill(std::string_view name, u64 first, u64 end) {
  Store store(options(name));
  putSamples(store, Kind::Input, first, end);
  EXPECT_TRUE(store.flush());
  return folder.path(name);
}

void CacheFileTest::damageSample(std::string_view name, u64 number) {
  std::string bytes = folder.read(name);
  const Record record = sample(number);
  const std::string_view start(reinterpret_cast<const char*>(record.data.data()), 32);
  // Free space may hold old copies.
  for (size_t at = bytes.find(start); at != std::string::npos; at = bytes.find(start, at)) {
    bytes[at] ^= 1;
  }
  folder.write(name, bytes);
}

size_t CacheFileTest::noticesOf(std::string_view text) {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(
      notices_, [&](const std::string& notice) { return notice.find(text) != std::string::npos; });
}

} // namespace gcnspv::store
