#include "emulator-hooks/cases/case_file.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/case_builder.hpp"

#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <cstring>

namespace gcnspv::test {
namespace {

/// Stores 7, and expects `expected`.
CaseBuilder storingSeven(u32 expected = 7) {
  static const CaseBuilder program =
      CaseBuilder::compute("v_mov_b32 v1, 7\n buffer_store_dword v1, off, s[0:3], 0\n s_endpgm", 1);
  CaseBuilder built = program;
  built.expect.push_back({built.addBuffer(Bytes(4)), bytesOf(std::array{expected})});
  return built;
}

class Command : public testing::Test {
protected:
  std::string save(const std::string& name, const Case& testCase) const {
    return folder.write(name + ".case.json", formatCase(testCase));
  }

  /// Saves inputs that neither translate nor run, and returns each file's name and cause.
  std::vector<std::pair<std::string, std::string>> saveBadCases() const {
    const auto saveProgram = [&](const std::string& name, std::string_view assembly) {
      CaseBuilder built = CaseBuilder::compute(assembly);
      built.addUserData(std::array{0xdead0000U, 0U});
      built.expect.push_back({built.place({0}), {0}});
      return save(name, built);
    };
    return {
        {folder.write("in/cut.case.json", formatCase(storingSeven()).substr(0, 100)), "JSON"},
        {saveProgram("in/opcode", ".long 0xffffffff"), "ffffffff"},
        {saveProgram("in/jump", "s_branch 1000"), "mapped"},
        {saveProgram("in/table", R"(s_load_dwordx4 s[4:7], s[0:1], 0
                                    buffer_store_format_x v0, v0, s[4:7], 0 idxen
                                    s_endpgm)"),
         "mapped"},
    };
  }

  /// The line of `text` that names a file.
  static std::string lineAbout(const std::string& text, const std::string& path) {
    const std::size_t start = std::min(text.find(path + ": "), text.size());
    return text.substr(start, text.find('\n', start) - start);
  }

  ScratchFolder folder;
};

TEST_F(Command, WrongUsageIsStatusTwo) {
  for (const Strings& arguments : std::vector<Strings>{
           {},
           {"transmogrify"},
           {"run"},
           {"run", "a", "--wave-model", "wide"},
           {"run", "a", "--jobs", "0"},
           {"translate", "a"},
           {"translate", "a", "-o", ""},
           {"translate", "a", "-o", "b", "--subgroup-size", "7"},
           {"bench", "a", "--repeat", "0"},
       }) {
    const Finished finished = runCommand(arguments);
    EXPECT_EQ(finished.status, 2) << testing::PrintToString(arguments);
    EXPECT_NE(finished.err, "");
  }
  EXPECT_TRUE(holds(runCommand({"run", "--help"}).out, "Example:"));
}

TEST_F(Command, TheExamplesPass) {
  const Finished run = runCommand({"run", GCNSPV_EXAMPLES, "--validation-layer"});
  EXPECT_EQ(run.out, "PASS collatz\nPASS mandelbrot\n2 passed, 0 failed\n");
  EXPECT_EQ(run.status, 0);
}

TEST_F(Command, CompilingAloneIsNoPass) {
  const Finished cases = runCommand({"run", GCNSPV_EXAMPLES, "--compile-only"});
  EXPECT_EQ(cases.status, 0) << cases.err;
  EXPECT_TRUE(holds(cases.out, "COMPILED collatz: "));
  EXPECT_TRUE(holds(cases.out, "0 passed, 0 failed, 2 compiled\n"));
  // One of a batch, and a scene with a twin.
  const Finished suite =
      runCommand({"conform", "--compile-only", "--filter", "scalar/s_bfm_b", "image_get_resinfo"});
  EXPECT_TRUE(holds(suite.out, "0 passed, 0 failed, 3 compiled\n"));
}

TEST_F(Command, TranslateWritesValidModulesWithNoDevice) {
  save("in/sub folder/é.v2", storingSeven());
  folder.write("in/notes.txt", "not a shader");
  const Finished finished =
      runProgram({"env", "VK_ICD_FILENAMES=" + folder.path("none"), GCNSPV_PROGRAM, "translate",
                  folder.path("in"), GCNSPV_EXAMPLES, "-o", folder.path("out"), "--jobs", "3"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  ASSERT_EQ(folder.list("out"),
            (Strings{"collatz.comp.spv", "collatz.json", "mandelbrot.frag.spv", "mandelbrot.json",
                     "mandelbrot.vert.spv", "sub folder/é.v2.comp.spv", "sub folder/é.v2.json"}));
  const std::string bytes = folder.read("out/mandelbrot.frag.spv");
  std::vector<u32> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  EXPECT_TRUE(spv::validate(words));
  EXPECT_TRUE(holds(folder.read("out/collatz.json"), R"("written": true)"));
}

TEST_F(Command, TranslateWritesTheStageThatRectanglesNeed) {
  CaseBuilder built = CaseBuilder::drawing("s_endpgm", "s_endpgm", 1, 1);
  built.draw->topology = Topology::RectList;
  EXPECT_EQ(runCommand({"translate", save("r", built), "-o", folder.path("out")}).status, 0);
  EXPECT_EQ(folder.list("out"), (Strings{"r.frag.spv", "r.geom.spv", "r.json", "r.vert.spv"}));
}

TEST_F(Command, TranslateNeverOverwritesAnInputOrAnotherOutput) {
  const Finished finished =
      runCommand({"translate", save("a/x", storingSeven()), save("b/X", storingSeven()),
                  save("c/x-2", storingSeven()), "-o", folder.path("out")});
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(folder.list("out"), (Strings{"X-3.comp.spv", "X-3.json", "x-2.comp.spv", "x-2.json",
                                         "x.comp.spv", "x.json"}));

  const std::string text = formatCase(storingSeven());
  EXPECT_EQ(runCommand({"translate", folder.write("y.json", text), "-o", folder.path()}).status, 1);
  EXPECT_EQ(folder.read("y.json"), text);
}

TEST_F(Command, TranslateNamesEachBadInputAndGoesOn) {
  auto bad = saveBadCases();
  bad.emplace_back(folder.write("in/empty.sb", ""), "");
  bad.emplace_back(folder.path("missing"), "No such file");
  folder.write("bare/notes.txt", "");
  bad.emplace_back(folder.path("bare"), "holds no case or shader file");
  save("in/zzz", storingSeven());
  const Finished finished = runCommand({"translate", folder.path("missing"), folder.path("bare"),
                                        folder.path("in"), "-o", folder.path("out")});
  EXPECT_EQ(finished.status, 1);
  for (const auto& [path, cause] : bad) {
    EXPECT_TRUE(holds(finished.err, path));
    EXPECT_TRUE(holds(lineAbout(finished.err, path), cause));
  }
  EXPECT_EQ(folder.list("out"), (Strings{"zzz.comp.spv", "zzz.json"}));
}

TEST_F(Command, AnOutputThatCannotBeWrittenIsAFailure) {
  const std::string input = save("good", storingSeven());
  for (const Strings& arguments :
       {Strings{"translate", input, "-o", input}, Strings{"run", input, "--junit", input + "/x"}}) {
    const Finished finished = runCommand(arguments);
    EXPECT_EQ(finished.status, 1);
    EXPECT_TRUE(holds(finished.err, "cannot write " + input));
  }
}

TEST_F(Command, RunNamesEachBadInputAndGoesOn) {
  auto bad = saveBadCases();
  CaseBuilder wild = storingSeven();
  wild.registers.program(gcn::Stage::Compute).userData[0] = 0xdead0000;
  bad.emplace_back(save("in/buffer", wild), "unmapped memory at 0x12dead0000");
  const CaseBuilder wrong = storingSeven(9);
  save("in/wrong", wrong);
  save("in/zzz", storingSeven());
  const Finished run = runCommand({"run", folder.path("in"), "--validation-layer"});
  EXPECT_EQ(run.status, 1);
  for (const auto& [path, cause] : bad) {
    EXPECT_TRUE(holds(lineAbout(run.out, path), cause));
  }
  EXPECT_TRUE(holds(run.out, fmt::format("FAIL wrong: at {:#x}: expected 0x09, got 0x07",
                                         wrong.expect[0].address)));
  EXPECT_TRUE(run.out.ends_with("PASS zzz\n1 passed, 6 failed\n")) << run.out;
}

TEST_F(Command, RunSaysWhenThereIsNoDevice) {
  const std::string path = save("good", storingSeven());
  const std::string none = folder.path("none");
  Finished run = runProgram(
      {"env", "VK_ICD_FILENAMES=" + none, "VK_DRIVER_FILES=" + none, GCNSPV_PROGRAM, "run", path});
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(holds(run.out, path + ": no Vulkan device"));

  run = runCommand({"run", path, "--device", "99"});
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(holds(run.err, "there is no Vulkan device 99"));
}

TEST_F(Command, RunGivesUpOnAnEndlessCaseAndGoesOn) {
  const std::string good = save("good", storingSeven());
  if (!holds(runCommand({"run", good, "--show-device"}).err, "llvmpipe")) {
    GTEST_SKIP() << "this would stall a real GPU";
  }
  CaseBuilder endless = CaseBuilder::compute(R"(
      again: buffer_store_dword v0, off, s[0:3], 0
             v_add_i32 v0, vcc, 1, v0
             s_cbranch_execnz again
             s_endpgm)");
  endless.expect.push_back({endless.addBuffer(Bytes(4)), {0}});
  endless.dispatch = {4096, 4096, 1}; // Old lavapipe leaves any loop in the end.
  const Finished run =
      runCommand({"run", save("endless", endless), good, "--timeout", "2", "--jobs", "1"});
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(holds(run.out, "did not finish within 2 s"));
  EXPECT_TRUE(holds(run.out, "PASS good\n1 passed, 1 failed\n"));
}

TEST_F(Command, ACaseWithNoEndFailsThoughItsResultIsRight) {
  CaseBuilder endless = CaseBuilder::compute("again: s_branch again\n s_endpgm");
  endless.expect.push_back({endless.addBuffer(Bytes(4)), {0}});
  const std::string path = save("endless", endless);
  EXPECT_TRUE(holds(runCommand({"run", path}).out, "the shader never ends"));
  EXPECT_TRUE(holds(runCommand({"run", path, "--backend", "interpreter", "--step-limit", "99"}).out,
                    "has not ended after the limit of 99 steps"));
}

TEST_F(Command, JunitKeepsNamesAsText) {
  save("in/<b>&\"é\xff\uffff", storingSeven(9));
  save("in/fine", storingSeven());
  runCommand({"run", folder.path("in"), "--junit", folder.path("report.xml")});
  const Finished parsed = runProgram({GCNSPV_PYTHON, "-c", R"(
import sys, xml.etree.ElementTree as tree
for case in tree.parse(sys.argv[1]).iter("testcase"):
    print(ascii(case.get("name")), [child.tag for child in case]))",
                                      folder.path("report.xml")});
  EXPECT_EQ(parsed.out, "'<b>&\"\\xe9\\ufffd\\ufffd' ['failure']\n'fine' []\n") << parsed.err;
}

TEST_F(Command, PngShowsEachTargetInItsTrueColours) {
  // Nothing is drawn, so each picture is of what its target started with.
  CaseBuilder built = CaseBuilder::drawing("exp pos0 v0, v0, v0, v0 done\n s_endpgm",
                                           "exp null off, off, off, off done vm\n s_endpgm", 1, 1);
  built.draw->vertices = 0;
  const std::vector<std::tuple<std::string, std::vector<u32>, u32>> rows = {
      {"B8G8R8A8_UNORM", {0x44112233}, 0x44332211},
      {"R16G16B16A16_SFLOAT", {0xbc003400, 0x3c007c00}, 0xffff0040},
      {"A2B10G10R10_UNORM_PACK32", {0x400003ff}, 0x550000ff},
      {"B10G11R11_UFLOAT_PACK32", {0x78000340}, 0xffff0040},
      {"R32G32_SFLOAT", {0x3e800000, 0x40000000}, 0xff00ff40},
      {"R16G16_SINT", {0xffff0012}, 0xff000012},
  };
  for (const auto& [format, texel, expected] : rows) {
    const auto bytes = std::as_bytes(std::span(texel));
    built.memory.write(built.addTarget(format, static_cast<u32>(bytes.size())), bytes);
  }
  const Finished run = runCommand({"run", save("flat", built), "--png", folder.path("png")});
  ASSERT_EQ(run.status, 0) << run.out;
  for (std::size_t slot = 0; slot < rows.size(); ++slot) {
    const std::string file =
        folder.read(slot == 0 ? "png/flat.png" : fmt::format("png/flat.slot{}.png", slot));
    png_image image = {.version = PNG_IMAGE_VERSION};
    ASSERT_TRUE(png_image_begin_read_from_memory(&image, file.data(), file.size()));
    ASSERT_EQ(PNG_IMAGE_SIZE(image), 4U);
    u32 pixel = 0;
    png_image_finish_read(&image, nullptr, &pixel, 0, nullptr);
    EXPECT_EQ(pixel, std::get<2>(rows[slot])) << std::get<0>(rows[slot]);
  }
}

TEST_F(Command, BenchPrintsALineOfFourFields) {
  const std::string path = save("seven", storingSeven());
  const Finished bench = runCommand({"bench", folder.path("missing"), path, "--repeat", "2"});
  runCommand({"translate", path, "-o", folder.path()});
  EXPECT_EQ(bench.status, 1);
  EXPECT_TRUE(bench.out.starts_with("seven\t3\t")) << bench.out;
  EXPECT_TRUE(bench.out.ends_with(fmt::format("\t{}\n", folder.read("seven.comp.spv").size())));
  EXPECT_EQ(std::count(bench.out.begin(), bench.out.end(), '\t'), 3);
}

} // namespace
} // namespace gcnspv::test
