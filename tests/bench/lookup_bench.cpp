// The cost of a warm draw through the C API: see docs/performance.md.

#include "gcn/isa/register_map.hpp"
#include "tests/api/texture_tables.hpp"
#include "tests/bench/flat_guest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>

namespace gcnspv::test {
namespace {

/// Arguments: the shaders that are cached, and how many of them the draws take turns with.
void warmDraw(benchmark::State& state) {
  SampleDraw draw;
  std::vector<u32> code(48);
  draw.memory.readWords(draw.shader(gcn::Stage::Pixel).entry(), code);
  u32& literal = *std::ranges::find(code, SampleDraw::marker);
  std::vector<u32> shaders(state.range(0));
  for (u32& shader : shaders) {
    shader = placeTightly(draw, code);
    ++literal;
  }
  FlatGuest guest(draw);
  api::Translator translator(guest.info());
  api::Context context(translator);
  loadRegisters(context, draw.registers);
  const u32 pixelAddress =
      gcn::registerNumber(draw.registers.indexOf(draw.registers.program(gcn::Stage::Pixel).pgmLo));
  for (const u32 shader : shaders) {
    context.setRegister(pixelAddress, shader);
    context.lookup(GCNSPV_LOOKUP_DRAW);
  }
  std::ranges::shuffle(shaders, std::mt19937(1));
  shaders.resize(state.range(1));

  const u64 allocationsBefore = allocationCount();
  std::size_t turn = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    turn = turn + 1 == shaders.size() ? 0 : turn + 1;
    context.setRegister(pixelAddress, shaders[turn]);
    benchmark::DoNotOptimize(&context.lookup(GCNSPV_LOOKUP_DRAW));
  }
  const u64 allocated = allocationCount() - allocationsBefore;
  state.counters["allocations"] = static_cast<double>(allocated);
  state.counters["translated"] = static_cast<double>(translator.count(GCNSPV_COUNT_TRANSLATED));
}

BENCHMARK(warmDraw)
    ->ArgNames({"cached", "in use"})
    ->Args({1, 1})
    ->Args({100'000, 1})
    ->Args({100, 100})
    ->Args({100'000, 100})
    ->Args({100'000, 100'000})
    ->Iterations(2'000'000);

/// Arguments: the textures in the table that a dispatch indexes, and whether a mask bounds that.
void warmTable(benchmark::State& state) {
  const auto count = static_cast<u32>(state.range(0));
  TableDispatch built(count, 64,
                      state.range(1) != 0 ? fmt::format("s_and_b32 s14, s14, {}", count - 1) : "");
  for (u32 entry = 0; entry < count; ++entry) {
    built.set(entry, TableDispatch::Kind::Uint);
  }
  FlatGuest guest(built);
  gcnspv_translator_info info = guest.info();
  gcnspv_profile profile = *info.profile;
  profile.features |= GCNSPV_FEATURE_DESCRIPTOR_INDEXING;
  info.profile = &profile;
  info.flags |= GCNSPV_DESCRIPTOR_HEAP;
  api::Translator translator(info);
  api::Context context(translator);
  loadRegisters(context, built.registers);
  context.lookup(GCNSPV_LOOKUP_DISPATCH);
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(&context.lookup(GCNSPV_LOOKUP_DISPATCH));
  }
}

BENCHMARK(warmTable)
    ->ArgNames({"textures", "masked"})
    ->Args({8, 0})
    ->Args({10'000, 0})
    ->Args({8, 1})
    ->Args({32, 1})
    ->Args({16'384, 1});

} // namespace
} // namespace gcnspv::test

BENCHMARK_MAIN();
