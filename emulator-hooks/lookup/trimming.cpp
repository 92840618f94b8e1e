#include "emulator-hooks/lookup/translator.hpp"

namespace gcnspv::lookup {
namespace {

/// The last of the frames that have to go, oldest first; zero for none.
u64 lastFrameToEvict(const Census& census, u64 budget) {
  u64 left = 0;
  for (const auto& [frame, bytes] : census) {
    left += bytes;
  }
  // Evicting walks over everything, so it makes room for some frames to come.
  const u64 goal = left > budget ? budget - budget / 8 : budget;
  u64 last = 0;
  for (auto oldest = census.begin(); left > goal; ++oldest) {
    last = oldest->first;
    left -= oldest->second;
  }
  return last;
}

} // namespace

void Translator::trim(u64 bytes, u32 keptFrames) {
  const std::lock_guard alone(trimMutex_);
  const u64 ended = budget_.frame++;
  const u64 lastFinished = ended - std::min<u64>(ended, keptFrames);
  reclaimer_.collect(lastFinished);
  if (budget_.bytes <= bytes) {
    return;
  }
  Census census;
  for (Trimmable* cache : caches_) {
    cache->weigh(census);
  }
  const u64 last = std::min(lastFrameToEvict(census, bytes), lastFinished);
  if (!census.empty() && census.begin()->first <= last) {
    if (archive_ != nullptr) {
      archive_->expectReloads();
    }
    Garbage garbage(reclaimer_);
    for (Trimmable* cache : caches_) {
      cache->evict(last, garbage);
    }
  }
  reclaimer_.collect(lastFinished);
}

} // namespace gcnspv::lookup
