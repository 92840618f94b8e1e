#include "transform/rings/parted_threads.hpp"

#include <set>

namespace gcnspv::rings {

using namespace ir;

PartedThreads::PartedThreads(const LiftedStage& hull, const Uniformity& uniformity,
                             Table<Id, u8>& ignoresOwnBit)
    : module_(hull.module), function_(hull.function), uniformity_(uniformity),
      areAlone_(hull.threadsAreAlone), ignoresOwnBit_(ignoresOwnBit), postDominators_(function_),
      cycles_(function_) {
  analyse();
}

Vec<BlockId> PartedThreads::blocksAfter(BlockId start, auto mayEnter) const {
  std::set<BlockId> found;
  for (Vec<BlockId> open = function_[start].successors; !open.empty();) {
    const BlockId next = open.back();
    open.pop_back();
    if (mayEnter(next) && found.insert(next).second) {
      open.insert(open.end(), function_[next].successors.begin(), function_[next].successors.end());
    }
  }
  return {found.begin(), found.end()};
}

Vec<BlockId> PartedThreads::blocksSteeredBy(BlockId branch) const {
  return blocksAfter(branch,
                     [&](BlockId each) { return each != postDominators_.immediate(branch); });
}

Vec<BlockId> PartedThreads::partedBlocksAfter(BlockId block) const {
  return blocksAfter(block, [&](BlockId each) { return mayBeApartIn(each); });
}

bool PartedThreads::leaveLoopsApart() const {
  return std::ranges::any_of(function_.layout,
                             [&](BlockId each) { return partings_[each] == Parting::InLoop; });
}

void PartedThreads::analyse() {
  differs_.assign(module_.idCount());
  partings_.assign(function_.blockCount());
  partedUntil_.assign(function_.blockCount());
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId id : function_.layout) {
      const Block& block = function_[id];
      for (const Vec<Id>* values : {&block.phis, &block.body}) {
        for (const Id value : *values) {
          if (differs_[value] == 0 && differs(value)) {
            differs_[value] = 1;
            changed = true;
          }
        }
      }
      if (block.successors.size() > 1 && partings_[id] == Parting::None &&
          differs(block.terminator)) {
        partAt(id);
        changed = true;
      }
    }
  }
}

bool PartedThreads::differs(Id value) const {
  bool found = false;
  const auto look = [&](Id use) { found |= differs_[use] != 0; };
  if (module_[value].op == Op::AnyBit && uniformity_.comesFromLanes(module_.operand(value, 0))) {
    found = areAlone_ && ignoresOwnBit_.getOr(value) == 0;
    const Id mask = module_.operand(value, 0);
    uniformity_.forEachUniformFactor(mask, uniformity_.withoutUniformFactors(mask), look);
  } else {
    module_.forEachUse(value, look);
  }
  return found;
}

void PartedThreads::partAt(BlockId branch) {
  const BlockId meeting = postDominators_.immediate(branch);
  // In a row of early exits, the first has marked all that the others would.
  const auto isNew = [&](BlockId each) { return each != meeting && partedUntil_[each] != meeting; };
  const Vec<BlockId> steered =
      cycles_.mayRepeat(branch) ? blocksSteeredBy(branch) : blocksAfter(branch, isNew);
  const bool loops = std::ranges::binary_search(steered, branch);
  partings_[branch] = loops ? Parting::InLoop : Parting::Once;
  const auto markPhis = [&](BlockId block) {
    for (const Id phi : function_[block].phis) {
      differs_[phi] = 1;
    }
  };
  for (const BlockId block : steered) {
    partedUntil_[block] = meeting;
    if (loops) {
      markPhis(block);
    }
  }
  if (meeting != BlockId::None) {
    markPhis(meeting);
  }
}

void PartedThreads::keepTogether() {
  const auto loops = [&](BlockId each) { return partings_[each] == Parting::InLoop; };
  const bool anyLoops = leaveLoopsApart();
  for (const BlockId id : function_.layout) {
    if (partings_[id] != Parting::Once ||
        (anyLoops && std::ranges::any_of(blocksSteeredBy(id), loops))) {
      continue;
    }
    const Id condition = module_.operand(function_[id].terminator, 0);
    if (module_[condition].op == Op::AnyBit && indexOf(condition) < ignoresOwnBit_.size()) {
      ignoresOwnBit_[condition] = 1;
    }
  }
  analyse();
}

} // namespace gcnspv::rings
