/// <gcnspv/vulkan.h> with owning handles, and errors as exceptions.
#pragma once

#include <gcnspv/gcnspv.hpp>
#include <gcnspv/vulkan.h>

namespace gcnspv {
inline namespace api {

class Features : public Handle<gcnspv_vk_features, gcnspv_vk_features_destroy> {
public:
  explicit Features(const gcnspv_vk_device_info& device)
      : Handle(gcnspv_vk_features_create, &device) {}

  const gcnspv_vk_features* operator->() const { return get(); }
};

inline gcnspv_vk_surface describeTexture(const uint32_t* descriptor,
                                         const gcnspv_image_binding& binding,
                                         const uint64_t* packedAddress = nullptr) {
  auto surface = sized<gcnspv_vk_surface>();
  checked(gcnspv_vk_describe_texture, descriptor, &binding, packedAddress, &surface);
  return surface;
}

inline gcnspv_vk_heap describeHeap(gcnspv_vk_cache* cache) {
  auto heap = sized<gcnspv_vk_heap>();
  checked(gcnspv_vk_describe_heap, cache, &heap);
  return heap;
}

inline gcnspv_vk_surface describeTarget(VkFormat format, uint64_t address, VkExtent3D extent,
                                        uint32_t samples = 1) {
  auto surface = sized<gcnspv_vk_surface>();
  checked(gcnspv_vk_describe_target, format, address, extent, samples, &surface);
  return surface;
}

class Cache : public Handle<gcnspv_vk_cache, gcnspv_vk_cache_destroy> {
public:
  /// Both are null if the request did not wait.
  struct Ready {
    const gcnspv_vk_pipeline* pipeline = nullptr;
    const gcnspv_work* work = nullptr;
  };

  explicit Cache(const gcnspv_vk_cache_info& info) : Handle(gcnspv_vk_cache_create, &info) {}

  gcnspv_translator* translator() const { return gcnspv_vk_translator(get()); }
  uint64_t countPipelines() const { return gcnspv_vk_count_pipelines(get()); }
  bool save() { return gcnspv_vk_save(get()) != 0; }

  void warmUp(gcnspv_vk_progress progress = nullptr, void* user = nullptr) {
    checked(gcnspv_vk_warm_up, get(), progress, user);
  }

  /// `state` is null for a dispatch.
  Ready request(Context& context, const gcnspv_vk_graphics_state* state,
                gcnspv_vk_mode mode = GCNSPV_VK_WAIT) {
    Ready ready;
    checked(gcnspv_vk_request, get(), context.get(), state, mode, &ready.pipeline, &ready.work);
    return ready;
  }

  /// `state` is null for a dispatch.
  void prepare(const Context& context, const gcnspv_vk_graphics_state* state) {
    checked(gcnspv_vk_prepare, get(), context.get(), state);
  }

  void recordDynamicState(VkCommandBuffer commands, const Ready& ready,
                          const gcnspv_vk_graphics_state& state,
                          const gcnspv_vk_dynamic_state& dynamicState) {
    checked(gcnspv_vk_record_dynamic_state, get(), commands, ready.pipeline, ready.work, &state,
            &dynamicState);
  }
};

class Capture : public Handle<gcnspv_vk_capture, gcnspv_vk_capture_destroy> {
public:
  Capture(Context& context, const gcnspv_vk_capture_info& info)
      : Handle(gcnspv_vk_capture_create, context.get(), &info) {}

  void expectMemory(uint64_t address, std::span<const std::byte> contents) {
    checked(gcnspv_vk_capture_expect_memory, get(), address, contents.data(), contents.size());
  }
  void expectTarget(uint32_t slot, const void* contents) {
    checked(gcnspv_vk_capture_expect_target, get(), slot, contents);
  }

  const char* text() {
    const char* text = nullptr;
    checked(gcnspv_vk_capture_text, get(), &text);
    return text;
  }
};

} // namespace api
} // namespace gcnspv
