// COMP_SWAP, against blending that is worked out here in the shader's own channels.
#include "tests/api/draw_scenes.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

namespace gcnspv::test {
namespace {

constexpr Color sourceColor = {0.2F, 0.9F, 0.6F, 0.25F};
constexpr Color targetColor = {0.8F, 0.4F, 0.2F, 0.6F};
constexpr Color blendConstants = {0.1F, 0.3F, 0.5F, 0.7F};

struct Equation {
  VkBlendFactor source = VK_BLEND_FACTOR_ONE;
  VkBlendFactor target = VK_BLEND_FACTOR_ZERO;
  VkBlendOp operation = VK_BLEND_OP_ADD;

  float resultIn(std::size_t channel, float targetAlpha) const {
    const auto factor = [&](u32 which) {
      const std::array values = {
          0.0F,        sourceColor[channel],    targetColor[channel], sourceColor[3],
          targetAlpha, blendConstants[channel], blendConstants[3]};
      return which % 2 == 0 ? values.at(which / 2) : 1 - values.at(which / 2);
    };
    const float scaled = sourceColor[channel] * factor(source);
    const float kept = targetColor[channel] * factor(target);
    return operation == VK_BLEND_OP_MAX   ? std::max(sourceColor[channel], targetColor[channel])
           : operation == VK_BLEND_OP_ADD ? std::min(scaled + kept, 1.0F)
                                          : std::max(kept - scaled, 0.0F);
  }
};

/// A target of bytes, which hold the channels that `order` names.
struct SwappedScene : Scene {
  SwappedScene(const char* format, u32 swap, std::string_view order)
      : Scene(Topology::TriangleList, coveringTriangle(sourceColor), format,
              static_cast<u32>(order.size())),
        order(order) {
    registers.cbColorInfo[0] = gcn::color_info::componentSwap.holding(swap);
    draw->describeIn(registers);
    target = draw->targets[0].address = place(pictureOf(targetColor));
  }

  Bytes pictureOf(const Color& color) const {
    Bytes bytes;
    for (u32 i = 0; i < pictureSide * pictureSide * order.size(); ++i) {
      const float value = color[std::string_view("RGBA").find(order[i % order.size()])];
      bytes.push_back(static_cast<u8>(std::lround(255 * value)));
    }
    return bytes;
  }

  void blend(const Equation& color, const Equation& alpha, u32 mask) {
    set({{"write_mask0", mask},
         {"blend0_enable", 1},
         {"blend0_source_color", color.source},
         {"blend0_target_color", color.target},
         {"blend0_color_op", color.operation},
         {"blend0_source_alpha", alpha.source},
         {"blend0_target_alpha", alpha.target},
         {"blend0_alpha_op", alpha.operation}});
    Color result = targetColor;
    for (u32 channel = 0; channel < 4; ++channel) {
      set({{fmt::format("blend_constant{}", channel), blendConstants[channel]}});
      if ((mask >> channel & 1) != 0) {
        result[channel] = (channel == 3 ? alpha : color)
                              .resultIn(channel, order.find('A') < 4 ? targetColor[3] : 1);
      }
    }
    expect = {{target, pictureOf(result), ElementType::U8, 0, 2}};
  }

  std::string_view order;
};

constexpr Equation over = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA};
constexpr Equation under = {VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA, VK_BLEND_FACTOR_ONE};

using ComponentSwap = EitherState;
INSTANTIATE_TEST_SUITE_P(, ComponentSwap, testing::Bool());

TEST_P(ComponentSwap, EveryOrderIsMaskedAndBlendedAsIfSwappedAfterwards) {
  using Row = std::pair<const char*, std::array<const char*, 4>>;
  for (const auto& [format, orders] :
       {Row{"R8_UNORM", {"R", "G", "B", "A"}}, Row{"R8G8_UNORM", {"RG", "RA", "GR", "AR"}},
        Row{"R8G8B8A8_UNORM", {"RGBA", "BGRA", "ABGR", "ARGB"}},
        Row{"B8G8R8A8_UNORM", {nullptr, "BGRA", nullptr, "ARGB"}}}) {
    for (u32 swap = 0; swap < 4; ++swap) {
      if (orders[swap] != nullptr) {
        SwappedScene scene(format, swap, orders[swap]);
        start(scene);
        scene.blend({}, {}, 0b1010);
        EXPECT_EQ(failureOf(scene), "") << format << " as " << orders[swap];
        scene.blend(over, {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA}, 0b1111);
        EXPECT_EQ(failureOf(scene), "") << format << " as " << orders[swap];
        stop();
      }
    }
  }
}

TEST_P(ComponentSwap, FactorsAndConstantsFollowAlphaToItsPlace) {
  const Equation constant = {VK_BLEND_FACTOR_CONSTANT_COLOR, VK_BLEND_FACTOR_SRC_COLOR};
  const Equation fade = {VK_BLEND_FACTOR_CONSTANT_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA};
  const Equation darken = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE,
                           VK_BLEND_OP_REVERSE_SUBTRACT};
  const Equation multiply = {VK_BLEND_FACTOR_DST_COLOR, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA};
  SwappedScene scene("R8G8B8A8_UNORM", 3, "ARGB");
  start(scene);
  for (const Equation& equation : {constant, fade, darken, multiply}) {
    scene.blend(equation, equation, 0b1101);
    EXPECT_EQ(failureOf(scene), "") << equation.source;
  }
  SwappedScene alpha("R8_UNORM", 3, "A");
  alpha.blend({}, under, 0b1111);
  EXPECT_EQ(failureOf(alpha), "");
}

TEST_P(ComponentSwap, WhatVulkanCannotBlendIsNamedAndDrawnUnswapped) {
  SwappedScene scene("R8G8B8A8_UNORM", 2, "ABGR");
  start(scene);
  for (const auto& [color, alpha] :
       {std::pair(under, under), {over, Equation{.operation = VK_BLEND_OP_MAX}}}) {
    scene.blend(color, alpha, 0b1111);
    expectError([&] { request(scene); }, GCNSPV_ERROR_UNSUPPORTED, "unswapped_targets");
    EXPECT_EQ(failureOnDevice(scene), "");
  }
  scene.order = "RGBA";
  scene.target = scene.draw->targets[0].address = scene.place(scene.pictureOf(targetColor));
  scene.set({{"unswapped_targets", 1}});
  scene.blend(under, under, 0b1111);
  EXPECT_EQ(failureOf(scene), "");
}

TEST_P(ComponentSwap, SrgbEncodesTheColoursWhereverTheyLie) {
  const auto encoded = [](Color color) {
    for (float& value : std::span(color).first(3)) {
      value = 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
    }
    return color;
  };
  SwappedScene scene("R8G8B8A8_SRGB", 2, "ABGR");
  scene.expect = {{scene.target, scene.pictureOf(encoded(sourceColor)), ElementType::U8, 0, 2}};
  EXPECT_EQ(failureOfFresh(scene), "");

  scene.target = scene.draw->targets[0].address =
      scene.place(scene.pictureOf(encoded(targetColor)));
  scene.blend(over, over, 0b1111);
  Color blended{};
  for (std::size_t channel = 0; channel < 4; ++channel) {
    blended[channel] = over.resultIn(channel, targetColor[3]);
  }
  scene.expect[0].bytes = scene.pictureOf(encoded(blended));
  expectError([&] { request(scene); }, GCNSPV_ERROR_UNSUPPORTED, "unswapped_targets");
  EXPECT_EQ(failureOnDevice(scene), "");
}

TEST_P(ComponentSwap, AFormatWithTheTargetsOrderNeedsNoRegister) {
  SwappedScene scene("B8G8R8A8_UNORM", 0, "BGRA");
  scene.blend(under, over, 0b1111);
  EXPECT_EQ(failureOfFresh(scene), "");
  scene.registers.cbColorInfo[0] |= gcn::color_info::componentSwap.holding(1);
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(cache->countPipelines(), 1);
}

TEST_P(ComponentSwap, PackedOrdersSurviveAWarmUp) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  // Red lies lowest, where Vulkan has blue.
  Scene scene(Topology::TriangleList, coveringTriangle({1, 0, 0, 1}), "A1R5G5B5_UNORM_PACK16", 2);
  scene.registers.cbColorInfo[0] =
      gcn::color_info::format.holding(indexOf(gcn::DataFormat::F1_5_5_5));
  scene.draw->describeIn(scene.registers);
  scene.expect = {{scene.target, bytesOf(std::vector<u16>(64, 0x801f))}};
  EXPECT_EQ(failureOfFresh(scene), "");
  start(scene);
  cache->warmUp();
  EXPECT_EQ(failureOf(scene), "");
  EXPECT_EQ(cache->countPipelines(), 1);
  stop();
}

} // namespace
} // namespace gcnspv::test
