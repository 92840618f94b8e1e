#pragma once

#include "gcn/guest_memory.hpp"
#include "ir/error.hpp"
#include "ir/vec.hpp"

#include <vector>

namespace gcnspv::gcn {

struct CodeRun {
  u64 start;
  u64 end;
};

/// The instructions that direct branches reach from a shader's entry, if every call returns. The
/// footer and the data between instructions are no part of it.
struct ReachableCode {
  /// In the order of the walk. Where a run starts follows from the words before it, so these tell
  /// one shader from another wherever it lies.
  Vec<u32> words;
  u64 start = 0;
  u64 end = 0;
  Vec<CodeRun> runs; ///< Where they lie, in order of address. No two touch.
};

/// It stops short at what cannot be read or decoded, and leaves that to translation to report.
ReachableCode findReachableCode(const GuestMemory& memory, u64 entry);

/// For listing a program of unknown length: the words from `entry` through the last instruction
/// that is reachable or follows an indirect jump, or as many of those as are mapped.
Result<std::vector<u32>> readReachableCode(const GuestMemory& memory, u64 entry);

} // namespace gcnspv::gcn
