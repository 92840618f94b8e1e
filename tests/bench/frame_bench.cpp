// A frame's requests, and memory under a budget: see docs/performance.md.

#include "emulator-hooks/executor/own_device.hpp"
#include "gcn/isa/register_map.hpp"
#include "tests/bench/flat_guest.hpp"
#include "tests/support/assembler.hpp"

#include <gcnspv/vulkan.hpp>

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <cmath>
#include <random>

namespace gcnspv::test {
namespace {

using gcn::Stage;
using Words = std::vector<u32>;

/// A stage of the sample draw, with about so many words of arithmetic before its exports.
Words lengthened(const SampleDraw& draw, Stage stage, u32 words, std::mt19937& random) {
  static const Words operations = assemble(R"(
      v_mac_f32 v4, v5, v6
      v_mul_f32 v5, v6, v4
      v_sub_f32 v6, v4, v6
      v_max_f32 v5, v5, v6
      v_add_f32 v4, 0x3d000001, v4)");
  const u64 entry = draw.shader(stage).entry();
  Words code(draw.memory.mappedBytes(entry, 4096) / 4);
  draw.memory.readWords(entry, code);
  Words added;
  while (added.size() < words) {
    added.insert(added.end(), operations.begin(), operations.end());
    added.back() += random() % 0x100000;
  }
  const std::ptrdiff_t exportWords = stage == Stage::Vertex ? 5 : 3;
  code.insert(code.end() - exportWords, added.begin(), added.end());
  return code;
}

u32 addressRegisterOf(const gcn::Registers& registers, Stage stage) {
  return gcn::registerNumber(registers.indexOf(registers.program(stage).pgmLo));
}

vulkan::OwnDevice& firstDevice() {
  static vulkan::OwnDevice own({});
  return own;
}

api::Cache cacheFor(gcnspv_translator_info translator, u32 flags = GCNSPV_VK_WHOLE_PIPELINES) {
  const gcnspv_vk_device_info device = firstDevice().info();
  translator.profile = nullptr;
  return api::Cache({.size = sizeof(gcnspv_vk_cache_info),
                     .flags = flags,

                     .device = &device,
                     .translator = &translator});
}

gcnspv_vk_graphics_state stateOf(VkFormat format) {
  auto state = api::sized<gcnspv_vk_graphics_state>();
  state.color_formats[0] = format;
  state.blending[0].colorWriteMask = 15;
  return state;
}

enum class Frame : u8 { Watched, Rechecked, Hashed, Refused };

/// A shader's length in words, with short ones more likely.
u32 anyLength(std::mt19937& random) {
  return static_cast<u32>(64 * std::pow(24, static_cast<double>(random() % 1000) / 1000));
}

/// 5,000 draws in no order, of 100 vertex and 130 pixel shaders of 0.3 to 6 KB, under two states.
void frame(benchmark::State& state, Frame kind) {
  SampleDraw draw;
  std::mt19937 random(1);
  std::vector<u32> shaders;
  const u32 refused = assemble("s_getreg_b32 s0, hwreg(HW_REG_HW_ID)")[0];
  for (u32 i = 0; i < 230; ++i) {
    const u32 words = anyLength(random);
    Words code = lengthened(draw, i < 100 ? Stage::Vertex : Stage::Pixel, words, random);
    if (kind == Frame::Refused && i >= 100) {
      code.insert(code.end() - 1, refused);
    }
    state.counters["bytes of a shader"] += 4.0 * static_cast<double>(code.size()) / 230;
    shaders.push_back(placeTightly(draw, code));
  }
  FlatGuest guest(draw);
  gcnspv_translator_info info = guest.info();
  info.flags = kind == Frame::Rechecked || kind == Frame::Hashed ? GCNSPV_RECHECK_CODE : 0;
  if (kind == Frame::Hashed) {
    info.hash_code = [](void*, u64 address) { return address; };
  }
  api::Cache cache = cacheFor(info);
  api::Context context(cache.translator());
  loadRegisters(context, draw.registers);

  const std::array states = {stateOf(VK_FORMAT_R8G8B8A8_UNORM), stateOf(VK_FORMAT_B8G8R8A8_UNORM)};
  const u32 vertexAddress = addressRegisterOf(draw.registers, Stage::Vertex);
  const u32 pixelAddress = addressRegisterOf(draw.registers, Stage::Pixel);
  std::vector<u32> draws(5000);
  std::ranges::generate(draws, [&] { return random() % 260; });
  const auto drawAll = [&] {
    for (const u32 each : draws) {
      context.setRegister(vertexAddress, shaders[each / 2 % 100]);
      context.setRegister(pixelAddress, shaders[100 + each / 2]);
      api::Cache::Ready ready;
      gcnspv_error error;
      if (gcnspv_vk_request(cache.get(), context.get(), &states[each % 2], GCNSPV_VK_WAIT,
                            &ready.pipeline, &ready.work, &error) !=
          (kind == Frame::Refused ? GCNSPV_ERROR_UNSUPPORTED : GCNSPV_SUCCESS)) {
        return state.SkipWithError("a request had another result");
      }
    }
    api::checked(gcnspv_trim, cache.translator(), u64{1} << 30, 3);
  };
  drawAll();
  const u64 allocationsBefore = allocationCount();
  for ([[maybe_unused]] const auto iteration : state) {
    drawAll();
  }
  const u64 allocated = allocationCount() - allocationsBefore;
  state.counters["allocations"] = static_cast<double>(allocated);
  using benchmark::Counter;
  state.counters["request"] = Counter(
      5000, static_cast<Counter::Flags>(Counter::kIsIterationInvariantRate | Counter::kInvert));
}

/// 600 new combinations of 30 vertex shaders, 200 pixel shaders and blend states. The time is the
/// requesting thread's, by the clock on the wall.
void coldFrame(benchmark::State& state, u32 flags) {
  SampleDraw draw;
  std::mt19937 random(1);
  std::vector<u32> shaders;
  for (u32 i = 0; i < 230; ++i) {
    const u32 words = anyLength(random);
    shaders.push_back(
        placeTightly(draw, lengthened(draw, i < 30 ? Stage::Vertex : Stage::Pixel, words, random)));
  }
  FlatGuest guest(draw);
  api::Cache cache = cacheFor(guest.info(), flags);
  api::Context context(cache.translator());
  loadRegisters(context, draw.registers);
  gcnspv_vk_graphics_state blended = stateOf(VK_FORMAT_R8G8B8A8_UNORM);
  for ([[maybe_unused]] const auto iteration : state) {
    for (u32 each = 0; each < 600; ++each) {
      context.setRegister(addressRegisterOf(draw.registers, Stage::Vertex), shaders[random() % 30]);
      context.setRegister(addressRegisterOf(draw.registers, Stage::Pixel), shaders[30 + each / 3]);
      blended.blending[0].blendEnable = VK_TRUE;
      blended.blending[0].srcColorBlendFactor = static_cast<VkBlendFactor>(1 + each % 3);
      cache.request(context, &blended);
    }
  }
}

BENCHMARK_CAPTURE(coldFrame, whole, GCNSPV_VK_WHOLE_PIPELINES)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(coldFrame, linked, 0)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(frame, watched, Frame::Watched)->Iterations(200);
BENCHMARK_CAPTURE(frame, rechecked, Frame::Rechecked)->Iterations(200);
BENCHMARK_CAPTURE(frame, hashed, Frame::Hashed)->Iterations(200);
BENCHMARK_CAPTURE(frame, refused, Frame::Refused)->Iterations(200);

double peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// Each iteration draws with a new pixel shader of 0.5 KB. The peak is the process's, so run each
/// by itself.
void churn(benchmark::State& state, bool makesPipelines) {
  SampleDraw draw;
  std::mt19937 random(1);
  const Words code = lengthened(draw, Stage::Pixel, 100, random);
  const u64 literal = std::ranges::find(code, SampleDraw::marker) - code.begin();
  std::vector<u32> places(1000);
  std::ranges::generate(places, [&] { return placeTightly(draw, code); });
  FlatGuest guest(draw);
  std::optional<api::Cache> cache;
  std::optional<api::Translator> alone;
  gcnspv_translator* translator = makesPipelines
                                      ? cache.emplace(cacheFor(guest.info())).translator()
                                      : alone.emplace(guest.info()).get();
  api::Context context(translator);
  loadRegisters(context, draw.registers);
  const gcnspv_vk_graphics_state graphics = stateOf(VK_FORMAT_R8G8B8A8_UNORM);
  state.counters["MB before"] = peakMegabytes();
  const u32 drawsInFrame = makesPipelines ? 10 : 100;
  u32 count = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const u32 place = places[++count % places.size()];
    guest.write((u64{place} << 8) + 4 * literal, SampleDraw::marker + count);
    gcnspv_invalidate(translator, u64{place} << 8, 4 * code.size());
    context.setRegister(addressRegisterOf(draw.registers, Stage::Pixel), place);
    benchmark::DoNotOptimize(cache ? cache->request(context, &graphics).work
                                   : &context.lookup(GCNSPV_LOOKUP_DRAW));
    if (count % drawsInFrame == 0) {
      if (makesPipelines) {
        // Lavapipe frees destroyed pipelines at the next submission.
        firstDevice().device().execute([](VkCommandBuffer) {});
      }
      api::checked(gcnspv_trim, translator, u64{64} << 20, 3);
    }
  }
  state.counters["MB at peak"] = peakMegabytes();
  state.counters["translated"] =
      static_cast<double>(gcnspv_count(translator, GCNSPV_COUNT_TRANSLATED));
}

BENCHMARK_CAPTURE(churn, shaders, false)->Iterations(200'000);
BENCHMARK_CAPTURE(churn, pipelines, true)->Iterations(10'000);

} // namespace
} // namespace gcnspv::test

BENCHMARK_MAIN();
