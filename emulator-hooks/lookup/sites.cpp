#include "emulator-hooks/lookup/sites.hpp"

namespace gcnspv::lookup {

Sites::Site* Sites::remember(const Hash& key, const Program& program, const gcnspv_range& code,
                             u64 generation) {
  const std::lock_guard lock(mutex_);
  if (generation != generation_) {
    return nullptr;
  }
  Site* site = sites_.find(key);
  if (site == nullptr) {
    constexpr u64 inTables = 192;
    const auto made = std::make_shared<Site>();
    made->key = key;
    made->charge(budget_, sizeof(Site) + inTables);
    site = &sites_.insert(made);
  }
  if (site->seen != &program) {
    vacate(*site);
    occupiedByStart_.emplace(std::pair(code.address, key), site);
    longestCode_ = std::max(longestCode_, code.bytes);
    site->code = code;
    site->seen = &program;
  }
  return site;
}

void Sites::trust(Site& site, const Program& program) {
  const std::lock_guard lock(mutex_);
  if (site.seen == &program) {
    site.trusted = &program;
  }
}

void Sites::vacate(Site& site) {
  site.trusted = nullptr;
  site.seen = nullptr;
  occupiedByStart_.erase({site.code.address, site.key});
}

void Sites::forget(u64 address, u64 size) {
  address &= gcn::addressMask;
  const u64 end = address + std::min(size, gcn::addressMask + 1);
  const std::lock_guard lock(mutex_);
  ++generation_;
  auto next = occupiedByStart_.lower_bound({address - std::min(address, longestCode_), Hash{}});
  while (size != 0 && next != occupiedByStart_.end() && next->first.first < end) {
    if (Site& site = *next++->second; site.code.address + site.code.bytes > address) {
      vacate(site);
    }
  }
}

void Sites::weigh(Census& census) {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Site>& site : sites_.nodes()) {
    census[site->lastUsed()] += site->bytes();
  }
}

void Sites::evict(u64 upToFrame, Garbage& garbage) {
  const std::lock_guard lock(mutex_);
  // A lookup that is under way may have found a program that is now evicted.
  ++generation_;
  for (const std::shared_ptr<Site>& site : sites_.nodes()) {
    if (const Program* program = site->seen;
        program != nullptr && (program->isEvicted || site->lastUsed() <= upToFrame)) {
      vacate(*site);
    }
  }
  sites_.removeIf([](const auto& site) { return site->seen == nullptr; }, garbage);
}

} // namespace gcnspv::lookup
