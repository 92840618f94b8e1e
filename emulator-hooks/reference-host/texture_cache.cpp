#include "texture_cache.hpp"

#include <algorithm>

namespace reference {
namespace {

std::vector<uint64_t> imageKeyOf(const gcnspv_vk_surface& surface, bool isTarget) {
  std::vector<uint64_t> key = {isTarget ? 1U : 0U, surface.flags, surface.samples,
                               static_cast<uint64_t>(surface.format),
                               static_cast<uint64_t>(surface.type)};
  for (const gcnspv_vk_level& level : std::span(surface.levels, surface.level_count)) {
    key.insert(key.end(), {level.address, level.width, level.height, level.slices, level.row_pitch,
                           level.slice_pitch});
  }
  return key;
}

} // namespace

const VkImageView& TextureCache::addTexture(const uint32_t* descriptor,
                                            const gcnspv_image_binding& binding) {
  TextureWords words;
  std::copy_n(descriptor, words.size(), words.begin());
  const auto packed = packed_.find(words);
  const gcnspv_vk_surface surface = gcnspv::describeTexture(
      descriptor, binding, packed != packed_.end() ? &packed->second : nullptr);
  if ((surface.flags & GCNSPV_VK_SURFACE_TILED) != 0) {
    failWith(GCNSPV_ERROR_UNSUPPORTED,
             "the texture at {:#x} is tiled (TILING_INDEX {}); only linear ones (8) can be run",
             uint64_t{words[0]} << 8, words[3] >> 20 & 31);
  }
  const bool isStorage = (binding.flags & GCNSPV_IMAGE_STORAGE) != 0;
  return add(surface, isStorage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT,
             "a texture descriptor (T#)");
}

const VkImageView& TextureCache::addTarget(const gcnspv_vk_surface& surface) {
  return surface.aspects == VK_IMAGE_ASPECT_COLOR_BIT
             ? add(surface, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, "a colour target")
             : add(surface, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, "the depth target");
}

const VkImageView& TextureCache::add(const gcnspv_vk_surface& surface, VkImageUsageFlags usage,
                                     std::string_view what) {
  if (const std::optional<gcnspv_range> range = findUnmapped(surface, memory_)) {
    failWith(GCNSPV_ERROR_BAD_INPUT,
             "{} needs {} bytes at {:#x}, but the memory at {:#x} is unmapped", what, range->bytes,
             range->address, range->address + memory_.mappedBytes(range->address, range->bytes));
  }
  // A target has an image to itself, so a draw samples what was there before it.
  const bool isTarget = (usage & (VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)) == 0;
  Entry& entry = entries_[imageKeyOf(surface, isTarget)];
  entry.usage |= usage;
  return entry.views.emplace_back(View{surface}).handle;
}

void TextureCache::createImages() {
  for (auto& [key, entry] : entries_) {
    entry.image.emplace(device_, entry.views.front().surface, entry.usage, memory_);
    for (View& view : entry.views) {
      view.handle = entry.image->addView(view.surface);
    }
  }
}

void TextureCache::recordUploads(VkCommandBuffer commands) const {
  for (const auto& [key, entry] : entries_) {
    entry.image->recordUpload(commands);
  }
}

void TextureCache::recordDownloads(VkCommandBuffer commands) const {
  for (const auto& [key, entry] : entries_) {
    entry.image->recordDownload(commands);
  }
}

void TextureCache::writeBack() const {
  for (const auto& [key, entry] : entries_) {
    entry.image->writeBack(memory_);
  }
}

} // namespace reference
