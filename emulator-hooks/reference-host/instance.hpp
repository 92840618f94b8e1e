#pragma once

#include "errors.hpp"

#include <mutex>
#include <optional>
#include <vector>

namespace reference {

template <typename Container>
uint32_t sizeOf(const Container& items) {
  return static_cast<uint32_t>(items.size());
}

/// The items of a Vulkan call that ends in a count and an array.
template <typename Item>
std::vector<Item> listAll(auto call, auto... arguments) {
  uint32_t count = 0;
  call(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  call(arguments..., &count, items.data());
  return items;
}

bool isListed(std::string_view name, std::span<const VkExtensionProperties> extensions);

/// A VkInstance, and what its validation layer has said.
class Instance {
public:
  static constexpr uint32_t apiVersion = VK_API_VERSION_1_3;
  static constexpr const char* validationLayerName = "VK_LAYER_KHRONOS_validation";

  explicit Instance(bool validationLayer);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  VkInstance handle() const { return handle_; }

  /// The device at `index`, or else the most capable kind that has Vulkan 1.1.
  VkPhysicalDevice chooseDevice(std::optional<uint32_t> index) const;

  /// The messages since the last call.
  std::vector<std::string> takeMessages();

private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL collect(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT type,
                                                const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                void* self);
  void startCollecting();

  VkInstance handle_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::mutex mutex_;
  std::vector<std::string> messages_;
};

} // namespace reference
