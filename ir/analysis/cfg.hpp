#pragma once

#include "ir/function.hpp"

namespace gcnspv::ir {

/// The reachable blocks, each after all its predecessors but those that close a cycle. Of two
/// arms, the first successor's comes first.
Vec<BlockId> reversePostOrder(const Function& function);

/// Walks depth first from `root` without recursion, last successor first. The visitor has
///  - `successors(block)`, a span,
///  - `bool edge(from, to)`, which says whether to descend into `to`,
///  - `finish(block)`.
template <typename Visitor>
void walkDepthFirst(BlockId root, Visitor& visitor) {
  struct Frame {
    BlockId block;
    std::span<const BlockId> pending;
  };
  Vec<Frame> stack;
  stack.reserve(32);
  stack.push_back({root, visitor.successors(root)});
  while (!stack.empty()) {
    Frame& frame = stack.back();
    if (frame.pending.empty()) {
      visitor.finish(frame.block);
      stack.pop_back();
      continue;
    }
    const BlockId next = frame.pending.back();
    frame.pending = frame.pending.first(frame.pending.size() - 1);
    if (visitor.edge(frame.block, next)) {
      stack.push_back({next, visitor.successors(next)});
    }
  }
}

/// Many short lists in one array. A list yields the item added last first.
template <typename Key, typename Item>
class Lists {
public:
  Lists() = default;
  explicit Lists(u32 keys) : heads_(keys, none) { links_.reserve(keys); }

  void add(Key key, Item item) {
    links_.push_back({item, heads_[key]});
    heads_[key] = static_cast<u32>(links_.size() - 1);
  }
  bool isEmpty(Key key) const { return heads_[key] == none; }
  const Item& last(Key key) const { return links_[heads_[key]].item; }

  /// `visit` may add to other lists.
  template <typename Visit>
  void forEach(Key key, Visit visit) const {
    for (u32 at = heads_[key]; at != none; at = links_[at].next) {
      visit(Item{links_[at].item});
    }
  }
  void clear(Key key) { heads_[key] = none; }

private:
  static constexpr u32 none = ~0U;
  struct Link {
    Item item;
    u32 next;
  };

  Table<Key, u32> heads_;
  Vec<Link> links_;
};

} // namespace gcnspv::ir
