#include "emulator-hooks/lookup/heap_directory.hpp"

#include "ir/error.hpp"
#include "transform/heap.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace gcnspv::lookup {
namespace {

static_assert(GCNSPV_HEAP_ENTRY_BYTES == 4 * heap::entry::words &&
              GCNSPV_HEAP_MISS_BYTES == 4 * heap::miss::words);

std::span<u32> tableOf(void* contents, std::size_t bytes, u32 placeWords, std::string_view name) {
  if (!std::has_single_bit(bytes) || bytes < 4 * placeWords || bytes > 1U << 28 ||
      reinterpret_cast<std::uintptr_t>(contents) % 4 != 0) {
    fail(ErrorCode::BadInput,
         "the heap's {} has {} bytes; it must be aligned, and have a power of two from {} to 2^28",
         name, bytes, 4 * placeWords);
  }
  return {static_cast<u32*>(contents), bytes / 4};
}

u32 homeOf(std::span<const u32> key) {
  std::array<u32, 8> words{};
  std::copy_n(key.begin(), words.size(), words.begin());
  return heap::firstPlaceOf(heap::hashOf(words));
}

gcnspv_heap_entry entryOf(u32 view, std::span<const u32> descriptor) {
  const u32 flags = heap::view::flags.of(view);
  const u32 dimensions = heap::view::dimensions.of(view);
  const u32 binding = view == 0                             ? GCNSPV_HEAP_INVALID
                      : dimensions == 0                     ? GCNSPV_HEAP_SAMPLERS
                      : (flags & GCNSPV_IMAGE_STORAGE) != 0 ? GCNSPV_HEAP_STORAGE_IMAGES
                                                            : GCNSPV_HEAP_IMAGES;
  gcnspv_heap_entry entry = {{binding, flags, dimensions, heap::view::level.of(view)}};
  std::ranges::copy(descriptor, entry.descriptor);
  return entry;
}

} // namespace

HeapDirectory::HeapDirectory(void* contents, std::size_t bytes)
    : words_(tableOf(contents, bytes, heap::entry::words, "directory")),
      mask_(static_cast<u32>(words_.size() / heap::entry::words) - 1) {}

HeapDirectory::Key HeapDirectory::keyOf(const gcnspv_heap_entry& entry) {
  const auto [binding, flags, dimensions, level] = entry.view;
  const bool isSampler = binding == GCNSPV_HEAP_SAMPLERS;
  Key key{};
  std::copy_n(entry.descriptor, isSampler ? 4 : 8, key.begin());
  key.back() = isSampler ? heap::view::of(flags) : heap::view::of(flags, dimensions, level);
  if (entryOf(key.back(), {}).view.binding != binding || (!isSampler && dimensions > 3)) {
    fail(ErrorCode::BadInput, "the heap entry's binding, {}, does not go with its view", binding);
  }
  return key;
}

std::span<u32> HeapDirectory::at(u32 place) const {
  return words_.subspan(std::size_t{place & mask_} * heap::entry::words, heap::entry::words);
}

std::optional<u32> HeapDirectory::placeFor(const Key& key) const {
  const u32 home = homeOf(key);
  for (u32 place = home; place < home + heap::entry::longestProbe; ++place) {
    if (at(place)[heap::entry::view] == 0 || std::ranges::equal(at(place).first(key.size()), key)) {
      return place;
    }
  }
  return std::nullopt;
}

std::optional<u32> HeapDirectory::find(const gcnspv_heap_entry& entry) const {
  const std::optional<u32> place = placeFor(keyOf(entry));
  return place && at(*place)[heap::entry::view] != 0 ? std::optional(at(*place)[heap::entry::slot])
                                                     : std::nullopt;
}

void HeapDirectory::add(const gcnspv_heap_entry& entry, u32 slot) {
  if (slot == GCNSPV_HEAP_NO_SLOT) {
    fail(ErrorCode::BadInput, "`slot` is GCNSPV_HEAP_NO_SLOT");
  }
  const Key key = keyOf(entry);
  const std::optional<u32> place = placeFor(key);
  if (!place) {
    fail(ErrorCode::Limit,
         "the heap's directory is too full; give it twice as many places as entries");
  }
  std::ranges::copy(key, at(*place).begin());
  at(*place)[heap::entry::slot] = slot;
}

// Later entries move up into the hole, as a search stops at the first free one.
void HeapDirectory::remove(const gcnspv_heap_entry& entry) {
  const std::optional<u32> found = placeFor(keyOf(entry));
  if (!found || at(*found)[heap::entry::view] == 0) {
    return;
  }
  u32 hole = *found;
  std::ranges::fill(at(hole), 0);
  for (u32 place = hole + 1; at(place)[heap::entry::view] != 0; ++place) {
    if (((place - homeOf(at(place))) & mask_) >= place - hole) {
      std::ranges::swap_ranges(at(place), at(hole));
      hole = place;
    }
  }
}

HeapMisses takeMisses(void* report, std::size_t bytes, const LearnKind& learn) {
  namespace record = heap::miss;
  const std::span<u32> words = tableOf(report, bytes, record::words, "report");
  const std::size_t records = words.size() / record::words;
  const auto at = [&](std::size_t i) {
    return words.subspan(i % records * record::words, record::words);
  };
  HeapMisses misses;
  // A miss may have found no room.
  for (std::size_t i = 0, inRow = 0; i < records + record::longestProbe; ++i) {
    inRow = at(i)[record::claim] != 0 ? inRow + 1 : 0;
    misses.isAnyMissing |= inRow == record::longestProbe;
  }
  std::set<std::vector<u32>> seen;
  const auto list = [&](u32 view, std::span<const u32> descriptor) {
    std::vector<u32> key(descriptor.begin(), descriptor.end());
    key.push_back(view);
    if (seen.insert(std::move(key)).second) {
      misses.entries.push_back(entryOf(view, descriptor));
    }
  };
  for (std::size_t i = 0; i < records; ++i) {
    const std::span<u32> miss = at(i);
    if (std::exchange(miss[record::claim], 0) == 0) {
      continue;
    }
    gcn::TextureExample example{record::instruction.of(miss[record::site])};
    std::ranges::copy(miss.subspan(record::texture, 8), example.texture.begin());
    std::ranges::copy(miss.subspan(record::sampler, 4), example.sampler.begin());
    if (!example.isValid()) {
      list(0, example.texture);
      continue;
    }
    misses.isAnyMissing = true;
    if (miss[record::imageView] != 0) {
      list(miss[record::imageView], example.texture);
    }
    if (miss[record::samplerView] != 0) {
      list(miss[record::samplerView], example.sampler);
    }
    if ((miss[record::imageView] | miss[record::samplerView]) == 0) {
      learn(miss[record::tag], record::knownKinds.of(miss[record::site]),
            example.withValidSampler());
    }
  }
  return misses;
}

} // namespace gcnspv::lookup
