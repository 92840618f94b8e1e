#include "tests/devices/radeon/gpu/interpreter_engine.hpp"

#include "examples/emulator/pm4/errors.hpp"
#include "gcn/interpreter/interpreter.hpp"
#include "gcn/isa/register_map.hpp"

namespace gcnspv::radeon {
namespace {

/// Stands in for the kernel's watchdog.
constexpr u64 mostStepsOfDispatch = 400'000'000;

} // namespace

void InterpreterEngine::read(u64 address, std::span<std::byte> into) {
  if (memory_.read(address, into) != into.size()) {
    fail(ErrorCode::BadInput, "a read at {:#x} runs into unmapped memory", address);
  }
}

void InterpreterEngine::write(u64 address, std::span<const std::byte> bytes) {
  if (memory_.write(address, bytes) != bytes.size()) {
    fail(ErrorCode::BadInput, "a write to {:#x} runs into unmapped memory", address);
  }
}

void InterpreterEngine::setRegisters(u32 first, pm4::Words values) {
  gcn::setRegisters(registers_, first, values);
}

void InterpreterEngine::dispatch(const pm4::Registers&, const pm4::Dispatch& dispatch) {
  gcn::InterpreterOptions options = {.stepLimit = mostStepsOfDispatch};
  options.firstWorkgroup = dispatch.first;
  if (const auto done = gcn::interpret(registers_, dispatch.counts, memory_, options); !done) {
    pm4::fail(done.error().describe());
  }
}

pm4::Counts InterpreterEngine::draw(const pm4::Registers&, const pm4::Draw&) {
  fail(ErrorCode::Unsupported, "a draw is not modelled; only compute work runs");
}

} // namespace gcnspv::radeon
