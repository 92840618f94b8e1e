#pragma once

#include "transform/lower/image/texture.hpp"

// What a view cannot do for the shader. A register's channels are four floats that hold its bits.

namespace gcnspv::lower {

/// The view through which a texture's bits are seen as words.
ImageBinding rawView(const Texture& texture);

/// The view that loads and samples read: a raw one for a foreign format that is not compressed.
ImageBinding sampledView(const Texture& texture);

/// Channels from a texel of `sampledView`.
ir::Value convertSampled(const Texture& texture, ir::Value texel);

/// Channels of UNORM components, with those of colours decoded as sRGB.
ir::Value withoutGamma(const Texture& texture, ir::Value channels);

/// DST_SEL: the channels for four components, which are words.
ir::Value selectChannels(const Texture& texture, const std::array<ir::Value, 4>& components);

gcn::ChannelSource sourceOf(const Texture& texture, u32 channel);
inline constexpr u32 sourcesInOrder = 07654;

/// The bits of a one in the texture's kind of numbers.
ir::Value oneOf(const Texture& texture);

/// Channels from a texel of a raw or a storage view, with DST_SEL applied.
ir::Value decodeTexel(const Texture& texture, const ImageBinding& view, ir::Value texel);

/// The channels of a load that misses its texture: zeros, but for the ones of DST_SEL.
ir::Value missedTexel(const Texture& texture);

/// Whether the instruction reads an alpha that the format lacks. Where a robust device misses such
/// a texture, it gives one.
bool readsAbsentAlpha(const Texture& texture);

/// The texel that a store's data makes for its view.
ir::Value encodeTexel(const Texture& texture, const ImageBinding& view);

} // namespace gcnspv::lower
