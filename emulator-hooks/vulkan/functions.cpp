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
}

} // namespace gcnspv::vulkan
