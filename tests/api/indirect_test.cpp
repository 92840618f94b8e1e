#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "emulator-hooks/executor/draw_state.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

namespace gcnspv::test {
namespace {

/// Points, which take their column from a buffer by vertex, and their row from one by instance. A
/// point's colour is its vertex and instance as the hardware numbers them, its draw plus 1, and a
/// value from a buffer that steps with each second instance.
struct IndirectPoints : CaseBuilder {
  static constexpr u32 side = 16;

  struct Arguments {
    u32 count;
    u32 instances;
    u32 firstIndex;
    i32 baseVertex;
    u32 baseInstance;
  };

  IndirectPoints(const std::vector<Arguments>& draws, bool isIndexed, bool namesBases = true,
                 u32 indexOffset = 0)
      : CaseBuilder(drawing(R"(
          v_add_i32 v4, vcc, s12, v0
          v_add_i32 v5, vcc, s13, v3
          v_add_i32 v6, vcc, s13, v1
          buffer_load_format_x v8, v4, s[0:3], 0 idxen
          buffer_load_format_x v9, v5, s[4:7], 0 idxen
          buffer_load_format_x v7, v6, s[8:11], 0 idxen
          v_mov_b32 v10, 0
          v_mov_b32 v11, 1.0
          v_add_i32 v2, vcc, s14, 1
          s_waitcnt vmcnt(0)
          exp pos0 v8, v9, v10, v11 done
          exp param0 v0, v3, v2, v7
          s_endpgm)",
                            R"(
          s_mov_b32 m0, s0
          v_interp_mov_f32 v0, p0, attr0.x
          v_interp_mov_f32 v1, p0, attr0.y
          v_interp_mov_f32 v2, p0, attr0.z
          v_interp_mov_f32 v3, p0, attr0.w
          exp mrt0 v0, v1, v2, v3 done vm
          s_endpgm)",
                            side, side)) {
    draw->topology = Topology::PointList;
    registers.paSuPointSize = 0x80008;
    registers.spiPsInputCntl[0] |= gcn::ps_input_cntl::flatShade.mask();
    registers.vgtInstanceStepRate[0] = 2;
    registers.vgtIndxOffset = indexOffset;
    const u64 target = addTarget("R32G32B32A32_UINT", 16);
    std::vector<float> centres(side);
    for (u32 i = 0; i < side; ++i) {
      centres[i] = static_cast<float>(2 * i + 1) / side - 1;
    }
    addBuffer(bytesOf(centres), 4, Stage::Vertex);
    addBuffer(bytesOf(centres), 4, Stage::Vertex);
    addBuffer(countingWords(side), 4, Stage::Vertex);
    addUserData(Words{0, 0, 0}, Stage::Vertex);

    const std::vector<u16> indices = {9, 3, 4, 7, 5, 6};
    if (isIndexed) {
      draw->vertices = static_cast<u32>(indices.size());
      draw->indices = {place(bytesOf(indices))};
    }
    Words words;
    std::vector<std::array<u32, 4>> picture(std::size_t{side} * side);
    for (u32 number = 0; number < draws.size(); ++number) {
      const auto [count, instances, firstIndex, signedBase, baseInstance] = draws[number];
      const auto baseVertex = static_cast<u32>(signedBase);
      const Words own = isIndexed
                            ? Words{count, instances, firstIndex, baseVertex, baseInstance, 99}
                            : Words{count, instances, baseVertex, baseInstance, 99, 99};
      words.insert(words.end(), own.begin(), own.end());
      const u32 left = namesBases ? baseVertex : 0;
      const u32 top = namesBases ? baseInstance : 0;
      for (u32 i = 0; i < count * instances; ++i) {
        const u32 vertex = (isIndexed ? indices[firstIndex + i % count] : i % count) + indexOffset;
        const u32 instance = i / count;
        picture.at((top + instance) * side + (left + vertex)) = {vertex, instance, number + 1,
                                                                 top + instance / 2};
      }
    }
    expect.push_back({target, bytesOf(picture)});
    indirect = {place(bytesOf(words)), static_cast<u32>(draws.size()), 24, {12, 13, 14}};
    if (!namesBases) {
      indirect->sgprs[Indirect::BaseVertex] = indirect->sgprs[Indirect::BaseInstance] = {};
    }
    indirect->describeIn(registers);
  }
};

const std::vector<IndirectPoints::Arguments> plainDraws = {
    {3, 2, 0, 5, 1}, {0, 9, 0, 0, 0}, {2, 5, 0, 11, 7}};
const std::vector<IndirectPoints::Arguments> indexedDraws = {{4, 3, 1, -2, 3}, {2, 4, 0, 4, 9}};

using IndirectWork = VulkanHost;

TEST_F(IndirectWork, DrawsAddEachBaseOnceHoweverTheyFetch) {
  for (const u32 flags : {0U, u32{GCNSPV_VERTEX_ATTRIBUTES}}) {
    translatorFlags = flags;
    for (const IndirectPoints& guest :
         {IndirectPoints(plainDraws, false), IndirectPoints(indexedDraws, true),
          IndirectPoints(indexedDraws, true, true, 2)}) {
      start(guest);
      EXPECT_EQ(failureOf(guest), "");
      EXPECT_EQ(request(guest).work->stages[0]->shader->attribute_count, flags != 0 ? 3 : 0);
    }
    // The hardware adds no base that it is given no place for.
    const IndirectPoints guest(indexedDraws, true, false);
    start(guest);
    EXPECT_EQ(failureOf(guest), "");
  }
}

TEST_F(IndirectWork, ADrawComesBackFromTheCacheFile) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  const IndirectPoints guest(plainDraws, false);
  start(guest);
  request(guest);
  // Another setting makes it translate the stored input anew.
  translatorFlags = GCNSPV_VERTEX_ATTRIBUTES;
  start(guest);
  cache->warmUp();
  const u64 translated = count(GCNSPV_COUNT_TRANSLATED);
  EXPECT_EQ(failureOf(guest), "");
  EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), translated);
  EXPECT_EQ(cache->countPipelines(), 1);
  stop();
}

/// `code` leaves a result in v2, which is stored by the thread's number in the dispatch. It finds
/// that number in v1, and s[4:6] hold the counts of workgroups.
CaseBuilder indirectDispatch(std::string_view code, u32 threads, std::array<u32, 3> groups) {
  CaseBuilder guest = CaseBuilder::compute(fmt::format(R"(
      s_mul_i32 s10, s9, s5
      s_add_u32 s10, s10, s8
      s_mul_i32 s10, s10, s4
      s_add_u32 s10, s10, s7
      s_mul_i32 s10, s10, {}
      v_add_i32 v1, vcc, s10, v0
      {}
      s_waitcnt 0
      v_add_i32 v2, vcc, s6, v2
      buffer_store_dword v2, v1, s[0:3], 0 idxen
      s_endpgm)",
                                                       threads, code),
                                           threads);
  const u64 bytes = u64{4} * threads * (groups[0] * groups[1] * groups[2] + 1);
  const u64 output = guest.addBuffer(Bytes(bytes), 4);
  guest.addUserData(Words{77, 77, 77});
  guest.registers.program(Stage::Compute).rsrc2 |= gcn::rsrc2::computeLdsSize.holding(128);
  guest.dispatch = groups;
  guest.indirect = {guest.place(bytesOf(Words{0, groups[0], groups[1], groups[2]})) + 4};
  guest.indirect->sgprs[Indirect::WorkgroupCounts] = 4;
  guest.indirect->describeIn(guest.registers);
  guest.expect.push_back(
      {output,
       orThrow(InterpreterBackend(gcn::InterpreterOptions{}).run(guest)).bytesAt(output, bytes)});
  return guest;
}

TEST_F(IndirectWork, DispatchesNeedNoCountOnTheHost) {
  constexpr std::string_view exchanged = R"(
      s_mov_b32 m0, -1
      v_lshlrev_b32 v3, 9, v0
      ds_write_b32 v3, v1
      s_waitcnt 0
      s_barrier
      v_xor_b32 v3, 0xfe00, v3
      ds_read_b32 v2, v3)";
  constexpr std::string_view counted = R"(
      s_mov_b32 m0, 0x100000
      v_and_b32 v3, 0x1c0, v1
      ds_ordered_count v2, v3 offset:0x304 gds)";
  const std::string parted = fmt::format(R"(
      v_readfirstlane_b32 s11, v0
      s_cmp_eq_u32 s11, 128
      s_cbranch_scc0 stays
      s_endpgm
    stays:
      {})",
                                         exchanged);
  const std::string both =
      fmt::format("{}\n v_mov_b32 v4, v2\n {}\n v_add_i32 v2, vcc, v4, v2", exchanged, counted);
  for (const auto& [code, threads] : {std::pair<std::string_view, u32>{"v_mov_b32 v2, v1", 64},
                                      {exchanged, 128},
                                      {counted, 128},
                                      {parted, 192},
                                      {both, 128}}) {
    SCOPED_TRACE(code);
    for (const std::array<u32, 3> groups : {std::array{5U, 7U, 3U}, {1, 1, 1}, {4, 0, 2}}) {
      const CaseBuilder guest = indirectDispatch(code, threads, groups);
      if (groups[0] == 5) {
        start(guest);
      }
      EXPECT_EQ(failureOf(guest), "");
      EXPECT_EQ(request(guest).work->stages[0]->shader->workgroup_counts != nullptr, threads != 64);
    }
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 1);
  }
}

TEST(IndirectCases, SurviveCaptureAndTheirText) {
  for (const CaseBuilder& guest : {CaseBuilder(IndirectPoints(indexedDraws, true)),
                                   indirectDispatch("v_mov_b32 v2, v1", 64, {2, 3, 2})}) {
    Host host(guest);
    host.lookUp();
    auto info = api::sized<gcnspv_vk_capture_info>();
    info.indirect_arguments = guest.indirect->address;
    vulkan::GraphicsState state;
    Bytes indices;
    if (guest.draw) {
      state = vulkan::drawStateOf(guest);
      indices = guest.memory.bytesAt(guest.draw->indices->address, 12);
      info.state = &state.fixed;
      info.width = info.height = IndirectPoints::side;
      info.vertex_count = 6;
      info.index_bytes = 2;
      info.indices = indices.data();
      info.indirect_draws = guest.indirect->draws;
      info.indirect_stride = guest.indirect->stride;
    }
    // The capture reads what lookups may not.
    const gcnspv_range written = {info.indirect_arguments, 64};
    const gcnspv_device_loads loads = {sizeof loads, 0, &written, 1};
    host.context.setDeviceLoads(&loads);
    api::Capture capture(host.context, info);
    Case captured = orThrow(parseCase(capture.text()));
    captured.expect = guest.expect;
    if (guest.draw) {
      captured.expect[0].address = captured.draw->targets[0].address;
    }
    EXPECT_EQ(failureOnDevice(captured), "");

    if (guest.draw) {
      captured.draw->vertices = 4;
    } else {
      captured.indirect->address -= 4;
    }
    const Result<Case> refused = parseCase(formatCase(captured));
    ASSERT_FALSE(refused);
    EXPECT_NE(refused.error().message.find("indirect"), std::string::npos);
  }
}

TEST(IndirectLookups, NameABadRegister) {
  const IndirectPoints guest(plainDraws, false);
  Host host(guest);
  const gcnspv_shader* before = host.shader();
  const auto set = [&](gcnspv_indirect indirect) {
    indirect.size = sizeof indirect;
    host.context.setIndirect(&indirect);
  };
  expectError([&] { set({.base_instance = 0x2c0c}); }, GCNSPV_ERROR_BAD_INPUT, "`base_instance`");
  expectError([&] { set({.workgroup_counts = 0x2e4e}); }, GCNSPV_ERROR_BAD_INPUT,
              "`workgroup_counts`");
  EXPECT_EQ(host.context.lookup(GCNSPV_LOOKUP_DRAW).stages[0]->shader, before);
  set({.draw_index = 0x2ccc});
  expectError([&] { host.context.lookup(GCNSPV_LOOKUP_DRAW); }, GCNSPV_ERROR_UNSUPPORTED,
              "another stage");
  host.context.setIndirect(nullptr);
  EXPECT_NE(host.context.lookup(GCNSPV_LOOKUP_DRAW).stages[0]->shader, before);
}

} // namespace
} // namespace gcnspv::test
