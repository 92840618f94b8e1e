#include "emulator-hooks/vulkan/functions.hpp"

namespace gcnspv::vulkan {
namespace {

template <typename Function>
void setFunction(Function& function, PFN_vkVoidFunction found, const char* name) {
  if (found == nullptr) {
    fail(ErrorCode::Device, "the Vulkan loader has no {}; gcnspv needs Vulkan 1.1", name);
  }
  function = reinterpret_cast<Function>(found);
}

} // namespace

Functions::Functions(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkDevice device) {
#define GCNSPV_LOAD(name) setFunction(vk##name, load(instance, "vk" #name), "vk" #name);
  GCNSPV_INSTANCE_FUNCTIONS(GCNSPV_LOAD)
#undef GCNSPV_LOAD
  if (device == VK_NULL_HANDLE) {
    return;
  }
#define GCNSPV_LOAD(name)                                                                          \
  setFunction(vk##name, vkGetDeviceProcAddr(device, "vk" #name), "vk" #name);
  GCNSPV_DEVICE_FUNCTIONS(GCNSPV_LOAD)
#undef GCNSPV_LOAD
  const auto either = [&](const char* first, const char* second) {
    const PFN_vkVoidFunction found = vkGetDeviceProcAddr(device, first);
    return found != nullptr ? found : vkGetDeviceProcAddr(device, second);
  };
#define GCNSPV_LOAD(name)                                                                          \
  vk##name = reinterpret_cast<PFN_vk##name>(either("vk" #name "EXT", "vk" #name));
  GCNSPV_PROMOTED_FUNCTIONS(GCNSPV_LOAD)
#undef GCNSPV_LOAD
#define GCNSPV_LOAD(name)                                                                          \
  vk##name = reinterpret_cast<PFN_vk##name>(vkGetDeviceProcAddr(device, "vk" #name));
  GCNSPV_EXTENSION_FUNCTIONS(GCNSPV_LOAD)
#undef GCNSPV_LOAD
}

} // namespace gcnspv::vulkan
