#include "transform/wave/lockstep.hpp"

namespace gcnspv {

bool reliesOnLockstep(const ir::Module& module, const ir::Function& lifted) {
  return std::ranges::any_of(lifted.blocks, [&](const ir::Block& block) {
    return std::ranges::any_of(block.body, [&](ir::Id id) {
      return module[id].op == ir::Op::SharedStore || module[id].op == ir::Op::SharedAtomic;
    });
  });
}

} // namespace gcnspv
