#include "buffer_cache.hpp"

#include <algorithm>

namespace reference {
namespace {

/// Gaps are filled no further than this from the start of a range.
constexpr uint64_t longestRange = 256 << 20;
constexpr uint64_t pageBytes = GCNSPV_PAGE_BYTES;

uint64_t pageStart(uint64_t address) {
  return address / pageBytes * pageBytes;
}

uint64_t pageEnd(uint64_t end) {
  return pageStart(end + pageBytes - 1);
}

/// The parts of a range that are mapped.
std::vector<gcnspv_range> mappedParts(const GuestMemory& memory, gcnspv_range range) {
  if (memory.mappedBytes(range.address, range.bytes) == range.bytes) {
    return {range};
  }
  std::vector<gcnspv_range> parts;
  for (const gcnspv_range mapped : memory.ranges()) {
    if (overlap(mapped, range)) {
      const uint64_t start = std::max(mapped.address, range.address);
      const uint64_t end = std::min(mapped.address + mapped.bytes, range.address + range.bytes);
      parts.push_back({start, end - start});
    }
  }
  return parts;
}

} // namespace

BufferCache::BufferCache(const Device& device, const GuestMemory& memory)
    : device_(device), memory_(memory), zeros_(device, pageBytes) {}

gcnspv_range BufferCache::extentOf(const gcnspv_buffer_range& range) const {
  if (range.bytes == 0) {
    return {};
  }
  if (range.may_be_unmapped == 0 && memory_.from(range.base).empty()) {
    failWith(GCNSPV_ERROR_BAD_INPUT, "a buffer descriptor (V#) points to unmapped memory at {:#x}",
             range.base);
  }
  const uint32_t limit = device_.limits().maxStorageBufferRange;
  needRoom(memory_.mappedBytes(range.base, range.bytes), limit, "maxStorageBufferRange");
  uint64_t end = range.address;
  for (const auto [address, bytes] : mappedParts(memory_, {range.address, range.bytes})) {
    if (address <= std::max(end, range.address + longestRange)) {
      end = pageEnd(address + bytes);
    }
  }
  return {range.address, std::min({end - range.address, range.bytes, uint64_t{limit & ~3U}})};
}

BufferCache::Blocks::iterator BufferCache::firstReaching(uint64_t address) {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) {
    return after;
  }
  const auto before = std::prev(after);
  return before->first + before->second.buffer.bytes().size() > address ? before : after;
}

const BufferCache::Blocks::value_type& BufferCache::blockOf(uint64_t loadedAddress) const {
  return *std::prev(blocks_.upper_bound(loadedAddress));
}

void BufferCache::load(gcnspv_range extent) {
  if (extent.bytes == 0) {
    return;
  }
  const uint64_t start = pageStart(extent.address);
  const uint64_t end = pageEnd(extent.address + extent.bytes);
  const auto endOf = [](Blocks::iterator at) {
    return at->first + at->second.buffer.bytes().size();
  };
  auto found = firstReaching(start);
  if (found == blocks_.end() || found->first > start || endOf(found) < end) {
    // One block takes the place of all that the extent touches, and of what they held.
    const auto past = blocks_.lower_bound(end);
    const uint64_t first = found != past ? std::min(start, found->first) : start;
    const uint64_t bytes = (found != past ? std::max(end, endOf(std::prev(past))) : end) - first;
    Block joined = {{device_, bytes}, std::vector<bool>(bytes / pageBytes)};
    for (auto old = found; old != past; ++old) {
      const uint64_t offset = old->first - first;
      std::ranges::copy(old->second.buffer.bytes(), &joined.buffer.bytes()[offset]);
      std::copy(old->second.isCurrent.begin(), old->second.isCurrent.end(),
                joined.isCurrent.begin() + static_cast<ptrdiff_t>(offset / pageBytes));
    }
    found = blocks_.emplace_hint(blocks_.erase(found, past), first, std::move(joined));
  }
  auto& [first, block] = *found;
  for (uint64_t page = start; page < end; page += pageBytes) {
    if (auto isCurrent = block.isCurrent[(page - first) / pageBytes]; !isCurrent) {
      const std::span bytes = block.buffer.bytes().subspan(page - first, pageBytes);
      if (memory_.read(page, bytes) < pageBytes) {
        std::fill_n(bytes.data(), pageBytes, std::byte{});
        for (const gcnspv_range part : mappedParts(memory_, {page, pageBytes})) {
          memory_.read(part.address, bytes.subspan(part.address - page, part.bytes));
        }
      }
      isCurrent = true;
    }
  }
}

VkDescriptorBufferInfo BufferCache::bind(const gcnspv_buffer_range& range) const {
  const gcnspv_range extent = extentOf(range);
  if (extent.bytes == 0) {
    return zeros_.whole();
  }
  const auto& [first, block] = blockOf(extent.address);
  return {block.buffer.handle(), extent.address - first, extent.bytes};
}

VkDescriptorBufferInfo BufferCache::descriptorOf(const gcnspv_buffer_range& range) const {
  const VkDescriptorBufferInfo bound = bind(range);
  // Unlike the zeros, a null descriptor drops stores.
  return bound.buffer == zeros_.handle() && device_.hasFeature(GCNSPV_FEATURE_NULL_DESCRIPTOR)
             ? VkDescriptorBufferInfo{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE}
             : bound;
}

std::span<const std::byte> BufferCache::contentsOf(const gcnspv_buffer_range& range) const {
  const gcnspv_range extent = extentOf(range);
  if (extent.bytes == 0) {
    return {};
  }
  const auto& [first, block] = blockOf(extent.address);
  return block.buffer.bytes().subspan(extent.address - first, extent.bytes);
}

uint64_t BufferCache::deviceAddressOf(uint64_t loadedAddress) const {
  const auto& [first, block] = blockOf(loadedAddress);
  const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          block.buffer.handle()};
  return device_.vk().vkGetBufferDeviceAddressKHR(device_.handle(), &info) + loadedAddress - first;
}

void BufferCache::writeBack(gcnspv_range extent) const {
  if (extent.bytes != 0) {
    const auto& [first, block] = blockOf(extent.address);
    for (const auto [address, bytes] : mappedParts(memory_, extent)) {
      memory_.write(address, block.buffer.bytes().subspan(address - first, bytes));
    }
  }
}

void BufferCache::invalidate(gcnspv_range range) {
  const uint64_t end = range.address + range.bytes;
  for (auto at = firstReaching(range.address); at != blocks_.end() && at->first < end; ++at) {
    std::vector<bool>& isCurrent = at->second.isCurrent;
    const uint64_t firstPage = (std::max(range.address, at->first) - at->first) / pageBytes;
    const uint64_t endPage =
        std::min<uint64_t>(pageEnd(end - at->first) / pageBytes, isCurrent.size());
    std::fill_n(isCurrent.begin() + static_cast<ptrdiff_t>(firstPage), endPage - firstPage, false);
  }
}

void BufferCache::forget(gcnspv_range range) {
  if (range.bytes != 0) {
    blocks_.erase(firstReaching(range.address), blocks_.lower_bound(range.address + range.bytes));
  }
}

} // namespace reference
