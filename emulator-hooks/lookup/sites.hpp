#pragma once

#include "emulator-hooks/lookup/program.hpp"

#include <bit>

namespace gcnspv::lookup {

/// Remembers which program lies at which guest address, until the memory there is rewritten.
class Sites final : public Trimmable {
public:
  struct Site : Resident {
    Hash key;
    /// What lay there when it was last read, and must be compared before it is used again.
    std::atomic<const Program*> seen = nullptr;
    /// The same, if the host would tell of a change.
    std::atomic<const Program*> trusted = nullptr;
    gcnspv_range code{};
  };

  explicit Sites(Budget& budget) : budget_(budget) {}

  /// `hostsHash` is of the code, or zero.
  static Hash keyOf(u64 entry, gcn::Stage stage, bool generic, u64 hostsHash) {
    constexpr u64 odd = 0x9e3779b97f4a7c15;
    const u64 place = entry | u64{indexOf(stage)} << 40 | u64{generic} << 48;
    return {std::rotl((place ^ hostsHash * odd) * odd, 24), hostsHash};
  }

  /// Takes no lock.
  Site* find(const Hash& key) const { return sites_.find(key); }

  /// Take it before reading the code, and give it to `remember`.
  u64 generation() const { return generation_; }
  /// Does nothing and gives null if any memory was rewritten since, as the code may be stale.
  Site* remember(const Hash& key, const Program& program, const gcnspv_range& code, u64 generation);
  /// Does nothing if the site has been forgotten since the program was seen there.
  void trust(Site& site, const Program& program);
  void forget(u64 address, u64 size);

  void weigh(Census& census) override;
  /// After the programs, as it evicts their sites too.
  void evict(u64 upToFrame, Garbage& garbage) override;

private:
  void vacate(Site& site);

  GrowingTable<Site> sites_;
  Budget& budget_;
  std::mutex mutex_;
  std::atomic<u64> generation_ = 0;
  std::map<std::pair<u64, Hash>, Site*> occupiedByStart_;
  u64 longestCode_ = 0;
};

} // namespace gcnspv::lookup
