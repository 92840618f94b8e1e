#include "transform/lower/texel_conversion.hpp"

#include "transform/lower/memory/formats.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;
using Words = std::array<Value, 4>;

bool isRaw(const ImageBinding& view) {
  return view.format == ImageBinding::Format::Raw;
}

ChannelSource sourceOf(const Texture& texture, u32 channel) {
  constexpr u32 inOrder = 07654;
  const u32 sources = texture.known(TextureDescriptor::channelSources, inOrder);
  return static_cast<ChannelSource>(sources >> (3 * channel) & 7);
}

/// Calls `visit(component, word, first bit, width)` for each component that the format has.
void forEachComponent(const Texture& texture, auto visit) {
  if (texture.dataFormat() > DataFormat::F32_32_32_32 ||
      texture.numberFormat() > NumberFormat::Float) {
    texture.context.unsupported("Vulkan has no storage image of this texture's format");
  }
  const ElementLayout layout(texture.builder.word(indexOf(texture.dataFormat())));
  for (u32 component = 0; component < 4 && layout.width(component).constant() != 0; ++component) {
    const Value first = layout.firstBit(component);
    visit(component, static_cast<u32>(first.constant().value_or(0) / 32), first & 31,
          layout.width(component));
  }
}

Value asChannels(const Words& words) {
  Builder& builder = *words[0].builder;
  return builder.vector(words).as(builder.module.vectorType(type::F32, 4));
}

Value oneOf(const Texture& texture) {
  return oneIn(texture.builder.word(indexOf(texture.numberFormat())));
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

ImageBinding rawView(const Texture& texture) {
  if (texelBytesOf(texture.dataFormat()) == 0) {
    texture.context.unsupported("the bits of a compressed or unknown format cannot be reached");
  }
  ImageBinding view = texture.view();
  view.format = ImageBinding::Format::Raw;
  view.texelType = TexelType::Uint;
  return view;
}

Value decodeTexel(const Texture& texture, const ImageBinding& view, Value texel) {
  if (texture.control.packed) {
    return unconverted(texture, texel);
  }
  const Value number = texture.builder.word(indexOf(texture.numberFormat()));
  const Value zero = texture.builder.word(0);
  Words components{zero, zero, zero, oneIn(number)};
  forEachComponent(texture, [&](u32 component, u32 word, Value first, Value width) {
    components[component] = isRaw(view)
                                ? decodeComponent(texel.component(word), first, width, number)
                                : texel.component(component).as(type::U32);
  });
  return selectChannels(texture, components);
}

Value borderTexel(const Texture& texture, bool isWhite, bool isOpaque) {
  const Value zero = texture.builder.word(0);
  const Value one = oneOf(texture);
  const Value color = isWhite ? one : zero;
  return selectChannels(texture, {color, color, color, isOpaque ? one : zero});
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
    if (const ChannelSource source = sourceOf(texture, channel); source >= ChannelSource::X) {
      words[indexOf(source) & 3] = texture.data(channel);
    }
  }
  if (!isRaw(view)) {
    const Id scalar = builder.module.operand(texture.texelVector(view.texelType), 0);
    std::ranges::transform(words, words.begin(), [&](Value word) { return word.as(scalar); });
    return builder.vector(words);
  }
  const Value number = builder.word(indexOf(texture.numberFormat()));
  Words bits;
  bits.fill(builder.word(0));
  forEachComponent(texture, [&](u32 component, u32 word, Value first, Value width) {
    bits[word] =
        bits[word] |
        encodeComponent(words[component], width, number, texture.context.options.device.floats)
            << first;
  });
  return builder.vector(bits);
}

} // namespace gcnspv::lower
