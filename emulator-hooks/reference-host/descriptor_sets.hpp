#pragma once

#include "device.hpp"

namespace reference {

/// Collects the descriptors of one dispatch or draw, and binds them with its pipeline.
class DescriptorSets {
public:
  /// Of the last three, its type takes one.
  struct Descriptor {
    uint32_t set;
    uint32_t binding;
    VkDescriptorType type;
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    VkBufferView texels = VK_NULL_HANDLE;
  };

  explicit DescriptorSets(const Device& device) : device_(device) {}

  Descriptor& add(uint32_t set, uint32_t binding, VkDescriptorType type) {
    return descriptors_.emplace_back(Descriptor{set, binding, type});
  }
  void recordBinding(VkCommandBuffer commands, const gcnspv_vk_pipeline& pipeline);

private:
  std::vector<VkWriteDescriptorSet> writes() const;
  void allocateSets(const gcnspv_vk_pipeline& pipeline);

  const Device& device_;
  std::vector<Descriptor> descriptors_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;
};

} // namespace reference
