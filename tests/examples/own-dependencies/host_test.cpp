// The public API on a real device, in a build that has no validator and may have no cache file.

#include <gcnspv/vulkan.hpp>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

namespace fs = std::filesystem;

PFN_vkGetInstanceProcAddr openLoader() {
  const char* const name = "vkGetInstanceProcAddr";
#ifdef _WIN32
  void* entry = reinterpret_cast<void*>(GetProcAddress(LoadLibraryA("vulkan-1.dll"), name));
#else
  void* entry = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), name);
#endif
  if (entry == nullptr) {
    throw std::runtime_error("there is no Vulkan loader");
  }
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

#define VULKAN(name) reinterpret_cast<PFN_##name>(info.get_instance_proc_addr(info.instance, #name))

/// The first device, with all its features of Vulkan 1.2, and stream-out.
struct Device {
  Device() {
    info.api_version = VK_API_VERSION_1_2;
    info.get_instance_proc_addr = openLoader();
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = info.api_version};
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
    require(VULKAN(vkCreateInstance)(&instance, nullptr, &info.instance));
    uint32_t one = 1;
    require(VULKAN(vkEnumeratePhysicalDevices)(info.instance, &one, &info.physical_device));
    VULKAN(vkGetPhysicalDeviceFeatures2)(info.physical_device, &features);
    require(VULKAN(vkCreateDevice)(info.physical_device, &create, nullptr, &info.device));
    info.create_info = &create;
  }

  static void require(VkResult result) {
    if (result < 0) {
      throw std::runtime_error("there is no Vulkan device: " + std::to_string(result));
    }
  }

  VkPhysicalDeviceTransformFeedbackFeaturesEXT streamOut{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
  VkPhysicalDeviceVulkan12Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                         &streamOut};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const char* const extension = VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME;
  const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
  gcnspv_vk_device_info info = gcnspv::sized<gcnspv_vk_device_info>();
};

/// It writes each module that it is shown to the working folder, for spirv-val.
class Host : public testing::Test {
protected:
  static constexpr uint64_t codeAddress = 0x100000;

  Host() {
    static const Device device;
    translator.user = this;
    translator.read_memory = [](void*, uint64_t address, void* into, size_t bytes) -> size_t {
      constexpr uint32_t endProgram = 0xbf810000;
      const size_t count = address == codeAddress ? std::min(bytes, sizeof endProgram) : 0;
      std::memcpy(into, &endProgram, count);
      return count;
    };
    translator.dump = [](void* user, const gcnspv_shader* shader, const uint32_t*, size_t) {
      Host& host = *static_cast<Host*>(user);
      const std::lock_guard lock(host.mutex_);
      static int number = 0;
      std::ofstream(std::to_string(number++) + ".spv", std::ios::binary)
          .write(reinterpret_cast<const char*>(shader->spirv),
                 static_cast<std::streamsize>(4 * shader->spirv_words));
    };
    info.device = &device.info;
    info.translator = &translator;
    info.worker_count = 3;
    info.notice = [](void* user, const char* message) {
      Host& host = *static_cast<Host*>(user);
      const std::lock_guard lock(host.mutex_);
      host.notices.emplace_back(message);
    };
    fs::remove_all(file.parent_path());
  }

  void useFile() { info.path = reinterpret_cast<const char*>(name_.c_str()); }

  static void dispatch(gcnspv::Cache& cache) {
    constexpr uint32_t threads[] = {64, 1, 1};
    gcnspv::Context context(cache.translator());
    context.setRegisters(GCNSPV_SH_REGISTERS + 0x207, threads);         // COMPUTE_NUM_THREAD_X
    context.setRegister(GCNSPV_SH_REGISTERS + 0x20c, codeAddress >> 8); // COMPUTE_PGM_LO
    EXPECT_NE(cache.request(context, nullptr).pipeline->pipeline, VK_NULL_HANDLE);
  }

  /// The host is told by a notice and goes on, or by an error if it takes no notices.
  void expectToBeToldOf(const std::string& option) {
    gcnspv::Cache cache(info);
    dispatch(cache);
    EXPECT_EQ(cache.save(), info.path == nullptr);
    ASSERT_EQ(notices.size(), 1U);
    EXPECT_NE(notices[0].find(option), std::string::npos) << notices[0];

    info.notice = nullptr;
    gcnspv_vk_cache* refused = nullptr;
    gcnspv_error error;
    ASSERT_EQ(gcnspv_vk_cache_create(&info, &refused, &error), GCNSPV_ERROR_UNSUPPORTED);
    EXPECT_EQ(error.message, notices[0]);
  }

  gcnspv_translator_info translator = gcnspv::sized<gcnspv_translator_info>();
  gcnspv_vk_cache_info info = gcnspv::sized<gcnspv_vk_cache_info>();
  std::vector<std::string> notices;
  const fs::path file = u8"ゲーム à 🎮/shaders.cache";

private:
  const std::u8string name_ = file.u8string();
  std::mutex mutex_;
};

TEST_F(Host, HearsNothingOfPartsThatItDoesNotAskFor) {
  gcnspv::Cache cache(info);
  dispatch(cache);
  EXPECT_TRUE(cache.save());
  EXPECT_EQ(notices, std::vector<std::string>());
}

TEST_F(Host, IsToldThatThereIsNoValidator) {
  info.flags = GCNSPV_VK_VALIDATE_ALL;
  expectToBeToldOf("GCNSPV_VALIDATOR");
}

#if HAS_SQLITE

TEST_F(Host, WarmsUpFromAReleasedCacheAndAddsToIt) {
  fs::create_directory(file.parent_path());
  fs::copy_file(RELEASED_CACHE, file);
  useFile();
  for (const bool isFirstStart : {true, false}) {
    gcnspv::Cache cache(info);
    cache.warmUp();
    EXPECT_EQ(cache.countPipelines(), isFirstStart ? 15U : 16U);
    dispatch(cache);
    EXPECT_EQ(gcnspv_count(cache.translator(), GCNSPV_COUNT_TRANSLATED), isFirstStart ? 20U : 0U);
    EXPECT_TRUE(cache.save());
  }
  EXPECT_EQ(notices, std::vector<std::string>());
}

#else

TEST_F(Host, IsToldThatThereIsNoCacheFile) {
  useFile();
  expectToBeToldOf("GCNSPV_CACHE_FILE");
  EXPECT_FALSE(fs::exists(file.parent_path()));
}

#endif

} // namespace
