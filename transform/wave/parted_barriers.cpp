#include "transform/wave/lane_proof.hpp"

#include "gcn/guest_operations.hpp"
#include "ir/analysis/dominators.hpp"

#include <utility>

namespace gcnspv {
namespace {

using namespace ir;

struct WavePaths {
  bool isSkipped = false;
  bool isMeeting = false; ///< Waves may come to it by different edges.
  bool parts = false;
};

bool differsByWave(const Module& module, Id id) {
  const Op op = module[id].op;
  if (op == Op::WaveInput) {
    return !gcn::isOfWorkgroup(static_cast<gcn::SystemValue>(module.literal(id, 0)));
  }
  return op == Op::LaunchMask || (has(op, trait::PerLane) && op != Op::LaneBit);
}

void partAt(BlockId branch, const Function& function, const PostDominators& postDominators,
            Table<BlockId, WavePaths>& paths) {
  paths[branch].parts = true;
  const BlockId meeting = postDominators.immediate(branch);
  if (meeting != BlockId::None) {
    paths[meeting].isMeeting = true;
  }
  for (BlockId block : function[branch].successors) {
    for (; block != meeting && block != BlockId::None; block = postDominators.immediate(block)) {
      paths[block].isSkipped = true;
    }
  }
}

/// Finds the values, and the paths, that may differ between the waves of a workgroup.
Table<BlockId, WavePaths> findWavePaths(const Module& module, const Function& function) {
  const PostDominators postDominators(function);
  Table<BlockId, WavePaths> paths(function.blockCount());
  Table<Id, u8> differs(module.idCount());
  bool changed = true;
  const auto mark = [&](Id id, bool does) {
    module.forEachUse(id, [&](Id use) { does |= differs[use] != 0; });
    changed |= does && std::exchange(differs[id], 1) == 0;
  };
  while (std::exchange(changed, false)) {
    for (const BlockId id : function.layout) {
      const Block& block = function[id];
      for (const Id phi : block.phis) {
        mark(phi, paths[id].isSkipped || paths[id].isMeeting);
      }
      for (const Id instruction : block.body) {
        mark(instruction, differsByWave(module, instruction));
      }
      mark(block.terminator, paths[id].isSkipped);
      if (differs[block.terminator] != 0 && block.successors.size() > 1 && !paths[id].parts) {
        partAt(id, function, postDominators, paths);
        changed = true;
      }
    }
  }
  return paths;
}

} // namespace

bool wavesMayPartAtBarriers(const Module& module, const Function& lifted) {
  const auto waits = [&](BlockId block) {
    return std::ranges::any_of(lifted[block].body,
                               [&](Id id) { return module[id].op == Op::WorkgroupBarrier; });
  };
  if (std::ranges::none_of(std::span(lifted.layout).subspan(1), waits)) {
    return false;
  }
  const auto paths = findWavePaths(module, lifted);
  return std::ranges::any_of(lifted.layout,
                             [&](BlockId block) { return paths[block].isSkipped && waits(block); });
}

} // namespace gcnspv
