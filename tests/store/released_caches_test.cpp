// Release 0.1.0 (commit 3e9ed98) wrote the files of caches-0.1.0/, on lavapipe 22.3. Users have
// such files: never write these again, or change this test, to suit the code.
//
//   run.cache       `gcnspv run --cache` of the examples; of mandelbrot with blending and culling,
//                   depth and stencil, 4 samples, and a logic operation; and of nine cases from
//                   `gcnspv conform --save-failures`: Neo mode, descriptor tables, mapped inputs,
//                   rectangles, quads, stream-out and tessellation with and without geometry
//   narrow.cache    the examples and the rectangles, with `--vertex-fetch attributes` and another
//                   profile: subgroups of 4, by LP_NATIVE_VECTOR_WIDTH=128
//   emulator.cache  the example emulator, playing ripple.pm4 with dynamic rendering
//   layouts.cache   the same with `--stand-in`, edited to pass GCNSPV_EXACT_FLOATS_ALWAYS and a
//                   layout of its own for each stage

#include "tests/store/fixture.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace gcnspv::store {
namespace {

struct ReleasedFile {
  const char* name;
  u32 shaders;
  u32 pipelines;
  /// Of those shaders, how many differ from another only in what translation does not read.
  u32 repeats = 0;
};

class ReleasedCache : public CacheFileTest, public testing::WithParamInterface<ReleasedFile> {
protected:
  ReleasedCache() {
    std::filesystem::copy_file(fmt::format("{}/{}.cache", GCNSPV_RELEASED_CACHES, GetParam().name),
                               path);
  }

  static std::string outputOf(std::vector<std::string> words) {
    words.insert(words.begin(), {GCNSPV_PROGRAM, "cache"});
    const test::Finished run = test::runProgram(words);
    EXPECT_EQ(run.status, 0) << run.out;
    EXPECT_EQ(run.err, "");
    return run.out;
  }

  static void expectWarmUpToTranslate(const std::string& file, u32 anew) {
    EXPECT_EQ(outputOf({"warm", file}),
              fmt::format("{}: {} shaders ({} translated anew), {} pipelines, 0 passed over\n",
                          file, GetParam().shaders, anew, GetParam().pipelines));
  }
};

TEST_P(ReleasedCache, OpensWithAllItsShadersAndPipelines) {
  outputOf({"verify", path});
  expectWarmUpToTranslate(path, GetParam().shaders - GetParam().repeats);
  expectWarmUpToTranslate(path, 0);
  outputOf({"verify", path});
  EXPECT_EQ(folder.list(""), std::vector<std::string>{"cache"});
}

INSTANTIATE_TEST_SUITE_P(Version010, ReleasedCache,
                         testing::Values(ReleasedFile{"run", 20, 15, 1},
                                         ReleasedFile{"narrow", 5, 3},
                                         ReleasedFile{"emulator", 3, 2},
                                         ReleasedFile{"layouts", 6, 3}),
                         [](const auto& file) { return std::string(file.param.name); });

} // namespace
} // namespace gcnspv::store
