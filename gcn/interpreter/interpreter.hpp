#pragma once

#include "gcn/guest_memory.hpp"
#include "gcn/isa/registers.hpp"
#include "ir/error.hpp"

#include <functional>
#include <string_view>

namespace gcnspv::gcn {

inline constexpr u64 defaultStepLimit = 10'000'000;

struct Instruction;
namespace interpreter {
struct Wave;
}

/// An instruction that a wave has just executed.
struct ExecutedInstruction {
  std::array<u32, 3> workgroup;
  u32 waveInWorkgroup;
  u64 address;
  const Instruction& instruction;
  u64 lanes; ///< That ran it, or that it switched on.
  const interpreter::Wave& wave;
};

struct InterpreterOptions {
  /// The most instructions that all waves together may execute.
  u64 stepLimit = defaultStepLimit;
  /// Gets a line for each executed instruction: where it ran, and what it wrote to registers.
  std::function<void(std::string_view)> trace;
  std::function<void(const ExecutedInstruction&)> afterInstruction;
  /// What the global data share starts with, before zeros.
  std::span<const u8> gds;
  /// COMPUTE_START_X, Y and Z.
  std::array<u32, 3> firstWorkgroup{};
};

/// Runs a compute dispatch on a plain model of the hardware, with the readings of
/// docs/isa-notes.md. Workgroups run one after another, X fastest, and lanes in ascending order.
Result<void> interpret(const Registers& registers, const std::array<u32, 3>& workgroups,
                       WritableGuestMemory& memory, const InterpreterOptions& options = {});

} // namespace gcnspv::gcn
