#include "emulator-hooks/lookup/reclaimer.hpp"

#include <algorithm>
#include <set>

namespace gcnspv::lookup {

Reclaimer::Reader::Reader(Reclaimer& reclaimer)
    : epoch_(reclaimer.epoch_), presence_(std::make_shared<Presence>()) {
  const std::lock_guard lock(reclaimer.mutex_);
  reclaimer.forgetGoneReaders();
  reclaimer.readers_.push_back(presence_);
}

void Reclaimer::forgetGoneReaders() {
  std::erase_if(readers_, [](const auto& reader) { return reader->isGone.load(); });
}

void Reclaimer::collect(u64 upToFrame) {
  std::list<Retired> freed; // After the lock is let go.
  const std::lock_guard lock(mutex_);
  if (retired_.empty()) {
    return;
  }
  forgetGoneReaders();
  u64 oldestVisit = away;
  std::set<const Resident*> held;
  for (const std::shared_ptr<Presence>& reader : readers_) {
    // As this is a write, a visit that it does not see will see all that was unlinked before it.
    oldestVisit = std::min(oldestVisit, reader->since.fetch_add(0));
    held.insert(reader->held.begin(), reader->held.end());
  }
  for (auto next = retired_.begin(); next != retired_.end() && next->epoch < oldestVisit;) {
    const auto item = next++;
    if (const Resident* used = item->handedOut;
        used == nullptr || (used->lastUsed() <= upToFrame && !held.contains(used))) {
      freed.splice(freed.end(), retired_, item);
    }
  }
}

Garbage::~Garbage() {
  if (!items_.empty()) {
    const std::lock_guard lock(reclaimer_.mutex_);
    const u64 epoch = reclaimer_.epoch_++;
    for (Reclaimer::Retired& item : items_) {
      item.epoch = epoch;
    }
    reclaimer_.retired_.splice(reclaimer_.retired_.end(), items_);
  }
}

} // namespace gcnspv::lookup
