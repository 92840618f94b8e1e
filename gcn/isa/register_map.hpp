#pragma once

#include "gcn/isa/registers.hpp"

#include <span>
#include <string>

// Registers by AMD's names, and by the numbers that PM4 packets use: byte addresses over four.

namespace gcnspv::gcn {

/// Both take the index of a word of Registers.
std::string registerName(u32 index);
u32 registerNumber(u32 index);

/// Sets consecutive registers. Those that bear on no shader are passed over.
void setRegisters(Registers& registers, u32 firstNumber, std::span<const u32> values);
/// The same for one number that `registerNumber` gave, which may be of a word of the host's.
void restoreRegister(Registers& registers, u32 number, u32 value);

} // namespace gcnspv::gcn
