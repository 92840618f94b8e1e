#include "emulator-hooks/vulkan/calls.hpp"

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

std::string_view meaningOf(VkResult result) {
  switch (result) {
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return "out of host memory";
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return "out of device memory";
  case VK_ERROR_DEVICE_LOST:
    return "the device was lost";
  case VK_ERROR_INITIALIZATION_FAILED:
    return "initialisation failed";
  default:
    return "the driver refused";
  }
}

} // namespace

void check(VkResult result, std::string_view action) {
  if (result != VK_SUCCESS) {
    fail(ErrorCode::Device, "Vulkan could not {}: {} (VkResult {})", action, meaningOf(result),
         static_cast<int>(result));
  }
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const auto& extension) { return extension.extensionName == name; });
}

} // namespace gcnspv::vulkan
