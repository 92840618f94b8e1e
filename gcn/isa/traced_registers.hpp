#pragma once

#include "gcn/isa/instruction.hpp"

#include <string>
#include <vector>

namespace gcnspv::gcn {

/// One register, a pair that holds one number or mask, or SCC.
struct TracedRegister {
  Operand first;
  bool isPair = false;

  /// Such as v4, s[2:3], vcc or scc.
  std::string name() const;
};

/// What a trace shows after an instruction: the registers that it writes. If it writes elsewhere,
/// as stores, exports and indexed moves do, they are those that hold its data.
std::vector<TracedRegister> tracedRegistersOf(const Instruction& in);

} // namespace gcnspv::gcn
