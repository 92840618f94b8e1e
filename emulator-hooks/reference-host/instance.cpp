#include "instance.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace reference {
namespace {

[[noreturn]] void failForLackOfDevice(std::string_view cause) {
  failWith(GCNSPV_ERROR_DEVICE,
           "no Vulkan device: {}. Install a driver; Debian's mesa-vulkan-drivers needs no GPU",
           cause);
}

void loadLoader() {
  static const VkResult loaded = volkInitialize();
  if (loaded != VK_SUCCESS) {
    failForLackOfDevice("the Vulkan loader library was not found");
  }
  if (volkGetInstanceVersion() < VK_API_VERSION_1_1) {
    failForLackOfDevice("the Vulkan loader is older than 1.1");
  }
}

VkInstance createInstance(bool validationLayer) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pApplicationName = "gcnspv",
                                         .apiVersion = Instance::apiVersion};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  std::vector<const char*> extensions;
  if (isListed(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME,
               listAll<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr))) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }

  const auto checkBarriers = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const auto cacheOnDisk = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  VkValidationFeaturesEXT validation = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                        .enabledValidationFeatureCount = 1,
                                        .pEnabledValidationFeatures = &checkBarriers,
                                        .disabledValidationFeatureCount = 1,
                                        .pDisabledValidationFeatures = &cacheOnDisk};
  if (validationLayer) {
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &Instance::validationLayerName;
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    info.pNext = &validation;
  }
  info.enabledExtensionCount = sizeOf(extensions);
  info.ppEnabledExtensionNames = extensions.data();

  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    failForLackOfDevice("the loader found no driver");
  }
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    failWith(GCNSPV_ERROR_DEVICE, "{} is not installed (Debian: vulkan-validationlayers)",
             Instance::validationLayerName);
  }
  check(result, "create an instance");
  return instance;
}

VkPhysicalDeviceProperties propertiesOf(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

/// Lower is better.
std::pair<bool, std::ptrdiff_t> rankOf(VkPhysicalDevice device) {
  constexpr std::array order = {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU};
  const VkPhysicalDeviceProperties properties = propertiesOf(device);
  return {properties.apiVersion < VK_API_VERSION_1_1,
          std::find(order.begin(), order.end(), properties.deviceType) - order.begin()};
}

std::string listDevices(const std::vector<VkPhysicalDevice>& devices) {
  std::string list;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    list += fmt::format("{}{}: {}", i == 0 ? "" : "; ", i, propertiesOf(devices[i]).deviceName);
  }
  return list;
}

} // namespace

bool isListed(std::string_view name, std::span<const VkExtensionProperties> extensions) {
  return std::ranges::any_of(extensions,
                             [&](const auto& listed) { return listed.extensionName == name; });
}

Instance::Instance(bool validationLayer) {
  loadLoader();
  handle_ = createInstance(validationLayer);
  // The loader's core functions dispatch on their first argument, so they serve every instance.
  static std::once_flag loaded;
  std::call_once(loaded, [&] { volkLoadInstanceOnly(handle_); });
  if (validationLayer) {
    startCollecting();
  }
}

Instance::~Instance() {
  if (messenger_ != VK_NULL_HANDLE) {
    const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(handle_, "vkDestroyDebugUtilsMessengerEXT"));
    destroy(handle_, messenger_, nullptr);
  }
  vkDestroyInstance(handle_, nullptr);
}

void Instance::startCollecting() {
  const VkDebugUtilsMessengerCreateInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = collect,
      .pUserData = this};
  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(handle_, "vkCreateDebugUtilsMessengerEXT"));
  check(create(handle_, &info, nullptr, &messenger_), "listen to the validation layer");
}

VkBool32 Instance::collect(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                           VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                           const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
  // Guests are free to export what no later stage reads.
  if (data->pMessageIdName != nullptr &&
      std::string_view(data->pMessageIdName).ends_with("OutputNotConsumed")) {
    return VK_FALSE;
  }
  auto& instance = *static_cast<Instance*>(self);
  const std::lock_guard lock(instance.mutex_);
  instance.messages_.emplace_back(data->pMessage);
  return VK_FALSE;
}

std::vector<std::string> Instance::takeMessages() {
  const std::lock_guard lock(mutex_);
  return std::exchange(messages_, {});
}

VkPhysicalDevice Instance::chooseDevice(std::optional<uint32_t> index) const {
  const auto devices = listAll<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handle_);
  if (devices.empty()) {
    failForLackOfDevice("no driver found a device");
  }
  if (index && *index >= devices.size()) {
    failWith(GCNSPV_ERROR_DEVICE, "there is no Vulkan device {}; the devices are numbered {}",
             *index, listDevices(devices));
  }
  const auto isBetter = [](auto a, auto b) { return rankOf(a) < rankOf(b); };
  VkPhysicalDevice device =
      index ? devices[*index] : *std::min_element(devices.begin(), devices.end(), isBetter);
  if (const auto properties = propertiesOf(device); properties.apiVersion < VK_API_VERSION_1_1) {
    failForLackOfDevice(fmt::format("{} lacks Vulkan 1.1", properties.deviceName));
  }
  return device;
}

} // namespace reference
