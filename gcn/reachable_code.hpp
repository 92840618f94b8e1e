#pragma once

#include "gcn/guest_memory.hpp"
#include "ir/error.hpp"

#include <vector>

namespace gcnspv::gcn {

/// For a program of unknown length: the words from `entry` through the last instruction that
/// direct branches can reach, or as many of those as are mapped.
Result<std::vector<u32>> readReachableCode(const GuestMemory& memory, u64 entry);

} // namespace gcnspv::gcn
