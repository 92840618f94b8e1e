#include "transform/wave/passes.hpp"

#include "ir/mask_logic.hpp"
#include "ir/rewriter.hpp"
#include "transform/wave/lane_observers.hpp"

namespace gcnspv {
namespace {

using namespace ir;

constexpr u32 mostBranchesAbove = 16;

/// Whether some bit of the mask is set whenever the block runs.
bool hasLaneIn(const Module& module, const Function& lifted, const Dominators& dominators, Id mask,
               BlockId block) {
  if (module[mask].op == Op::WholeQuads) {
    mask = module.operand(mask, 0);
  }
  if (module[mask].op == Op::LaunchMask || module.constantBits(mask).value_or(0) != 0) {
    return true;
  }
  for (u32 i = 0; i < mostBranchesAbove && block != BlockId::Entry; ++i) {
    const BlockId above = dominators.immediate(block);
    const Block& from = lifted[above];
    if (lifted[block].predecessors.size() == 1 && from.successors.size() == 2 &&
        from.successors[0] == block) {
      const Id test = module.operand(from.terminator, 0);
      if (module[test].op == Op::AnyBit && isSubset(module, module.operand(test, 0), mask)) {
        return true;
      }
    }
    block = above;
  }
  return false;
}

/// What was last written to the register, if that was done in all the lanes of `mask`.
Id writtenInAll(const Module& module, Id value, Id mask) {
  const Id select = module[value].op == Op::Bitcast ? module.operand(value, 0) : value;
  if (module[select].op != Op::Select) {
    return Id::None;
  }
  const Id guard = maskOfBit(module, module.operand(select, 0));
  return guard != Id::None && isSubset(module, mask, guard) ? module.operand(select, 1) : Id::None;
}

} // namespace

bool bypassFirstLaneReads(Module& module, Function& lifted, const Uniformity& uniformity) {
  Vec<std::pair<Id, Id>> reads;
  for (const Block& block : lifted.blocks) {
    for (const Id id : block.body) {
      const Id written = module[id].op == Op::ReadFirstLane
                             ? writtenInAll(module, module.operand(id, 0), module.operand(id, 1))
                             : Id::None;
      if (written != Id::None && !uniformity.varies(written)) {
        reads.emplace_back(id, written);
      }
    }
  }
  if (reads.empty()) {
    return false;
  }
  // An empty mask reads what lane 0 held before. Then every lane's bit is clear.
  const Dominators dominators(lifted);
  LaneObservers observers(module, lifted, uniformity, LaneObservers::Lanes::All);
  std::erase_if(reads, [&](const auto& read) {
    const Id mask = module.operand(read.first, 1);
    return !hasLaneIn(module, lifted, dominators, mask, module[read.first].block) &&
           observers.shows(read.first, mask, {});
  });
  for (const auto& [read, written] : reads) {
    module[read].op = module[written].type == module[read].type ? Op::CopyObject : Op::Bitcast;
    module.setOperands(read, OperandList{written});
  }
  forwardCopies(module, lifted);
  return true;
}

} // namespace gcnspv
