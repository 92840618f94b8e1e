#include "emulator-hooks/cases/case_file.hpp"
#include "tests/cli/shader_files.hpp"
#include "tests/support/case_builder.hpp"

#include <zlib.h>

#include <regex>

namespace gcnspv::test {
namespace {

std::string edited(std::string text, const std::string& part, const std::string& replacement) {
  const std::size_t at = text.find(part);
  EXPECT_NE(at, std::string::npos) << part << " in\n" << text;
  return text.replace(std::min(at, text.size()), part.size(), replacement);
}

std::string withNopAfterEachBranch(const std::string& listing) {
  return std::regex_replace(listing, std::regex(" s_c?branch.*\n"), "$&s_nop 0\n");
}

u32 wordAt(const std::string& bytes, std::size_t position) {
  u32 word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), 4, position);
  return word;
}

bool isOneLine(const std::string& text) {
  return std::ranges::count(text, '\n') == 1;
}

const std::string collatzCase = GCNSPV_EXAMPLES "/collatz.case.json";
const std::string mandelbrotCase = GCNSPV_EXAMPLES "/mandelbrot.case.json";

class Patching : public testing::Test {
protected:
  static std::string listingOf(const std::string& path) { return runCommand({"disasm", path}).out; }

  /// The file that `asm --into` makes.
  std::string into(const std::string& file, const std::string& listing) const {
    const Finished finished = runCommand({"asm", folder.write("a.s", listing), "--into",
                                          folder.write("in.bin", file), "-o", folder.path("out")});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return folder.read("out");
  }

  Finished runWith(const std::string& path, const std::string& name, const std::string& contents,
                   Strings arguments = {}) const {
    arguments.insert(arguments.begin(), {"run", path, "--replace", folder.write(name, contents)});
    return runCommand(arguments);
  }

  ScratchFolder folder;
};

TEST_F(Patching, EveryFormatTakesItsOwnCodeBackAndLongerCode) {
  const auto formatsOf = [](const std::string& code) {
    const std::string container = containerOf(true, code, {{16, "uv"}});
    const std::string plain = withFooter(code, 0);
    return Strings{code,
                   plain,
                   container,
                   container.substr(0x24, wordAt(container, 0x10)),
                   inPiglet(container),
                   littleEndian({0x2c08 | (plain.size() / 4 - 1) << 16}) + plain +
                       littleEndian({0x2c0a, 3})};
  };
  const Strings before = formatsOf(machineCode("v_mov_b32 v0, 1.0\n s_endpgm"));
  const std::string code = machineCode("v_mov_b32 v0, 1.0\n s_nop 0\n s_nop 1\n s_endpgm");
  Strings after = formatsOf(code);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const std::string listing = listingOf(folder.write("in.bin", before[i]));
    EXPECT_EQ(into(before[i], listing), before[i]) << i;
    if (const std::size_t footer = after[i].find("OrbShdr"); footer != std::string::npos) {
      const auto* start = reinterpret_cast<const Bytef*>(&after[i][footer - code.size()]);
      after[i].replace(footer + 24, 4, littleEndian({crc32(0, start, code.size() + 16)}));
    }
    EXPECT_EQ(into(before[i], edited(listing, "s_endpgm", "s_nop 0\ns_nop 1\ns_endpgm")), after[i])
        << i;
  }
}

TEST_F(Patching, AContainerKeepsItsFooterAndConstantsInReach) {
  // The constant follows the footer, whose place the first instruction gives in steps of 8 bytes.
  const std::string code = machineCode(R"(
    .long 0xbeeb03ff, 3
    s_getpc_b64 s[0:1]
    .long 0x8000ff00, 20 + 28
    s_addc_u32 s1, s1, 0
    s_load_dword s0, s[0:1], 0
    s_endpgm)");
  std::string file = containerOf(true, code, {});
  const u64 start = file.find(code);
  file.insert(start + code.size() + 28, "DATA");
  file.replace(0x10, 4, littleEndian({wordAt(file, 0x10) + 4}));
  file.replace(0x34, 4, littleEndian({code.size() + 28}));

  const std::string patched = into(file, edited(listingOf(folder.write("in.bin", file)), "s_endpgm",
                                                "v_mov_b32 v40, s30\ns_endpgm"));
  const u64 footer = patched.find("OrbShdr");
  EXPECT_EQ(footer - start, 8 * (wordAt(patched, start + 4) + 1));
  EXPECT_EQ(wordAt(patched, footer + 8) >> 8, code.size() + 4);
  EXPECT_EQ(wordAt(patched, 0x34), footer + 28 - start);
  EXPECT_EQ(patched.substr(start + 12 + wordAt(patched, start + 16), 4), "DATA");
  EXPECT_EQ(0x24 + wordAt(patched, 0x10), footer + 28 + 4);
  EXPECT_EQ(wordAt(patched, 0x44), 0xc0000U | 4 << 6 | 10) << "RSRC1: 40 SGPRs and 44 VGPRs";

  const std::string input = folder.write("in.bin", file);
  const std::string late =
      folder.write("a.s", edited(listingOf(input), "shader:", "shader: s_nop 0"));
  EXPECT_TRUE(holds(runCommand({"asm", late, "--into", input, "-o", folder.path("late")}).err,
                    "keep that first"));
}

TEST_F(Patching, EachShaderOfAFileGoesBackToItsPlace) {
  const std::string first = withComputeFooter(storing(1));
  const std::string second = withComputeFooter(storing(2));
  std::string listing = listingOf(folder.write("in.bin", first + second));
  listing = edited(listing, "v1, 1 ", "v1, 1\ns_nop 0\ns_nop 0");
  const std::string patched = into(first + second, listing);
  EXPECT_EQ(patched.size(), first.size() + 8 + second.size());
  EXPECT_TRUE(patched.ends_with(second));

  const std::string archive = folder.write("archive", std::string(64, '\xff') + first + "index");
  const std::string found = runCommand({"disasm", archive, "--scan"}).out;
  EXPECT_TRUE(holds(found, "compute_shader_40:\n    v_mov_b32_e32 v1, 1"));
  EXPECT_TRUE(holds(runCommand({"info", archive, "--scan"}).out, "compute"));
  EXPECT_EQ(into(folder.read("archive"), edited(found, "v1, 1", "v1, 2")).substr(64, 16),
            storing(2));
  const Finished longer = runCommand({"asm", folder.write("a.s", edited(found, "v1, 1", "v1, 99")),
                                      "--into", archive, "-o", folder.path("out")});
  EXPECT_TRUE(holds(longer.err, "its size cannot change"));
}

TEST_F(Patching, AFailureLeavesEveryFileAsItWas) {
  const std::string container = containerOf(true, machineCode("s_endpgm"), {});
  const std::string sb = folder.write("a.sb", container);
  const std::string good = folder.write("good.s", "s_nop 0\ns_endpgm");
  const std::string out = folder.write("out.sb", "mine");
  const std::pair<Strings, std::string> failures[] = {
      {{folder.write("bad.s", "s_nop 0\n  s_endpgn"), "--into", sb, "-o", out}, "bad.s:2:3: "},
      {{good, "--into", sb, "-o", sb}, "a.sb is an input"},
      {{good, "-o", good}, "good.s is an input"},
      {{good, "-o", out}, "--into"},
      {{good, "--into", folder.path("none.sb"), "-o", out}, "none.sb: cannot read it"},
      {{good, "--into", folder.write("cut.sb", container.substr(0, 99)), "-o", out}, "cut off"},
      {{folder.write("vs.s", "vertex_shader: s_endpgm"), "--into", sb, "-o", out},
       "it is a pixel shader"}};
  for (auto [arguments, message] : failures) {
    arguments.insert(arguments.begin(), "asm");
    const Finished finished = runCommand(arguments);
    EXPECT_EQ(finished.status, 1);
    EXPECT_TRUE(holds(finished.err, message) && isOneLine(finished.err)) << finished.err;
  }
  EXPECT_EQ(folder.read("out.sb"), "mine");
  EXPECT_EQ(folder.read("a.sb"), container);
  EXPECT_EQ(folder.read("good.s"), "s_nop 0\ns_endpgm");
}

TEST_F(Patching, CasesPassWithANopAfterEachBranchAndFailWithAWrongEdit) {
  for (const auto& [path, part, wrong] : {std::tuple{collatzCase, "v1, v1, 3", "v1, v1, 1"},
                                          {mandelbrotCase, "v0, 9.0", "v0, 2.0"}}) {
    const std::string longer = withNopAfterEachBranch(listingOf(path));
    EXPECT_TRUE(holds(longer, "s_nop 0"));
    EXPECT_TRUE(holds(runWith(path, "a.s", longer).out, "1 passed"));
    EXPECT_TRUE(holds(runWith(path, "a.s", edited(longer, part, wrong)).out, "1 failed"));
  }
}

TEST_F(Patching, LongerCodeFindsWhatLayAroundItAndHarmsNothing) {
  // Adds a word behind the code, one in front of it, one far off, and what a function gives.
  CaseBuilder built = CaseBuilder::compute("s_endpgm", 1);
  const u64 entry = 0x500100;
  const std::string code = machineCode(R"(
    start: s_getpc_b64 s[8:9]
    pc: s_add_u32 s10, s8, behind - pc
      s_addc_u32 s11, s9, 0
      s_load_dword s12, s[10:11], 0
      s_add_u32 s10, s8, -8
      s_addc_u32 s11, s9, -1
      s_load_dword s13, s[10:11], 0
      s_add_u32 s10, s8, 0x300000 - 4
      s_addc_u32 s11, s9, 0
      s_load_dword s14, s[10:11], 0
      s_add_u32 s10, s8, function - pc
      s_addc_u32 s11, s9, 0
      s_waitcnt 0
      s_swappc_b64 s[8:9], s[10:11]
      s_add_u32 s12, s12, s13
      s_add_u32 s12, s12, s14
      v_mov_b32 v1, s12
      buffer_store_dword v1, off, s[0:3], 0
      s_endpgm
    function: s_branch on
    on: s_or_b32 s12, s12, 8
      s_setpc_b64 s[8:9]
    behind: .long 1)");
  built.memory.map(entry - 4, bytesOf(littleEndian({2}) + code));
  built.memory.map(entry + 0x300000, {4, 0, 0, 0});
  built.registers.program(gcn::Stage::Compute).pgmLo = entry >> 8;
  built.registers.program(gcn::Stage::Compute).pgmHi = 0;
  built.registers.program(gcn::Stage::Compute).rsrc1 &= ~0x3fU;
  built.expect = {{built.addBuffer(Bytes(4)), {15, 0, 0, 0}}, {entry, bytesOf(code)}};
  const std::string path = folder.write("a.case.json", formatCase(built));
  std::string listing = withNopAfterEachBranch(listingOf(path));
  listing = edited(listing, "v_mov_b32_e32 v1, s12", "v_mov_b32 v90, s12\nv_mov_b32 v1, v90");
  for (const char* backend : {"vulkan", "interpreter"}) {
    EXPECT_TRUE(holds(runWith(path, "a.s", listing, {"--backend", backend}).out, "1 passed"));
  }
  EXPECT_TRUE(
      holds(runWith(path, "a.s", edited(listing, ".long 0x00000001", ".long 0")).out, "1 failed"));
  const std::string patched = folder.path("patched.case.json");
  runCommand({"asm", folder.write("a.s", listing), "--into", path, "-o", patched});
  EXPECT_TRUE(holds(listingOf(patched), "v90"));
  EXPECT_TRUE(holds(runCommand({"run", patched}).out, "1 passed"));
}

TEST_F(Patching, AFetchShaderMayGrow) {
  CaseBuilder built =
      CaseBuilder::drawing("s_swappc_b64 s[0:1], s[0:1]\n v_mov_b32 v3, 0\n v_mov_b32 v4, 1.0\n"
                           "exp pos0 v1, v2, v3, v4 done\n s_endpgm",
                           "v_mov_b32 v0, 1.0\n exp mrt0 v0, v0, v0, v0 done vm\n s_endpgm", 1, 1);
  const u64 fetch = built.place(bytesOf(machineCode("v_mov_b32 v1, 0\n v_mov_b32 v2, 0\n"
                                                    "s_setpc_b64 s[0:1]")));
  built.addUserData(std::array{static_cast<u32>(fetch), static_cast<u32>(fetch >> 32)},
                    gcn::Stage::Vertex);
  built.expect = {{built.addTarget(), {255, 255, 255, 255}}};
  const std::string path = folder.write("a.case.json", formatCase(built));
  EXPECT_TRUE(holds(runCommand({"run", path}).out, "1 failed"));
  EXPECT_TRUE(holds(runWith(path, "a.s", R"(fetch_shader:
    v_cmp_eq_u32 vcc, 1, v0
    v_cndmask_b32 v1, -1.0, 4.0, vcc
    v_cmp_eq_u32 vcc, 2, v0
    v_cndmask_b32 v2, -1.0, 4.0, vcc
    s_setpc_b64 s[0:1])")
                        .out,
                    "1 passed"));
}

TEST_F(Patching, TheStageIsInferredOrAskedFor) {
  const std::string all = listingOf(mandelbrotCase);
  const std::string pixel = all.substr(all.find("pixel_shader:") + 14);
  EXPECT_TRUE(holds(runWith(mandelbrotCase, "a.s", pixel).out, "--stage vertex or pixel"));
  EXPECT_EQ(runWith(mandelbrotCase, "a.s", pixel, {"--stage", "pixel"}).status, 0);
  EXPECT_EQ(runWith(mandelbrotCase, "a.frag.s", pixel).status, 0);
  EXPECT_TRUE(holds(runWith(collatzCase, "a.s", all).out, "the case has no vertex shader"));
  EXPECT_TRUE(holds(runWith(collatzCase, "a.s", "s_nop 0\n s_rfe_b64 s[0:1]").out, "a.s:2: "));
  EXPECT_EQ(runWith(GCNSPV_EXAMPLES, "a.s", all).status, 2);
}

TEST_F(Patching, EditedGlslAndSpirvRunInPlaceOfATranslation) {
  CaseBuilder built = CaseBuilder::compute(
      "v_mov_b32 v1, 77\n buffer_store_dword v1, off, s[0:3], 0\n s_endpgm", 1);
  built.expect = {{built.addBuffer(Bytes(4)), {78, 0, 0, 0}}};
  const std::string path = folder.write("a.case.json", formatCase(built));
  for (const std::string& profile :
       Strings{"radeon", folder.write("device.json", runCommand({"profile"}).out)}) {
    runCommand({"translate", path, "-o", folder.path("out"), "--emit", "glsl,spvasm", "--profile",
                profile});
    const std::string glsl = edited(folder.read("out/a.comp.glsl"), "77u", "78u");
    const std::string spvasm = edited(folder.read("out/a.comp.spvasm"), "%uint 77", "%uint 78");
    const Strings strictly = {"--validation-layer"};
    EXPECT_TRUE(holds(runWith(path, "b.glsl", "\xef\xbb\xbf" + glsl, strictly).out, "1 passed"));
    EXPECT_TRUE(holds(runWith(path, "b.spvasm", spvasm, strictly).out, "1 passed"));
    EXPECT_TRUE(holds(runWith(path, "b.spv", folder.read("out/a.comp.spv")).out, "1 failed"));
  }
  const std::string start = "#version 450\nlayout(local_size_x = 1) in;\n";
  for (const auto& [name, contents, message] :
       {std::tuple<const char*, std::string, const char*>{"c.comp", start + "void main() { x; }",
                                                          "c.comp:3: "},
        {"c.comp", start + "layout(binding = 9) buffer B { uint b; }; void main() { b = 1; }",
         "storage buffer at set 0, binding 9"},
        {"c.frag", "#version 450\nvoid main() {}", "the case has no pixel shader"},
        {"c.glsl", std::string("\xff\xfe#\0", 4), "UTF-16"},
        {"c.spv", "junk", "c.spv: "}}) {
    EXPECT_TRUE(holds(runWith(path, name, contents).out, message));
  }
}

TEST_F(Patching, EachStageOfADrawTakesItsOwnGlslBack) {
  CaseBuilder built =
      CaseBuilder::drawing("buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen\n s_waitcnt 0\n"
                           "exp pos0 v4, v5, v6, v7 done\n s_endpgm",
                           "v_mov_b32 v0, 1.0\n exp mrt0 v0, v0, v0, v0 done vm\n s_endpgm", 1, 1);
  built.addBuffer(bytesOf(std::array<float, 12>{-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1}), 16,
                  gcn::Stage::Vertex);
  built.expect = {{built.addTarget(), {255, 255, 255, 255}}};
  const std::string path = folder.write("a.case.json", formatCase(built));
  runCommand({"translate", path, "-o", folder.path("out"), "--emit", "glsl", "--profile",
              folder.write("device.json", runCommand({"profile"}).out)});
  const Strings vertex = {"--replace", folder.path("out/a.vert.glsl"), "--validation-layer"};
  const std::string pixel = folder.read("out/a.frag.glsl");
  EXPECT_TRUE(holds(runWith(path, "b.frag", pixel, vertex).out, "1 passed"));
  EXPECT_TRUE(holds(runWith(path, "b.frag", edited(pixel, "1.0", "0.5"), vertex).out, "1 failed"));
}

TEST_F(Patching, AFileOfAnotherKindOrStageIsRefusedAndKept) {
  const std::string listing = folder.write("a.vert.s", "s_endpgm");
  const std::string pixel = folder.write("a.sb", containerOf(true, machineCode("s_endpgm"), {}));
  const std::string dump = folder.write("fs_0x0000000000000001_0.bin", machineCode("s_endpgm"));
  const std::string kept = folder.write("kept.case.json", "kept");
  const std::string source = folder.write("kept.s", "kept");
  const std::string out = folder.path("out");
  const std::vector<std::pair<Strings, std::string>> mistakes = {
      {{"run", "--report", kept, collatzCase}, "is named as a case"},
      {{"run", "--junit", kept, collatzCase}, "is named as a case"},
      {{"trace", collatzCase, "--thread", "0", "-o", kept}, "is named as a case"},
      {{"trace", pixel, "--pixel", "0,0"}, "it is a shader file"},
      {{"asm", listing, "-o", source}, "is named as a listing"},
      {{"asm", listing, "--into", pixel, "-o", kept}, "would have the format of"},
      {{"asm", listing, "--into", pixel, "-o", out}, "it is a pixel shader"},
      {{"asm", listing, "--into", dump, "-o", out}, "it is a pixel shader"},
      {{"asm", folder.write("b.s", "fetch_shader: s_endpgm"), "--into", pixel, "-o", out},
       "is of a fetch shader"},
      {{"asm", dump, "-o", out}, "`gcnspv disasm` makes a listing"},
      {{"run", mandelbrotCase, "--replace", listing, "--stage", "pixel"}, "is a vertex shader"}};
  for (const auto& [arguments, complaint] : mistakes) {
    const Finished finished = runCommand(arguments);
    EXPECT_NE(finished.status, 0) << complaint;
    EXPECT_TRUE(holds(finished.out + finished.err, complaint));
  }
  EXPECT_EQ(folder.read("kept.case.json") + folder.read("kept.s"), "keptkept");
}

TEST_F(Patching, AWrongUseGetsOneHelpfulLine) {
  const std::pair<Strings, std::string> uses[] = {
      {{"trnaslate", "x"}, "did you mean translate?"},
      {{"cache", "inof", "x"}, "did you mean info?"},
      {{"asm", "a.s"}, "--output is required"},
      {{"compile"}, "it has translate, run"},
      {{"run", GCNSPV_EXAMPLES, "--device", "99"}, "there is no Vulkan device 99"},
      {{"run", GCNSPV_EXAMPLES, "--device", "nvidia"}, "a device's number"}};
  for (const auto& [arguments, message] : uses) {
    const Finished finished = runCommand(arguments);
    EXPECT_NE(finished.status, 0);
    EXPECT_TRUE(holds(finished.err, message) && isOneLine(finished.out + finished.err))
        << finished.out << finished.err;
  }
  const std::string shader = folder.write("in/a.bin", storing(1));
  EXPECT_TRUE(holds(runCommand({"run", shader}).out, "a shader file, and not a case"));
  folder.write("in/b.case.jsn", "");
  EXPECT_TRUE(holds(runCommand({"run", folder.path("in")}).err, "passed over 2 files"));
}

} // namespace
} // namespace gcnspv::test
