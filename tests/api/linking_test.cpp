// A vertex shader is translated without its pixel shader.
#include "tests/api/draw_scenes.hpp"
#include "tests/support/assembler.hpp"
#include "tests/support/process.hpp"

#include <set>

namespace gcnspv::test {
namespace {

/// Parameter n is 100 (n + 1) plus the pixel's X. The target takes attribute 0, plus a thousandth
/// of attribute 1.
struct ManyParameters : Scene {
  ManyParameters(u32 count, Topology topology = Topology::TriangleList)
      : Scene(topology, {{0, 0, 0, {0}}, {16, 0, 0, {16}}, {0, 16, 0, {0}}}, "R32_SFLOAT", 4, R"(
            v_interp_p1_f32 v4, v0, attr0.x
            v_interp_p2_f32 v4, v1, attr0.x
            v_interp_p1_f32 v5, v0, attr1.x
            v_interp_p2_f32 v5, v1, attr1.x
            v_mac_f32 v4, 0x3a83126f, v5
            exp mrt0 v4, v4, v4, v4 done vm
            s_endpgm)") {
    std::string code = R"(
        buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
        buffer_load_dword v8, v0, s[0:3], 0 idxen offset:16
        exp pos0 v4, v5, v6, v7 done)";
    for (u32 parameter = 0; parameter < count; ++parameter) {
      code += fmt::format("\nv_add_f32 v8, 100.0, v8\nexp param{} v8, v8, v8, v8", parameter);
    }
    const u64 address = place(bytesOf(assemble(code + "\ns_endpgm")));
    registers.program(gcn::Stage::Vertex).pgmLo = static_cast<u32>(address >> 8);
    exported = count;
  }

  void map(u32 first, u32 second) {
    registers.spiPsInputCntl[0] = first;
    registers.spiPsInputCntl[1] = second;
    expectPicture([&](float x, float) { return valueOf(first, x) + valueOf(second, x) / 1000; });
  }

  float valueOf(u32 control, float x) const {
    using namespace gcn::ps_input_cntl;
    if (useDefault.of(control) != 0) {
      return defaultValue.of(control) >= 2 ? 1 : 0;
    }
    const u32 which = parameter.of(control);
    return which >= exported
               ? 0
               : 100 * static_cast<float>(which + 1) + (flatShade.of(control) != 0 ? 0 : x);
  }

  u32 exported = 0;
};

constexpr u32 flatBit = gcn::ps_input_cntl::flatShade.mask();
constexpr u32 defaultOfOne = 0x320;

using Linking = VulkanHost;

TEST_F(Linking, AHundredMappingsTranslateTheVertexShaderOnce) {
  ManyParameters scene(9);
  start(scene);
  std::set<const gcnspv_shader*> vertexShaders;
  for (u32 mapping = 0; mapping < 100; ++mapping) {
    // Parameter 9 is never exported.
    scene.map(mapping / 10, mapping % 10);
    loadRegisters(*context, scene.registers);
    vertexShaders.insert(context->lookup(GCNSPV_LOOKUP_DRAW).stages[0]->shader);
    if (mapping % 11 == 0 || mapping % 30 == 9 || mapping == 72) {
      EXPECT_EQ(failureOf(scene), "") << mapping;
    }
  }
  EXPECT_EQ(vertexShaders.size(), 1);
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 1 + 100);

  scene.registers.program(gcn::Stage::Pixel) = {};
  EXPECT_EQ(request(scene).work->stages[0]->shader, *vertexShaders.begin());
}

TEST_F(Linking, OneParameterIsBothFlatAndSmoothAlsoFromTheFile) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  const std::vector<std::pair<u32, u32>> mappings = {
      {2, 2 | flatBit}, {flatBit, 0}, {7, 7 | flatBit}, {defaultOfOne, 1}};
  for (const Topology topology : {Topology::TriangleStrip, Topology::RectList}) {
    ManyParameters scene(3, topology);
    const auto drawAll = [&] {
      for (const auto& [first, second] : mappings) {
        scene.map(first, second);
        EXPECT_EQ(failureOf(scene), "") << first << " and " << second;
      }
    };
    start(scene);
    drawAll();
    EXPECT_LE(count(GCNSPV_COUNT_TRANSLATED), 1 + mappings.size());
    EXPECT_EQ(request(scene).work->stage_count, topology == Topology::RectList ? 3 : 2);

    start(scene);
    cache->warmUp();
    const u64 warmed = cache->countPipelines();
    drawAll();
    EXPECT_EQ(cache->countPipelines(), warmed);
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 0);
    stop();
  }
}

TEST_F(Linking, AllThirtyTwoParametersFitAnyStage) {
  for (const Topology topology : {Topology::TriangleList, Topology::RectList}) {
    ManyParameters scene(32, topology);
    start(scene);
    scene.map(3, 31);
    EXPECT_EQ(failureOf(scene), "");
    scene.registers.program(gcn::Stage::Pixel) = {};
    scene.expectPicture([](float, float) { return 0.0F; });
    EXPECT_EQ(failureOf(scene), "");
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 2);
    stop();
  }
}

} // namespace
} // namespace gcnspv::test
