#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/executor/draw_state.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"

#include <random>

namespace gcnspv::test {
namespace {

/// Its pixels show a texture. If a user SGPR says so, they add a second one, through a second
/// sampler, and an element of a buffer. Otherwise a branch skips that, or EXEC is empty for it.
struct DrawWithSpareSlots : CaseBuilder {
  struct Table {
    gcn::TextureDescriptor texture;
    gcn::SamplerDescriptor sampler;
    gcn::SamplerDescriptor spareSampler;
    gcn::TextureDescriptor spareTexture;
    gcn::BufferDescriptor spareBuffer;
  };

  static constexpr u32 color = 0x40302010;

  static constexpr std::string_view byBranch = "s_cbranch_scc1 done";
  static constexpr std::string_view byExec = "s_cselect_b64 exec, 0, exec";

  explicit DrawWithSpareSlots(std::string_view skip = byBranch)
      : CaseBuilder(drawing(R"(
            v_cmp_eq_u32 vcc, 1, v0
            v_mov_b32 v3, 0x40400000
            v_cndmask_b32 v1, -1.0, v3, vcc
            v_cmp_eq_u32 vcc, 2, v0
            v_cndmask_b32 v2, -1.0, v3, vcc
            v_mov_b32 v3, 0
            v_mov_b32 v4, 1.0
            exp pos0 v1, v2, v3, v4 done
            s_endpgm)",
                            fmt::format(R"(
            s_load_dwordx16 s[8:23], s[0:1], 0
            s_load_dwordx8 s[24:31], s[0:1], 16
            s_load_dwordx4 s[32:35], s[0:1], 24
            v_mov_b32 v2, 0.5
            v_mov_b32 v3, 0.5
            s_waitcnt lgkmcnt(0)
            image_sample v[4:7], v[2:3], s[8:15], s[16:19] dmask:0xf
            s_mov_b64 s[4:5], exec
            s_cmp_eq_u32 s2, 0
            {}
            image_sample v8, v[2:3], s[24:31], s[20:23] dmask:1
            v_mov_b32 v10, 0
            buffer_load_format_x v9, v10, s[32:35], 0 idxen
            s_waitcnt vmcnt(0)
            v_add_f32 v4, v4, v8
            v_add_f32 v5, v5, v9
          done:
            s_mov_b64 exec, s[4:5]
            s_waitcnt vmcnt(0)
            exp mrt0 v4, v5, v6, v7 done vm
            s_endpgm)",
                                        skip),
                            4, 4)),
        address(place(Bytes(sizeof(Table)))) {
    const u64 texel = place(bytesOf(std::array{color}));
    table.spareTexture = table.texture = textureDescriptor(texel, 1, 1);
    table.spareBuffer = with(bufferDescriptor(texel, 4, 4),
                             {{gcn::BufferDescriptor::dataFormat, indexOf(gcn::DataFormat::F8)},
                              {gcn::BufferDescriptor::numberFormat, 0}});
    addUserData(std::array{static_cast<u32>(address), static_cast<u32>(address >> 32), 0U},
                gcn::Stage::Pixel);
    registers.spiPsInControl = 0;
    target = addTarget();
    store(table, color);
  }

  void store(const Table& contents, u32 expected) {
    memory.write(address, std::as_bytes(std::span(&contents, 1)));
    expect = {{target, bytesOf(std::vector<u32>(16, expected))}};
  }
  void useSpareSlots() { registers.program(gcn::Stage::Pixel).userData[2] = 1; }

  Table table{};
  u64 address;
  u64 target = 0;
};

using StaleDescriptors = VulkanHost;

TEST_F(StaleDescriptors, WithRandomBitsChangeNoPictureAndMakeFewVariants) {
  DrawWithSpareSlots draw;
  start(draw);
  std::mt19937 random(3);
  for (u32 round = 0; round < 1000; ++round) {
    DrawWithSpareSlots::Table table = draw.table;
    std::ranges::generate(round % 3 == 0   ? std::span<u32>(table.spareTexture.words)
                          : round % 3 == 1 ? std::span<u32>(table.spareSampler.words)
                                           : std::span<u32>(table.spareBuffer.words),
                          std::ref(random));
    draw.store(table, draw.color);
    ASSERT_EQ(failureOf(draw), "") << round;
  }
  EXPECT_LE(count(GCNSPV_COUNT_TRANSLATED), 10);
}

TEST_F(StaleDescriptors, OfConstantsThatEveryWaveLoadsFailNoDispatch) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_buffer_load_dword s8, s[4:7], 0
      s_waitcnt lgkmcnt(0)
      v_mov_b32 v1, s8
      buffer_store_dword v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  built.expect = {{built.addBuffer(Bytes(256, 1), 4), Bytes(256)}};
  built.addBuffer(Bytes(4), 0);
  start(built);
  std::mt19937 random(5);
  for (u32 round = 0; round < 200; ++round) {
    const std::span words(&built.registers.program(gcn::Stage::Compute).userData[4], 4);
    std::ranges::generate(words, std::ref(random));
    words[3] |= 1U << 30;
    ASSERT_EQ(failureOf(built), "") << round;
  }
  EXPECT_LE(count(GCNSPV_COUNT_TRANSLATED), 10);
}

TEST_F(StaleDescriptors, ReadAsNullAndAreListed) {
  DrawWithSpareSlots draw;
  draw.useSpareSlots();
  start(draw);
  draw.store(draw.table, draw.color + 0x1010);
  EXPECT_EQ(failureOf(draw), "");
  EXPECT_EQ(request(draw).work->stages[1]->invalid_descriptor_count, 0);

  const auto expectListed = [&](gcnspv_descriptor_type type, std::span<const u32> words) {
    EXPECT_EQ(failureOf(draw), "") << type;
    const gcnspv_bound_stage& stage = *request(draw).work->stages[1];
    ASSERT_EQ(stage.invalid_descriptor_count, 1) << type;
    EXPECT_EQ(stage.invalid_descriptors[0].type, type);
    EXPECT_TRUE(std::equal(words.begin(), words.end(), stage.invalid_descriptors[0].words));
  };
  DrawWithSpareSlots::Table table = draw.table;
  table.spareTexture.set(gcn::TextureDescriptor::dataFormat, 25);
  draw.store(table, draw.color + 0x1000);
  expectListed(GCNSPV_DESCRIPTOR_TEXTURE, table.spareTexture.words);

  // No sampler can read an FMASK.
  table.spareTexture.set(gcn::TextureDescriptor::dataFormat, 47);
  draw.store(table, draw.color + 0x1000);
  expectListed(GCNSPV_DESCRIPTOR_TEXTURE, table.spareTexture.words);

  table = draw.table;
  table.spareBuffer.words[3] |= 1U << 31;
  draw.store(table, draw.color + 0x10);
  expectListed(GCNSPV_DESCRIPTOR_BUFFER, table.spareBuffer.words);

  table = draw.table;
  table.spareSampler.words = {~0U, ~0U, ~0U, ~0U};
  draw.store(table, draw.color + 0x1010);
  expectListed(GCNSPV_DESCRIPTOR_SAMPLER, table.spareSampler.words);
}

TEST_F(StaleDescriptors, MayPointToMemoryThatIsGone) {
  for (const auto skip : {DrawWithSpareSlots::byBranch, DrawWithSpareSlots::byExec}) {
    DrawWithSpareSlots draw(skip);
    start(draw);
    DrawWithSpareSlots::Table table = draw.table;
    table.spareTexture = textureDescriptor(0x7700000000, 64, 64);
    table.spareBuffer = bufferDescriptor(0x7800000000, 64, 4);
    draw.store(table, draw.color);
    EXPECT_EQ(failureOf(draw), "") << skip;

    // Every pixel needs this one.
    table.texture = table.spareTexture;
    draw.store(table, 0);
    EXPECT_NE(failureOf(draw).find("unmapped"), std::string::npos) << skip;
  }
}

TEST_F(StaleDescriptors, MayBeOfAnyKindAndAreNamedIfTheyAreNeeded) {
  using Sampler = gcn::SamplerDescriptor;
  constexpr u32 oneBitFormat = 59;
  constexpr u32 fmaskFormat = 47;
  for (const auto skip : {DrawWithSpareSlots::byBranch, DrawWithSpareSlots::byExec}) {
    DrawWithSpareSlots draw(skip);
    start(draw);
    DrawWithSpareSlots::Table table = draw.table;
    table.spareSampler.set(Sampler::filterMode, 3);
    table.spareSampler.set(Sampler::magFilter, 1);
    for (const u32 format : {fmaskFormat, oneBitFormat}) {
      table.spareTexture.set(Texture::dataFormat, format);
      draw.store(table, draw.color);
      EXPECT_EQ(failureOf(draw), "") << skip;
    }
    table.spareTexture = with(table.texture, {{Texture::tilingIndex, 13}});
    draw.store(table, draw.color);
    EXPECT_EQ(failureOf(draw), "") << skip;

    draw.useSpareSlots();
    draw.store(table, draw.color + 0x1010);
    EXPECT_NE(failureOf(draw).find("is tiled"), std::string::npos) << skip;
    draw.expect.clear();
    EXPECT_NE(failureOf(draw).find("is tiled"), std::string::npos) << skip;
  }
}

TEST_F(StaleDescriptors, DoNotFailACapture) {
  DrawWithSpareSlots draw;
  start(draw);
  const vulkan::GraphicsState state = vulkan::drawStateOf(draw);
  for (const Texture& stale : {with(draw.table.texture, {{Texture::tilingIndex, 13}}),
                               with(draw.table.texture, {{Texture::dataFormat, 59}}),
                               with(draw.table.texture, {{Texture::baseArray, 9}})}) {
    DrawWithSpareSlots::Table table = draw.table;
    table.spareTexture = stale;
    draw.store(table, draw.color);
    request(draw);
    auto wanted = api::sized<gcnspv_vk_capture_info>();
    wanted.state = &state.fixed;
    wanted.dynamic_state = &state.dynamic;
    wanted.vertex_count = 3;
    wanted.width = wanted.height = 4;
    wanted.read_texture = [](auto...) { return 0; };
    api::Capture capture(*context, wanted);
    capture.expectTarget(0, draw.expect[0].bytes.data());
    EXPECT_EQ(failureOnDevice(orThrow(parseCase(capture.text()))), "");
  }
}

TEST_F(StaleDescriptors, OfVerticesFailNoDrawThatSkipsThem) {
  CaseBuilder draw = CaseBuilder::drawing(R"(
      v_mov_b32 v1, 0
      s_cmp_eq_u32 s4, 0
      s_cbranch_scc1 done
      buffer_load_format_x v1, v0, s[0:3], 0 idxen
      s_waitcnt vmcnt(0)
    done:
      exp pos0 v1, v1, v1, v1 done
      s_endpgm)",
                                          "exp mrt0 v0, v0, v0, v0 done vm\n s_endpgm", 4, 4);
  draw.addUserData(bufferDescriptor(0x7800000000, 64, 4).words, gcn::Stage::Vertex);
  draw.addUserData(std::array{0U}, gcn::Stage::Vertex);
  draw.registers.spiPsInControl = 0;
  draw.addTarget();
  translatorFlags = GCNSPV_VERTEX_ATTRIBUTES;
  start(draw);
  EXPECT_EQ(failureOf(draw), "");
}

// As the console does.
TEST_F(StaleDescriptors, AreNotThoseWithJunkAboveTheAddress) {
  DrawWithSpareSlots draw;
  draw.useSpareSlots();
  start(draw);
  DrawWithSpareSlots::Table table = draw.table;
  table.spareBuffer.words[1] |= 0xff00;
  draw.store(table, draw.color + 0x1010);
  EXPECT_EQ(failureOf(draw), "");
  EXPECT_EQ(request(draw).work->stages[1]->invalid_descriptor_count, 0);
}

} // namespace
} // namespace gcnspv::test
