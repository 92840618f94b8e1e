// Times structurizeCfg alone, on the .spvasm files that follow the benchmark's own options or else
// on graphs of its own. The last line is the median of their times per block.
#include "ir/error.hpp"
#include "spv/reader.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "tests/structurize/oracle/graphs.hpp"
#include "transform/structurize/structurize.hpp"

#include <benchmark/benchmark.h>

#include <ctime>
#include <fstream>
#include <map>
#include <sstream>

namespace gcnspv::test {
namespace {

ir::Module load(const std::string& path) {
  const std::ifstream file(path);
  if (!file) {
    fail(ErrorCode::BadInput, "cannot read {}", path);
  }
  std::ostringstream text;
  text << file.rdbuf();
  return orThrow(spv::read(orThrow(spv::assemble(text.str()))));
}

/// Returns microseconds of CPU time a block. Small modules go in batches, for the clock's sake.
double measure(benchmark::State& state, const ir::Module& input) {
  std::size_t blocks = 0;
  for (const ir::Function& function : input.functions) {
    blocks += function.layout.size();
  }
  const std::size_t batchSize = 1 + 500 / (blocks + 1);
  double seconds = 0;
  while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(batchSize))) {
    std::vector<ir::Module> batch(batchSize, input);
    const std::clock_t start = std::clock();
    for (ir::Module& module : batch) {
      structurizeModule(module);
    }
    const double time = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    state.SetIterationTime(time);
    seconds += time;
  }
  const double allBlocks = static_cast<double>(blocks) * static_cast<double>(state.iterations());
  return state.counters["us/block"] = 1e6 * seconds / allBlocks;
}

void run(std::span<char*> paths) {
  std::map<std::string, double> times;
  const auto add = [&](const std::string& name, const ir::Module& module) {
    const auto body = [&times, name, module](benchmark::State& state) {
      times[name] = measure(state, module);
    };
    benchmark::RegisterBenchmark(name.c_str(), body)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  };
  for (const char* path : paths) {
    add(path, load(path));
  }
  for (u32 blocks = 10; paths.empty() && blocks <= 10000; blocks *= 10) {
    Shape ladder(blocks);
    for (u32 i = 0; i + 2 < blocks; ++i) {
      ladder[i] = {i + 1, i + 2};
    }
    add(fmt::format("ladder/{}", blocks), programOf(ladder));
    add(fmt::format("random/{}", blocks), programOf(randomShape(blocks, 1), 1));
  }
  benchmark::RunSpecifiedBenchmarks();

  std::vector<double> sorted;
  sorted.reserve(times.size());
  for (const auto& [name, time] : times) {
    sorted.push_back(time);
  }
  std::sort(sorted.begin(), sorted.end());
  if (!sorted.empty()) {
    fmt::print("median: {:.2f} us a block\n", sorted[sorted.size() / 2]);
  }
}

} // namespace
} // namespace gcnspv::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const auto result = gcnspv::guarded([&] { gcnspv::test::run({argv + 1, argv + argc}); });
  if (!result) {
    fmt::print(stderr, "{}\n", result.error().message);
  }
  return result ? 0 : 1;
}
