// Edited copies of domain and geometry shaders, and of those that stream out or set the layer.
#include "cli/conformance/groups/groups.hpp"
#include "tests/support/assembler.hpp"
#include "tests/support/case_builder.hpp"
#include "tests/support/device.hpp"

#include <gtest/gtest.h>

#include <set>

namespace gcnspv::test {
namespace {

/// Red is attribute 0, green attribute 1 and blue attribute 2. Each has its SPI_PS_INPUT_CNTL.
RegionMemory drawnWith(const Case& scene, const std::array<u32, 3>& controls) {
  CaseBuilder built{scene};
  const u64 code = built.place(bytesOf(assemble(R"(
      v_interp_p1_f32 v4, v0, attr0.y
      v_interp_p2_f32 v4, v1, attr0.y
      v_interp_p1_f32 v5, v0, attr1.y
      v_interp_p2_f32 v5, v1, attr1.y
      v_interp_p1_f32 v6, v0, attr2.y
      v_interp_p2_f32 v6, v1, attr2.y
      exp mrt0 v4, v5, v6, v6 done vm
      s_endpgm)")));
  built.registers.program(gcn::Stage::Pixel).pgmLo = static_cast<u32>(code >> 8);
  built.registers.spiPsInControl = 3;
  std::ranges::copy(controls, built.registers.spiPsInputCntl.begin());
  return runOnDevice(built);
}

TEST(LinkedStages, GiveOneParameterToFlatAndSmoothInputs) {
  conformance::Suite suite;
  conformance::addGeometryAndTessellation(suite);
  std::set<std::array<bool, 4>> kinds;
  for (const conformance::Scene& scene : suite.scenes) {
    const Case& guest = scene.subject;
    const gcn::Registers& registers = guest.registers;
    if (!kinds
             .insert({registers.tessellates(), registers.hasGeometryStage(),
                      registers.vgtStrmoutConfig != 0, guest.draw->layers > 1})
             .second) {
      continue;
    }
    SCOPED_TRACE(scene.name);
    const u32 smooth = registers.spiPsInputCntl[0];
    const u32 flat = smooth | gcn::ps_input_cntl::flatShade.mask();
    const u32 zero = gcn::ps_input_cntl::useDefault.mask();
    const RegionMemory both = drawnWith(guest, {smooth, flat, 20});
    const auto pictureIn = [&](const RegionMemory& memory) {
      const Draw& draw = *guest.draw;
      return wordsAt(memory, draw.targets[0].address, u64{draw.width} * draw.height * draw.layers);
    };
    const std::vector<u32> red = pictureIn(drawnWith(guest, {smooth, zero, zero}));
    std::vector<u32> expected = pictureIn(drawnWith(guest, {zero, flat, zero}));
    EXPECT_NE(red, expected);
    std::ranges::transform(expected, red, expected.begin(), std::bit_or());
    EXPECT_TRUE(pictureIn(both) == expected);
    for (const Expectation& streamed : scene.alsoExpected) {
      EXPECT_EQ(both.bytesAt(streamed.address, streamed.bytes.size()), streamed.bytes);
    }
  }
  EXPECT_GE(kinds.size(), 6);
}

TEST(LinkedStages, GiveOneAttributeWithAndWithoutPerspectiveAfterAGeometryShader) {
  conformance::Suite suite;
  conformance::addGeometryAndTessellation(suite);
  const auto scene = std::ranges::find_if(suite.scenes, [](const conformance::Scene& candidate) {
    return candidate.subject.registers.hasGeometryStage();
  });
  ASSERT_NE(scene, suite.scenes.end());
  // v4 has perspective, and v5 has none.
  const auto pictureOf = [&](std::string_view red, std::string_view green) {
    CaseBuilder built{scene->subject};
    const u64 code = built.place(bytesOf(assemble(fmt::format(R"(
        v_interp_p1_f32 v4, v0, attr0.y
        v_interp_p2_f32 v4, v1, attr0.y
        v_interp_p1_f32 v5, v2, attr0.x
        v_interp_p2_f32 v5, v3, attr0.x
        v_mov_b32 v6, 0
        exp mrt0 {}, {}, v6, v6 done vm
        s_endpgm)",
                                                              red, green))));
    built.registers.program(gcn::Stage::Pixel).pgmLo = static_cast<u32>(code >> 8);
    built.registers.spiPsInputEna = built.registers.spiPsInputAddr =
        1U << indexOf(gcn::PixelInput::PerspectiveCenter) |
        1U << indexOf(gcn::PixelInput::LinearCenter);
    const Draw& draw = *built.draw;
    return wordsAt(runOnDevice(built), draw.targets[0].address, u64{draw.width} * draw.height);
  };
  const std::vector<u32> red = pictureOf("v4", "v6");
  std::vector<u32> expected = pictureOf("v6", "v5");
  EXPECT_NE(red, expected);
  std::ranges::transform(expected, red, expected.begin(), std::bit_or());
  EXPECT_TRUE(pictureOf("v4", "v5") == expected);
}

} // namespace
} // namespace gcnspv::test
