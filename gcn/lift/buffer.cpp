#include "gcn/lift/families.hpp"
#include "gcn/lift/memory_data.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

/// MUBUF and FLAT number their atomics alike, and the 64-bit ones lie 32 further on.
AtomicOperation atomicOperationOf(const OpcodeInfo& info) {
  constexpr u32 firstCode = 48;
  return atomicInOpcodeOrder((info.code - firstCode) % 32);
}

bool isFlat(const Instruction& in) {
  return in.encoding == Encoding::Flat;
}

/// A shader whose FLAT addresses may lead to scratch memory sets FLAT_SCRATCH up as it starts.
bool setsUpFlatScratch(const Wave& wave) {
  constexpr std::size_t prologueNodes = 64;
  const std::span nodes(wave.program.nodes);
  return wave.shader.readRsrc2(rsrc2::scratchEnable) != 0 &&
         std::ranges::any_of(nodes.first(std::min(nodes.size(), prologueNodes)),
                             [](const auto& node) {
                               return node.instruction.dst.code / 2 == Operand::flatScratch / 2;
                             });
}

bool allowsUnaligned(const Wave& wave) {
  const Shader& shader = wave.shader;
  const auto mode =
      static_cast<AlignmentMode>(shader.read(shader.registers.shMemConfig, alignmentMode));
  if (mode == AlignmentMode::DwordStrict || mode == AlignmentMode::Strict) {
    wave.unsupported("SH_MEM_CONFIG has a strict alignment mode, whose faults are not modelled");
  }
  return mode == AlignmentMode::Unaligned;
}

MemoryAccess accessOf(const Wave& wave) {
  const Instruction& in = wave.instruction();
  const OpcodeInfo& info = in.info();
  const bool fromSource = isFlat(in) && !info.has(trait::Load);
  MemoryAccess access{
      .bytes = bytesMoved(in.opcode, fromSource ? info.src[1] : info.dst),
      .indexed = in.idxen,
      .absolute = in.addr64 || isFlat(in),
      // In an atomic, GLC asks for the old value instead.
      .coherent = in.glc && !info.has(trait::Atomic),
  };
  access.unaligned = allowsUnaligned(wave) && access.bytes > 1 && !info.has(trait::Atomic);
  if (info.has(trait::Atomic)) {
    access.operationBits = indexOf(atomicOperationOf(info));
    access.bytes /= compares(access.operation()) ? 2 : 1;
  } else if (in.encoding == Encoding::Mtbuf) {
    access.formatSourceBits = indexOf(FormatSource::Instruction);
    access.dataFormat = in.dataFormat;
    access.numberFormat = in.numberFormat;
  } else if (info.has(trait::Formatted)) {
    access.formatSourceBits = indexOf(FormatSource::Descriptor);
  }
  return access;
}

void addAddress(Wave& wave, OperandList& operands, MemoryAccess access) {
  const Instruction& in = wave.instruction();
  const Value zero = wave.builder.word(0);
  operands.add(access.literal());
  operands.add(wave.descriptor(in.src[1], isFlat(in) ? 0 : 4));
  if (access.absolute != 0) {
    const Value low = wave.word(in.src[0]);
    const Value offset = low + in.offset;
    const Value carry = in.offset == 0 ? zero : asWord(offset < low);
    operands.add(wave.word(in.src[0] + 1) + carry);
    operands.add(offset);
  } else {
    operands.add(in.idxen ? wave.word(in.src[0]) : zero);
    operands.add((in.offen ? wave.word(in.src[0] + (in.idxen ? 1 : 0)) : zero) + in.offset);
  }
  operands.add(isFlat(in) ? zero : wave.word(in.src[2]));
}

Operand dataSource(const Instruction& in) {
  return isFlat(in) ? in.src[1] : in.dst;
}

void load(Wave& wave, MemoryAccess access) {
  const Instruction& in = wave.instruction();
  OperandList operands;
  addAddress(wave, operands, access);
  const Value words = wave.builder.emit(Op::BufferLoad, loadedType(wave, access), operands);
  if (in.lds) {
    storeLoadedInLds(wave, extendLoaded(wave, words, access));
    return;
  }
  writeLoaded(wave, in.dst, words, access);
  if (in.tfe) {
    // Every page is resident.
    wave.write(in.dst + access.words(), wave.builder.word(0));
  }
}

void store(Wave& wave, MemoryAccess access) {
  OperandList operands{wave.guard()};
  addAddress(wave, operands, access);
  addStoredWords(wave, operands, dataSource(wave.instruction()), access);
  wave.builder.emit(Op::BufferStore, Id::None, operands);
}

void atomic(Wave& wave, MemoryAccess access) {
  const Instruction& in = wave.instruction();
  OperandList operands{wave.guard()};
  addAddress(wave, operands, access);
  const Value data = readAtomicData(wave, dataSource(in), access);
  operands.add(data);
  operands.add(compares(access.operation())
                   ? readAtomicData(wave, dataSource(in) + access.words(), access)
                   : data);
  const Value old = wave.builder.emit(Op::BufferAtomic, atomicType(access), operands);
  if (in.glc) {
    wave.write(in.dst, old);
  }
}

} // namespace

void liftBuffer(Wave& wave) {
  const Instruction& in = wave.instruction();
  const OpcodeInfo& info = in.info();
  if (in.lds && (!info.has(trait::Load) || dwordsOf(info.dst) != 1)) {
    wave.unsupported("only a load of one word can go to LDS");
  }
  if (isFlat(in) && setsUpFlatScratch(wave)) {
    wave.unsupported("the shader sets FLAT_SCRATCH up, and FLAT cannot reach scratch memory");
  }
  if (info.has(trait::Load)) {
    load(wave, accessOf(wave));
  } else if (info.has(trait::Store)) {
    store(wave, accessOf(wave));
  } else if (info.has(trait::Atomic)) {
    atomic(wave, accessOf(wave));
  } else if (wave.shader.stage == Stage::Compute) {
    // What is left invalidates the L1 cache, to see what other workgroups have written.
    wave.builder.emit(Op::InvalidateCache, Id::None, {});
  }
}

} // namespace gcnspv::gcn
