#include "tests/graphics/scene.hpp"

namespace gcnspv::test {
namespace {

/// Each of the three pixels shows 10 plus the primitive's number. Vertex n lies at `places[n]`: so
/// many pixels from the left, and at the top or the bottom.
CaseBuilder numbered(Topology topology, std::initializer_list<std::pair<float, float>> places,
                     u64& target, std::string_view more = "") {
  CaseBuilder built = CaseBuilder::drawing(fmt::format(R"(
      buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
      v_mov_b32 v8, 10
      {}
      exp pos0 v4, v5, v6, v7 done
      exp param1 v8, v2, off, off
      s_endpgm)",
                                                       more),
                                           R"(
      v_interp_mov_f32 v4, p0, attr1.x
      v_interp_mov_f32 v5, p0, attr1.y
      v_add_i32 v4, vcc, v4, v5
      exp mrt0 v4, v4, v4, v4 done vm
      s_endpgm)",
                                           3, 1);
  std::vector<Corner> corners;
  for (const auto& [x, y] : places) {
    corners.push_back({{x / 1.5F - 1, y, 0.5, 1}});
  }
  built.addBuffer(bytesOf(corners), sizeof(Corner), Stage::Vertex);
  built.draw->vertices = static_cast<u32>(corners.size());
  built.draw->topology = topology;
  built.registers.vgtGsMode = gcn::gs::scenarioA;
  built.registers.spiPsInputCntl[1] |= gcn::ps_input_cntl::flatShade.mask();
  target = built.addTarget("R32_UINT", 4);
  return built;
}

TEST(PrimitiveId, ReachesThePixelShader) {
  u64 target = 0;
  CaseBuilder points = numbered(Topology::PointList, {{2.5, 0}, {0.5, 0}, {1.5, 0}}, target);
  points.registers.paSuPointSize = 8 << 16 | 8;
  EXPECT_EQ(wordsAfter(points, target, 3), (Words{11, 12, 10}));

  const CaseBuilder strip =
      numbered(Topology::TriangleStrip, {{0, 0.5}, {0, -1}, {2, 1}, {2, -1}, {4, 1}}, target);
  EXPECT_EQ(wordsAfter(strip, target, 3), (Words{10, 11, 12}));
}

TEST(PrimitiveId, CountsTheGuestsPrimitives) {
  u64 target = 0;
  const CaseBuilder strip =
      numbered(Topology::QuadStrip,
               {{0, -1}, {0, 1}, {1, -1}, {1, 1}, {2, -1}, {2, 1}, {3, -1}, {3, 1}}, target);
  EXPECT_EQ(wordsAfter(strip, target, 3), (Words{10, 11, 12}));

  const CaseBuilder polygon =
      numbered(Topology::Polygon, {{0, -1}, {0, 1}, {3, 1}, {3, -1}}, target);
  EXPECT_EQ(wordsAfter(polygon, target, 3), (Words{10, 10, 10}));
}

TEST(PrimitiveId, PassesThroughAGeneratedStage) {
  u64 target = 0;
  const CaseBuilder quads =
      numbered(Topology::QuadList,
               {{1, -1}, {1, 1}, {3, 1}, {3, -1}, {0, -1}, {0, 1}, {1, 1}, {1, -1}}, target);
  EXPECT_EQ(wordsAfter(quads, target, 3), (Words{11, 10, 10}));
  EXPECT_EQ(wordsAfter(quads, target, 3, without(&DeviceProfile::geometryShader)),
            (Words{11, 10, 10}));
}

TEST(PrimitiveId, CannotBeComputedWithInAVertexShader) {
  u64 target = 0;
  expectRefusal(numbered(Topology::PointList, {{0, 0}}, target, "v_xor_b32 v2, 1, v2"), {},
                ErrorCode::Unsupported, {"v_xor_b32", "its primitive's number"});
}

} // namespace
} // namespace gcnspv::test
