#pragma once

#include "buffer_cache.hpp"

#include <set>

namespace reference {

/// The guest pages that shaders reach by address, and the report of those that they missed or
/// wrote.
class PageTable {
public:
  PageTable(const Device& device, const GuestMemory& memory) : device_(device), memory_(memory) {}

  /// Caches what the stage is known to reach; or all memory, if it may not report a miss.
  void prepare(const gcnspv_bound_stage& stage);
  /// The cached pages, in runs.
  std::vector<gcnspv_range> extents() const;
  /// As docs/memory.md describes it. The extents must be loaded.
  std::vector<uint32_t> words(const BufferCache& buffers, bool isReported) const;
  /// Once a stage that has a `page_report` is prepared.
  VkDescriptorBufferInfo report() const { return report_->whole(); }

  /// After work has run: adds the pages that it wrote to `written`, and caches those that it
  /// missed. True if there were any of those.
  bool takeReport(std::vector<gcnspv_range>& written);
  /// When it is mapped or unmapped.
  void forget(gcnspv_range range);

private:
  /// The numbers of those that the guest has, ascending.
  std::vector<uint64_t> mappedPages(gcnspv_range within) const;
  void cacheNeighbours(std::span<const uint64_t> missed);

  const Device& device_;
  const GuestMemory& memory_;
  std::set<uint64_t> cached_; ///< By number.
  std::optional<HostBuffer> report_;
};

} // namespace reference
