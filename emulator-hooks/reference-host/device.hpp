#pragma once

#include "instance.hpp"

#include <functional>

namespace reference {

struct DeviceOptions {
  /// In the loader's order. Without it a GPU is preferred to a software device.
  std::optional<uint32_t> index;
  bool validationLayer = false;
  /// Enable VK_KHR_pipeline_executable_properties, if the device has it.
  bool statistics = false;
  uint32_t timeoutSeconds = 180;
};

template <typename Handle>
class Owned;

/// A Vulkan device with all that gcnspv can use, and one queue. One thread at a time may use it.
class Device {
public:
  explicit Device(const DeviceOptions& options);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// What gcnspv needs to know of it.
  const gcnspv_vk_device_info& info() const { return info_; }
  VkDevice handle() const { return info_.device; }
  const VolkDeviceTable& vk() const { return vk_; }
  const VkPhysicalDeviceLimits& limits() const { return properties_.limits; }
  bool hasExtension(std::string_view name) const;
  /// Takes a GCNSPV_FEATURE.
  bool hasFeature(uint64_t feature) const { return (profile_.features & feature) != 0; }
  /// What the validation layer has said since the last call.
  std::vector<std::string> takeMessages() { return instance_->takeMessages(); }

  /// Calls one of the table's vkCreate functions, and pairs the result with its vkDestroy.
  template <typename Info, typename Handle>
  Owned<Handle>
  create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
         typename Owned<Handle>::Destroy destroy, const Info& info, std::string_view action) const {
    Handle object = VK_NULL_HANDLE;
    check(make(handle(), &info, nullptr, &object), action);
    return {*this, object, destroy};
  }

  /// Submits what `record` records, and waits for it.
  void execute(const std::function<void(VkCommandBuffer)>& record);
  /// Work was lost, or timed out. As Vulkan cannot cancel it, nothing is destroyed from then on.
  bool isAbandoned() const { return isAbandoned_; }

private:
  void askForStatistics();
  void submitAndWait(VkCommandBuffer commands);

  std::unique_ptr<Instance> instance_;
  gcnspv_vk_device_info info_ = gcnspv::sized<gcnspv_vk_device_info>();
  gcnspv::Features features_;
  std::vector<const char*> extensions_;
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics_{};
  VkDeviceQueueCreateInfo queue_{};
  VkDeviceCreateInfo createInfo_{};
  VkPhysicalDeviceProperties properties_{};
  gcnspv_profile profile_ = gcnspv::sized<gcnspv_profile>();
  VolkDeviceTable vk_{};
  uint32_t timeoutSeconds_;
  bool isAbandoned_ = false;
};

/// Destroys an object of a Device when it goes out of scope.
template <typename Handle>
class Owned {
public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const Device& device, Handle handle, Destroy destroy)
      : object_(handle, Destroyer{&device, destroy}) {}

  Handle operator*() const { return object_.get(); }

private:
  struct Destroyer {
    const Device* device;
    Destroy destroy;

    void operator()(Handle handle) const {
      if (!device->isAbandoned()) {
        destroy(device->handle(), handle, nullptr);
      }
    }
  };

  std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer> object_;
};

} // namespace reference
