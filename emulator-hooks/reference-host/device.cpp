#include "device.hpp"

#include <algorithm>

namespace reference {
namespace {

uint32_t findQueueFamily(VkPhysicalDevice device) {
  constexpr VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto families =
      listAll<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
  for (uint32_t family = 0; family < families.size(); ++family) {
    if ((families[family].queueFlags & wanted) == wanted) {
      return family;
    }
  }
  failWith(GCNSPV_ERROR_DEVICE, "the Vulkan device has no queue for both graphics and compute");
}

gcnspv_vk_device_info describeChoice(const Instance& instance, std::optional<uint32_t> index) {
  auto info = gcnspv::sized<gcnspv_vk_device_info>();
  info.api_version = Instance::apiVersion;
  info.get_instance_proc_addr = vkGetInstanceProcAddr;
  info.instance = instance.handle();
  info.physical_device = instance.chooseDevice(index);
  info.queue_family = findQueueFamily(info.physical_device);
  info.flags = GCNSPV_VK_BINDS_NULL_DESCRIPTORS | GCNSPV_VK_BINDS_UNIFORM_BUFFERS |
               GCNSPV_VK_BINDS_VERTEX_SIZES;
  return info;
}

} // namespace

Device::Device(const DeviceOptions& options)
    : instance_(std::make_unique<Instance>(options.validationLayer)),
      info_(describeChoice(*instance_, options.index)), features_(info_),
      extensions_(features_->extensions, features_->extensions + features_->extension_count),
      timeoutSeconds_(options.timeoutSeconds) {
  static constexpr float priority = 1;
  queue_ = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = info_.queue_family,
            .queueCount = 1,
            .pQueuePriorities = &priority};
  createInfo_ = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                 .pNext = features_->features,
                 .queueCreateInfoCount = 1,
                 .pQueueCreateInfos = &queue_};
  if (options.statistics) {
    askForStatistics();
  }
  createInfo_.enabledExtensionCount = sizeOf(extensions_);
  createInfo_.ppEnabledExtensionNames = extensions_.data();
  info_.create_info = &createInfo_;
  check(vkCreateDevice(info_.physical_device, &createInfo_, nullptr, &info_.device),
        "create a device");
  volkLoadDeviceTable(&vk_, handle());
  vkGetPhysicalDeviceProperties(info_.physical_device, &properties_);
  // Without a queue, this runs nothing.
  gcnspv::checked(gcnspv_vk_describe_device, &info_, &profile_);
  vk_.vkGetDeviceQueue(handle(), info_.queue_family, 0, &info_.queue);
}

void Device::askForStatistics() {
  constexpr const char* extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  if (isListed(extension, listAll<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties,
                                                         info_.physical_device, nullptr))) {
    extensions_.push_back(extension);
    statistics_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
                   features_->features, VK_TRUE};
    createInfo_.pNext = &statistics_;
  }
}

Device::~Device() {
  if (isAbandoned_) {
    std::ignore = instance_.release();
  } else {
    vk_.vkDestroyDevice(handle(), nullptr);
  }
}

bool Device::hasExtension(std::string_view name) const {
  return std::ranges::find(extensions_, name) != extensions_.end();
}

void Device::execute(const std::function<void(VkCommandBuffer)>& record) {
  if (isAbandoned_) {
    failWith(GCNSPV_ERROR_DEVICE,
             "the Vulkan device was given up after earlier work did not finish");
  }
  const auto pool = create(
      vk_.vkCreateCommandPool, vk_.vkDestroyCommandPool,
      {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = info_.queue_family},
      "create a command pool");
  const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  nullptr, *pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                  1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vk_.vkAllocateCommandBuffers(handle(), &allocation, &commands), "allocate commands");
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.vkBeginCommandBuffer(commands, &begin), "begin recording commands");
  record(commands);
  // A fence alone does not make the device's writes visible to the host.
  const VkMemoryBarrier toHost = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  vk_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                           0, 1, &toHost, 0, nullptr, 0, nullptr);
  check(vk_.vkEndCommandBuffer(commands), "record commands");
  submitAndWait(commands);
}

void Device::submitAndWait(VkCommandBuffer commands) {
  const auto fence = create(vk_.vkCreateFence, vk_.vkDestroyFence,
                            {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence");
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
  VkFence done = *fence;
  VkResult result = vk_.vkQueueSubmit(info_.queue, 1, &submit, done);
  if (result == VK_SUCCESS) {
    result =
        vk_.vkWaitForFences(handle(), 1, &done, VK_TRUE, uint64_t{timeoutSeconds_} * 1'000'000'000);
  }
  isAbandoned_ = result != VK_SUCCESS;
  if (result == VK_TIMEOUT) {
    failWith(GCNSPV_ERROR_LIMIT, "the device did not finish within {} s; the shader may never end",
             timeoutSeconds_);
  }
  check(result, "run the commands");
}

} // namespace reference
