#include "transform/rings/slots.hpp"

namespace gcnspv::rings {
namespace {

/// A bit for each vertex whose word is among these.
u32 verticesAmong(const Slot& slot, const StridedInterval& words) {
  if (words.isSingle() && slot.stride != 0) {
    const i64 vertex = (words.first - slot.first) / slot.stride;
    const bool isThere =
        vertex >= 0 && vertex < 32 && slot.wordOf(static_cast<u32>(vertex)) == words.first;
    return isThere ? slot.vertices & 1U << vertex : 0;
  }
  u32 found = 0;
  slot.forEachVertex([&](u32 each) { found |= u32{words.contains(slot.wordOf(each))} << each; });
  return found;
}

} // namespace

ThreadWords Slot::wordsByVertex() const {
  ThreadWords words(std::bit_width(vertices));
  forEachVertex([&](u32 vertex) { words[vertex] = StridedInterval::of(wordOf(vertex)); });
  return words;
}

u32 strideOf(const ThreadWords& words) {
  const auto isThere = [](const auto& each) { return each.has_value(); };
  const auto first = std::ranges::find_if(words, isThere);
  const auto second = first == words.end() ? first : std::find_if(first + 1, words.end(), isThere);
  if (second == words.end()) {
    return 0;
  }
  const i64 distance = (*second)->first - (*first)->first;
  return distance > 0 && distance % (second - first) == 0
             ? static_cast<u32>(distance / (second - first))
             : 0;
}

Vec<Hit> findHits(std::span<const Slot> slots, gcn::Ring ring, const ThreadWords& words) {
  Vec<Hit> hits;
  for (u32 slot = 0; slot < slots.size(); ++slot) {
    Hit hit{slot};
    for (u32 thread = 0; thread < words.size() && slots[slot].ring == ring; ++thread) {
      if (const std::optional<StridedInterval>& own = words[thread]) {
        const u32 vertices = verticesAmong(slots[slot], *own);
        hit.threads |= u32{vertices != 0} << thread;
        hit.vertices |= vertices;
        hit.isOwnVertex &= (vertices & ~(1U << thread)) == 0;
        hit.isCertain &= vertices != 0 && !own->isOpen &&
                         own->last - own->first == (std::popcount(vertices) - 1) * own->step;
      }
    }
    if (hit.threads != 0) {
      hits.push_back(hit);
    }
  }
  return hits;
}

} // namespace gcnspv::rings
