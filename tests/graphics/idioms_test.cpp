// What compilers spell out in several instructions, and Vulkan has in one.
#include "tests/graphics/probe.hpp"

#include <numeric>

namespace gcnspv::test {
namespace {

/// Each thread looks along its direction, into a cube of 2 by 2 texels that hold their numbers.
Probe lookingAlong(const std::vector<std::array<float, 3>>& directions, std::string_view change) {
  std::string code;
  for (std::size_t lane = 0; lane < directions.size(); ++lane) {
    code += fmt::format("v_cmp_ne_u32 vcc, {}, v0\n", lane);
    for (u32 axis = 0; axis < 3; ++axis) {
      code += fmt::format("v_mov_b32 v20, {:#x}\nv_cndmask_b32 v{}, v20, v{}, vcc\n",
                          std::bit_cast<u32>(directions[lane][axis]), 5 + axis, 5 + axis);
    }
  }
  Floats numbers(24);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  Probe probe(code + fmt::format(R"(
      v_cubema_f32 v11, v5, v6, v7
      v_cubesc_f32 v8, v5, v6, v7
      v_cubetc_f32 v9, v5, v6, v7
      v_cubeid_f32 v10, v5, v6, v7
      {}
      v_rcp_f32 v11, |v11|
      v_madak_f32 v8, v8, v11, 0x3fc00000
      v_madak_f32 v9, v9, v11, 0x3fc00000
      image_sample_lz v4, v[8:10], s[0:7], s[8:11] dmask:1 da)",
                                 change),
              static_cast<u32>(directions.size()), bytesOf(numbers));
  probe.bind(2, 2, {ofType(TextureType::Cube), ofFloats, {Texture::lastArray, 5}});
  return probe;
}

TEST(CubeIdiom, GivesTheDeviceTheDirectionUnlessTheProjectionIsAnother) {
  const std::vector<std::array<float, 3>> directions = {
      {4, 1, -2}, {-4, 1, -2}, {1, 9, -2}, {1, -9, -2}, {-0.25, 0.25, 0.5}, {1, -2, -300}};
  TranslationOptions options = sharedExecutor().translationOptions();
  options.exactFloats = ExactFloats::Never;
  const auto check = [&](std::string_view change, const Floats& expected, bool isIdiom) {
    const Probe probe = lookingAlong(directions, change);
    EXPECT_EQ(probe.floats(options), expected) << change;
    EXPECT_EQ(spirvText(probe, Stage::Compute, options).find("OpFDiv") == std::string::npos,
              isIdiom)
        << change;
  };
  check("", {1, 4, 9, 15, 16, 22}, true);
  check("v_cubesc_f32 v9, v5, v6, v7", {3, 4, 11, 15, 16, 20}, false);
  check("v_cubesc_f32 v8, -v5, v6, -v7", {1, 4, 8, 14, 16, 22}, false);
  check("v_cubeid_f32 v10, -v5, v6, v7", {5, 0, 9, 15, 16, 22}, false);
}

TEST(CubeIdiom, TheLengthOfTheDirectionDoesNotScaleGradients) {
  // Each thread looks along Z, twice as far as the one before.
  const auto sampled = [](std::string_view lookup) {
    Floats texels(1024);
    std::iota(texels.begin(), texels.end(), 0.0F);
    Probe probe(fmt::format(R"(v_add_i32 v7, vcc, -2, v0
                               v_ldexp_f32 v7, 1.0, v7
                               v_mul_f32 v5, 0.125, v7
                               v_cubema_f32 v15, v5, v5, v7
                               v_cubesc_f32 v12, v5, v5, v7
                               v_cubetc_f32 v13, v5, v5, v7
                               v_cubeid_f32 v14, v5, v5, v7
                               v_rcp_f32 v15, |v15|
                               v_madak_f32 v12, v12, v15, 0x3fc00000
                               v_madak_f32 v13, v13, v15, 0x3fc00000
                               {}, s[0:7], s[8:11] dmask:1 da)",
                            lookup),
                4, bytesOf(texels));
    probe.bind(
        4, 4,
        {ofType(TextureType::Cube), ofFloats, {Texture::lastArray, 5}, {Texture::lastLevel, 2}},
        {{Sampler::mipFilter, 1}, {Sampler::maxLod, 0xfff}});
    TranslationOptions options = sharedExecutor().translationOptions();
    options.exactFloats = ExactFloats::Never;
    return probe.floats(options);
  };
  // Gradients of two texels lead to level 1.
  const Floats expected = sampled("v_mov_b32 v15, 1.0\n image_sample_l v4, v[12:15]");
  EXPECT_NE(expected, sampled("image_sample_lz v4, v[12:14]"));
  EXPECT_EQ(sampled("v_mov_b32 v8, 0.5\n v_mov_b32 v11, 0.5\n image_sample_d v4, v[8:15]"),
            expected);
}

/// X * X * Y of each pixel in one quad, taken from two places in it, and the difference.
Floats differencesInQuad(u32 first, u32 second, std::string_view derivative) {
  CaseBuilder built = scene(fmt::format(R"(
      s_wqm_b64 exec, exec
      v_mul_f32 v4, v2, v2
      v_mul_f32 v4, v4, v3
      ds_swizzle_b32 v5, v4 offset:{}
      ds_swizzle_b32 v6, v4 offset:{}
      s_waitcnt lgkmcnt(0)
      v_sub_f32 v4, v5, v6
      exp mrt0 v4, v4, v4, v4 done vm)",
                                        0x8000 | first, 0x8000 | second),
                            2, 2);
  const u64 target = built.addTarget("R32_SFLOAT");
  const std::string text = spirvText(built, Stage::Pixel, {});
  EXPECT_NE(text.find(derivative), std::string::npos);
  EXPECT_EQ(text.find("QuadSwap") != std::string::npos, derivative == "QuadSwap");
  return floatsAfter(built, target, 4);
}

TEST(DerivativeIdiom, IsADifferenceAlongARowOrAColumn) {
  EXPECT_EQ(differencesInQuad(0xf5, 0xa0, "OpDPdxFine"), (Floats{1, 1, 3, 3}));
  EXPECT_EQ(differencesInQuad(0xee, 0x44, "OpDPdyFine"), (Floats{0.25, 2.25, 0.25, 2.25}));
  EXPECT_EQ(differencesInQuad(0xa0, 0xf5, "QuadSwap"), (Floats{-1, -1, -3, -3}));
  EXPECT_EQ(differencesInQuad(0xf5, 0x44, "QuadSwap"), (Floats{1, 0, 3.25, 2.25}));
}

} // namespace
} // namespace gcnspv::test
