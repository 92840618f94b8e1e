#include "emulator-hooks/lookup/translator.hpp"

namespace gcnspv::lookup {
namespace {

constexpr u64 mostFramesOfRest = 64;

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
  if (budget_.bytes <= bytes || (bytes == rest_.budget && keptFrames == rest_.keptFrames &&
                                 ended < rest_.untilFrame && budget_.bytes < rest_.untilBytes)) {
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
  // What is in use may alone exceed the budget. Weighing it all at each frame would then be in
  // vain.
  const u64 left = budget_.bytes;
  const u64 frames = left > bytes && keptFrames != 0 ? std::min(left >> 20, mostFramesOfRest) : 0;
  rest_ = {bytes, keptFrames, ended + frames, left + left / 8};
}

} // namespace gcnspv::lookup
