#pragma once

#include "device_memory.hpp"
#include "texture_cache.hpp"

namespace reference {

/// The descriptor set in which shaders find the textures that they choose as they run. It learns
/// what to hold from their misses. An emulator would keep its entries for as long as their
/// textures; this one starts anew with each dispatch or draw.
class DescriptorHeap {
public:
  DescriptorHeap(const Device& device, gcnspv_vk_cache* cache);

  /// Before each try of the work: gives each known entry a slot. Its images must be prepared next.
  void fill(TextureCache& textures);
  void recordBinding(VkCommandBuffer commands, const gcnspv_vk_pipeline& pipeline);
  /// After each try. False if the work missed nothing.
  bool learnFromMisses();

private:
  struct Slot {
    uint32_t binding;
    uint32_t element;
    const VkImageView* view; ///< Null for a sampler, which is `samplers_[element]`.
  };

  void writeDescriptors() const;

  const Device& device_;
  gcnspv_vk_cache* cache_;
  const gcnspv_vk_heap layout_;
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  HostBuffer report_;
  std::optional<HostBuffer> directory_;
  std::vector<gcnspv_heap_entry> entries_;
  std::vector<Slot> slots_;
  std::vector<Owned<VkSampler>> samplers_;
  uint32_t triesWithoutNews_ = 0;
};

} // namespace reference
