#pragma once

#include "cli/conformance/suite/vector.hpp"

namespace gcnspv::conformance {

void addSampling(Suite& suite);
void addImageTransfers(Suite& suite);
void addTexels(Suite& suite);
void addDescriptors(Suite& suite);
void addInterpolation(Suite& suite);
void addExports(Suite& suite);
void addGeometryAndTessellation(Suite& suite);

void addScalarAlu(Suite& suite);
void addVectorAlu(Suite& suite);
void addControl(Suite& suite);
void addCrossLane(Suite& suite);
void addScalarMemory(Suite& suite);
void addBuffers(Suite& suite);
void addDataShare(Suite& suite);
void addNeoArithmetic(Suite& suite);
void addNeoAddressing(Suite& suite);

/// GFX7's opcodes whose shortest encoding is one of these, in the order of the table.
std::vector<Opcode> opcodesOf(std::initializer_list<gcn::Encoding> encodings);

/// Runs `body` in three lanes of four.
Code inMostLanes(const Code& body);

/// Sets a VGPR to each lane's bit of a mask. Unlike the mask itself, the lane model has that.
Instruction readLaneBit(Operand to, Operand mask);

/// Sets SCC at random.
Instruction randomScc();

/// Copies SCC to a VGPR.
Code readScc(Operand to);

/// Random bytes at an address that is the next vector's alone.
RegionMemory::Region randomMemory(const Suite& suite, u32 bytes);

/// What memory holds, the data, and the second data. The first two are often equal.
Row atomicOperands(gcn::OperandType type, u32 index, u32 count);

/// Whether it is an atomic that leaves the same value whichever lane goes first.
bool commutes(const gcn::OpcodeInfo& info);

/// The first source is random. The second, a word, and the third, a mask, are each wave's own edge
/// value.
Row rowWithEdgeMask(u32 index);

} // namespace gcnspv::conformance
