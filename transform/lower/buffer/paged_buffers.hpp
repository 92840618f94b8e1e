#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/lower/pass_state.hpp"

namespace gcnspv::lower {

/// Lists what a shader reaches through the page table, as far as the plan can tell beforehand, so
/// that a host need not wait for a miss.
class PagedBuffers {
public:
  explicit PagedBuffers(MemoryPass& pass) : pass_(pass) {}

  /// Each of these goes through the page table.
  void addAccess(const gcn::MemoryOperation& operation);
  void addScalarLoad(ir::Id load);

  /// Puts them in the plan and the reflection.
  void finish();

private:
  using Node = ResourcePlan::Node;

  /// A V#, or else the bytes from `start` to `end` past a pointer.
  struct Entry {
    std::array<Node, 4> words{};
    Node pointer = Node::None;
    u32 start = ~0U;
    u32 end = 0;
    BufferBinding use;
  };

  Entry& entryFor(const std::array<Node, 4>& words, Node pointer);

  MemoryPass& pass_;
  Vec<Entry> entries_;
};

/// Sets `formatted` and `atomic` if the operation is.
inline void noteKindOfAccess(BufferBinding& binding, const gcn::MemoryOperation& operation) {
  binding.formatted |= operation.access.formatSource() != gcn::FormatSource::None;
  binding.atomic |= operation.isAtomic();
}

} // namespace gcnspv::lower
