// Guest memory: SMRD, MUBUF, MTBUF and FLAT.

#include "gcn/interpreter/atomics.hpp"
#include "gcn/interpreter/bits.hpp"
#include "gcn/interpreter/buffer_format.hpp"
#include "gcn/interpreter/wave.hpp"

namespace gcnspv::gcn::interpreter {
namespace {

using Dwords = std::array<u32, 4>;

BufferDescriptor descriptorAt(const Wave& wave, Operand first) {
  BufferDescriptor descriptor;
  std::copy_n(&wave.sgprs[first.code], 4, descriptor.words.begin());
  return descriptor;
}

/// Where one lane's access goes. A flat or ADDR64 access is one with nothing but a `base`.
struct Location {
  u64 base = 0;
  const BufferDescriptor* buffer = nullptr;
  u32 index = 0;
  u32 offset = 0;
  u32 scalarOffset = 0;
  bool isIndexed = false;

  u32 offsetInBuffer(u32 byte) const {
    const u32 stride = (*buffer)[BufferDescriptor::stride];
    const u32 inRecord = offset + byte;
    if ((*buffer)[BufferDescriptor::swizzleEnable] == 0) {
      return index * stride + inRecord;
    }
    // The elements of `group` consecutive records are interleaved.
    const u32 element = 2U << (*buffer)[BufferDescriptor::elementSize];
    const u32 group = 8U << (*buffer)[BufferDescriptor::indexStride];
    return (index / group * stride + inRecord / element * element) * group +
           index % group * element + inRecord % element;
  }

  bool inRange(u32 byte) const {
    if (buffer == nullptr) {
      return true;
    }
    const u32 records = (*buffer)[BufferDescriptor::records];
    const u32 stride = (*buffer)[BufferDescriptor::stride];
    const u64 inRecord = u64{offset} + byte;
    if (stride == 0) {
      return inRecord <= ~0U && u64{offsetInBuffer(byte)} + scalarOffset < records;
    }
    return index < records && inRecord < (isIndexed ? stride : ~0U);
  }

  u64 address(u32 byte, u32 alignment) const {
    // Only the first byte's offset wraps round. The others follow it.
    const u32 first = buffer == nullptr ? 0 : offsetInBuffer(0);
    const u32 further = buffer == nullptr ? byte : offsetInBuffer(byte) - first;
    return (base + scalarOffset + first + further) / alignment * alignment;
  }
};

Location locate(const Wave& wave, const Instruction& in, const BufferDescriptor& buffer, u32 lane) {
  Location at{.base = buffer.base(), .scalarOffset = static_cast<u32>(wave.source(in, 2))};
  if (in.addr64) {
    at.base += wave.read(in.src[0], 2, lane) + in.offset;
    return at;
  }
  const auto part = [&](bool isPresent, u32 position) {
    return isPresent ? static_cast<u32>(wave.read(in.src[0] + position, 1, lane)) : 0;
  };
  const bool addsLane = buffer[BufferDescriptor::addThreadId] != 0;
  at.buffer = &buffer;
  at.index = part(in.idxen, 0) + (addsLane ? lane : 0);
  at.offset = part(in.offen, in.idxen ? 1 : 0) + in.offset;
  at.isIndexed = in.idxen || addsLane;
  return at;
}

/// MUBUF and FLAT number their atomics alike, and repeat them 32 codes on for 64 bits.
Atomic atomicOf(const OpcodeInfo& info) {
  using enum Atomic;
  constexpr Atomic byCode[] = {Swap,      CompareSwap, Add,       Subtract,    ReverseSubtract,
                               SignedMin, UnsignedMin, SignedMax, UnsignedMax, And,
                               Or,        Xor,         Increment, Decrement,   FloatCompareSwap,
                               FloatMin,  FloatMax};
  return byCode[(info.code - infoOf(Opcode::buffer_atomic_swap).code) % 32];
}

/// The size of each piece of an untyped load or store.
u32 pieceBytes(const OpcodeInfo& info) {
  if (info.mnemonic.ends_with("byte")) {
    return 1;
  }
  return info.mnemonic.ends_with("short") ? 2 : 4;
}

/// One lane's part in a buffer or flat instruction.
class LaneAccess {
public:
  LaneAccess(Wave& wave, const Instruction& in, u32 lane, const Location& at)
      : wave_(wave), in_(in), info_(in.info()), lane_(lane), at_(at) {
    if (wave.alignment != AlignmentMode::RoundDown && wave.alignment != AlignmentMode::Unaligned) {
      fail(ErrorCode::Unsupported, "the strict alignment modes of SH_MEM_CONFIG are not modelled");
    }
    const bool isFlat = in.encoding == Encoding::Flat;
    dwords_ = dwordsOf(isFlat && !info_.has(trait::Load) ? info_.src[1] : info_.dst);
    for (u32 index = 0; index < dwords_ && !info_.has(trait::Load); ++index) {
      data_[index] = static_cast<u32>(wave.read((isFlat ? in.src[1] : in.dst) + index, 1, lane));
    }
  }

  void runUntyped() {
    if (info_.has(trait::Atomic)) {
      return runAtomic();
    }
    const u32 size = pieceBytes(info_);
    for (u32 index = 0; index < dwords_; ++index) {
      if (!at_.inRange(4 * index)) {
        continue;
      }
      const u64 address = addressOf(4 * index, size);
      if (info_.has(trait::Store)) {
        wave_.store(address, size, data_[index]);
      } else {
        const bool isSigned = info_.dst == OperandType::I32;
        data_[index] =
            static_cast<u32>(extractField(wave_.load(address, size), 32, 0, 8 * size, isSigned));
      }
    }
    if (info_.has(trait::Load)) {
      deliver(data_, dwords_);
    }
  }

  void runTyped(const BufferFormat& format) {
    const bool isStore = info_.has(trait::Store);
    const bool inRange = at_.inRange(0) && format.bytes() != 0;
    const u32 size = format.alignment();
    Dwords element = isStore ? format.pack(data_, dwords_) : Dwords{};
    for (u32 byte = 0; inRange && byte < format.bytes(); byte += size) {
      const u32 shift = byte % 4 * 8;
      if (isStore) {
        wave_.store(addressOf(byte, size), size, element[byte / 4] >> shift);
      } else {
        element[byte / 4] |= static_cast<u32>(wave_.load(addressOf(byte, size), size) << shift);
      }
    }
    if (!isStore) {
      deliver(inRange ? format.unpack(element) : format.outOfRange(), dwords_);
    }
  }

private:
  u64 addressOf(u32 byte, u32 size) const {
    const bool swizzles =
        at_.buffer != nullptr && (*at_.buffer)[BufferDescriptor::swizzleEnable] != 0;
    return at_.address(byte, wave_.alignment == AlignmentMode::Unaligned && !swizzles ? 1 : size);
  }

  void runAtomic() {
    const Atomic atomic = atomicOf(info_);
    const bool compares = atomic == Atomic::CompareSwap || atomic == Atomic::FloatCompareSwap;
    const u32 dwords = compares ? dwords_ / 2 : dwords_;
    const auto operand = [&](u32 first) {
      return join64(data_[first], dwords == 2 ? data_[first + 1] : 0);
    };
    const u32 size = 4 * dwords;
    u64 old = 0;
    if (at_.inRange(0)) {
      const u64 address = at_.address(0, size);
      old = wave_.load(address, size);
      // Unlike in DS, the value to compare with comes second.
      wave_.store(address, size,
                  applyAtomic(atomic, size, old, operand(compares ? dwords : 0), operand(0)));
    }
    if (in_.glc) {
      deliver({static_cast<u32>(old), static_cast<u32>(old >> 32)}, dwords);
    }
  }

  void deliver(const Dwords& values, u32 count) {
    if (in_.lds) {
      const u32 address = (wave_.m0() & 0xffff) + in_.offset + 4 * lane_;
      return wave_.lds.store(address & ~3U, 4, values[0]);
    }
    for (u32 index = 0; index < count; ++index) {
      wave_.write(in_.dst + index, 1, lane_, values[index]);
    }
    if (in_.tfe) {
      wave_.write(in_.dst + count, 1, lane_, 0); // Everything is resident.
    }
  }

  Wave& wave_;
  const Instruction& in_;
  const OpcodeInfo& info_;
  u32 lane_;
  Location at_;
  u32 dwords_ = 0;
  Dwords data_{};
};

BufferFormat formatOf(const Instruction& in, const BufferDescriptor& buffer) {
  if (in.encoding == Encoding::Mtbuf) {
    constexpr u32 identity = 07654;
    return {in.dataFormat, in.numberFormat, identity};
  }
  return {buffer[BufferDescriptor::dataFormat], buffer[BufferDescriptor::numberFormat],
          buffer[BufferDescriptor::channelSources]};
}

} // namespace

void executeScalarMemory(Wave& wave, const Instruction& in) {
  const OpcodeInfo& info = in.info();
  if (!info.has(trait::Load)) {
    // s_memtime, or a cache operation, which has no destination.
    return wave.write(in.dst, dwordsOf(info.dst), 0, wave.clock);
  }
  const u64 base = wave.source(in, 0) & ~u64{3};
  const u64 size =
      info.src[0] == OperandType::B128 ? descriptorAt(wave, in.src[0]).sizeInBytes() : ~u64{0};
  const u64 offset = (wave.source(in, 1) + u64{4} * in.offset) & ~u64{3};
  for (u32 index = 0; index < dwordsOf(info.dst); ++index) {
    const u64 position = offset + 4 * index;
    wave.write(in.dst + index, 1, 0, position < size ? wave.load(base + position, 4) : 0);
  }
}

void executeBuffer(Wave& wave, const Instruction& in) {
  if (!in.src[1].exists()) {
    return; // A cache operation.
  }
  const BufferDescriptor buffer = descriptorAt(wave, in.src[1]);
  for (const u32 lane : wave.activeLanes()) {
    LaneAccess access(wave, in, lane, locate(wave, in, buffer, lane));
    if (in.info().has(trait::Formatted)) {
      access.runTyped(formatOf(in, buffer));
    } else {
      access.runUntyped();
    }
  }
}

void executeFlat(Wave& wave, const Instruction& in) {
  for (const u32 lane : wave.activeLanes()) {
    LaneAccess(wave, in, lane, {.base = wave.source(in, 0, lane)}).runUntyped();
  }
}

} // namespace gcnspv::gcn::interpreter
