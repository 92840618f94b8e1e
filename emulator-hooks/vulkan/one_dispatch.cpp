#include "emulator-hooks/vulkan/one_dispatch.hpp"

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

u32 coherentMemoryType(const VkPhysicalDeviceMemoryProperties& memory, u32 allowedTypes) {
  constexpr VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (u32 type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowedTypes >> type & 1) != 0 &&
        (~memory.memoryTypes[type].propertyFlags & wanted) == 0) {
      return type;
    }
  }
  // RADV's null device has no memory, and crashes on commands.
  fail(ErrorCode::Device, "the device has no memory that the host can map");
}

VkDescriptorSet setWith(const Device& device, VkDescriptorPool pool, const Pipeline& pipeline,
                        VkBuffer buffer) {
  const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                            pool, 1, pipeline.view.set_layouts};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(device.vk().vkAllocateDescriptorSets(device.handle(), &info, &set), "allocate a set");
  const VkDescriptorBufferInfo whole = {buffer, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &whole};
  device.vk().vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
  return set;
}

} // namespace

void dispatchOneWorkgroup(Device& device, const PipelineRecipe& recipe,
                          std::span<const u32> parameters, std::span<std::byte> contents) {
  const Functions& vk = device.vk();
  const Pipeline pipeline = compilePipeline(device, recipe, VK_NULL_HANDLE);
  const auto buffer = device.create(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                                    {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = contents.size(),
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
                                    "create a buffer");
  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(device.handle(), *buffer, &needs);
  const auto memory =
      device.create(vk.vkAllocateMemory, vk.vkFreeMemory,
                    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                     coherentMemoryType(device.capabilities().memory, needs.memoryTypeBits)},
                    "allocate memory");
  check(vk.vkBindBufferMemory(device.handle(), *buffer, *memory, 0), "bind a buffer's memory");
  void* mapped = nullptr;
  check(vk.vkMapMemory(device.handle(), *memory, 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
  std::ranges::copy(contents, static_cast<std::byte*>(mapped));

  const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
  const auto pool = device.create(
      vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size}, "create a pool");
  VkDescriptorSet set = setWith(device, *pool, pipeline, *buffer);
  device.execute([&](VkCommandBuffer commands) {
    constexpr VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    vk.vkCmdBindPipeline(commands, compute, *pipeline.handle);
    vk.vkCmdBindDescriptorSets(commands, compute, *pipeline.layout, 0, 1, &set, 0, nullptr);
    for (const VkPushConstantRange& pushed : recipe.pushConstants) {
      vk.vkCmdPushConstants(commands, *pipeline.layout, pushed.stageFlags, pushed.offset,
                            pushed.size, parameters.data());
    }
    vk.vkCmdDispatch(commands, 1, 1, 1);
  });
  std::copy_n(static_cast<const std::byte*>(mapped), contents.size(), contents.begin());
}

} // namespace gcnspv::vulkan
