#pragma once

#include "image.hpp"

#include <array>
#include <list>
#include <map>

namespace reference {

using TextureWords = std::array<uint32_t, 8>;

/// For T#s whose texels are not laid out as they say: where those lie, untiled and with no padding.
using PackedTextures = std::map<TextureWords, uint64_t>;

/// The images of one dispatch or draw. Views of the same texels share an image, so that one sees
/// what another stores.
class TextureCache {
public:
  TextureCache(const Device& device, const GuestMemory& memory, const PackedTextures& packed)
      : device_(device), memory_(memory), packed_(packed) {}

  /// Each gives a place that holds the view once `createImages` has run.
  const VkImageView& addTexture(const uint32_t* descriptor, const gcnspv_image_binding& binding);
  const VkImageView& addTarget(const gcnspv_vk_surface& surface);
  void createImages();

  void recordUploads(VkCommandBuffer commands) const;
  void recordDownloads(VkCommandBuffer commands) const;
  void writeBack() const;

private:
  struct View {
    gcnspv_vk_surface surface;
    VkImageView handle = VK_NULL_HANDLE;
  };

  struct Entry {
    VkImageUsageFlags usage = 0;
    std::list<View> views;
    std::optional<Image> image;
  };

  const VkImageView& add(const gcnspv_vk_surface& surface, VkImageUsageFlags usage,
                         std::string_view what);

  const Device& device_;
  const GuestMemory& memory_;
  const PackedTextures& packed_;
  std::map<std::vector<uint64_t>, Entry> entries_; ///< By all that makes an image.
};

} // namespace reference
