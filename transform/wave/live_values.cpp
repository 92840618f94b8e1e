#include "transform/wave/idle_lane.hpp"

#include "ir/analysis/cfg.hpp"

namespace gcnspv {

using namespace ir;

std::optional<Table<BlockId, Vec<Id>>>
findLiveValues(const Module& module, const Function& function, BlockId first, i64& budget) {
  Table<BlockId, Vec<Id>> live(function.blockCount());
  Lists<Id, BlockId> usedIn(module.idCount());
  Vec<Id> escaping;
  const auto noteUse = [&](Id value, BlockId block) {
    const BlockId home = module[value].block;
    if (home != block && home >= first && home != BlockId::Interned) [[unlikely]] {
      if (usedIn.isEmpty(value)) {
        escaping.push_back(value);
      }
      if (usedIn.isEmpty(value) || usedIn.last(value) != block) {
        usedIn.add(value, block);
      }
    }
  };
  for (const BlockId id : std::span(function.layout).subspan(indexOf(first))) {
    const Block& block = function[id];
    live[id].reserve(block.phis.size() + 64);
    live[id] = block.phis;
    for (const Id phi : block.phis) {
      for (u32 edge = 0; edge < block.predecessors.size(); ++edge) {
        noteUse(module.operand(phi, edge), block.predecessors[edge]);
      }
    }
    for (const Id instruction : block.body) {
      module.forEachUse(instruction, [&](Id value) { noteUse(value, id); });
    }
    module.forEachUse(block.terminator, [&](Id value) { noteUse(value, id); });
  }

  Vec<BlockId> pending;
  Table<BlockId, Id> lastLive(function.blockCount());
  for (const Id value : escaping) {
    const auto reach = [&, home = module[value].block](BlockId block) {
      if (block != home && std::exchange(lastLive[block], value) != value) {
        pending.push_back(block);
      }
    };
    usedIn.forEach(value, reach);
    for (; !pending.empty(); --budget) {
      const BlockId block = pending.back();
      pending.pop_back();
      live[block].push_back(value);
      std::ranges::for_each(function[block].predecessors, reach);
    }
    if (budget < 0) {
      return std::nullopt;
    }
  }
  return live;
}

} // namespace gcnspv
