#include "emulator-hooks/vulkan/pipeline_cache.hpp"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include <algorithm>

namespace gcnspv::vulkan {
namespace {

/// A compiled pipeline can hold megabytes, and a fuzzer never asks for one twice.
constexpr std::size_t mostEntries = 256;

class Hasher {
public:
  Hasher() { XXH3_128bits_reset(&state_); }

  template <typename T>
  void add(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would be hashed");
    XXH3_128bits_update(&state_, &value, sizeof value);
  }

  template <typename Container>
  void addAll(const Container& items) {
    static_assert(std::has_unique_object_representations_v<typename Container::value_type>);
    add(items.size());
    XXH3_128bits_update(&state_, items.data(), std::span(items).size_bytes());
  }

  XXH128_hash_t digest() const { return XXH3_128bits_digest(&state_); }

private:
  XXH3_state_t state_{};
};

XXH128_hash_t hashOf(const PipelineRecipe& recipe) {
  Hasher hasher;
  hasher.add(recipe.stages.size());
  for (const PipelineRecipe::Stage& stage : recipe.stages) {
    hasher.add(stage.stage);
    hasher.addAll(stage.spirv);
  }
  hasher.addAll(recipe.bindings);
  hasher.addAll(recipe.pushConstants);
  hasher.addAll(recipe.targets);
  hasher.addAll(recipe.attributes);
  hasher.add(recipe.state);
  return hasher.digest();
}

} // namespace

PipelineCache::PipelineCache(const Device& device)
    : device_(device),
      driverCache_(device.create(
          device.vk().vkCreatePipelineCache, device.vk().vkDestroyPipelineCache,
          {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO}, "create a pipeline cache")) {}

std::shared_ptr<PipelineCache::Entry> PipelineCache::entryFor(const Key& key) {
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= mostEntries && !entries_.contains(key)) {
    entries_.erase(std::min_element(entries_.begin(), entries_.end(), [](auto& a, auto& b) {
      return a.second->lastUse < b.second->lastUse;
    }));
  }
  std::shared_ptr<Entry>& entry = entries_[key];
  if (!entry) {
    entry = std::make_shared<Entry>();
  }
  entry->lastUse = ++uses_;
  return entry;
}

std::shared_ptr<const Pipeline> PipelineCache::get(const PipelineRecipe& recipe) {
  const XXH128_hash_t hash = hashOf(recipe);
  const std::shared_ptr<Entry> entry = entryFor({hash.high64, hash.low64});
  const std::lock_guard lock(entry->compiling);
  if (!entry->pipeline) {
    entry->pipeline = compilePipeline(device_, recipe, *driverCache_);
    ++compiledCount_;
  }
  return {entry, &*entry->pipeline};
}

} // namespace gcnspv::vulkan
