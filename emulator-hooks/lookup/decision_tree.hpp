#pragma once

#include "emulator-hooks/lookup/conditions.hpp"
#include "emulator-hooks/lookup/growing_table.hpp"
#include "emulator-hooks/lookup/outcome.hpp"

namespace gcnspv::lookup {

/// Leads from a draw to the family that can have its outcome, in a time that does not depend on how
/// many there are.
///
/// Translations of one program look at the same things until one of those differs. So any set of
/// outcomes has common conditions on which some of them part. A node hashes all that are common to
/// the outcomes below it, and branches on that. Only optional conditions break the rule; a node
/// that branches on those gives a first guess, and keeps a list of its families.
class DecisionTree {
public:
  /// Calls `tryFamily` until that gives an outcome. It takes no lock.
  template <typename Try>
  const Outcome* search(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                        PlanOutput& out, const Try& tryFamily) const {
    return search(&root_, registers, memory, out, tryFamily);
  }

  /// Those who insert must exclude one another. The outcomes must outlive the tree.
  void insert(const Outcome& outcome, Garbage& garbage);
  /// For a tree that is empty, and that nobody searches yet.
  void fill(const std::vector<const Outcome*>& outcomes);

private:
  struct Node;
  class Builder;

  struct Branch {
    Hash key;
    std::atomic<const Node*> node = nullptr;
    std::shared_ptr<Node> owned;
  };

  struct Node {
    std::unique_ptr<CompiledPlan> selector; ///< Null in a leaf.
    GrowingTable<Branch> branches;
    /// To try in turn. Empty where the branches are certain.
    std::vector<const Family*> families;
    std::vector<Condition> tested;
    std::vector<const Outcome*> outcomes;
  };

  template <typename Try>
  static const Outcome* search(const Branch* branch, const gcn::Registers& registers,
                               const gcn::GuestMemory& memory, PlanOutput& out,
                               const Try& tryFamily) {
    const Node* node = branch != nullptr ? branch->node.load(std::memory_order_acquire) : nullptr;
    if (node == nullptr) {
      return nullptr;
    }
    const Outcome* found = nullptr;
    if (node->selector) {
      const Hash key = hashAll(node->selector->observe(registers, memory, out));
      found = search(node->branches.find(key), registers, memory, out, tryFamily);
    }
    for (auto next = node->families.begin(); found == nullptr && next != node->families.end();) {
      found = tryFamily(**next++);
    }
    return found;
  }

  Branch root_;
};

} // namespace gcnspv::lookup
