#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/api/left_out.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/default_floats.hpp"
#include "emulator-hooks/host/capture.hpp"
#include "emulator-hooks/host/host_cache.hpp"
#include "emulator-hooks/vulkan/dynamic_state.hpp"
#include "emulator-hooks/vulkan/float_probe.hpp"
#include "emulator-hooks/vulkan/heap_layout.hpp"
#include "emulator-hooks/vulkan/sampler.hpp"
#include "emulator-hooks/vulkan/surface.hpp"

using namespace gcnspv;

struct gcnspv_vk_cache {
  gcnspv_vk_cache(const gcnspv_vk_device_info& deviceInfo, const host::CacheOptions& options,
                  const gcnspv_translator_info& translatorInfo, vulkan::PipelineHook hook)
      : device(deviceInfo, hook),
        cache(device, options), translator{HostMemory(translatorInfo), translatorInfo.flags,
                                           &cache.translator()} {}

  /// They read through `translator`.
  ~gcnspv_vk_cache() { cache.stopWorkers(); }
  gcnspv_vk_cache(const gcnspv_vk_cache&) = delete;
  gcnspv_vk_cache& operator=(const gcnspv_vk_cache&) = delete;

  vulkan::Device device;
  host::HostCache cache;
  gcnspv_translator translator;
  std::once_flag hasHeapLayout;
  vulkan::Owned<VkDescriptorSetLayout> heapLayout;
};

struct gcnspv_vk_capture {
  host::Capture capture;
  std::string text;
};

namespace {

/// As shared libraries, this one and the core work on each other's objects.
void requireMatchingCore() {
  if (std::string_view(gcnspv_version()) != GCNSPV_VERSION) {
    fail(ErrorCode::Unsupported, "gcnspv-vulkan {} cannot work with gcnspv {}", GCNSPV_VERSION,
         gcnspv_version());
  }
}

void requireOwnContext(gcnspv_vk_cache* cache, const gcnspv_context* context) {
  if (&given(context, "context").translator != &given(cache, "cache").cache.translator()) {
    fail(ErrorCode::BadInput, "the context belongs to another translator than the cache's");
  }
}

struct OfferedFeatures : gcnspv_vk_features {
  explicit OfferedFeatures(const gcnspv_vk_device_info& device)
      : gcnspv_vk_features{},
        offered({device.get_instance_proc_addr, device.instance, VK_NULL_HANDLE},
                device.physical_device) {
    features = &offered.features;
    extensions = offered.extensions.data();
    extension_count = vulkan::countOf(offered.extensions);
  }

  vulkan::Features offered;
};

gcnspv_vk_device_info importPhysicalDevice(const gcnspv_vk_device_info* from) {
  const gcnspv_vk_device_info info = imported(from, "device");
  requireKnownFlags(info.flags, GCNSPV_VK_BINDS_VERTEX_SIZES, "device");
  given(info.get_instance_proc_addr, "get_instance_proc_addr");
  given(info.instance, "instance");
  given(info.physical_device, "physical_device");
  return info;
}

gcnspv_vk_device_info importDevice(const gcnspv_vk_device_info* from) {
  const gcnspv_vk_device_info info = importPhysicalDevice(from);
  given(info.device, "device");
  given(info.create_info, "create_info");
  return info;
}

host::CacheOptions optionsOf(const gcnspv_vk_cache_info& info, const TranslatorRequest& request) {
  requireKnownFlags(info.flags, GCNSPV_VK_WHOLE_PIPELINES, "cache");
  const auto layouts = givenArray(request.info.layouts, request.info.layout_count, "layouts");
  host::CacheOptions options = {.setup = {doWithoutLeftOutParts(info, request.info.user),
                                          request.info.flags,
                                          {layouts.begin(), layouts.end()}},
                                .hooks = request.hooks(),
                                .workerCount = info.worker_count};
  if (request.profile) {
    options.setup.profile = lookup::exportProfile(*request.profile);
  }
  if (info.path != nullptr) {
    options.file = {.path = info.path,
                    .sizeLimit = info.size_limit != 0 ? info.size_limit : store::defaultSizeLimit};
    if (info.notice != nullptr) {
      options.file->notice = [notice = info.notice,
                              user = request.info.user](const std::string& message) {
        const DefaultFloats::Pause pause;
        notice(user, message.c_str());
      };
    }
  }
  return options;
}

} // namespace

gcnspv_result gcnspv_vk_describe_device(const gcnspv_vk_device_info* device,
                                        gcnspv_profile* profile, gcnspv_error* error) {
  return atBoundary(error, [&] {
    imported(profile, "profile");
    vulkan::Device borrowed(importDevice(device));
    exportTo(profile,
             lookup::exportProfile(borrowed.hasQueue() ? vulkan::probedProfile(borrowed)
                                                       : borrowed.capabilities().profile()));
  });
}

gcnspv_result gcnspv_vk_features_create(const gcnspv_vk_device_info* device,
                                        gcnspv_vk_features** features, gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(features, "features") = nullptr;
    *features = new OfferedFeatures(importPhysicalDevice(device));
  });
}

void gcnspv_vk_features_destroy(gcnspv_vk_features* features) {
  delete static_cast<OfferedFeatures*>(features);
}

gcnspv_result gcnspv_vk_cache_create(const gcnspv_vk_cache_info* info, gcnspv_vk_cache** cache,
                                     gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats; // The cache's threads inherit it.
    given(cache, "cache") = nullptr;
    requireMatchingCore();
    const gcnspv_vk_cache_info known = imported(info, "the cache's info");
    const TranslatorRequest request(known.translator);
    *cache = new gcnspv_vk_cache(importDevice(known.device), optionsOf(known, request),
                                 request.info, {known.create_pipeline, request.info.user});
  });
}

void gcnspv_vk_cache_destroy(gcnspv_vk_cache* cache) {
  const DefaultFloats floats;
  delete cache;
}

gcnspv_translator* gcnspv_vk_translator(gcnspv_vk_cache* cache) {
  return cache != nullptr ? &cache->translator : nullptr;
}

int gcnspv_vk_save(gcnspv_vk_cache* cache) {
  const DefaultFloats floats;
  bool isSaved = false;
  atBoundary(nullptr, [&] { isSaved = given(cache, "cache").cache.save(); });
  return isSaved ? 1 : 0;
}

gcnspv_result gcnspv_vk_warm_up(gcnspv_vk_cache* cache, gcnspv_vk_progress progress, void* user,
                                gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(cache, "cache").cache.warmUp([&](std::size_t done, std::size_t total) {
      int goesOn = progress == nullptr ? 1 : 0;
      if (progress != nullptr) {
        // A C++ host's exception would end the process on one of our threads.
        atBoundary(nullptr, [&] { goesOn = progress(user, done, total); });
      }
      return goesOn != 0;
    });
  });
}

uint64_t gcnspv_vk_count_pipelines(const gcnspv_vk_cache* cache) {
  return cache != nullptr ? cache->cache.pipelineCount() : 0;
}

gcnspv_result gcnspv_vk_request(gcnspv_vk_cache* cache, gcnspv_context* context,
                                const gcnspv_vk_graphics_state* state, gcnspv_vk_mode mode,
                                const gcnspv_vk_pipeline** pipeline, const gcnspv_work** work,
                                gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(pipeline, "pipeline") = nullptr;
    given(work, "work") = nullptr;
    requireOwnContext(cache, context);
    if (indexOf(mode) > GCNSPV_VK_NEVER_WAIT) {
      fail(ErrorCode::BadInput, "there is no mode {}", indexOf(mode));
    }
    std::optional<gcnspv_vk_graphics_state> converted;
    if (state != nullptr && state->size != sizeof *state) {
      state = &converted.emplace(imported(state, "state"));
    }
    const auto [ready, refusal] = cache->cache.request(*context, state, mode);
    if (ready == nullptr) {
      return refusal != nullptr ? report(*refusal, error) : GCNSPV_NOT_READY;
    }
    *pipeline = &ready->view;
    *work = &context->work();
    return GCNSPV_SUCCESS;
  });
}

gcnspv_result gcnspv_vk_prepare(gcnspv_vk_cache* cache, const gcnspv_context* context,
                                const gcnspv_vk_graphics_state* state, gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats; // A new worker inherits it.
    requireOwnContext(cache, context);
    const auto copy = state != nullptr ? std::optional(imported(state, "state")) : std::nullopt;
    return cache->cache.prepare(*context, copy) ? GCNSPV_SUCCESS : GCNSPV_NOT_READY;
  });
}

gcnspv_result gcnspv_vk_record_dynamic_state(gcnspv_vk_cache* cache, VkCommandBuffer commands,
                                             const gcnspv_vk_pipeline* pipeline,
                                             const gcnspv_work* work,
                                             const gcnspv_vk_graphics_state* state,
                                             const gcnspv_vk_dynamic_state* dynamic_state,
                                             gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats;
    given(commands, "commands");
    recordDynamicState(given(cache, "cache").device, commands,
                       static_cast<const vulkan::PipelineView&>(given(pipeline, "pipeline")),
                       given(work, "work"),
                       {imported(state, "state"), imported(dynamic_state, "dynamic_state")});
  });
}

gcnspv_result gcnspv_vk_describe_texture(const uint32_t* descriptor,
                                         const gcnspv_image_binding* binding,
                                         const uint64_t* packed_address, gcnspv_vk_surface* surface,
                                         gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats;
    imported(surface, "surface");
    gcn::TextureDescriptor texture;
    std::copy_n(&given(descriptor, "descriptor"), texture.words.size(), texture.words.begin());
    exportTo(surface, vulkan::describeTexture(texture, given(binding, "binding"), packed_address));
  });
}

gcnspv_result gcnspv_vk_describe_target(VkFormat format, uint64_t address, VkExtent3D extent,
                                        uint32_t samples, gcnspv_vk_surface* surface,
                                        gcnspv_error* error) {
  return atBoundary(error, [&] {
    imported(surface, "surface");
    exportTo(surface, vulkan::describeTarget(format, address, extent, samples));
  });
}

gcnspv_result gcnspv_vk_create_sampler(gcnspv_vk_cache* cache, const uint32_t* descriptor,
                                       uint32_t flags, VkSampler* sampler, gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats;
    given(sampler, "sampler") = VK_NULL_HANDLE;
    gcn::SamplerDescriptor described;
    std::copy_n(&given(descriptor, "descriptor"), described.words.size(), described.words.begin());
    *sampler = createSampler(given(cache, "cache").device, described, flags);
  });
}

gcnspv_result gcnspv_vk_describe_heap(gcnspv_vk_cache* cache, gcnspv_vk_heap* heap,
                                      gcnspv_error* error) {
  return atBoundary(error, [&] {
    gcnspv_vk_heap described = imported(heap, "heap");
    const vulkan::Device& device = given(cache, "cache").device;
    vulkan::requireFeature(device.capabilities().hasDescriptorIndexing(), "descriptorIndexing");
    std::call_once(cache->hasHeapLayout, [&] { cache->heapLayout = createHeapLayout(device); });
    described.set_layout = *cache->heapLayout;
    std::ranges::copy(heapCountsOf(device.capabilities()), described.counts);
    exportTo(heap, described);
  });
}

gcnspv_result gcnspv_vk_capture_create(gcnspv_context* context, const gcnspv_vk_capture_info* info,
                                       gcnspv_vk_capture** capture, gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(capture, "capture") = nullptr;
    requireMatchingCore();
    *capture =
        new gcnspv_vk_capture{{given(context, "context"), imported(info, "the capture's info")}};
  });
}

void gcnspv_vk_capture_destroy(gcnspv_vk_capture* capture) {
  delete capture;
}

gcnspv_result gcnspv_vk_capture_expect_memory(gcnspv_vk_capture* capture, uint64_t address,
                                              const void* contents, size_t bytes,
                                              gcnspv_error* error) {
  return atBoundary(error, [&] {
    given(capture, "capture")
        .capture.expectMemory(address,
                              givenArray(static_cast<const u8*>(contents), bytes, "contents"));
  });
}

gcnspv_result gcnspv_vk_capture_expect_target(gcnspv_vk_capture* capture, uint32_t slot,
                                              const void* contents, gcnspv_error* error) {
  return atBoundary(error, [&] { given(capture, "capture").capture.expectTarget(slot, contents); });
}

gcnspv_result gcnspv_vk_capture_text(gcnspv_vk_capture* capture, const char** text,
                                     gcnspv_error* error) {
  return atBoundary(error, [&] {
    const DefaultFloats floats;
    given(text, "text") = nullptr;
    capture->text = formatCase(given(capture, "capture").capture.frozen());
    *text = capture->text.c_str();
  });
}
