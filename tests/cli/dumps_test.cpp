#include "emulator-hooks/cases/case_file.hpp"
#include "tests/cli/shader_files.hpp"
#include "tests/support/case_builder.hpp"

#include <spirv/unified1/spirv.h>

#include <filesystem>
#include <fstream>

namespace gcnspv::test {
namespace {

class Dumps : public Converting {
protected:
  static std::string vertexCode() {
    return machineCode("s_swappc_b64 s[0:1], s[0:1]\n exp pos0 v4, v5, v6, v6 done\n s_endpgm");
  }
  /// Semantic 5, by instance.
  static std::string fetchCode() {
    return machineCode(R"(s_load_dwordx4 s[4:7], s[2:3], 20
                          buffer_load_format_xyz v[4:6], v3, s[4:7], 0 idxen
                          s_setpc_b64 s[0:1])");
  }
  static std::string pixelCode() {
    return machineCode(R"(s_mov_b32 m0, s12
                          v_interp_p1_f32 v2, v0, attr0.x
                          v_interp_p2_f32 v2, v1, attr0.x
                          v_mov_b32 v3, 0
                          image_sample v[0:3], v[2:3], s[0:7], s[8:11] dmask:15
                          exp mrt0 v0, v1, v2, v3 done vm
                          s_endpgm)");
  }
};

TEST_F(Dumps, EachEmulatorsNamesGiveTheStage) {
  const std::string code = machineCode("s_endpgm");
  for (const char* name :
       {"fs_0x00000000000000a1_0.bin", "vs_0x00000000000000a2.bin", "PSSHDR_00000000000000A3.bin",
        "CS_0X00000000000000A4_1.BIN", "unnamed"}) {
    folder.write(std::string("in/") + name, code);
  }
  folder.write("in/profile.bin", std::string(64, '\xff'));
  folder.write("in/fs_0x00000000000000a1_0.spv", "shadPS4's");
  folder.write("in/fs_0x00000000000000a1_0.asl.txt", "a listing");
  EXPECT_EQ(translate().out, "1 identical to another input, and copied from it\n"
                             "5 translated, 0 failed, 3 passed over\n");
  for (const char* name :
       {"fs_0x00000000000000a1_0.frag", "vs_0x00000000000000a2.vert",
        "PSSHDR_00000000000000A3.frag", "CS_0X00000000000000A4_1.comp", "unnamed.comp"}) {
    EXPECT_TRUE(isValid(name + std::string(".spv"))) << name;
  }
}

TEST_F(Dumps, AFetchShaderIsFoundByEachOfItsNames) {
  u32 number = 0;
  for (const char* name :
       {"vs_0x{:016x}.fetch.bin", "vs_0x{:016x}_fetch.bin", "vs_fetch_0x{:016x}.bin"}) {
    const std::string stem = fmt::format("vs_0x{:016x}_0", ++number);
    const std::string path = folder.write("in/" + stem + ".bin", vertexCode());
    folder.write("in/" + fmt::format(fmt::runtime(name), number), fetchCode());
    EXPECT_EQ(translate().status, 0);
    const json attribute = stageOf(stem).at("vertexAttributes").at(0);
    EXPECT_EQ(attribute["semantic"], 5) << name;
    EXPECT_EQ(attribute["instancesPerStep"], 1);
    EXPECT_TRUE(holds(runCommand({"disasm", path}).out, ";     buffer_load_format_xyz v[4:6]"));
  }
  EXPECT_EQ(folder.list("out").size(), 6U);

  EXPECT_EQ(translate({"--vertex-fetch", "pulled"}).status, 0);
  EXPECT_EQ(stageOf("vs_0x0000000000000001_0").at("buffers").at(0)["descriptor"],
            "load4(s[2:3] + 0x50)");
}

TEST_F(Dumps, DisasmListsTheFetchShaderOfACase) {
  CaseBuilder built =
      CaseBuilder::drawing("s_swappc_b64 s[0:1], s[0:1]\n s_endpgm", "s_endpgm", 1, 1);
  const u64 address = built.place(bytesOf(fetchCode() + machineCode("s_sleep 1")));
  built.addUserData(std::array{static_cast<u32>(address), static_cast<u32>(address >> 32)},
                    gcn::Stage::Vertex);
  const std::string listing =
      runCommand({"disasm", folder.write("A.CASE.JSON", formatCase(built))}).out;
  EXPECT_TRUE(holds(listing, "fetch_shader:\n    s_load_dwordx4"));
  EXPECT_TRUE(holds(listing, fmt::format(" ; {:#x}\n", address)));
  EXPECT_LT(listing.find("s_setpc_b64 s[0:1]"), listing.find("\n\npixel_shader:"));
}

TEST_F(Dumps, FlagsTakeThePlaceOfAssumptions) {
  folder.write("in/c.bin", storing(1));
  folder.write("in/p.bin", pixelCode());
  translate();
  EXPECT_TRUE(holds(stageOf("c")["assumptions"].dump(), "64 by 1 by 1"));
  EXPECT_EQ(stageOf("p").at("images").at(0)["dimension"], "2d");

  EXPECT_EQ(translate({"--workgroup-size", "4,2", "--image-type", "3d", "--register",
                       "CB_SHADER_MASK=0xf00"})
                .status,
            0);
  EXPECT_EQ(stageOf("c")["workgroupSize"], json({4, 2, 1}));
  EXPECT_FALSE(holds(stageOf("c")["assumptions"].dump(), "threads"));
  EXPECT_EQ(stageOf("p").at("images").at(0)["dimension"], "3d");
  EXPECT_EQ(stageOf("p")["outputLocations"], json({2}));
}

TEST_F(Dumps, AWrongFlagIsNamed) {
  for (const Strings& flags : std::vector<Strings>{{"--stage", "mesh"},
                                                   {"--workgroup-size", "64,64"},
                                                   {"--user-sgprs", "17"},
                                                   {"--image-type", "0x10000=4d"},
                                                   {"--vertex-input", "v4:5"},
                                                   {"--fetch-shader", folder.path("none")},
                                                   {"--emit", "hlsl"},
                                                   {"--report", "report.txt"}}) {
    const Finished finished = translate(flags);
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(holds(finished.err, flags[0]));
  }
  EXPECT_TRUE(holds(translate({"--register", "SPI_PS_INPUT_ADR=2"}).err,
                    "did you mean SPI_PS_INPUT_ADDR?"));
}

TEST_F(Dumps, ASecondRunRedoesOnlyWhatChanged) {
  for (u32 i = 0; i < 4; ++i) {
    folder.write(fmt::format("in/{}.bin", i), storing(i));
  }
  EXPECT_EQ(translate({"--no-validate"}).out, "4 translated, 0 failed\n");
  EXPECT_EQ(translate().out, "4 translated, 0 failed\n");
  const auto written = std::filesystem::last_write_time(folder.path("out/3.comp.spv"));
  EXPECT_EQ(translate({"--no-validate"}).out, "0 translated, 0 failed, 4 up to date\n");

  folder.write("in/0.bin", storing(9));
  std::filesystem::remove(folder.path("out/1.comp.spv"));
  std::filesystem::remove(folder.path("out/2.json"));
  EXPECT_EQ(translate().out, "3 translated, 0 failed, 1 up to date\n");
  EXPECT_TRUE(isValid("1.comp.spv"));
  EXPECT_EQ(std::filesystem::last_write_time(folder.path("out/3.comp.spv")), written);
  EXPECT_EQ(translate({"--force"}).out, "4 translated, 0 failed\n");
  EXPECT_EQ(translate({"--subgroup-size", "8"}).out, "4 translated, 0 failed\n");
}

TEST_F(Dumps, AnOutputFolderInsideTheInputIsNotSearched) {
  folder.write("in/a.bin", storing(1));
  const Strings arguments = {"translate", folder.path("in"), "-o", folder.path("in/out")};
  runCommand(arguments);
  EXPECT_EQ(runCommand(arguments).out, "0 translated, 0 failed, 1 up to date\n");
}

TEST_F(Dumps, IdenticalShadersShareOneTranslationEvenIfItCannotBeWritten) {
  for (const char* name : {"in/a/x.bin", "in/b/x.bin", "in/b/x.code"}) {
    folder.write(name, storing(1));
  }
  folder.write("out/a", "a file where a folder should be");
  const Finished finished = translate({"--jobs", "1", "--report", folder.path("r.json")});
  EXPECT_TRUE(finished.out.ends_with("2 translated, 1 failed\n")) << finished.out;
  EXPECT_TRUE(isValid("b/x.comp.spv"));
  EXPECT_EQ(folder.read("out/b/x.comp.spv"), folder.read("out/b/x-2.comp.spv"));
  EXPECT_EQ(json::parse(folder.read("r.json"))["inputs"][2]["sameAs"], "a/x");
}

TEST_F(Dumps, FailuresAreGroupedCommonestFirst) {
  folder.write("in/gs_0x1_0.bin", machineCode("s_sethalt 1\n s_endpgm"));
  for (u32 i = 0; i < 3; ++i) {
    folder.write(fmt::format("in/cs_0x{}_0.bin", i),
                 machineCode(fmt::format("s_branch {}", 100 + i)));
  }
  const Finished finished = translate({"--report", folder.path("r.json")});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.out, fmt::format(R"(Failures by cause:
      3  the program goes on at N, which is outside mapped memory
         such as {0}/cs_0x0_0.bin
      1  s_sethalt: halting or killing a wave needs the console's debugger (geometry shader)
         such as {0}/gs_0x1_0.bin
0 translated, 4 failed
)",
                                      folder.path("in")));
  const json report = json::parse(folder.read("r.json"));
  EXPECT_EQ(report["causes"][0]["count"], 3);
  EXPECT_EQ(report["inputs"][1]["error"]["instruction"], "s_branch 101");
}

TEST_F(Dumps, AScanFindsShadersAcrossItsWindows) {
  const std::string path = folder.write("in/game.pak", "an archive");
  EXPECT_TRUE(holds(translate().err, "--scan"));
  {
    std::fstream archive(path, std::ios::in | std::ios::out | std::ios::binary);
    archive.seekp(0x101) << withComputeFooter(storing(1));
    archive.seekp((48 << 20) - 20) << withComputeFooter(storing(2));
    archive.seekp((96 << 20) - 8) << withComputeFooter(storing(3));
  }
  EXPECT_EQ(translate({"--scan"}).out, "3 translated, 0 failed\n");
  for (const char* offset : {"00000101", "02ffffec", "05fffff8"}) {
    EXPECT_TRUE(isValid(fmt::format("game.{}.comp.spv", offset))) << offset;
  }
}

TEST_F(Dumps, OtherFormsAreWrittenBesideTheModule) {
  folder.write("in/p.bin", pixelCode());
  EXPECT_EQ(
      translate({"--emit", "spvasm,ir", "--emit", "glsl", "--debug-info", "--dump-passes"}).status,
      0);
  EXPECT_TRUE(isValid("p.frag.spv"));
  const std::string assembly = folder.read("out/p.frag.spvasm");
  EXPECT_TRUE(spv::assemble(assembly));
  const std::size_t line = assembly.rfind("OpLine", assembly.find("OpImageSample"));
  ASSERT_NE(line, std::string::npos);
  EXPECT_TRUE(holds(assembly.substr(line, 60), " 65552 0 ; 0x10010  image_sample"));
  EXPECT_TRUE(holds(folder.read("out/p.frag.glsl"), "texture("));
  EXPECT_TRUE(holds(folder.read("out/p.frag.ir"), "ImageSampleImplicitLod"));
  EXPECT_TRUE(holds(folder.read("out/p.frag.01-lift.ir"), "TextureSample"));
}

TEST_F(Dumps, APassAfterStructuringBelongsToItsStage) {
  folder.write("in/fs_0x1.bin", machineCode(R"(v_readfirstlane_b32 s2, v0
                                               s_load_dwordx8 s[8:15], s[0:1], s2
                                               s_waitcnt lgkmcnt(0)
                                               image_load v[0:3], v[0:1], s[8:15] dmask:15 unorm
                                               exp mrt0 v0, v1, v2, v3 done vm
                                               s_endpgm)"));
  ASSERT_EQ(translate({"--emit", "ir", "--dump-passes"}).status, 0);
  const Strings files = folder.list("out");
  const auto last = std::ranges::find_if(
      files, [](const std::string& name) { return name.ends_with("-mark-non-uniform.ir"); });
  ASSERT_NE(last, files.end());
  EXPECT_TRUE(last->starts_with("fs_0x1.frag.")) << *last;
  EXPECT_TRUE(last[-1].ends_with("-structurize.ir")) << last[-1];
  const std::string nonUniform = fmt::format("[{:#x}]", u32{SpvDecorationNonUniform});
  EXPECT_TRUE(holds(folder.read("out/fs_0x1.frag.ir"), nonUniform));
}

TEST_F(Dumps, ThePassesBeforeAFailureAreDumped) {
  folder.write("in/vs_0x1.bin", machineCode("exp pos0 v0, v0, v0, v0 compr\n s_endpgm"));
  EXPECT_EQ(translate({"--dump-passes"}).status, 1);
  const Strings dumps = folder.list("out");
  EXPECT_EQ(dumps.at(0), "vs_0x1.vert.01-lift.ir");
  EXPECT_TRUE(dumps.back().ends_with("-lower-thread-ids.ir")) << dumps.back();
}

TEST_F(Dumps, OptTakesADumpToTheNext) {
  folder.write("in/p.bin", pixelCode());
  ASSERT_EQ(translate({"--dump-passes"}).status, 0);
  Strings dumps = folder.list("out");
  std::erase_if(dumps, [](const std::string& name) { return !name.ends_with(".ir"); });
  std::string passes;
  for (const std::string& name : std::span(dumps).subspan(1)) {
    passes += (passes.empty() ? "" : ",") +
              std::filesystem::path(name.substr(name.find('-') + 1)).stem().string();
  }
  const Finished opt = runCommand({"opt", folder.path("out/" + dumps[0]), "--passes", passes});
  ASSERT_EQ(opt.status, 0) << opt.err;
  const auto program = [](const std::string& text) {
    const std::size_t start = text.find("\n.capabilities");
    return text.substr(start, text.find("; checksum") - start);
  };
  EXPECT_EQ(program(opt.out), program(folder.read("out/" + dumps.back())));
}

TEST_F(Dumps, OptNamesWhatItCannotRun) {
  const std::string path = folder.write("a.ir", "entry:\r\n  Return\r\n");
  EXPECT_EQ(runCommand({"opt", path, "--passes", "simplify"}).status, 0);
  EXPECT_TRUE(holds(runCommand({"opt", path, "--passes", "simplfy"}).err, "simplfy"));
  const std::string bad = folder.write("b.ir", "entry:\n  %x = IAdd:u32 %y 1\n  Return\n");
  EXPECT_TRUE(holds(runCommand({"opt", bad, "--passes", "simplify"}).err, "%y"));
}

TEST_F(Dumps, InfoShowsTheFileEvenIfItDoesNotTranslate) {
  const Finished info = runCommand({"info", folder.write("p.bin", pixelCode())});
  for (const char* part :
       {"stage        pixel", "SPI_SHADER_COL_FORMAT       0x00000009",
        "wave model   lane: ", "sampled image, 2D, from s[0:7]", "there are 12 user SGPRs"}) {
    EXPECT_TRUE(holds(info.out, part));
  }
  const Finished hull = runCommand({"info", folder.write("hs_0x1_0.bin", storing(1))});
  EXPECT_EQ(hull.status, 0);
  EXPECT_TRUE(holds(hull.out, "stage        hull"));
  EXPECT_EQ(runCommand({"disasm", folder.path("hs_0x1_0.bin")}).status, 0);
}

TEST_F(Dumps, AFileThatIsTooLargeIsRefusedUnread) {
  std::filesystem::resize_file(folder.write("in/cs_0x1_0.bin", ""), u64{8} << 30);
  EXPECT_TRUE(holds(translate().err, "larger than the limit of 32 MiB"));
}

TEST_F(Dumps, WhatMacOsAddsToAFolderIsNoInput) {
  folder.write("in/a.bin", storing(1));
  folder.write("in/._a.sb", "attributes");
  folder.write("in/._a.case.json", "attributes");
  EXPECT_EQ(translate().out, "1 translated, 0 failed, 2 passed over\n");
  EXPECT_TRUE(holds(runCommand({"run", folder.path("in")}).out, "holds no .case.json file"));
}

TEST_F(Dumps, AReportReplacesNoReflection) {
  folder.write("in/report.bin", storing(1));
  EXPECT_EQ(translate({"--report", folder.path("in/../out/report.json")}).status, 1);
  EXPECT_EQ(stageOf("report")["stage"], "comp");
}

TEST_F(Dumps, AScanTakesNoCodeThatHoldsAFooter) {
  folder.write("in/game.pak", "odd" + withComputeFooter(withComputeFooter(storing(1))));
  EXPECT_EQ(translate({"--scan"}).out, "1 translated, 0 failed\n");
}

TEST_F(Dumps, TooManyInstructionsAreRefused) {
  std::filesystem::resize_file(folder.write("in/cs_0x1_0.bin", ""), 8 << 20);
  EXPECT_TRUE(holds(translate().err, "more than 1048576 instructions"));
}

/// A loop with this many exits, each of which ends a block.
std::string loopWithExits(u32 count) {
  return machineCode(fmt::format(R"(again:
                                    .rept {}
                                      s_add_u32 s4, s4, 1
                                      s_cbranch_scc1 done
                                    .endr
                                    s_branch again
                                    done: buffer_store_dword v0, off, s[0:3], s4
                                    s_endpgm)",
                                 count));
}

TEST_F(Dumps, GlslIsRefusedBeforeItOverflowsTheStack) {
  folder.write("in/fits.bin", loopWithExits(1490));
  folder.write("in/long.bin", loopWithExits(3000));
  const Finished finished = translate({"--emit", "glsl", "--no-validate"});
  EXPECT_TRUE(holds(finished.err, "long.bin: the SPIR-V has more than the limit of 1500 blocks"));
  EXPECT_TRUE(holds(folder.read("out/fits.comp.glsl"), "void main()"));
}

TEST_F(Dumps, TooManyBlocksForTheValidatorAreRefused) {
  folder.write("in/a.bin", machineCode(R"(.rept 9000
                                            s_add_u32 s4, s4, 1
                                            s_cbranch_scc1 1
                                            v_add_i32 v0, vcc, s4, v0
                                          .endr)") +
                               storing(1));
  EXPECT_TRUE(holds(translate().err, "the limit of 16384 blocks"));
  EXPECT_EQ(translate({"--no-validate"}).out, "1 translated, 0 failed\n");
}

TEST_F(Dumps, ProgressShowsOnlyOnATerminal) {
  folder.write("in/a.bin", storing(1));
  EXPECT_EQ(translate().err, "");
  const Finished inTerminal = runProgram(
      {GCNSPV_PYTHON, "-c", "import pty, sys; pty.spawn(sys.argv[1:], stdin_read=lambda _: b'')",
       GCNSPV_PROGRAM, "translate", folder.path("in"), "-o", folder.path("out")});
  EXPECT_TRUE(holds(inTerminal.out, "###] 1/1"));
}

TEST_F(Dumps, ACaseAsPeopleSaveItGivesTheSameFiles) {
  folder.write("in/plain.case.json", R"({"format": 1, "dispatch": [1, 1, 1],
      "registers": {"COMPUTE_PGM_LO": "0xab", "COMPUTE_NUM_THREAD_X": 1, "COMPUTE_NUM_THREAD_Y": 1,
                    "COMPUTE_NUM_THREAD_Z": 1},
      "memory": [{"address": "0xab00", "hex": "000081bf"}]})");
  folder.write("in/é è.Case.JSON",
               "\xef\xbb\xbf{\"memory\": [{\"hex\": \"00 00 81 BF\", \"address\": \"0XAB00\"}],\r\n"
               "\"registers\": {\"COMPUTE_NUM_THREAD_Z\": 1, \"COMPUTE_NUM_THREAD_Y\": 1,\r\n"
               "\"COMPUTE_NUM_THREAD_X\": 1, \"COMPUTE_PGM_LO\": 171},\r\n"
               "\"dispatch\": [1, 1, 1], \"format\": 1}\r\n");
  EXPECT_TRUE(holds(translate().out, "1 identical"));
  EXPECT_TRUE(isValid("é è.comp.spv"));
}

TEST(Help, EveryCommandHasAnExample) {
  for (const char* command : {"translate", "run", "conform", "profile", "bench", "info", "disasm",
                              "structurize", "cfg", "cache"}) {
    EXPECT_TRUE(
        holds(runCommand({command, "--help"}).out, fmt::format("Example:\n  gcnspv {} ", command)));
  }
}

} // namespace
} // namespace gcnspv::test
