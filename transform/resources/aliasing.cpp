#include "transform/resources/aliasing.hpp"

#include "gcn/isa/registers.hpp"
#include "gcn/isa/texel_formats.hpp"
#include "gcn/isa/texture_layout.hpp"

namespace gcnspv {
namespace {

using gcn::BufferDescriptor;
using gcn::TextureDescriptor;
using gcn::TextureType;

/// Of levels or slices, both included.
struct Interval {
  u32 first;
  u32 last;

  bool meets(const Interval& other) const { return first <= other.last && other.first <= last; }
};

/// Evenly spaced rows of bytes, from `start` to `end`.
struct ByteRows {
  u64 start = 0;
  u64 end = 0;
  u64 pitch = 0; ///< Zero if there are no gaps.
  u64 rowBytes = 0;

  bool meets(const ByteRows& other) const {
    if (std::min(end, other.end) <= std::max(start, other.start)) {
      return false;
    }
    if (pitch == 0 || pitch != other.pitch) {
      return true;
    }
    // Two parts of one surface may lie side by side.
    const u64 column = (other.start % pitch + pitch - start % pitch) % pitch;
    return column < rowBytes || column + other.rowBytes > pitch;
  }
};

/// The part of a texture that an instruction can come to.
class ReachedTexels {
public:
  ReachedTexels(const std::array<u32, 8>& words, ImageReach reach)
      : texture_{{words}}, type_(typeOf(texture_)), reach_(reach) {
    using enum gcn::DataFormat;
    const auto format = static_cast<gcn::DataFormat>(texture_[TextureDescriptor::dataFormat]);
    blockSide_ = format >= Bc1 && format <= Bc7 ? 4 : 1;
    elementBytes_ = blockSide_ == 1                  ? texelBytesOf(format)
                    : format == Bc1 || format == Bc4 ? 8
                                                     : 16;
  }

  bool isEmpty() const { return isNull(texture_) || elementBytes_ == 0; }

  /// Whether a texel has the same coordinates in both.
  bool isLaidOutLike(const ReachedTexels& other) const {
    using Field = TextureDescriptor;
    return isSameIn(other, {Field::baseIn256Bytes, Field::width, Field::height, Field::pitch,
                            Field::tilingIndex}) &&
           elementBytes_ == other.elementBytes_ && blockSide_ == other.blockSide_ &&
           axes() == other.axes() && samplesOf(texture_) == samplesOf(other.texture_);
  }

  Overlap overlapInSameLayout(const ReachedTexels& other) const {
    using Field = TextureDescriptor;
    if (!levels().meets(other.levels()) || !slices().meets(other.slices())) {
      return Overlap::None;
    }
    return isSameIn(other, {Field::type, Field::depth, Field::baseLevel, Field::lastLevel,
                            Field::baseArray, Field::lastArray})
               ? Overlap::SameView
               : Overlap::SameTexture;
  }

  /// Whether `test` holds for the bytes of some level.
  bool anyLevel(auto test) const {
    const auto [first, last] = levels();
    for (u32 index = first; index <= last; ++index) {
      if (test(gcn::isLinear(texture_) ? bytesOfLinear(index) : bytesOfTiled(index))) {
        return true;
      }
    }
    return false;
  }

private:
  bool isSameIn(const ReachedTexels& other,
                std::initializer_list<gcn::DescriptorField> fields) const {
    return std::ranges::all_of(fields,
                               [&](auto each) { return texture_[each] == other.texture_[each]; });
  }

  u32 axes() const {
    using enum TextureType;
    return type_ == T1D || type_ == T1DArray ? 1 : type_ == T3D ? 3 : 2;
  }

  Interval from(gcn::DescriptorField first, u32 last, bool goesOn) const {
    return {texture_[first], std::max(texture_[first], goesOn ? last : 0)};
  }

  Interval levels() const {
    using Field = TextureDescriptor;
    return type_ >= TextureType::T2DMultisample
               ? Interval{0, 0}
               : from(Field::baseLevel, texture_[Field::lastLevel], reach_.hasLevels);
  }

  Interval slices() const {
    using enum TextureType;
    const bool isArray = type_ > Cube && type_ != T2DMultisample;
    return type_ == T3D ? Interval{0, texture_[TextureDescriptor::depth]}
                        : from(TextureDescriptor::baseArray, lastSliceOf(texture_),
                               type_ == Cube || (isArray && reach_.hasSlices));
  }

  u32 elementsIn(u32 texels) const { return divideRoundingUp(texels, blockSide_); }

  /// The first and one past the last, each sample counted as one.
  std::pair<u64, u64> slicesOf(const gcn::TextureLevel& level) const {
    const u64 samples = samplesOf(texture_);
    return {slices().first * samples, std::min<u64>((slices().last + 1) * samples, level.slices)};
  }

  ByteRows bytesOfLinear(u32 index) const {
    const gcn::TextureLevel level = levelOf(texture_, index, elementBytes_, blockSide_);
    const auto [first, end] = slicesOf(level);
    const u64 rowBytes = u64{elementsIn(level.width)} * elementBytes_;
    const u64 lastRow =
        (end - 1) * level.slicePitch + (elementsIn(level.height) - 1) * level.rowPitch;
    return {level.address + first * level.slicePitch, level.address + lastRow + rowBytes,
            level.rowPitch, rowBytes};
  }

  /// Tiling pads each slice to squares of eight elements at least.
  ByteRows bytesOfTiled(u32 index) const {
    const auto paddedSlice = [&](const gcn::TextureLevel& level) {
      constexpr u32 side = 8;
      return u64{divideRoundingUp(elementsIn(level.width), side)} *
             divideRoundingUp(elementsIn(level.height), side) * side * side * elementBytes_;
    };
    u64 start = texture_.base();
    gcn::TextureLevel level = levelOf(texture_, 0, elementBytes_, blockSide_);
    for (u32 next = 1; next <= index; ++next) {
      start += paddedSlice(level) * level.slices;
      level = levelOf(texture_, next, elementBytes_, blockSide_);
    }
    const auto [first, end] = slicesOf(level);
    const u64 packedSlice = u64{elementsIn(level.width)} * elementsIn(level.height) * elementBytes_;
    return {start + first * paddedSlice(level),
            start + (end - 1) * paddedSlice(level) + packedSlice};
  }

  TextureDescriptor texture_;
  TextureType type_;
  ImageReach reach_;
  u32 elementBytes_;
  u32 blockSide_;
};

ByteRows bytesOfBuffer(const std::array<u32, 8>& words, bool countsWithoutBounds) {
  // Games give a V# without bounds the largest size, which says only where it starts.
  constexpr u64 endless = u64{1} << 30;
  const gcn::BufferDescriptor buffer{{{words[0], words[1], words[2], words[3]}}};
  const u64 size = buffer.sizeInBytes();
  return {buffer.base(), buffer.base() + (size < endless || countsWithoutBounds ? size : 1)};
}

} // namespace

bool hasAddressableTexels(const TextureDescriptor& texture) {
  using Field = TextureDescriptor;
  const auto data = static_cast<gcn::DataFormat>(texture[Field::dataFormat]);
  if (!gcn::isLinear(texture) || isNull(texture) || texelBytesOf(data) == 0 ||
      formatInfoOf(data).hasStencil() || typeOf(texture) >= TextureType::T2DMultisample ||
      texture[Field::baseLevel] > texture[Field::lastLevel]) {
    return false;
  }
  const gcn::TextureLevel last = levelOf(texture, texture[Field::lastLevel], texelBytesOf(data), 1);
  return last.address + last.slices * last.slicePitch - texture.base() < u64{1} << 31;
}

Overlap findOverlap(const ImagePair<u32>& pair) {
  const ReachedTexels image(pair.image, pair.imageReach);
  const auto meetsImage = [&](const ByteRows& bytes) {
    return image.anyLevel([&](const ByteRows& own) { return own.meets(bytes); });
  };
  if (image.isEmpty()) {
    return Overlap::None;
  }
  if (pair.otherIsBuffer) {
    const bool meets =
        meetsImage(bytesOfBuffer(pair.other, true)) &&
        (hasAddressableTexels({{pair.image}}) || meetsImage(bytesOfBuffer(pair.other, false)));
    return meets ? Overlap::Other : Overlap::None;
  }
  const ReachedTexels other(pair.other, pair.otherReach);
  if (other.isEmpty()) {
    return Overlap::None;
  }
  if (image.isLaidOutLike(other)) {
    return image.overlapInSameLayout(other);
  }
  return other.anyLevel(meetsImage) ? Overlap::Other : Overlap::None;
}

UsedBuffer::UsedBuffer(const BufferDescriptor& descriptor, const BufferUse& use)
    : stride_(descriptor[BufferDescriptor::stride]), base_(descriptor.base()) {
  const auto format = static_cast<gcn::DataFormat>(descriptor[BufferDescriptor::dataFormat]);
  const u32 element = std::max(use.elementBytes, use.usesOwnFormat ? texelBytesOf(format) : 0);
  const u64 unit = std::max(use.unit, std::min(element, 4U));
  // Only the first byte of an element is checked.
  const u32 room = stride_ == 0 ? 1 : stride_ - std::min(use.typedOffset, stride_ - 1);
  const u32 spill = element - std::min(element, room);
  const u64 beyond = spill + (stride_ == 0 ? 0 : use.unchecked);

  const bool swizzles = descriptor[BufferDescriptor::swizzleEnable] != 0;
  const u64 spread = swizzles ? gcn::waveSize * (stride_ + 16 + beyond) : 0;
  const u64 size = descriptor.sizeInBytes();
  start_ = base_ / unit * unit;
  end_ = size == 0 ? start_ : (base_ + size + beyond + spread + unit - 1) / unit * unit;

  const bool keepsToRecords = stride_ != 0 && stride_ % unit == 0 && spill == 0;
  isPlain_ = !swizzles && descriptor[BufferDescriptor::addThreadId] == 0 && start_ == base_ &&
             (keepsToRecords || !use.isIndexed);
}

bool UsedBuffer::isApartFrom(const UsedBuffer& other) const {
  return std::min(end_, other.end_) <= std::max(start_, other.start_);
}

bool UsedBuffer::isLaidOutLike(const UsedBuffer& other) const {
  return isPlain_ && other.isPlain_ && base_ == other.base_ && stride_ == other.stride_;
}

} // namespace gcnspv
