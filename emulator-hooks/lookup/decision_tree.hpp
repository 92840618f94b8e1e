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
///
/// Plans that are each a little longer than the last, as for tables and fetch shaders, make a chain
/// of nodes. A shortcut tests a whole chain in one run, and leads to where the draw leaves it.
class DecisionTree {
public:
  /// Calls `tryFamily` until that gives an outcome. It takes no lock.
  template <typename Try>
  const Outcome* search(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                        PlanOutput& out, const Try& tryFamily) const {
    Search<Try> search{registers, memory, out, tryFamily};
    const Outcome* found = search.from(&root_, true);
    return found == nullptr && search.tookShortcut ? search.from(&root_, false) : found;
  }

  /// Those who insert must exclude one another. The outcomes must outlive the tree.
  void insert(const Outcome& outcome, Garbage& garbage);
  /// For a tree that is empty, and that nobody searches yet.
  void fill(const std::vector<const Outcome*>& outcomes, Garbage& garbage);

private:
  struct Node;
  class Builder;

  /// Its answer is only a guess, as the tree may have changed since it was made.
  struct Shortcut {
    struct Check {
      u32 place; ///< In what the selector observes.
      u32 mask;
      u32 value;
      u32 depth; ///< Of the node that makes it.
    };

    const Node* follow(const gcn::Registers& registers, const gcn::GuestMemory& memory,
                       PlanOutput& out) const;

    std::unique_ptr<CompiledPlan> selector;
    std::vector<Check> checks; ///< By depth.
    std::vector<std::shared_ptr<const Node>> chain;
  };

  struct Branch {
    Hash key;
    std::atomic<const Node*> node = nullptr;
    std::atomic<const Shortcut*> shortcut = nullptr;
    std::shared_ptr<Node> owned;
    std::shared_ptr<const Shortcut> ownedShortcut;
  };

  struct Node {
    std::unique_ptr<CompiledPlan> selector; ///< Null in a leaf.
    GrowingTable<Branch> branches;
    /// To try in turn. Empty where the branches are certain.
    std::vector<const Family*> families;
    std::vector<Condition> tested;
    std::vector<const Outcome*> outcomes;
    bool hasChanged = true; ///< Since shortcuts were made.
  };

  template <typename Try>
  struct Search {
    const Outcome* from(const Branch* branch, bool takesShortcuts) {
      const Node* node = branch != nullptr ? branch->node.load(std::memory_order_acquire) : nullptr;
      if (node == nullptr) {
        return nullptr;
      }
      if (const Shortcut* shortcut = branch->shortcut; shortcut != nullptr && takesShortcuts) {
        node = shortcut->follow(registers, memory, out);
        tookShortcut = true;
      }
      const Outcome* found = nullptr;
      if (node->selector) {
        const Hash key = hashAll(node->selector->observe(registers, memory, out));
        found = from(node->branches.find(key), takesShortcuts);
      }
      for (auto next = node->families.begin(); found == nullptr && next != node->families.end();) {
        found = tryFamily(**next++);
      }
      return found;
    }

    const gcn::Registers& registers;
    const gcn::GuestMemory& memory;
    PlanOutput& out;
    const Try& tryFamily;
    bool tookShortcut = false;
  };

  Branch root_;
};

} // namespace gcnspv::lookup
