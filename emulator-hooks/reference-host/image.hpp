#pragma once

#include "descriptor_sets.hpp"
#include "device_memory.hpp"
#include "guest_memory.hpp"

namespace reference {

/// Fills and reads a multisampled image with a shader, as Vulkan has no command for that.
class SampleCopier {
public:
  /// `words` is a 2D array view of format R32_UINT, in the general layout.
  SampleCopier(const Device& device, VkImageView words, const VkDescriptorBufferInfo& pictures);

  /// The extent's depth counts pictures.
  void record(VkCommandBuffer commands, VkExtent3D extent, bool toImage);

private:
  const Device& device_;
  DescriptorSets descriptors_;
  Owned<VkDescriptorSetLayout> setLayout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
};

/// A VkImage with a copy of a surface's texels. After an upload its layout is general.
class Image {
public:
  /// `usage` is every way in which it will be viewed.
  Image(const Device& device, const gcnspv_vk_surface& surface, VkImageUsageFlags usage);

  /// As that surface describes it, which has the same texels. It lives as long as the image.
  VkImageView addView(const gcnspv_vk_surface& seen);

  /// Takes the texels for the next upload. The surface must be mapped.
  void read(const GuestMemory& memory);
  void recordUpload(VkCommandBuffer commands) const;
  void recordDownload(VkCommandBuffer commands) const;

  /// After a download, writes the bytes that changed to guest memory. Padding, and what was written
  /// through an alias, stay as they are.
  void writeBack(const GuestMemory& memory);

private:
  bool isWritten() const;
  VkImageSubresourceRange wholeRange() const;
  VkImageView createView(VkImageViewCreateInfo info);
  void recordSampleCopy(VkCommandBuffer commands, bool toImage) const;
  void recordTransition(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const;
  /// Calls `visit(guest address, staged bytes)` for each row, or each slice of packed rows.
  template <typename Visit>
  void forEachRow(Visit visit) const;

  const Device& device_;
  gcnspv_vk_surface surface_;
  VkImageUsageFlags usage_;
  std::vector<VkBufferImageCopy> copies_; ///< For each level or aspect, packed in `staging_`.
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  HostBuffer staging_;
  std::vector<std::byte> uploaded_; ///< As of the last read or write-back, if it is written.
  std::vector<Owned<VkImageView>> views_;
  std::unique_ptr<SampleCopier> sampleCopier_; ///< If it is multisampled.
};

/// That of its view, but for R64_UINT: atomics through that must meet the loads and stores of the
/// same texels, so the image has the format of those.
inline VkFormat imageFormatOf(const gcnspv_vk_surface& surface) {
  return surface.format == VK_FORMAT_R64_UINT ? VK_FORMAT_R32G32_UINT : surface.format;
}

/// Throws if the device can have no such image.
VkImageCreateInfo imageInfoFor(const Device& device, const gcnspv_vk_surface& surface,
                               VkImageUsageFlags usage);

/// The guest memory that it lies in.
std::vector<gcnspv_range> rangesOf(const gcnspv_vk_surface& surface);

} // namespace reference
