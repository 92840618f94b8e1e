#include "tests/store/fixture.hpp"

#include <filesystem>

namespace gcnspv::store {
namespace {

using Records = CacheFileTest;

TEST_F(Records, OutliveTheStoreAndKeepToTheirKind) {
  {
    Store store(options());
    for (const Kind kind : allKinds) {
      store.put(kind, sample(1, static_cast<size_t>(kind) * 5000, {7, 8}));
    }
  }
  EXPECT_EQ(folder.list(""), std::vector<std::string>{"cache"});
  Store store(options());
  for (const Kind kind : allKinds) {
    EXPECT_EQ(store.find(kind, idOf(1)), sample(1, static_cast<size_t>(kind) * 5000, {7, 8}));
    EXPECT_FALSE(store.find(kind, idOf(2)));
  }
  EXPECT_EQ(noticesOf(""), 0);
}

TEST_F(Records, OneThatIsReplacedBecomesTheNewest) {
  Store store(options());
  putSamples(store, Kind::Input, 3, 7);
  store.put(Kind::Input, sample(4, 9));
  ASSERT_TRUE(store.flush());
  EXPECT_EQ(store.ids(Kind::Input), (std::vector{idOf(3), idOf(5), idOf(6), idOf(4)}));
  EXPECT_EQ(store.findGroup(Kind::Input, groupOf(4)),
            (std::vector{sample(5), sample(6), sample(4, 9)}));
}

TEST_F(Records, AnyNameIsJustAPath) {
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  std::vector<std::string> names = {"100%41", "a#b", "it's; --", "mes jeux/été/キャッシュ"};
#ifndef _WIN32
  names.insert(names.end(), {":memory:", "a?mode=ro#b", "file:c"});
  std::ranges::sort(names);
#endif
  for (const std::string& name : names) {
    Store({.path = name}).put(Kind::Input, sample(1));
    EXPECT_EQ(Store({.path = name}).find(Kind::Input, idOf(1)), sample(1)) << name;
  }
  std::filesystem::current_path(before);
  EXPECT_EQ(folder.list(""), names);
}

TEST_F(Records, AnUnusablePathCostsOnlyTheCaching) {
  const std::string file = folder.write("folder/file", "text");
  for (const auto& [name, cause] : {std::pair<std::string, std::string>{"", "the name is empty"},
                                    {folder.path("folder"), "it is not a file"},
                                    {file + "/cache", "cannot make its folder"}}) {
    StoreOptions unusable = options();
    unusable.path = name;
    Store store(unusable);
    store.put(Kind::Input, sample(1));
    EXPECT_FALSE(store.flush());
    EXPECT_TRUE(store.flush());
    EXPECT_FALSE(store.find(Kind::Input, idOf(1)));
    EXPECT_EQ(noticesOf(cause), 1) << cause;
  }
  EXPECT_EQ(folder.list(""), std::vector<std::string>{"folder/file"});
}

TEST_F(Records, ANoticeFunctionMayThrow) {
  Store store({.path = "", .notice = [](const std::string&) { throw std::runtime_error("no"); }});
  store.put(Kind::Input, sample(1));
  EXPECT_FALSE(store.flush());
}

} // namespace
} // namespace gcnspv::store
