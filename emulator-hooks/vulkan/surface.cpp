#include "emulator-hooks/vulkan/surface.hpp"

#include "emulator-hooks/vulkan/sampler.hpp"
#include "gcn/isa/texel_formats.hpp"

#include <algorithm>
#include <bit>

namespace gcnspv::vulkan {
namespace {

using gcn::DataFormat;
using gcn::NumberFormat;
using gcn::TextureType;
using Texture = gcn::TextureDescriptor;

/// Where the texels of one image lie in guest memory.
struct Surface {
  using Level = gcn::TextureLevel;

  const Format* format = nullptr;
  u32 dimensions = 2;
  std::vector<Level> levels;
  u32 samples = 1;
  u32 flags = 0;
};

bool has(const gcnspv_image_binding& binding, u32 flags) {
  return (binding.flags & flags) != 0;
}

constexpr Format wideIntegers = {"R64_UINT",         VK_FORMAT_R64_UINT, 8,
                                 DataFormat::F32_32, NumberFormat::Uint, "RGBA"};

const Format& formatFor(const Texture& texture, const gcnspv_image_binding& binding) {
  using enum DataFormat;
  const auto data = static_cast<DataFormat>(texture[Texture::dataFormat]);
  auto number = static_cast<NumberFormat>(texture[Texture::numberFormat]);
  if (has(binding, GCNSPV_IMAGE_RAW_64)) {
    return wideIntegers;
  }
  if (has(binding, GCNSPV_IMAGE_RAW)) {
    constexpr std::array byWords = {F32, F32_32, F32_32_32, F32_32_32_32};
    const u32 bytes = gcn::texelBytesOf(data);
    if (bytes == 0) {
      fail(ErrorCode::BadInput,
           "the texture at {:#x} has no bits that a raw view can show: its DATA_FORMAT is {}",
           texture.base(), indexOf(data));
    }
    return textureFormat(bytes == 1   ? F8
                         : bytes == 2 ? F16
                                      : byWords.at(bytes / 4 - 1),
                         NumberFormat::Uint, false);
  }
  if (has(binding, GCNSPV_IMAGE_SRGB) && formatInfoOf(data).hasSrgb) {
    number = NumberFormat::Srgb;
  }
  if (formatInfoOf(data).isCompressed()) {
    number = gcn::numberOfBlocks(data, number);
  }
  // No colour format has 24 bits in a channel.
  return textureFormat(data, number, has(binding, GCNSPV_BINDING_DEPTH_COMPARE) || data == F8_24);
}

Surface nullSurface(const gcnspv_image_binding& binding) {
  const bool isDepth = has(binding, GCNSPV_BINDING_DEPTH_COMPARE);
  const NumberFormat number = has(binding, GCNSPV_IMAGE_UINT)   ? NumberFormat::Uint
                              : has(binding, GCNSPV_IMAGE_SINT) ? NumberFormat::Sint
                              : isDepth                         ? NumberFormat::Float
                                                                : NumberFormat::Unorm;
  const Format& format =
      has(binding, GCNSPV_IMAGE_RAW_64)
          ? wideIntegers
          : textureFormat(number == NumberFormat::Unorm ? DataFormat::F8_8_8_8 : DataFormat::F32,
                          number, isDepth);
  const u32 samples = has(binding, GCNSPV_IMAGE_MULTISAMPLED) ? 4 : 1;
  const bool isCube = has(binding, GCNSPV_IMAGE_CUBE);
  return {&format,
          binding.dimensions,
          {{.slices = isCube ? 6 : samples}},
          samples,
          GCNSPV_VK_SURFACE_NULL | (isCube ? u32{GCNSPV_VK_SURFACE_CUBE} : 0U)};
}

void requireWholeRows(const Texture& texture) {
  if (texture[Texture::pitch] != 0 && texture[Texture::pitch] < texture[Texture::width]) {
    fail(ErrorCode::BadInput, "the texture at {:#x} has a pitch of {}, less than its width of {}",
         texture.base(), texture[Texture::pitch] + 1, texture[Texture::width] + 1);
  }
}

void requireShapeOf(const Texture& texture, const gcnspv_image_binding& binding) {
  if (has(binding, GCNSPV_IMAGE_MULTISAMPLED) != (samplesOf(texture) > 1)) {
    fail(ErrorCode::BadInput,
         "the texture at {:#x} and the shader disagree on whether it has several samples",
         texture.base());
  }
  if ((typeOf(texture) == TextureType::T3D) != (binding.dimensions == 3)) {
    fail(ErrorCode::BadInput, "the texture at {:#x} and the shader disagree on whether it is 3D",
         texture.base());
  }
}

/// Every slice of levels 0 to LAST_LEVEL.
std::vector<Surface::Level> layOutLevels(const Texture& texture, const Format& format) {
  const u32 lastLevel = samplesOf(texture) > 1 ? 0 : texture[Texture::lastLevel];
  std::vector<Surface::Level> levels;
  for (u32 index = 0; index <= lastLevel; ++index) {
    levels.push_back(levelOf(texture, index, format.elementBytes, format.blockSide()));
  }
  return levels;
}

void keepVisibleLevels(Surface& surface, const Texture& texture) {
  const u32 base = texture[Texture::baseLevel];
  if (base > texture[Texture::lastLevel]) {
    fail(ErrorCode::BadInput, "the texture at {:#x} has BASE_LEVEL {} past LAST_LEVEL {}",
         texture.base(), base, texture[Texture::lastLevel]);
  }
  std::vector<Surface::Level>& levels = surface.levels;
  levels.erase(levels.begin(), levels.begin() + base);
  // A Vulkan image ends with its first level of one texel.
  const u32 depth = surface.dimensions == 3 ? levels[0].slices : 1;
  const u32 longestChain = std::bit_width(std::max({levels[0].width, levels[0].height, depth}));
  levels.resize(std::min(countOf(levels), longestChain));
}

void keepVisibleLayers(Surface& surface, const Texture& texture, bool arrayed) {
  const u32 first = texture[Texture::baseArray];
  const u32 last = std::min(arrayed ? lastSliceOf(texture) : first,
                            surface.levels[0].slices / surface.samples - 1);
  if (first > last) {
    fail(ErrorCode::BadInput, "the texture at {:#x} has BASE_ARRAY {} past its last slice, {}",
         texture.base(), first, last);
  }
  for (Surface::Level& level : surface.levels) {
    level.address += first * level.slicePitch * surface.samples;
    level.slices = (last - first + 1) * surface.samples;
    level.height = surface.dimensions == 1 ? 1 : level.height;
  }
}

Surface textureSurface(const Texture& texture, const gcnspv_image_binding& binding,
                       const u64* packedAddress) {
  const bool isTiled = packedAddress == nullptr && !isLinear(texture);
  if (packedAddress == nullptr && !isTiled) {
    requireWholeRows(texture);
  }
  requireShapeOf(texture, binding);
  const Format& format = formatFor(texture, binding);
  Surface surface = {&format, binding.dimensions,
                     packedAddress != nullptr ? packedLevels(texture, binding, *packedAddress)
                                              : layOutLevels(texture, format),
                     samplesOf(texture), isTiled ? u32{GCNSPV_VK_SURFACE_TILED} : 0U};
  if (binding.dimensions != 3) {
    keepVisibleLayers(surface, texture, has(binding, GCNSPV_IMAGE_ARRAYED | GCNSPV_IMAGE_CUBE));
  }
  const Surface::Level& first = surface.levels[0];
  if (typeOf(texture) == TextureType::Cube && first.width == first.height && first.slices >= 6) {
    surface.flags |= GCNSPV_VK_SURFACE_CUBE;
  }
  if (has(binding, GCNSPV_IMAGE_CUBE) && first.slices % 6 != 0) {
    fail(ErrorCode::BadInput, "the cube at {:#x} has a LAST_ARRAY past its DEPTH", texture.base());
  }
  if (surface.samples == 1) {
    keepVisibleLevels(surface, texture);
  }
  return surface;
}

VkImageViewType viewTypeOf(const gcnspv_image_binding& binding) {
  const bool arrayed = has(binding, GCNSPV_IMAGE_ARRAYED);
  if (has(binding, GCNSPV_IMAGE_CUBE)) {
    return arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  }
  if (binding.dimensions == 1) {
    return arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
  }
  if (binding.dimensions == 2) {
    return arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  }
  return VK_IMAGE_VIEW_TYPE_3D;
}

/// DST_SEL, for a view in this format.
VkComponentMapping componentMapping(const Texture& texture, const Format& format) {
  using gcn::ChannelSource;
  const auto swizzle = [&](u32 channel) {
    const auto source =
        static_cast<ChannelSource>(texture[Texture::channelSources] >> (3 * channel) & 7);
    if (isNull(texture) || source < ChannelSource::X) {
      return !isNull(texture) && source == ChannelSource::One ? VK_COMPONENT_SWIZZLE_ONE
                                                              : VK_COMPONENT_SWIZZLE_ZERO;
    }
    const bool isRepeated = source == ChannelSource::W && formatInfoOf(format.data).repeatsXAsW();
    const char holder =
        format.channels[isRepeated ? 0 : indexOf(source) - indexOf(ChannelSource::X)];
    return static_cast<VkComponentSwizzle>(VK_COMPONENT_SWIZZLE_R +
                                           std::string_view("RGBA").find(holder));
  };
  return {swizzle(0), swizzle(1), swizzle(2), swizzle(3)};
}

/// With a view of all of it.
gcnspv_vk_surface exportSurface(const Surface& from, VkImageViewType viewType) {
  const Format& format = *from.format;
  gcnspv_vk_surface surface = {
      .size = sizeof surface,
      .flags = from.flags,
      .format = format.vulkan,
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are whole literals
      .format_name = format.name.data(),
      .aspects = format.aspect() | (format.isDepthAndStencil() ? VK_IMAGE_ASPECT_STENCIL_BIT : 0),
      .element_bytes = format.elementBytes,
      .block_side = format.blockSide(),
      .type = static_cast<VkImageType>(from.dimensions - 1),
      .samples = from.samples,
      .level_count = countOf(from.levels),
      .view_type = viewType};
  std::ranges::transform(from.levels, surface.levels, [](const Surface::Level& level) {
    return gcnspv_vk_level{level.address, level.width,    level.height,
                           level.slices,  level.rowPitch, level.slicePitch};
  });
  surface.view_range = {surface.aspects, 0, surface.level_count, 0,
                        from.dimensions == 3 ? 1 : from.levels[0].slices / from.samples};
  return surface;
}

} // namespace

std::vector<gcn::TextureLevel> packedLevels(const Texture& texture,
                                            const gcnspv_image_binding& binding, u64 address) {
  const Format& format = formatFor(texture, binding);
  std::vector<gcn::TextureLevel> levels = layOutLevels(texture, format);
  for (gcn::TextureLevel& level : levels) {
    level.address = address;
    level.rowPitch = u64{divideRoundingUp(level.width, format.blockSide())} * format.elementBytes;
    level.slicePitch = level.rowPitch * divideRoundingUp(level.height, format.blockSide());
    address += level.slicePitch * level.slices;
  }
  return levels;
}

gcnspv_vk_surface describeTexture(const Texture& texture, const gcnspv_image_binding& binding,
                                  const u64* packedAddress) {
  if (binding.dimensions < 1 || binding.dimensions > 3) {
    fail(ErrorCode::BadInput, "the binding's `dimensions` is {}, not 1 to 3", binding.dimensions);
  }
  const Surface found =
      isNull(texture) ? nullSurface(binding) : textureSurface(texture, binding, packedAddress);
  gcnspv_vk_surface surface = exportSurface(found, viewTypeOf(binding));
  if (has(binding, GCNSPV_IMAGE_STORAGE)) {
    if (found.format->channels != "RGBA") {
      fail(ErrorCode::Unsupported,
           "Vulkan cannot store to the channel order of the texture at {:#x}", texture.base());
    }
    surface.view_range.baseMipLevel = std::min(binding.level, surface.level_count - 1);
    surface.view_range.levelCount = 1;
    return surface;
  }
  if (!has(binding, GCNSPV_IMAGE_RAW) && !has(binding, GCNSPV_BINDING_DEPTH_COMPARE)) {
    surface.components = componentMapping(texture, *found.format);
  }
  surface.min_lod = std::clamp(levelOfDetail(texture[Texture::minLod]) -
                                   static_cast<float>(texture[Texture::baseLevel]),
                               0.0F, static_cast<float>(surface.level_count - 1));
  return surface;
}

gcnspv_vk_surface describeTarget(VkFormat given, u64 address, VkExtent3D extent, u32 samples) {
  const bool isDepth = given >= VK_FORMAT_D16_UNORM && given <= VK_FORMAT_D32_SFLOAT_S8_UINT;
  const Format& format = targetFormat(given, !isDepth);
  constexpr u32 longestSide = 16384;
  if (std::min({extent.width, extent.height, extent.depth}) == 0 ||
      std::max({extent.width, extent.height, extent.depth}) > longestSide ||
      !std::has_single_bit(samples) || samples > VK_SAMPLE_COUNT_64_BIT) {
    fail(ErrorCode::BadInput, "no target is {} by {}, with {} layers and {} samples", extent.width,
         extent.height, extent.depth, samples);
  }
  const u64 rowPitch = u64{extent.width} * format.elementBytes;
  const Surface::Level level = {address,       extent.width,
                                extent.height, extent.depth * samples,
                                rowPitch,      rowPitch * extent.height};
  gcnspv_vk_surface surface =
      exportSurface({&format, 2, {level}, samples}, VK_IMAGE_VIEW_TYPE_2D_ARRAY);
  surface.stencil_address = address + level.slicePitch * level.slices;
  return surface;
}

} // namespace gcnspv::vulkan
