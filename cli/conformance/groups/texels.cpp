// Samplers and formats whose work is shared between the device and the shader in a way that depends
// on the device.
#include "cli/conformance/groups/drawing.hpp"

#include <cmath>

namespace gcnspv::conformance {
namespace {

using namespace gcn;
using enum Opcode;

constexpr u64 borderTableAddress = 0x5'0000'0000;
constexpr Operand place = vgpr(8);

/// One pixel, and a texture of one row.
struct TexelScene {
  TexelScene(std::string_view name, DataFormat data, NumberFormat number, u32 width, Bytes bytes)
      : drawing("texel/" + std::string(name), 1),
        texture(textureShapes[0].describe(width, 1, 1, data, number)), texels(std::move(bytes)) {
    sampler.set(SamplerDescriptor::magFilter, xy_filter::linear);
  }

  void add(Suite& suite, const Code& code, std::array<float, 4> color) {
    drawing.addUserData(texture.words);
    drawing.addUserData(sampler.words);
    drawing.load(Code().add(v_mov_b32, place + 1, 0).add(code).add(exportResults()));
    drawing.subject.memory.map(textureAddress, texels);
    drawing.subject.expect[0].bytes = bytesOf(color);
    drawing.subject.expect[0].abs = 0.005;
    suite.scenes.push_back(std::move(drawing));
  }

  void addSampleAt(Suite& suite, float x, std::array<float, 4> color) {
    add(suite,
        Code()
            .add(v_mov_b32, place, real(x))
            .add(makeImage(image_sample_lz, pixelResults, place, 0xf)),
        color);
  }

  Drawing drawing;
  TextureDescriptor texture;
  SamplerDescriptor sampler;
  Bytes texels;
};

float decodedSrgb(double byte) {
  return static_cast<float>(std::pow((byte / 255 + 0.055) / 1.055, 2.4));
}

void addBorders(Suite& suite) {
  using enum ClampMode;
  // How much of the border shows three texels to the left of the only one.
  for (const auto& [mode, share] : {std::pair(HalfBorder, 0.5F),
                                    {MirrorOnceHalfBorder, 0.5F},
                                    {Border, 1.0F},
                                    {MirrorOnceBorder, 1.0F}}) {
    TexelScene scene("border_from_table", DataFormat::F8_8_8_8, NumberFormat::Unorm, 1, Bytes(4));
    scene.sampler.set(SamplerDescriptor::clampX, indexOf(mode));
    scene.sampler.set(SamplerDescriptor::borderColorType, indexOf(BorderColor::FromTable));
    scene.drawing.registers().taBcBaseAddr = borderTableAddress >> 8;
    scene.drawing.subject.memory.map(borderTableAddress,
                                     bytesOf(std::array{0.2F, 0.4F, 0.8F, 1.0F}));
    scene.addSampleAt(suite, -3, {0.2F * share, 0.4F * share, 0.8F * share, share});
  }
}

void addOddTexelFormats(Suite& suite) {
  for (const u32 forces : {0, 1}) {
    TexelScene scene("narrow_srgb", DataFormat::F8_8,
                     forces != 0 ? NumberFormat::Unorm : NumberFormat::Srgb, 2, {30, 255, 220, 0});
    scene.sampler.set(SamplerDescriptor::forceDegamma, forces);
    scene.addSampleAt(suite, 0.5F, {(decodedSrgb(30) + decodedSrgb(220)) / 2, 0.5F, 0, 1});
  }
  TexelScene("lone_component", DataFormat::F8, NumberFormat::Unorm, 1, {51})
      .addSampleAt(suite, 0.5F, {0.2F, 0, 0, 0.2F});
  TexelScene("biased_blocks", DataFormat::Bc4, NumberFormat::BiasedScaled, 4,
             {0, 0, 0, 0, 0, 0, 0, 0})
      .addSampleAt(suite, 0.5F, {-128, 0, 0, 1});
}

/// The pixel stores a colour and loads it back.
void addStore(Suite& suite, std::string_view name, DataFormat data, NumberFormat number,
              std::array<float, 4> color, const Bytes& stored) {
  TexelScene scene(name, data, number, 1, Bytes(stored.size()));
  scene.drawing.subject.expect.push_back({textureAddress, stored});
  Code code = Code().add(v_mov_b32, place, 0);
  for (u32 channel = 0; channel < color.size(); ++channel) {
    code.add(v_mov_b32, place + 2 + channel, real(color[channel]));
  }
  code.add(makeImage(image_store, place + 2, place, 0xf));
  scene.add(suite, code.add(makeImage(image_load, pixelResults, place, 0xf)), color);
}

void addWideAtomic(Suite& suite) {
  TexelScene scene("atomic_of_64_bits", DataFormat::F32_32, NumberFormat::Float, 1,
                   bytesOf(std::array{-2.0F, 1.0F}));
  scene.drawing.subject.expect.push_back({textureAddress, bytesOf(std::array{0U, 0x3f800001U})});
  Instruction atomic = makeImage(image_atomic_add, pixelResults, place, 0b11);
  atomic.glc = true;
  // The bits of 2 and of -2 add up to a carry.
  Code code = Code().add(v_mov_b32, place, 0).add(v_mov_b32, pixelResults, real(2));
  for (u32 channel = 1; channel < 4; ++channel) {
    code.add(v_mov_b32, pixelResults + channel, 0);
  }
  scene.add(suite, code.add(atomic), {-2, 1, 0, 0});
}

} // namespace

void addTexels(Suite& suite) {
  addBorders(suite);
  addOddTexelFormats(suite);
  addStore(suite, "srgb_store", DataFormat::F8_8_8_8, NumberFormat::Srgb,
           {decodedSrgb(40), decodedSrgb(130), decodedSrgb(250), 0.2F}, {40, 130, 250, 51});
  addStore(suite, "packed_store", DataFormat::F5_6_5, NumberFormat::Unorm,
           {3.0F / 31, 1.0F / 63, 1, 1}, {0x23, 0xf8});
  addStore(suite, "packed_store", DataFormat::F5_9_9_9, NumberFormat::Float, {1, 0.5F, 0, 1},
           {0, 1, 1, 0x80});
  addWideAtomic(suite);
}

} // namespace gcnspv::conformance
