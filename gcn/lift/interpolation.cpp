#include "gcn/guest_operations.hpp"
#include "gcn/isa/graphics_registers.hpp"
#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

Value term(Wave& wave, AttributeTerm which) {
  const Instruction& in = wave.instruction();
  return wave.builder.emit(Op::AttributeTerm, type::F32,
                           {Literal(in.attribute), Literal(in.channel), Literal(which)});
}

Value finishInterpolation(Wave& wave) {
  const Instruction& in = wave.instruction();
  const Module& module = wave.builder.module;
  const Value begun = wave.read(in.dst, OperandType::F32);
  const Value j = wave.source(0);
  if (begun.op() == Op::InterpolateAlongI && module.literal(begun.id, 1) == in.attribute &&
      module.literal(begun.id, 2) == in.channel) {
    return wave.builder.emitFirst(
        Op::Interpolate, type::F32,
        {begun.operand(0), j, Literal(in.attribute), Literal(in.channel)});
  }
  return begun + j * term(wave, AttributeTerm::P20);
}

u32 vgprsOf(PixelInput input) {
  return input == PixelInput::PullModel ? 3 : input <= PixelInput::LinearCentroid ? 2 : 1;
}

Value pixelInput(Wave& wave, SystemValue which, Id type, u32 component = 0) {
  return wave.builder.emit(Op::LaneInput, type, {Literal(which), Literal(component)});
}

Value fragCoord(Wave& wave, u32 axis) {
  return pixelInput(wave, SystemValue::FragCoord, type::F32, axis);
}

Value barycentric(Wave& wave, BarycentricPair pair, u32 part) {
  return pixelInput(wave, SystemValue::Barycentric, type::F32, 2 * pair.index + part);
}

u32 barycControl(Wave& wave, BitField bits) {
  return wave.shader.read(wave.shader.registers.spiBarycCntl, bits);
}

Value pixelPosition(Wave& wave, u32 axis) {
  Value position = fragCoord(wave, axis);
  if (barycControl(wave, baryc_cntl::positionLocation) == baryc_cntl::positionAtSample) {
    position = position.apply(Op::GlslFloor);
    position = position + pixelInput(wave, SystemValue::SamplePosition, type::F32, axis);
  }
  return barycControl(wave, baryc_cntl::positionAtCorner) != 0 ? position - 0.5 : position;
}

/// What the rasteriser hands to a pixel shader.
Value rasterized(Wave& wave, PixelInput input, u32 part) {
  using enum PixelInput;
  switch (input) {
  case PerspectiveSample:
  case PerspectiveCenter:
  case PerspectiveCentroid:
    return barycentric(wave, {indexOf(input)}, part);
  case LinearSample:
  case LinearCenter:
  case LinearCentroid:
    return barycentric(wave, {indexOf(input) - 1}, part);
  case PullModel: { // I/W, J/W and 1/W.
    const Value overW = fragCoord(wave, 3);
    const auto center = BarycentricPair::of(false, SampleLocation::Center);
    return part == 2 ? overW : barycentric(wave, center, part) * overW;
  }
  case LineStipple:
    // No line is stippled. Drivers enable this input when they need none, as one must be.
    return wave.builder.real(0);
  case X:
  case Y:
    return pixelPosition(wave, indexOf(input) - indexOf(X));
  case Z:
    return fragCoord(wave, 2);
  case W:
    return wave.builder.real(1).apply(Op::FDiv, fragCoord(wave, 3));
  case FrontFace: {
    const Value isFront = pixelInput(wave, SystemValue::FrontFacing, type::Bool);
    return barycControl(wave, baryc_cntl::frontFaceAllBits) != 0
               ? asWord(isFront)
               : isFront.select(wave.builder.real(1), -1);
  }
  case Ancillary: {
    const Value sample = (pixelInput(wave, SystemValue::SampleId, type::U32) & 0xf) << 8;
    return sample | (pixelInput(wave, SystemValue::Layer, type::U32) & 0x7ff) << 16;
  }
  case Coverage:
    return pixelInput(wave, SystemValue::Coverage, type::U32);
  default:
    const Value x = fragCoord(wave, 0).to(Op::ConvertFToU, type::U32);
    return x | fragCoord(wave, 1).to(Op::ConvertFToU, type::U32) << 16;
  }
}

} // namespace

void liftInterpolation(Wave& wave) {
  const Instruction& in = wave.instruction();
  if (wave.shader.stage != Stage::Pixel) {
    wave.unsupported("only a pixel shader has attributes to interpolate");
  }
  if (in.opcode == Opcode::v_interp_p1_f32) {
    wave.write(in.dst, wave.builder.emitFirst(
                           Op::InterpolateAlongI, type::F32,
                           {wave.source(0), Literal(in.attribute), Literal(in.channel)}));
  } else if (in.opcode == Opcode::v_interp_p2_f32) {
    wave.write(in.dst, finishInterpolation(wave));
  } else if (in.immediate <= indexOf(AttributeTerm::P0)) {
    wave.write(in.dst, term(wave, static_cast<AttributeTerm>(in.immediate)));
  } else {
    wave.unsupported("v_interp_mov_f32 names none of P0, P10 and P20");
  }
}

/// SPI_PS_INPUT_ADDR gives each input its place, and SPI_PS_INPUT_ENA says which are filled.
void launchPixels(Wave& wave) {
  const Shader& shader = wave.shader;
  u32 vgpr = 0;
  for (u8 bit = 0; bit < pixelInputCount; ++bit) {
    if (shader.read(shader.registers.spiPsInputAddr, {bit, 1}) == 0) {
      continue;
    }
    const auto input = static_cast<PixelInput>(bit);
    for (u32 part = 0; part < vgprsOf(input); ++part, ++vgpr) {
      if (shader.read(shader.registers.spiPsInputEna, {bit, 1}) != 0 &&
          vgpr < wave.registers.vgprCount()) {
        wave.registers.setVector(vgpr, rasterized(wave, input, part));
      }
    }
  }
}

} // namespace gcnspv::gcn
