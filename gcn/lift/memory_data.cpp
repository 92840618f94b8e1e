#include "gcn/lift/memory_data.hpp"

namespace gcnspv::gcn {

using namespace ir;

u32 bytesMoved(Opcode opcode, OperandType type) {
  using enum Opcode;
  switch (opcode) {
  case buffer_load_ubyte:
  case buffer_load_sbyte:
  case buffer_store_byte:
  case flat_load_ubyte:
  case flat_load_sbyte:
  case flat_store_byte:
  case ds_read_u8:
  case ds_read_i8:
  case ds_write_b8:
    return 1;
  case buffer_load_ushort:
  case buffer_load_sshort:
  case buffer_store_short:
  case flat_load_ushort:
  case flat_load_sshort:
  case flat_store_short:
  case ds_read_u16:
  case ds_read_i16:
  case ds_write_b16:
    return 2;
  default:
    return 4 * dwordsOf(type);
  }
}

Id loadedType(Wave& wave, MemoryAccess access) {
  const u32 words = access.words();
  return words == 1 ? type::U32 : wave.builder.module.vectorType(type::U32, words);
}

Id atomicType(MemoryAccess access) {
  return access.bytes == 8 ? type::U64 : type::U32;
}

Value readAtomicData(Wave& wave, Operand first, MemoryAccess access) {
  return wave.read(first, access.bytes == 8 ? OperandType::B64 : OperandType::B32);
}

void addStoredWords(Wave& wave, OperandList& operands, Operand first, MemoryAccess access) {
  for (u32 i = 0; i < access.words(); ++i) {
    operands.add(wave.word(first + i));
  }
}

Value extendLoaded(Wave& wave, Value word, MemoryAccess access) {
  const bool isSigned = wave.instruction().info().dst == OperandType::I32;
  return isSigned ? word.signedBits(0, 8U * access.bytes) : word;
}

void writeLoaded(Wave& wave, Operand first, Value words, MemoryAccess access) {
  for (u32 i = 0; i < access.words(); ++i) {
    wave.write(first + i, extendLoaded(wave, words.component(i), access));
  }
}

} // namespace gcnspv::gcn
