#pragma once

#include "emulator-hooks/executor/prepared_stage.hpp"
#include "tests/support/case_builder.hpp"

namespace gcnspv::test {

/// One job written twice in workloads/: as GCN assembly, and as the GLSL that one would write for
/// Vulkan. Both read random floats from 0 to 1, or take those for words.
struct Workload {
  std::string_view name;
  u32 threads = 0; ///< In a workgroup; none for a draw.
  u32 workgroups = 0;
  ElementType result = ElementType::F32; ///< Anything else must be equal to the bit.

  /// The GCN, with its state and memory.
  CaseBuilder guestCase() const;
  /// The GLSL, bound to the same memory as the case's own `translated` stages.
  std::vector<vulkan::PreparedStage> twin(const Case& guest,
                                          std::span<const vulkan::PreparedStage> translated) const;
  /// Empty if the two runs left the same result, and not one of zeros; otherwise what is wrong.
  std::string difference(Case guest, const RegionMemory& ours, const RegionMemory& twins) const;
};

std::span<const Workload> workloads();

} // namespace gcnspv::test
