#pragma once

#include "gcn/isa/syntax.hpp"
#include "gcn/listing/tokens.hpp"

// The parts of the assembler that read one instruction. Each throws a Mistake.

namespace gcnspv::gcn {

/// What an instruction's bits depend on beside its text.
struct LineContext {
  u64 address = 0;
  bool isNeo = false;
  bool staysLong = false; ///< A constant that would fit in the first word goes in a second.
};

struct Encoded {
  u64 bits = 0;
  u32 size = 0;
};

/// Reads the whole line, and picks the shortest encoding that can hold it.
Encoded parseInstruction(LineReader line, const LineContext& context);

/// Reads one operand into `in`, whose opcode and modifiers are set.
void parseSlot(LineReader& line, syntax::Slot slot, const LineContext& context, Instruction& in);

/// Whether the token can start this modifier.
bool startsModifier(const Token& token, const syntax::Modifier& modifier);
/// Reads one of which that holds, and returns its value.
u32 parseModifier(LineReader& line, const syntax::Modifier& modifier);

} // namespace gcnspv::gcn
