#pragma once

#include "registers.hpp"

#include <array>
#include <cstddef>

namespace pm4 {

/// Workgroups that all have the size of COMPUTE_NUM_THREAD's NUM_THREAD_FULL.
struct Dispatch {
  std::array<uint32_t, 3> first;
  std::array<uint32_t, 3> counts;
};

struct Draw {
  uint32_t count = 0; ///< Of vertices or indices.
  uint32_t instances = 1;
  uint32_t indexBytes = 0; ///< Zero if there are no indices.
  uint64_t indexAddress = 0;
};

/// What a draw adds to the hardware's counters. Only those that its registers enable need be right.
struct Counts {
  struct Stream {
    uint64_t primitivesWritten = 0;
    uint64_t primitivesNeeded = 0;
  };

  uint64_t samplesPassed = 0;
  std::array<Stream, 4> streams{};
  std::array<uint32_t, 4> streamedWords{}; ///< By buffer.
};

/// What a command processor drives. Each call sees the effects of all that came before it, and
/// throws if it fails.
class Engine {
public:
  virtual ~Engine() = default;

  virtual void read(uint64_t address, std::span<std::byte> into) = 0;
  virtual void write(uint64_t address, std::span<const std::byte> bytes) = 0;
  /// Is told of each write to consecutive registers.
  virtual void setRegisters(uint32_t first, Words values) = 0;
  virtual void dispatch(const Registers& registers, const Dispatch& dispatch) = 0;
  virtual Counts draw(const Registers& registers, const Draw& draw) = 0;
  /// The hardware has no packet for this. Here a NOP that holds "FLIP" asks for it.
  virtual void flip(const Registers&) {}
};

} // namespace pm4
