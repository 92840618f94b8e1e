#pragma once

#include "gcn/isa/descriptors.hpp"

#include <algorithm>

// Whether what a shader writes through one descriptor can be read through another.

namespace gcnspv {

/// Whether an instruction can come to more than the first level, or slice, of its T#.
struct ImageReach {
  bool hasLevels = false;
  bool hasSlices = false;

  bool operator==(const ImageReach&) const = default;
};

enum class Overlap : u8 {
  None,
  SameView,    ///< The same levels and slices of one texture, in formats of the same size.
  SameTexture, ///< Some of the same.
  Other,
};

/// A T#, and another or a V#. Words are numbers, or stand for them.
template <typename Word>
struct ImagePair {
  std::array<Word, 8> image;
  std::array<Word, 8> other; ///< A V# has the first four.
  ImageReach imageReach;
  ImageReach otherReach;
  bool otherIsBuffer = false;
  Overlap overlap = Overlap::None;

  ImagePair<u32> withWords(auto wordFor) const {
    ImagePair<u32> pair{{}, {}, imageReach, otherReach, otherIsBuffer, overlap};
    std::ranges::transform(image, pair.image.begin(), wordFor);
    std::ranges::transform(other, pair.other.begin(), wordFor);
    return pair;
  }
  bool operator==(const ImagePair&) const = default;
};

/// Whether a shader can find the texels in guest memory, and convert them, by itself.
bool hasAddressableTexels(const gcn::TextureDescriptor& texture);

/// Tiling hides where a later level or slice lies, which is taken to be as early as it can. A V#
/// without bounds meets a texture past its start only if that has addressable texels, as any
/// other would be refused.
Overlap findOverlap(const ImagePair<u32>& pair);

// What the lane model must know of the V#s of a dispatch: which can reach the same bytes.

/// All that a shader's accesses through one V# have in common, whatever that V# holds.
struct BufferUse {
  /// The largest offset that goes unchecked if there is a stride.
  u64 unchecked = 0;
  /// The largest offset of a typed access, and the widest element that an instruction names.
  u32 typedOffset = 0;
  u32 elementBytes = 0;
  /// The most that an address is rounded down to.
  u32 unit = 1;
  bool usesOwnFormat = false;
  bool isIndexed = false;
};

/// A V# with its use.
class UsedBuffer {
public:
  UsedBuffer(const gcn::BufferDescriptor& descriptor, const BufferUse& use);

  bool isApartFrom(const UsedBuffer& other) const;
  /// Whether both are plain, and equal indices and offsets mean equal addresses in them.
  bool isLaidOutLike(const UsedBuffer& other) const;

private:
  /// Whether it is aligned, its addresses are linear, and indexed accesses keep to their records.
  bool isPlain_;
  u32 stride_;
  u64 base_;
  u64 start_;
  u64 end_;
};

} // namespace gcnspv
