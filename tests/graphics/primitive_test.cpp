// What lies between the two shaders: layers, viewports, points and generated stages.
#include "tests/graphics/scene.hpp"

namespace gcnspv::test {
namespace {

using namespace gcn::vs_out_cntl;
using enum gcn::PixelInput;

/// Draws into the second viewport of the third layer, and shows that layer's number plus 10.
CaseBuilder layered(Topology topology, u64& target) {
  std::vector<Corner> corners = wholeViewport;
  for (Corner& corner : corners) {
    corner.more = {0, 0, 2, 1};
  }
  CaseBuilder built = scene(R"(
      v_bfe_u32 v0, v2, 16, 11
      v_add_i32 v0, vcc, 10, v0
      exp mrt0 v0, v0, v0, v0 done vm)",
                            2, 1, corners);
  enableInputs(built, {PerspectiveCenter, Ancillary});
  built.registers.paClVsOutCntl = useLayer.mask() | useViewport.mask() | vectors.holding(1);
  built.draw->topology = topology;
  built.draw->layers = 3;
  built.draw->viewports = 2;
  target = built.addTarget("R32_UINT", 3 * 4);
  return built;
}

TEST(LayerAndViewport, ReachTheRasteriserDirectlyOrThroughAGeneratedStage) {
  for (const Topology topology : {Topology::TriangleList, Topology::RectList}) {
    for (const bool vertexShaderCan : {true, false}) {
      u64 target = 0;
      const CaseBuilder built = layered(topology, target);
      TranslationOptions options = sharedExecutor().translationOptions();
      options.device.fragmentBarycentrics = true; // The shader has no use for them.
      options.device.vertexLayerAndViewport = vertexShaderCan;
      EXPECT_EQ(wordsAfter(built, target, 6, options), (Words{0, 0, 0, 0, 0, 12}));
      EXPECT_EQ(spirvText(built, Stage::Vertex, options).find("BuiltIn Layer") != std::string::npos,
                vertexShaderCan && topology == Topology::TriangleList);
    }
  }
}

TEST(LayerAndViewport, PassThroughGeneratedTessellation) {
  u64 target = 0;
  const CaseBuilder built = layered(Topology::RectList, target);
  const TranslationOptions options = without(&DeviceProfile::geometryShader);
  EXPECT_EQ(wordsAfter(built, target, 6, options), (Words{0, 0, 0, 0, 0, 12}));
  EXPECT_EQ(spirvText(built, Stage::Pixel, options).find("Geometry"), std::string::npos);
}

TEST(LayerAndViewport, NeedOneOfTwoFeatures) {
  u64 target = 0;
  expectRefusal(layered(Topology::TriangleList, target),
                {{.geometryShader = false, .vertexLayerAndViewport = false}},
                ErrorCode::MissingFeature, {"VK_EXT_shader_viewport_index_layer"});
}

TEST(LayerAndViewport, AreReadWithoutShadingEachSample) {
  u64 target = 0;
  const std::string text = spirvText(layered(Topology::TriangleList, target), Stage::Pixel, {});
  EXPECT_EQ(text.find("SampleId"), std::string::npos);
}

constexpr std::string_view showFirstAttribute = R"(
    v_interp_p1_f32 v4, v0, attr0.x
    v_interp_p2_f32 v4, v1, attr0.x
    v_interp_p1_f32 v5, v0, attr0.y
    v_interp_p2_f32 v5, v1, attr0.y
    exp mrt0 v4, v5, v4, v4 done vm)";

TEST(Points, TakeTheirSizeWithinLimitsAndShowSpriteCoordinates) {
  CaseBuilder built = scene(showFirstAttribute, 4, 2, {{{0, 0, 0, 1}, {std::bit_cast<u32>(9.0F)}}});
  built.draw->topology = Topology::PointList;
  gcn::Registers& registers = built.registers;
  registers.paClVsOutCntl = usePointSize.mask() | vectors.holding(1);
  registers.paSuPointMinmax = gcn::point_size::most.holding(16);
  registers.spiPsInputCntl[0] = gcn::ps_input_cntl::pointSprite.mask();
  using namespace gcn::interp_control;
  registers.spiInterpControl0 =
      pointSprites.mask() | spriteSources.holding(0132) | spriteTopIsOne.mask();
  const u64 target = built.addTarget("R32G32_SFLOAT", 8);
  expectNear(floatsAfter(built, target, 16),
             {0, 0, 0.25, 0.75, 0.75, 0.75, 0, 0, 0, 0, 0.25, 0.25, 0.75, 0.25, 0, 0}, 1e-3F);
}

/// J, and the second vertex's X less the first's.
constexpr std::string_view showWeightAndTerm = R"(
    v_interp_mov_f32 v4, p10, attr0.x
    exp mrt0 v0, v4, v4, v4 done vm)";

TEST(Barycentrics, OfALineComeFromAGeneratedStage) {
  CaseBuilder built = scene(showWeightAndTerm, 2, 1, {{{-1, 0, 0, 1}}, {{3, 0, 0, 1}}});
  built.draw->topology = Topology::LineList;
  const u64 target = built.addTarget("R32G32_SFLOAT", 8);
  expectNear(floatsAfter(built, target, 4, without(&DeviceProfile::fragmentBarycentrics)),
             {0.125, 4, 0.375, 4}, 1e-3F);
}

TEST(Barycentrics, UseTheExtensionOrAreRefusedWithoutAStageToGenerate) {
  CaseBuilder built = scene(showWeightAndTerm, 1, 1);
  built.addTarget();
  const std::string text = spirvText(built, Stage::Pixel, {{.geometryShader = false}});
  EXPECT_NE(text.find("BuiltIn BaryCoordKHR"), std::string::npos);
  EXPECT_NE(text.find("PerVertexKHR"), std::string::npos);
  expectRefusal(
      built,
      {{.fragmentBarycentrics = false, .geometryShader = false, .tessellationShader = false}},
      ErrorCode::MissingFeature, {"fragment_shader_barycentric", "0x"});
}

TEST(Distances, ThatAreNeverExportedClipNothing) {
  CaseBuilder built = scene(showFirstAttribute, 1, 1);
  // They lie in the vector after the only one that the shader exports.
  built.registers.paClVsOutCntl = vectors.holding(0b011) | clipDistances.holding(0b0110);
  const u64 target = built.addTarget("R32_SFLOAT");
  built.memory.write(target, std::as_bytes(std::span<const u32>(Words{7})));
  EXPECT_EQ(floatsAfter(built, target, 1), Floats{0});
  expectRefusal(built, {{.clipAndCullDistances = 1}}, ErrorCode::MissingFeature,
                {"clip and cull distances"});
}

TEST(Distances, ClipARectangleThroughItsGeneratedStage) {
  const u32 inside = std::bit_cast<u32>(1.0F);
  const u32 outside = std::bit_cast<u32>(-1.0F);
  CaseBuilder built =
      scene("exp mrt0 v2, v2, v2, v2 done vm", 2, 2,
            {{{-1, -1, 0, 1}, {outside}}, {{1, -1, 0, 1}, {inside}}, {{-1, 1, 0, 1}, {outside}}});
  built.draw->topology = Topology::RectList;
  built.registers.paClVsOutCntl = vectors.holding(0b010) | clipDistances.holding(1);
  const u64 target = built.addTarget("R32_SFLOAT");
  EXPECT_EQ(floatsAfter(built, target, 4), (Floats{0, 1.5, 0, 1.5}));
  EXPECT_EQ(floatsAfter(built, target, 4, without(&DeviceProfile::geometryShader)),
            (Floats{0, 1.5, 0, 1.5}));
}

TEST(KillFlag, IsRefusedAtItsExport) {
  CaseBuilder built = scene("", 1, 1);
  built.registers.paClVsOutCntl = useKillFlag.mask() | vectors.holding(1);
  expectRefusal(built, {}, ErrorCode::Unsupported, {"kill flag", "exp pos1"});
}

TEST(Pipelines, WithOtherStagesOrUnknownTargetsAreRefused) {
  CaseBuilder built = scene("exp mrt0 v2, v2, v2, v2 done vm", 1, 1);
  built.registers.vgtShaderStagesEn = 0x30;
  expectRefusal(built, {}, ErrorCode::Unsupported, {"VGT_SHADER_STAGES_EN"});
  built.registers.vgtShaderStagesEn = 0;
  built.registers.vgtPrimitiveType = gcn::patchPrimitive;
  expectRefusal(built, {}, ErrorCode::BadInput, {"tessellation"});
  built.addTarget("BANANA");
  expectRefusal(built, {}, ErrorCode::BadInput, {"BANANA"});
}

} // namespace
} // namespace gcnspv::test
