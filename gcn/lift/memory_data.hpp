#pragma once

#include "gcn/lift/wave.hpp"
#include "gcn/memory_operations.hpp"

// How buffer and shared-memory instructions move their data to and from VGPRs.

namespace gcnspv::gcn {

/// The size of a byte or short access, whose opcode is typed as a whole register; else `type`'s.
u32 bytesMoved(Opcode opcode, OperandType type);

/// The result type of a load or an atomic.
ir::Id loadedType(Wave& wave, MemoryAccess access);
ir::Id atomicType(MemoryAccess access);

/// The operand of an atomic that starts at `first`.
ir::Value readAtomicData(Wave& wave, Operand first, MemoryAccess access);
void addStoredWords(Wave& wave, ir::OperandList& operands, Operand first, MemoryAccess access);
/// A loaded word as a register gets it: sign-extended, if the opcode says so.
ir::Value extendLoaded(Wave& wave, ir::Value word, MemoryAccess access);
void writeLoaded(Wave& wave, Operand first, ir::Value words, MemoryAccess access);

/// Stores a word for each lane in LDS, as a buffer load with the LDS bit does.
void storeLoadedInLds(Wave& wave, ir::Value word);

} // namespace gcnspv::gcn
