#include "image.hpp"

#include <sample_copier_spirv.h>

#include <array>

namespace reference {

SampleCopier::SampleCopier(const Device& device, VkImageView words,
                           const VkDescriptorBufferInfo& pictures)
    : device_(device), descriptors_(device) {
  const VolkDeviceTable& vk = device.vk();
  constexpr VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
  constexpr std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
      {{0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, stage},
       {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stage}}};
  descriptors_.add(0, 0, bindings[0].descriptorType).image = {VK_NULL_HANDLE, words,
                                                              VK_IMAGE_LAYOUT_GENERAL};
  descriptors_.add(0, 1, bindings[1].descriptorType).buffer = pictures;
  setLayout_ = device.create(vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                             {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                              sizeOf(bindings), bindings.data()},
                             "create a descriptor set layout");
  VkDescriptorSetLayout setLayout = *setLayout_;
  const VkPushConstantRange direction = {stage, 0, sizeof(VkBool32)};
  layout_ = device.create(
      vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout, 1, &direction},
      "create a pipeline layout");
  const auto code = device.create(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                                  {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                   sizeof sampleCopierSpirv, sampleCopierSpirv},
                                  "create a shader module");
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, *code,
                "main"},
      .layout = *layout_};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vk.vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "compile a compute pipeline");
  pipeline_ = {device, pipeline, vk.vkDestroyPipeline};
}

void SampleCopier::record(VkCommandBuffer commands, VkExtent3D extent, bool toImage) {
  const VkBool32 direction = toImage ? VK_TRUE : VK_FALSE;
  VkDescriptorSetLayout setLayout = *setLayout_;
  descriptors_.recordBinding(commands,
                             {*pipeline_, VK_PIPELINE_BIND_POINT_COMPUTE, *layout_, &setLayout, 1});
  device_.vk().vkCmdPushConstants(commands, *layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  sizeof direction, &direction);
  device_.vk().vkCmdDispatch(commands, extent.width, extent.height, extent.depth);
}

} // namespace reference
