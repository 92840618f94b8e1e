#pragma once

#include "tests/conformance/suite/vector.hpp"

namespace gcnspv::conformance {

void addScalarAlu(Suite& suite);
void addVectorAlu(Suite& suite);

/// The opcodes whose shortest encoding is one of these, in the order of the table.
std::vector<Opcode> opcodesOf(std::initializer_list<gcn::Encoding> encodings);

/// Runs `body` in three lanes of four.
Code inMostLanes(const Code& body);

/// Sets a VGPR to each lane's bit of a mask. Unlike the mask itself, the lane model has that.
Instruction readLaneBit(Operand to, Operand mask);

/// Sets SCC at random.
Instruction randomScc();

/// Copies SCC to a VGPR.
Code readScc(Operand to);

} // namespace gcnspv::conformance
