// Takes a vector ALU instruction across the lanes of a wave.

#include "gcn/interpreter/bits.hpp"
#include "gcn/interpreter/float_mode.hpp"
#include "gcn/interpreter/lane_alu.hpp"
#include "gcn/interpreter/wave.hpp"

namespace gcnspv::gcn::interpreter {
namespace {

using enum Opcode;

u64 modifiedSource(const Wave& wave, const Instruction& in, u32 index, u32 lane) {
  const OperandType type = in.info().src[index];
  const u64 sign = u64{1} << (type == OperandType::F16 ? 15 : dwordsOf(type) > 1 ? 63 : 31);
  const u64 value = wave.source(in, index, lane);
  return (bitAt(in.abs, index) ? value & ~sign : value) ^ (bitAt(in.neg, index) ? sign : 0);
}

LaneOutput computeLane(const Wave& wave, const Instruction& in, u32 lane) {
  const OpcodeInfo& info = in.info();
  const u64 mask = info.has(trait::ReadsMask) ? wave.source(in, 2) : wave.vcc();
  const LaneInputs x{modifiedSource(wave, in, 0, lane), modifiedSource(wave, in, 1, lane),
                     modifiedSource(wave, in, 2, lane), bitAt(mask, lane), lane};
  if (info.encoding == Encoding::Vopc) {
    return {0, compareLane(info, wave.mode, x)};
  }
  if (in.opcode != v_cndmask_b32 && (isFloat(info.dst) || isFloat(info.src[0]))) {
    return floatLane(in, wave.mode, x);
  }
  return integerLane(in.opcode, x);
}

void executeInEachLane(Wave& wave, const Instruction& in) {
  const RoundingScope scope(in.info().dst == OperandType::F64
                                ? FloatMode<double>(wave.mode).rounding
                                : FloatMode<float>(wave.mode).rounding);
  u64 flags = 0;
  for (const u32 lane : wave.activeLanes()) {
    const LaneOutput output = computeLane(wave, in, lane);
    wave.write(in.dst, dwordsOf(in.info().dst), lane, output.value);
    flags |= u64{output.flag} << lane;
  }
  if (in.sdst.exists()) {
    wave.write(in.sdst, 2, 0, flags);
  }
  if (in.info().has(trait::WritesExec)) {
    wave.setExec(flags);
  }
}

/// Past the allocated VGPRs, a read gets v0 and a write is dropped.
void moveRelative(Wave& wave, const Instruction& in) {
  const auto inRange = [&](Operand base) {
    return u64{base.vgpr()} + wave.m0() < wave.allocatedVgprs;
  };
  Instruction move = in;
  move.opcode = v_mov_b32;
  if (in.opcode != v_movreld_b32) {
    move.src[0] = inRange(in.src[0]) ? in.src[0] + wave.m0() : Operand{Operand::firstVgpr};
  }
  if (in.opcode != v_movrels_b32) {
    if (!inRange(in.dst)) {
      return;
    }
    move.dst = in.dst + wave.m0();
  }
  executeInEachLane(wave, move);
}

/// The one opcode with operands wider than 64 bits. Its sums saturate.
void maskedQuadSad(Wave& wave, const Instruction& in) {
  for (const u32 lane : wave.activeLanes()) {
    std::array<u64, 4> sums{};
    for (u32 index = 0; index < 4; ++index) {
      const u64 start = in.src[2].isVgpr() || in.src[2].isScalarRegister()
                            ? wave.read(in.src[2] + index, 1, lane)
                            : wave.source(in, 2) >> index % 2 * 32 & lowBits(index < 2 ? 32 : 0);
      sums[index] = start + sumOfByteDifferences(wave.source(in, 0, lane) >> 8 * index,
                                                 wave.source(in, 1, lane), true);
    }
    for (u32 index = 0; index < 4; ++index) {
      wave.write(in.dst + index, 1, lane, std::min(sums[index], lowBits(32)));
    }
  }
}

} // namespace

void executeVectorAlu(Wave& wave, const Instruction& in) {
  const auto selectedLane = [&] { return static_cast<u32>(wave.source(in, 1) % waveSize); };
  switch (in.opcode) {
  case v_nop:
  case v_clrexcp:
    return;
  case v_readfirstlane_b32:
    return wave.write(in.dst, 1, 0, wave.source(in, 0, wave.exec() == 0 ? 0 : *wave.activeLanes()));
  case v_readlane_b32:
    return wave.write(in.dst, 1, 0, wave.source(in, 0, selectedLane()));
  case v_writelane_b32:
    return wave.write(in.dst, 1, selectedLane(), wave.source(in, 0));
  case v_movreld_b32:
  case v_movrels_b32:
  case v_movrelsd_b32:
    return moveRelative(wave, in);
  case v_mqsad_u32_u8:
    return maskedQuadSad(wave, in);
  default:
    return executeInEachLane(wave, in);
  }
}

} // namespace gcnspv::gcn::interpreter
