// How long cold draws hold up the thread that requests them: see docs/performance.md.

#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/executor/draw_state.hpp"
#include "emulator-hooks/executor/own_device.hpp"
#include "emulator-hooks/executor/replay.hpp"

#include <benchmark/benchmark.h>

#include <chrono>
#include <fstream>
#include <iostream>

namespace gcnspv::test {
namespace {

/// Seconds by the clock on the wall. Each draw has a cache of its own, and so shares nothing.
double stallOf(const vulkan::OwnDevice& own, const Case& draw, u32 flags, gcnspv_vk_mode mode) {
  auto translator = sized<gcnspv_translator_info>();
  translator.flags = GCNSPV_VERTEX_ATTRIBUTES;
  translator.user = const_cast<Case*>(&draw);
  translator.read_memory = [](void* user, u64 address, void* into, std::size_t bytes) {
    return static_cast<const Case*>(user)->memory.read(address,
                                                       {static_cast<std::byte*>(into), bytes});
  };
  gcnspv_vk_device_info device = own.info();
  device.queue = VK_NULL_HANDLE;
  api::Cache cache({.size = sizeof(gcnspv_vk_cache_info),
                    .flags = flags,
                    .device = &device,
                    .translator = &translator});
  api::Context context(cache.translator());
  gcn::Registers registers = draw.registers;
  draw.draw->describeIn(registers);
  vulkan::loadRegisters(context, registers);
  const gcnspv_vk_graphics_state state = vulkan::drawStateOf(draw).fixed;
  const auto start = std::chrono::steady_clock::now();
  cache.request(context, &state, mode);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void coldDraws(benchmark::State& state, const std::vector<Case>* draws, u32 flags,
               gcnspv_vk_mode mode) {
  static const vulkan::OwnDevice own({});
  for ([[maybe_unused]] const auto iteration : state) {
    double seconds = 0;
    for (const Case& draw : *draws) {
      seconds += stallOf(own, draw, flags, mode);
    }
    state.SetIterationTime(seconds / static_cast<double>(draws->size()));
  }
}

} // namespace
} // namespace gcnspv::test

int main(int argc, char** argv) {
  using namespace gcnspv;
  benchmark::Initialize(&argc, argv);
  std::vector<Case> draws;
  const Result<void> done = guarded([&] {
    for (const char* path : std::span(argv, argc).subspan(1)) {
      std::ifstream file(path, std::ios::binary);
      draws.push_back(orThrow(parseCase(std::string(std::istreambuf_iterator<char>(file), {}))));
    }
    std::erase_if(draws, [](const Case& each) { return !each.draw; });
    if (draws.empty()) {
      fail(ErrorCode::BadInput, "usage: cold_bench [--benchmark_...] DRAW_CASE...");
    }
    const auto add = [&](const char* name, u32 flags, gcnspv_vk_mode mode = GCNSPV_VK_WAIT) {
      benchmark::RegisterBenchmark(name, test::coldDraws, &draws, flags, mode)
          ->UseManualTime()
          ->Iterations(1)
          ->Unit(benchmark::kMillisecond);
    };
    add("validated", GCNSPV_VK_WHOLE_PIPELINES | GCNSPV_VK_VALIDATE_ALL);
    add("whole", GCNSPV_VK_WHOLE_PIPELINES);
    add("whole, stand-in", GCNSPV_VK_WHOLE_PIPELINES, GCNSPV_VK_STAND_IN);
    add("linked", 0);
    add("linked, stand-in", 0, GCNSPV_VK_STAND_IN);
    vulkan::withHostErrors([] { return benchmark::RunSpecifiedBenchmarks(); });
  });
  if (!done) {
    std::cerr << done.error().describe() << '\n';
  }
  return done ? 0 : 1;
}
