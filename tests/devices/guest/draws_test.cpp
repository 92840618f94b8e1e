// What a game's frame needs of the example emulator, in draws of 8 by 8 pixels.
#include "examples/emulator/gpu/gpu.hpp"
#include "examples/emulator/pm4/command_processor.hpp"
#include "tests/devices/radeon/guest/statistics.hpp"
#include "tests/support/assembler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <regex>

namespace gcnspv::radeon {
namespace {

using namespace pm4;
using Values = std::vector<uint32_t>;
using Floats = std::vector<float>;

enum Address : uint32_t {
  VertexCode = 0x10000,
  PixelCode = 0x11000,
  Vertices = 0x12000,
  Indices = 0x13000,
  Colors = 0x14000,
  Depths = 0x15000,
  Stencils = 0x16000,
  Texels = 0x20000,
  EndOfMemory = 0x40000,
};

enum ShaderRegister : uint16_t {
  SPI_SHADER_PGM_LO_PS = 0x2c08,
  SPI_SHADER_USER_DATA_PS_0 = 0x2c0c,
  SPI_SHADER_PGM_LO_VS = 0x2c48,
  SPI_SHADER_USER_DATA_VS_0 = 0x2c4c,
  SPI_PS_INPUT_ENA = 0xa1b3,
  SPI_SHADER_POS_FORMAT = 0xa1c3,
  SPI_SHADER_COL_FORMAT = 0xa1c5,
};

Values bitsOf(const Floats& floats) {
  Values words(floats.size());
  std::ranges::transform(floats, words.begin(), [](float f) { return std::bit_cast<uint32_t>(f); });
  return words;
}

/// Vertices 3n to 3n + 2 cover column n of the target, and each instance moves them two columns on.
class GuestDraws : public testing::Test {
protected:
  GuestDraws() {
    const auto bytes = std::make_shared<std::vector<std::byte>>(EndOfMemory - VertexCode);
    gpu.map({VertexCode, bytes->size()}, {bytes, bytes->data()});
    place(VertexCode, test::assemble(R"(
        buffer_load_format_xy v[4:5], v0, s[0:3], 0 idxen
        v_cvt_f32_u32 v3, v3
        v_mov_b32 v6, s4
        v_mov_b32 v7, 1.0
        s_waitcnt vmcnt(0)
        v_mac_f32 v4, 0.5, v3
        exp pos0 v4, v5, v6, v7 done
        s_endpgm)"));
    Floats corners;
    for (const float left : {-1.0F, -0.75F, -0.5F, -0.25F}) {
      corners.insert(corners.end(), {left, -1, left + 0.25F, -1, left, 7});
    }
    place(Vertices, bitsOf(corners));
    set(SPI_SHADER_PGM_LO_VS, {VertexCode >> 8, 0, 0x032c0043, 5 << 1});
    set(SPI_SHADER_USER_DATA_VS_0, {Vertices, 8 << 16, 12, 0x5ffac});
    set(SPI_SHADER_PGM_LO_PS, {PixelCode >> 8, 0, 0x002c0043, 12 << 1});
    set(SPI_SHADER_POS_FORMAT, {4});
    set(SPI_PS_INPUT_ENA, {2, 2});
    set(SPI_PS_IN_CONTROL, {0});
    set(SPI_SHADER_COL_FORMAT, {9});
    set(CB_TARGET_MASK, {15, 15});
    set(CB_COLOR0_BASE, {Colors >> 8, 0, 0, 0, 0xa8});
    set(PA_CL_VPORT_XSCALE, bitsOf({4, 4, 4, 4, 1, 0}));
    set(VGT_PRIMITIVE_TYPE, {4});
    shade("v_mov_b32 v4, s0\nv_mov_b32 v5, s1\nv_mov_b32 v6, s2\nv_mov_b32 v7, s3");
  }

  void TearDown() override { EXPECT_EQ(gpu.device().takeMessages(), std::vector<std::string>()); }

  void place(uint64_t address, const Values& words) {
    gpu.write(address, std::as_bytes(std::span(words)));
  }

  void send(uint32_t opcode, Values body) {
    const auto count = static_cast<uint32_t>(body.size() - 1);
    body.insert(body.begin(), 0xc0000000 | count << 16 | opcode << 8);
    processor.run(body);
  }

  void set(uint32_t first, Values values) {
    const auto [opcode, base] = first >= 0xc000   ? std::pair(0x79U, 0xc000U)
                                : first >= 0xa000 ? std::pair(0x69U, 0xa000U)
                                                  : std::pair(0x76U, 0x2c00U);
    values.insert(values.begin(), first - base);
    send(opcode, values);
  }

  /// The code leaves its colour in v4 to v7.
  void shade(const std::string& code) {
    place(PixelCode, test::assemble(code + "\nexp mrt0 v4, v5, v6, v7 done vm\ns_endpgm"));
  }

  void paint(const Floats& color, uint32_t columns = 1, float depth = 0) {
    set(SPI_SHADER_USER_DATA_PS_0, bitsOf(color));
    set(SPI_SHADER_USER_DATA_VS_0 + 4, bitsOf({depth}));
    draw(columns);
  }

  void draw(uint32_t columns = 1) { send(0x2d, {3 * columns, 2}); }

  Values firstRow() {
    Values pixels(8);
    gpu.read(Colors, std::as_writable_bytes(std::span(pixels)));
    return pixels;
  }

  void useDepthAndStencil() {
    place(Depths, Values(64, 0xffffff));
    set(DB_Z_INFO, {2, 1, Depths >> 8, Stencils >> 8, Depths >> 8, Stencils >> 8});
  }

  /// Draws the first texel of a face and a level. Other textures repeat.
  uint32_t sample(Values descriptors, float level, float face = 0) {
    shade(fmt::format(R"(
        v_mov_b32 v8, 1.015625
        v_mov_b32 v9, 1.015625
        v_mov_b32 v10, {:#x}
        v_mov_b32 v11, {:#x}
        image_sample_l v[4:7], v[8:11], s[0:7], s[8:11] dmask:15 da
        s_waitcnt vmcnt(0))",
                      std::bit_cast<uint32_t>(face), std::bit_cast<uint32_t>(level)));
    descriptors.insert(descriptors.end(), {0, 0, 0, 0xfff << 12, 1 << 26, 0});
    set(SPI_SHADER_USER_DATA_PS_0, descriptors);
    draw();
    return firstRow()[0];
  }

  static constexpr uint32_t red = 0xff0000ff;
  static constexpr uint32_t green = 0xff00ff00;
  static constexpr uint32_t microTiled = 13 << 20 | 1 << 25 | 0xfac;
  static constexpr uint32_t arrayType = 13U << 28;

  Statistics statistics;
  emulator::Gpu gpu{{.validate = true, .observe = std::bind_front(&Statistics::add, &statistics)}};
  CommandProcessor processor{gpu};
};

TEST_F(GuestDraws, TakeIndicesABaseVertexAndInstances) {
  set(SPI_SHADER_USER_DATA_PS_0, bitsOf({1, 0, 0, 1}));
  place(Indices, {0x00010000, 0x00030002, 0x00050004});
  set(VGT_INDX_OFFSET, {6});
  send(0x2f, {2});
  send(0x27, {3, Indices + 6, 0, 3, 0});
  EXPECT_EQ(firstRow(), (Values{0, 0, 0, red, 0, red, 0, 0}));
}

TEST_F(GuestDraws, BlendColourAndAlphaApart) {
  place(Colors, {0xcc0064c8});
  // The source by its alpha over the rest. For alpha, the target's less the source's.
  set(CB_BLEND0_CONTROL, {1 << 30 | 1 << 29 | 4 | 5 << 8 | (1 | 4 << 5 | 1 << 8) << 16});
  paint({0, 1, 1, 0.2F});
  EXPECT_EQ(firstRow()[0], 153U << 24 | 51 << 16 | 131 << 8 | 160);
}

TEST_F(GuestDraws, KeepStencilForALaterDraw) {
  useDepthAndStencil();
  constexpr uint32_t always = 7;
  constexpr uint32_t equal = 2;
  set(DB_STENCIL_CONTROL, {3 << 4, 0x01ffff05});
  set(DB_DEPTH_CONTROL, {1 | always << 8});
  paint({1, 0, 0, 1}, 2);
  set(DB_DEPTH_CONTROL, {1 | equal << 8});
  paint({0, 1, 0, 1}, 4);
  EXPECT_EQ(firstRow(), (Values{green, green, 0, 0, 0, 0, 0, 0}));
}

TEST_F(GuestDraws, TestDepthAndThenSampleIt) {
  useDepthAndStencil();
  constexpr uint32_t writesWhatIsLess = 2 | 4 | 1 << 4;
  set(DB_DEPTH_CONTROL, {writesWhatIsLess});
  paint({1, 0, 0, 1}, 1, 0.2F);
  paint({0, 1, 0, 1}, 2, 0.6F);
  EXPECT_EQ(firstRow(), (Values{red, green, 0, 0, 0, 0, 0, 0}));
  set(DB_DEPTH_CONTROL, {0});
  EXPECT_EQ(
      sample({Depths >> 8, 20 << 20, 7 | 7 << 14, arrayType | 5 << 20 | 01004, 7 << 13, 0}, 0),
      0xff000033);
}

TEST_F(GuestDraws, SampleATiledLevelThatTheyDrew) {
  // Levels of 32, 16, 8 and 4 texels a side. The last fills a tile too.
  const Values texture = {Texels >> 8, 10 << 20, 31 | 31 << 14, arrayType | microTiled | 4 << 16,
                          31 << 13,    0};
  set(CB_COLOR0_BASE, {(Texels + 4096 + 1024) >> 8});
  paint({1, 0, 0, 1});
  set(CB_COLOR0_BASE, {(Texels + 4096 + 1024 + 256 + 256) >> 8});
  paint({0, 1, 0, 1});
  set(CB_COLOR0_BASE, {Colors >> 8});
  EXPECT_EQ(sample(texture, 2), red);
  EXPECT_EQ(sample(texture, 3), 0U);
  EXPECT_EQ(sample(texture, 4), green);
}

TEST_F(GuestDraws, SampleTheFacesAndLevelsOfACompressedCube) {
  // A face is one tile of BC1's blocks on each level, and a level has room for eight faces.
  const Values cube = {Texels >> 8, 35 << 20, 31 | 31 << 14, 11U << 28 | microTiled | 1 << 16,
                       31 << 13,    0};
  place(Texels + 3 * 512, {0xf800, 0});
  place(Texels + (8 + 5) * 512, {0x07e0, 0});
  EXPECT_EQ(sample(cube, 0, 3), red);
  EXPECT_EQ(sample(cube, 1, 5), green);
  EXPECT_EQ(sample(cube, 1, 3), 0xff000000);
}

TEST_F(GuestDraws, FindTexturesOfNewKindsThroughTheHeap) {
  if (!gpu.device().hasFeature(GCNSPV_FEATURE_DESCRIPTOR_INDEXING)) {
    GTEST_SKIP() << "the device has no descriptor indexing";
  }
  // Column n chooses entry n: a 2D texture, and then a volume.
  constexpr uint32_t table = Indices;
  constexpr uint32_t linear = 8 << 20 | 0xfac;
  place(table, {Texels >> 8, 10 << 20, 0, 9U << 28 | linear, 63 << 13, 0, 0, 0});
  place(table + 32, {(Texels >> 8) + 1, 10 << 20, 0, 10U << 28 | linear, 63 << 13, 0, 0, 0});
  place(Texels, {red});
  place(Texels + 256, {green});
  constexpr uint32_t withX = 2 | 1 << 8;
  set(SPI_PS_INPUT_ENA, {withX, withX});
  set(SPI_SHADER_USER_DATA_PS_0, {table, 0});
  shade(R"(
      v_cvt_u32_f32 v2, v2
      v_mov_b32 v8, 0
      v_mov_b32 v9, 0
      v_mov_b32 v10, 0
      s_mov_b64 s[12:13], exec
    next:
      v_readfirstlane_b32 s2, v2
      v_cmp_eq_u32 vcc, s2, v2
      s_and_saveexec_b64 s[14:15], vcc
      s_lshl_b32 s2, s2, 5
      s_load_dwordx8 s[4:11], s[0:1], s2
      s_waitcnt lgkmcnt(0)
      image_load v[4:7], v[8:10], s[4:11] dmask:15 unorm
      s_xor_b64 exec, exec, s[14:15]
      s_cbranch_execnz next
      s_mov_b64 exec, s[12:13]
      s_waitcnt vmcnt(0))");
  draw(2);
  EXPECT_EQ(firstRow(), (Values{red, green, 0, 0, 0, 0, 0, 0}));
  EXPECT_FALSE(statistics.endSubmission().starts_with("requests: 1\n"));
}

TEST_F(GuestDraws, AreCountedByShaderVariantAndSubmission) {
  paint({1, 0, 0, 1});
  paint({0, 1, 0, 1});
  EXPECT_TRUE(std::regex_match(statistics.endSubmission(),
                               std::regex("requests: 2\nnanoseconds in requests: [1-9][0-9]*\n")));
  EXPECT_EQ(statistics.endSubmission(), "");
  set(SPI_SHADER_USER_DATA_VS_0 + 3, {0x2ffac}); // Halves in place of floats.
  draw();
  EXPECT_EQ(statistics.totals(),
            "guest shaders: 2\nvariants: 3\nvariants with the lane model: 3\n");
}

} // namespace
} // namespace gcnspv::radeon
