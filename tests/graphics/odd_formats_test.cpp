// Formats that only textures have, and number formats that Vulkan lacks for them.
#include "tests/graphics/probe.hpp"

#include <cmath>

namespace gcnspv::test {
namespace {

using enum DataFormat;
using enum NumberFormat;

float fromSrgb(double encoded) {
  return static_cast<float>(encoded <= 0.04045 ? encoded / 12.92
                                               : std::pow((encoded + 0.055) / 1.055, 2.4));
}

/// Four lanes give the four channels that the instruction leaves in v4 to v7.
Probe channelsOf(std::string_view code, Bytes texels, DataFormat data, NumberFormat number,
                 u32 width = 1, u32 sources = 07654, Fields sampler = {}) {
  Probe probe(fmt::format("{}\n{}", code, channelOfLane), 4, std::move(texels));
  return probe.bind(width, 1,
                    {{Texture::dataFormat, indexOf(data)},
                     {Texture::numberFormat, indexOf(number)},
                     {Texture::channelSources, sources}},
                    sampler);
}

constexpr std::string_view loadAll = "image_load v[4:7], v[8:9], s[0:7] dmask:15";
constexpr std::string_view sampleAll =
    "v_mov_b32 v8, 0.5\nimage_sample_lz v[4:7], v[8:9], s[0:7], s[8:11] dmask:15";

/// The first word of a texture after a store of these floats.
u32 stored(const Floats& channels, DataFormat data, NumberFormat number, u32 sources = 07654) {
  std::string code;
  for (u32 channel = 0; channel < channels.size(); ++channel) {
    code +=
        fmt::format("v_mov_b32 v{}, {:#x}\n", 4 + channel, std::bit_cast<u32>(channels[channel]));
  }
  const Probe probe = channelsOf(code + "image_store v[4:7], v[8:9], s[0:7] dmask:15 unorm",
                                 Bytes(4), data, number, 1, sources);
  return wordsAfter(probe, probe.address, 1)[0];
}

TEST(NarrowSrgb, IsDecodedBeforeItIsFiltered) {
  const auto between = [](double a, double b) {
    return (fromSrgb(a / 255) + fromSrgb(b / 255)) / 2;
  };
  const Bytes texels = {20, 200, 240, 5};
  for (const TranslationOptions& options :
       {sharedExecutor().translationOptions(), without(&DeviceProfile::narrowSrgb)}) {
    for (const auto& [number, forces] : {std::pair(Srgb, 0U), {Unorm, 1U}}) {
      const Fields sampler = {{Sampler::magFilter, 1}, {Sampler::forceDegamma, forces}};
      expectNear(channelsOf(sampleAll, texels, F8_8, number, 2, 07645, sampler).floats(options),
                 {between(200, 5), between(20, 240), 0, 1}, 0.004F);
      expectNear(channelsOf(sampleAll, texels, F8, number, 2, 04101, sampler).floats(options),
                 {1, 0, 1, between(20, 200)}, 0.004F);
    }
    expectNear(channelsOf(loadAll, texels, F8_8, Srgb).floats(options),
               {fromSrgb(20.0 / 255), fromSrgb(200.0 / 255), 0, 1}, 0.002F);
  }
}

TEST(NarrowSrgb, IsLeftToADeviceThatHasIt) {
  const Probe probe = channelsOf(sampleAll, Bytes(4), F8_8, Srgb);
  const TranslationOptions has{{.narrowSrgb = true}};
  const Reflection reflection =
      vulkan::translateStage(probe.shader(Stage::Compute), has).reflection;
  EXPECT_EQ(reflection.images.at(0).format, ImageBinding::Format::AsDescribed);
  EXPECT_EQ(reflection.samplers.at(0).use, SamplerBinding::Use::AsDescribed);
}

TEST(DepthsOf24Bits, AreReadWithoutAComparison) {
  const Bytes texels = bytesOf(Words{0xab400000});
  for (const std::string_view read : {loadAll, sampleAll}) {
    expectNear(channelsOf(read, texels, F8_24, Unorm, 1, 04104).floats(), {0.25, 0, 1, 0.25},
               1e-6F);
  }
}

TEST(CompressedBlocks, TakeEveryNumberFormat) {
  // Every texel of each has the first endpoint. That of a lone component is 200, or -56.
  const Bytes lone = {200, 0, 0, 0, 0, 0, 0, 0};
  const Bytes color = {0x00, 0xf8, 0, 0, 0, 0, 0, 0};
  const auto twice = [](Bytes first, const Bytes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  const auto bits = [](float number) { return std::bit_cast<u32>(number); };
  const std::pair<u32, float> floatsOf200[] = {
      {0, 200.0F / 255},  {1, -56.0F / 127}, {2, 200},          {3, -56},
      {6, -111.0F / 255}, {7, 200.0F / 255}, {8, 200.0F / 255}, {10, 72.0F / 127},
      {11, 145.0F / 255}, {13, 72},          {15, 200.0F / 255}};
  // The shader sees that component as X, and a constant one as Y.
  const std::tuple<DataFormat, Bytes, u32> blocks[] = {
      {Bc3, twice(lone, color), 017}, {Bc4, lone, 014}, {Bc5, twice(color, lone), 015}};
  for (const auto& [data, block, sources] : blocks) {
    for (const std::string_view read : {loadAll, sampleAll}) {
      SCOPED_TRACE(fmt::format("DATA_FORMAT {}: {}", indexOf(data), read));
      for (const auto& [number, expected] : floatsOf200) {
        SCOPED_TRACE(number);
        expectNear(
            channelsOf(read, block, data, static_cast<NumberFormat>(number), 4, sources).floats(),
            {expected, 1, 0, 0}, 0.003F);
      }
      expectNear(channelsOf(read, block, data, Srgb, 4, sources).floats(), {200.0F / 255, 1, 0, 0},
                 0.003F);
      for (const auto& [number, expected] :
           {std::pair(Uint, 200U), {Sint, ~55U}, {BiasedInt, 72U}}) {
        EXPECT_EQ(channelsOf(read, block, data, number, 4, sources).words(),
                  (Words{expected, 1, 0, 0}));
      }
    }
  }
  EXPECT_EQ(channelsOf(sampleAll, color, Bc1, Uscaled, 4).words(),
            (Words{bits(255), 0, 0, bits(255)}));
  EXPECT_EQ(channelsOf(sampleAll, color, Bc1, Float, 4).words(), (Words{bits(1), 0, 0, bits(1)}));
}

TEST(CompressedBlocks, OfFloatsAreUnsignedUnlessTheNumberFormatHasASign) {
  // One region with endpoints of ten bits. The first has a red of 0x3f0, and every texel takes it.
  const Bytes block = bytesOf(Words{3 | 0x3f0 << 5, 0, 0, 0});
  const auto red = [&](NumberFormat number) {
    return channelsOf(loadAll, block, Bc6, number, 4).floats()[0];
  };
  const float withoutSign = red(Unorm);
  const float withSign = red(Snorm);
  EXPECT_GT(withoutSign, 1);
  EXPECT_LT(withSign, 0);
  for (const NumberFormat number : {Float, Uint, Uscaled, BiasedNorm}) {
    EXPECT_EQ(red(number), withoutSign);
  }
  EXPECT_EQ(red(Sint), withSign);
  EXPECT_NEAR(red(Srgb) / fromSrgb(withoutSign), 1, 1e-3);
}

TEST(PackedTexels, AreStoredAndLoadedFromTheLowestBitsUp) {
  const std::pair<DataFormat, std::array<u32, 4>> layouts[] = {
      {F5_6_5, {5, 6, 5}},      {F1_5_5_5, {5, 5, 5, 1}}, {F5_5_5_1, {1, 5, 5, 5}},
      {F4_4_4_4, {4, 4, 4, 4}}, {F6_5_5, {5, 5, 6}},      {F4_4, {4, 4}}};
  const Floats channels = {0.72F, 0.21F, 1.5F, 0.55F};
  for (const auto& [data, widths] : layouts) {
    SCOPED_TRACE(+indexOf(data));
    u32 word = 0;
    Floats normalized = {0, 0, 0, 1};
    Words integers = {0, 0, 0, 1};
    for (u32 i = 0, first = 0; i < 4 && widths[i] != 0; first += widths[i++]) {
      const auto most = static_cast<float>((1 << widths[i]) - 1);
      integers[i] = static_cast<u32>(std::lround(std::min(channels[i], 1.0F) * most));
      normalized[i] = static_cast<float>(integers[i]) / most;
      word |= integers[i] << first;
    }
    EXPECT_EQ(stored(channels, data, Unorm), word);
    expectNear(channelsOf(loadAll, bytesOf(Words{word}), data, Unorm).floats(), normalized, 0.004F);
    EXPECT_EQ(channelsOf(loadAll, bytesOf(Words{word}), data, Uint).words(), integers);
  }
  EXPECT_EQ(stored({1, 0, 0, 0}, F5_6_5, Unorm, 01456), 0xf800);
}

TEST(PackedTexels, ShareTheExponentOfTheLargest) {
  const auto packed = [](u32 exponent, u32 x, u32 y, u32 z) {
    return exponent << 27 | z << 18 | y << 9 | x;
  };
  EXPECT_EQ(stored({1, 0.5F, -2, 0}, F5_9_9_9, Float), packed(16, 256, 128, 0));
  EXPECT_EQ(stored({0.3F, 1.999F, NAN, 0}, F5_9_9_9, Float), packed(17, 38, 256, 0));
  EXPECT_EQ(stored({1e9F, 640, 0, 0}, F5_9_9_9, Float), packed(31, 511, 5, 0));
  EXPECT_EQ(stored({0x3p-24F, 0, -0.0F, 0}, F5_9_9_9, Float), packed(0, 3, 0, 0));
  const std::string again =
      fmt::format("{0}\nimage_store v[4:7], v[8:9], s[0:7] dmask:15 unorm\n{0}", loadAll);
  EXPECT_EQ(channelsOf(again, bytesOf(Words{packed(20, 400, 3, 0)}), F5_9_9_9, Float).floats(),
            (Floats{25, 0.1875F, 0, 1}));
}

TEST(SrgbStores, EncodeColoursAndNotAlpha) {
  const Floats channels = {fromSrgb(3.0 / 255), fromSrgb(100.0 / 255), fromSrgb(254.0 / 255), 0.2F};
  EXPECT_EQ(stored(channels, F8_8_8_8, Srgb), 0x33fe6403);
  EXPECT_EQ(stored(channels, F8_8_8_8, Srgb, 07456), 0x330364fe);
  EXPECT_EQ(stored(channels, F8_8, Srgb), 0x6403);
  EXPECT_EQ(stored({2, NAN, -1, 1}, F8_8_8_8, Srgb), 0xff0000ff);
}

TEST(BiasedNumbers, HaveZeroInTheMiddleOfTheirRange) {
  const Bytes texel = {0x80, 0xff, 0x01, 0x90};
  expectNear(channelsOf(loadAll, texel, F8_8_8_8, BiasedNorm).floats(), {0, 1, -1, 16.0F / 127},
             1e-6F);
  EXPECT_EQ(channelsOf(loadAll, texel, F8_8_8_8, BiasedScaled).floats(),
            (Floats{0, 127, -127, 16}));
  EXPECT_EQ(stored({0, 1, -1, 16.0F / 127}, F8_8_8_8, BiasedNorm), 0x9001ff80);
}

TEST(FloatsOfEightBits, PassTheirBits) {
  for (const std::string_view read : {loadAll, sampleAll}) {
    EXPECT_EQ(channelsOf(read, {0xc8}, F8, Float, 1, 00004).words(), (Words{0xc8, 0, 0, 0}));
  }
}

TEST(LoneComponents, AreWAsWellAsX) {
  for (const std::string_view read : {loadAll, sampleAll}) {
    expectNear(channelsOf(read, {51}, F8, Unorm, 1, 07541).floats(), {1, 0.2F, 0, 0.2F}, 1e-3F);
    EXPECT_EQ(channelsOf(read, {51, 0}, F16, Uscaled, 1, 07541).floats(), (Floats{1, 51, 0, 51}));
    EXPECT_EQ(channelsOf(read, {51, 0, 0, 0}, F32, Uint, 1, 07000).words(), (Words{0, 0, 0, 51}));
  }
  EXPECT_EQ(stored({0, 0, 0, 0.2F}, F8, Unorm, 07000), 51);
}

/// Four lanes, each with its number in both halves of v[4:5], and two texels.
Probe withWideAtomic(std::string_view atomic) {
  Probe probe(fmt::format("v_mov_b32 v4, v0\nv_mov_b32 v5, v0\n{}", atomic), 4,
              bytesOf(Words{~0U, 1, 7, 8}));
  return probe.bind(2, 1, {{Texture::dataFormat, indexOf(F32_32)}});
}

TEST(WideAtomics, NameTheirFeature) {
  const Probe probe = withWideAtomic("image_atomic_add v[4:5], v[8:9], s[0:7] dmask:3 unorm");
  expectRefusal(probe, without(&DeviceProfile::imageInt64Atomics), ErrorCode::MissingFeature,
                {"shaderImageInt64Atomics", "image_atomic_add"});
  EXPECT_NE(spirvText(probe, Stage::Compute, {}).find("R64ui"), std::string::npos);
}

TEST(WideAtomics, UpdateBothHalvesAtOnce) {
  if (!sharedExecutor().translationOptions().device.imageInt64Atomics) {
    GTEST_SKIP() << "the device lacks shaderImageInt64Atomics";
  }
  const auto after = [](std::string_view atomic) {
    const Probe probe = withWideAtomic(atomic);
    return wordsAfter(probe, probe.address, 4);
  };
  EXPECT_EQ(after("image_atomic_add v[4:5], v[8:9], s[0:7] dmask:3 unorm"), (Words{5, 8, 7, 8}));
  EXPECT_EQ(after("image_atomic_umax v[4:5], v[8:9], s[0:7] dmask:3 unorm"), (Words{3, 3, 7, 8}));
  EXPECT_EQ(after("v_mov_b32 v5, 9\nimage_atomic_inc v[4:5], v[8:9], s[0:7] dmask:3 unorm"),
            (Words{3, 2, 7, 8}));
  // Lane 1 finds what it compares with, and lanes 2 and 3 miss the texture.
  const std::string swap = "v_mov_b32 v8, v0\nv_mov_b32 v6, 7\nv_mov_b32 v7, 8\n"
                           "image_atomic_cmpswap v[4:7], v[8:9], s[0:7] dmask:15 unorm glc\n";
  EXPECT_EQ(after(swap), (Words{~0U, 1, 1, 1}));
  const Words old = withWideAtomic(swap + "v_mov_b32 v4, v5").words();
  EXPECT_EQ(Words(old.begin(), old.begin() + 2), (Words{1, 8}));
  EXPECT_EQ(withWideAtomic(swap + "image_load v4, v[8:9], s[0:7] dmask:2 glc").words(),
            (Words{1, 1, 0, 0}));
}

} // namespace
} // namespace gcnspv::test
