#pragma once

#include "emulator-hooks/vulkan/capabilities.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

namespace gcnspv::vulkan {

template <typename Handle>
class Owned;

/// A gcnspv_vk_cache_info's.
struct PipelineHook {
  decltype(gcnspv_vk_cache_info::create_pipeline) create = nullptr;
  void* user = nullptr;
};

/// Somebody else's VkDevice. Any number of threads may use it at once.
class Device {
public:
  explicit Device(const gcnspv_vk_device_info& info, PipelineHook hook = {},
                  u32 timeoutSeconds = 180);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkDevice handle() const { return handle_; }
  VkPhysicalDevice physical() const { return physical_; }
  const Functions& vk() const { return vk_; }
  const Capabilities& capabilities() const { return capabilities_; }

  /// Calls one of the table's vkCreate functions, and pairs the result with its vkDestroy.
  template <typename Info, typename Handle>
  Owned<Handle>
  create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
         typename Owned<Handle>::Destroy destroy, const Info& info, std::string_view action) const {
    Handle object = VK_NULL_HANDLE;
    check(make(handle_, &info, nullptr, &object), action);
    return {*this, object, destroy};
  }

  /// One of the two infos is null.
  VkPipeline createPipeline(VkPipelineCache cache, const VkGraphicsPipelineCreateInfo* graphics,
                            const VkComputePipelineCreateInfo* compute, const u32* hostState) const;

  bool hasQueue() const { return queue_ != VK_NULL_HANDLE; }
  /// Submits what `record` records, and waits for it.
  void execute(const std::function<void(VkCommandBuffer)>& record);

  /// Work was lost, or timed out. As Vulkan cannot cancel it, nothing is destroyed from then on.
  bool isAbandoned() const { return abandoned_; }

private:
  void submitAndWait(VkCommandBuffer commands);

  Functions vk_;
  Capabilities capabilities_;
  VkPhysicalDevice physical_;
  VkDevice handle_;
  VkQueue queue_;
  u32 queueFamily_;
  PipelineHook hook_;
  u32 timeoutSeconds_;
  std::mutex queueMutex_;
  std::atomic<bool> abandoned_ = false;
};

/// Destroys an object of a Device when it goes out of scope.
template <typename Handle>
class Owned {
public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const Device& device, Handle handle, Destroy destroy)
      : device_(&device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (device_ != nullptr && !device_->isAbandoned()) {
      destroy_(device_->handle(), handle_, nullptr);
    }
  }

  const Handle& operator*() const { return handle_; }

private:
  const Device* device_ = nullptr;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

} // namespace gcnspv::vulkan
