#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

/// The console's clock cannot be had. One that ticks when it is read still ends a loop that waits.
void readClock(Wave& wave) {
  constexpr u32 logTicksPerRead = 10;
  const Value reads = wave.registers.special(RegisterFile::Special::ClockReads) + 1;
  wave.registers.setSpecial(RegisterFile::Special::ClockReads, reads);
  wave.write(wave.instruction().dst, reads << logTicksPerRead);
  wave.write(wave.instruction().dst + 1, reads >> (32 - logTicksPerRead));
}

} // namespace

void liftScalarMemory(Wave& wave) {
  const Instruction& in = wave.instruction();
  if (in.opcode == Opcode::s_memtime) {
    return readClock(wave);
  }
  if (!in.info().has(trait::Load)) {
    return; // Cache control.
  }
  Builder& builder = wave.builder;
  const bool fromBuffer = in.info().src[0] == OperandType::B128;
  const Value variableOffset = in.src[1].exists() ? wave.word(in.src[1]) & ~3U : builder.word(0);
  const Value base = fromBuffer ? wave.descriptor(in.src[0], 4)
                                : wave.read(in.src[0], OperandType::B64) + widen(variableOffset);
  for (u32 i = 0; i < dwordsOf(in.info().dst); ++i) {
    const u32 offset = 4 * (in.offset + i);
    wave.write(in.dst + i,
               fromBuffer
                   ? builder.emit(Op::ScalarBufferLoad, type::U32, {base, variableOffset + offset})
                   : builder.emit(Op::ScalarLoad, type::U32, {base, Literal(offset)}));
  }
}

} // namespace gcnspv::gcn
