#pragma once

#include "gcn/isa/descriptors.hpp"

namespace gcnspv::gcn {

/// Where all the slices of one level lie in guest memory.
struct TextureLevel {
  u64 address = 0;
  u32 width = 1;
  u32 height = 1;
  u32 slices = 1; ///< Layers times samples, or the depth of a volume.
  u64 rowPitch = 0;
  u64 slicePitch = 0;

  bool operator==(const TextureLevel&) const = default;
};

inline TextureType typeOf(const TextureDescriptor& texture) {
  return static_cast<TextureType>(texture[TextureDescriptor::type]);
}

/// A multisampled texture has one level, and LAST_LEVEL counts its samples.
u32 samplesOf(const TextureDescriptor& texture);
inline constexpr u32 cubeFaces = 6;
/// How many faces follow the first, if each cube that so many begin is whole.
constexpr u32 inWholeCubes(u32 laterFaces) {
  return laterFaces / cubeFaces * cubeFaces + cubeFaces - 1;
}
/// LAST_ARRAY; for a cube, the last face of the cube that it lies in, as far as DEPTH goes.
u32 lastSliceOf(const TextureDescriptor& texture);
bool isNull(const TextureDescriptor& texture);
bool isLinear(const TextureDescriptor& texture);
inline constexpr u32 linearAlignedTiling = 8;

/// Counted from the base, as a linear texture has it. An element is a square block of texels.
TextureLevel levelOf(const TextureDescriptor& texture, u32 level, u32 elementBytes, u32 blockSide);

} // namespace gcnspv::gcn
