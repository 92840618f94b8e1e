#include "emulator-hooks/vulkan/device.hpp"

namespace gcnspv::vulkan {
namespace {

u32 findQueueFamily(VkPhysicalDevice device) {
  constexpr VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto families =
      enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
  for (u32 family = 0; family < families.size(); ++family) {
    if ((families[family].queueFlags & wanted) == wanted) {
      return family;
    }
  }
  fail(ErrorCode::Device, "the Vulkan device has no queue for both graphics and compute");
}

} // namespace

Device::Device(const DeviceOptions& options)
    : instance_(std::make_unique<Instance>(options.validationLayer)),
      physical_(instance_->chooseDevice(options.index)), capabilities_(physical_),
      queueFamily_(findQueueFamily(physical_)), timeoutSeconds_(options.timeoutSeconds) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = queueFamily_,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &capabilities_.features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = countOf(capabilities_.extensions),
                                   .ppEnabledExtensionNames = capabilities_.extensions.data()};
  check(vkCreateDevice(physical_, &info, nullptr, &handle_), "create a device");
  volkLoadDeviceTable(&vk_, handle_);
  vk_.vkGetDeviceQueue(handle_, queueFamily_, 0, &queue_);
}

Device::~Device() {
  if (abandoned_) {
    std::ignore = instance_.release();
  } else {
    vk_.vkDestroyDevice(handle_, nullptr);
  }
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
