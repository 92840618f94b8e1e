#pragma once

#include "device_memory.hpp"

#include <array>
#include <map>

namespace reference {

/// What a draw adds to the hardware's counters.
struct Counts {
  /// In primitives.
  struct Stream {
    uint64_t written = 0;
    uint64_t needed = 0;
  };

  uint64_t samplesPassed = 0;
  std::array<Stream, 4> streams{};
  std::array<uint32_t, 4> streamedBytes{}; ///< By buffer.
};

/// The queries and the transform feedback of one draw.
class Counters {
public:
  /// `streams` has a bit for each that is counted, and `buffers` for each that is written.
  Counters(const Device& device, bool countsSamples, uint32_t streams, uint32_t buffers);

  /// Before the render pass.
  void recordReset(VkCommandBuffer commands) const;
  /// Round the draw, with its transform feedback buffers bound.
  void recordBegin(VkCommandBuffer commands) const;
  void recordEnd(VkCommandBuffer commands) const;

  /// Once the commands have run.
  Counts read() const;

private:
  const Device& device_;
  Owned<VkQueryPool> samples_;
  std::map<uint32_t, Owned<VkQueryPool>> streams_;
  uint32_t buffers_;
  std::optional<HostBuffer> offsets_; ///< If it streams out.
};

} // namespace reference
