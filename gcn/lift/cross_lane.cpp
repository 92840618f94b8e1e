#include "gcn/lift/bit_operations.hpp"
#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

void readLane(Wave& wave) {
  const Instruction& in = wave.instruction();
  const Value lane = wave.source(1) & (waveSize - 1);
  if (lane.constant() && in.src[0].isVgpr()) {
    wave.write(in.dst, wave.registers.lane(in.src[0].vgpr(), static_cast<u32>(*lane.constant())));
  } else {
    wave.noteReadOf(LaneExtent::Wave);
    wave.write(in.dst, wave.readAllLanes(in.src[0], type::U32).apply(Op::ReadLane, lane));
  }
}

/// An empty EXEC reads lane 0, which may be off.
bool firstLaneRuns(Wave& wave) {
  const Module& module = wave.builder.module;
  if (exactExtent(module, wave.exec().id)) {
    return true;
  }
  // Lane 0 holds a thread or a helper, and so took part in a write by all of those.
  const Value held = wave.readAllLanes(wave.instruction().src[0], type::U32);
  if (held.op() != Op::Select || held.operand(0).op() != Op::LaneBit) {
    return false;
  }
  const auto written = exactExtent(module, held.operand(0).operand(0).id);
  return written && (written == LaneExtent::Quads || wave.shader.stage != Stage::Pixel);
}

/// A hull shader's lane is read only while it is active. Linking checks that the mask has one,
/// unless the value is a constant, which folds.
Value firstLaneOfHull(Wave& wave) {
  const Operand source = wave.instruction().src[0];
  const Value own = wave.word(source);
  if (exactExtent(wave.builder.module, wave.exec().id)) {
    return own.apply(Op::ReadFirstLane, wave.builder.emit(Op::LaunchMask, type::U64, {}));
  }
  const Value value = own.constant() ? wave.readAllLanes(source, type::U32) : own;
  return value.apply(Op::ReadFirstLane, wave.exec());
}

void readFirstLane(Wave& wave) {
  const Instruction& in = wave.instruction();
  if (wave.shader.stage == Stage::Hull) {
    return wave.write(in.dst, firstLaneOfHull(wave));
  }
  const bool readsRunningLane = firstLaneRuns(wave);
  if (!readsRunningLane && wave.shader.stage == Stage::Pixel &&
      wave.unguardedWrites.quadsHaveRun()) {
    wave.noteReadOf(LaneExtent::Quads);
  }
  const Value value =
      readsRunningLane ? wave.word(in.src[0]) : wave.readAllLanes(in.src[0], type::U32);
  wave.write(in.dst, value.apply(Op::ReadFirstLane, wave.exec()));
}

void writeLane(Wave& wave) {
  const u32 vgpr = wave.instruction().dst.vgpr();
  const Value lane = wave.source(1) & (waveSize - 1);
  const Value word = wave.source(0);
  const auto unchanged = [&] {
    return wave.registers.vector(vgpr, type::U32).as(type::U32).apply(Op::ReadLane, lane);
  };
  const Value skipped = wave.registers.special(RegisterFile::Special::VectorSkip);
  wave.registers.setLane(vgpr, lane, skipped.selectLazily(unchanged, [&] { return word; }));
}

void countLowerLanes(Wave& wave, bool upperHalf) {
  const Value laneId = wave.builder.inEntryBlock([&] { return wave.laneId(); });
  const Value mask = wave.source(0);
  const Value addend = wave.source(1);
  if (mask.constant() == ~0U) {
    // Both halves in turn are how a shader asks for the lane's number.
    const Value inLower = laneId.apply(Op::GlslUMin, laneId.like(32));
    const Value inUpper = laneId - inLower;
    const bool completes = addend.is(upperHalf ? inLower : inUpper);
    wave.write(wave.instruction().dst,
               completes ? laneId : (upperHalf ? inUpper : inLower) + addend);
    return;
  }
  const Value lanes = wave.builder.inEntryBlock([&] {
    const Value below = (laneId.like(1) << (laneId & 31)) - 1;
    const Value inUpperHalf = laneId >= 32;
    return upperHalf ? inUpperHalf.select(below, 0) : inUpperHalf.select(-1, below);
  });
  wave.write(wave.instruction().dst, countBits(mask & lanes) + addend);
}

void swizzle(Wave& wave) {
  const Instruction& in = wave.instruction();
  const Value guard = wave.guard();
  const Value value = wave.readAllLanes(in.src[0], type::U32);
  // A lane that is switched off gives zero.
  const Value offered = guard.select(value, 0);
  wave.write(in.dst, wave.builder.emit(Op::Swizzle, type::U32, {offered, Literal(in.offset)}));
}

} // namespace

bool liftCrossLane(Wave& wave) {
  switch (wave.instruction().opcode) {
  case Opcode::v_readlane_b32:
    readLane(wave);
    return true;
  case Opcode::v_readfirstlane_b32:
    readFirstLane(wave);
    return true;
  case Opcode::v_writelane_b32:
    writeLane(wave);
    return true;
  case Opcode::v_mbcnt_lo_u32_b32:
  case Opcode::v_mbcnt_hi_u32_b32:
    countLowerLanes(wave, wave.instruction().opcode == Opcode::v_mbcnt_hi_u32_b32);
    return true;
  case Opcode::ds_swizzle_b32:
    swizzle(wave);
    return true;
  default:
    return false;
  }
}

} // namespace gcnspv::gcn
