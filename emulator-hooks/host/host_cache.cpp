#include "emulator-hooks/host/host_cache.hpp"

#include "emulator-hooks/vulkan/float_probe.hpp"
#include "emulator-hooks/vulkan/graphics_state.hpp"
#include "emulator-hooks/vulkan/libraries.hpp"
#include "gcn/isa/graphics_registers.hpp"

namespace gcnspv::host {
namespace {

constexpr Hash pipelineCacheName{};

lookup::Settings settingsOf(const vulkan::Capabilities& device, const CacheOptions& options,
                            const DeviceProfile& profile) {
  const Setup& setup = options.setup;
  gcnspv_profile promised = lookup::exportProfile(profile);
  promised.features &= ~setup.unpromised;
  lookup::Settings settings =
      lookup::importSettings(lookup::importProfile(promised), setup.translatorFlags, setup.layouts);
  // The pipelines are ours, whatever the host says of its own.
  settings.options.dynamicStrides =
      (dynamicGroupsOf(device, setup.cacheFlags) & vulkan::dynamic_group::VertexInput) != 0;
  return settings;
}

/// Of what serves while the pipeline with that key is compiled.
Hash linkedKeyOf(const Hash& key) {
  return {~key.low, key.high};
}

bool lastProvokes(const gcnspv_vk_graphics_state* state) {
  return state != nullptr && state->last_provoking_vertex != 0;
}

std::unique_ptr<CacheFile> openFile(const vulkan::Capabilities& device,
                                    const CacheOptions& options) {
  return options.file
             ? std::make_unique<CacheFile>(*options.file,
                                           settingsOf(device, options, device.profile()).hash(),
                                           device.driverId())
             : nullptr;
}

} // namespace

HostCache::HostCache(vulkan::Device& device, const CacheOptions& options)
    : device_(device), flags_(options.setup.cacheFlags),
      dynamicGroups_(dynamicGroupsOf(device.capabilities(), flags_)),
      linksFast_((flags_ & GCNSPV_VK_WHOLE_PIPELINES) == 0 && linksFast(device.capabilities())),
      workerCount_(options.workerCount != 0
                       ? options.workerCount
                       : std::max(std::thread::hardware_concurrency(), 2U) - 1),
      file_(openFile(device.capabilities(), options)),
      translator_(chooseSettings(options), options.hooks, file_.get()),
      pipelines_(
          device, workerCount_,
          [this] {
            return (file_ ? file_->findDriverData(pipelineCacheName) : std::nullopt)
                .value_or(std::vector<std::byte>());
          },
          &translator_.budget()) {
  translator_.alsoTrim(pipelines_);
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
    return settingsOf(device_.capabilities(), options,
                      lookup::importProfile(*options.setup.profile));
  }
  const DeviceProfile reported = device_.capabilities().profile();
  return settingsOf(device_.capabilities(), options,
                    device_.hasQueue() ? probedProfile(reported) : reported);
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

vulkan::DrawKey HostCache::drawKeyOf(const lookup::Context& context, const State* state) const {
  if (state == nullptr) {
    return {};
  }
  const lookup::DrawShape& shape = context.stages().shape;
  return {*state, shape, vulkan::ordersOf(*state, shape, context.registers.cbColorInfo),
          dynamicGroups_, device_.capabilities()};
}

Hash HostCache::keyOf(const lookup::Stages& stages, const vulkan::DrawKey& draw) {
  if (draw.state.size == 0) {
    return stages.variants[0]->moduleHash();
  }
  std::array<Hash, std::tuple_size_v<decltype(stages.variants)> + 1> parts = {draw.hash()};
  std::ranges::transform(stages.all(), parts.begin() + 1, &lookup::Variant::moduleHash);
  return hashAll(parts);
}

vulkan::PipelineRecipe HostCache::recipeFor(const lookup::Stages& stages,
                                            const vulkan::DrawKey& draw) const {
  std::vector<vulkan::StageCode> codes;
  for (const lookup::Variant* variant : stages.all()) {
    codes.push_back({variant->spirv(), &variant->reflection(), variant->isGenerated(),
                     (variant->view().flags & GCNSPV_SHADER_REPLACED) != 0});
  }
  return makeRecipe(device_.capabilities(), translator_.settings().options.device.subgroupSize,
                    codes, flags_, draw, stages.shape);
}

vulkan::PipelineCache::Order HostCache::orderFor(const lookup::Context& context,
                                                 const State* state) {
  if (state != nullptr) {
    vulkan::requireValid(*state);
  }
  const vulkan::DrawKey draw = drawKeyOf(context, state);
  vulkan::PipelineCache::Order order{recipeFor(context.stages(), draw)};
  if (file_) {
    RecipeRecord record;
    for (const lookup::Variant* variant : context.stages().all()) {
      if (!variant->isGenerated()) {
        record.inputs.push_back(variant->inputId);
      }
    }
    if (state != nullptr) {
      record.primitiveType = context.registers.vgtPrimitiveType;
      record.state = draw.state;
      if (context.stages().count > record.inputs.size()) {
        // Generated stages depend on it, even where it is dynamic.
        record.state.last_provoking_vertex = u32{context.stages().shape.lastProvokes()};
      }
      record.orders = draw.orders;
    }
    order.whenCompiled = [this, record = std::move(record)] { file_->save(record); };
  }
  return order;
}

HostCache::Answer HostCache::request(lookup::Context& context, const State* state,
                                     gcnspv_vk_mode mode) {
  const lookup::Reclaimer::Visit visit(context.reader);
  const Answer own = find(context, state, false, mode == GCNSPV_VK_WAIT ? Need::Now : Need::Soon);
  if (own.pipeline != nullptr || own.refusal != nullptr) [[likely]] {
    return own;
  }
  // A request that may wait translates the stand-in only while a worker has its own in hand.
  context.mayTranslate = mode == GCNSPV_VK_NEVER_WAIT || pipelines_.isTakenUp();
  // It is longer than the draw's own variant, so it is never worth waiting for.
  const Answer standIn =
      guarded([&] { return find(context, state, true, Need::Later); }).value_or(Answer{});
  context.mayTranslate = true;
  return standIn.pipeline != nullptr || mode == GCNSPV_VK_NEVER_WAIT
             ? Answer{standIn.pipeline}
             : find(context, state, false, Need::Now);
}

bool HostCache::prepare(const lookup::Context& context, const std::optional<State>& state) {
  if (state) {
    vulkan::requireValid(*state);
  }
  gcn::Registers registers = context.registers;
  if (registers.vgtPrimitiveType == 0) {
    registers.vgtPrimitiveType = gcn::triangleListPrimitive;
  }
  return pipelines_.post(
      [this, registers, state, &memory = context.memory, hiding = context.withoutGpuWrites] {
        lookup::Context copy(translator_, memory);
        copy.registers = registers;
        copy.withoutGpuWrites.hideAs(hiding);
        compileAhead(copy, state ? &*state : nullptr);
      });
}

void HostCache::compileAhead(lookup::Context& context, const State* state) {
  const lookup::Reclaimer::Visit visit(context.reader);
  if (!context.lookUpAhead(state != nullptr, lastProvokes(state))) {
    return;
  }
  const Hash key = keyOf(context.stages(), drawKeyOf(context, state));
  if (pipelines_.findSettled(key) != nullptr) {
    return;
  }
  const vulkan::PipelineCache::Order whole = orderFor(context, state);
  const bool hasOnlyPixels = context.stages().variants[0]->reflection().stage == gcn::Stage::Pixel;
  // The pair may be a guess, so the optimised pipeline is left until it is drawn.
  if (const auto parts = linksFast_ && state != nullptr
                             ? splitIntoLibraries(whole.recipe, translator_.settings().layouts)
                             : std::nullopt) {
    for (const vulkan::PipelineRecipe* part : {&parts->pixels, &parts->beforeRasterizer}) {
      if (!part->stages.empty()) {
        pipelines_.get(part->hash(), {*part});
      }
    }
  } else if (!hasOnlyPixels) {
    pipelines_.get(key, whole);
  }
}

HostCache::Answer HostCache::find(lookup::Context& context, const State* state, bool generic,
                                  Need need) {
  if (context.lookUp(state != nullptr, generic, lastProvokes(state), false) == nullptr) {
    return {.refusal = &context.refusal()};
  }
  const Hash key = keyOf(context.stages(), drawKeyOf(context, state));
  const vulkan::PipelineCache::Compiled* compiled = pipelines_.findSettled(key);
  if (compiled == nullptr) [[unlikely]] {
    compiled = build(context, state, key, need);
    if (compiled == nullptr) {
      return {};
    }
  }
  context.hold(*compiled);
  if (compiled->error) [[unlikely]] {
    context.refuse(*compiled->error);
    return {.refusal = &context.refusal()};
  }
  context.handOver();
  return {compiled};
}

const vulkan::PipelineCache::Compiled*
HostCache::build(const lookup::Context& context, const State* state, const Hash& key, Need need) {
  const bool links = linksFast_ && state != nullptr && need != Need::Later;
  if (const auto* linked = links ? pipelines_.findSettled(linkedKeyOf(key)) : nullptr;
      linked != nullptr && !linked->error) {
    return linked;
  }
  // A recipe may be refused for a member of the state that makes no other pipeline.
  const Hash recipeKey = hashAll(
      std::array{key, hashBytes(std::as_bytes(std::span(state, state != nullptr ? 1 : 0)))});
  if (const vulkan::PipelineCache::Compiled* refused = pipelines_.findSettled(recipeKey)) {
    return refused;
  }
  vulkan::PipelineCache::Order order;
  try {
    order = orderFor(context, state);
  } catch (const Failure& failure) {
    pipelines_.refuse(recipeKey, failure.error);
    throw;
  }
  for (const lookup::Variant* variant : context.stages().all()) {
    order.ownersOfSpirv.push_back(variant->shared_from_this());
  }
  // If a part fails, the whole pipeline either works or has the error to report.
  const vulkan::PipelineCache::Compiled* linked =
      links ? guarded([&] { return link(order, key, need); }).value_or(nullptr) : nullptr;
  if (linked == nullptr && need == Need::Now) {
    return &pipelines_.get(key, order);
  }
  const bool isAwaited = need == Need::Soon && !(links && canBeSplit(order.recipe));
  pipelines_.schedule(key, std::move(order), isAwaited);
  return linked;
}

const vulkan::PipelineCache::Compiled* HostCache::link(const vulkan::PipelineCache::Order& whole,
                                                       const Hash& key, Need need) {
  using Order = vulkan::PipelineCache::Order;
  auto parts = splitIntoLibraries(whole.recipe, translator_.settings().layouts);
  if (!parts) {
    return nullptr;
  }
  const std::array orders = {Order{std::move(parts->pixels), {}, whole.ownersOfSpirv},
                             Order{std::move(parts->beforeRasterizer), {}, whole.ownersOfSpirv}};
  const std::array keys = {orders[0].recipe.hash(), orders[1].recipe.hash()};
  // This thread takes the pixel shader, which is mostly the longer, and a worker the rest.
  bool areReady = true;
  for (std::size_t i = 0; i < orders.size(); ++i) {
    if (pipelines_.findSettled(keys[i]) == nullptr) {
      if (need != Need::Now || !areReady) {
        pipelines_.schedule(keys[i], orders[i], true);
      }
      areReady = false;
    }
  }
  if (!areReady && need != Need::Now) {
    return nullptr;
  }
  for (std::size_t i = 0; i < orders.size(); ++i) {
    parts->linked.libraries.push_back(pipelines_.get(keys[i], orders[i]).shared_from_this());
  }
  return &pipelines_.get(linkedKeyOf(key), {std::move(parts->linked), whole.whenCompiled});
}

void HostCache::saveDriverCache() {
  const u64 compiled = pipelines_.compiledWithParts();
  if (file_ && !device_.isAbandoned() && savedPipelines_.exchange(compiled) != compiled) {
    if (const std::vector<std::byte> data = pipelines_.driverData(); !data.empty()) {
      file_->saveDriverData(pipelineCacheName, data);
    }
  }
}

bool HostCache::save() {
  pipelines_.waitForWorkers();
  saveDriverCache();
  return !file_ || file_->flush();
}

} // namespace gcnspv::host
