#include "texture_cache.hpp"

#include <algorithm>
#include <utility>

namespace reference {
namespace {

std::vector<uint64_t> imageKeyOf(const gcnspv_vk_surface& surface, bool isTarget) {
  std::vector<uint64_t> key = {isTarget ? 1U : 0U, surface.flags, surface.samples,
                               static_cast<uint64_t>(imageFormatOf(surface)),
                               static_cast<uint64_t>(surface.type)};
  key.push_back(surface.stencil_address);
  for (const gcnspv_vk_level& level : std::span(surface.levels, surface.level_count)) {
    key.insert(key.end(), {level.address, level.width, level.height, level.slices, level.row_pitch,
                           level.slice_pitch});
  }
  return key;
}

/// Of two surfaces with one image.
bool haveOneView(const gcnspv_vk_surface& one, const gcnspv_vk_surface& other) {
  const auto fieldsOf = [](const gcnspv_vk_surface& surface) {
    const auto [r, g, b, a] = surface.components;
    const auto [aspects, level, levels, layer, layers] = surface.view_range;
    return std::tuple(surface.format, surface.view_type, r, g, b, a, aspects, level, levels, layer,
                      layers, surface.min_lod);
  };
  return fieldsOf(one) == fieldsOf(other);
}

VkImageUsageFlags usageOf(const gcnspv_image_binding& binding) {
  return (binding.flags & GCNSPV_IMAGE_STORAGE) != 0 ? VK_IMAGE_USAGE_STORAGE_BIT
                                                     : VK_IMAGE_USAGE_SAMPLED_BIT;
}

} // namespace

bool TextureCache::Entry::overlaps(gcnspv_range range) const {
  return std::ranges::any_of(ranges, [&](gcnspv_range own) { return overlap(own, range); });
}

void TextureCache::beginWork() {
  for (Entry* entry : std::exchange(used_, {})) {
    entry->isUsed = entry->isWritten = false;
  }
  // Guests reuse memory without a word, which leaves images behind.
  constexpr size_t mostImages = 1024;
  if (entries_.size() > mostImages) {
    flush(allMemory);
    entries_.clear();
  }
}

bool TextureCache::isGone(const TextureWords& words, const gcnspv_image_binding& binding) const {
  auto surface = gcnspv::sized<gcnspv_vk_surface>();
  const gcnspv_result result =
      gcnspv_vk_describe_texture(words.data(), &binding, nullptr, &surface, nullptr);
  const auto isUnmapped = [&](gcnspv_range range) {
    return memory_.mappedBytes(range.address, range.bytes) < range.bytes;
  };
  const uint64_t base = uint64_t{words[0]} << 8;
  return result == GCNSPV_ERROR_BAD_INPUT || isUnmapped({base, 1}) ||
         (result == GCNSPV_SUCCESS && (surface.flags & GCNSPV_VK_SURFACE_TILED) == 0 &&
          std::ranges::any_of(rangesOf(surface), isUnmapped));
}

gcnspv_vk_surface TextureCache::surfaceOf(const TextureWords& words,
                                          const gcnspv_image_binding& binding) const {
  const auto copy = packed.find(words);
  gcnspv_vk_surface surface = gcnspv::describeTexture(
      words.data(), binding, copy != packed.end() ? &copy->second : nullptr);
  const bool isTiled = (surface.flags & GCNSPV_VK_SURFACE_TILED) != 0;
  if (isTiled && placeTiled) {
    placeTiled(words.data(), surface);
  } else if (isTiled) {
    failWith(GCNSPV_ERROR_UNSUPPORTED,
             "the texture at {:#x} is tiled (TILING_INDEX {}); only linear ones (8) can be run",
             uint64_t{words[0]} << 8, words[3] >> 20 & 31);
  }
  return surface;
}

gcnspv_vk_surface TextureCache::surfaceOrNull(const TextureWords& words,
                                              const gcnspv_image_binding& binding) const {
  if (!packed.contains(words) && isGone(words, binding)) {
    return surfaceOf({}, binding);
  }
  if (!onUnusable) {
    return surfaceOf(words, binding);
  }
  try {
    const gcnspv_vk_surface surface = surfaceOf(words, binding);
    imageInfoFor(device_, surface, usageOf(binding));
    return surface;
  } catch (const gcnspv::Exception& why) {
    onUnusable(why);
    return surfaceOf({}, binding);
  }
}

const VkImageView& TextureCache::addTexture(const uint32_t* descriptor,
                                            const gcnspv_image_binding& binding) {
  TextureWords words;
  std::copy_n(descriptor, words.size(), words.begin());
  const bool mayBeStale = (binding.flags & GCNSPV_IMAGE_MAY_BE_STALE) != 0;
  return add(mayBeStale ? surfaceOrNull(words, binding) : surfaceOf(words, binding),
             usageOf(binding), (binding.flags & GCNSPV_BINDING_WRITTEN) != 0,
             "a texture descriptor (T#)");
}

const VkImageView& TextureCache::addTarget(const gcnspv_vk_surface& surface) {
  return surface.aspects == VK_IMAGE_ASPECT_COLOR_BIT
             ? add(surface, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, true, "a colour target")
             : add(surface, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, true, "the depth target");
}

const VkImageView& TextureCache::add(const gcnspv_vk_surface& surface, VkImageUsageFlags usage,
                                     bool isWritten, std::string_view what) {
  std::vector<gcnspv_range> ranges = rangesOf(surface);
  for (const auto [address, bytes] : ranges) {
    if (const uint64_t mapped = memory_.mappedBytes(address, bytes); mapped < bytes) {
      failWith(GCNSPV_ERROR_BAD_INPUT,
               "{} needs {} bytes at {:#x}, but the memory at {:#x} is unmapped", what, bytes,
               address, address + mapped);
    }
  }
  // A target has an image to itself, so a draw samples what was there before it.
  const bool isTarget = (usage & (VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)) == 0;
  Entry& entry = entries_[imageKeyOf(surface, isTarget)];
  entry.ranges = std::move(ranges);
  if ((entry.usage & usage) == 0) {
    flushIf([&](const Entry& dirty) { return &dirty == &entry; });
    entry.usage |= usage;
    entry.image.reset();
    for (View& view : entry.views) {
      view.handle = VK_NULL_HANDLE;
    }
  }
  entry.isWritten |= isWritten;
  if (!std::exchange(entry.isUsed, true)) {
    used_.push_back(&entry);
  }
  const auto found = std::ranges::find_if(
      entry.views, [&](const View& view) { return haveOneView(view.surface, surface); });
  return found != entry.views.end() ? found->handle
                                    : entry.views.emplace_back(View{surface}).handle;
}

void TextureCache::keepEarlierStores() {
  flushIf([](const Entry& dirty) { return dirty.isWritten; });
}

void TextureCache::prepareImages() {
  const auto hasWhatAnotherNeeds = [&](const Entry& dirty) {
    return std::ranges::any_of(used_, [&](const Entry* entry) {
      return entry != &dirty && std::ranges::any_of(entry->ranges, [&](gcnspv_range range) {
               return dirty.overlaps(range);
             });
    });
  };
  flushIf(hasWhatAnotherNeeds);
  // One that is about to be read anew would lose what it holds.
  flushIf([](const Entry& dirty) { return dirty.isStale; });
  for (Entry* entry : used_) {
    if (!entry->image) {
      entry->isStale = true;
      entry->image.emplace(device_, entry->views.front().surface, entry->usage);
    }
    if (entry->isStale) {
      entry->image->read(memory_);
    }
    for (View& view : entry->views) {
      if (view.handle == VK_NULL_HANDLE) {
        view.handle = entry->image->addView(view.surface);
      }
    }
  }
}

void TextureCache::recordUploads(VkCommandBuffer commands) const {
  for (const Entry* entry : used_) {
    if (entry->isStale) {
      entry->image->recordUpload(commands);
    }
  }
}

void TextureCache::endWork() {
  for (Entry* entry : used_) {
    // A null texture has no memory, and goes back to zeros.
    entry->isStale = entry->isWritten && entry->ranges.empty();
    if (entry->isWritten && !entry->isStale && std::ranges::find(dirty_, entry) == dirty_.end()) {
      dirty_.push_back(entry);
    }
  }
}

void TextureCache::discardWork() {
  for (Entry* entry : used_) {
    entry->isStale = entry->isWritten;
  }
}

void TextureCache::flushIf(const std::function<bool(const Entry&)>& isWanted) {
  const auto first = std::partition(dirty_.begin(), dirty_.end(),
                                    [&](const Entry* entry) { return !isWanted(*entry); });
  const std::span<Entry* const> wanted(first, dirty_.end());
  if (wanted.empty()) {
    return;
  }
  device_.execute([&](VkCommandBuffer commands) {
    for (const Entry* entry : wanted) {
      entry->image->recordDownload(commands);
    }
  });
  for (Entry* entry : wanted) {
    entry->image->writeBack(memory_);
    const bool wasStale = entry->isStale;
    for (const gcnspv_range range : entry->ranges) {
      buffers_.invalidate(range);
      invalidate(range);
    }
    entry->isStale = wasStale;
  }
  dirty_.erase(first, dirty_.end());
}

void TextureCache::flush(gcnspv_range range) {
  flushIf([&](const Entry& dirty) { return dirty.overlaps(range); });
}

void TextureCache::invalidate(gcnspv_range range) {
  for (auto& [key, entry] : entries_) {
    entry.isStale = entry.isStale || entry.overlaps(range);
  }
}

void TextureCache::forget(gcnspv_range range) {
  const auto goes = [&](const Entry* entry) { return entry->overlaps(range); };
  std::erase_if(used_, goes);
  std::erase_if(dirty_, goes);
  std::erase_if(entries_, [&](const auto& keyed) { return goes(&keyed.second); });
}

} // namespace reference
