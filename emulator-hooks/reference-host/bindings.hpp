#pragma once

#include "page_table.hpp"
#include "texture_cache.hpp"

namespace reference {

inline std::span<const gcnspv_bound_stage* const> stagesOf(const gcnspv_work& work) {
  return {work.stages, work.stage_count};
}

/// All that the shaders of one dispatch or draw take, filled in from their reflection.
class Bindings {
public:
  /// `workgroups` is how many a dispatch has. The textures' images must be created afterwards.
  Bindings(const Device& device, gcnspv_vk_cache* cache, const gcnspv::Cache::Ready& ready,
           const BufferCache& buffers, const PageTable& pages, TextureCache& textures,
           const HostBuffer& gds, uint64_t workgroups);

  /// Binds the pipeline, its sets, its push constants and its vertex buffers.
  void record(VkCommandBuffer commands);

  /// Where the counts of an indirect dispatch must be copied to; null if the shader needs none.
  VkBuffer workgroupCounts = VK_NULL_HANDLE;

private:
  struct WantedImage {
    uint32_t set;
    gcnspv_image_binding binding;
    const VkImageView* view;
  };

  void addBuffer(const gcnspv_shader& shader, const gcnspv_binding& binding,
                 const VkDescriptorBufferInfo& buffer);
  VkDescriptorBufferInfo constantsIn(const gcnspv_buffer_range& range, uint32_t bytes);
  VkDescriptorBufferInfo paddedCopy(std::span<const std::byte> contents, uint64_t bytes);
  void recordVertexBuffers(VkCommandBuffer commands, const gcnspv_bound_stage& stage) const;
  void addHostBuffers(const gcnspv_bound_stage& stage, const HostBuffer& gds, uint64_t workgroups);
  void addSamplers(const gcnspv_bound_stage& stage, gcnspv_vk_cache* cache);

  const Device& device_;
  const gcnspv::Cache::Ready ready_;
  const BufferCache& buffers_;
  const PageTable& pages_;
  std::vector<HostBuffer> ownBuffers_;
  std::vector<Owned<VkBufferView>> texelViews_;
  std::vector<Owned<VkSampler>> samplers_;
  std::vector<WantedImage> images_;
  DescriptorSets descriptors_;
};

} // namespace reference
