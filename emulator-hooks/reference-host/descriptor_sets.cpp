#include "descriptor_sets.hpp"

namespace reference {

std::vector<VkWriteDescriptorSet> DescriptorSets::writes() const {
  std::vector<VkWriteDescriptorSet> all;
  all.reserve(descriptors_.size());
  for (const Descriptor& descriptor : descriptors_) {
    all.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                   .dstSet = sets_.empty() ? VK_NULL_HANDLE : sets_[descriptor.set],
                   .dstBinding = descriptor.binding,
                   .dstArrayElement = descriptor.element,
                   .descriptorCount = 1,
                   .descriptorType = descriptor.type,
                   .pImageInfo = &descriptor.image,
                   .pBufferInfo = &descriptor.buffer,
                   .pTexelBufferView = &descriptor.texels});
  }
  return all;
}

void DescriptorSets::allocateSets(const gcnspv_vk_pipeline& pipeline) {
  const VolkDeviceTable& vk = device_.vk();
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(descriptors_.size());
  for (const Descriptor& descriptor : descriptors_) {
    sizes.push_back({descriptor.type, 1});
  }
  sets_.resize(pipeline.set_layout_count);
  pool_ = device_.create(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                          .maxSets = sizeOf(sets_),
                          .poolSizeCount = sizeOf(sizes),
                          .pPoolSizes = sizes.data()},
                         "create a descriptor pool");
  const VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorPool = *pool_,
                                            .descriptorSetCount = sizeOf(sets_),
                                            .pSetLayouts = pipeline.set_layouts};
  check(vk.vkAllocateDescriptorSets(device_.handle(), &info, sets_.data()),
        "allocate descriptor sets");
  vk.vkUpdateDescriptorSets(device_.handle(), sizeOf(descriptors_), writes().data(), 0, nullptr);
}

void DescriptorSets::recordBinding(VkCommandBuffer commands, const gcnspv_vk_pipeline& pipeline) {
  const VolkDeviceTable& vk = device_.vk();
  vk.vkCmdBindPipeline(commands, pipeline.bind_point, pipeline.pipeline);
  if (descriptors_.empty()) {
    return;
  }
  if (pipeline.pushes_descriptors != 0) {
    vk.vkCmdPushDescriptorSetKHR(commands, pipeline.bind_point, pipeline.layout,
                                 descriptors_[0].set, sizeOf(descriptors_), writes().data());
    return;
  }
  if (sets_.empty()) {
    allocateSets(pipeline);
  }
  vk.vkCmdBindDescriptorSets(commands, pipeline.bind_point, pipeline.layout, 0, sizeOf(sets_),
                             sets_.data(), 0, nullptr);
}

} // namespace reference
