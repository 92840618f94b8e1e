#pragma once

#include "gcn/isa/instruction.hpp"
#include "ir/analysis/lane_extent.hpp"

namespace gcnspv::gcn {

/// While EXEC has exactly the launched lanes, or exactly their quads, the lifter may write a VGPR
/// in all lanes and save a select. This finds out whether a lane that was off can be read
/// afterwards.
class UnguardedWrites {
public:
  explicit UnguardedWrites(const ir::Module& module) : module_(module) {}

  /// For each vector instruction, in reverse post-order.
  void noteInstruction(const Instruction& instruction, ir::Id exec, ir::BlockId block) {
    if (accesses_.empty() || accesses_.back().mask != exec || accesses_.back().block != block) {
      noteMask(exec, block);
    }
    accesses_.back().writes |= instruction.dst.isVgpr();
  }
  /// For a read of lanes whatever their EXEC.
  void noteRead(ir::LaneExtent lanes, ir::BlockId block);
  /// Whether an instruction has run in whole quads so far.
  bool quadsHaveRun() const { return quadsHaveRun_; }

  /// Phis must be complete.
  bool mayBeSeen(const ir::Function& function) const;

private:
  struct Access {
    ir::Id mask; ///< None if `lanes` holds instead.
    ir::LaneExtent lanes;
    ir::BlockId block;
    bool writes;
  };

  void noteMask(ir::Id exec, ir::BlockId block);

  const ir::Module& module_;
  Vec<Access> accesses_;
  bool quadsHaveRun_ = false;
};

} // namespace gcnspv::gcn
