#pragma once

#include "buffer_cache.hpp"
#include "image.hpp"

#include <array>
#include <list>
#include <map>

namespace reference {

using TextureWords = std::array<uint32_t, 8>;

/// Images of textures and targets, which stay on the device between draws. Views of the same texels
/// share an image, so that one sees what another stores. Any other alias gets its texels through
/// guest memory.
class TextureCache {
public:
  TextureCache(Device& device, const GuestMemory& memory, BufferCache& buffers)
      : device_(device), memory_(memory), buffers_(buffers) {}

  // A dispatch or draw takes these steps in order.

  void beginWork();
  /// Each gives a place that holds the view once `prepareImages` has run.
  const VkImageView& addTexture(const uint32_t* descriptor, const gcnspv_image_binding& binding);
  const VkImageView& addTarget(const gcnspv_vk_surface& surface);
  /// Only if the work may be discarded: flushes what it is going to overwrite.
  void keepEarlierStores();
  void prepareImages();
  void recordUploads(VkCommandBuffer commands) const;
  /// Once the commands have run.
  void endWork();
  /// In place of that: what they stored is lost.
  void discardWork();

  /// Writes to guest memory what the device has stored in the images that overlap the range.
  void flush(gcnspv_range range);
  /// Guest memory has changed there.
  void invalidate(gcnspv_range range);
  /// Frees the images that overlap it, and drops what was not flushed.
  void forget(gcnspv_range range);

  /// For T#s whose texels are not laid out as they say: where those lie, untiled and unpadded.
  std::map<TextureWords, uint64_t> packed;
  /// For other tiled T#s: moves the levels to where their texels lie in rows. Unset, they fail.
  std::function<void(const uint32_t* descriptor, gcnspv_vk_surface& surface)> placeTiled;
  /// Hears why null is bound for a T# that may be stale, and of which no image can be made though
  /// its memory is there. The work is right only if it does not use that one. Unset, they fail.
  std::function<void(const gcnspv::Exception& why)> onUnusable;

private:
  struct View {
    gcnspv_vk_surface surface;
    VkImageView handle = VK_NULL_HANDLE;
  };

  struct Entry {
    std::vector<gcnspv_range> ranges;
    VkImageUsageFlags usage = 0;
    std::list<View> views;
    std::optional<Image> image;
    bool isStale = true; ///< Guest memory has what the image lacks.
    bool isUsed = false; ///< By the current work, like the next.
    bool isWritten = false;

    bool overlaps(gcnspv_range range) const;
  };

  /// Whether it cannot be a texture that the guest still has.
  bool isGone(const TextureWords& words, const gcnspv_image_binding& binding) const;
  gcnspv_vk_surface surfaceOf(const TextureWords& words, const gcnspv_image_binding& binding) const;
  /// The same for one that may be stale, with null in place of what cannot be had.
  gcnspv_vk_surface surfaceOrNull(const TextureWords& words,
                                  const gcnspv_image_binding& binding) const;
  const VkImageView& add(const gcnspv_vk_surface& surface, VkImageUsageFlags usage, bool isWritten,
                         std::string_view what);
  void flushIf(const std::function<bool(const Entry&)>& isWanted);

  Device& device_;
  const GuestMemory& memory_;
  BufferCache& buffers_;
  std::map<std::vector<uint64_t>, Entry> entries_; ///< By all that makes an image.
  std::vector<Entry*> used_;                       ///< By the current work.
  std::vector<Entry*> dirty_;                      ///< They have what guest memory lacks.
};

} // namespace reference
