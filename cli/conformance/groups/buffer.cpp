// MUBUF, MTBUF and FLAT. No two lanes touch the same byte, unless their order cannot matter.

#include "cli/conformance/groups/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gcnspv::conformance {
namespace {

using namespace gcn;
using enum Opcode;
using enum OperandType;
using Buffer = BufferDescriptor;

/// Each vector takes a binding, and a device may have only sixteen.
const Frame bufferFrame{.resultWords = 8, .mostVectors = 10};
/// For accesses that take the folded model, which would slow their whole batch's compile.
const Frame foldedFrame{.resultWords = 8, .mostVectors = 4};

constexpr u32 memoryBytes = 4096;
constexpr u32 widestAccess = 16; ///< In bytes.

enum class Addressing : u8 { Offset, Index, IndexAndOffset, Swizzled, Addr64, Fixed, Flat };

/// By Addressing.
constexpr std::string_view addressingNames[] = {
    "stride 0", "stride 16", "stride 48", "swizzled, ADD_TID", "NUM_RECORDS 0", "stride 0", "flat"};

bool comparesFirst(const OpcodeInfo& info) {
  return info.mnemonic.find("cmpswap") != std::string_view::npos;
}

/// One instruction, its descriptor, and each lane's address and data.
class Access {
public:
  Access(Suite& suite, Opcode opcode, Addressing addressing)
      : suite_(suite), info_(infoOf(opcode)), addressing_(addressing),
        memory_(randomMemory(suite, memoryBytes)), buffer_(plainBuffer(memory_.address, 0, 0)) {
    if (addressing == Addressing::Flat) {
      in = make(opcode, info_.has(trait::Store) ? Operand{} : reg::results, reg::sources[0],
                info_.has(trait::Load) ? Operand{} : reg::sources[1]);
    } else {
      in = make(opcode, reg::results, reg::sources[0], reg::descriptor, 0);
    }
    in.glc = info_.has(trait::Atomic);
    chooseDataType();
    describeBuffer();
    if (info_.has(trait::Formatted)) {
      useFormat(DataFormat::F32_32_32_32, NumberFormat::Uint, 07654);
    }
  }

  void useFormat(DataFormat data, NumberFormat number, u32 channelSources) {
    if (info_.encoding == Encoding::Mtbuf) {
      in.dataFormat = static_cast<u8>(data);
      in.numberFormat = static_cast<u8>(number);
    } else {
      buffer_.set(Buffer::dataFormat, static_cast<u32>(data));
      buffer_.set(Buffer::numberFormat, static_cast<u32>(number));
      buffer_.set(Buffer::channelSources, channelSources);
    }
    number_ = number;
    dataType_ = number == NumberFormat::Uint || number == NumberFormat::Sint ? B32 : F32;
  }

  void add(std::string_view group, bool inAllLanes) {
    using enum Addressing;
    const bool isFolded = addressing_ == Swizzled || addressing_ == Addr64 || addressing_ == Flat;
    add(group, inAllLanes, isFolded ? foldedFrame : bufferFrame);
  }

  void add(std::string_view group, bool inAllLanes, const Frame& within) {
    Code code = Code().setDescriptor(reg::descriptor, buffer_).add(s_mov_b32, reg::scalarSpare, 32);
    code.copy(reg::results, reg::sources[1], 4);
    code.add(inAllLanes ? Code().add(in) : inMostLanes(Code().add(in)));
    std::vector<Row> rows;
    for (u32 lane = 0; lane < waveSize; ++lane) {
      rows.push_back(info_.has(trait::Atomic) ? atomicRow(lane) : dataRow(lane));
      rows.back().sources[0] = addressOf(lane);
    }
    if (info_.has(trait::Formatted) && info_.has(trait::Load)) {
      plantEdgeValues();
    }
    Vector& vector = suite_.add(group, within, in, code, {});
    vector.row = [rows](u32 lane) { return rows[lane]; };
    vector.memory = memory_;
    vector.circumstances = fmt::format(
        "{}, V# word 3 {:#x}", addressingNames[static_cast<u8>(addressing_)], buffer_.words[3]);
    if (info_.has(trait::Load) && dataType_ == F32) {
      vector.floatResults = dwordsOf(info_.dst);
    }
  }

  Instruction in;

private:
  void chooseDataType() {
    const std::string_view name = info_.mnemonic;
    const bool isWide = name.ends_with("_x2");
    const bool isFloat = name.find("atomic_f") != std::string_view::npos;
    dataType_ = isFloat ? (isWide ? F64 : F32) : (isWide ? B64 : B32);
    pitch_ = name.ends_with("byte") ? 1 : name.ends_with("short") ? 2 : widestAccess;
  }

  /// The last few lanes are out of range, one of them in part.
  void describeBuffer() {
    switch (addressing_) {
    case Addressing::Offset:
      in.offen = true;
      in.offset = 16;
      in.src[2] = reg::scalarSpare;
      buffer_.set(Buffer::records, 48 + 58 * pitch_ + pitch_ / 4 * 2);
      break;
    case Addressing::Index:
      in.idxen = true;
      buffer_.words = plainBuffer(memory_.address + 8, widestAccess, 60).words;
      break;
    case Addressing::IndexAndOffset:
      in.idxen = in.offen = true;
      buffer_.words = plainBuffer(memory_.address, 3 * widestAccess, 15).words;
      break;
    case Addressing::Swizzled:
      swizzle();
      break;
    case Addressing::Addr64:
      in.addr64 = true;
      in.offset = 16;
      buffer_.set(Buffer::baseHigh, 0);
      break;
    case Addressing::Fixed:
      in.src[0] = {};
      in.offset = 40;
      buffer_.set(Buffer::records, 48);
      break;
    case Addressing::Flat:
      break;
    }
  }

  /// Untyped accesses are laid out as scratch memory is. The others must not be split.
  void swizzle() {
    const bool isSplit = !info_.has(trait::Formatted | trait::Atomic);
    in.offen = true;
    buffer_.words = plainBuffer(memory_.address, 3 * widestAccess, 60).words;
    buffer_.set(Buffer::swizzleEnable, 1);
    buffer_.set(Buffer::addThreadId, 1);
    buffer_.set(Buffer::elementSize, isSplit ? 1 : 3);
    buffer_.set(Buffer::indexStride, isSplit ? 3 : info_.code % 3);
  }

  u64 addressOf(u32 lane) const {
    const u32 misalignment = info_.has(trait::Formatted | trait::Atomic) ? 0 : lane / 4 % 4;
    switch (addressing_) {
    case Addressing::Index:
      return lane < 62 ? lane : lane == 62 ? 0x10000001 : 0xffffffff;
    case Addressing::IndexAndOffset:
      return join64(lane / 4, lane % 4 * widestAccess + misalignment);
    case Addressing::Swizzled:
      return lane % 4 * widestAccess;
    case Addressing::Addr64:
      return (memory_.address & ~u64{0xffffffff}) + lane * pitch_;
    case Addressing::Flat: // The last lane's memory is not mapped.
      return memory_.address + (lane < 63 ? lane * pitch_ : 0x8000);
    default:
      return lane < 63 ? lane * pitch_ : 0x80000000;
    }
  }

  /// A NaN's bits in a narrower float would be unspecified.
  u32 dataWord(u32 lane, u32 word) const {
    const u64 seed = scramble(4 * lane + word);
    const auto bits = static_cast<u32>(edgeValue(dataType_, word == 0 ? lane : seed));
    if (dataType_ != F32) {
      return word < 2 && info_.has(trait::Formatted) ? bits : static_cast<u32>(seed) >> lane / 2;
    }
    const bool isNan = (bits & 0x7fffffff) > 0x7f800000;
    const bool isRandom = word >= 2 || (isNan && number_ == NumberFormat::Float);
    return isRandom ? std::bit_cast<u32>(static_cast<float>(seed % 4001) / 1777 - 1.1F) : bits;
  }

  Row dataRow(u32 lane) const {
    Row row = edgeRow({}, lane, waveSize);
    row.sources[1] = join64(dataWord(lane, 0), dataWord(lane, 1));
    row.sources[2] = join64(dataWord(lane, 2), dataWord(lane, 3));
    return row;
  }

  /// Puts the first operand in memory too, where the addressing is simple enough.
  Row atomicRow(u32 lane) {
    Row row = atomicOperands(dataType_, lane, waveSize);
    const u32 start = addressing_ == Addressing::Offset   ? 48
                      : addressing_ == Addressing::Index  ? 8
                      : addressing_ == Addressing::Addr64 ? 16
                                                          : 0;
    std::memcpy(&memory_.bytes[start + lane * widestAccess], row.sources.data(), 8);
    if (comparesFirst(info_)) {
      std::swap(row.sources[1], row.sources[2]);
    }
    if (dwordsOf(dataType_) == 1) {
      row.sources[1] = join64(row.sources[1], row.sources[2]);
    }
    return row;
  }

  /// Zero, all ones, and the extremes of signed components of each width.
  void plantEdgeValues() {
    constexpr u32 patterns[] = {0,          0xffffffff, 0x80808080, 0x7f7f7f7f, 0x80008000,
                                0x7fff7fff, 0xa0080200, 0x80200802, 0x7c00fc00, 0x000103ff,
                                0xf83e07c0, 0x00400801, 0x7f800000, 0x80000001};
    for (u32 word = 0; word < 4 * std::size(patterns); ++word) {
      std::memcpy(&memory_.bytes[48 + 4 * word], &patterns[word / 4], 4);
    }
  }

  Suite& suite_;
  const OpcodeInfo& info_;
  Addressing addressing_;
  RegionMemory::Region memory_;
  Buffer buffer_;
  OperandType dataType_ = B32;
  NumberFormat number_ = NumberFormat::Uint;
  u32 pitch_ = widestAccess; ///< Neighbouring lanes store neighbouring bytes and shorts.
};

void addLoadOrStore(Suite& suite, Opcode opcode) {
  using enum Addressing;
  for (const Addressing addressing : {Offset, Index, IndexAndOffset, Swizzled, Addr64}) {
    Access(suite, opcode, addressing).add("buffer", addressing == Offset);
  }
  const OpcodeInfo& info = infoOf(opcode);
  if (!info.has(trait::Load)) {
    return;
  }
  Access withStatus(suite, opcode, Fixed);
  withStatus.in.tfe = withStatus.in.glc = withStatus.in.slc = true;
  withStatus.add("buffer", false);
  if (info.encoding == Encoding::Mubuf && dwordsOf(info.dst) == 1) {
    static const Frame intoLds = [] {
      Frame result = bufferFrame;
      result.ldsBytes = 512;
      const Code own = Code().add(v_lshlrev_b32, reg::spare, 2, reg::thread).add(s_mov_b32, m0, -1);
      result.before.add(own).add(ds_write_b32, {}, reg::spare, reg::old).add(s_barrier);
      result.before.add(s_mov_b32, m0, 0);
      result.after.add(s_barrier).add(own).add(ds_read_b32, reg::results, reg::spare);
      return result;
    }();
    Access access(suite, opcode, Index);
    access.in.lds = true;
    access.add("buffer", false, intoLds);
  }
}

void addAtomic(Suite& suite, std::string_view group, Opcode opcode, Addressing first,
               Addressing second) {
  Access(suite, opcode, first).add(group, true);
  Access silent(suite, opcode, second);
  silent.in.glc = false;
  silent.add(group, false);
}

void addBufferOpcode(Suite& suite, Opcode opcode) {
  using enum Addressing;
  const OpcodeInfo& info = infoOf(opcode);
  if (info.has(trait::Load | trait::Store)) {
    addLoadOrStore(suite, opcode);
  } else if (info.has(trait::Atomic)) {
    addAtomic(suite, "buffer", opcode, Offset, commutes(info) ? Fixed : Index);
    Access(suite, opcode, std::array{Index, Addr64, Swizzled}[info.code % 3]).add("buffer", false);
  }
}

bool exists(DataFormat data, NumberFormat number) {
  using enum DataFormat;
  const bool hasWords = data == F32 || data == F32_32 || data >= F32_32_32;
  const bool hasFloatForm = hasWords || data == F16 || data == F16_16 || data == F16_16_16_16 ||
                            data == F10_11_11 || data == F11_11_10;
  return number != NumberFormat::Float || hasFloatForm;
}

/// Each format is loaded and stored once. Opcodes and DST_SELs take turns.
void addBufferFormats(Suite& suite) {
  constexpr u32 channelSources[] = {07654, 07456, 01054, 04567, 07654, 05614, 04444};
  constexpr Opcode loads[] = {buffer_load_format_xyzw, tbuffer_load_format_xyzw,
                              buffer_load_format_xyzw, buffer_load_format_xyz};
  constexpr Opcode stores[] = {buffer_store_format_xyzw, tbuffer_store_format_xyzw,
                               buffer_store_format_xyzw, buffer_store_format_xy};
  for (u32 index = 8; index < 8 * (static_cast<u32>(DataFormat::F32_32_32_32) + 1); ++index) {
    const auto data = static_cast<DataFormat>(index / 8);
    const auto number = static_cast<NumberFormat>(index % 8);
    if (!exists(data, number)) {
      continue;
    }
    const u64 turn = scramble(index);
    for (const Opcode opcode : {loads[turn % 4], stores[turn / 4 % 4]}) {
      Access access(suite, opcode, Addressing::Index);
      access.useFormat(data, number, channelSources[turn / 16 % std::size(channelSources)]);
      access.add("format", true);
    }
  }
}

} // namespace

void addBuffers(Suite& suite) {
  for (const Opcode opcode : opcodesOf({Encoding::Mubuf, Encoding::Mtbuf})) {
    addBufferOpcode(suite, opcode);
  }
  addBufferFormats(suite);
  for (const Opcode opcode : opcodesOf({Encoding::Flat})) {
    if (infoOf(opcode).has(trait::Atomic)) {
      addAtomic(suite, "flat", opcode, Addressing::Flat, Addressing::Flat);
    } else {
      Access(suite, opcode, Addressing::Flat).add("flat", false);
    }
  }
}

} // namespace gcnspv::conformance
