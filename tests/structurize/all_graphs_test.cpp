#include "tests/structurize/oracle/judge.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

namespace gcnspv::test {
namespace {

/// The full runs take minutes.
bool isExhaustive() {
  return std::getenv("GCNSPV_EXHAUSTIVE") != nullptr;
}

TEST(Structurize, EverySmallGraph) {
  // Of the graphs with 1 to 5 blocks, the quick run takes every nth.
  constexpr std::array<u64, 5> strides{1, 1, 1, 13, 401};
  u64 count = 0;
  for (u32 blocks = 1; blocks <= strides.size(); ++blocks) {
    forEachShape(blocks, [&](const Shape& shape) {
      if ((++count % strides[blocks - 1] == 0 || isExhaustive()) && !HasFailure()) {
        EXPECT_EQ(faultOf(shape, count), "");
      }
    });
  }
  RecordProperty("graphs", std::to_string(count));
}

TEST(Structurize, RandomGraphs) {
  for (u64 seed = 1; seed <= (isExhaustive() ? 100000 : 1000); ++seed) {
    const auto blocks = static_cast<u32>(6 + seed % (seed % 101 == 0 ? 197 : 31));
    ASSERT_EQ(faultOf(randomShape(blocks, seed), seed), "");
  }
}

} // namespace
} // namespace gcnspv::test
