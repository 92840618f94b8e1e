#include "transform/lower/passes.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv::lower {

using namespace ir;

void keepLoopsRolled(Module& module, Function& function) {
  const auto samples = [&](Id id) { return module[id].op == Op::SampledImage; };
  // A loop's blocks are laid out between its header and its merge.
  Vec<BlockId> open;
  for (const BlockId block : function.layout) {
    if (!open.empty() && function[open.back()].merge == block) {
      open.pop_back();
    }
    if (function[block].continueTarget != BlockId::None) {
      open.push_back(block);
    }
    if (!open.empty() && function[open.back()].loopControl == Id::None &&
        std::ranges::any_of(function[block].body, samples)) {
      function[open.back()].loopControl = module.create(
          Op::LoopMerge, Id::None, OperandList{Literal(SpvLoopControlDontUnrollMask)});
    }
  }
}

} // namespace gcnspv::lower
