#pragma once

#include "gcn/isa/descriptors.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>

namespace gcnspv::gcn {

/// Sets of NumberFormat, a bit for each.
namespace number_set {
inline constexpr u16 none = 0;
inline constexpr u16 unorm = 1 << 0;
inline constexpr u16 snorm = 1 << 1;
inline constexpr u16 scaled = 1 << 2 | 1 << 3;
inline constexpr u16 unsignedInt = 1 << 4;
inline constexpr u16 signedInt = 1 << 5;
inline constexpr u16 noZero = 1 << 6;
inline constexpr u16 real = 1 << 7;
inline constexpr u16 norm = unorm | snorm;
inline constexpr u16 ints = unsignedInt | signedInt;
inline constexpr u16 rare = scaled | noZero;
inline constexpr u16 fixed = norm | ints | rare;
} // namespace number_set

/// What is known of a DataFormat. The interpreter has its own reading.
struct FormatInfo {
  DataFormat data = DataFormat::Invalid;
  u8 bytes = 0; ///< Of a texel, or of a compressed block.
  /// In bits, from X on, which is the lowest; zero for a component that it lacks.
  std::array<u8, 4> widths{};
  bool hasSrgb = false;
  /// Numbers for which Vulkan has no format that devices sample, so that the shader decodes them.
  u16 foreign = 0;
  u16 fetched = 0; ///< Numbers that every device fetches as a vertex attribute.
  /// Of a storage image, for Unorm, Snorm, Uint, Sint and Float. One word is always seen as bits,
  /// so that stores and atomics meet in one view.
  std::array<SpvImageFormat, 5> storage{};

  constexpr bool isCompressed() const { return data >= DataFormat::Bc1 && data <= DataFormat::Bc7; }
  constexpr bool hasNarrowSrgb() const { return hasSrgb && bytes < 4; }
  constexpr bool hasStencil() const {
    return data >= DataFormat::F8_24 && data <= DataFormat::X24_8_32;
  }
  /// Whether a T#'s DST_SEL finds the only component as W too.
  constexpr bool repeatsXAsW() const {
    return data == DataFormat::F8 || data == DataFormat::F16 || data == DataFormat::F32;
  }
  constexpr u32 widest() const { return std::ranges::max(widths); }
};

/// By DataFormat. A number that names none has an empty row.
inline constexpr std::array<FormatInfo, 64> formatInfos = [] {
  using enum DataFormat;
  using namespace number_set;
  // clang-format off
#define STORED(a, b, c, d, e) \
  {SpvImageFormat##a, SpvImageFormat##b, SpvImageFormat##c, SpvImageFormat##d, SpvImageFormat##e}
  constexpr FormatInfo rows[] = {
    // format    bytes  widths            sRGB   foreign              fetched             storage
    {F8,           1,  {8},              true,  rare,                norm | ints,        STORED(R8, R8Snorm, R8ui, R8i, Unknown)},
    {F8_8,         2,  {8, 8},           true,  rare,                norm | ints,        STORED(Rg8, Rg8Snorm, Rg8ui, Rg8i, Unknown)},
    {F8_8_8_8,     4,  {8, 8, 8, 8},     true,  rare,                norm | ints,        STORED(Rgba8, Rgba8Snorm, Rgba8ui, Rgba8i, Unknown)},
    {F16,          2,  {16},             false, rare,                norm | ints | real, STORED(R16, R16Snorm, R16ui, R16i, R16f)},
    {F16_16,       4,  {16, 16},         false, rare,                norm | ints | real, STORED(Rg16, Rg16Snorm, Rg16ui, Rg16i, Rg16f)},
    {F16_16_16_16, 8,  {16, 16, 16, 16}, false, rare,                norm | ints | real, STORED(Rgba16, Rgba16Snorm, Rgba16ui, Rgba16i, Rgba16f)},
    {F32,          4,  {32},             false, rare | norm,         ints | real},
    {F32_32,       8,  {32, 32},         false, rare | norm,         ints | real,        STORED(Unknown, Unknown, Rg32ui, Rg32i, Rg32f)},
    {F32_32_32,    12, {32, 32, 32},     false, rare | norm,         ints | real},
    {F32_32_32_32, 16, {32, 32, 32, 32}, false, rare | norm,         ints | real,        STORED(Unknown, Unknown, Rgba32ui, Rgba32i, Rgba32f)},
    {F10_11_11,    4,  {11, 11, 10},     false, fixed,               none,               STORED(Unknown, Unknown, Unknown, Unknown, R11fG11fB10f)},
    {F11_11_10,    4,  {10, 11, 11},     false, fixed | real},
    {F10_10_10_2,  4,  {2, 10, 10, 10},  false, fixed | real},
    {F2_10_10_10,  4,  {10, 10, 10, 2},  false, rare | snorm | signedInt, unorm,              STORED(Rgb10A2, Unknown, Rgb10a2ui, Unknown, Unknown)},
    {F5_6_5,       2,  {5, 6, 5},        false, fixed & ~unorm},
    {F1_5_5_5,     2,  {5, 5, 5, 1},     false, fixed & ~unorm},
    {F5_5_5_1,     2,  {1, 5, 5, 5},     false, fixed & ~unorm},
    {F4_4_4_4,     2,  {4, 4, 4, 4},     false, fixed & ~unorm},
    {F4_4,         1,  {4, 4},           false, fixed},
    {F6_5_5,       2,  {5, 5, 6},        false, fixed},
    {F5_9_9_9,     4,  {9, 9, 9}},
    // Only the depth of these is read.
    {F8_24,        4,  {24}},
    {F24_8,        4,  {24}},
    {X24_8_32,     8,  {32}},
    // With the widths that they decompress to.
    {Bc1,          8,  {8, 8, 8, 8},     true},
    {Bc2,          16, {8, 8, 8, 8},     true},
    {Bc3,          16, {8, 8, 8, 8},     true},
    {Bc4,          8,  {8}},
    {Bc5,          16, {8, 8}},
    {Bc6,          16, {16, 16, 16}},
    {Bc7,          16, {8, 8, 8, 8},     true},
  };
#undef STORED
  // clang-format on
  std::array<FormatInfo, 64> all{};
  for (const FormatInfo& row : rows) {
    all[static_cast<u8>(row.data)] = row;
  }
  return all;
}();

constexpr const FormatInfo& formatInfoOf(DataFormat format) {
  return formatInfos[static_cast<u8>(format) % formatInfos.size()];
}

constexpr bool hasNumber(u16 numbers, NumberFormat number) {
  return (numbers >> static_cast<u8>(number) & 1) != 0;
}

/// Four for a format that is not known.
constexpr u32 componentCountOf(DataFormat format) {
  const auto absent = static_cast<u32>(std::ranges::count(formatInfoOf(format).widths, 0));
  return absent == 4 ? 4 : 4 - absent;
}

/// Zero for a format of blocks, and for one that is not known.
constexpr u32 texelBytesOf(DataFormat format) {
  return formatInfoOf(format).isCompressed() ? 0 : formatInfoOf(format).bytes;
}

constexpr bool isBiased(NumberFormat number) {
  return number >= NumberFormat::BiasedNorm && number <= NumberFormat::BiasedScaled;
}

/// The number format in which a view shows compressed blocks.
constexpr NumberFormat numberOfBlocks(DataFormat data, NumberFormat given) {
  using enum NumberFormat;
  const bool hasSign = given == Snorm || given == Sscaled || given == Sint || given == SnormNoZero;
  if (formatInfoOf(data).hasSrgb) {
    return given == Srgb ? Srgb : Unorm;
  }
  return hasSign ? Snorm : Unorm;
}

/// What stands in for a number format that a texture's data format lacks: see docs/isa-notes.md.
constexpr NumberFormat effectiveNumber(DataFormat data, NumberFormat given) {
  using enum NumberFormat;
  const FormatInfo& format = formatInfoOf(data);
  if (format.bytes == 0 || format.hasStencil()) {
    return given;
  }
  if (data == DataFormat::F5_9_9_9) {
    return Float;
  }
  if (data == DataFormat::Bc6) {
    return given == Srgb ? Srgb : numberOfBlocks(data, given);
  }
  if (given == Float && format.widest() <= 10) {
    return format.isCompressed() ? Unorm : Uint;
  }
  return given <= Float || isBiased(given) || (given == Srgb && format.hasSrgb) ? given : Unorm;
}

/// All that a translation usually needs to know of a texture's format. The shader converts a
/// foreign one, and sRGB of one or two components where the device lacks that.
enum class TexelKind : u8 { Float, Uint, Sint, Foreign, Fmask, NarrowSrgb };

/// From the word of a T# that holds its formats.
constexpr TexelKind texelKindOf(u32 word) {
  constexpr u32 firstFmask = 44;
  constexpr u32 lastFmask = 56;
  const u32 data = TextureDescriptor::dataFormat.bits.of(word);
  const auto number = static_cast<NumberFormat>(TextureDescriptor::numberFormat.bits.of(word));
  if (data >= firstFmask && data <= lastFmask) {
    return TexelKind::Fmask;
  }
  const FormatInfo& format = formatInfos[data];
  const NumberFormat effective = effectiveNumber(format.data, number);
  if (format.isCompressed()) {
    return effective == numberOfBlocks(format.data, number) ? TexelKind::Float : TexelKind::Foreign;
  }
  if (hasNumber(format.foreign, number) || effective != number ||
      (isBiased(number) && format.bytes != 0)) {
    return TexelKind::Foreign;
  }
  if (number == NumberFormat::Srgb && format.hasNarrowSrgb()) {
    return TexelKind::NarrowSrgb;
  }
  return number == NumberFormat::Uint   ? TexelKind::Uint
         : number == NumberFormat::Sint ? TexelKind::Sint
                                        : TexelKind::Float;
}

} // namespace gcnspv::gcn
