// Polygons, quad strips and line loops, and which vertex provokes.
#include "tests/api/draw_scenes.hpp"

namespace gcnspv::test {
namespace {

/// Each one's red is its number plus one.
std::vector<Vertex> numbered(std::vector<Vertex> vertices) {
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    vertices[i].color[0] = static_cast<float>(i + 1);
  }
  return vertices;
}

constexpr u16 restartIndex = 0xffff;

using Topologies = EitherState;
INSTANTIATE_TEST_SUITE_P(, Topologies, testing::Bool());

TEST_P(Topologies, PolygonsAreShadedFromTheirFirstVertex) {
  // The left half has five corners, and the right one four.
  Scene scene(Topology::Polygon,
              numbered({{0, 0}, {4, 0}, {4, 3}, {4, 8}, {0, 8}, {8, 0}, {8, 8}}));
  scene.shadeFlat();
  for (const double last : {0, 1}) {
    scene.set({{"last_provoking_vertex", last}, {"cull_mode", VK_CULL_MODE_FRONT_BIT}});
    scene.draw->indices.reset();
    scene.draw->vertices = 5;
    scene.expectPicture([](float x, float) { return x < 4 ? 1.0F : 0.0F; });
    EXPECT_EQ(failureOfFresh(scene), "");

    scene.set({{"primitive_restart", 1}});
    scene.setIndices({4, 0, 1, 2, 3, restartIndex, 0, 6, restartIndex, 5, 6, 3, 1});
    scene.expectPicture([](float x, float) { return x < 4 ? 5.0F : 6.0F; });
    EXPECT_EQ(failureOf(scene), "");
  }
}

TEST_P(Topologies, SmoothPolygonsNeedNoOtherIndices) {
  Scene scene(Topology::Polygon, {{0, 0, 0, {0}}, {8, 0, 0, {8}}, {8, 6, 0, {8}}, {0, 6, 0, {0}}});
  scene.expectPicture([](float x, float y) { return y < 6 ? x : 0; });
  EXPECT_EQ(failureOfFresh(scene), "");
  const gcnspv_work& work = *request(scene).work;
  EXPECT_EQ(work.flags, 0);
  EXPECT_EQ(work.topology, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN);
}

TEST_P(Topologies, QuadStripsAreShadedByTheQuadAndDropAnOddVertex) {
  Scene scene(Topology::QuadStrip,
              numbered({{0, 0}, {0, 8}, {2, 0}, {2, 8}, {4, 0}, {4, 8}, {8, 0}, {8, 8}}));
  scene.shadeFlat();
  for (const float last : {0.0F, 1.0F}) {
    scene.set({{"last_provoking_vertex", last}, {"cull_mode", VK_CULL_MODE_BACK_BIT}});
    scene.draw->indices.reset();
    scene.draw->vertices = 7;
    scene.expectPicture(
        [&](float x, float) { return x > 4 ? 0 : (x < 2 ? 1.0F : 3.0F) + 3 * last; });
    EXPECT_EQ(failureOfFresh(scene), "");

    scene.set({{"primitive_restart", 1}});
    scene.setIndices({0, 1, 2, 3, 4, restartIndex, 4, 5, 6, 7});
    scene.expectPicture(
        [&](float x, float) { return x > 2 && x < 4 ? 0 : (x < 2 ? 1.0F : 5.0F) + 3 * last; });
    EXPECT_EQ(failureOf(scene), "");
  }
}

TEST_P(Topologies, LineLoopsCloseAtEachRestart) {
  // Only the side from the last vertex back to the first crosses the target.
  Scene scene(Topology::LineLoop,
              numbered({{-2, 1.5}, {4, -40}, {10, 1.5}, {10, 5.5}, {4, 60}, {-2, 5.5}}));
  scene.shadeFlat();
  for (const float last : {0.0F, 1.0F}) {
    scene.set({{"last_provoking_vertex", last}});
    scene.draw->indices.reset();
    scene.draw->firstVertex = 3;
    scene.draw->vertices = 3;
    scene.expectPicture([&](float, float y) { return y == 5.5 ? 6 - 2 * last : 0; });
    EXPECT_EQ(failureOfFresh(scene), "");

    scene.set({{"primitive_restart", 1}});
    scene.draw->firstVertex = 0;
    scene.setIndices({0, 1, 2, restartIndex, 3, 4, 5});
    scene.expectPicture([&](float, float y) {
      return y == 1.5 ? 3 - 2 * last : y == 5.5 ? 6 - 2 * last : 0;
    });
    EXPECT_EQ(failureOf(scene), "");
  }
}

TEST_P(Topologies, TheLastVertexProvokesStripsQuadsAndRectangles) {
  const auto drawn = [&](Topology topology, const std::vector<Vertex>& corners, float upper,
                         float lower) {
    Scene scene(topology, numbered(corners));
    scene.shadeFlat();
    scene.set({{"last_provoking_vertex", 1}});
    scene.expectPicture([&](float x, float y) {
      return y > 4 ? 0 : x + 2 * y < 8 ? upper : lower;
    });
    return failureOfFresh(scene);
  };
  EXPECT_EQ(drawn(Topology::TriangleStrip, {{0, 0}, {8, 0}, {0, 4}, {8, 4}}, 3, 4), "");
  EXPECT_EQ(drawn(Topology::TriangleFan, {{8, 0}, {0, 0}, {0, 4}, {8, 4}}, 3, 4), "");
  EXPECT_EQ(drawn(Topology::QuadList, {{0, 0}, {8, 0}, {8, 4}, {0, 4}}, 4, 4), "");
  EXPECT_EQ(drawn(Topology::RectList, {{0, 0}, {8, 0}, {0, 4}}, 3, 3), "");
}

TEST_P(Topologies, TheProvokingVertexLeavesInterpolationByHandAlone) {
  // Attribute 0 from its terms, plus a hundred times the same parameter shaded flat.
  Scene scene(Topology::TriangleStrip,
              {{0, 0, 0, {1}}, {8, 0, 0, {9}}, {0, 4, 0, {5}}, {8, 4, 0, {13}}}, "R32_SFLOAT", 4,
              R"(
      v_interp_mov_f32 v4, p0, attr0.x
      v_interp_mov_f32 v5, p10, attr0.x
      v_interp_mov_f32 v6, p20, attr0.x
      v_interp_mov_f32 v7, p0, attr1.x
      v_mac_f32 v4, v0, v5
      v_mac_f32 v4, v1, v6
      v_mac_f32 v4, 100.0, v7
      exp mrt0 v4, v4, v4, v4 done vm
      s_endpgm)");
  scene.registers.spiPsInputCntl[1] = gcn::ps_input_cntl::flatShade.mask();
  start(scene);
  for (const bool last : {false, true}) {
    scene.set({{"last_provoking_vertex", last}});
    scene.expectPicture([&](float x, float y) {
      const float provoking = (x + 2 * y < 8 ? 1.0F : 9.0F) + (last ? 4.0F : 0.0F);
      return y > 4 ? 0 : 1 + x + y + 100 * provoking;
    });
    EXPECT_EQ(failureOf(scene), "") << last;
  }
}

using RewrittenIndices = VulkanHost;

TEST_F(RewrittenIndices, AnyRestartIndexIsRewrittenAndBadArgumentsAreNamed) {
  Scene scene(Topology::TriangleList, coveringTriangle({}));
  start(scene);
  const std::array<u32, 9> given = {0, 1, 2, 3, 7, 4, 5, 6, 7};
  gcnspv_indices indices = {sizeof indices, 9, given.data(), 4, 1, 7};
  EXPECT_EQ(api::rewriteIndices(*request(scene).work, indices), Words({0, 1, 2, 4, 5, 6}));
  scene.registers.vgtPrimitiveType = gcn::triangleStripPrimitive;
  const gcnspv_work& strip = *request(scene).work;
  EXPECT_EQ(api::rewriteIndices(strip, indices), Words({0, 1, 2, 3, ~0U, 4, 5, 6}));

  gcnspv_error error;
  std::array<u32, 3> tooFew{};
  std::size_t room = tooFew.size();
  EXPECT_EQ(gcnspv_rewrite_indices(&strip, &indices, tooFew.data(), &room, &error),
            GCNSPV_ERROR_BAD_INPUT);
  EXPECT_STREQ(error.message, "the draw has 8 indices, and `into` has room for 3");
  indices.index_bytes = 3;
  EXPECT_EQ(gcnspv_rewrite_indices(&strip, &indices, nullptr, &room, &error),
            GCNSPV_ERROR_BAD_INPUT);
  EXPECT_STREQ(error.message, "`index_bytes` is 3, not 2 or 4");
}

} // namespace
} // namespace gcnspv::test
