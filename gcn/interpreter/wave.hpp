#pragma once

#include "gcn/guest_memory.hpp"
#include "gcn/isa/instruction.hpp"
#include "gcn/isa/registers.hpp"

#include <string>
#include <vector>

namespace gcnspv::gcn::interpreter {

/// The set bits of a mask, for a range-based loop.
struct Lanes {
  u64 mask;

  Lanes begin() const { return *this; }
  static Lanes end() { return {0}; }
  u32 operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;
};

/// Little-endian memory in which what is out of range reads as zero and drops stores.
struct DataShare {
  std::span<u8> bytes;

  /// At most `size` bytes from `offset`.
  DataShare window(u64 offset, u64 size) const;
  u64 load(u64 address, u32 size) const;
  void store(u64 address, u32 size, u64 value) const;
};

struct Wave {
  enum class State : u8 { Running, AtBarrier, Ended };

  WritableGuestMemory& memory;
  DataShare lds;
  DataShare gds;
  u32 allocatedVgprs = 0;
  AlignmentMode alignment = AlignmentMode::RoundDown;

  State state = State::Running;
  u64 pc = 0; ///< While an instruction runs, the address of the next.
  u64 clock = 0;
  u32 mode = 0;
  bool scc = false;
  std::array<u32, Operand::zero> sgprs{}; ///< By operand code, so with VCC, M0 and EXEC.
  std::vector<std::array<u32, waveSize>> vgprs{256};

  u64 pair(u32 code) const { return join64(sgprs[code], sgprs[code + 1]); }
  u64 exec() const { return pair(Operand::exec); }
  u64 vcc() const { return pair(Operand::vcc); }
  u32 m0() const { return sgprs[Operand::m0]; }
  Lanes activeLanes() const { return {exec()}; }

  void setExec(u64 mask) { write({Operand::exec}, 2, 0, mask); }
  void setMode(BitField field, u32 value) { mode = (mode & ~field.mask()) | field.holding(value); }

  /// One or two registers of either kind.
  u64 read(Operand first, u32 dwords, u32 lane) const;
  void write(Operand first, u32 dwords, u32 lane, u64 value);

  /// The low 64 bits of a source of any kind, before modifiers. Zero if it is absent.
  u64 source(const Instruction& in, u32 index, u32 lane = 0) const;

  /// Up to eight bytes of guest memory. What is unmapped reads as zero and drops stores.
  u64 load(u64 address, u32 size) const;
  void store(u64 address, u32 size, u64 value) const;
};

// Each executes one instruction of its kind, and throws a Failure if it cannot.
void executeScalarAlu(Wave& wave, const Instruction& in);
void executeControl(Wave& wave, const Instruction& in);
void executeVectorAlu(Wave& wave, const Instruction& in);
void executeDataShare(Wave& wave, const Instruction& in);
void executeScalarMemory(Wave& wave, const Instruction& in);
void executeBuffer(Wave& wave, const Instruction& in);
void executeFlat(Wave& wave, const Instruction& in);

/// The registers that differ, with their new values in hexadecimal, as a trailing comment. A run of
/// equal lanes is VALUE*COUNT.
std::string describeChanges(const Wave& before, const Wave& after);

} // namespace gcnspv::gcn::interpreter
