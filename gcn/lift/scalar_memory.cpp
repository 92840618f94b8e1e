#include "gcn/lift/families.hpp"
#include "gcn/memory_operations.hpp"
#include "ir/analysis/known_bits.hpp"

#include <utility>

namespace gcnspv::gcn {
namespace {

using namespace ir;

/// The console's clock cannot be had. One that ticks when it is read still ends a loop that waits,
/// and one that starts higher at each lookup tells later work from earlier.
void readClock(Wave& wave) {
  constexpr u32 logTicksPerRead = 10;
  const Value reads = wave.registers.special(RegisterFile::Special::ClockReads) + 1;
  wave.registers.setSpecial(RegisterFile::Special::ClockReads, reads);
  wave.write(wave.instruction().dst, reads << logTicksPerRead);
  const Value start = wave.builder.emit(Op::LookupSerial, type::U32, {});
  wave.write(wave.instruction().dst + 1, start + (reads >> (32 - logTicksPerRead)));
}

constexpr u32 lastWord = 0xfffffffc;

/// As a vector load, it keeps its place among the wave's stores, and no plan makes it in advance.
Value loadCoherently(Wave& wave, Value address) {
  Builder& builder = wave.builder;
  const MemoryAccess access{.absolute = 1, .coherent = 1};
  const Value flat = wave.descriptor({}, 0);
  const Value high = address.high();
  const Value word = builder.emit(Op::BufferLoad, type::U32,
                                  {access.literal(), flat, high, address.low(), builder.word(0)});
  return word.apply(Op::ReadFirstLane, builder.emit(Op::LaunchMask, type::U64, {}));
}

Value loadFromBufferCoherently(Wave& wave, Value descriptor, Value offset) {
  const auto field = [&](DescriptorField which) {
    return descriptor.operand(which.word).bits(which.bits);
  };
  const Value records = widen(field(BufferDescriptor::records));
  const Value size =
      records * widen(field(BufferDescriptor::stride).apply(Op::GlslUMax, offset.like(1)));
  const Value low = field(BufferDescriptor::baseLow);
  const Value base = pack64(low, field(BufferDescriptor::baseHigh));
  const Value word = loadCoherently(wave, base + widen(offset));
  return (widen(offset) < size).select(word, 0);
}

void loadFromBuffer(Wave& wave, Value variableOffset) {
  const Instruction& in = wave.instruction();
  const Value descriptor = wave.descriptor(in.src[0], 4);
  // Offsets stop short of 4 GiB, so that no word wraps around into the buffer.
  const u32 dwords = dwordsOf(in.info().dst);
  const u32 lastStart = lastWord - 4 * (dwords - 1);
  if (knownBits(wave.builder.module, variableOffset.id).possible() > lastStart) {
    variableOffset = variableOffset.apply(Op::GlslUMin, variableOffset.like(lastStart));
  }
  const auto first = static_cast<u32>(std::min<u64>(u64{4} * in.offset, lastStart));
  for (u32 i = 0; i < dwords; ++i) {
    const u32 fixed = first + 4 * i;
    const Value offset = in.src[1].exists() ? variableOffset + fixed : wave.builder.word(fixed);
    wave.write(in.dst + i, wave.seesStores() ? loadFromBufferCoherently(wave, descriptor, offset)
                                             : wave.builder.emit(Op::ScalarBufferLoad, type::U32,
                                                                 {descriptor, offset}));
  }
}

void loadFromAddress(Wave& wave, Value variableOffset) {
  const Instruction& in = wave.instruction();
  // The operation's own offset has 32 bits, and a literal one has two more.
  const u64 distance = u64{4} * in.offset;
  const u32 near = distance % (1U << 31);
  Value base = wave.read(in.src[0], OperandType::B64);
  if (in.src[1].exists() || distance != near) {
    base = base + widen(variableOffset) + (distance - near);
  }
  for (u32 i = 0; i < dwordsOf(in.info().dst); ++i) {
    const u32 offset = near + 4 * i;
    wave.write(in.dst + i, wave.seesStores() ? loadCoherently(wave, base + offset)
                                             : wave.builder.emit(Op::ScalarLoad, type::U32,
                                                                 {base, Literal(offset)}));
  }
}

bool writesGuestMemory(const Program::Node& node) {
  const Instruction& in = node.instruction;
  return in.encoding != Encoding::Ds && in.info().has(trait::Store | trait::Atomic);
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
  const Value variableOffset =
      in.src[1].exists() ? wave.word(in.src[1]) & ~3U : wave.builder.word(0);
  if (in.info().src[0] == OperandType::B128) {
    loadFromBuffer(wave, variableOffset);
  } else {
    loadFromAddress(wave, variableOffset);
  }
}

Vec<u8> findNodesThatSeeStores(const Program& program) {
  if (!program.hasAny(Opcode::s_dcache_inv, Opcode::s_dcache_inv_vol) ||
      std::ranges::none_of(program.nodes, writesGuestMemory)) {
    return {};
  }
  Vec<u32> pending;
  for (u32 index = 0; index < program.nodes.size(); ++index) {
    const Opcode opcode = program.nodes[index].instruction.opcode;
    if (opcode == Opcode::s_dcache_inv || opcode == Opcode::s_dcache_inv_vol) {
      pending.push_back(index);
    }
  }
  Vec<u8> followsInvalidation(program.nodes.size());
  while (!pending.empty()) {
    const Program::Node& node = program.nodes[pending.back()];
    pending.pop_back();
    for (const u32 successor : {node.next, node.taken}) {
      if (successor != Program::none && std::exchange(followsInvalidation[successor], 1) == 0) {
        pending.push_back(successor);
      }
    }
  }
  return followsInvalidation;
}

} // namespace gcnspv::gcn
