#include "transform/lower/texture_lookup.hpp"

#include <limits>

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Sampler = SamplerDescriptor;
using Use = SamplerBinding::Use;

/// Where Vulkan has one instruction for a lookup, this emits it. It has none for offsets that the
/// shader computes, for a gather from any level but the first, or without shaderResourceMinLod for
/// a clamp: those choose the level themselves, and then read it through a sampler that obeys.
class Sampling {
public:
  explicit Sampling(Texture& texture)
      : texture_(texture), context_(texture.context), builder_(texture.builder),
        control_(texture.control), lookup_(texture) {}

  Value run() {
    if (texture_.kind == TexelKind::Fmask) {
      context_.unsupported("an FMASK can be loaded, but not sampled");
    }
    if (texture_.isMultisampled()) {
      return firstSample();
    }
    if (control_.action == TextureAction::QueryLevel) {
      lookup_.preferCubeView();
      const Value levels = lookup_.queryLevel(Use::AsDescribed);
      const Value zero = builder_.real(0);
      return builder_.vector({levels.component(0), levels.component(1), zero, zero});
    }
    return control_.action == TextureAction::Gather ? gather() : sample();
  }

private:
  const DeviceProfile& device() const { return context_.options.device; }

  Value sample() {
    const bool canClamp = control_.hasClamp && device().minLod &&
                          lookup_.level != LevelSource::Explicit &&
                          (!device().avoidVaryingMinLod || lookup_.clamp.constant());
    if (lookup_.hasUnusualOffsets() || (control_.hasClamp && !canClamp) ||
        lookup_.needsEachTexel()) {
      return sampleChosenLevels();
    }
    lookup_.preferCubeView();
    ImageOperands operands;
    if (lookup_.level == LevelSource::Derivatives) {
      operands.add(SpvImageOperandsBiasMask, lookup_.bias);
    } else if (lookup_.level == LevelSource::Explicit) {
      operands.add(SpvImageOperandsLodMask, lookup_.lod);
    } else {
      operands.add(SpvImageOperandsGradMask, lookup_.vectorOf(lookup_.gradients[0]));
      operands.add(SpvImageOperandsGradMask, lookup_.vectorOf(lookup_.gradients[1]));
    }
    operands.add(SpvImageOperandsConstOffsetMask, lookup_.offsetVector());
    if (control_.hasClamp) {
      context_.interface.require(SpvCapabilityMinLod);
      operands.add(SpvImageOperandsMinLodMask, lookup_.clamp);
    }
    return lookup_.sample(Use::AsDescribed, lookup_.position, operands);
  }

  Value sampleChosenLevels() {
    const Value lod = levelOfDetail();
    const auto at = [&](Value level) {
      if (lookup_.needsEachTexel()) {
        return filterTexels(level, lod);
      }
      // Within the first level, anything above zero picks the minification filter.
      const Value forFilter = lod.apply(Op::GlslFMin, builder_.real(0.25F));
      return sampleLevel(Use::OneLevel, offsetPosition(level),
                         level.apply(Op::GlslFMax, forFilter));
    };
    if (mipFilter() != MipFilter::Linear || texture_.holdsIntegers()) {
      return at(nearestLevel(lod));
    }
    const Value within = withinChain(lod);
    const Value finer = at(within.apply(Op::GlslFloor));
    const Value coarser = at(within.apply(Op::GlslCeil));
    return mix(finer, coarser, within.apply(Op::GlslFract));
  }

  Value mix(Value first, Value second, Value weight) const {
    return first.apply(Op::GlslFMix, second, texture_.repeated(weight));
  }

  Axes offsetPosition(Value level) {
    Axes position = lookup_.position;
    for (u32 axis = 0; control_.hasOffsets && axis < texture_.axes(); ++axis) {
      position[axis] =
          position[axis] + offsetAlong(axis).apply(Op::FDiv, lookup_.extent(axis, level));
    }
    return position;
  }

  /// The position in a level's texels, less `lead`.
  Axes inTexels(Value level, Value lead) {
    Axes texels;
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      texels[axis] = lookup_.position[axis] * lookup_.extent(axis, level) - lead;
      texels[axis] = control_.hasOffsets ? texels[axis] + offsetAlong(axis) : texels[axis];
    }
    return texels;
  }

  /// The texel that `texels` lies in, or its neighbour along each axis that `steps` has a bit for.
  Value texelNear(const Axes& texels, u32 steps, Value level) {
    Axes position;
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      const Value centre = texels[axis].apply(Op::GlslFloor) + ((steps >> axis & 1) + 0.5);
      position[axis] = centre.apply(Op::FDiv, lookup_.extent(axis, level));
    }
    return sampleLevel(Use::OneTexel, position, level);
  }

  Value filterTexels(Value level, Value lod) {
    const auto isLinear = [&](DescriptorField filter) {
      return builder_.boolean(!texture_.holdsIntegers() &&
                              (texture_.knownOfSampler(filter, 1) & 1) != 0);
    };
    const Value minifies = isLinear(Sampler::minFilter);
    const Value filters = (lod > 0).select(minifies, isLinear(Sampler::magFilter));
    const Axes texels = inTexels(level, filters.select(builder_.real(0.5F), 0));
    const u32 axes = filters.id == constantFalse ? 0 : texture_.axes();
    std::array<Value, 8> corners;
    for (u32 corner = 0; corner < 1U << axes; ++corner) {
      corners[corner] = texelNear(texels, corner, level);
    }
    for (u32 axis = axes; axis-- > 0;) {
      const Value weight = filters.select(texels[axis].apply(Op::GlslFract), 0);
      for (u32 corner = 0; corner < 1U << axis; ++corner) {
        corners[corner] = mix(corners[corner], corners[corner + (1U << axis)], weight);
      }
    }
    return corners[0];
  }

  Value gather() {
    const bool readsFirstLevel = control_.level == LevelSource::Zero || texture_.hasOneLevel();
    if (texture_.axes() != 2 || !readsFirstLevel || lookup_.hasUnusualOffsets() ||
        lookup_.needsEachTexel() || texture_.holdsIntegers()) {
      return gatherTexels(readsFirstLevel ? builder_.real(0) : nearestLevel(levelOfDetail()));
    }
    lookup_.preferCubeView();
    ImageOperands operands;
    operands.add(SpvImageOperandsConstOffsetMask, lookup_.offsetVector());
    return lookup_.gather(lookup_.position, gatheredChannel(), operands);
  }

  Value gatherTexels(Value level) {
    // The hardware never filters integers, so their footprint lacks the filter's half texel.
    Axes texels = inTexels(level, builder_.real(texture_.holdsIntegers() ? 0 : 0.5F));
    if (texture_.axes() == 3 && !texture_.holdsIntegers()) {
      texels[2] = texels[2] + 0.5;
    }
    constexpr u32 gatherOrder[] = {0b10, 0b11, 0b01, 0b00};
    std::array<Value, 4> channels;
    std::ranges::transform(gatherOrder, channels.begin(), [&](u32 steps) {
      return texelNear(texels, steps, level).component(gatheredChannel());
    });
    return builder_.vector(channels);
  }

  /// Vulkan has no sampler for a multisampled image, so this reads the nearest texel's first
  /// sample.
  Value firstSample() {
    if (control_.action == TextureAction::QueryLevel) {
      return texture_.repeated(builder_.real(0));
    }
    const Value texel = lookup_.firstSample(offsetPosition(builder_.real(0)));
    return control_.action == TextureAction::Gather
               ? texture_.repeated(texel.component(gatheredChannel()))
               : texel;
  }

  Value sampleLevel(Use use, const Axes& position, Value level) {
    ImageOperands operands;
    operands.add(SpvImageOperandsLodMask, level);
    return lookup_.sample(use, position, operands);
  }

  u32 gatheredChannel() const { return static_cast<u32>(std::countr_zero(u32{control_.channels})); }

  Value offsetAlong(u32 axis) const { return lookup_.offset(axis).to(Op::ConvertSToF, type::F32); }

  MipFilter mipFilter() const {
    return static_cast<MipFilter>(
        texture_.knownOfSampler(Sampler::mipFilter, indexOf(MipFilter::Linear)));
  }

  /// With every bias and clamp applied.
  Value levelOfDetail() {
    const auto setting = [&](DescriptorField field, bool isSigned) {
      const Value bits = context_.planValue(texture_.samplerField(field));
      const Value number = isSigned ? bits.signedBits(0, field.bits.width) : bits;
      return number.to(Op::ConvertSToF, type::F32) * (1.0 / 256);
    };
    Value lod = unbiasedLevel() + setting(Sampler::lodBias, true);
    if (lookup_.bias.exists()) {
      lod = lod + lookup_.bias;
    }
    if (control_.hasClamp) {
      lod = lod.apply(Op::GlslFMax, lookup_.clamp);
    }
    lod = lod.apply(Op::GlslFMin, setting(Sampler::maxLod, false));
    return lod.apply(Op::GlslFMax, setting(Sampler::minLod, false));
  }

  Value unbiasedLevel() {
    if (lookup_.level != LevelSource::Gradients) {
      return lookup_.level == LevelSource::Explicit
                 ? lookup_.lod
                 : lookup_.queryLevel(Use::OneLevel).component(1);
    }
    Value longest = builder_.real(std::numeric_limits<float>::min());
    for (const Axes& gradient : lookup_.gradients) {
      Value squared = builder_.real(0);
      for (u32 axis = 0; axis < texture_.axes(); ++axis) {
        const Value texels = gradient[axis] * lookup_.extent(axis, builder_.real(0));
        squared = squared + texels * texels;
      }
      longest = longest.apply(Op::GlslFMax, squared);
    }
    return longest.apply(Op::GlslLog2) * 0.5;
  }

  Value withinChain(Value lod) { return lod.apply(Op::GlslFMin, lookup_.levelCount() - 1); }

  Value nearestLevel(Value lod) {
    return mipFilter() == MipFilter::None ? builder_.real(0)
                                          : (withinChain(lod) - 0.5).apply(Op::GlslCeil);
  }

  Texture& texture_;
  Context& context_;
  Builder& builder_;
  const TextureControl control_;
  Lookup lookup_;
};

} // namespace

Value sampleTexture(Texture& texture) {
  return Sampling(texture).run();
}

} // namespace gcnspv::lower
