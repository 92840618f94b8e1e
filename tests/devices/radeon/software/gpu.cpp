#include "tests/devices/radeon/kernel/gpu.hpp"

#include "examples/emulator/pm4/command_processor.hpp"
#include "tests/devices/radeon/gpu/address_space.hpp"
#include "tests/devices/radeon/gpu/interpreter_engine.hpp"

namespace gcnspv::radeon {
namespace {

class SoftwareGpu : public Gpu {
public:
  void map(u64 address, u64 size, std::shared_ptr<std::byte> bytes) override {
    memory_.map(address, size, std::move(bytes));
  }
  void unmap(u64 address, u64 size) override { memory_.unmap(address, size); }
  void execute(u64 address, u32 wordCount) override { processor_.runBuffer(address, wordCount); }

private:
  AddressSpace memory_;
  InterpreterEngine engine_{memory_};
  pm4::CommandProcessor processor_{engine_};
};

} // namespace

const GpuModel gpuModel = {"software Radeon", 4096, []() -> Gpu* { return new SoftwareGpu; }};

} // namespace gcnspv::radeon
