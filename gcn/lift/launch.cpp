#include "gcn/guest_operations.hpp"
#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;
using Special = RegisterFile::Special;

Value input(Wave& wave, Op op, SystemValue which, u32 component = 0) {
  return wave.builder.emit(op, type::U32, {Literal(which), Literal(component)});
}

/// SGPRs are filled from s0 up, with only what the registers enable.
class SgprFiller {
public:
  explicit SgprFiller(Wave& wave) : wave_(wave) {}

  void add(Value word) { wave_.registers.setScalar(next_++, word); }
  void skip(u32 count) { next_ += count; }

private:
  Wave& wave_;
  u32 next_ = 0;
};

void launchCompute(Wave& wave, SgprFiller& sgprs) {
  const u32 settings = wave.shader.program().rsrc2;
  for (u32 axis = 0; axis < 3; ++axis) {
    if ((rsrc2::computeGroupIdEnable.of(settings) >> axis & 1) != 0) {
      sgprs.add(input(wave, Op::WaveInput, SystemValue::WorkgroupId, axis));
    }
    if (axis <= rsrc2::computeThreadIdComponents.of(settings)) {
      wave.registers.setVector(axis, input(wave, Op::LaneInput, SystemValue::ThreadId, axis));
    }
  }
  if (rsrc2::computeGroupSizeEnable.of(settings) != 0) {
    // Bit 31 marks the first wave, the wave's number starts at bit 6, and their count at bit 0.
    const Value index = input(wave, Op::WaveInput, SystemValue::WaveInWorkgroup);
    const u32 waves = divideRoundingUp(wave.shader.registers.threadsPerWorkgroup(), waveSize);
    sgprs.add(asWord(index == 0) << 31 | index << 6 | waves);
  }
}

void launchVertices(Wave& wave, SgprFiller& sgprs) {
  const u32 settings = wave.shader.program().rsrc2;
  if (rsrc2::vertexStreamOutEnable.of(settings) != 0) {
    wave.unsupported("stream-out is not supported");
  }
  sgprs.skip(rsrc2::vertexOffChipLdsEnable.of(settings));

  const Value instance = input(wave, Op::LaneInput, SystemValue::InstanceId);
  wave.registers.setVector(0, input(wave, Op::LaneInput, SystemValue::VertexId));
  for (u32 i = 0; i < 2; ++i) {
    const u32 rate = wave.shader.registers.vgtInstanceStepRate[i];
    if (rate != 0) {
      wave.registers.setVector(1 + i, instance.apply(Op::UDiv, instance.like(rate)));
    }
  }
  wave.registers.setVector(3, instance);
}

} // namespace

void launch(Wave& wave) {
  Builder& builder = wave.builder;
  const Shader& shader = wave.shader;
  const ProgramRegisters& program = shader.program();

  const Value everyLane = builder.constant(type::U64, ~u64{0});
  wave.registers.setScalarPair(Operand::exec, shader.hasFullWaves()
                                                  ? everyLane
                                                  : builder.emit(Op::LaunchMask, type::U64, {}));
  wave.registers.setSpecial(Special::ValidPixels, everyLane);
  wave.registers.setSpecial(Special::Scc, builder.boolean(false));
  wave.registers.setSpecial(Special::BranchStackPointer, builder.word(0));
  wave.registers.setSpecial(Special::JoinTarget, builder.word(0));
  wave.registers.setSpecial(Special::ClockReads, builder.word(0));
  wave.registers.setSpecial(Special::VectorSkip, builder.boolean(false));
  wave.registers.setSpecial(Special::Mode, builder.word(modeAtLaunch(wave.shader)));

  SgprFiller sgprs(wave);
  const u32 userSgprs = rsrc2::userSgprs.of(program.rsrc2);
  if (userSgprs > userDataCount) {
    fail(ErrorCode::BadInput, "PGM_RSRC2 asks for {} user SGPRs, but there are only {}", userSgprs,
         userDataCount);
  }
  for (u32 i = 0; i < userSgprs; ++i) {
    sgprs.add(builder.emit(Op::UserData, type::U32, {Literal(i)}));
  }
  switch (shader.stage) {
  case Stage::Compute:
    launchCompute(wave, sgprs);
    break;
  case Stage::Vertex:
    launchVertices(wave, sgprs);
    break;
  case Stage::Pixel:
    // The primitive mask, which only steers v_interp through M0, and the wave count.
    sgprs.skip(1 + rsrc2::pixelWaveCountEnable.of(program.rsrc2));
    launchPixels(wave);
    break;
  }
  if (rsrc2::scratchEnable.of(program.rsrc2) != 0) {
    sgprs.add(input(wave, Op::WaveInput, SystemValue::ScratchOffset));
  }
}

void fetchVertexAttributes(Wave& wave) {
  u32 location = 0;
  for (const VertexInput& attribute : wave.shader.vertexInputs) {
    for (u32 component = 0; component < std::min<u32>(attribute.components, 4); ++component) {
      wave.registers.setVector(attribute.firstVgpr + component,
                               wave.builder.emit(Op::VertexAttribute, type::F32,
                                                 {Literal(location), Literal(component)}));
    }
    ++location;
  }
}

} // namespace gcnspv::gcn
