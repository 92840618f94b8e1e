#pragma once

#include "gcn/isa/instruction.hpp"

#include <string>

namespace gcnspv::gcn {

/// What a listing knows of an instruction beyond its bits.
struct Surroundings {
  /// An expression in labels, in place of a branch's distance or of the one constant operand.
  std::string distance;
  u32 imageAddressDwords = 0; ///< Zero if the T# is unknown.
};

/// The instruction in LLVM's syntax. It assembles to the same bytes, unless LLVM has no way to
/// spell them: see gcn/listing/llvm_limits.hpp.
std::string disassemble(const Instruction& in, const Surroundings& surroundings = {});

/// Such as s4, s[4:5], vcc_lo or exec.
std::string scalarRegisterName(u32 code, u32 dwords);

} // namespace gcnspv::gcn
