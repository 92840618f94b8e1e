#include "page_table.hpp"

#include <algorithm>

namespace reference {
namespace {

constexpr uint32_t leafPages = 1 << 13;
constexpr uint32_t directoryWords = 1 << 13;

} // namespace

std::vector<uint64_t> PageTable::mappedPages(gcnspv_range within) const {
  std::vector<uint64_t> pages;
  for (const auto [address, bytes] : memory_.ranges()) {
    const uint64_t start = std::max(address, within.address);
    const uint64_t end = std::min(address + bytes, within.address + within.bytes);
    for (uint64_t page = start / GCNSPV_PAGE_BYTES; start < end && page * GCNSPV_PAGE_BYTES < end;
         ++page) {
      if (pages.empty() || pages.back() != page) {
        pages.push_back(page);
      }
    }
  }
  return pages;
}

void PageTable::prepare(const gcnspv_bound_stage& stage) {
  const auto cache = [&](gcnspv_range range) {
    std::ranges::copy(mappedPages(range), std::inserter(cached_, cached_.end()));
  };
  const bool reports = stage.shader->page_report != nullptr;
  // A helper pixel cannot report a miss, and its zeros would spoil derivatives.
  if (!reports || stage.shader->stage == GCNSPV_STAGE_PIXEL) {
    cache(allMemory);
  }
  if (!reports) {
    return;
  }
  if (!report_) {
    report_.emplace(device_, GCNSPV_PAGE_REPORT_BYTES);
  }
  // Games give a buffer without bounds a size that says nothing of what is used.
  constexpr uint64_t mostBytes = 16 << 20;
  for (const gcnspv_guest_buffer& buffer :
       std::span(stage.paged_buffers, stage.shader->paged_buffer_count)) {
    cache({buffer.address, std::min(buffer.bytes, mostBytes)});
  }
}

std::vector<gcnspv_range> PageTable::extents() const {
  std::vector<gcnspv_range> runs;
  for (const uint64_t page : cached_) {
    if (runs.empty() || runs.back().address + runs.back().bytes != page * GCNSPV_PAGE_BYTES) {
      runs.push_back({page * GCNSPV_PAGE_BYTES, 0});
    }
    runs.back().bytes += GCNSPV_PAGE_BYTES;
  }
  return runs;
}

std::vector<uint32_t> PageTable::words(const BufferCache& buffers, bool isReported) const {
  needFeature(device_.hasFeature(GCNSPV_FEATURE_BUFFER_DEVICE_ADDRESS), "bufferDeviceAddress");
  constexpr uint32_t emptyLeaf = directoryWords; // It follows the directory.
  std::vector<uint32_t> words(directoryWords, emptyLeaf);
  const auto addLeaf = [&] {
    for (uint32_t page = 0; page < leafPages; ++page) {
      words.insert(words.end(), {isReported ? GCNSPV_PAGE_ABSENT : 0U, 0});
    }
  };
  addLeaf();
  for (const uint64_t page : mappedPages(allMemory)) {
    if (words[page / leafPages] == emptyLeaf) {
      words[page / leafPages] = sizeOf(words);
      addLeaf();
    }
    const uint64_t deviceAddress =
        cached_.contains(page) ? buffers.deviceAddressOf(page * GCNSPV_PAGE_BYTES) : 0;
    const uint64_t entry = words[page / leafPages] + 2 * (page % leafPages);
    words[entry] = static_cast<uint32_t>(deviceAddress);
    words[entry + 1] = static_cast<uint32_t>(deviceAddress >> 32);
  }
  return words;
}

bool PageTable::takeReport(std::vector<gcnspv_range>& written) {
  if (!report_) {
    return false;
  }
  std::vector<uint64_t> missed;
  for (const auto [address, flags] : gcnspv::takePages(report_->words().data())) {
    if ((flags & GCNSPV_PAGE_WRITTEN) != 0) {
      written.push_back({address, GCNSPV_PAGE_BYTES});
    }
    if ((flags & GCNSPV_PAGE_MISSED) != 0 && cached_.insert(address / GCNSPV_PAGE_BYTES).second) {
      missed.push_back(address / GCNSPV_PAGE_BYTES);
    }
  }
  if (!missed.empty()) {
    cacheNeighbours(missed);
  }
  return !missed.empty();
}

/// A shader that chases pointers shows one new page in each run. So each miss makes the cache four
/// times as large, with the pages that lie nearest.
void PageTable::cacheNeighbours(std::span<const uint64_t> missed) {
  std::vector<std::pair<uint64_t, uint64_t>> byDistance;
  for (const uint64_t page : mappedPages(allMemory)) {
    if (!cached_.contains(page)) {
      const auto next = std::ranges::lower_bound(missed, page);
      const uint64_t ahead = next != missed.end() ? *next - page : UINT64_MAX;
      const uint64_t behind = next != missed.begin() ? page - next[-1] : UINT64_MAX;
      byDistance.emplace_back(std::min(ahead, behind), page);
    }
  }
  std::ranges::sort(byDistance);
  byDistance.resize(std::min(byDistance.size(), 3 * cached_.size()));
  for (const auto& [distance, page] : byDistance) {
    cached_.insert(page);
  }
}

void PageTable::forget(gcnspv_range range) {
  std::erase_if(cached_, [&](uint64_t page) {
    return overlap({page * GCNSPV_PAGE_BYTES, GCNSPV_PAGE_BYTES}, range);
  });
}

} // namespace reference
