#include "transform/passes.hpp"

namespace gcnspv {

using namespace ir;

void removeDeadCode(const Module& module, Function& function) {
  Table<Id, u8> isLive(module.idCount());
  Vec<Id> pending;
  const auto keep = [&](Id id) {
    if (isLive[id] == 0) {
      isLive[id] = 1;
      pending.push_back(id);
    }
  };
  for (const Block& block : function.blocks) {
    keep(block.terminator);
    for (const Id id : block.body) {
      if (has(module[id].op, trait::Effect)) {
        keep(id);
      }
    }
  }
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    module.forEachUse(id, keep);
  }
  const auto isDead = [&](Id id) { return isLive[id] == 0; };
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, isDead);
    std::erase_if(block.body, isDead);
  }
}

} // namespace gcnspv
