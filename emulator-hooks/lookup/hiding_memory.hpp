#pragma once

#include "gcn/guest_memory.hpp"

#include <gcnspv/gcnspv.h>

#include <algorithm>
#include <vector>

namespace gcnspv::lookup {

/// Guest memory in which some ranges read as if they were unmapped. So a translation, a remembered
/// refusal and the cache file all record what the GPU has written in the way that they record gaps.
class HidingMemory final : public gcn::GuestMemory {
public:
  explicit HidingMemory(const gcn::GuestMemory& whole) : whole_(whole) {}

  std::size_t read(u64 address, std::span<std::byte> into) const override {
    const auto next = std::ranges::upper_bound(hidden_, address, {}, &Hidden::end);
    if (next != hidden_.end()) {
      into = into.first(std::min<u64>(into.size(), next->start - std::min(next->start, address)));
    }
    return into.empty() ? 0 : whole_.read(address, into);
  }

  /// In place of those before.
  void hide(std::span<const gcnspv_range> ranges) {
    hidden_.reserve(ranges.size());
    hidden_.clear();
    for (const gcnspv_range& range : ranges) {
      const u64 start = range.address & gcn::addressMask;
      if (range.bytes != 0) {
        hidden_.push_back({start, start + std::min(range.bytes, gcn::addressMask + 1)});
      }
    }
    std::ranges::sort(hidden_, {}, &Hidden::start);
    for (std::size_t i = 1; i < hidden_.size(); ++i) {
      hidden_[i].end = std::max(hidden_[i].end, hidden_[i - 1].end);
    }
  }

  void hideAs(const HidingMemory& other) { hidden_ = other.hidden_; }

  /// Itself, unless it hides nothing.
  const gcn::GuestMemory& shortest() const { return hidden_.empty() ? whole_ : *this; }

private:
  struct Hidden {
    u64 start;
    u64 end; ///< Ascends too, so that one search serves ranges that overlap.
  };

  const gcn::GuestMemory& whole_;
  std::vector<Hidden> hidden_;
};

} // namespace gcnspv::lookup
