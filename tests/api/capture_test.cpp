#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"

#include <cstring>
#include <set>

namespace gcnspv::test {
namespace {

Case parsed(api::Capture& capture) {
  return orThrow(parseCase(capture.text()));
}

api::Capture captureOf(const Case& guest, const gcnspv_vk_capture_info& info) {
  Host host(guest);
  loadRegisters(host.context, guest.registers);
  return {host.context, info};
}

constexpr gcnspv_vk_capture_info oneWorkgroup = {.size = sizeof oneWorkgroup,
                                                 .workgroups = {1, 1, 1}};

TEST(Capture, ADispatchReplaysWithJustWhatItUses) {
  SampleDispatch dispatch;
  const u64 unrelated = dispatch.place(Bytes(64));
  api::Capture capture = captureOf(dispatch, oneWorkgroup);
  capture.expectMemory(dispatch.output, std::as_bytes(std::span(dispatch.expect[0].bytes)));
  const Case replay = parsed(capture);
  EXPECT_EQ(replay.expect.size(), 1);
  EXPECT_EQ(failureOnDevice(replay), "");
  EXPECT_EQ(replay.memory.mappedBytes(unrelated, 64), 0);
  expectError([&] { capture.expectMemory(unrelated, std::array<std::byte, 4>{}); },
              GCNSPV_ERROR_BAD_INPUT, "does not hold the memory");
}

TEST(Capture, KeepsTheAlignmentMode) {
  CaseBuilder built = CaseBuilder::compute(R"(
      buffer_load_dword v1, off, s[0:3], 0 offset:5
      buffer_store_dword v1, off, s[0:3], 0
      s_endpgm)",
                                           1);
  const u64 buffer = built.addBuffer(countingWords(3));
  built.registers.shMemConfig = gcn::alignmentMode.holding(indexOf(gcn::AlignmentMode::Unaligned));
  api::Capture capture = captureOf(built, oneWorkgroup);
  EXPECT_EQ(wordsAt(runOnDevice(parsed(capture)), buffer, 1), Words{0x02000000});
}

TEST(Capture, RefusesMoreWorkgroupsThanACaseHolds) {
  const SampleDispatch dispatch;
  gcnspv_vk_capture_info info = {.size = sizeof info, .workgroups = {4096, 2048, 2}};
  api::Capture largest = captureOf(dispatch, info);
  EXPECT_EQ(parsed(largest).dispatch[1], 2048);
  ++info.workgroups[1];
  expectError([&] { captureOf(dispatch, info); }, GCNSPV_ERROR_LIMIT, "workgroups");
}

TEST(Capture, KeepsGdsAndTheRangesOfAPageTable) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_mov_b32 m0, 0x100
      v_mov_b32 v2, 8
      ds_read_b32 v1, v2 gds
      v_mov_b32 v2, s0
      v_mov_b32 v3, s1
      s_waitcnt lgkmcnt(0)
      flat_store_dword v[2:3], v1
      s_endpgm)",
                                           1);
  const gcnspv_range range = {built.place(Bytes(4)), 4};
  built.addUserData(
      std::array{static_cast<u32>(range.address), static_cast<u32>(range.address >> 32)});
  const Bytes gds = countingWords(GCNSPV_GDS_BYTES / 4);
  gcnspv_vk_capture_info info = oneWorkgroup;
  info.gds = gds.data();
  expectError([&] { captureOf(built, info); }, GCNSPV_ERROR_BAD_INPUT, "needs `ranges`");
  info.ranges = &range;
  info.range_count = 1;
  api::Capture capture = captureOf(built, info);
  EXPECT_EQ(wordsAt(runOnDevice(parsed(capture)), range.address, 1), Words{2});
  EXPECT_EQ(wordsAt(orThrow(InterpreterBackend(gcn::InterpreterOptions{}).run(parsed(capture))),
                    range.address, 1),
            Words{2});
}

TEST(Capture, OfWhatIsRefusedReplaysTheRefusal) {
  const CaseBuilder built = CaseBuilder::compute("s_setpc_b64 s[0:1]");
  api::Capture capture = captureOf(built, oneWorkgroup);
  EXPECT_NE(failureOnDevice(built), "");
  EXPECT_EQ(failureOnDevice(parsed(capture)), failureOnDevice(built));
}

class CapturedDraw : public testing::Test {
protected:
  static constexpr u32 pixels = SampleDraw::side * SampleDraw::side;

  CapturedDraw() {
    state.color_formats[0] = VK_FORMAT_R8G8B8A8_UNORM;
    state.blending[0].colorWriteMask = 0xf;
  }

  Words original() const { return wordsAt(runOnDevice(draw), draw.target, pixels); }

  Words replayed() {
    api::Capture capture = captureOf(draw, info);
    replay = parsed(capture);
    after = runOnDevice(replay);
    return wordsAt(after, replay.draw->targets[0].address, pixels);
  }

  SampleDraw draw;
  gcnspv_vk_graphics_state state = api::sized<gcnspv_vk_graphics_state>();
  gcnspv_vk_dynamic_state dynamic = api::sized<gcnspv_vk_dynamic_state>();
  gcnspv_vk_capture_info info = {.size = sizeof info,
                                 .state = &state,
                                 .dynamic_state = &dynamic,
                                 .vertex_count = 3,
                                 .width = SampleDraw::side,
                                 .height = SampleDraw::side};
  Case replay;
  RegionMemory after;
};

TEST_F(CapturedDraw, ReplaysToTheSamePicture) {
  const Words picture = original();
  EXPECT_GT(std::set(picture.begin(), picture.end()).size(), 20);
  EXPECT_EQ(replayed(), picture);

  api::Capture capture = captureOf(draw, info);
  capture.expectTarget(0, picture.data());
  EXPECT_EQ(failureOnDevice(parsed(capture)), "");
  capture.expectTarget(0, Words(pixels).data());
  EXPECT_NE(failureOnDevice(parsed(capture)), "");
}

TEST_F(CapturedDraw, KeepsIndices) {
  draw.draw->topology = Topology::TriangleStrip;
  draw.draw->vertices = 4;
  const Words picture = original();
  const std::array<u16, 6> indices = {10, 11, 12, 11, 13, 12};
  info.indices = indices.data();
  info.index_bytes = 2;
  info.vertex_count = indices.size();
  info.first_vertex = -10;
  EXPECT_EQ(replayed(), picture);
}

TEST_F(CapturedDraw, TakesATiledTextureFromTheHost) {
  const Words picture = original();
  Texture& texture = draw.pixelTable.textures[0];
  Bytes texels = draw.memory.bytesAt(texture.base(), 256);
  texture.set(Texture::tilingIndex, 13);
  texture.set(Texture::pitch, 63);
  draw.storeTables();
  draw.memory.write(texture.base(), std::array<std::byte, 256>{});
  expectError([&] { replayed(); }, GCNSPV_ERROR_BAD_INPUT, "`read_texture` must supply it");
  info.user = &texels;
  info.read_texture = [](void* user, const u32* descriptor, u32, void* into, std::size_t bytes) {
    const bool isTiled = Texture::tilingIndex.bits.of(descriptor[3]) == 13;
    if (isTiled) {
      EXPECT_EQ(bytes, 256);
      std::memcpy(into, static_cast<Bytes*>(user)->data(), bytes);
    }
    return isTiled ? 1 : 0;
  };
  EXPECT_EQ(replayed(), picture);
}

TEST_F(CapturedDraw, KeepsCullingScissorsAndBlending) {
  const Words picture = original();
  state.cull_mode = VK_CULL_MODE_BACK_BIT;
  EXPECT_EQ(replayed(), Words(pixels));
  state.front_face = VK_FRONT_FACE_CLOCKWISE;
  EXPECT_EQ(replayed(), picture);

  const Words before(pixels, 0x40302010);
  info.targets[0] = before.data();
  dynamic.scissors[0] = {{0, 2}, {1000, 3}};
  dynamic.blend_constants[1] = 1;
  state.blending[0] = {.blendEnable = VK_TRUE,
                       .srcColorBlendFactor = VK_BLEND_FACTOR_CONSTANT_COLOR,
                       .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                       .colorWriteMask = 0x7};
  Words expected = before;
  for (u32 i = 2 * SampleDraw::side; i < 5 * SampleDraw::side; ++i) {
    expected[i] = picture[i] != 0 ? 0x40300010 | (picture[i] & 0xff00) : before[i];
  }
  EXPECT_EQ(replayed(), expected);
}

TEST_F(CapturedDraw, KeepsDepthAndStencil) {
  Words expected = original();
  struct {
    std::array<float, pixels> depths;
    std::array<u8, pixels> stencils;
  } before{};
  Bytes expectedStencils(pixels);
  for (u32 i = 0; i < pixels; ++i) {
    before.depths[i] = i % 2 == 0 ? 0.75 : 0.25;
    before.stencils[i] = i % 3 == 0 ? 0 : 5;
    expected[i] = i % 2 == 0 && i % 3 != 0 ? expected[i] : 0;
    expectedStencils[i] = expected[i] != 0 ? 6 : before.stencils[i];
  }
  info.targets[GCNSPV_VK_DEPTH_SLOT] = &before;
  state.depth_stencil_format = VK_FORMAT_D32_SFLOAT_S8_UINT;
  state.depth_test = state.stencil_test = VK_TRUE;
  state.depth_compare = VK_COMPARE_OP_LESS;
  state.stencil[1] = {.pass = VK_STENCIL_OP_INCREMENT_AND_WRAP, .compare = VK_COMPARE_OP_EQUAL};
  dynamic.stencil_references[1] = 5;
  dynamic.stencil_compare_masks[1] = dynamic.stencil_write_masks[1] = 0xff;
  EXPECT_EQ(replayed(), expected);
  EXPECT_EQ(after.bytesAt(replay.draw->depthTarget->address + 4 * pixels, pixels),
            expectedStencils);
}

TEST_F(CapturedDraw, AViewportPastTheLimitsNeverReachesTheDevice) {
  for (const VkViewport& viewport :
       {VkViewport{0, 0, 16, -65536, 0, 1}, {65536, 0, 16, 16, 0, 1}}) {
    dynamic.viewports[0] = viewport;
    const Result<Words> picture = guarded([&] { return replayed(); });
    ASSERT_FALSE(picture);
    EXPECT_NE(picture.error().message.find("lacks room for a viewport"), std::string::npos)
        << picture.error().message;
  }
}

TEST_F(CapturedDraw, WhatNoCaseCanHoldIsRefusedAtOnce) {
  const auto expectRefusal = [&](auto& member, auto value, gcnspv_result code, const char* text) {
    const auto before = std::exchange(member, value);
    expectError([&] { captureOf(draw, info); }, code, text);
    member = before;
  };
  expectRefusal(info.height, 16385U, GCNSPV_ERROR_BAD_INPUT, "height");
  expectRefusal(info.layers, 2049U, GCNSPV_ERROR_BAD_INPUT, "layers");
  expectRefusal(state.samples, 3U, GCNSPV_ERROR_BAD_INPUT, "samples");
  expectRefusal(info.instance_count, 1U << 26, GCNSPV_ERROR_LIMIT, "vertices");
  expectRefusal(dynamic.viewports[0].x, std::numeric_limits<float>::quiet_NaN(),
                GCNSPV_ERROR_BAD_INPUT, "nan");
}

TEST_F(CapturedDraw, ACaseWithAMisspeltOrImpossibleStateIsRefused) {
  replayed();
  replay.draw->state = {{"depth_tset", 1}};
  EXPECT_NE(failureOnDevice(replay).find("such as depth_test"), std::string::npos);
  replay.draw->state = {{"blend3_color_op", 1.5}};
  EXPECT_NE(failureOnDevice(replay).find("blend3_color_op is 1.5"), std::string::npos);
  info.width = 0;
  expectError([&] { replayed(); }, GCNSPV_ERROR_BAD_INPUT, "width");
}

} // namespace
} // namespace gcnspv::test
