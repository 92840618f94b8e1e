// Runs random programs on the interpreter and on a Vulkan device, and compares. Each difference is
// shrunk, listed, and written to the current folder as a case file.
//
//   fuzz_programs FIRST_SEED COUNT [compute|pixel|float|draw-float]

#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/executor/executor.hpp"
#include "emulator-hooks/translate.hpp"
#include "tests/fuzz/differential.hpp"
#include "tests/fuzz/float_program.hpp"
#include "tests/fuzz/poison.hpp"

#include <fstream>

namespace gcnspv::fuzz {
namespace {

class DeviceBackend final : public Backend {
public:
  DeviceBackend(vulkan::Executor& device, const TranslationOptions& options)
      : device_(device), options_(options) {}

  Result<RegionMemory> run(const Case& testCase) override {
    return device_.run(testCase, options_);
  }

private:
  vulkan::Executor& device_;
  const TranslationOptions& options_;
};

struct Kind {
  std::string_view name;
  gcn::Stage stage = gcn::Stage::Compute;
  Floats floats = Floats::None;
};

constexpr std::array kinds = {Kind{"compute"}, Kind{"pixel", gcn::Stage::Pixel},
                              Kind{.name = "float", .floats = Floats::Exact},
                              Kind{.name = "draw-float", .floats = Floats::AsInDraws}};

int run(u64 seed, u64 count, const Kind& kind) {
  const auto device = orThrow(vulkan::Executor::open({}));
  TranslationOptions options = device->translationOptions();
  if (kind.floats == Floats::AsInDraws) {
    options.exactFloats = ExactFloats::Never;
  }
  fmt::print("{}, subgroups of {}\n", device->deviceName(), options.device.subgroupSize);
  PoisoningBackend poisoning(*device, options);
  DeviceBackend plain(*device, options);
  Backend& backend = kind.floats == Floats::None ? static_cast<Backend&>(poisoning) : plain;
  std::array<u64, 3> byModel{};
  u64 passed = 0;
  u64 failed = 0;
  for (; passed + failed < count && device->isUsable(); ++seed) {
    const RandomProgram program = kind.floats == Floats::None ? makeRandomProgram(seed, kind.stage)
                                                              : makeFloatProgram(seed, kind.floats);
    const std::optional<Case> made = caseWithAnswer(program);
    if (!made) {
      continue;
    }
    const Outcome outcome = judge(*made, backend.run(*made));
    if (outcome.verdict == Verdict::Pass) {
      ++passed;
      const auto translation = orThrow(translate(made->shader(kind.stage), options));
      ++byModel[indexOf(translation.reflection.waveModel)];
      continue;
    }
    ++failed;
    const RandomProgram small = shrink(program, backend);
    const Case smallCase = *caseWithAnswer(small);
    std::ofstream(fmt::format("fuzz-{}{}", seed, caseFileSuffix)) << formatCase(smallCase);
    fmt::print("FAIL {}: {}\n{}", seed, judge(smallCase, backend.run(smallCase)).why,
               listingOf(small));
    std::fflush(stdout);
  }
  fmt::print("models: {} lane, {} partial, {} folded; next seed {}\n{} passed, {} failed\n",
             byModel[0], byModel[1], byModel[2], seed, passed, failed);
  return passed == count ? 0 : 1;
}

} // namespace
} // namespace gcnspv::fuzz

// NOLINTNEXTLINE(bugprone-exception-escape): a Result throws only if it is read unchecked
int main(int argc, char** argv) {
  using gcnspv::fuzz::kinds;
  const std::string_view name = argc == 4 ? argv[3] : "compute";
  const auto* const kind = std::ranges::find(kinds, name, &gcnspv::fuzz::Kind::name);
  if (argc < 3 || argc > 4 || kind == kinds.end()) {
    std::fputs("usage: fuzz_programs FIRST_SEED COUNT [compute|pixel|float|draw-float]\n", stderr);
    return 2;
  }
  const auto status = gcnspv::guarded(
      [&] { return gcnspv::fuzz::run(std::stoull(argv[1]), std::stoull(argv[2]), *kind); });
  if (!status) {
    std::fprintf(stderr, "fuzz_programs: %s\n", status.error().describe().c_str());
  }
  return status.value_or(1);
}
