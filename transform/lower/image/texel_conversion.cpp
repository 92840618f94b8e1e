#include "transform/lower/image/texel_conversion.hpp"

#include "transform/lower/buffer/formats.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Words = std::array<Value, 4>;

bool isRaw(const ImageBinding& view) {
  return view.format == ImageBinding::Format::Raw;
}

/// A bit for each DataFormat.
constexpr u64 formatsWithoutAlpha = [] {
  u64 formats = 0;
  for (u32 format = 0; format < 64; ++format) {
    formats |= u64{componentCountOf(static_cast<DataFormat>(format)) < 4} << format;
  }
  return formats;
}();

/// A texture's number format, as one that buffers have and a step beside it.
struct Conversion {
  explicit Conversion(const Texture& texture)
      : format(formatInfoOf(texture.dataFormat())),
        number(effectiveNumber(format.data, texture.numberFormat())),
        isSrgb(number == NumberFormat::Srgb), flipsTopBit(isBiased(number)) {
    using enum NumberFormat;
    constexpr std::array unbiased = {Snorm, SnormNoZero, Sint, Sscaled};
    number = flipsTopBit ? unbiased[indexOf(number) - indexOf(BiasedNorm)]
             : isSrgb    ? Unorm
                         : number;
    if (format.hasStencil()) {
      unsupported(texture.builder,
                  "the bits of a texture of depth and stencil cannot be converted");
    }
  }

  /// One bit has no room for a sign.
  Value numberFor(Value width) const {
    const bool isBit = width.constant() == 1 && number == NumberFormat::Snorm;
    return width.like(indexOf(isBit ? NumberFormat::Unorm : number));
  }

  Value flipped(Value word, Value first, Value width) const {
    return flipsTopBit ? word ^ (word.like(1) << (first + width - 1)) : word;
  }

  Value decode(Value word, Value first, Value width) const {
    const bool hasNoSign = first.constant() == 30; // The W of 2_10_10_10.
    return decodeComponent(hasNoSign ? word : flipped(word, first, width), first, width,
                           numberFor(width));
  }

  const FormatInfo& format;
  NumberFormat number;
  bool isSrgb;
  bool flipsTopBit;
};

/// Calls `visit(component, word, first bit, width)` for each component that the format has.
void forEachComponent(const Texture& texture, auto visit) {
  const ElementLayout layout(texture.builder.word(indexOf(texture.dataFormat())));
  for (u32 component = 0; component < 4 && layout.width(component).constant() != 0; ++component) {
    const Value first = layout.firstBit(component);
    visit(component, static_cast<u32>(first.constant().value_or(0) / 32), first & 31,
          layout.width(component));
  }
}

/// The component that a channel shows; none for a constant, and for one that the format lacks.
std::optional<u32> componentIn(const Texture& texture, u32 channel) {
  const ChannelSource source = sourceOf(texture, channel);
  if (source == ChannelSource::W && formatInfoOf(texture.dataFormat()).repeatsXAsW()) {
    return 0;
  }
  const u32 component = indexOf(source) & 3;
  return source >= ChannelSource::X && component < componentCountOf(texture.dataFormat())
             ? std::optional(component)
             : std::nullopt;
}

Value raised(Value base, double power) {
  return (base.apply(Op::GlslLog2) * power).apply(Op::GlslExp2);
}

Value linearFromSrgb(Value encoded) {
  const Value curved = raised((encoded + 0.055) * (1 / 1.055), 2.4);
  return (encoded <= 0.04045).select(encoded * (1 / 12.92), curved);
}

Value srgbFromLinear(Value color) {
  const Value linear = color.apply(Op::GlslNClamp, color.like(0), color.like(1));
  const Value curved = raised(linear, 1 / 2.4) * 1.055 - 0.055;
  return (linear <= 0.0031308).select(linear * 12.92, curved);
}

// 5_9_9_9 has three mantissas without a leading one, each times 2 to the exponent less 24.
constexpr u32 mantissaBits = 9;
constexpr u32 exponentOfOne = 24;
constexpr u32 floatBias = 127;

Value decodeSharedExponent(Value word, Value first) {
  const Value scale = ((word >> 3 * mantissaBits) + (floatBias - exponentOfOne)) << 23;
  const Value mantissa = word.bits(first, mantissaBits).to(Op::ConvertUToF, type::F32);
  return (mantissa * scale.as(type::F32)).as(type::U32);
}

Value encodeSharedExponent(const Words& components) {
  std::array<Value, 3> numbers;
  Value largest = components[0].like((floatBias + mantissaBits - 1 - exponentOfOne) << 23);
  const Value smallestExponent = largest >> 23;
  for (u32 i = 0; i < numbers.size(); ++i) {
    const Value number = components[i].as(type::F32);
    numbers[i] = number.apply(Op::GlslNClamp, number.like(0), number.like(0x1.ffp15));
    largest = largest.apply(Op::GlslUMax, numbers[i].as(type::U32) & 0x7fffffff);
  }
  // Half a step carries into the exponent where the largest rounds up to a power of two.
  const Value exponent = ((largest + (1 << (23 - mantissaBits))) >> 23) - smallestExponent;
  const Value scale = ((exponent.like(floatBias + exponentOfOne) - exponent) << 23).as(type::F32);
  Value word = exponent << 3 * mantissaBits;
  for (u32 i = 0; i < numbers.size(); ++i) {
    word = word | (numbers[i] * scale + 0.5).to(Op::ConvertFToU, type::U32) << i * mantissaBits;
  }
  return word;
}

Value asChannels(const Words& words) {
  Builder& builder = *words[0].builder;
  return builder.vector(words).as(builder.module.vectorType(type::F32, 4));
}

/// Blocks decompress to bytes, which a view shows as normalised numbers.
Value convertDecompressed(const Texture& texture, Value texel) {
  const Conversion conversion(texture);
  if (conversion.isSrgb) {
    return withoutGamma(texture, texel);
  }
  Builder& builder = texture.builder;
  const bool hasSign =
      numberOfBlocks(conversion.format.data, texture.numberFormat()) == NumberFormat::Snorm;
  Words channels;
  for (u32 channel = 0; channel < 4; ++channel) {
    const Value shown = texel.component(channel);
    const Value byte =
        (shown * (hasSign ? 127 : 255)).apply(Op::GlslRoundEven).to(Op::ConvertFToS, type::U32);
    channels[channel] = componentIn(texture, channel)
                            ? conversion.decode(byte, builder.word(0), builder.word(8))
                            : (shown == 0).select(0, oneOf(texture));
  }
  return asChannels(channels);
}

Value unconverted(const Texture& texture, Value texel) {
  const u32 bytes = texelBytesOf(texture.dataFormat());
  Words words;
  for (u32 word = 0; word < 4; ++word) {
    words[word] = 4 * word < bytes ? texel.component(word) : texture.builder.word(0);
  }
  if (texture.control.signExtends != 0 && bytes < 4) {
    words[0] = words[0].signedBits(0, 8 * bytes);
  }
  return asChannels(words);
}

} // namespace

ChannelSource sourceOf(const Texture& texture, u32 channel) {
  const u32 sources = texture.known(TextureDescriptor::channelSources, sourcesInOrder);
  return static_cast<ChannelSource>(sources >> (3 * channel) & 7);
}

Value oneOf(const Texture& texture) {
  return texture.builder.word(texture.holdsIntegers() ? 1 : std::bit_cast<u32>(1.0F));
}

Value selectChannels(const Texture& texture, const Words& components) {
  Words channels;
  for (u32 channel = 0; channel < 4; ++channel) {
    const ChannelSource source = sourceOf(texture, channel);
    channels[channel] = source >= ChannelSource::X     ? components[indexOf(source) & 3]
                        : source == ChannelSource::One ? oneOf(texture)
                                                       : texture.builder.word(0);
  }
  return asChannels(channels);
}

Value withoutGamma(const Texture& texture, Value channels) {
  std::array<Value, 4> linear;
  for (u32 channel = 0; channel < 4; ++channel) {
    const Value encoded = channels.component(channel);
    linear[channel] =
        componentIn(texture, channel).value_or(3) < 3 ? linearFromSrgb(encoded) : encoded;
  }
  return texture.builder.vector(linear);
}

ImageBinding rawView(const Texture& texture) {
  if (texelBytesOf(texture.dataFormat()) == 0) {
    unsupported(texture.pass.builder,
                "the bits of a compressed or unknown format cannot be reached");
  }
  ImageBinding view = texture.view();
  view.format = ImageBinding::Format::Raw;
  view.texelType = TexelType::Uint;
  return view;
}

ImageBinding sampledView(const Texture& texture) {
  ImageBinding view = texture.view();
  if (texture.kind == TexelKind::Foreign) {
    view.texelType = TexelType::Float;
    return formatInfoOf(texture.dataFormat()).isCompressed() ? view : rawView(texture);
  }
  return view;
}

Value convertSampled(const Texture& texture, Value texel) {
  if (texture.kind != TexelKind::Foreign) {
    return texel.as(texture.texelVector(TexelType::Float));
  }
  const ImageBinding view = sampledView(texture);
  return isRaw(view) ? decodeTexel(texture, view, texel) : convertDecompressed(texture, texel);
}

Value decodeTexel(const Texture& texture, const ImageBinding& view, Value texel) {
  if (texture.control.packed) {
    return unconverted(texture, texel);
  }
  const Conversion conversion(texture);
  const Value zero = texture.builder.word(0);
  Words components{zero, zero, zero, oneOf(texture)};
  forEachComponent(texture, [&](u32 component, u32 word, Value first, Value width) {
    if (!isRaw(view)) {
      components[component] = texel.component(component).as(type::U32);
    } else if (conversion.format.data == DataFormat::F5_9_9_9) {
      components[component] = decodeSharedExponent(texel.component(word), first);
    } else {
      components[component] = conversion.decode(texel.component(word), first, width);
    }
  });
  components[3] = components[conversion.format.repeatsXAsW() ? 0 : 3];
  const Value channels = selectChannels(texture, components);
  return conversion.isSrgb ? withoutGamma(texture, channels) : channels;
}

// The plan works it out, so that one translation serves the other formats and swizzles.
bool readsAbsentAlpha(const Texture& texture) {
  ResourceTracer& tracer = texture.pass.tracer;
  if (texture.control.packed || !texture.pass.shader.hasUserData) {
    return false;
  }
  u32 firstBits = 0;
  for (u32 channel = 0; channel < 4; ++channel) {
    firstBits |= (texture.control.channels >> channel & 1U) << (3 * channel);
  }
  // W is the source whose three bits are all set.
  const Texture::Node sources = texture.words.texture[TextureDescriptor::channelSources.word];
  Texture::Node readers = tracer.apply(Op::BitwiseAnd, 32, sources, tracer.constant(firstBits));
  for (const u32 bit : {1, 2}) {
    const auto moved = tracer.apply(Op::ShiftRightLogical, 32, sources, tracer.constant(bit));
    readers = tracer.apply(Op::BitwiseAnd, 32, readers, moved);
  }
  const auto formats = tracer.constant(formatsWithoutAlpha, 64);
  const auto lacksAlpha =
      tracer.apply(Op::ShiftRightLogical, 1, formats, texture.field(TextureDescriptor::dataFormat));
  const auto absent = tracer.apply(Op::IMul, 32, readers, lacksAlpha);
  return texture.known(tracer.apply(Op::INotEqual, 1, absent, tracer.constant(0)), 0) != 0;
}

Value missedTexel(const Texture& texture) {
  Words zeros;
  zeros.fill(texture.builder.word(0));
  return texture.control.packed ? asChannels(zeros) : selectChannels(texture, zeros);
}

Value encodeTexel(const Texture& texture, const ImageBinding& view) {
  Builder& builder = texture.builder;
  Words words{texture.data(0), texture.data(1), texture.data(2), texture.data(3)};
  if (texture.control.packed) {
    const u32 bytes = texelBytesOf(texture.dataFormat());
    words[0] = bytes < 4 ? words[0].bits(0, 8 * bytes) : words[0];
    return builder.vector(words);
  }
  // DST_SEL works backwards: a component takes the first channel that a load would fill from it.
  for (u32 channel = 4; channel-- > 0;) {
    if (const auto component = componentIn(texture, channel)) {
      words[*component] = texture.data(channel);
    }
  }
  if (!isRaw(view)) {
    const Id scalar = builder.module.operand(texture.texelVector(view.texelType), 0);
    std::ranges::transform(words, words.begin(), [&](Value word) { return word.as(scalar); });
    return builder.vector(words);
  }
  const Conversion conversion(texture);
  Words bits;
  bits.fill(builder.word(0));
  if (conversion.format.data == DataFormat::F5_9_9_9) {
    bits[0] = encodeSharedExponent(words);
    return builder.vector(bits);
  }
  forEachComponent(texture, [&](u32 component, u32 word, Value first, Value width) {
    const Value given = conversion.isSrgb && component < 3
                            ? srgbFromLinear(words[component].as(type::F32)).as(type::U32)
                            : words[component];
    const Value encoded =
        encodeComponent(given, width, conversion.numberFor(width), texture.pass.device.floats);
    bits[word] = bits[word] | conversion.flipped(encoded << first, first, width);
  });
  return builder.vector(bits);
}

} // namespace gcnspv::lower
