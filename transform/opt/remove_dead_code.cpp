#include "transform/opt/passes.hpp"

#include <ranges>
#include <utility>

namespace gcnspv {

using namespace ir;

void removeDeadCode(const Module& module, Function& function) {
  // Going backwards meets a value after its users, unless one lies beyond a back edge. Such a value
  // has been taken for dead by then, and waits in the worklist.
  enum class Liveness : u8 { Unseen, Live, Dead };
  Table<Id, Liveness> liveness(module.idCount());
  Vec<Id> worklist;
  const auto keepOperandsOf = [&](Id user) {
    module.forEachUse(user, [&](Id use) {
      if (std::exchange(liveness[use], Liveness::Live) == Liveness::Dead) {
        worklist.push_back(use);
      }
    });
  };
  Vec<Vec<Id>*> withDead;
  for (Block& block : std::views::reverse(function.blocks)) {
    keepOperandsOf(block.terminator);
    for (Vec<Id>* list : {&block.body, &block.phis}) {
      bool hasDead = false;
      for (const Id id : std::views::reverse(*list)) {
        if (liveness[id] == Liveness::Live || has(module[id].op, trait::Effect)) {
          keepOperandsOf(id);
        } else {
          liveness[id] = Liveness::Dead;
          hasDead = true;
        }
      }
      if (hasDead) {
        withDead.push_back(list);
      }
    }
  }
  while (!worklist.empty()) {
    const Id id = worklist.back();
    worklist.pop_back();
    keepOperandsOf(id);
  }

  for (Vec<Id>* list : withDead) {
    std::erase_if(*list, [&](Id id) { return liveness[id] == Liveness::Dead; });
  }
}

} // namespace gcnspv
