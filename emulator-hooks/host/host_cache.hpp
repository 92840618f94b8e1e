#pragma once

#include "emulator-hooks/host/cache_file.hpp"
#include "emulator-hooks/lookup/context.hpp"
#include "emulator-hooks/vulkan/pipeline_cache.hpp"

namespace gcnspv::host {

struct CacheOptions {
  Setup setup;
  lookup::Hooks hooks;
  std::optional<store::StoreOptions> file;
  u32 workerCount = 0; ///< Zero to leave one core free.
};

/// What gcnspv_vk_cache is: a translator, its pipelines and their file. Failures are thrown.
class HostCache {
public:
  HostCache(vulkan::Device& device, const CacheOptions& options);
  ~HostCache();
  HostCache(const HostCache&) = delete;
  HostCache& operator=(const HostCache&) = delete;

  /// Both are null if the request may not wait.
  struct Answer {
    const vulkan::Pipeline* pipeline = nullptr;
    const Error* refusal = nullptr; ///< One that is remembered. It lies in the context.
  };
  /// Leaves the work that the pipeline is for in `context`.
  Answer request(lookup::Context& context, const gcnspv_vk_graphics_state* state,
                 gcnspv_vk_mode mode);

  /// Has a worker do that with a copy of the context. False if too much is queued.
  bool prepare(const lookup::Context& context,
               const std::optional<gcnspv_vk_graphics_state>& state);
  void stopWorkers() { pipelines_.stop(); }

  struct WarmedUp {
    std::size_t shaders = 0;
    std::size_t pipelines = 0;
    std::vector<Error> passedOver; ///< Each message names a shader or a pipeline, and the cause.
  };
  /// It stops once `progress(done, total)` says false. Zero threads means one more than workers.
  WarmedUp warmUp(const std::function<bool(std::size_t, std::size_t)>& progress, u32 threads = 0);

  bool save();

  lookup::Translator& translator() { return translator_; }
  u64 pipelineCount() const { return pipelines_.compiledCount(); }

private:
  using State = gcnspv_vk_graphics_state;

  lookup::Settings chooseSettings(const CacheOptions& options);
  DeviceProfile probedProfile(const DeviceProfile& reported);
  /// Of a pipeline that is not ready.
  enum class Need : u8 { Later, Soon, Now };

  void compileAhead(lookup::Context& context, const State* state);
  Answer find(lookup::Context& context, const State* state, bool generic, Need need);
  const vulkan::PipelineCache::Compiled* build(const lookup::Context& context, const State* state,
                                               const Hash& key, Need need);
  /// Null if it cannot be linked, or its libraries are not ready and it is not needed now.
  const vulkan::PipelineCache::Compiled* link(const vulkan::PipelineCache::Order& whole,
                                              const Hash& key, Need need);
  /// Empty for a dispatch.
  vulkan::DrawKey drawKeyOf(const lookup::Context& context, const State* state) const;
  static Hash keyOf(const lookup::Stages& stages, const vulkan::DrawKey& draw);
  vulkan::PipelineRecipe recipeFor(const lookup::Stages& stages, const vulkan::DrawKey& draw) const;
  /// The file gets the recipe once the driver has compiled it, so one that crashes the driver
  /// cannot do so again at each start.
  vulkan::PipelineCache::Order orderFor(const lookup::Context& context, const State* state);
  void rebuild(const RecipeRecord& recipe, std::span<const lookup::Variant* const> variants);
  void saveDriverCache();

  vulkan::Device& device_;
  u32 flags_;
  u32 dynamicGroups_;
  bool linksFast_;
  u32 workerCount_;
  std::unique_ptr<CacheFile> file_;
  lookup::Translator translator_;
  vulkan::PipelineCache pipelines_;
  std::atomic<u64> savedPipelines_ = 0;
};

} // namespace gcnspv::host
