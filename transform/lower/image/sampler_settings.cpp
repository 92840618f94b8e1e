#include "transform/lower/image/sampler_settings.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Sampler = SamplerDescriptor;

DescriptorField bitOfFilter(DescriptorField filter, u32 flag) {
  return {filter.word, {static_cast<u8>(filter.bits.offset + std::countr_zero(flag)), 1}};
}

} // namespace

Value SamplerSettings::field(DescriptorField which, u32 assumed) const {
  return isReadAtRunTime
             ? texture.pass.planValue(texture.words.sampler[which.word]).bits(which.bits)
             : texture.builder.word(texture.knownOfSampler(which, assumed));
}

Value SamplerSettings::isLinear(DescriptorField filter) const {
  return texture.holdsIntegers() ? texture.builder.boolean(false)
                                 : field(bitOfFilter(filter, xy_filter::linear), 1) != 0;
}

Value SamplerSettings::hasOwnDepthFilter() const {
  return texture.holdsIntegers() ? texture.builder.boolean(false)
                                 : field(Sampler::depthFilter) != indexOf(DepthFilter::AsAcross);
}

Value SamplerSettings::isLinearInDepth(Value isLinearAcross) const {
  return hasOwnDepthFilter().selectLazily(
      [&] { return field(Sampler::depthFilter) != indexOf(DepthFilter::Point); },
      [&] { return isLinearAcross; });
}

Value SamplerSettings::mostTaps() const {
  const Value one = texture.builder.word(1);
  if (texture.holdsIntegers()) {
    return one;
  }
  const Value whenMagnifying = isSet(bitOfFilter(Sampler::magFilter, xy_filter::anisotropic));
  return (whenMagnifying | isSet(bitOfFilter(Sampler::minFilter, xy_filter::anisotropic)))
      .selectLazily(
          [&] { return one << field(Sampler::maxAnisotropy).apply(Op::GlslUMin, one.like(4)); },
          [&] { return one; });
}

Value SamplerSettings::blendsTexels() const {
  return ((field(Sampler::filterMode) + 1) & 2) == 0; // Blend, or the reserved mode.
}

Value SamplerSettings::hasLevels() const {
  return field(Sampler::mipFilter, indexOf(MipFilter::Linear)) != indexOf(MipFilter::None);
}

Value SamplerSettings::blendsLevels() const {
  constexpr u32 linear = indexOf(MipFilter::Linear);
  return texture.holdsIntegers() ? texture.builder.boolean(false)
                                 : field(Sampler::mipFilter, linear) == linear;
}

} // namespace gcnspv::lower
