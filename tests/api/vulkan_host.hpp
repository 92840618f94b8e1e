#pragma once

#include "emulator-hooks/executor/own_device.hpp"
#include "tests/api/checks.hpp"

#include <gcnspv/vulkan.hpp>

#include <shared_mutex>

namespace gcnspv::test {

/// Stands between the library and the real driver, to watch it and to pose as another.
struct DriverSpy {
  std::atomic<u8> cacheUuidChange = 0;
  /// Optional. Is given each structure of the device's properties.
  std::function<void(VkBaseOutStructure&)> changeProperties;
  /// What the driver is said to have cached, and what it was last started with.
  std::string cacheData;
  std::string initialData;
  std::atomic<u32> compilations = 0;
  std::atomic<VkResult> compileResult = VK_SUCCESS;
  /// While a test holds it, no other thread gets a compute pipeline compiled.
  std::shared_mutex gate;
  std::atomic<u32> arrivals = 0; ///< At the gate.
};

/// A host on the tests' one device. Any message of the validation layer fails the test.
class VulkanHost : public testing::Test {
protected:
  VulkanHost();
  ~VulkanHost() override;

  /// Ends the last run, if there was one, and starts another with `info`.
  void start(const Case& guest);
  void stop();

  api::Cache::Ready request(const Case& guest, gcnspv_vk_mode mode = GCNSPV_VK_WAIT);
  /// Through a context of its own, with these registers in place of the case's.
  void prepare(const Case& guest, const gcn::Registers& registers);
  /// Requests the pipeline and runs the case with it. Empty if the case's expectations are met.
  std::string failureOf(const Case& guest, gcnspv_vk_mode mode = GCNSPV_VK_WAIT);
  u64 count(gcnspv_counter counter) const { return gcnspv_count(cache->translator(), counter); }

  static vulkan::OwnDevice& own();

  DriverSpy driver;
  gcnspv_vk_device_info device;
  gcnspv_vk_cache_info info;
  u32 translatorFlags = 0;
  bool validatesAll = true;
  std::vector<gcnspv_layout> layouts;
  std::vector<std::string> notices;
  std::optional<api::Cache> cache;
  std::optional<api::Context> context;

private:
  const Case* guest_ = nullptr;
  std::mutex noticeMutex_;
};

} // namespace gcnspv::test
