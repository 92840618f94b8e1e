
#include "gcn/guest_operations.hpp"
#include "gcn/lift/families.hpp"

namespace gcnspv::gcn {
namespace {

using namespace ir;

u32 codeOf(Opcode opcode) {
  return infoOf(opcode).code;
}

/// Sample and gather opcodes spell their variants in their low five bits.
void describeSampling(TextureControl& control, u32 code) {
  using enum LevelSource;
  if (code >= codeOf(Opcode::image_sample_cd)) {
    control.level = Gradients;
    control.hasClamp = (code & 1) != 0;
    control.compares = (code & 2) != 0;
    control.hasOffsets = (code & 4) != 0;
    return;
  }
  constexpr LevelSource levels[] = {Derivatives, Derivatives, Gradients,   Gradients,
                                    Explicit,    Derivatives, Derivatives, Zero};
  const u32 variant = code & 7;
  control.level = levels[variant];
  control.hasClamp = variant == 1 || variant == 3 || variant == 6;
  control.hasBias = variant == 5 || variant == 6;
  control.compares = (code & 8) != 0;
  control.hasOffsets = (code & 16) != 0;
}

void describeTransfer(TextureControl& control, const Instruction& in) {
  using enum Opcode;
  const auto isAny = [&](auto... opcodes) { return ((in.opcode == opcodes) || ...); };
  control.action = in.info().has(trait::Store) ? TextureAction::Store : TextureAction::Load;
  control.signExtends = isAny(image_load_pck_sgn, image_load_mip_pck_sgn) ? 1 : 0;
  control.packed = !isAny(image_load, image_load_mip, image_store, image_store_mip);
  if (isAny(image_load_mip, image_load_mip_pck, image_load_mip_pck_sgn, image_store_mip,
            image_store_mip_pck)) {
    control.level = LevelSource::Explicit;
  }
}

} // namespace

TextureControl textureControlOf(const Instruction& in) {
  const OpcodeInfo& info = in.info();
  TextureControl control{};
  control.channels = in.channelMask == 0 ? 1 : in.channelMask;
  control.hasSlice = in.da;
  control.unnormalized = in.unorm;
  if (info.has(trait::Atomic)) {
    control.action = TextureAction::Atomic;
    control.atomic = static_cast<u8>(info.code - codeOf(Opcode::image_atomic_swap));
  } else if (in.opcode == Opcode::image_get_resinfo) {
    control.action = TextureAction::QuerySize;
  } else if (in.opcode == Opcode::image_get_lod) {
    control.action = TextureAction::QueryLevel;
    control.level = LevelSource::Derivatives;
  } else if (info.code < codeOf(Opcode::image_sample)) {
    describeTransfer(control, in);
  } else {
    control.action = info.has(trait::Gather) ? TextureAction::Gather : TextureAction::Sample;
    describeSampling(control, info.code);
  }
  return control;
}

namespace {

/// With three gradients and four coordinates, which no T# exceeds.
u32 longestAddress(TextureControl control) {
  if (control.action == TextureAction::QuerySize) {
    return 1;
  }
  const bool endsWithLevel = control.hasClamp || control.level == LevelSource::Explicit;
  const u32 coordinates = control.hasSlice && !control.hasSampler() ? 4 : 3;
  return control.leadingWords() + (control.level == LevelSource::Gradients ? 6 : 0) + coordinates +
         u32{endsWithLevel};
}

void addAddress(Wave& wave, TextureControl control, bool acrossLanes, OperandList& operands) {
  for (u32 i = 0; i < longestAddress(control); ++i) {
    const Operand vgpr = wave.instruction().src[0] + i;
    const bool isFloat = control.hasSampler() && (i != 0 || !control.hasOffsets);
    const OperandType type = isFloat ? OperandType::F32 : OperandType::B32;
    if (vgpr.vgpr() >= wave.registers.vgprCount()) {
      operands.add(wave.builder.constant(typeOf(type), 0));
    } else {
      operands.add(acrossLanes ? wave.readAllLanes(vgpr, typeOf(type)) : wave.read(vgpr, type));
    }
  }
}

/// Vulkan has derivatives only for pixels. The hardware takes any four lanes for a quad.
void addCoordinatesOfQuad(Wave& wave, TextureControl control, OperandList& operands) {
  constexpr u32 forAllFour = 0b01010101;
  const Operand first = wave.instruction().src[0] + control.leadingWords();
  for (u32 lane = 0; lane < 3; ++lane) {
    for (u32 axis = 0; axis < 3; ++axis) {
      const Operand vgpr = first + axis;
      operands.add(vgpr.vgpr() >= wave.registers.vgprCount()
                       ? wave.builder.word(0)
                       : wave.builder.emit(Op::Swizzle, type::U32,
                                           {wave.readAllLanes(vgpr, type::U32),
                                            Literal(quadSwizzle | lane * forAllFour)}));
    }
  }
}

void addResources(Wave& wave, TextureControl control, OperandList& operands) {
  const Instruction& in = wave.instruction();
  const Value texture = wave.descriptor(in.src[1], in.r128 ? 4 : 8);
  operands.add(Literal(std::bit_cast<u32>(control)));
  operands.add(texture);
  operands.add(control.hasSampler() ? wave.descriptor(in.src[2], 4) : texture);
}

void liftRead(Wave& wave, TextureControl control) {
  const bool acrossLanes =
      control.level == LevelSource::Derivatives && wave.shader.stage == Stage::Pixel;
  OperandList operands;
  addResources(wave, control, operands);
  addAddress(wave, control, acrossLanes, operands);
  if (control.level == LevelSource::Derivatives && wave.shader.stage == Stage::Compute) {
    addCoordinatesOfQuad(wave, control, operands);
  }
  const Value texel = wave.builder.emit(acrossLanes ? Op::TextureSample : Op::TextureRead,
                                        wave.builder.module.vectorType(type::F32, 4), operands);
  const u32 returned = control.action == TextureAction::Gather ? 0xf : control.channels;
  const Instruction& in = wave.instruction();
  Operand next = in.dst;
  for (u32 channel = 0; channel < 4; ++channel) {
    if ((returned >> channel & 1) != 0) {
      wave.write(std::exchange(next, next + 1), texel.component(channel));
    }
  }
  if (in.tfe || in.lwe) {
    // Every page and level is resident.
    wave.write(next, wave.builder.word(0));
  }
}

void liftWrite(Wave& wave, TextureControl control) {
  const Instruction& in = wave.instruction();
  OperandList operands{wave.guard()};
  addResources(wave, control, operands);
  for (u32 channel = 0, next = 0; channel < 4; ++channel) {
    const bool isGiven = (control.channels >> channel & 1) != 0;
    operands.add(isGiven ? wave.word(in.dst + next++) : wave.builder.word(0));
  }
  addAddress(wave, control, false, operands);
  const Value old =
      wave.builder.emit(Op::TextureWrite, control.isWideAtomic() ? type::U64 : type::U32, operands);
  if (control.action == TextureAction::Atomic && in.glc) {
    wave.write(in.dst, old);
  }
}

} // namespace

void liftImage(Wave& wave) {
  const Instruction& in = wave.instruction();
  if (in.info().has(trait::Store | trait::Atomic)) {
    liftWrite(wave, textureControlOf(in));
  } else {
    liftRead(wave, textureControlOf(in));
  }
}

} // namespace gcnspv::gcn
