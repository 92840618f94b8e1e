#include "tests/api/metered_host.hpp"
#include "tests/api/vulkan_host.hpp"

#include <random>

namespace gcnspv::test {
namespace {

constexpr std::string_view refusedInstruction = "s_getreg_b32 s0, hwreg(HW_REG_HW_ID)";
constexpr u32 noInstruction = 0xfc000000;

std::string textOf(const gcnspv_error& error) {
  return fmt::format("{} {} {:#x} ({}) {}", static_cast<int>(error.code), error.has_address,
                     error.address, error.instruction, error.message);
}

/// That the lookup fails just as that of a new translator, with no translation and no allocation.
void expectRemembered(MeteredHost& seasoned, u32 flags = 0) {
  const u64 before = seasoned.refused() + seasoned.host.translated();
  const gcnspv_error error = seasoned.attempt();
  EXPECT_LT(error.code, 0);
  EXPECT_EQ(textOf(error), textOf(MeteredHost(seasoned.guest, flags).attempt()));
  EXPECT_EQ(seasoned.refused() + seasoned.host.translated(), before) << error.message;
  EXPECT_EQ(seasoned.allocations, 0) << error.message;
}

bool lists(api::Context& context, u64 address) {
  return std::ranges::any_of(context.listReads(), [&](const gcnspv_range& range) {
    return address - range.address < range.bytes;
  });
}

TEST(Refusals, AreRememberedUntilTheCodeChangesThoughNobodyInvalidatesIt) {
  for (const u32 word : {assemble(refusedInstruction)[0], noInstruction}) {
    SampleDraw draw;
    const RegionMemory sound = draw.memory;
    writeWords(draw, draw.shader(Stage::Pixel).entry() + 4, {word});
    MeteredHost metered(draw);
    EXPECT_EQ(metered.attempt().address, draw.shader(Stage::Pixel).entry() + 4);
    expectRemembered(metered);
    EXPECT_EQ(metered.refused(), 1);
    EXPECT_EQ(metered.host.translated(), 1);

    // The host has not been told where the vertex shader lies, either.
    draw.memory = sound;
    writeWords(draw, draw.shader(Stage::Vertex).entry() + 12, assemble("v_add_f32 v4, s0, v4"));
    EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
    EXPECT_EQ(metered.host.translated(), 3);
  }
}

TEST(Refusals, FollowCodeAndTablesThatMove) {
  for (const bool isInFetchShader : {false, true}) {
    SampleDraw draw;
    const u64 entry = draw.shader(Stage::Vertex).entry();
    writeWords(draw, isInFetchShader ? draw.fetchShader + 4 : entry + 8,
               assemble(refusedInstruction));
    const auto copyOf = [&](u64 address, u8 junk) {
      Bytes bytes = draw.memory.bytesAt(address, draw.memory.mappedBytes(address, 4096));
      bytes.resize(bytes.size() + 64, junk);
      return draw.place(bytes);
    };
    MeteredHost metered(draw);
    metered.attempt();
    const u64 bytesKept = metered.host.translator.count(GCNSPV_COUNT_BYTES);
    for (u8 turn = 0; turn < 8; ++turn) {
      point(draw, Stage::Vertex, 0, copyOf(draw.fetchShader, turn));
      point(draw, Stage::Vertex, 2, copyOf(draw.vertexTableAddress, turn));
      expectRemembered(metered);
    }
    EXPECT_EQ(metered.host.translator.count(GCNSPV_COUNT_BYTES), bytesKept);
    draw.registers.program(Stage::Vertex).pgmLo = static_cast<u32>(copyOf(entry, 0) >> 8);
    metered.attempt();
    expectRemembered(metered);
    EXPECT_EQ(metered.refused(), 1);

    point(draw, Stage::Vertex, 0, draw.fetchShader);
    writeWords(draw, draw.fetchShader + 4, assemble("s_waitcnt lgkmcnt(0)"));
    EXPECT_EQ(metered.attempt().code == GCNSPV_SUCCESS, isInFetchShader);
  }
}

TEST(Refusals, FollowCodeWhoseAddressIsLoaded) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_load_dwordx2 s[4:5], s[0:1], 0
      s_waitcnt lgkmcnt(0)
      s_swappc_b64 s[6:7], s[4:5]
      s_endpgm)");
  const u64 table = built.place(Bytes(8));
  built.addUserData(std::array<u32, 2>{});
  point(built, Stage::Compute, 0, table);
  const auto call = [&](std::string_view first) {
    const u64 callee =
        built.place(bytesOf(assemble(fmt::format("{}\n s_setpc_b64 s[6:7]", first))));
    writeWords(built, table, {static_cast<u32>(callee), static_cast<u32>(callee >> 32)});
  };
  MeteredHost metered(built);
  call(refusedInstruction);
  metered.attempt();
  call(refusedInstruction);
  expectRemembered(metered);
  call("s_nop 0");
  EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
}

TEST(Refusals, OfUnmappedTablesNameEachAddressAndEndWhenItIsMapped) {
  SampleDraw draw;
  MeteredHost metered(draw);
  u64 table = 0x30'0000'0000;
  point(draw, Stage::Pixel, 0, table);
  metered.attempt();
  for (u32 turn = 0; turn < 4; ++turn) {
    point(draw, Stage::Pixel, 0, table += 0x1240);
    expectRemembered(metered);
  }
  EXPECT_EQ(metered.host.translated(), 1);
  EXPECT_TRUE(lists(metered.host.context, table));
  EXPECT_TRUE(lists(metered.host.context, draw.vertexTableAddress));
  EXPECT_TRUE(lists(metered.host.context, draw.shader(Stage::Pixel).entry()));
  EXPECT_FALSE(lists(metered.host.context, draw.pixelTableAddress));
  draw.memory.map(table, draw.memory.bytesAt(draw.pixelTableAddress, sizeof draw.pixelTable));
  EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
  EXPECT_TRUE(lists(metered.host.context, table));
}

TEST(Refusals, OfUnmappedCodeEndWhenItIsMapped) {
  for (const bool isFetchShader : {false, true}) {
    SampleDraw draw;
    const u64 from = isFetchShader ? draw.fetchShader : draw.shader(Stage::Vertex).entry();
    MeteredHost metered(draw, 0, true);
    metered.codeHash = 1;
    u64 address = 0x30'0000'0000;
    for (u32 turn = 0; turn < 2; ++turn) {
      address += 0x1000;
      if (isFetchShader) {
        point(draw, Stage::Vertex, 0, address);
      } else {
        draw.registers.program(Stage::Vertex).pgmLo = static_cast<u32>(address >> 8);
      }
      metered.attempt();
      expectRemembered(metered);
    }
    EXPECT_TRUE(lists(metered.host.context, address));
    draw.memory.map(address, draw.memory.bytesAt(from, draw.memory.mappedBytes(from, 4096)));
    EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
  }
}

TEST(Refusals, EndWhenARegisterOrADescriptorChanges) {
  BindlessDispatch dispatch(80, "");
  for (u32 slot = 0; slot < 80; ++slot) {
    dispatch.setSlot(slot, true);
  }
  MeteredHost metered(dispatch);
  const u32 threads = std::exchange(dispatch.registers.computeNumThread[0], 0);
  metered.attempt();
  expectRemembered(metered);
  dispatch.registers.computeNumThread[0] = threads;
  EXPECT_NE(textOf(metered.attempt()).find("GCNSPV_DESCRIPTOR_HEAP"), std::string::npos);
  EXPECT_TRUE(lists(metered.host.context, dispatch.table + 4 * 3));
  dispatch.texels += 0x100;
  dispatch.setSlot(3, true);
  expectRemembered(metered);
  for (u32 slot = 2; slot < 80; ++slot) {
    dispatch.setSlot(slot, false);
  }
  EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
}

TEST(Refusals, OfTexturesThatTheGpuWroteEndOnceAllCanBeRead) {
  const SampleDraw draw;
  MeteredHost metered(draw);
  const std::array<gcnspv_range, 3> ranges = {
      {{draw.target, 4}, {draw.pixelTableAddress + 32, 32}, {draw.pixelTableAddress, 32}}};
  for (std::size_t count = ranges.size(); count > 0; --count) {
    const gcnspv_device_loads loads = {sizeof loads, 0, ranges.data(), count};
    metered.host.context.setDeviceLoads(&loads);
    EXPECT_EQ(metered.attempt().code == GCNSPV_SUCCESS, count == 1);
    const u64 refused = metered.refused();
    metered.attempt();
    EXPECT_EQ(metered.refused(), refused);
  }
}

TEST(Refusals, OfBuffersThatOverlapLastJustWhileTheyDo) {
  SampleDispatch dispatch;
  MeteredHost metered(dispatch, GCNSPV_FORCE_LANE_MODEL);
  auto& userData = dispatch.registers.program(Stage::Compute).userData;
  userData[4] = userData[0] + 4;
  metered.attempt();
  userData[0] += 0x4000;
  userData[4] += 0x4004;
  expectRemembered(metered, GCNSPV_FORCE_LANE_MODEL);
  userData[4] += 0x4000;
  EXPECT_EQ(metered.attempt().code, GCNSPV_SUCCESS);
}

TEST(Refusals, AreThoseOfANewTranslatorWhateverCameBefore) {
  SampleDraw draw;
  const SampleDraw sound;
  const u32 refused = assemble(refusedInstruction)[0];
  MeteredHost seasoned(draw, GCNSPV_RECHECK_CODE);
  std::mt19937 random(18);
  const auto pick = [&](u32 count) { return static_cast<u32>(random() % count); };
  u32 failures = 0;
  for (u32 turn = 0; turn < 150; ++turn) {
    draw.memory = sound.memory;
    draw.registers = sound.registers;
    for (u32 faults = pick(3); faults > 0; --faults) {
      const Stage stage = pick(2) == 0 ? Stage::Vertex : Stage::Pixel;
      const u32 word = pick(2) == 0 ? refused : noInstruction;
      switch (pick(6)) {
      case 0:
        writeWords(draw, draw.shader(stage).entry() + u64{8} * pick(2), {word});
        break;
      case 1:
        writeWords(draw, draw.fetchShader + u64{4} * pick(2), {word});
        break;
      case 2:
        draw.registers.program(stage).userData[0] += 2 << (8 * pick(3));
        break;
      case 3:
        draw.registers.program(Stage::Vertex).userData[2] += 16 << (8 * pick(2));
        break;
      case 4:
        draw.registers.vgtShaderStagesEn = 1 + pick(2);
        break;
      default:
        draw.registers.program(stage).rsrc2 ^= 2 << pick(2);
      }
    }
    const gcnspv_error error = seasoned.attempt();
    ASSERT_EQ(textOf(error), textOf(MeteredHost(draw).attempt())) << "turn " << turn;
    failures += u32{error.code < 0};
  }
  EXPECT_GT(failures, 70);
  EXPECT_LT(seasoned.refused(), failures * 2 / 3);
}

TEST(Refusals, OfOneShaderTakeBoundedRoom) {
  SampleDispatch dispatch;
  MeteredHost metered(dispatch);
  std::array<u64, 2> most{};
  for (u32 turn = 0; turn < 1200; ++turn) {
    dispatch.registers.computeNumThread[0] = 2000 + turn;
    ASSERT_EQ(metered.attempt().code, GCNSPV_ERROR_BAD_INPUT);
    most[turn / 600] =
        std::max(most[turn / 600], metered.host.translator.count(GCNSPV_COUNT_BYTES));
  }
  EXPECT_LE(most[1], most[0]);
}

TEST(Refusals, OfAPairOfStagesAreRemembered) {
  SampleDraw draw;
  draw.registers.vgtPrimitiveType = 17;
  gcnspv_translator_info info = translatorInfoFor(draw);
  gcnspv_profile profile = *info.profile;
  profile.features &= ~u64{GCNSPV_FEATURE_GEOMETRY_SHADER};
  info.profile = &profile;
  Host host(draw, info);
  const gcnspv_error first = errorOf([&] { host.lookUp(); });
  EXPECT_EQ(first.code, GCNSPV_ERROR_MISSING_FEATURE);
  const u64 before = allocationCount();
  const gcnspv_work* work = nullptr;
  gcnspv_error again;
  gcnspv_lookup(host.context.get(), GCNSPV_LOOKUP_DRAW, &work, &again);
  EXPECT_EQ(allocationCount(), before);
  EXPECT_EQ(textOf(again), textOf(first));
}

using RefusedPipelines = VulkanHost;

TEST_F(RefusedPipelines, AreRememberedInEveryMode) {
  const SampleDraw draw;
  start(draw);
  request(draw);
  auto sound = api::sized<gcnspv_vk_graphics_state>();
  auto senseless = sound;
  senseless.cull_mode = 9;
  auto undrawable = sound;
  undrawable.color_formats[2] = VK_FORMAT_D32_SFLOAT;
  for (const gcnspv_vk_graphics_state& state : {senseless, undrawable}) {
    const gcnspv_error first = errorOf([&] { cache->request(*context, &state); });
    EXPECT_LT(first.code, 0);
    errorOf([&] { cache->request(*context, &state); });
    for (const gcnspv_vk_mode mode : {GCNSPV_VK_WAIT, GCNSPV_VK_STAND_IN, GCNSPV_VK_NEVER_WAIT}) {
      const u64 before = allocationCount();
      api::Cache::Ready ready;
      gcnspv_error again;
      gcnspv_vk_request(cache->get(), context->get(), &state, mode, &ready.pipeline, &ready.work,
                        &again);
      EXPECT_EQ(allocationCount(), before);
      EXPECT_EQ(textOf(again), textOf(first));
      EXPECT_TRUE(lists(*context, draw.pixelTableAddress));
    }
  }
  EXPECT_NE(cache->request(*context, &sound).pipeline, nullptr);
}

} // namespace
} // namespace gcnspv::test
