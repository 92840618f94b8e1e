#pragma once

#include "gcn/isa/registers.hpp"

#include <span>
#include <string>
#include <vector>

namespace gcnspv::gcn {

/// RSRC1 with room for the registers that the new code names and the old did not.
u32 withRegistersFor(u32 rsrc1, std::span<const u32> oldCode, std::span<const u32> newCode);

/// The zeros that `withNewCode` puts behind the code, so that a footer stays aligned.
u64 paddingBehind(std::size_t oldDwords, std::size_t newDwords);

/// A file of one shader, in any format, with other code. Its sizes, register counts and checksum
/// follow; its hash, by which hosts know it, stays. Throws.
std::string withNewCode(std::span<const std::byte> file, std::vector<u32> code);

} // namespace gcnspv::gcn
