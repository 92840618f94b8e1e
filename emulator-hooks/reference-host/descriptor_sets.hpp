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
    uint32_t element = 0;
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    VkBufferView texels = VK_NULL_HANDLE;
  };

  explicit DescriptorSets(const Device& device) : device_(device) {}

  /// The elements of an array are added in turn.
  Descriptor& add(uint32_t set, uint32_t binding, VkDescriptorType type) {
    const Descriptor* last = descriptors_.empty() ? nullptr : &descriptors_.back();
    const bool follows = last != nullptr && last->set == set && last->binding == binding;
    return descriptors_.emplace_back(
        Descriptor{set, binding, type, follows ? last->element + 1 : 0});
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
