#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "emulator-hooks/lookup/reclaimer.hpp"

namespace gcnspv {

/// A hash table that owns its nodes, and in which finding needs no lock. Those who do anything else
/// must exclude one another. A node has a `Hash key`.
template <typename Node>
class GrowingTable {
public:
  GrowingTable() = default;
  GrowingTable(const GrowingTable&) = delete;
  GrowingTable& operator=(const GrowingTable&) = delete;

  Node* find(const Hash& key) const {
    // The slots never get fewer, and a mask that is older than they only hides nodes for a moment.
    const u64 mask = mask_.load(std::memory_order_acquire);
    const Slot* slots = slots_.load(std::memory_order_acquire);
    for (u64 tried = 0; tried <= mask; ++tried) {
      Node* node = slots[(key.low + tried) & mask].load(std::memory_order_acquire);
      if (node == nullptr || node->key == key) {
        return node;
      }
    }
    return nullptr;
  }

  /// The key must be new. A `find` that runs meanwhile may miss any node, and must then be repeated
  /// under the inserters' lock.
  Node& insert(std::shared_ptr<Node> node) {
    if (2 * nodes_.size() > mask_) {
      refill(4 * mask_ + 3, nodes_);
    }
    Node& inserted = *nodes_.emplace_back(std::move(node));
    place(inserted, slots_, mask_);
    return inserted;
  }

  /// Asks `goes(node)` once of each, with its shared_ptr.
  void removeIf(auto goes, lookup::Garbage& garbage) {
    Nodes kept;
    for (const std::shared_ptr<Node>& node : nodes_) {
      goes(node) ? garbage.add(node) : kept.push_back(node);
    }
    if (kept.size() != nodes_.size()) {
      for (const auto& slots : everySlots_) {
        garbage.add(slots);
      }
      refill(mask_, kept);
      everySlots_.erase(everySlots_.begin(), everySlots_.end() - 1);
      nodes_ = std::move(kept);
    }
  }

  using Nodes = std::vector<std::shared_ptr<Node>>;
  /// Oldest first.
  const Nodes& nodes() const { return nodes_; }

private:
  using Slot = std::atomic<Node*>;

  static void place(Node& node, Slot* slots, u64 mask) {
    u64 at = node.key.low;
    while (slots[at & mask].load(std::memory_order_relaxed) != nullptr) {
      ++at;
    }
    slots[at & mask].store(&node, std::memory_order_release);
  }

  void refill(u64 mask, const Nodes& nodes) {
    Slot* slots = everySlots_.emplace_back(std::make_shared<std::vector<Slot>>(mask + 1))->data();
    for (const std::shared_ptr<Node>& node : nodes) {
      place(*node, slots, mask);
    }
    slots_ = slots;
    mask_ = mask;
  }

  Slot first_ = nullptr;
  std::atomic<Slot*> slots_ = &first_;
  std::atomic<u64> mask_ = 0;
  /// A reader may still be in an old one.
  std::vector<std::shared_ptr<std::vector<Slot>>> everySlots_;
  Nodes nodes_;
};

} // namespace gcnspv
