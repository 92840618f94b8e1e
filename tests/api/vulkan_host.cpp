#include "tests/api/vulkan_host.hpp"

#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/executor/draw_state.hpp"

namespace gcnspv::test {
namespace {

DriverSpy* spy = nullptr;
const vulkan::Functions* real = nullptr;
PFN_vkGetInstanceProcAddr realLoader = nullptr;
const std::thread::id testThread = std::this_thread::get_id();

void spyOnProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  real->vkGetPhysicalDeviceProperties2(device, properties);
  properties->properties.pipelineCacheUUID[0] ^= spy->cacheUuidChange;
  for (auto* link = reinterpret_cast<VkBaseOutStructure*>(properties);
       link != nullptr && spy->changeProperties; link = link->pNext) {
    spy->changeProperties(*link);
  }
}

VkResult spyOnCacheCreation(VkDevice device, const VkPipelineCacheCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkPipelineCache* cache) {
  spy->initialData =
      std::string_view(static_cast<const char*>(info->pInitialData), info->initialDataSize);
  const VkPipelineCacheCreateInfo empty = {.sType = info->sType};
  return real->vkCreatePipelineCache(device, &empty, allocator, cache);
}

VkResult spyOnCacheData(VkDevice /*device*/, VkPipelineCache /*cache*/, std::size_t* size,
                        void* data) {
  *size = data != nullptr ? spy->cacheData.copy(static_cast<char*>(data), *size)
                          : spy->cacheData.size();
  return VK_SUCCESS;
}

VkResult spyOnCompilation(VkDevice device, VkPipelineCache cache, u32 count,
                          const VkComputePipelineCreateInfo* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  if (std::this_thread::get_id() != testThread) {
    ++spy->arrivals;
    spy->arrivals.notify_all();
    const std::shared_lock passing(spy->gate);
  }
  ++spy->compilations;
  return spy->compileResult != VK_SUCCESS
             ? spy->compileResult.load()
             : real->vkCreateComputePipelines(device, cache, count, infos, allocator, pipelines);
}

template <typename Function>
PFN_vkVoidFunction erased(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction loadForDevice(VkDevice device, const char* name) {
  const std::string_view wanted = name;
  return wanted == "vkCreatePipelineCache"      ? erased(spyOnCacheCreation)
         : wanted == "vkGetPipelineCacheData"   ? erased(spyOnCacheData)
         : wanted == "vkCreateComputePipelines" ? erased(spyOnCompilation)
                                                : real->vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction loadForInstance(VkInstance instance, const char* name) {
  const std::string_view wanted = name;
  return wanted == "vkGetDeviceProcAddr"              ? erased(loadForDevice)
         : wanted == "vkGetPhysicalDeviceProperties2" ? erased(spyOnProperties)
                                                      : realLoader(instance, name);
}

} // namespace

vulkan::OwnDevice& VulkanHost::own() {
  static vulkan::OwnDevice own({.validationLayer = true});
  return own;
}

VulkanHost::VulkanHost()
    : device(own().info()), info{.size = sizeof info, .device = &device, .worker_count = 2} {
  spy = &driver;
  real = &own().device().vk();
  realLoader = std::exchange(device.get_instance_proc_addr, loadForInstance);
  device.queue = VK_NULL_HANDLE;
  info.notice = [](void* user, const char* message) {
    auto& host = *static_cast<VulkanHost*>(user);
    const std::lock_guard lock(host.noticeMutex_);
    host.notices.emplace_back(message);
  };
}

VulkanHost::~VulkanHost() {
  stop();
  EXPECT_EQ(own().takeValidationMessages(), std::vector<std::string>());
}

void VulkanHost::stop() {
  context.reset();
  cache.reset();
}

void VulkanHost::start(const Case& guest) {
  stop();
  guest_ = &guest;
  const gcnspv_translator_info translator = {
      .size = sizeof translator,
      .flags = translatorFlags,
      .layouts = layouts.data(),
      .layout_count = layouts.size(),
      .user = this,
      .read_memory = [](void* user, u64 address, void* into, std::size_t bytes) {
        return static_cast<VulkanHost*>(user)->guest_->memory.read(
            address, {static_cast<std::byte*>(into), bytes});
      }};
  gcnspv_vk_cache_info whole = info;
  whole.translator = &translator;
  whole.flags |= validatesAll ? GCNSPV_VK_VALIDATE_ALL : 0;
  cache.emplace(whole);
  context.emplace(cache->translator());
}

api::Cache::Ready VulkanHost::request(const Case& guest, gcnspv_vk_mode mode) {
  if (std::exchange(guest_, &guest) != &guest) {
    gcnspv_invalidate(cache->translator(), 0, ~u64{0});
  }
  loadRegisters(*context, guest.registers);
  const vulkan::GraphicsState state =
      guest.draw ? vulkan::drawStateOf(guest) : vulkan::GraphicsState{};
  return cache->request(*context, guest.draw ? &state.fixed : nullptr, mode);
}

void VulkanHost::prepare(const Case& guest, const gcn::Registers& registers) {
  guest_ = &guest;
  api::Context loader(cache->translator());
  loadRegisters(loader, registers);
  const vulkan::GraphicsState state =
      guest.draw ? vulkan::drawStateOf(guest) : vulkan::GraphicsState{};
  cache->prepare(loader, guest.draw ? &state.fixed : nullptr);
}

std::string VulkanHost::failureOf(const Case& guest, gcnspv_vk_mode mode) {
  return judge(guest, guarded([&] {
                 return vulkan::replay(guest, own().host(), cache->get(),
                                       [&] { return request(guest, mode); });
               }))
      .why;
}

} // namespace gcnspv::test
