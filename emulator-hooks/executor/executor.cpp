#include "emulator-hooks/executor/executor.hpp"

#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/executor/draw_state.hpp"
#include "emulator-hooks/executor/own_device.hpp"
#include "emulator-hooks/executor/prepared_work.hpp"
#include "emulator-hooks/executor/replay.hpp"
#include "emulator-hooks/executor/unswapped_targets.hpp"
#include "emulator-hooks/vulkan/float_probe.hpp"
#include "transform/binding_flags.hpp"

namespace gcnspv::vulkan {

struct Executor::Caches {
  explicit Caches(Executor& executor) : executor(executor), prepared(executor.own_->device()) {}

  /// With no profile, it has the device's and the cache file.
  Cache& cacheFor(u32 flags, const gcnspv_profile* profile) {
    const std::pair key(flags, profile != nullptr ? hashAll(std::span(profile, 1)) : Hash{});
    auto found = bySetup.find(key);
    return (found != bySetup.end() ? found : bySetup.emplace(key, open(flags, profile)).first)
        ->second;
  }

  /// A new one, which no other run finds.
  Cache& cacheFor(u32 flags, const gcnspv_profile& profile, Probes& probes) {
    const std::pair key(~0U, Hash{bySetup.size(), 0});
    Cache& cache = bySetup.emplace(key, open(flags, &profile)).first->second;
    cache.translator()->translator->instrumentWith(probes);
    return cache;
  }

  Cache open(u32 flags, const gcnspv_profile* profile) const {
    auto translator = sized<gcnspv_translator_info>();
    const VkPhysicalDeviceFeatures& core = executor.own_->device().capabilities().core();
    const bool drawsCanStore =
        (core.vertexPipelineStoresAndAtomics & core.fragmentStoresAndAtomics) != 0;
    translator.flags = flags | (drawsCanStore ? GCNSPV_REPORT_PAGES : 0);
    translator.profile = profile;
    translator.user = &executor;
    translator.read_memory = [](void* user, u64 address, void* into, std::size_t bytes) {
      return static_cast<Executor*>(user)->running_->memory.read(
          address, {static_cast<std::byte*>(into), bytes});
    };
    auto info = sized<gcnspv_vk_cache_info>();
    // Each case runs once, so an optimised pipeline would come too late.
    info.flags =
        GCNSPV_VK_EXTENDED_DYNAMIC_STATE | GCNSPV_VK_VALIDATE_ALL | GCNSPV_VK_WHOLE_PIPELINES;
    info.device = &executor.own_->info();
    info.translator = &translator;
    info.path = profile == nullptr ? executor.options_.cachePath.c_str() : nullptr;
    if (executor.options_.cacheNotice) {
      info.notice = [](void* user, const char* message) {
        static_cast<Executor*>(user)->options_.cacheNotice(message);
      };
    }
    info.create_pipeline = [](void* user, auto... arguments) {
      return static_cast<Executor*>(user)->own_->createPipeline(arguments...);
    };
    return Cache(info);
  }

  u64 pipelineCount() const {
    u64 count = prepared.compiledCount();
    for (const auto& [setup, cache] : bySetup) {
      count += cache.countPipelines();
    }
    return count;
  }

  Executor& executor;
  PipelineCache prepared;
  std::map<std::pair<u32, Hash>, Cache> bySetup;
};

u32 translatorFlagsOf(const TranslationOptions& options) {
  const std::optional<WaveModel> model = options.forcedWaveModel;
  return flagIf(options.vertexFetch == VertexFetch::Attributes, GCNSPV_VERTEX_ATTRIBUTES) |
         flagIf(options.exactFloats == ExactFloats::Always, GCNSPV_EXACT_FLOATS_ALWAYS) |
         flagIf(options.exactFloats == ExactFloats::Never, GCNSPV_EXACT_FLOATS_NEVER) |
         flagIf(options.heapSet.has_value(), GCNSPV_DESCRIPTOR_HEAP) |
         (model ? u32{GCNSPV_FORCE_LANE_MODEL} << indexOf(*model) : 0);
}

Executor::Executor(const DeviceOptions& options)
    : options_(options), own_(std::make_unique<OwnDevice>(options)),
      caches_(std::make_unique<Caches>(*this)) {}

Executor::~Executor() {
  if (!isUsable()) {
    // The device may still be running one of their pipelines.
    for (auto& [setup, cache] : caches_->bySetup) {
      cache.save();
    }
    std::ignore = caches_.release();
    std::ignore = own_.release();
  }
}

Result<std::unique_ptr<Executor>> Executor::open(const DeviceOptions& options) {
  return guarded([&] { return std::unique_ptr<Executor>(new Executor(options)); });
}

std::string Executor::deviceName() const {
  return own_->device().capabilities().properties.properties.deviceName;
}

void Executor::probeOnce() const {
  std::call_once(probed_, [&] {
    const FloatProbe found = probeDevice(own_->device());
    profile_ = found.profile;
    executesNothing_ = found.executesNothing;
  });
}

TranslationOptions Executor::translationOptions() const {
  probeOnce();
  return {.device = profile_};
}

Result<RegionMemory> Executor::run(const Case& testCase) {
  return run(testCase, translationOptions());
}

Result<RegionMemory> Executor::run(const Case& testCase, const TranslationOptions& options) {
  if (options.generic) {
    // A request gives that variant only while the other is being compiled.
    return prepareStages(testCase, options).and_then([&](std::span<const PreparedStage> stages) {
      return run(testCase, stages);
    });
  }
  const gcnspv_profile profile = lookup::exportProfile(options.device);
  return inTurn([&] {
    return runInAnyOrder(testCase, [&](const Case& each) {
      return runThroughApi(each, translatorFlagsOf(options), &profile);
    });
  });
}

Result<RegionMemory> Executor::runWithFlags(const Case& testCase, u32 flags) {
  const gcnspv_profile profile = lookup::exportProfile(translationOptions().device);
  return inTurn([&] {
    return runInAnyOrder(testCase, [&](const Case& each) {
      return runThroughApi(each, flags, options_.cachePath.empty() ? &profile : nullptr);
    });
  });
}

Result<RegionMemory> Executor::runWithProbes(const Case& testCase, u32 flags, Probes& probes) {
  const gcnspv_profile profile = lookup::exportProfile(translationOptions().device);
  return inTurn([&] {
    return runInAnyOrder(
        testCase, [&](const Case& each) { return runThroughApi(each, flags, &profile, &probes); });
  });
}

Result<RegionMemory> Executor::run(const Case& testCase, std::span<const PreparedStage> stages) {
  return inTurn([&] {
    const Capabilities& device = own_->device().capabilities();
    const PreparedWork prepared(device, caches_->prepared, testCase, stages);
    requireExecution(*prepared.pipeline);
    const gcnspv_profile profile = lookup::exportProfile(device.profile());
    return replay(testCase, own_->host(), caches_->cacheFor(0, &profile).get(), [&] {
      return Cache::Ready{prepared.pipeline, &prepared.work};
    });
  });
}

RegionMemory Executor::runThroughApi(const Case& testCase, u32 flags, const gcnspv_profile* profile,
                                     Probes* probes) {
  flags |= testCase.registers.neo != 0 ? GCNSPV_NEO_MODE : 0;
  Cache& cache = probes != nullptr ? caches_->cacheFor(flags, *profile, *probes)
                                   : caches_->cacheFor(flags, profile);
  running_ = &testCase;
  gcnspv_invalidate(cache.translator(), 0, ~u64{0});
  api::Context context(cache.translator());
  gcn::Registers registers = testCase.registers;
  if (testCase.draw) {
    registers.vgtPrimitiveType = testCase.draw->primitiveType();
  }
  loadRegisters(context, registers);
  const GraphicsState state = testCase.draw ? drawStateOf(testCase) : GraphicsState{};
  if (testCase.stages().back() == gcn::Stage::Pixel &&
      testCase.registers.program(gcn::Stage::Pixel).codeAddress() == 0) {
    fail(ErrorCode::BadInput, "the draw writes to targets, but its pixel shader's address is 0");
  }
  return replay(testCase, own_->host(), cache.get(), [&] {
    const Cache::Ready ready = cache.request(context, testCase.draw ? &state.fixed : nullptr);
    requireExecution(*ready.pipeline);
    return ready;
  });
}

void Executor::requireExecution(const gcnspv_vk_pipeline& pipeline) const {
  if (options_.compileOnly) {
    fail(ErrorCode::NotRun, "{}",
         own_->capturesStatistics() ? statisticsOf(own_->device(), pipeline.pipeline)
                                    : "the driver has no statistics");
  }
  // Otherwise a case that expects its memory to stay as it is would pass.
  probeOnce();
  if (executesNothing_) {
    fail(ErrorCode::Device, "the device takes work and executes none; try --compile-only");
  }
}

Result<RegionMemory> Executor::inTurn(const std::function<RegionMemory()>& work) {
  const std::lock_guard lock(mutex_);
  Result<RegionMemory> result = guarded([&] {
    // A compiled pipeline can hold megabytes, and a fuzzer never asks for one twice.
    constexpr u64 mostPipelines = 256;
    if (const u64 count = caches_->pipelineCount(); count >= mostPipelines && isUsable()) {
      droppedPipelines_ += count;
      caches_ = std::make_unique<Caches>(*this);
    }
    return withHostErrors(work);
  });
  if (const auto messages = own_->takeValidationMessages(); !messages.empty()) {
    return Error{ErrorCode::Internal, "the validation layer says: " + messages.front()};
  }
  return result;
}

bool Executor::isUsable() const {
  return !own_->host().isAbandoned() && !own_->device().isAbandoned();
}

u64 Executor::compiledPipelines() const {
  const std::lock_guard lock(mutex_);
  return droppedPipelines_ + caches_->pipelineCount();
}

} // namespace gcnspv::vulkan
