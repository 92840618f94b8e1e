// Clamp modes and border colours, against a sampler that is written out here.
#include "tests/graphics/probe.hpp"

#include <cmath>
#include <random>

namespace gcnspv::test {
namespace {

using gcn::BorderColor;
using gcn::ClampMode;

/// A texture of floats with four texels a side, its S#, and the places at which it is sampled.
struct Clamped {
  static constexpr int side = 4;
  static constexpr u32 lanes = 64;
  static constexpr float borderOfTable = 0.375F;

  explicit Clamped(u32 axisCount) : axes(axisCount) {
    for (float& texel : texels) {
      texel = static_cast<float>(random() % 256) / 256;
    }
    // Odd eighths of a texel, so that none lies on an edge or a centre.
    for (float& at : places) {
      at = (static_cast<float>(random() % 56 * 2) - 47) / (8 * side);
    }
  }

  /// A texel's number along an axis, or -1 for the border.
  static int wrapped(int index, ClampMode mode) {
    using enum ClampMode;
    if (mode == Wrap) {
      return index & (side - 1);
    }
    if (mode == Mirror) {
      return (index & side) != 0 ? ~index & (side - 1) : index & (side - 1);
    }
    const bool mirrors =
        mode == MirrorOnceLastTexel || mode == MirrorOnceHalfBorder || mode == MirrorOnceBorder;
    index = mirrors && index < 0 ? ~index : index;
    const int nearest = std::clamp(index, 0, side - 1);
    return nearest == index || mode < HalfBorder ? nearest : -1;
  }

  float texelAt(std::array<int, 3> index) const {
    int number = 0;
    for (u32 axis = axes; axis-- > 0;) {
      const int along = wrapped(index[axis], modes[axis]);
      if (along < 0) {
        return color == BorderColor::FromTable     ? borderOfTable
               : color == BorderColor::OpaqueWhite ? 1
                                                   : 0;
      }
      number = number * side + along;
    }
    return texels[number];
  }

  /// The first texel of a lane's filter, and the weights of the next ones.
  std::pair<std::array<int, 3>, std::array<float, 3>> footprint(u32 lane, int offset) const {
    std::array<int, 3> first{};
    std::array<float, 3> weights{};
    for (u32 axis = 0; axis < axes; ++axis) {
      float at = places[4 * lane + axis] * side + static_cast<float>(offset);
      const float limit = isLinear ? side : side - 0.01F;
      if (modes[axis] == ClampMode::HalfBorder) {
        at = std::clamp(at, 0.0F, limit);
      } else if (modes[axis] == ClampMode::MirrorOnceHalfBorder) {
        at = std::clamp(at, -limit, limit);
      }
      at -= isLinear ? 0.5F : 0;
      first[axis] = static_cast<int>(std::floor(at));
      weights[axis] = isLinear ? at - std::floor(at) : 0;
    }
    return {first, weights};
  }

  Floats filtered(auto valueOf, int offset = 0) const {
    Floats results(lanes);
    for (u32 lane = 0; lane < lanes; ++lane) {
      for (u32 corner = 0; corner < 1U << axes; ++corner) {
        auto [index, weights] = footprint(lane, offset);
        float weight = 1;
        for (u32 axis = 0; axis < axes; ++axis) {
          const bool isNext = (corner >> axis & 1) != 0;
          index[axis] += int{isNext};
          weight *= isNext ? weights[axis] : 1 - weights[axis];
        }
        results[lane] += weight * valueOf(texelAt(index));
      }
    }
    return results;
  }

  /// The lookup finds its coordinates from v8 on.
  Floats run(std::string_view lookup) const {
    Floats memory(texels.begin(), texels.end());
    memory.insert(memory.end(), places.begin(), places.end());
    // The places follow the texels.
    Probe probe(fmt::format(R"(
        s_lshl_b32 s24, s0, 8
        s_lshr_b32 s25, s0, 24
        s_mov_b32 s26, {}
        s_mov_b32 s27, s15
        v_lshlrev_b32 v8, 4, v0
        buffer_load_dwordx4 v[8:11], v8, s[24:27], 0 offen offset:{}
        {})",
                            4 * memory.size(), sizeof texels, lookup),
                lanes, bytesOf(memory));
    Floats table(12);
    table[8] = borderOfTable;
    probe.registers.taCsBcBaseAddr = static_cast<u32>(probe.place(bytesOf(table)) >> 8);
    constexpr std::array types = {TextureType::T1D, TextureType::T2D, TextureType::T3D};
    constexpr u32 greater = 4;
    return probe
        .bind(side, axes > 1 ? side : 1,
              {ofType(types[axes - 1]), ofFloats, {Texture::depth, axes > 2 ? side - 1 : 0}},
              {{Sampler::clampX, indexOf(modes[0])},
               {Sampler::clampY, indexOf(modes[1])},
               {Sampler::clampZ, indexOf(modes[2])},
               {Sampler::magFilter, isLinear},
               {Sampler::minFilter, isLinear},
               {Sampler::depthCompare, greater},
               {Sampler::borderColorType, indexOf(color)},
               {Sampler::borderColorIndex, 2}})
        .floats();
  }

  /// Gives each axis each mode, with other modes beside it.
  void forEachMode(auto check) {
    for (u32 round = 0; round < 16; ++round) {
      for (u32 axis = 0; axis < modes.size(); ++axis) {
        modes[axis] = static_cast<ClampMode>((round + axis * (round < 8 ? 3 : 1)) % 8);
      }
      color = round < 8 ? BorderColor::FromTable : static_cast<BorderColor>(round % 3);
      SCOPED_TRACE(fmt::format("{} axes, round {}, linear {}", axes, round, isLinear));
      check();
    }
  }

  u32 axes;
  std::mt19937 random{17};
  std::array<float, 64> texels{};
  std::array<float, std::size_t{4} * lanes> places{};
  std::array<ClampMode, 3> modes{};
  BorderColor color{};
  bool isLinear = true;
};

constexpr float filterTolerance = 0.01F;

TEST(ClampModes, HoldOnEveryAxisWithEitherFilter) {
  for (u32 round = 0; round < 6; ++round) {
    Clamped clamped(1 + round / 2);
    clamped.isLinear = round % 2 == 1;
    clamped.forEachMode([&] {
      expectNear(clamped.run("image_sample_lz v4, v[8:10], s[0:7], s[8:11] dmask:1"),
                 clamped.filtered(std::identity()), filterTolerance);
    });
  }
}

TEST(ClampModes, HoldAfterOffsets) {
  Clamped clamped(2);
  clamped.forEachMode([&] {
    expectNear(
        clamped.run("v_mov_b32 v7, 0x3e3e\nimage_sample_lz_o v4, v[7:9], s[0:7], s[8:11] dmask:1"),
        clamped.filtered(std::identity(), -2), filterTolerance);
  });
}

TEST(ClampModes, HoldForComparisons) {
  Clamped clamped(2);
  clamped.forEachMode([&] {
    expectNear(
        clamped.run("v_mov_b32 v7, 0.45\nimage_sample_c_lz v4, v[7:9], s[0:7], s[8:11] dmask:1"),
        clamped.filtered([](float depth) { return 0.45F > depth ? 1.0F : 0.0F; }), filterTolerance);
  });
}

TEST(ClampModes, HoldForGathers) {
  Clamped clamped(2);
  clamped.forEachMode([&] {
    Floats expected;
    for (u32 lane = 0; lane < Clamped::lanes; ++lane) {
      const auto [x, y, z] = clamped.footprint(lane, 0).first;
      expected.push_back(clamped.texelAt({x, y + 1, z}) + 2 * clamped.texelAt({x + 1, y + 1, z}) +
                         4 * clamped.texelAt({x + 1, y, z}) + 8 * clamped.texelAt({x, y, z}));
    }
    expectNear(clamped.run(R"(
        image_gather4_lz v[4:7], v[8:9], s[0:7], s[8:11] dmask:1
        v_mac_f32 v4, 2.0, v5
        v_mac_f32 v4, 4.0, v6
        v_mac_f32 v4, 8.0, v7)"),
               expected, 1e-4F);
  });
}

/// Each lane gives one channel of a border whose four words are `color`.
Words borderFromTable(DataFormat data, NumberFormat number, u32 sources, const Words& color) {
  Probe probe(
      std::string(
          "v_mov_b32 v8, -4.0\nimage_sample_lz v[4:7], v[8:9], s[0:7], s[8:11] dmask:15\n") +
          std::string(channelOfLane),
      4, Bytes(16, 0x11));
  probe.registers.taBcBaseAddr = static_cast<u32>(probe.place(bytesOf(color)) >> 8);
  return probe
      .bind(1, 1,
            {{Texture::dataFormat, indexOf(data)},
             {Texture::numberFormat, indexOf(number)},
             {Texture::channelSources, sources}},
            {{Sampler::clampX, indexOf(ClampMode::Border)},
             {Sampler::borderColorType, indexOf(BorderColor::FromTable)}})
      .words();
}

TEST(BorderTable, GivesIntegersAndFloatsThroughDstSel) {
  using enum DataFormat;
  using enum NumberFormat;
  EXPECT_EQ(borderFromTable(F32_32_32_32, Uint, 07654, {1, 2, 3, ~0U}), (Words{1, 2, 3, ~0U}));
  EXPECT_EQ(borderFromTable(F8_8_8_8, Sint, 01467, {~4U, 2, 3, 4}), (Words{4, 3, ~4U, 1}));
  const auto bits = [](const Floats& floats) {
    Words words;
    std::ranges::transform(floats, std::back_inserter(words),
                           [](float each) { return std::bit_cast<u32>(each); });
    return words;
  };
  const Words color = bits({0.25F, -3, 7, 0.5F});
  EXPECT_EQ(borderFromTable(F16_16_16_16, Float, 07456, color), bits({7, -3, 0.25F, 0.5F}));
  EXPECT_EQ(borderFromTable(F8_8_8_8, Srgb, 07654, color), bits({0.25F, 0, 1, 0.5F}));
  EXPECT_EQ(borderFromTable(F10_10_10_2, Snorm, 07654, color), bits({0.25F, -1, 1, 0.5F}));
}

} // namespace
} // namespace gcnspv::test
