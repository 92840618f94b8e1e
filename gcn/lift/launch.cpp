#include "gcn/guest_operations.hpp"
#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;
using Special = RegisterFile::Special;

Value launchInput(Wave& wave, Op op, SystemValue which, u32 component = 0) {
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

Value ringOffset(Wave& wave, Ring ring) {
  return launchInput(wave, Op::WaveInput, SystemValue::RingOffset, indexOf(ring));
}

Value laneInput(Wave& wave, SystemValue which, u32 component = 0) {
  return launchInput(wave, Op::LaneInput, which, component);
}

void addStreamOutSgprs(Wave& wave, SgprFiller& sgprs) {
  const Shader& shader = wave.shader;
  const u32 stream = shader.copiedStream.value_or(0);
  sgprs.add(wave.builder.word(stream_out::vertexCount.holding(u32{shader.streamsOut(stream)}) |
                              stream_out::stream.holding(stream)));
  sgprs.add(ringOffset(wave, Ring::AnyStreamOut));
  if (shader.read(shader.registers.vgtStrmoutConfig, stream_out::rasterizedStream) != 0) {
    fail(ErrorCode::Unsupported, "VGT_STRMOUT_CONFIG rasterises a stream other than the first");
  }
}

/// Of the hardware's stage that a vertex or domain shader runs in.
void addSgprsOfSlot(Wave& wave, SgprFiller& sgprs) {
  const Shader& shader = wave.shader;
  if (shader.slot() == ProgramSlot::Ls) {
    return;
  }
  const bool isOffChip = shader.readRsrc2(rsrc2::offChipEnable) != 0;
  const auto addFlags = [&] {
    sgprs.add(launchInput(wave, Op::WaveInput, SystemValue::OffChipFlags));
  };
  if (shader.slot() == ProgramSlot::Es) {
    if (isOffChip) {
      sgprs.add(ringOffset(wave, Ring::OffChip));
      addFlags();
    }
    sgprs.add(ringOffset(wave, Ring::EsGs));
    return;
  }
  if (shader.hasStreamOutSgprs()) {
    addStreamOutSgprs(wave, sgprs);
  } else if (isOffChip) {
    addFlags();
  }
  for (u32 left = shader.readRsrc2(rsrc2::vertexStreamOutOffsets); left != 0; left &= left - 1) {
    sgprs.add(ringOffset(wave, static_cast<Ring>(std::countr_zero(left))));
  }
  if (isOffChip) {
    sgprs.add(ringOffset(wave, Ring::OffChip));
  }
}

Value registerWord(Wave& wave, const u32& word) {
  return wave.builder.emitFirst(Op::RegisterWord, type::U32,
                                {Literal(wave.shader.registers.indexOf(word))});
}

/// The command processor writes `count` user SGPRs, if the field of indirect_sgprs names any.
void overwriteUserSgprs(Wave& wave, BitField field, SystemValue which, u32 count = 1) {
  const Shader& shader = wave.shader;
  const u32 index = shader.read(shader.registers.indirectSgprs, field);
  if (index == 0) {
    return;
  }
  const u32 first = index - shader.registers.indexOf(shader.program().userData[0]);
  if (first >= userDataCount) {
    fail(ErrorCode::Unsupported,
         "the indirect work names user data of another stage than its first");
  }
  for (u32 i = 0; i < count && first + i < shader.readRsrc2(rsrc2::userSgprs); ++i) {
    wave.registers.setScalar(first + i, launchInput(wave, Op::WaveInput, which, i));
  }
}

/// Vulkan adds a draw's bases to its numbers. The hardware leaves that to the shader.
void launchIndirectVertices(Wave& wave, u32 firstStepped) {
  const Registers& registers = wave.shader.registers;
  overwriteUserSgprs(wave, indirect_sgprs::baseVertex, SystemValue::BaseVertex);
  overwriteUserSgprs(wave, indirect_sgprs::baseInstance, SystemValue::BaseInstance);
  overwriteUserSgprs(wave, indirect_sgprs::drawIndex, SystemValue::DrawIndex);
  const auto fromZero = [&](SystemValue number, SystemValue base) {
    const Value whole = laneInput(wave, number);
    return whole - launchInput(wave, Op::WaveInput, base);
  };
  const Value vertex = fromZero(SystemValue::VertexId, SystemValue::BaseVertex);
  wave.registers.setVector(0, vertex + registerWord(wave, registers.vgtIndxOffset));
  const Value instance = fromZero(SystemValue::InstanceId, SystemValue::BaseInstance);
  for (u32 vgpr = firstStepped; vgpr < 3; ++vgpr) {
    const Value rate = registerWord(wave, registers.vgtInstanceStepRate[vgpr - firstStepped]);
    wave.registers.setVector(vgpr,
                             instance.apply(Op::UDiv, (rate == 0).select(rate.like(-1), rate)));
  }
  wave.registers.setVector(3, instance);
}

// Each of these sets the VGPRs, and the SGPRs that follow the user data. A thread is launched as
// the first vertex, patch or primitive of its wave, whose place in each ring is the start.

void launchVertices(Wave& wave, SgprFiller& sgprs) {
  const Shader& shader = wave.shader;
  RegisterFile& registers = wave.registers;
  addSgprsOfSlot(wave, sgprs);
  if (const auto stream = shader.copiedStream) {
    const u32 start = shader.wordsBeforeStream(*stream) * (shader.hasRingsOnChip() ? 1 : waveSize);
    registers.setVector(
        0,
        laneInput(wave, SystemValue::EmittedVertex) * shader.wordsBetweenEmitted(*stream) + start);
    return;
  }
  registers.setVector(0, laneInput(wave, SystemValue::VertexId));
  if (shader.slot() == ProgramSlot::Ls) {
    registers.setVector(1, laneInput(wave, SystemValue::ControlPoint));
    registers.setVector(2, laneInput(wave, SystemValue::SteppedInstance, 0));
  } else {
    registers.setVector(1, laneInput(wave, SystemValue::SteppedInstance, 0));
    registers.setVector(2, laneInput(wave, SystemValue::SteppedInstance, 1));
  }
  registers.setVector(3, laneInput(wave, SystemValue::InstanceId));
  if (shader.read(shader.registers.lookupMode, lookup_mode::indirect) != 0) {
    launchIndirectVertices(wave, shader.slot() == ProgramSlot::Ls ? 2 : 1);
  }
  if (shader.verticesHavePrimitiveId()) {
    registers.setVector(2, laneInput(wave, SystemValue::PrimitiveId));
  }
}

void launchHull(Wave& wave, SgprFiller& sgprs) {
  if (wave.shader.readRsrc2(rsrc2::hullGroupSizeEnable) != 0) {
    fail(ErrorCode::Unsupported,
         "no public source says where TG_SIZE_EN puts a hull shader's SGPR");
  }
  if (wave.shader.readRsrc2(rsrc2::offChipEnable) != 0) {
    sgprs.add(ringOffset(wave, Ring::OffChip));
  }
  sgprs.add(ringOffset(wave, Ring::Factors));
  wave.registers.setVector(0, laneInput(wave, SystemValue::PrimitiveId));
  // The low byte is the patch's place in the wave.
  wave.registers.setVector(1, laneInput(wave, SystemValue::InvocationId) << 8);
}

void launchDomain(Wave& wave, SgprFiller& sgprs) {
  addSgprsOfSlot(wave, sgprs);
  for (u32 axis = 0; axis < 2; ++axis) {
    wave.registers.setVector(
        axis, wave.builder.emit(Op::LaneInput, type::F32,
                                {Literal(SystemValue::DomainLocation), Literal(axis)}));
  }
  wave.registers.setVector(2, wave.builder.word(0));
  wave.registers.setVector(3, laneInput(wave, SystemValue::PrimitiveId));
}

void launchGeometry(Wave& wave, SgprFiller& sgprs) {
  const Shader& shader = wave.shader;
  sgprs.add(ringOffset(wave, Ring::GsVs));
  sgprs.add(wave.builder.word(0)); // The wave's number, for M0 at s_sendmsg.
  const u32 stride = shader.hasRingsOnChip()
                         ? shader.read(shader.registers.vgtEsgsRingItemsize, gs::ringWords)
                         : 1;
  constexpr u32 mostInputVertices = 6;
  for (u32 vertex = 0; vertex < mostInputVertices; ++vertex) {
    wave.registers.setVector(vertex < 2 ? vertex : vertex + 1,
                             laneInput(wave, SystemValue::InputVertex, vertex) * stride);
  }
  wave.registers.setVector(2, laneInput(wave, SystemValue::PrimitiveId));
  wave.registers.setVector(7, laneInput(wave, SystemValue::InvocationId));
}

void launchCompute(Wave& wave, SgprFiller& sgprs) {
  const Shader& shader = wave.shader;
  overwriteUserSgprs(wave, indirect_sgprs::workgroupCounts, SystemValue::WorkgroupCount, 3);
  for (u32 axis = 0; axis < 3; ++axis) {
    if ((shader.readRsrc2(rsrc2::computeGroupIdEnable) >> axis & 1) != 0) {
      sgprs.add(launchInput(wave, Op::WaveInput, SystemValue::WorkgroupId, axis));
    }
    if (axis <= shader.readRsrc2(rsrc2::computeThreadIdComponents)) {
      wave.registers.setVector(axis, laneInput(wave, SystemValue::ThreadId, axis));
    }
  }
  if (shader.readRsrc2(rsrc2::computeGroupSizeEnable) != 0) {
    // Bit 31 marks the first wave, the wave's number starts at bit 6, and their count at bit 0.
    const Value index = launchInput(wave, Op::WaveInput, SystemValue::WaveInWorkgroup);
    const u32 waves = divideRoundingUp(shader.threadsPerWorkgroup(), waveSize);
    sgprs.add(asWord(index == 0) << 31 | index << 6 | waves);
  }
}

} // namespace

void launch(Wave& wave) {
  Builder& builder = wave.builder;
  const Shader& shader = wave.shader;

  const Value everyLane = builder.constant(type::U64, ~u64{0});
  wave.registers.setScalarPair(Operand::exec, shader.hasFullWaves() || shader.copiedStream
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
  const u32 userSgprs = shader.readRsrc2(rsrc2::userSgprs);
  if (userSgprs > userDataCount) {
    fail(ErrorCode::BadInput, "PGM_RSRC2 asks for {} user SGPRs, but there are only {}", userSgprs,
         userDataCount);
  }
  for (u32 i = 0; i < userSgprs; ++i) {
    // A copy shader becomes part of the geometry shader, whose user data is another.
    sgprs.add(shader.copiedStream ? registerWord(wave, shader.program().userData[i])
                                  : builder.emitFirst(Op::UserData, type::U32, {Literal(i)}));
  }
  switch (shader.stage) {
  case Stage::Compute:
    launchCompute(wave, sgprs);
    break;
  case Stage::Vertex:
    launchVertices(wave, sgprs);
    break;
  case Stage::Hull:
    launchHull(wave, sgprs);
    break;
  case Stage::Domain:
    launchDomain(wave, sgprs);
    break;
  case Stage::Geometry:
    launchGeometry(wave, sgprs);
    break;
  case Stage::Pixel:
    // The primitive mask, which only steers v_interp through M0, and the wave count.
    sgprs.skip(1 + shader.readRsrc2(rsrc2::pixelWaveCountEnable));
    launchPixels(wave);
    break;
  }
  if (shader.readRsrc2(rsrc2::scratchEnable) != 0) {
    sgprs.add(launchInput(wave, Op::WaveInput, SystemValue::ScratchOffset));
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
