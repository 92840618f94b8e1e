#pragma once

#include "emulator-hooks/vulkan/pipeline.hpp"

#include <map>

namespace gcnspv::vulkan {

/// Compiles each recipe once, however many threads ask for it. Different recipes compile in
/// parallel. When it is full, the pipeline that has gone unused the longest is dropped.
class PipelineCache {
public:
  explicit PipelineCache(const Device& device);

  /// Throws what compiling throws; a failure is not kept.
  std::shared_ptr<const Pipeline> get(const PipelineRecipe& recipe);

  u64 compiledCount() const { return compiledCount_; }

private:
  using Key = std::pair<u64, u64>;

  struct Entry {
    u64 lastUse = 0;
    std::mutex compiling;
    std::optional<Pipeline> pipeline;
  };

  std::shared_ptr<Entry> entryFor(const Key& key);

  const Device& device_;
  Owned<VkPipelineCache> driverCache_;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  u64 uses_ = 0;
  std::atomic<u64> compiledCount_ = 0;
};

} // namespace gcnspv::vulkan
