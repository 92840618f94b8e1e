#include "emulator-hooks/vulkan/device.hpp"

namespace gcnspv::vulkan {

Device::Device(const gcnspv_vk_device_info& info, PipelineHook hook, u32 timeoutSeconds)
    : vk_(info.get_instance_proc_addr, info.instance, info.device), capabilities_(vk_, info),
      physical_(info.physical_device), handle_(info.device), queue_(info.queue),
      queueFamily_(info.queue_family), hook_(hook), timeoutSeconds_(timeoutSeconds) {}

VkPipeline Device::createPipeline(VkPipelineCache cache,
                                  const VkGraphicsPipelineCreateInfo* graphics,
                                  const VkComputePipelineCreateInfo* compute,
                                  const u32* hostState) const {
  VkPipeline made = VK_NULL_HANDLE;
  check(hook_.create != nullptr
            ? hook_.create(hook_.user, cache, graphics, compute, hostState, &made)
        : graphics != nullptr
            ? vk_.vkCreateGraphicsPipelines(handle_, cache, 1, graphics, nullptr, &made)
            : vk_.vkCreateComputePipelines(handle_, cache, 1, compute, nullptr, &made),
        graphics != nullptr ? "compile a graphics pipeline" : "compile a compute pipeline");
  return made;
}

void Device::execute(const std::function<void(VkCommandBuffer)>& record) {
  const auto pool = create(vk_.vkCreateCommandPool, vk_.vkDestroyCommandPool,
                           {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                            .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                            .queueFamilyIndex = queueFamily_},
                           "create a command pool");
  const VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = *pool,
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vk_.vkAllocateCommandBuffers(handle_, &allocation, &commands), "allocate commands");
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.vkBeginCommandBuffer(commands, &begin), "begin recording commands");
  record(commands);
  // A fence alone does not make the device's writes visible to the host.
  const VkMemoryBarrier toHost = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  vk_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                           0, 1, &toHost, 0, nullptr, 0, nullptr);
  check(vk_.vkEndCommandBuffer(commands), "record commands");
  submitAndWait(commands);
}

void Device::submitAndWait(VkCommandBuffer commands) {
  const auto fence = create(vk_.vkCreateFence, vk_.vkDestroyFence,
                            {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence");
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
  // Held while waiting, so that no thread's time limit counts another's work.
  const std::lock_guard lock(queueMutex_);
  if (abandoned_) {
    fail(ErrorCode::Device, "the Vulkan device was given up after earlier work did not finish");
  }
  VkResult result = vk_.vkQueueSubmit(queue_, 1, &submit, *fence);
  if (result == VK_SUCCESS) {
    result =
        vk_.vkWaitForFences(handle_, 1, &*fence, VK_TRUE, u64{timeoutSeconds_} * 1'000'000'000);
  }
  abandoned_ = result != VK_SUCCESS;
  if (result == VK_TIMEOUT) {
    fail(ErrorCode::Limit, "the device did not finish within {} s; the shader may never end",
         timeoutSeconds_);
  }
  check(result, "run the commands");
}

} // namespace gcnspv::vulkan
