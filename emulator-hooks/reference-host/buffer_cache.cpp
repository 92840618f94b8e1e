#include "buffer_cache.hpp"

#include <algorithm>
#include <set>

namespace reference {
namespace {

constexpr uint32_t pageBits = 14;
constexpr uint32_t leafPages = 1 << 13;
constexpr uint32_t directoryWords = 1 << 13;
/// Gaps are filled no further than this from the start of a range.
constexpr uint64_t longestRange = 256 << 20;
constexpr uint64_t pageBytes = uint64_t{1} << pageBits;

std::vector<uint32_t> mappedPages(const GuestMemory& memory) {
  std::vector<uint32_t> pages;
  for (const auto [address, bytes] : memory.ranges()) {
    for (uint64_t page = address >> pageBits; page << pageBits < address + bytes; ++page) {
      if (pages.empty() || pages.back() != page) {
        pages.push_back(static_cast<uint32_t>(page));
      }
    }
  }
  return pages;
}

std::vector<uint32_t> mirroredPages(const Device& device, const GuestMemory& memory,
                                    std::span<const gcnspv_buffer_range> ranges) {
  const uint64_t longest = std::min<uint64_t>(device.limits().maxStorageBufferRange, longestRange);
  const std::vector<uint32_t> mapped = mappedPages(memory);
  std::set<uint32_t> pages(mapped.begin(), mapped.end());
  for (const gcnspv_buffer_range& range : ranges) {
    const uint64_t end = range.address + range.bytes;
    const uint64_t endPage = range.bytes <= longest ? (end + pageBytes - 1) >> pageBits
                                                    : (range.address + longest) >> pageBits;
    const auto past = std::ranges::lower_bound(mapped, endPage);
    for (uint64_t page = range.address >> pageBits; past != mapped.begin() && page < past[-1];
         ++page) {
      pages.insert(static_cast<uint32_t>(page));
    }
  }
  return {pages.begin(), pages.end()};
}

} // namespace

BufferCache::BufferCache(const Device& device, const GuestMemory& memory,
                         std::span<const gcnspv_buffer_range> ranges)
    : device_(device), memory_(memory), pages_(mirroredPages(device, memory, ranges)),
      buffer_(device, (pages_.size() + 1) * pageBytes) {
  for (const auto [address, bytes] : memory.ranges()) {
    memory.read(address, buffer_.bytes().subspan(offsetOf(address), bytes));
  }
}

uint64_t BufferCache::offsetOf(uint64_t address) const {
  const auto page = std::lower_bound(pages_.begin(), pages_.end(), address >> pageBits);
  return (page - pages_.begin()) * pageBytes + address % pageBytes;
}

bool BufferCache::holds(uint64_t address) const {
  return std::ranges::binary_search(pages_, address >> pageBits);
}

bool BufferCache::isEmpty(const gcnspv_buffer_range& range) const {
  return range.bytes == 0 || (range.may_be_unmapped != 0 && !holds(range.base));
}

VkDescriptorBufferInfo BufferCache::descriptorOf(const gcnspv_buffer_range& range) const {
  // Unlike the spare page, a null descriptor drops stores.
  return isEmpty(range) && device_.hasFeature(GCNSPV_FEATURE_NULL_DESCRIPTOR)
             ? VkDescriptorBufferInfo{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE}
             : bind(range);
}

VkDescriptorBufferInfo BufferCache::bind(const gcnspv_buffer_range& range) const {
  if (isEmpty(range)) {
    return {buffer_.handle(), pages_.size() * pageBytes, pageBytes};
  }
  if (range.may_be_unmapped == 0 && memory_.mappedBytes(range.base, 1) == 0) {
    failWith(GCNSPV_ERROR_BAD_INPUT, "a buffer descriptor (V#) points to unmapped memory at {:#x}",
             range.base);
  }
  const uint64_t offset = offsetOf(range.address);
  uint64_t endPage = offset / pageBytes + 1;
  while (endPage < pages_.size() && pages_[endPage] == pages_[endPage - 1] + 1) {
    ++endPage;
  }
  const uint64_t size = std::min(range.bytes, endPage * pageBytes - offset);
  const uint32_t limit = device_.limits().maxStorageBufferRange;
  // The gaps of other ranges may lead on further than the device binds.
  needRoom(memory_.mappedBytes(range.base, size), limit, "maxStorageBufferRange");
  return {buffer_.handle(), offset, std::min<uint64_t>(size, limit & ~3U)};
}

std::vector<uint32_t> BufferCache::pageTable() const {
  needFeature(device_.hasFeature(GCNSPV_FEATURE_BUFFER_DEVICE_ADDRESS), "bufferDeviceAddress");
  const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = buffer_.handle()};
  const uint64_t start = device_.vk().vkGetBufferDeviceAddressKHR(device_.handle(), &info);

  constexpr uint32_t emptyLeaf = directoryWords; // It follows the directory.
  std::vector<uint32_t> words(emptyLeaf, emptyLeaf);
  words.resize(words.size() + 2 * leafPages);
  for (const uint32_t page : mappedPages(memory_)) {
    const uint64_t deviceAddress = start + offsetOf(uint64_t{page} << pageBits);
    if (words[page / leafPages] == emptyLeaf) {
      words[page / leafPages] = sizeOf(words);
      words.resize(words.size() + 2 * leafPages);
    }
    const uint32_t entry = words[page / leafPages] + 2 * (page % leafPages);
    words[entry] = static_cast<uint32_t>(deviceAddress);
    words[entry + 1] = static_cast<uint32_t>(deviceAddress >> 32);
  }
  return words;
}

void BufferCache::writeBack() const {
  for (const auto [address, bytes] : memory_.ranges()) {
    memory_.write(address, buffer_.bytes().subspan(offsetOf(address), bytes));
  }
}

} // namespace reference
