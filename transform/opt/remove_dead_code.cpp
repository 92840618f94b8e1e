#include "transform/opt/passes.hpp"

#include <ranges>
#include <utility>

namespace gcnspv {

using namespace ir;

void removeDeadCode(const Module& module, Function& function) {
  // Going backwards meets a value after its users, unless one is a phi beyond a back edge. Such a
  // value has been taken for dead by then, and waits in the worklist.
  enum class Liveness : u8 { Unseen, Live, Dead };
  Table<Id, Liveness> liveness(module.idCount());
  Vec<Id> worklist;
  const auto keep = [&](Id use) { liveness[use] = Liveness::Live; };
  const auto revive = [&](Id use) {
    if (std::exchange(liveness[use], Liveness::Live) == Liveness::Dead) {
      worklist.push_back(use);
    }
  };
  Vec<Vec<Id>*> withDead;
  const auto sweep = [&](Vec<Id>& list, auto markUse) {
    bool hasDead = false;
    for (const Id id : std::views::reverse(list)) {
      if (liveness[id] == Liveness::Live || has(module[id].op, trait::Effect)) {
        module.forEachUse(id, markUse);
      } else {
        liveness[id] = Liveness::Dead;
        hasDead = true;
      }
    }
    if (hasDead) {
      withDead.push_back(&list);
    }
  };
  for (const BlockId block : std::views::reverse(function.layout)) {
    module.forEachUse(function[block].terminator, keep);
    sweep(function[block].body, keep);
    sweep(function[block].phis, revive);
  }
  while (!worklist.empty()) {
    const Id id = worklist.back();
    worklist.pop_back();
    module.forEachUse(id, revive);
  }

  for (Vec<Id>* list : withDead) {
    std::erase_if(*list, [&](Id id) { return liveness[id] == Liveness::Dead; });
  }
}

} // namespace gcnspv
