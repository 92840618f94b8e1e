#include "transform/rings/parted_threads.hpp"

#include "transform/rings/ring_accesses.hpp"

#include <set>

namespace gcnspv::rings {
namespace {

using namespace ir;

/// Whether control takes this edge only if the mask has a bit set.
bool edgeProvesBit(const LiftedStage& stage, BlockId from, BlockId to, Id mask) {
  const Module& module = stage.module;
  const Block& block = stage.function[from];
  if (block.successors.size() != 2 || block.successors[0] == block.successors[1]) {
    return false;
  }
  Id condition = module.operand(block.terminator, 0);
  bool holds = block.successors[0] == to;
  for (; module[condition].op == Op::LogicalNot; holds = !holds) {
    condition = module.operand(condition, 0);
  }
  return holds && module[condition].op == Op::AnyBit && module.operand(condition, 0) == mask;
}

/// Lane 0 always holds a thread.
bool hasFirstLane(const Module& module, Id mask, u32 depth = 4) {
  if (module[mask].op == Op::BitwiseAnd && depth != 0) {
    return std::ranges::all_of(module.operands(mask),
                               [&](Id each) { return hasFirstLane(module, each, depth - 1); });
  }
  return module[mask].op == Op::LaunchMask || (module.constantBits(mask).value_or(0) & 1) != 0;
}

/// Follows the mask back along every path to the block, until a branch has tested it.
bool mayBeEmpty(const LiftedStage& stage, Id start, BlockId where) {
  const Module& module = stage.module;
  std::set<std::pair<Id, BlockId>> seen;
  for (Vec<std::pair<Id, BlockId>> open{{start, where}}; !open.empty();) {
    const auto [mask, id] = open.back();
    open.pop_back();
    const Instruction& made = module[mask];
    if (hasFirstLane(module, mask) || module.constantBits(mask).value_or(0) != 0 ||
        !seen.emplace(mask, id).second) {
      continue;
    }
    const bool isMadeHere = made.block == id;
    if (isMadeHere && made.op == Op::BitwiseOr) {
      // So a saved EXEC comes back.
      const bool isFirstOlder = module.operand(mask, 0) < module.operand(mask, 1);
      open.emplace_back(module.operand(mask, isFirstOlder ? 0 : 1), id);
      continue;
    }
    if (id == BlockId::Entry || (isMadeHere && made.op != Op::Phi)) {
      return true;
    }
    const auto& predecessors = stage.function[id].predecessors;
    for (u32 edge = 0; edge < predecessors.size(); ++edge) {
      const Id arriving = isMadeHere ? module.operand(mask, edge) : mask;
      if (!edgeProvesBit(stage, predecessors[edge], id, arriving)) {
        open.emplace_back(arriving, predecessors[edge]);
      }
    }
  }
  return false;
}

} // namespace

void requireActiveFirstLanes(const LiftedStage& hull) {
  const Module& module = hull.module;
  for (const BlockId block : hull.function.layout) {
    for (const Id id : hull.function[block].body) {
      if (module[id].op == Op::ReadFirstLane && mayBeEmpty(hull, module.operand(id, 1), block)) {
        refuse(
            module, id,
            "in a hull shader this must not run with an empty EXEC, where it reads another thread");
      }
    }
  }
}

} // namespace gcnspv::rings
