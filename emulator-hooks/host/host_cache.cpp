#include "emulator-hooks/host/host_cache.hpp"

#include "emulator-hooks/vulkan/float_probe.hpp"

namespace gcnspv::host {
namespace {

constexpr Hash pipelineCacheName{};

lookup::Settings settingsOf(const CacheOptions& options, const DeviceProfile& profile) {
  return lookup::importSettings(profile, options.setup.translatorFlags, options.setup.layouts);
}

std::unique_ptr<CacheFile> openFile(const vulkan::Capabilities& device,
                                    const CacheOptions& options) {
  return options.file ? std::make_unique<CacheFile>(*options.file,
                                                    settingsOf(options, device.profile()).hash(),
                                                    device.driverId())
                      : nullptr;
}

} // namespace

HostCache::HostCache(vulkan::Device& device, const CacheOptions& options)
    : device_(device), flags_(options.setup.cacheFlags),
      workerCount_(options.workerCount != 0
                       ? options.workerCount
                       : std::max(std::thread::hardware_concurrency(), 2U) - 1),
      file_(openFile(device.capabilities(), options)),
      translator_(chooseSettings(options), options.hooks, file_.get()),
      pipelines_(device, workerCount_, [this] {
        return (file_ ? file_->findDriverData(pipelineCacheName) : std::nullopt)
            .value_or(std::vector<std::byte>());
      }) {
  if (file_) {
    Setup setup = options.setup;
    setup.profile = lookup::exportProfile(translator_.settings().options.device);
    file_->save(setup);
  }
}

HostCache::~HostCache() {
  pipelines_.stop();
  std::ignore = guarded([&] { saveDriverCache(); });
}

lookup::Settings HostCache::chooseSettings(const CacheOptions& options) {
  if (options.setup.profile) {
    return settingsOf(options, lookup::importProfile(*options.setup.profile));
  }
  const DeviceProfile reported = device_.capabilities().profile();
  return settingsOf(options, device_.hasQueue() ? probedProfile(reported) : reported);
}

/// The file keeps the findings, as the probe takes longer than all the rest of a start.
DeviceProfile HostCache::probedProfile(const DeviceProfile& reported) {
  const Hash name = lookup::Settings{{.device = reported}}.hash();
  gcnspv_profile profile = lookup::exportProfile(reported);
  const auto features = std::as_writable_bytes(std::span(&profile.features, 1));
  if (const auto stored = file_ ? file_->findDriverData(name) : std::nullopt;
      stored && stored->size() == features.size()) {
    std::ranges::copy(*stored, features.begin());
  } else {
    profile = lookup::exportProfile(vulkan::probedProfile(device_));
    if (file_) {
      file_->saveDriverData(name, features);
    }
  }
  return lookup::importProfile(profile);
}

Hash HostCache::keyOf(const lookup::Stages& stages, const State* state) {
  if (state == nullptr) {
    return stages.variants[0]->moduleHash();
  }
  std::array<Hash, std::tuple_size_v<decltype(stages.variants)> + 2> parts = {
      hashAll(std::span(state, 1)), Hash{stages.topology}};
  std::ranges::transform(stages.all(), parts.begin() + 2, &lookup::Variant::moduleHash);
  return hashAll(parts);
}

vulkan::PipelineRecipe HostCache::recipeFor(const lookup::Stages& stages,
                                            const State* state) const {
  std::vector<vulkan::StageCode> codes;
  for (const lookup::Variant* variant : stages.all()) {
    codes.push_back({variant->spirv(), &variant->reflection(), variant->isGenerated()});
  }
  return makeRecipe(device_.capabilities(), translator_.settings().options.device.subgroupSize,
                    codes,
                    {.flags = flags_,
                     .topology = static_cast<VkPrimitiveTopology>(stages.topology),
                     .graphics = state != nullptr ? *state : State{}});
}

vulkan::PipelineCache::Order HostCache::orderFor(const lookup::Context& context,
                                                 const State* state) {
  vulkan::PipelineCache::Order order{recipeFor(context.stages(), state)};
  if (file_) {
    RecipeRecord record;
    for (const lookup::Variant* variant : context.stages().all()) {
      if (!variant->isGenerated()) {
        record.inputs.push_back(variant->inputId);
      }
    }
    if (state != nullptr) {
      record.primitiveType = context.registers.vgtPrimitiveType;
      record.state = *state;
    }
    order.whenCompiled = [this, record = std::move(record)] { file_->save(record); };
  }
  return order;
}

const vulkan::Pipeline* HostCache::request(lookup::Context& context, const State* state,
                                           gcnspv_vk_mode mode) {
  context.lookUp(state != nullptr, false);
  const Hash key = keyOf(context.stages(), state);
  if (const vulkan::Pipeline* ready = pipelines_.findReady(key)) {
    return ready;
  }
  if (mode == GCNSPV_VK_WAIT) {
    return &pipelines_.get(key, orderFor(context, state));
  }
  pipelines_.schedule(key, orderFor(context, state));
  const Result<const vulkan::Pipeline*> generic =
      guarded([&] { return standIn(context, state, mode); });
  if (generic || mode == GCNSPV_VK_NEVER_WAIT) {
    return generic.value_or(nullptr);
  }
  return request(context, state, GCNSPV_VK_WAIT);
}

const vulkan::Pipeline* HostCache::standIn(lookup::Context& context, const State* state,
                                           gcnspv_vk_mode mode) {
  context.lookUp(state != nullptr, true);
  const Hash key = keyOf(context.stages(), state);
  const vulkan::Pipeline* ready = pipelines_.findReady(key);
  if (ready == nullptr && mode == GCNSPV_VK_NEVER_WAIT) {
    pipelines_.schedule(key, orderFor(context, state));
  } else if (ready == nullptr) {
    ready = &pipelines_.get(key, orderFor(context, state));
  }
  return ready;
}

void HostCache::saveDriverCache() {
  const u64 compiled = pipelines_.compiledCount();
  if (file_ && !device_.isAbandoned() && savedPipelines_.exchange(compiled) != compiled) {
    if (const std::vector<std::byte> data = pipelines_.driverData(); !data.empty()) {
      file_->saveDriverData(pipelineCacheName, data);
    }
  }
}

bool HostCache::save() {
  pipelines_.waitForWorkers();
  saveDriverCache();
  const bool isFlushed = !file_ || file_->store().flush();
  return !hasLostRecords_.exchange(false) && isFlushed;
}

} // namespace gcnspv::host
