#include "transform/lower/image/borders.hpp"

#include "transform/lower/image/sampler_settings.hpp"
#include "transform/lower/image/texel_conversion.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Sampler = SamplerDescriptor;
using Node = Texture::Node;

constexpr std::array clampFields = {Sampler::clampX, Sampler::clampY, Sampler::clampZ};

/// Of the clamp modes of the texture's axes. It is set in those that have a border.
u32 topBitsOfModes(const Texture& texture) {
  u32 bits = 0;
  for (const DescriptorField mode : std::span(clampFields).first(texture.axes())) {
    bits |= mode.bits.holding(4);
  }
  return bits;
}

/// Neither the other modes nor the axis that has the border come into the key.
bool hasBorderMode(const Texture& texture) {
  ResourceTracer& tracer = texture.pass.tracer;
  const Node word = texture.words.sampler[Sampler::clampX.word];
  const u32 topBits = topBitsOfModes(texture);
  if ((tracer.peek(word).value_or(0) & topBits) != 0) {
    const Node set = tracer.apply(Op::BitwiseAnd, 32, word, tracer.constant(topBits));
    return texture.known(tracer.apply(Op::INotEqual, 1, set, tracer.constant(0)), 0) != 0;
  }
  // The usual answer costs the plan no step.
  for (u32 left = topBits; left != 0; left &= left - 1) {
    tracer.specialize(word, {static_cast<u8>(std::countr_zero(left)), 1});
  }
  return false;
}

/// Whether a view may show a border of this colour otherwise than `borderTexel` does.
bool viewChangesBorder(const Texture& texture, BorderColor color) {
  using enum DataFormat;
  const DataFormat format = texture.dataFormat();
  // These have their alpha where the device puts a border's red.
  if (format == F5_5_5_1 || format == F4_4_4_4) {
    return true;
  }
  // Vulkan leaves opaque black undefined under any swizzle, and these need one.
  if (color == BorderColor::OpaqueBlack) {
    return format == F5_6_5 || format == F1_5_5_5 || formatInfoOf(format).repeatsXAsW() ||
           texture.known(TextureDescriptor::channelSources, sourcesInOrder) != sourcesInOrder;
  }
  // A component that the format lacks is zero in a view, or one if it is alpha.
  for (u32 channel = 0; channel < 4; ++channel) {
    const ChannelSource source = sourceOf(texture, channel);
    if (source >= ChannelSource::X && (indexOf(source) & 3) >= componentCountOf(format) &&
        (source == ChannelSource::W) == (color == BorderColor::TransparentBlack)) {
      return true;
    }
  }
  return false;
}

/// It is one question, so that all the S#s for which it holds share a translation. They include
/// those that force anything, which are rare.
bool needsOwnBorder(const Texture& texture, const ImageBinding& view) {
  ResourceTracer& tracer = texture.pass.tracer;
  const auto apply = [&](Op op, Node a, u32 b) {
    return tracer.apply(op, 32, a, tracer.constant(b));
  };
  const u32 topBits = topBitsOfModes(texture);
  // Of the modes with a border, Vulkan has only 0b110. Each of its low bits is checked at the top.
  const Node word = texture.words.sampler[Sampler::clampX.word];
  const Node odd =
      tracer.apply(Op::BitwiseOr, 32, apply(Op::ShiftLeftLogical, word, 2),
                   apply(Op::BitwiseXor, apply(Op::ShiftLeftLogical, word, 1), topBits));
  const u32 forcing = Sampler::forceUnnormalized.bits.mask() | Sampler::forceDegamma.bits.mask();
  Node reasons = tracer.apply(Op::BitwiseAnd, 32, word,
                              apply(Op::BitwiseOr, apply(Op::BitwiseAnd, odd, topBits), forcing));
  u32 changedColors = 0;
  // A comparison sees only the first component.
  for (u32 color = 0; color < indexOf(BorderColor::FromTable) && !view.depthCompare; ++color) {
    changedColors |= u32{viewChangesBorder(texture, static_cast<BorderColor>(color))} << color;
  }
  if (changedColors != 0) {
    const Node isChanged = tracer.apply(Op::ShiftRightLogical, 1, tracer.constant(changedColors),
                                        texture.samplerField(Sampler::borderColorType));
    reasons = tracer.apply(Op::BitwiseOr, 32, reasons, isChanged);
  }
  return texture.known(tracer.apply(Op::INotEqual, 1, reasons, tracer.constant(0)), 0) != 0;
}

/// The address of the S#'s four words in the table.
Node borderColorAddress(const Texture& texture) {
  ResourceTracer& tracer = texture.pass.tracer;
  const Shader& shader = texture.pass.shader;
  Node table = tracer.registerWord(shader.registers.taBcBaseAddr);
  if (shader.stage == Stage::Compute) {
    const Node own = tracer.registerWord(shader.registers.taCsBcBaseAddr);
    const Node isSet = tracer.apply(Op::INotEqual, 1, own, tracer.constant(0));
    table = tracer.apply(Op::Select, 32, isSet, own, table);
  }
  const auto shifted = [&](Node word, u32 bits) {
    const Node wide = tracer.apply(Op::UConvert, 64, word);
    return tracer.apply(Op::ShiftLeftLogical, 64, wide, tracer.constant(bits));
  };
  const Node start = shifted(table, 8);
  return tracer.apply(Op::IAdd, 64, start,
                      shifted(texture.samplerField(Sampler::borderColorIndex), 4));
}

/// A normalised format holds a colour to its range.
Value withinRangeOf(const Texture& texture, Value component) {
  using enum NumberFormat;
  const NumberFormat number = effectiveNumber(texture.dataFormat(), texture.numberFormat());
  const bool hasSign = number == Snorm || number == SnormNoZero || number == BiasedNorm ||
                       number == BiasedNormNoZero;
  if ((number != Unorm && number != Srgb && !hasSign) || texture.dataFormat() == DataFormat::Bc6) {
    return component;
  }
  const Value real = component.as(type::F32);
  return real.apply(Op::GlslNClamp, real.like(hasSign ? -1 : 0), real.like(1)).as(type::U32);
}

} // namespace

Border findBorder(const Texture& texture, const ImageBinding& view, bool readsEachTexel) {
  if (texture.isCube() || texture.isMultisampled() || !hasBorderMode(texture)) {
    return Border::None;
  }
  ResourceTracer& tracer = texture.pass.tracer;
  const Node color = texture.samplerField(Sampler::borderColorType);
  const Node fromTable = tracer.constant(indexOf(BorderColor::FromTable));
  if (texture.known(tracer.apply(Op::IEqual, 1, color, fromTable), 0) != 0) {
    return Border::FromTable;
  }
  return readsEachTexel || needsOwnBorder(texture, view) ? Border::Fixed : Border::OfDevice;
}

Value borderTexel(const Texture& texture, bool isFromTable) {
  std::array<Value, 4> components;
  if (isFromTable) {
    const Node address = borderColorAddress(texture);
    for (u32 i = 0; i < components.size(); ++i) {
      components[i] =
          withinRangeOf(texture, texture.pass.planValue(texture.pass.tracer.load(address, 4 * i)));
    }
  } else {
    const Value color = SamplerSettings{texture, true}.field(Sampler::borderColorType);
    components.fill((color == indexOf(BorderColor::OpaqueWhite)).select(oneOf(texture), 0));
    components[3] = (color != indexOf(BorderColor::TransparentBlack)).select(oneOf(texture), 0);
  }
  return selectChannels(texture, components);
}

ClampedAxis::ClampedAxis(const Texture& texture, u32 axis, bool mayHaveBorder)
    : mode_(SamplerSettings{texture, true}.field(clampFields[axis])), mirrors_((mode_ & 1) != 0),
      hasBorder_(mayHaveBorder ? mode_ >= indexOf(ClampMode::HalfBorder)
                               : texture.builder.boolean(false)) {}

Value ClampedAxis::limited(Value texels, Value extent, Value lead) const {
  const Value isHalf = hasBorder_ & (mode_ < indexOf(ClampMode::Border));
  const Value inset = lead.like(0.5) - lead;
  const Value lowest = mirrors_.select(inset - extent, inset);
  return isHalf.select(texels.apply(Op::GlslNClamp, lowest, extent - inset), texels);
}

Value ClampedAxis::wrapped(Value centre) const {
  const Value repeated = centre.apply(Op::GlslFract);
  const Value mirrored =
      centre.like(1) - ((centre * 0.5).apply(Op::GlslFract) * 2 - 1).apply(Op::GlslFAbs);
  const Value once = mirrors_.select(centre.apply(Op::GlslFAbs), centre);
  const Value endless = mirrors_.select(mirrored, repeated);
  return (mode_ <= indexOf(ClampMode::Mirror)).select(endless, once);
}

Value ClampedAxis::isBorder(Value wrappedCentre) const {
  return hasBorder_ & ((wrappedCentre - 0.5).apply(Op::GlslFAbs) > 0.5);
}

} // namespace gcnspv::lower
