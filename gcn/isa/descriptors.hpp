#pragma once

#include "gcn/guest_memory.hpp"

#include <array>

namespace gcnspv::gcn {

/// Named as AMD does, from the highest bits down. Buffers have the first fifteen.
enum class DataFormat : u8 {
  Invalid = 0,
  F8 = 1,
  F16 = 2,
  F8_8 = 3,
  F32 = 4,
  F16_16 = 5,
  F10_11_11 = 6,
  F11_11_10 = 7,
  F10_10_10_2 = 8,
  F2_10_10_10 = 9,
  F8_8_8_8 = 10,
  F32_32 = 11,
  F16_16_16_16 = 12,
  F32_32_32 = 13,
  F32_32_32_32 = 14,
  F5_6_5 = 16,
  F1_5_5_5 = 17,
  F5_5_5_1 = 18,
  F4_4_4_4 = 19,
  F8_24 = 20,
  F24_8 = 21,
  X24_8_32 = 22,
  F5_9_9_9 = 34,
  Bc1 = 35,
  Bc2 = 36,
  Bc3 = 37,
  Bc4 = 38,
  Bc5 = 39,
  Bc6 = 40,
  Bc7 = 41,
  F4_4 = 57,
  F6_5_5 = 58,
};

enum class NumberFormat : u8 {
  Unorm = 0,
  Snorm = 1,
  Uscaled = 2,
  Sscaled = 3,
  Uint = 4,
  Sint = 5,
  SnormNoZero = 6,
  Float = 7,
  // Only a T# has the rest.
  Srgb = 9,
  // Signed numbers, stored with half their range added.
  BiasedNorm = 10,
  BiasedNormNoZero = 11,
  BiasedInt = 12,
  BiasedScaled = 13,
};

/// What DST_SEL puts in a channel.
enum class ChannelSource : u8 { Zero = 0, One = 1, X = 4, Y = 5, Z = 6, W = 7 };

enum class TextureType : u8 {
  T1D = 8,
  T2D = 9,
  T3D = 10,
  Cube = 11,
  T1DArray = 12,
  T2DArray = 13,
  T2DMultisample = 14,
  T2DMultisampleArray = 15,
};

enum class ClampMode : u8 {
  Wrap,
  Mirror,
  LastTexel,
  MirrorOnceLastTexel,
  HalfBorder,
  MirrorOnceHalfBorder,
  Border,
  MirrorOnceBorder,
};

enum class BorderColor : u8 { TransparentBlack, OpaqueBlack, OpaqueWhite, FromTable };

enum class MipFilter : u8 { None, Point, Linear };

/// Along the depth of a volume.
enum class DepthFilter : u8 { AsAcross, Point, Linear };

/// What a filter makes of its texels, numbered as VkSamplerReductionMode is.
enum class FilterMode : u8 { Blend, Minimum, Maximum };

/// The bits of an S#'s filters for magnifying and minifying.
namespace xy_filter {
inline constexpr u32 linear = 1;
inline constexpr u32 anisotropic = 2;
} // namespace xy_filter

struct DescriptorField {
  u8 word;
  BitField bits;
};

template <std::size_t Size>
struct DescriptorWords {
  std::array<u32, Size> words{};

  constexpr u32 operator[](DescriptorField field) const { return field.bits.of(words[field.word]); }
  constexpr void set(DescriptorField field, u32 value) {
    words[field.word] = (words[field.word] & ~field.bits.mask()) | field.bits.holding(value);
  }
  bool operator==(const DescriptorWords&) const = default;
};

/// A V#.
struct BufferDescriptor : DescriptorWords<4> {
  static constexpr DescriptorField baseLow{0, {0, 32}};
  static constexpr DescriptorField baseHigh{1, {0, 8}};
  static constexpr DescriptorField stride{1, {16, 14}};
  static constexpr DescriptorField swizzleEnable{1, {31, 1}};
  static constexpr DescriptorField records{2, {0, 32}};
  static constexpr DescriptorField channelSources{3, {0, 12}}; ///< Three bits each, X first.
  static constexpr DescriptorField numberFormat{3, {12, 3}};
  static constexpr DescriptorField dataFormat{3, {15, 4}};
  static constexpr DescriptorField elementSize{3, {19, 2}}; ///< 2 << this.
  static constexpr DescriptorField indexStride{3, {21, 2}}; ///< 8 << this.
  static constexpr DescriptorField addThreadId{3, {23, 1}};

  u64 base() const { return join64((*this)[baseLow], (*this)[baseHigh]); }
  /// NUM_RECORDS counts bytes if the stride is zero.
  u64 sizeInBytes() const {
    return u64{(*this)[records]} * ((*this)[stride] == 0 ? 1 : (*this)[stride]);
  }
};

/// A T#. Sizes are stored less one.
struct TextureDescriptor : DescriptorWords<8> {
  static constexpr DescriptorField baseIn256Bytes{0, {0, 32}};
  static constexpr DescriptorField minLod{1, {8, 12}};
  static constexpr DescriptorField dataFormat{1, {20, 6}};
  static constexpr DescriptorField numberFormat{1, {26, 4}};
  static constexpr DescriptorField width{2, {0, 14}};
  static constexpr DescriptorField height{2, {14, 14}};
  static constexpr DescriptorField channelSources{3, {0, 12}};
  static constexpr DescriptorField baseLevel{3, {12, 4}};
  static constexpr DescriptorField lastLevel{3, {16, 4}};
  static constexpr DescriptorField tilingIndex{3, {20, 5}};
  static constexpr DescriptorField powerOfTwoPadding{3, {25, 1}};
  static constexpr DescriptorField type{3, {28, 4}};
  static constexpr DescriptorField depth{4, {0, 13}};
  static constexpr DescriptorField pitch{4, {13, 14}};
  static constexpr DescriptorField baseArray{5, {0, 13}};
  static constexpr DescriptorField lastArray{5, {13, 13}};

  u64 base() const { return u64{(*this)[baseIn256Bytes]} << 8; }
};

/// An S#. Levels of detail have eight bits of fraction.
struct SamplerDescriptor : DescriptorWords<4> {
  static constexpr DescriptorField clampX{0, {0, 3}};
  static constexpr DescriptorField clampY{0, {3, 3}};
  static constexpr DescriptorField clampZ{0, {6, 3}};
  static constexpr DescriptorField maxAnisotropy{0, {9, 3}};
  static constexpr DescriptorField depthCompare{0, {12, 3}};
  static constexpr DescriptorField forceUnnormalized{0, {15, 1}};
  static constexpr DescriptorField forceDegamma{0, {20, 1}};
  static constexpr DescriptorField disableCubeWrap{0, {28, 1}};
  static constexpr DescriptorField filterMode{0, {29, 2}};
  static constexpr DescriptorField minLod{1, {0, 12}};
  static constexpr DescriptorField maxLod{1, {12, 12}};
  static constexpr DescriptorField lodBias{2, {0, 14}};
  static constexpr DescriptorField magFilter{2, {20, 2}};
  static constexpr DescriptorField minFilter{2, {22, 2}};
  static constexpr DescriptorField depthFilter{2, {24, 2}};
  static constexpr DescriptorField mipFilter{2, {26, 2}};
  static constexpr DescriptorField borderColorIndex{3, {0, 12}};
  static constexpr DescriptorField borderColorType{3, {30, 2}};
};

} // namespace gcnspv::gcn
