#include "transform/lower/image/texel_conversion.hpp"
#include "transform/lower/image/texture_lookup.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Sampler = SamplerDescriptor;
using Use = SamplerBinding::Use;

/// Where Vulkan has one instruction for a lookup, this emits it. It has none for offsets that the
/// shader computes, for a gather from any level but the first, or without shaderResourceMinLod for
/// a clamp: those choose the level themselves, and then read it through a sampler that obeys. Where
/// the device cannot filter as the hardware does, each texel is read by itself.
class Sampling {
public:
  explicit Sampling(Texture& texture)
      : texture_(texture), pass_(texture.pass), builder_(texture.builder),
        control_(texture.control), lookup_(texture), sampler_(lookup_.sampler) {}

  Value run() {
    if (texture_.kind == TexelKind::Fmask) {
      unsupported(pass_.builder, "an FMASK can be loaded, but not sampled");
    }
    if (control_.action == TextureAction::QueryLevel) {
      return texture_.isMultisampled() ? splat(builder_.real(0), 4) : queryLevel();
    }
    const Value channels = texture_.isMultisampled()                  ? firstSample()
                           : control_.action == TextureAction::Gather ? gather()
                                                                      : sample();
    return control_.compares ? withSelectedConstants(channels) : channels;
  }

private:
  /// The texel that a filter starts at along one axis, and the next.
  struct Neighbours {
    std::array<Value, 2> centres; ///< Normalised, and where the clamp mode puts them.
    std::array<Value, 2> areBorder;
    Value weight; ///< Of the second.
  };
  using Footprint = std::array<Neighbours, 3>;

  /// DST_SEL comes after a comparison, whose result stands for every component.
  Value withSelectedConstants(Value results) const {
    std::array<Value, 4> channels;
    for (u32 channel = 0; channel < 4; ++channel) {
      const bool gathers = control_.action == TextureAction::Gather;
      const ChannelSource source = sourceOf(texture_, gathers ? gatheredChannel() : channel);
      channels[channel] = source >= ChannelSource::X
                              ? results.component(channel)
                              : builder_.real(source == ChannelSource::One ? 1 : 0);
    }
    return builder_.vector(channels);
  }

  Value queryLevel() {
    lookup_.preferCubeView();
    const Value zero = builder_.real(0);
    if (lookup_.level == LevelSource::Derivatives && !lookup_.hasLooseFaces()) {
      const Value levels = lookup_.queryLevel(Use::AsDescribed);
      return builder_.vector({levels.component(0), levels.component(1), zero, zero});
    }
    const LevelOfDetail detail(texture_, lookup_);
    return builder_.vector({levelRead(detail), detail.unclamped, zero, zero});
  }

  /// It has a fraction if two are blended.
  Value levelRead(const LevelOfDetail& detail) const {
    return sampler_.blendsLevels().selectLazily([&] { return detail.withinChain(); },
                                                [&] { return detail.nearestLevel(); });
  }

  Value sample() {
    if (lookup_.readsEachTexel() || filtersDepthApart() || filtersAcrossLooseFaces()) {
      lookup_.readEachTexel();
      return sampleChosenLevels();
    }
    if (lookup_.hasLooseFaces()) {
      lookup_.takeGradients();
    }
    const bool canClamp = control_.hasClamp && pass_.device.minLod &&
                          lookup_.level != LevelSource::Explicit &&
                          (!pass_.device.avoidVaryingMinLod || lookup_.clamp.constant());
    if (lookup_.hasUnusualOffsets() || (control_.hasClamp && !canClamp)) {
      return sampleChosenLevels();
    }
    ImageOperands operands;
    if (lookup_.level == LevelSource::Derivatives) {
      operands.add(SpvImageOperandsBiasMask, lookup_.bias);
    } else if (lookup_.level == LevelSource::Explicit) {
      operands.add(SpvImageOperandsLodMask, lookup_.lod);
    } else {
      operands.add(SpvImageOperandsGradMask, lookup_.gradientVector(0));
      operands.add(SpvImageOperandsGradMask, lookup_.gradientVector(1));
    }
    operands.add(SpvImageOperandsConstOffsetMask, lookup_.offsetVector());
    if (control_.hasClamp) {
      pass_.interface.require(SpvCapabilityMinLod);
      operands.add(SpvImageOperandsMinLodMask, lookup_.clamp);
    }
    return lookup_.sample(Use::AsDescribed, lookup_.position, operands);
  }

  /// Vulkan has one filter for all three axes of a volume.
  bool filtersDepthApart() const {
    const auto differsFrom = [&](DescriptorField filter) {
      const Value across = sampler_.isLinear(filter);
      return !sampler_.isLinearInDepth(across).is(across);
    };
    return texture_.axes() == 3 && sampler_.hasOwnDepthFilter().id == constantTrue &&
           (differsFrom(Sampler::magFilter) || differsFrom(Sampler::minFilter));
  }

  bool filtersAcrossLooseFaces() {
    lookup_.preferCubeView();
    return lookup_.hasLooseFaces() && lookup_.crossesEdges() &&
           (sampler_.isLinear(Sampler::magFilter).id == constantTrue ||
            sampler_.isLinear(Sampler::minFilter).id == constantTrue);
  }

  Value sampleChosenLevels() {
    const LevelOfDetail detail(texture_, lookup_);
    const auto inLevel = [&](const Axes& position, Value level) {
      if (lookup_.readsEachTexel()) {
        return filterTexels(position, level, detail.clamped);
      }
      // Within the first level, anything above zero picks the minification filter.
      const Value forFilter = detail.clamped.apply(Op::GlslFMin, builder_.real(0.25F));
      ImageOperands operands;
      operands.add(SpvImageOperandsLodMask, level.apply(Op::GlslFMax, forFilter));
      return lookup_.sample(Use::OneLevel, withOffsets(position, level), operands);
    };
    const Value level = levelRead(detail);
    const auto tap = [&](const Axes& position) {
      return blendSeries(
          asWord(sampler_.blendsLevels()) + 1, [&](Value) { return level.apply(Op::GlslFract); },
          [&](Value index) {
            return inLevel(
                position,
                (index == 0).select(level.apply(Op::GlslFloor), level.apply(Op::GlslCeil)));
          });
    };
    if (!detail.taps.exists()) {
      return tap(lookup_.position);
    }
    const auto countTo = [](Value index) { return (index + 1).to(Op::ConvertUToF, type::F32); };
    return blendSeries(
        sampler_.mostTaps(),
        [&](Value index) {
          const Value count = countTo(index);
          return (count <= detail.taps).select(count.like(1).apply(Op::FDiv, count), 0);
        },
        [&](Value index) { return tap(detail.positionOfTap(countTo(index))); });
  }

  /// Blends each later one of `count` texels into those before it. The loop is as long for every
  /// invocation, which spares it the faults of some drivers.
  Value blendSeries(Value count, auto weightOf, auto texelOf) {
    if (const u64 known = count.constant().value_or(3); known <= 2) {
      const Value first = texelOf(count.like(0));
      if (known == 1) {
        return first;
      }
      const Value second = texelOf(count.like(1));
      return blend(first, second, weightOf(count.like(1)));
    }
    const Value zeros = splat(builder_.real(0), 4);
    Value blended;
    builder_.repeat(builder_.word(0), [&](Value index) {
      const Value before = builder_.phi(builder_.block(), zeros.type());
      const Value weight = weightOf(index);
      const Value isFirst = index == 0;
      blended = builder_.when(isFirst | (weight > 0), before, [&] {
        const Value texel = texelOf(index);
        return builder_.when(!isFirst, texel, [&] { return blend(before, texel, weight); });
      });
      builder_.module.setOperands(before.id, OperandList{zeros, blended});
      return Builder::Iteration{index + 1, index + 1 == count};
    });
    return blended;
  }

  Value blend(Value first, Value second, Value weight) const {
    const Value mode = sampler_.field(Sampler::filterMode);
    const Value mixes = sampler_.blendsTexels();
    const Value mixed = builder_.when(
        mixes, first, [&] { return first.apply(Op::GlslFMix, second, splat(weight, 4)); });
    const Value counts = weight > 0;
    return builder_.when(counts & !mixes, mixed, [&] {
      return builder_.when(mode == indexOf(FilterMode::Minimum), first.apply(Op::GlslFMax, second),
                           [&] { return first.apply(Op::GlslFMin, second); });
    });
  }

  Axes withOffsets(Axes position, Value level) {
    for (u32 axis = 0; control_.hasOffsets && axis < texture_.axes(); ++axis) {
      position[axis] =
          position[axis] + offsetAlong(axis).apply(Op::FDiv, lookup_.extent(axis, level));
    }
    return position;
  }

  Neighbours neighboursAlong(u32 axis, Value at, Value level, Value isFiltered) {
    const Value extent = lookup_.extent(axis, level);
    Value texels = control_.hasOffsets ? at * extent + offsetAlong(axis) : at * extent;
    const Value lead = isFiltered.select(builder_.real(0.5F), 0);
    const ClampedAxis clamped(texture_, axis, lookup_.mayHaveBorder());
    if (!texture_.isCube()) {
      texels = clamped.limited(texels, extent, lead);
    } else if (control_.action == TextureAction::Sample) {
      // A point sample stays on its face.
      texels = isFiltered.select(texels, texels.apply(Op::GlslNClamp, at.like(0.5), extent - 0.5));
    }
    texels = texels - lead;
    Neighbours found{.weight = isFiltered.select(texels.apply(Op::GlslFract), 0)};
    for (u32 step = 0; step < 2; ++step) {
      const Value centre = (texels.apply(Op::GlslFloor) + (step + 0.5)).apply(Op::FDiv, extent);
      found.centres[step] = texture_.isCube() ? centre : clamped.wrapped(centre);
      found.areBorder[step] = clamped.isBorder(found.centres[step]);
    }
    return found;
  }

  /// The first texel, or its neighbour along each axis that `steps` has a bit for.
  Value texelOf(const Footprint& footprint, u32 steps, Value level) {
    Axes position;
    Value isBorder = builder_.boolean(false);
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      position[axis] = footprint[axis].centres[steps >> axis & 1];
      isBorder = isBorder | footprint[axis].areBorder[steps >> axis & 1];
    }
    return lookup_.texelAt(lookup_.crossesEdges() ? lookup_.acrossEdges(position) : position, level,
                           isBorder);
  }

  Value filterTexels(const Axes& position, Value level, Value lod) {
    const Value minifies = sampler_.isLinear(Sampler::minFilter);
    const Value across = (lod > 0).select(minifies, sampler_.isLinear(Sampler::magFilter));
    Footprint footprint;
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      footprint[axis] = neighboursAlong(axis, position[axis], level,
                                        axis == 2 ? sampler_.isLinearInDepth(across) : across);
    }
    return filterAlong(texture_.holdsIntegers() ? 0 : texture_.axes(), footprint, 0, level);
  }

  /// Along the first `axes`, where `steps` chooses the texels along the others.
  Value filterAlong(u32 axes, const Footprint& footprint, u32 steps, Value level) {
    if (axes == 0) {
      return texelOf(footprint, steps, level);
    }
    const u32 axis = axes - 1;
    const Value first = filterAlong(axis, footprint, steps, level);
    const Value weight = footprint[axis].weight;
    return builder_.when(weight > 0, first, [&] {
      return blend(first, filterAlong(axis, footprint, steps | 1U << axis, level), weight);
    });
  }

  Value gather() {
    const bool readsFirstLevel = control_.level == LevelSource::Zero || texture_.hasOneLevel();
    if (texture_.axes() != 2 || !readsFirstLevel || lookup_.hasUnusualOffsets() ||
        lookup_.readsEachTexel() || texture_.holdsIntegers()) {
      return gatherTexels(readsFirstLevel);
    }
    lookup_.preferCubeView();
    if (lookup_.hasLooseFaces() && lookup_.crossesEdges()) {
      return gatherTexels(true);
    }
    ImageOperands operands;
    operands.add(SpvImageOperandsConstOffsetMask, lookup_.offsetVector());
    return lookup_.gather(lookup_.position, gatheredChannel(), operands);
  }

  Value gatherTexels(bool readsFirstLevel) {
    lookup_.readEachTexel();
    const Value level =
        readsFirstLevel ? builder_.real(0) : LevelOfDetail(texture_, lookup_).nearestLevel();
    Footprint footprint;
    for (u32 axis = 0; axis < texture_.axes(); ++axis) {
      // The hardware never filters integers, so their footprint lacks the filter's half texel.
      const bool isFiltered = !texture_.holdsIntegers() && axis != 2;
      footprint[axis] =
          neighboursAlong(axis, lookup_.position[axis], level, builder_.boolean(isFiltered));
    }
    constexpr u32 gatherOrder[] = {0b10, 0b11, 0b01, 0b00};
    std::array<Value, 4> channels;
    std::ranges::transform(gatherOrder, channels.begin(), [&](u32 steps) {
      return texelOf(footprint, steps, level).component(gatheredChannel());
    });
    return builder_.vector(channels);
  }

  /// Vulkan has no sampler for a multisampled image, so this reads the nearest texel's first
  /// sample.
  Value firstSample() {
    const Value texel = lookup_.firstSample(withOffsets(lookup_.position, builder_.real(0)));
    return control_.action == TextureAction::Gather ? splat(texel.component(gatheredChannel()), 4)
                                                    : texel;
  }

  u32 gatheredChannel() const { return static_cast<u32>(std::countr_zero(u32{control_.channels})); }

  Value offsetAlong(u32 axis) const { return lookup_.offset(axis).to(Op::ConvertSToF, type::F32); }

  Texture& texture_;
  MemoryPass& pass_;
  Builder& builder_;
  const TextureControl control_;
  Lookup lookup_;
  const SamplerSettings& sampler_;
};

} // namespace

Value sampleTexture(Texture& texture) {
  return Sampling(texture).run();
}

} // namespace gcnspv::lower
