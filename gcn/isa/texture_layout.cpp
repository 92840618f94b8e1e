#include "gcn/isa/texture_layout.hpp"

#include <algorithm>
#include <bit>

namespace gcnspv::gcn {
namespace {

/// Rows grow in steps of 8 elements and 64 bytes until a slice is a multiple of 64 elements and
/// 256 bytes.
u64 paddedPitch(u32 elements, u32 rows, u32 elementBytes) {
  const u32 step = std::max(8U, 64 / elementBytes);
  const u32 sliceMultiple = std::max(64U, 256 / elementBytes);
  u64 pitch = u64{divideRoundingUp(elements, step)} * step;
  while (pitch * rows % sliceMultiple != 0) {
    pitch += step;
  }
  return pitch;
}

} // namespace

u32 samplesOf(const TextureDescriptor& texture) {
  const bool hasSamples = typeOf(texture) >= TextureType::T2DMultisample;
  return hasSamples ? 1U << texture[TextureDescriptor::lastLevel] : 1;
}

u32 lastSliceOf(const TextureDescriptor& texture) {
  const u32 first = texture[TextureDescriptor::baseArray];
  const u32 last = texture[TextureDescriptor::lastArray];
  if (typeOf(texture) != TextureType::Cube || last < first) {
    return last;
  }
  const u32 faces = cubeFaces * (texture[TextureDescriptor::depth] + 1);
  return std::min(first + inWholeCubes(last - first), faces - 1);
}

bool isNull(const TextureDescriptor& texture) {
  return static_cast<DataFormat>(texture[TextureDescriptor::dataFormat]) == DataFormat::Invalid ||
         typeOf(texture) < TextureType::T1D;
}

bool isLinear(const TextureDescriptor& texture) {
  return texture[TextureDescriptor::tilingIndex] == linearAlignedTiling;
}

TextureLevel levelOf(const TextureDescriptor& texture, u32 level, u32 elementBytes, u32 blockSide) {
  using Field = TextureDescriptor;
  const TextureType type = typeOf(texture);
  const bool is1D = type == TextureType::T1D || type == TextureType::T1DArray;
  const u32 height = is1D ? 1 : texture[Field::height] + 1;
  const u32 slices =
      (texture[Field::depth] + 1) * (type == TextureType::Cube ? cubeFaces : samplesOf(texture));
  const auto padded = [&](u32 size) {
    return texture[Field::powerOfTwoPadding] != 0 ? std::bit_ceil(size) : size;
  };

  // A T# of 128 bits has no pitch.
  const bool hasPitch = texture[Field::pitch] != 0 || texture[Field::width] == 0;

  TextureLevel found{.address = texture.base()};
  for (u32 index = 0; index <= level; ++index) {
    const auto shrunk = [&](u32 size) { return std::max(size >> index, 1U); };
    found = {found.address + found.slicePitch * padded(found.slices),
             shrunk(texture[Field::width] + 1), shrunk(height),
             type == TextureType::T3D ? shrunk(slices) : slices};
    const u32 rows = divideRoundingUp(padded(found.height), blockSide);
    const u32 pitch = shrunk(texture[hasPitch ? Field::pitch : Field::width] + 1);
    const bool isGiven = index == 0 && hasPitch;
    const u32 elements = divideRoundingUp(isGiven ? pitch : padded(pitch), blockSide);
    found.rowPitch =
        elementBytes * (isGiven ? u64{elements} : paddedPitch(elements, rows, elementBytes));
    found.slicePitch = found.rowPitch * rows;
  }
  return found;
}

} // namespace gcnspv::gcn
