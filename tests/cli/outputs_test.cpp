#include "emulator-hooks/cases/case_file.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/case_builder.hpp"

#include <fmt/format.h>
#include <png.h>

#include <filesystem>

namespace gcnspv::test {
namespace {

/// Its targets keep what they start with.
CaseBuilder drawingNothing(u32 width, u32 height) {
  static const CaseBuilder program =
      CaseBuilder::drawing("exp pos0 v0, v0, v0, v0 done\n s_endpgm",
                           "exp null off, off, off, off done vm\n s_endpgm", 1, 1);
  CaseBuilder built = program;
  built.draw->vertices = 0;
  built.draw->width = width;
  built.draw->height = height;
  return built;
}

/// Threads 0 and 1 store their numbers in a buffer of four words.
CaseBuilder storingThreadIds() {
  CaseBuilder built =
      CaseBuilder::compute("buffer_store_dword v0, v0, s[0:3], 0 idxen\n s_endpgm", 2);
  built.addBuffer(Bytes(16), 4);
  return built;
}

class Outputs : public testing::Test {
protected:
  std::string save(const Case& testCase) const {
    return folder.write("x.case.json", formatCase(testCase));
  }

  std::vector<u32> pixelsOf(const std::string& name) const {
    const std::string file = folder.read(name);
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&image, file.data(), file.size()) == 0) {
      return {};
    }
    std::vector<u32> pixels(PNG_IMAGE_SIZE(image) / 4);
    png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr);
    return pixels;
  }

  ScratchFolder folder;
};

TEST_F(Outputs, AWrongPictureGivesItsPixelAndThreeFiles) {
  CaseBuilder built = drawingNothing(3, 2);
  const u64 target = built.addTarget("B8G8R8A8_UNORM");
  // The first pixel is not checked, and the second is within the tolerance.
  built.expect.push_back({.address = target + 4,
                          .bytes = bytesOf(std::array{1U, 0U, 0U, 0x100000U, 0x4000U}),
                          .abs = 1});
  const Finished run = runCommand({"run", save(built), "--png", folder.path("png")});
  EXPECT_EQ(run.out, fmt::format("FAIL x: pixel 1,1 of target 0, channel R at {:#x}: expected 16, "
                                 "got 0; 2 of 5 pixels differ; the largest error is 64, in channel "
                                 "G of pixel 2,1\n0 passed, 1 failed\n",
                                 target + 18));
  EXPECT_EQ(pixelsOf("png/x.png"), std::vector<u32>(6));
  EXPECT_EQ(pixelsOf("png/x.expected.png"), (std::vector<u32>{0, 0x10000, 0, 0, 0x10, 0x4000}));
  constexpr u32 black = 0xff000000;
  EXPECT_EQ(pixelsOf("png/x.difference.png"),
            (std::vector<u32>{0, black, black, black, black | 159, black | 255}));

  built.expect[0].abs = 64;
  EXPECT_EQ(runCommand({"run", save(built), "--png", folder.path("png")}).status, 0);
  EXPECT_EQ(pixelsOf("png/x.difference.png"),
            (std::vector<u32>{0, black, black, black, black, black}));
}

TEST_F(Outputs, AWrongPixelIsReadInItsTargetsFormat) {
  const std::vector<std::tuple<std::string, std::vector<u32>, std::string>> rows = {
      {"R16G16_SFLOAT", {0, 0xb8000000}, "channel G at {:#x}: expected -0.5, got 0"},
      {"A2B10G10R10_UNORM_PACK32", {0, 700 << 20}, "channel B at {:#x}: expected 700, got 0"},
  };
  for (const auto& [format, texels, text] : rows) {
    CaseBuilder built = drawingNothing(1, 1);
    built.draw->layers = 2;
    built.addTarget("R8_UNORM", 2);
    const u64 target = built.addTarget(format, 8);
    built.expect.push_back({target, bytesOf(texels)});
    EXPECT_TRUE(
        holds(runCommand({"run", save(built)}).out,
              "pixel 0,0 in layer 1 of target 1, " + fmt::format(fmt::runtime(text), target + 6)));
  }

  CaseBuilder built = drawingNothing(2, 1);
  const u64 depth = built.place(Bytes(10));
  built.draw->depthTarget = {depth, "D32_SFLOAT_S8_UINT"};
  built.expect = {{depth + 4, bytesOf(std::array{0.25F}), ElementType::F32}};
  EXPECT_TRUE(holds(runCommand({"run", save(built), "--png", folder.path("png")}).out,
                    "pixel 1,0 of the depth target, channel D"));
  EXPECT_EQ(pixelsOf("png/x.depth.expected.png"), (std::vector<u32>{0, 0xff404040}));
  built.expect = {{depth + 8, {0, 3}}};
  EXPECT_TRUE(holds(runCommand({"run", save(built)}).out, "pixel 1,0 of the stencil target"));
}

TEST_F(Outputs, ACaseWithNothingToCompareSaysSo) {
  const std::string path = save(storingThreadIds());
  for (const char* backend : {"vulkan", "interpreter"}) {
    const Finished run = runCommand({"run", path, "--backend", backend});
    EXPECT_EQ(run.out, "PASS x\n1 passed, 0 failed\n");
    EXPECT_TRUE(holds(run.err, "x: nothing to compare"));
  }
}

TEST_F(Outputs, AreSavedAndRecordedAndTheRestOfTheFileStays) {
  namespace fs = std::filesystem;
  CaseBuilder built = storingThreadIds();
  const u64 buffer = built.memory.regions().back().address;
  built.expect = {{.address = buffer + 4, .bytes = {9, 0, 0, 0}, .abs = 2},
                  {.address = buffer + 8, .bytes = {1}, .abs = 1}};
  std::string text = "\xef\xbb\xbf" + formatCase(built);
  text.insert(text.find("\"COMPUTE_"), "\"VGT_REUSE_OFF\": 1,\r\n");
  const std::string real = folder.write("real/file.json", text);
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write);
  const std::string link = folder.path("x.case.json");
  fs::create_symlink(real, link);

  EXPECT_EQ(runCommand({"run", link, "--save-outputs", folder.path("out")}).status, 1);
  ASSERT_EQ(folder.list("out"), Strings{fmt::format("x.{:#x}.bin", buffer)});
  EXPECT_EQ(bytesOf(folder.read("out/" + folder.list("out")[0])), bytesOf(std::array{0, 1, 0, 0}));
  EXPECT_EQ(folder.read("real/file.json"), text);

  const std::string notice = runCommand({"run", link, "--record"}).err;
  EXPECT_TRUE(holds(notice, "recorded 3 expectations"));
  EXPECT_TRUE(holds(notice, "over this failure: at 0x"));
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(real).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  const std::string recorded = folder.read("real/file.json");
  EXPECT_TRUE(holds(recorded, "\"VGT_REUSE_OFF\": 1,"));
  built.expect[0].bytes = {1, 0, 0, 0};
  built.expect.push_back({buffer, Bytes(4)});
  built.expect.push_back({buffer + 9, Bytes(7)});
  EXPECT_EQ(formatCase(*parseCase(recorded)), formatCase(built));

  const Finished again = runCommand({"run", link, "--record", "--backend", "interpreter"});
  EXPECT_EQ(again.out + again.err, "PASS x\n1 passed, 0 failed\n");
  EXPECT_EQ(folder.list("real"), Strings{"file.json"});
}

TEST_F(Outputs, ADrawRecordsItsTargetsThoughItLeftThemAlone) {
  CaseBuilder built = drawingNothing(2, 2);
  const u64 target = built.addTarget();
  EXPECT_EQ(runCommand({"run", save(built), "--record"}).status, 0);
  built.expect = {{target, Bytes(16)}};
  EXPECT_EQ(formatCase(*parseCase(folder.read("x.case.json"))), formatCase(built));
}

TEST_F(Outputs, ARecordingThatFailsLeavesTheFile) {
  const std::string path = save(storingThreadIds());
  const std::string text = folder.read("x.case.json");
  const Strings record = {"run", path, "--record", "--backend", "interpreter"};
  Strings stopped = record;
  stopped.insert(stopped.end(), {"--step-limit", "1"});
  EXPECT_EQ(runCommand(stopped).status, 1);
  EXPECT_EQ(runCommand({"run", path, "--record", "--compile-only"}).status, 0);
  // A full disk: no file may grow past one block.
  Strings full = {"sh", "-c", R"(trap "" XFSZ; ulimit -f 1; exec "$@")", "sh", GCNSPV_PROGRAM};
  full.insert(full.end(), record.begin(), record.end());
  EXPECT_TRUE(holds(runProgram(full).out, "cannot write"));
  std::filesystem::permissions(path, std::filesystem::perms::owner_read);
  EXPECT_TRUE(holds(runCommand(record).out, "read-only"));
  EXPECT_EQ(folder.read("x.case.json"), text);
  EXPECT_EQ(folder.list(""), Strings{"x.case.json"});
}

TEST_F(Outputs, InfoDecodesEachDescriptor) {
  CaseBuilder built = CaseBuilder::compute(R"(s_load_dwordx8 s[16:23], s[8:9], 0
                                              s_load_dwordx4 s[24:27], s[8:9], 8
                                              image_sample_lz v0, v[0:1], s[16:23], s[4:7] dmask:1
                                              buffer_store_dword v0, v1, s[0:3], 0 idxen
                                              buffer_store_dword v0, v1, s[24:27], 0 idxen
                                              s_endpgm)");
  const u64 buffer = built.addBuffer(Bytes(96), 12);
  // The words are spelt out from AMD's register reference.
  built.addUserData(std::array{0x0000020eU, 0x00280080U, 0x08103f00U, 0x80000000U});
  const u64 table = built.place(bytesOf(std::array{0x1234U, 0x24a00000U, 0x0007c03fU, 0x90820f2eU,
                                                   0x0007e000U, 0U, 0U, 0U, ~0U, ~0U, ~0U, ~0U}));
  built.addUserData(std::array{static_cast<u32>(table), static_cast<u32>(table >> 32)});
  const Finished info = runCommand({"info", save(built)});
  for (const std::string& text : Strings{
           fmt::format("at {:#x}, 8 records of 12 bytes\n", buffer),
           "format 32 UINT, channels XYZW\n",
           "T# 00001234 24a00000 0007c03f 90820f2e 0007e000 00000000 00000000 00000000\n",
           "at 0x123400, 2D, 64 by 32, levels 0 to 2\n",
           "format 8_8_8_8 SRGB, channels ZYXW, pitch 64, tiling index 8\n",
           "mag BILINEAR, min POINT, mip LINEAR, z NONE, mode BLEND, anisotropy 2\n",
           "x CLAMP_BORDER, y MIRROR, z WRAP, border OPAQUE_WHITE\n",
           "LOD 0.5 to 2.5, bias -1, compare NEVER\n",
           "invalid, from load4(s[8:9] + 0x20)\n",
           "V# ffffffff ffffffff ffffffff ffffffff\n",
       }) {
    EXPECT_TRUE(holds(info.out, text)) << info.err;
  }
}

} // namespace
} // namespace gcnspv::test
