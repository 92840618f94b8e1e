#include "emulator-hooks/vulkan/formats.hpp"

#include "gcn/isa/texel_formats.hpp"
#include "ir/spelling.hpp"

namespace gcnspv::vulkan {
namespace {

// clang-format off
#define SWIZZLED(name, data, number, channels) \
  {#name, VK_FORMAT_##name, formatInfoOf(gcn::DataFormat::data).bytes, gcn::DataFormat::data, \
   gcn::NumberFormat::number, channels}
#define FORMAT(name, data, number) SWIZZLED(name, data, number, "RGBA")
#define INTEGER(layout, pack, data) \
  FORMAT(layout##_UINT##pack, data, Uint), FORMAT(layout##_SINT##pack, data, Sint)
#define FIXED_POINT(layout, pack, data) \
  FORMAT(layout##_UNORM##pack, data, Unorm), \
  FORMAT(layout##_SNORM##pack, data, Snorm), \
  FORMAT(layout##_USCALED##pack, data, Uscaled), \
  FORMAT(layout##_SSCALED##pack, data, Sscaled), INTEGER(layout, pack, data)
#define BITS_8(layout, pack, data) \
  FIXED_POINT(layout, pack, data), FORMAT(layout##_SRGB##pack, data, Srgb)
#define BITS_16(layout, data) \
  FIXED_POINT(layout, , data), FORMAT(layout##_SFLOAT, data, Float)
#define BITS_32(layout, data) \
  INTEGER(layout, , data), FORMAT(layout##_SFLOAT, data, Float)
#define BLOCKS(layout, other, data, number) \
  FORMAT(layout##_UNORM_BLOCK, data, Unorm), \
  FORMAT(layout##_##other##_BLOCK, data, number)

/// Vulkan's names for the formats of gcn/isa/texel_formats.hpp. A texture takes the first that fits it.
constexpr Format formats[] = {
    BITS_8(R8, , F8),
    BITS_8(R8G8, , F8_8),
    BITS_8(R8G8B8A8, , F8_8_8_8),
    BITS_8(B8G8R8A8, , F8_8_8_8),
    BITS_8(A8B8G8R8, _PACK32, F8_8_8_8),
    BITS_16(R16, F16),
    BITS_16(R16G16, F16_16),
    BITS_16(R16G16B16A16, F16_16_16_16),
    BITS_32(R32, F32),
    BITS_32(R32G32, F32_32),
    BITS_32(R32G32B32, F32_32_32),
    BITS_32(R32G32B32A32, F32_32_32_32),
    FIXED_POINT(A2B10G10R10, _PACK32, F2_10_10_10),
    FIXED_POINT(A2R10G10B10, _PACK32, F2_10_10_10),
    FORMAT(B10G11R11_UFLOAT_PACK32, F10_11_11, Float),
    FORMAT(E5B9G9R9_UFLOAT_PACK32, F5_9_9_9, Float),
    // Of the orders that Vulkan has for a packing, textures take the one that most devices have.
    SWIZZLED(R5G6B5_UNORM_PACK16, F5_6_5, Unorm, "BGRA"),
    SWIZZLED(A1R5G5B5_UNORM_PACK16, F1_5_5_5, Unorm, "BGRA"),
    SWIZZLED(R5G5B5A1_UNORM_PACK16, F5_5_5_1, Unorm, "ABGR"),
    SWIZZLED(B4G4R4A4_UNORM_PACK16, F4_4_4_4, Unorm, "ARGB"),
    FORMAT(B5G6R5_UNORM_PACK16, F5_6_5, Unorm),
    FORMAT(B5G5R5A1_UNORM_PACK16, F5_5_5_1, Unorm),
    FORMAT(R4G4B4A4_UNORM_PACK16, F4_4_4_4, Unorm),
    BLOCKS(BC1_RGBA, SRGB, Bc1, Srgb),
    BLOCKS(BC2, SRGB, Bc2, Srgb),
    BLOCKS(BC3, SRGB, Bc3, Srgb),
    BLOCKS(BC4, SNORM, Bc4, Snorm),
    BLOCKS(BC5, SNORM, Bc5, Snorm),
    BLOCKS(BC7, SRGB, Bc7, Srgb),
    // BC6 always holds floats: its number format only says whether they have a sign.
    FORMAT(BC6H_UFLOAT_BLOCK, Bc6, Unorm),
    FORMAT(BC6H_SFLOAT_BLOCK, Bc6, Snorm),
    FORMAT(D16_UNORM, F16, Unorm),
    FORMAT(X8_D24_UNORM_PACK32, F8_24, Unorm),
    FORMAT(D32_SFLOAT, F32, Float),
    FORMAT(S8_UINT, F8, Uint),
    FORMAT(D16_UNORM_S8_UINT, F16, Unorm),
    FORMAT(D24_UNORM_S8_UINT, F8_24, Unorm),
    FORMAT(D32_SFLOAT_S8_UINT, F32, Float),
};
// clang-format on

bool canBeTarget(const Format& format, bool isColor) {
  return (format.aspect() == VK_IMAGE_ASPECT_COLOR_BIT) == isColor && format.blockSide() == 1;
}

} // namespace

const Format& textureFormat(gcn::DataFormat data, gcn::NumberFormat number, bool depth) {
  for (const Format& format : formats) {
    if (format.data == data && format.number == number && format.isDepth() == depth) {
      return format;
    }
  }
  fail(ErrorCode::Unsupported,
       "Vulkan has no {} format for a texture with DATA_FORMAT {} and NUM_FORMAT {}",
       depth ? "depth" : "colour", static_cast<u32>(data), static_cast<u32>(number));
}

const Format& targetFormat(std::string_view name, bool isColor) {
  std::vector<std::string_view> names;
  for (const Format& format : formats) {
    if (!canBeTarget(format, isColor)) {
      continue;
    }
    if (format.name == name) {
      return format;
    }
    names.push_back(format.name);
  }
  fail(ErrorCode::BadInput, "unknown {} target format \"{}\"; give a name such as {}",
       isColor ? "colour" : "depth", name,
       likelyMeant(name, names).value_or(isColor ? "R8G8B8A8_UNORM" : "D32_SFLOAT"));
}

const Format& targetFormat(VkFormat wanted, bool isColor) {
  for (const Format& format : formats) {
    if (format.vulkan == wanted && canBeTarget(format, isColor)) {
      return format;
    }
  }
  fail(ErrorCode::Unsupported, "VkFormat {} is none that a guest's {} target can have",
       static_cast<u32>(wanted), isColor ? "colour" : "depth");
}

} // namespace gcnspv::vulkan
