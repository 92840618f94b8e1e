// Lookups that the shader must filter, or choose a level for, by itself.
#include "tests/graphics/probe.hpp"

namespace gcnspv::test {
namespace {

constexpr std::pair bilinearUp = {Sampler::magFilter, 1U};
constexpr std::pair bilinearDown = {Sampler::minFilter, 1U};
constexpr std::pair nearestLevels = {Sampler::mipFilter, 1U};
constexpr std::pair allLevels = {Sampler::maxLod, 0xfffU};

/// Code that gives each lane its own value in a VGPR.
std::string fillLanes(u32 vgpr, const Floats& values) {
  std::string code;
  for (u32 lane = 0; lane < values.size(); ++lane) {
    code += fmt::format("s_mov_b32 s20, {:#x}\nv_writelane_b32 v{}, s20, {}\n",
                        std::bit_cast<u32>(values[lane]), vgpr, lane);
  }
  return code;
}

/// Looks near two places of each edge of each face of the first of two cubes, whose texels all
/// differ. The coordinates are in v[8:10], after zeros.
Probe alongEdges(std::string_view lookup, NumberFormat number = NumberFormat::Unorm,
                 u32 lastFace = 5) {
  std::array<Floats, 3> coordinates;
  for (u32 lane = 0; lane < 48; ++lane) {
    const u32 axis = lane & 1;
    const u32 face = lane / 8;
    coordinates[axis].push_back((lane & 2) != 0 ? 1.0625F : 1.9375F);
    coordinates[1 - axis].push_back((lane & 4) != 0 ? 1.1875F : 1.6875F);
    coordinates[2].push_back(static_cast<float>(face));
  }
  Bytes texels(std::size_t{12} * 16);
  for (std::size_t i = 0; i < texels.size(); ++i) {
    texels[i] = static_cast<u8>(i * 101);
  }
  Probe probe(fillLanes(8, coordinates[0]) + fillLanes(9, coordinates[1]) +
                  fillLanes(10, coordinates[2]) + std::string(lookup),
              48, texels);
  return probe.bind(4, 4,
                    {ofType(TextureType::Cube),
                     {Texture::dataFormat, indexOf(DataFormat::F8)},
                     {Texture::numberFormat, indexOf(number)},
                     {Texture::depth, 1},
                     {Texture::lastArray, lastFace}},
                    {bilinearUp, bilinearDown});
}

TEST(Filters, TakeTheLeastOrGreatestOfComparisons) {
  // Halfway between the depths 0.25 and 0.75, of which only the second lies beyond 0.5.
  Probe probe(R"(v_mov_b32 v8, 0.5
                 v_mov_b32 v9, 0.5
                 v_mov_b32 v10, 0.5
                 image_sample_c_lz v4, v[8:10], s[0:7], s[8:11] dmask:1)",
              1, bytesOf(Floats{0.25, 0.75}));
  constexpr u32 less = 1;
  for (const auto& [mode, expected] : {std::pair{1U, 0.0F}, {2U, 1.0F}}) {
    probe.bind(
        2, 1, {ofFloats},
        {bilinearUp, bilinearDown, {Sampler::depthCompare, less}, {Sampler::filterMode, mode}});
    EXPECT_EQ(probe.floats(), Floats{expected});
  }
}

TEST(Filters, MayBeAnisotropicOnALine) {
  Probe probe("v_mov_b32 v8, 0.5\n image_sample_lz v4, v8, s[0:7], s[8:11] dmask:1", 1,
              bytesOf(Floats{1, 3}));
  constexpr u32 both = gcn::xy_filter::linear | gcn::xy_filter::anisotropic;
  probe.bind(2, 1, {ofType(TextureType::T1D), ofFloats},
             {{Sampler::magFilter, both}, {Sampler::minFilter, both}, {Sampler::maxAnisotropy, 2}});
  expectNear(probe.floats(), Floats{2}, 0.02F);
}

TEST(CubeEdges, AreCrossedByEveryLookupAsByTheDevicesOwn) {
  constexpr std::string_view plain = "image_sample_lz v4, v[8:10], s[0:7], s[8:11] dmask:1 da";
  const Floats expected = alongEdges(plain).floats();
  constexpr float tolerance = 0.01F;
  for (const char* lookup : {"image_sample_d v4, v[4:11], s[0:7], s[8:11] dmask:1 da",
                             "image_sample_lz_o v4, v[7:10], s[0:7], s[8:11] dmask:1 da",
                             "v_cvt_f32_u32 v11, v0\n"
                             "image_sample_d_cl v4, v[4:11], s[0:7], s[8:11] dmask:1 da"}) {
    SCOPED_TRACE(lookup);
    expectNear(alongEdges(lookup).floats(), expected, tolerance);
  }
  expectNear(alongEdges(plain, NumberFormat::Unorm, 6).floats(), expected, tolerance);
  expectNear(alongEdges(plain, NumberFormat::Unorm, 11).floats(without(&DeviceProfile::cubeArrays)),
             expected, tolerance);
  const std::string scaled = fmt::format("{}\nv_mul_f32 v4, {}, v4", plain, 1.0F / 255);
  expectNear(alongEdges(scaled, NumberFormat::Uscaled).floats(), expected, tolerance);
}

TEST(CubeEdges, AreCrossedByGathersWithOffsets) {
  constexpr std::string_view weigh =
      "\nv_mad_f32 v4, v13, 2.0, v12\nv_mac_f32 v4, 4.0, v14\nv_mac_f32 v4, 0.5, v15";
  const auto gathered = [&](std::string lookup) {
    return alongEdges(lookup.append(weigh)).floats();
  };
  expectNear(gathered("image_gather4_lz_o v[12:15], v[7:10], s[0:7], s[8:11] dmask:1 da"),
             gathered("image_gather4_lz v[12:15], v[8:10], s[0:7], s[8:11] dmask:1 da"), 1e-4F);
}

/// Of a square of 8 floats, and as many slices. Each texel of level n holds n.
Bytes numberedLevels(u32 slices) {
  Floats texels;
  float level = 0;
  for (const std::size_t paddedSlice : {512, 128, 64, 64}) {
    texels.insert(texels.end(), slices * paddedSlice, level++);
  }
  return bytesOf(texels);
}

Probe& bindLevels(Probe& probe, TextureType type = TextureType::T2D, u32 lastSlice = 0) {
  return probe.bind(8, 8,
                    {ofType(type),
                     ofFloats,
                     {Texture::pitch, 63},
                     {Texture::lastLevel, 3},
                     {Texture::lastArray, lastSlice}},
                    {nearestLevels, allLevels});
}

TEST(ImplicitDerivatives, InAComputeShaderComeFromEachFourLanes) {
  // The quads step by one texel along X, two along Y, and four along X.
  const std::string coordinates = fillLanes(8, {0, 0.125, 0, 0.125, 0, 0, 0, 0, 0, 0.5, 0, 0.5}) +
                                  fillLanes(9, {0, 0, 0, 0, 0, 0, 0.25, 0.25, 0, 0, 0, 0}) +
                                  "v_mov_b32 v7, 1.0\n";
  const auto levels = [&](std::string_view lookup) {
    Probe probe(fmt::format("{}{}, s[0:7], s[8:11] dmask:1", coordinates, lookup), 12,
                numberedLevels(1));
    return bindLevels(probe).floats();
  };
  const Floats unbiased = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2};
  EXPECT_EQ(levels("image_sample v4, v[8:9]"), unbiased);
  EXPECT_EQ(levels("image_get_lod v4, v[8:9]"), unbiased);
  EXPECT_EQ(levels("image_sample_b v4, v[7:9]"), (Floats{1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}));
}

TEST(ImplicitDerivatives, FollowAQuadFromOneFaceOfACubeToTheNext) {
  // From the right edge of +X to the left edge of -Z, a quarter of a face apart.
  const std::string coordinates = fillLanes(8, {1.875, 1.125, 1.875, 1.125}) +
                                  "v_mov_b32 v9, 1.5\n" + fillLanes(10, {0, 5, 0, 5});
  Probe probe(coordinates + "image_sample v4, v[8:10], s[0:7], s[8:11] dmask:1 da", 4,
              numberedLevels(6));
  EXPECT_EQ(bindLevels(probe, TextureType::Cube, 5).floats(), Floats(4, 1));
}

TEST(ImplicitDerivatives, InAVertexShaderAreRefusedWhereTheyWouldShow) {
  const auto sampling = [](u32 lastLevel) {
    CaseBuilder built = CaseBuilder::drawing(R"(
        image_sample v[4:7], v[0:1], s[0:7], s[8:11] dmask:15
        exp pos0 v4, v5, v6, v7 done
        s_endpgm)",
                                             "s_endpgm", 1, 1);
    const Texture texture = textureDescriptor(built.place(Bytes(1024)), 2, 2);
    built.addUserData(with(texture, {{Texture::lastLevel, lastLevel}}).words, Stage::Vertex);
    built.addUserData(with(Sampler(), {nearestLevels, allLevels}).words, Stage::Vertex);
    return built;
  };
  EXPECT_NE(spirvText(sampling(0), Stage::Vertex, {}).find("ExplicitLod"), std::string::npos);
  expectRefusal(sampling(1), {}, ErrorCode::Unsupported, {"derivatives", "image_sample"});
}

TEST(Anisotropy, IsKeptWhereTheShaderChoosesTheLevel) {
  // The footprint is four texels by one. Row 3 of the first level holds 0, 1, 4, 9 and so on.
  Bytes texels = numberedLevels(1);
  std::ranges::copy(bytesOf(Floats{0, 1, 4, 9, 16, 25, 36, 49}), texels.begin() + 3L * 256);
  Probe probe(R"(
      v_mul_u32_u24 v3, 0x100, v0
      v_mov_b32 v4, 0.5
      v_mov_b32 v7, 0.125
      v_mov_b32 v8, 0.5
      v_mov_b32 v9, 0.4375
      image_sample_d_o v4, v[3:10], s[0:7], s[8:11] dmask:1)",
              2, texels);
  constexpr u32 anisotropicPoint = 2;
  const auto filtered = [&](u32 logOfTaps) {
    return probe
        .bind(8, 8, {ofFloats, {Texture::pitch, 63}, {Texture::lastLevel, 3}},
              {nearestLevels,
               allLevels,
               {Sampler::magFilter, anisotropicPoint},
               {Sampler::minFilter, anisotropicPoint},
               {Sampler::maxAnisotropy, logOfTaps}})
        .floats();
  };
  expectNear(filtered(4), {(4 + 9 + 16 + 25) / 4.0F, 0}, 1e-3F);
  expectNear(filtered(1), {1, 1}, 1e-3F);
  expectNear(filtered(0), {2, 2}, 1e-3F);
}

TEST(Volumes, HaveTheirOwnFilterInDepth) {
  // A quarter of the way from the first texel to the next along X, and so along Z.
  Probe probe(R"(
      v_mov_b32 v8, 0.375
      v_mov_b32 v9, 0.5
      v_mov_b32 v10, 0.375
      image_sample_lz v4, v[8:10], s[0:7], s[8:11] dmask:1)",
              1, bytesOf(Floats{0, 4, 40, 44}));
  using enum gcn::DepthFilter;
  const std::tuple<u32, gcn::DepthFilter, float> filters[] = {{0, AsAcross, 0}, {1, AsAcross, 11},
                                                              {0, Point, 0},    {1, Point, 1},
                                                              {0, Linear, 10},  {1, Linear, 11}};
  for (const auto& [across, depth, expected] : filters) {
    probe.bind(2, 1, {ofType(TextureType::T3D), ofFloats, {Texture::depth, 1}},
               {{Sampler::magFilter, across},
                {Sampler::minFilter, across},
                {Sampler::depthFilter, indexOf(depth)},
                {Sampler::clampY, indexOf(gcn::ClampMode::LastTexel)}});
    expectNear(probe.floats(), {expected}, 0.1F);
  }
}

TEST(FilterModes, HoldForTexelsThatTheShaderConverts) {
  Probe probe("v_mov_b32 v8, 0.5\nimage_sample_lz v4, v[8:9], s[0:7], s[8:11] dmask:1", 1,
              Bytes{10, 30});
  using enum gcn::FilterMode;
  for (const auto& [mode, expected] :
       {std::pair(Blend, 20.0F), {Minimum, 10.0F}, {Maximum, 30.0F}}) {
    probe.bind(2, 1,
               {{Texture::dataFormat, indexOf(DataFormat::F8)},
                {Texture::numberFormat, indexOf(NumberFormat::Uscaled)}},
               {bilinearUp, bilinearDown, {Sampler::filterMode, indexOf(mode)}});
    EXPECT_EQ(probe.floats(), Floats{expected});
  }
}

/// Four scaled bytes of 10, and in the second level 40 and 200. The lookup's level is in v10.
Probe betweenLevels(u32 leastLevel, u32 mipFilter) {
  Bytes texels(512, 10);
  texels[256] = 40;
  texels[257] = 200;
  Probe probe(fillLanes(10, {0, 0.25, 0.75}) +
                  "v_mov_b32 v8, 0.375\nimage_sample_l v4, v[8:10], s[0:7], s[8:11] dmask:1",
              3, texels);
  return probe.bind(4, 1,
                    {{Texture::dataFormat, indexOf(DataFormat::F8)},
                     {Texture::numberFormat, indexOf(NumberFormat::Uscaled)},
                     {Texture::pitch, 255},
                     {Texture::lastLevel, 1},
                     {Texture::minLod, leastLevel << 8}},
                    {bilinearUp, bilinearDown, allLevels, {Sampler::mipFilter, mipFilter}});
}

TEST(ConvertedTexels, FollowEachMipFilter) {
  expectNear(betweenLevels(0, 0).floats(), {10, 10, 10}, 0.01F);
  expectNear(betweenLevels(0, 1).floats(), {10, 10, 80}, 0.01F);
  expectNear(betweenLevels(0, 2).floats(), {10, 27.5, 62.5}, 0.01F);
}

TEST(ConvertedTexels, AreFilteredInTheLevelThatTheTextureClampsTo) {
  const Probe probe = betweenLevels(1, 2);
  if (failureOnDevice(probe).find("lacks VK_EXT_image_view_min_lod") != std::string::npos) {
    GTEST_SKIP() << "the device lacks VK_EXT_image_view_min_lod";
  }
  expectNear(probe.floats(), {80, 80, 80}, 0.01F);
}

} // namespace
} // namespace gcnspv::test
