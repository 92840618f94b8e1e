#include "transform/lower/image/texture_lookup.hpp"

#include <limits>

namespace gcnspv::lower {

using namespace ir;
using namespace gcn;

LevelOfDetail::LevelOfDetail(Texture& texture, Lookup& lookup)
    : texture_(texture), lookup_(lookup) {
  const auto setting = [&](DescriptorField field, bool isSigned) {
    const Value bits = texture.pass.planValue(texture.samplerField(field));
    const Value number = isSigned ? bits.signedBits(0, field.bits.width) : bits;
    return number.to(Op::ConvertSToF, type::F32) * (1.0 / 256);
  };
  unclamped = unbiased();
  unclamped = unclamped + setting(SamplerDescriptor::lodBias, true);
  if (lookup.bias.exists()) {
    unclamped = unclamped + lookup.bias;
  }
  clamped = lookup.clamp.exists() ? unclamped.apply(Op::GlslFMax, lookup.clamp) : unclamped;
  clamped = clamped.apply(Op::GlslFMin, setting(SamplerDescriptor::maxLod, false));
  clamped = clamped.apply(Op::GlslFMax, setting(SamplerDescriptor::minLod, false));
}

Value LevelOfDetail::unbiased() {
  if (lookup_.level == LevelSource::Explicit) {
    return lookup_.lod;
  }
  const Value mostTaps = lookup_.sampler.mostTaps();
  if (mostTaps.constant() != 1 || texture_.isCube() || texture_.isInMemory) {
    lookup_.takeGradients();
  }
  return lookup_.level == LevelSource::Gradients
             ? ofGradients(mostTaps)
             : lookup_.queryLevel(SamplerBinding::Use::OneLevel).component(1);
}

Value LevelOfDetail::ofGradients(Value mostTaps) {
  Builder& builder = texture_.builder;
  std::array<Value, 2> squares;
  std::ranges::transform(lookup_.gradients, squares.begin(), [&](const Axes& gradient) {
    Value sum = builder.real(std::numeric_limits<float>::min());
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      const Value texels = gradient[axis] * lookup_.extent(axis, builder.real(0));
      sum = sum + texels * texels;
    }
    return sum;
  });
  const Value longer = squares[0].apply(Op::GlslFMax, squares[1]);
  const Value level = longer.apply(Op::GlslLog2) * 0.5;
  if (mostTaps.constant() == 1) {
    return level;
  }
  for (u32 axis = 0; axis < texture_.axes(); ++axis) {
    longerGradient_[axis] =
        (squares[0] > squares[1]).select(lookup_.gradients[0][axis], lookup_.gradients[1][axis]);
  }
  // Nothing is gained by taps less than a texel apart.
  const Value shorter =
      squares[0].apply(Op::GlslFMin, squares[1]).apply(Op::GlslFMax, longer.like(1));
  const Value ratio =
      longer.apply(Op::FDiv, shorter)
          .apply(Op::GlslSqrt)
          .apply(Op::GlslNClamp, longer.like(1), mostTaps.to(Op::ConvertUToF, type::F32));
  taps = ratio.apply(Op::GlslCeil);
  return level - ratio.apply(Op::GlslLog2);
}

Value LevelOfDetail::withinChain() const {
  Value level = clamped;
  if (lookup_.readsEachTexel()) {
    // The view would move a read to a later level by itself, but not to that level's texels.
    ResourceTracer& tracer = texture_.pass.tracer;
    const Texture::Node first = tracer.apply(
        Op::ShiftLeftLogical, 32, texture_.field(TextureDescriptor::baseLevel), tracer.constant(8));
    const Value least = texture_.pass.planValue(
        tracer.apply(Op::ISub, 32, texture_.field(TextureDescriptor::minLod), first));
    level = level.apply(Op::GlslFMax, least.to(Op::ConvertSToF, type::F32) * (1.0 / 256));
  }
  return level.apply(Op::GlslFMin, lookup_.levelCount() - 1);
}

Value LevelOfDetail::nearestLevel() const {
  return lookup_.sampler.hasLevels().selectLazily(
      [&] { return (withinChain() - 0.5).apply(Op::GlslCeil); }, [&] { return clamped.like(0); });
}

Axes LevelOfDetail::positionOfTap(Value number) const {
  const Value along = number.apply(Op::FDiv, taps + 1) - 0.5;
  Axes position;
  for (u32 axis = 0; axis < texture_.axes(); ++axis) {
    position[axis] = lookup_.position[axis] + longerGradient_[axis] * along;
  }
  return position;
}

} // namespace gcnspv::lower
