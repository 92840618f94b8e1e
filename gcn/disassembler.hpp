#pragma once

#include "gcn/instruction.hpp"

#include <string>

namespace gcnspv::gcn {

/// The instruction in LLVM's syntax, which assembles to the same bytes.
std::string disassemble(const Instruction& instruction);

} // namespace gcnspv::gcn
