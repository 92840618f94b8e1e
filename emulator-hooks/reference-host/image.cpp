#include "image.hpp"

#include <algorithm>
#include <cstring>

namespace reference {
namespace {

constexpr VkImageUsageFlags transferUsage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

constexpr VkImageUsageFlags targetUsage =
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;

uint32_t elementsAlong(const gcnspv_vk_surface& surface, uint32_t texels) {
  return (texels + surface.block_side - 1) / surface.block_side;
}

uint64_t rowBytesOf(const gcnspv_vk_surface& surface, const gcnspv_vk_level& level) {
  return uint64_t{elementsAlong(surface, level.width)} * surface.element_bytes;
}

uint64_t packedBytes(const gcnspv_vk_surface& surface, const gcnspv_vk_level& level) {
  return rowBytesOf(surface, level) * elementsAlong(surface, level.height) * level.slices;
}

/// Zero unless it has both depth and stencil.
uint64_t stencilBytesOf(const gcnspv_vk_surface& surface) {
  constexpr VkImageAspectFlags both = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
  const gcnspv_vk_level& level = surface.levels[0];
  return surface.aspects == both ? uint64_t{level.width} * level.height * level.slices : 0;
}

std::vector<VkBufferImageCopy> packLevels(const gcnspv_vk_surface& surface) {
  const bool isVolume = surface.type == VK_IMAGE_TYPE_3D;
  const bool hasBoth = stencilBytesOf(surface) != 0;
  const VkImageAspectFlags aspect =
      hasBoth ? VkImageAspectFlags{VK_IMAGE_ASPECT_DEPTH_BIT} : surface.aspects;
  // An offset must be a multiple of the element's size, and for depth of 4.
  const uint64_t alignment = uint64_t{4} * surface.element_bytes;
  std::vector<VkBufferImageCopy> copies;
  uint64_t offset = 0;
  for (const gcnspv_vk_level& level : std::span(surface.levels, surface.level_count)) {
    copies.push_back({.bufferOffset = offset,
                      .imageSubresource = {aspect, sizeOf(copies), 0,
                                           isVolume ? 1 : level.slices / surface.samples},
                      .imageExtent = {level.width, level.height, isVolume ? level.slices : 1}});
    offset += (packedBytes(surface, level) + alignment - 1) / alignment * alignment;
  }
  if (hasBoth) {
    VkBufferImageCopy stencil = copies[0];
    stencil.bufferOffset = offset;
    stencil.imageSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
    copies.push_back(stencil);
  }
  return copies;
}

void requireSupport(const Device& device, const VkImageCreateInfo& info, std::string_view format) {
  VkImageFormatProperties most;
  const VkResult result = vkGetPhysicalDeviceImageFormatProperties(
      device.info().physical_device, info.format, info.imageType, info.tiling, info.usage,
      info.flags, &most);
  const char* use = (info.usage & targetUsage) != 0                  ? "targets"
                    : (info.usage & VK_IMAGE_USAGE_STORAGE_BIT) != 0 ? "storage images"
                                                                     : "textures";
  needFeature(result != VK_ERROR_FORMAT_NOT_SUPPORTED,
              fmt::format("{}D {} of format {}", info.imageType + 1, use, format));
  check(result, "query an image format");
  needFeature((most.sampleCounts & info.samples) != 0,
              fmt::format("{} of format {} with {} samples", use, format,
                          static_cast<uint32_t>(info.samples)));
  needRoom(info.extent.width, most.maxExtent.width, "greatest image width");
  needRoom(info.extent.height, most.maxExtent.height, "greatest image height");
  needRoom(info.extent.depth, most.maxExtent.depth, "greatest image depth");
  needRoom(info.mipLevels, most.maxMipLevels, "greatest number of mip levels");
  needRoom(info.arrayLayers, most.maxArrayLayers, "greatest number of image layers");
}

/// The samples go in and out through a storage view of words.
void prepareForSampleCopier(VkImageCreateInfo& info, const gcnspv_vk_surface& surface) {
  if (surface.element_bytes != 4 || surface.aspects != VK_IMAGE_ASPECT_COLOR_BIT) {
    failWith(GCNSPV_ERROR_UNSUPPORTED,
             "a multisampled image must have a colour format of 32 bits, which {} is not",
             surface.format_name);
  }
  info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
}

} // namespace

VkImageCreateInfo imageInfoFor(const Device& device, const gcnspv_vk_surface& surface,
                               VkImageUsageFlags usage) {
  const VkBufferImageCopy first = packLevels(surface)[0];
  const bool isCube = (surface.flags & GCNSPV_VK_SURFACE_CUBE) != 0;
  VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = isCube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = surface.type,
      .format = imageFormatOf(surface),
      .extent = first.imageExtent,
      .mipLevels = surface.level_count,
      .arrayLayers = first.imageSubresource.layerCount,
      .samples = static_cast<VkSampleCountFlagBits>(surface.samples),
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = usage | transferUsage};
  if (info.format == VK_FORMAT_R32G32_UINT) {
    info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  }
  if (surface.samples > 1) {
    prepareForSampleCopier(info, surface);
  }
  requireSupport(device, info, surface.format_name);
  return info;
}

std::vector<gcnspv_range> rangesOf(const gcnspv_vk_surface& surface) {
  std::vector<gcnspv_range> ranges;
  if ((surface.flags & GCNSPV_VK_SURFACE_NULL) != 0) {
    return ranges;
  }
  for (const gcnspv_vk_level& level : std::span(surface.levels, surface.level_count)) {
    ranges.push_back(
        {level.address, (level.slices - 1) * level.slice_pitch +
                            (elementsAlong(surface, level.height) - 1) * level.row_pitch +
                            rowBytesOf(surface, level)});
  }
  if (const uint64_t bytes = stencilBytesOf(surface); bytes != 0) {
    ranges.push_back({surface.stencil_address, bytes});
  }
  return ranges;
}

template <typename Visit>
void Image::forEachRow(Visit visit) const {
  if ((surface_.flags & GCNSPV_VK_SURFACE_NULL) != 0) {
    return;
  }
  if (const uint64_t bytes = stencilBytesOf(surface_); bytes != 0) {
    visit(surface_.stencil_address, staging_.bytes().subspan(copies_.back().bufferOffset, bytes));
  }
  for (uint32_t index = 0; index < surface_.level_count; ++index) {
    const gcnspv_vk_level& level = surface_.levels[index];
    const uint64_t rowBytes = rowBytesOf(surface_, level);
    const uint32_t rows = elementsAlong(surface_, level.height);
    const uint32_t rowsAtOnce = rowBytes == level.row_pitch ? rows : 1;
    const uint64_t bytes = rowsAtOnce * rowBytes;
    uint64_t offset = copies_[index].bufferOffset;
    for (uint32_t slice = 0; slice < level.slices; ++slice) {
      for (uint32_t row = 0; row < rows; row += rowsAtOnce, offset += bytes) {
        visit(level.address + slice * level.slice_pitch + row * level.row_pitch,
              staging_.bytes().subspan(offset, bytes));
      }
    }
  }
}

Image::Image(const Device& device, const gcnspv_vk_surface& surface, VkImageUsageFlags usage)
    : device_(device), surface_(surface), usage_(usage), copies_(packLevels(surface)),
      staging_(device, copies_.back().bufferOffset +
                           packedBytes(surface, surface.levels[surface.level_count - 1])) {
  const VkImageCreateInfo info = imageInfoFor(device, surface, usage);
  const VolkDeviceTable& vk = device.vk();
  image_ = device.create(vk.vkCreateImage, vk.vkDestroyImage, info, "create an image");
  VkMemoryRequirements requirements;
  vk.vkGetImageMemoryRequirements(device.handle(), *image_, &requirements);
  memory_ = allocate(device, requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  check(vk.vkBindImageMemory(device.handle(), *image_, *memory_, 0), "bind an image's memory");
  if (surface_.samples > 1) {
    const VkImageView words = createView({.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                          .format = VK_FORMAT_R32_UINT,
                                          .subresourceRange = wholeRange()});
    sampleCopier_ = std::make_unique<SampleCopier>(device, words, staging_.whole());
  }
}

void Image::read(const GuestMemory& memory) {
  forEachRow([&](uint64_t address, std::span<std::byte> row) { memory.read(address, row); });
  if (isWritten()) {
    uploaded_.assign(staging_.bytes().data(), staging_.bytes().data() + staging_.bytes().size());
  }
}

bool Image::isWritten() const {
  return (usage_ & (VK_IMAGE_USAGE_STORAGE_BIT | targetUsage)) != 0;
}

VkImageSubresourceRange Image::wholeRange() const {
  return {surface_.aspects, 0, surface_.level_count, 0, copies_[0].imageSubresource.layerCount};
}

VkImageView Image::addView(const gcnspv_vk_surface& seen) {
  const VkImageViewMinLodCreateInfoEXT clamp = {
      VK_STRUCTURE_TYPE_IMAGE_VIEW_MIN_LOD_CREATE_INFO_EXT, nullptr, seen.min_lod};
  needFeature(seen.min_lod == 0 || device_.hasExtension(VK_EXT_IMAGE_VIEW_MIN_LOD_EXTENSION_NAME),
              VK_EXT_IMAGE_VIEW_MIN_LOD_EXTENSION_NAME);
  return createView({.pNext = seen.min_lod != 0 ? &clamp : nullptr,
                     .viewType = seen.view_type,
                     .format = seen.format,
                     .components = seen.components,
                     .subresourceRange = seen.view_range});
}

VkImageView Image::createView(VkImageViewCreateInfo info) {
  info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
  info.image = *image_;
  const VolkDeviceTable& vk = device_.vk();
  return *views_.emplace_back(
      device_.create(vk.vkCreateImageView, vk.vkDestroyImageView, info, "create an image view"));
}

void Image::recordTransition(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const {
  const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                        .dstAccessMask =
                                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                        .oldLayout = from,
                                        .newLayout = to,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = *image_,
                                        .subresourceRange = wholeRange()};
  device_.vk().vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr,
                                    1, &barrier);
}

void Image::recordSampleCopy(VkCommandBuffer commands, bool toImage) const {
  constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
  const gcnspv_vk_level& level = surface_.levels[0];
  recordTransition(commands, toImage ? VK_IMAGE_LAYOUT_UNDEFINED : layout, layout);
  sampleCopier_->record(commands, {level.width, level.height, level.slices}, toImage);
  recordTransition(commands, layout, layout);
}

void Image::recordUpload(VkCommandBuffer commands) const {
  if (sampleCopier_) {
    recordSampleCopy(commands, true);
    return;
  }
  constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  recordTransition(commands, VK_IMAGE_LAYOUT_UNDEFINED, layout);
  device_.vk().vkCmdCopyBufferToImage(commands, staging_.handle(), *image_, layout, sizeOf(copies_),
                                      copies_.data());
  recordTransition(commands, layout, VK_IMAGE_LAYOUT_GENERAL);
}

void Image::recordDownload(VkCommandBuffer commands) const {
  if (sampleCopier_) {
    recordSampleCopy(commands, false);
    return;
  }
  constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  recordTransition(commands, VK_IMAGE_LAYOUT_GENERAL, layout);
  device_.vk().vkCmdCopyImageToBuffer(commands, *image_, layout, staging_.handle(), sizeOf(copies_),
                                      copies_.data());
  recordTransition(commands, layout, VK_IMAGE_LAYOUT_GENERAL);
}

void Image::writeBack(const GuestMemory& memory) {
  std::vector<std::byte> merged;
  forEachRow([&](uint64_t address, std::span<const std::byte> row) {
    std::byte* before = uploaded_.data() + (row.data() - staging_.bytes().data());
    const std::span<const std::byte> guest = memory.from(address);
    if (guest.size() >= row.size() && std::memcmp(guest.data(), before, row.size()) == 0) {
      memory.write(address, row);
    } else {
      merged.resize(row.size());
      memory.read(address, merged);
      for (size_t i = 0; i < row.size(); ++i) {
        merged[i] = row[i] != before[i] ? row[i] : merged[i];
      }
      memory.write(address, merged);
    }
    std::memcpy(before, row.data(), row.size());
  });
}

} // namespace reference
