#include "gcn/lift/unguarded_writes.hpp"

#include "ir/analysis/loops.hpp"

namespace gcnspv::gcn {

using namespace ir;

[[gnu::noinline]] void UnguardedWrites::noteMask(Id exec, BlockId block) {
  accesses_.push_back({exec, LaneExtent::Wave, block, false});
  quadsHaveRun_ |= module_[exec].op == Op::WholeQuads;
}

void UnguardedWrites::noteRead(LaneExtent lanes, BlockId block) {
  accesses_.push_back({Id::None, lanes, block, false});
}

bool UnguardedWrites::mayBeSeen(const Function& function) const {
  LaneExtents extents(module_);
  const auto lanesOf = [&](const Access& access) {
    return access.mask == Id::None ? access.lanes : extents.of(access.mask);
  };
  LaneExtent written = LaneExtent::Wave; // The fewest lanes that a write so far was right for.
  LaneExtent read = LaneExtent::Launched;
  const auto note = [&](const Access& access) {
    read = std::max(read, lanesOf(access));
    if (access.writes) {
      written = std::min(written, exactExtent(module_, access.mask).value_or(LaneExtent::Wave));
    }
  };
  for (const Access& access : accesses_) {
    if (lanesOf(access) > written) {
      return true;
    }
    note(access);
  }
  if (read <= written || function.blockCount() == 1) {
    return false;
  }
  // In a loop, a write also comes before the reads above it.
  const Loops loops(function);
  written = LaneExtent::Wave;
  read = LaneExtent::Launched;
  for (const Access& access : accesses_) {
    if (loops.inLoop(access.block)) {
      note(access);
    }
  }
  return read > written;
}

} // namespace gcnspv::gcn
