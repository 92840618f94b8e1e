#pragma once

#include "transform/lower/image/texture.hpp"

// What lies past the edges of a texture: an S#'s clamp modes and its border colour.

namespace gcnspv::lower {

enum class Border : u8 {
  None,
  OfDevice, ///< A Vulkan sampler shows it as the hardware does.
  Fixed,    ///< The shader must see to it. It is black or white.
  FromTable,
};

/// For a lookup through `view`. It is never the device's if the shader `readsEachTexel` anyway.
Border findBorder(const Texture& texture, const ImageBinding& view, bool readsEachTexel);

/// The channels of the border, with DST_SEL applied. Its colour is read at each draw.
ir::Value borderTexel(const Texture& texture, bool isFromTable);

/// The clamp mode of one axis, which is read as the shader runs. All values are floats.
class ClampedAxis {
public:
  ClampedAxis(const Texture& texture, u32 axis, bool mayHaveBorder);

  /// A coordinate in texels, kept to where a filter that reaches `lead` texels each way finds at
  /// most half a texel of border, if the mode asks for that.
  ir::Value limited(ir::Value texels, ir::Value extent, ir::Value lead) const;
  /// A texel's normalised centre, repeated or mirrored. Past an edge it is the last texel's, unless
  /// it `isBorder`.
  ir::Value wrapped(ir::Value centre) const;
  ir::Value isBorder(ir::Value wrappedCentre) const;

private:
  ir::Value mode_;
  ir::Value mirrors_;
  ir::Value hasBorder_;
};

} // namespace gcnspv::lower
