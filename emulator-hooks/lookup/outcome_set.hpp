#pragma once

#include "emulator-hooks/lookup/decision_tree.hpp"

#include <functional>

namespace gcnspv::lookup {

/// Outcomes of one program, and the way from a draw to them. Only `match` needs no lock, and a miss
/// is certain only under the lock of those who change it.
class OutcomeSet {
public:
  const Outcome* match(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                       PlanOutput& out) const {
    const Index* index = index_.load(std::memory_order_acquire);
    const Outcome* recent =
        index != nullptr ? index->recent.load(std::memory_order_acquire) : nullptr;
    if (recent == nullptr) {
      return nullptr;
    }
    const std::optional<Hash> key = recent->family->keyFor(registers, memory, out);
    return key == recent->key ? recent
                              : index->search(*recent->family, key, registers, memory, out);
  }

  Outcome* find(const Hash& key) const { return owned_ ? owned_->outcomes.find(key) : nullptr; }
  /// Null if no outcome has such a plan.
  std::shared_ptr<const Family> findFamily(const Hash& shape) const;
  /// Oldest first.
  std::span<const std::shared_ptr<Outcome>> all() const;

  /// Its key must be new.
  const Outcome& add(const std::shared_ptr<Outcome>& outcome, Garbage& garbage);
  /// Whether any went. Lookups that are under way may still find them.
  bool removeIf(const std::function<bool(const Outcome&)>& goes, Garbage& garbage);

private:
  struct Index {
    /// `key` is what the family that was `tried` has made of the draw.
    const Outcome* search(const Family& tried, const std::optional<Hash>& key,
                          const gcn::Registers& registers, const gcn::GuestMemory& memory,
                          PlanOutput& out) const;
    void adopt(const std::shared_ptr<Outcome>& outcome);

    mutable std::atomic<const Outcome*> recent = nullptr; ///< Its family is tried first.
    GrowingTable<Outcome> outcomes;
    DecisionTree tree;
    std::map<Hash, std::shared_ptr<const Family>> families;
  };

  std::atomic<const Index*> index_ = nullptr;
  std::shared_ptr<Index> owned_;
};

} // namespace gcnspv::lookup
