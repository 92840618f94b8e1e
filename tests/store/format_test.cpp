#include "tests/store/fixture.hpp"

#include <fmt/format.h>

namespace gcnspv::store {
namespace {

using Format = CacheFileTest;

// Users have such files. Never change this test to suit the code.
TEST_F(Format, Version1StillOpens) {
  struct Table {
    Kind kind;
    const char* name;
    const char* checksum;
  };
  const std::vector<Table> tables = {
      {Kind::Input, "inputs", "331ded2b36809a908bf385299f7c0251"},
      {Kind::Translation, "translations", "aa0cea10cd153c4511fc748b75e3fede"},
      {Kind::Recipe, "recipes", "98a0bc2879b6b8523af979b6a1b7be67"},
      {Kind::Driver, "drivers", "4fbfa67eb6d10eb30dabcbf12232063b"},
      {Kind::Host, "hosts", "7279b7061ab31102a75cd27004ede0f0"}};
  runSql(path, "PRAGMA auto_vacuum = 2; PRAGMA journal_mode = WAL;"
               "PRAGMA application_id = 1195593299; PRAGMA user_version = 1");
  for (const Table& table : tables) {
    runSql(path,
           fmt::format("CREATE TABLE {0}(age INTEGER PRIMARY KEY, id BLOB UNIQUE, "
                       "owner BLOB, grp BLOB, checksum BLOB, data BLOB);"
                       "CREATE INDEX {0}_by_group ON {0}(grp);"
                       "INSERT INTO {0} VALUES(1, x'01000000000000000200000000000000',"
                       "x'03000000000000000400000000000000', x'05000000000000000600000000000000',"
                       "x'{1}', x'0302230709000000')",
                       table.name, table.checksum));
  }
  Store store(options());
  for (const Table& table : tables) {
    EXPECT_EQ(store.find(table.kind, {1, 2}), (Record{{1, 2}, {3, 4}, {5, 6}, {0x07230203, 9}}));
  }
  EXPECT_EQ(noticesOf(""), 0);
}

TEST_F(Format, ANewerCacheAndAnotherProgramsDatabaseAreLeftAlone) {
  runSql(fill("newer", 0, 4), "PRAGMA user_version = 2");
  runSql(folder.path("other"), "CREATE TABLE saves(game)");
  runSql(folder.path("other-logged"), "PRAGMA journal_mode = WAL; CREATE TABLE saves(game)");
  const std::vector<std::string> names = folder.list("");
  for (const std::string& name : names) {
    const std::string before = folder.read(name);
    {
      Store store(options(name));
      store.put(Kind::Input, sample(9));
      EXPECT_FALSE(store.flush());
      EXPECT_EQ(countSamples(store, Kind::Input, 0, 10), 0);
    }
    EXPECT_TRUE(folder.read(name) == before) << name;
  }
  EXPECT_EQ(folder.list(""), names);
  EXPECT_EQ(noticesOf("format 2, from a newer gcnspv"), 1);
  EXPECT_EQ(noticesOf("another program's database"), 2);
}

} // namespace
} // namespace gcnspv::store
