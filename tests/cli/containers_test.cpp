#include "tests/cli/shader_files.hpp"
#include "tests/support/case_builder.hpp"
#include "tests/support/device.hpp"

namespace gcnspv::test {
namespace {

/// One triangle over the whole target. Parameter n is n + 1 throughout.
std::string threeParameters() {
  static const std::string code = machineCode(R"(v_and_b32 v1, 1, v0
      v_lshrrev_b32 v2, 1, v0
      v_cvt_f32_u32 v1, v1
      v_cvt_f32_u32 v2, v2
      v_mad_f32 v1, v1, 4.0, -1.0
      v_mad_f32 v2, v2, 4.0, -1.0
      v_mov_b32 v3, 0
      v_mov_b32 v4, 1.0
      v_mov_b32 v5, 2.0
      v_mov_b32 v6, 3.0
      exp pos0 v1, v2, v3, v4 done
      exp param0 v4, v4, v4, v4
      exp param1 v5, v5, v5, v5
      exp param2 v6, v6, v6, v6
      s_endpgm)");
  return code;
}

/// Red is attribute 0, and green attribute 1.
std::string twoAttributes() {
  static const std::string code = machineCode(R"(s_mov_b32 m0, s0
      v_interp_p1_f32 v2, v0, attr0.x
      v_interp_p2_f32 v2, v1, attr0.x
      v_interp_p1_f32 v3, v0, attr1.x
      v_interp_p2_f32 v3, v1, attr1.x
      exp mrt0 v2, v3, v3, v3 done vm
      s_endpgm)");
  return code;
}

std::string vertexContainer() {
  return containerOf(false, threeParameters(), {{15, "uv"}, {16, "tint"}, {17, "fog"}});
}

std::string pixelContainer(const std::vector<TableEntry>& table = {{15, "fog"}, {16, "uv"}}) {
  return containerOf(true, twoAttributes(), table);
}

class Containers : public Converting {
protected:
  Finished pair(const std::string& vertex, const std::string& pixel) const {
    static const std::string profile = [] {
      // The tests' device goes without these under an older validation layer.
      json probed = json::parse(runCommand({"profile"}).out);
      probed["floatControls2"] = probed["maximalReconvergence"] = false;
      return probed.dump();
    }();
    return runCommand({"translate", "--pair", folder.path(vertex), folder.path(pixel), "-o",
                       folder.path("out"), "--profile", folder.write("device.json", profile)});
  }

  /// What the pixel shader of a translated pair finds in its two attributes.
  std::array<long, 2> drawn(const std::string& name) const {
    CaseBuilder built = CaseBuilder::drawing("s_endpgm", "s_endpgm", 1, 1);
    const u64 target = built.addTarget("R32G32B32A32_SFLOAT", 16);
    const std::array stages = {spirvStage(gcn::Stage::Vertex, moduleOf(name + ".vert.spv")),
                               spirvStage(gcn::Stage::Pixel, moduleOf(name + ".frag.spv"))};
    const std::vector<u32> texel = wordsAt(orThrow(sharedExecutor().run(built, stages)), target, 2);
    return {std::lround(std::bit_cast<float>(texel[0])),
            std::lround(std::bit_cast<float>(texel[1]))};
  }
};

TEST_F(Containers, EachShaderOfAFileGivesWhatItGivesAlone) {
  const std::string formatWord = littleEndian({0x9270});
  const std::vector<std::pair<std::string, std::string>> kinds = {
      {vertexContainer(), ".vert.spv"},
      {pixelContainer().substr(0x24), ".frag.spv"},
      {inPiglet(pixelContainer()), ".frag.spv"},
      {formatWord + inPiglet(vertexContainer()), ".vert.spv"},
      {withComputeFooter(storing(1)), ".comp.spv"},
      {withComputeFooter(storing(2)) + "constants, odd.", ".comp.spv"}};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    folder.write(fmt::format("in/{}.bin", i), kinds[i].first);
    for (std::size_t j = 0; j < kinds.size(); ++j) {
      folder.write(fmt::format("in/{}{}.bin", i, j), kinds[i].first + kinds[j].first);
    }
  }
  EXPECT_TRUE(translate().out.ends_with("78 translated, 0 failed\n"));
  const Strings written = folder.list("out");
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    for (std::size_t j = 0; j < kinds.size(); ++j) {
      Strings modules;
      for (const std::string& name : written) {
        if (name.starts_with(fmt::format("{}{}.", i, j)) && name.ends_with(".spv")) {
          modules.push_back(folder.read("out/" + name));
        }
      }
      EXPECT_TRUE(modules == (Strings{folder.read(fmt::format("out/{}{}", i, kinds[i].second)),
                                      folder.read(fmt::format("out/{}{}", j, kinds[j].second))}))
          << i << j;
    }
  }
}

TEST_F(Containers, JoinedFpPs4DumpsAreSeveralShaders) {
  const auto dump = [](const std::string& code) {
    return littleEndian({0x2e0c | (code.size() / 4 - 1) << 16}) + code +
           littleEndian({0x2e07, 1, 0x2e08, 1, 0x2e09, 1, 0x2e13, 8});
  };
  folder.write("in/two.dump", dump(storing(1)) + dump(storing(2)));
  EXPECT_EQ(translate().out, "2 translated, 0 failed\n");
}

TEST_F(Containers, AShaderThatIsCutOffAmongOthersIsAFailure) {
  const std::string whole = vertexContainer();
  for (const std::string& cut : {pixelContainer().substr(0, 130), inPiglet(whole).substr(0, 30)}) {
    for (const std::string& file : {whole + cut, cut + whole}) {
      folder.write("in/a.sb", file);
      const Finished finished = translate({"--force"});
      EXPECT_TRUE(finished.out.ends_with("1 translated, 1 failed\n")) << finished.out;
      EXPECT_TRUE(holds(finished.err, "cut off"));
    }
  }
}

TEST_F(Containers, EveryCommandShowsEachShader) {
  const std::string path = folder.write("two.sb", vertexContainer() + pixelContainer());
  const std::string second = fmt::format("at byte {:#x}", vertexContainer().size());
  for (const auto& [command, parts] : std::vector<std::pair<std::string, Strings>>{
           {"info", {"stage        vertex", second, "stage        pixel"}},
           {"disasm", {"exp param2", second, "v_interp_p1_f32"}},
           {"cfg", {"function 0 after", "function 1 after"}},
           {"bench", {"two.00000000\t15\t", "\t7\t"}}}) {
    const Finished finished = runCommand({command, path});
    EXPECT_EQ(finished.status, 0) << finished.err;
    for (const std::string& part : parts) {
      EXPECT_TRUE(holds(finished.out, part));
    }
  }
}

TEST_F(Containers, APairLinksBySemantics) {
  folder.write("v.sb", vertexContainer());
  constexpr u32 defaultOfOnes = 0x300;
  constexpr u32 flat = 0x400;
  for (const auto& [first, second, expected] : {std::tuple{17U, 16U, std::array{3L, 2L}},
                                                {17U, 17U | flat, {3, 3}},
                                                {40U | defaultOfOnes | flat, 16U, {1, 2}},
                                                {17U, 40U, {3, 0}}}) {
    folder.write("p.sb", pixelContainer({{first}, {second}}));
    ASSERT_EQ(pair("v.sb", "p.sb").out, "1 translated, 0 failed\n");
    EXPECT_EQ(drawn("v+p"), expected);
  }
  EXPECT_TRUE(holds(stageOf("v+p", 1)["assumptions"].dump(), "exports no semantic 40"));
}

TEST_F(Containers, APigletPairLinksByNames) {
  folder.write("v.bin", inPiglet(vertexContainer()));
  folder.write("p.bin", inPiglet(pixelContainer()));
  ASSERT_EQ(pair("v.bin", "p.bin").status, 0);
  EXPECT_EQ(drawn("v+p"), (std::array{3L, 1L}));

  folder.write("p.bin", inPiglet(pixelContainer({{15, "fog"}, {16, "normal"}})));
  EXPECT_TRUE(holds(pair("v.bin", "p.bin").err, "no varying named \"normal\""));
}

TEST_F(Containers, APairIsFoundInAFileOfSeveral) {
  std::string vertex = vertexContainer();
  std::string pixel = pixelContainer();
  vertex[0xf] = pixel[0xf] = 2; // The GLSL compiler's, so they link by names with no wrapper too.
  folder.write("all.sb", pixel + vertex);
  ASSERT_EQ(pair("all.sb", "all.sb").status, 0);
  EXPECT_EQ(drawn(fmt::format("all.{:08x}+all.00000000", pixel.size())), (std::array{3L, 1L}));

  folder.write("all.sb", pixel + vertex + pixel);
  EXPECT_TRUE(holds(pair("all.sb", "all.sb").err, "holds 2 pixel shaders; choose one"));
  EXPECT_EQ(pair("all.sb", fmt::format("all.sb@{:#x}", (pixel + vertex).size())).status, 0);
  EXPECT_TRUE(holds(pair("all.sb", "all.sb@4").err, "no shader starts at byte 4"));
}

TEST_F(Containers, OnlyAFileOnItsOwnAssumesItsLocations) {
  folder.write("in/v.sb", vertexContainer());
  folder.write("in/p.sb", pixelContainer());
  translate({"--pair", folder.path("in/v.sb"), folder.path("in/p.sb")});
  for (const char* name : {"v", "p"}) {
    EXPECT_TRUE(holds(stageOf(name)["assumptions"].dump(), "translated apart"));
  }
  EXPECT_FALSE(holds(folder.read("out/v+p.json"), "translated apart"));
  EXPECT_EQ(stageOf("v+p")["outputLocations"], stageOf("v")["outputLocations"]);
  EXPECT_TRUE(holds(pair("in/p.sb", "in/v.sb").err, "not a pixel and a vertex shader"));
  EXPECT_TRUE(holds(pair("in/v.sb", "none.sb").err, "none.sb: cannot read it"));
}

TEST_F(Containers, ACustomAttributeIsAnAssumption) {
  folder.write("in/p.sb", pixelContainer({{15}, {16 | 0x1000}}));
  translate();
  const std::string assumptions = stageOf("p")["assumptions"].dump();
  EXPECT_TRUE(holds(assumptions, "attribute 1 is interpolated as any other"));
  EXPECT_FALSE(holds(assumptions, "attribute 0"));
}

TEST_F(Containers, TheReflectionAndInfoSayWhatTheDeviceMustHave) {
  const std::string path = folder.write("in/wide.bin", machineCode(R"(v_cvt_f64_u32 v[2:3], v0
      v_mul_f64 v[2:3], v[2:3], v[2:3]
      ds_swizzle_b32 v3, v3 offset:0x041f
      v_readlane_b32 s4, v3, 37
      buffer_store_dwordx2 v[2:3], v0, s[0:3], s4 offen
      s_endpgm)"));
  folder.write("in/plain.bin", machineCode("s_endpgm"));
  ASSERT_EQ(translate({"--subgroup-size", "8"}).status, 0);
  json stage = stageOf("wide");
  const std::string info = runCommand({"info", path, "--subgroup-size", "8"}).out;
  EXPECT_EQ(stage["subgroupSize"], 8);
  EXPECT_TRUE(holds(info, "subgroup     8 invocations"));
  for (const auto& [key, name] : {std::pair{"features", "shaderFloat64"},
                                  {"features", "computeFullSubgroups"},
                                  {"features", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
                                  {"features", "robustBufferAccess2"},
                                  {"floatControls", "shaderDenormPreserveFloat64"}}) {
    EXPECT_TRUE(holds(stage[key].dump(), name));
    EXPECT_TRUE(holds(info, name));
    EXPECT_EQ(stageOf("plain")[key], json::array());
  }
}

} // namespace
} // namespace gcnspv::test
