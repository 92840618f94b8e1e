// Puts the example emulator behind the kernel. tests/devices/run passes its options as variables.

#include "tests/devices/radeon/kernel/gpu.hpp"

#include "examples/emulator/gpu/gpu.hpp"
#include "examples/emulator/pm4/command_processor.hpp"
#include "tests/devices/radeon/guest/statistics.hpp"

#include <algorithm>
#include <cstdlib>

namespace gcnspv::radeon {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void complain(const std::string& message) {
  fmt::print(stderr, "{}: {}\n", gpuModel.name, message);
}

emulator::GpuOptions optionsOfRun(Statistics& statistics) {
  return {.cacheFile = variable("GUEST_CACHE_FILE"),
          .failingCases = variable("GUEST_CAPTURE_FAILING"),
          .distinctCases = variable("GUEST_CAPTURE_DISTINCT"),
          .validate = !variable("GUEST_VALIDATE").empty(),
          .skip = complain,
          .observe = std::bind_front(&Statistics::add, &statistics)};
}

class GuestGpu : public Gpu {
public:
  /// There is only one, which is never destroyed.
  GuestGpu() {
    // Linux lets buffer addresses be unaligned, and radeonsi relies on that.
    constexpr uint32_t shMemConfig = 0x230d;
    gpu_.setRegisters(shMemConfig, std::array{3U << 2});
    static GuestGpu* const only = this;
    std::atexit([] { only->finish(); });
  }

  void map(uint64_t address, uint64_t size, std::shared_ptr<std::byte> bytes) override {
    gpu_.map({address, size}, std::move(bytes));
  }
  void unmap(uint64_t address, uint64_t size) override { gpu_.unmap({address, size}); }

  void execute(uint64_t address, uint32_t wordCount) override {
    try {
      processor_.runBuffer(address, wordCount);
    } catch (...) {
      gpu_.handOverMemory();
      throw;
    }
    gpu_.handOverMemory();
    std::ranges::for_each(gpu_.device().takeMessages(), complain);
    show(statistics_.endSubmission());
  }

private:
  static void show(const std::string& statistics) {
    if (!variable("GUEST_STATISTICS").empty()) {
      fmt::print(stderr, "{}", statistics);
    }
  }

  void finish() { show(gpu_.finish() + statistics_.totals()); }

  Statistics statistics_;
  emulator::Gpu gpu_{optionsOfRun(statistics_)};
  pm4::CommandProcessor processor_{gpu_};
};

} // namespace

// Pages are as large as those of gcnspv's page table, and the PS4's.
const GpuModel gpuModel = {"guest", 16384, []() -> Gpu* { return new GuestGpu; }};

} // namespace gcnspv::radeon
