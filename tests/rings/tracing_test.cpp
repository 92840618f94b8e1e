#include "emulator-hooks/cases/case_file.hpp"
#include "tests/rings/small_draws.hpp"
#include "tests/support/process.hpp"

#include <gtest/gtest.h>

namespace gcnspv::test {
namespace {

TEST(Tracing, FollowsAVertexIntoItsRing) {
  const ScratchFolder folder;
  const auto expectStored = [&](SmallDraw draw, const std::vector<u32>& results, const char* word) {
    draw.expect.push_back({draw.results, bytesOf(results)});
    const Finished run =
        runProgram({GCNSPV_PROGRAM, "trace", folder.write("x.case.json", formatCase(draw)),
                    "--vertex", "1", "--validation-layer"});
    EXPECT_TRUE(run.err.ends_with("the case passes\n")) << run.err;
    EXPECT_NE(run.out.find(word), std::string::npos) << run.out;
  };
  expectStored(SmallDraw::patch(2, 2, 2, "", 4), {100, 101, 200, 201}, "= 0x000000c9 (201)\n");
  expectStored(emittingOnce(), {5, 6}, "= 0x00000006 (6)\n");
}

} // namespace
} // namespace gcnspv::test
