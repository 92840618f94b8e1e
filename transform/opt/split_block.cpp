#include "transform/opt/passes.hpp"

#include <utility>

namespace gcnspv {

ir::BlockId splitBlock(ir::Module& module, ir::Function& function, ir::BlockId id,
                       std::size_t kept) {
  const ir::BlockId rest = function.addBlock();
  ir::Block& block = function[id];
  const std::span moved = std::span(block.body).subspan(kept);
  function[rest].body.assign(moved.begin(), moved.end());
  block.body.resize(kept);
  function[rest].terminator = block.terminator;
  module[block.terminator].block = rest;
  for (const ir::Id instruction : function[rest].body) {
    module[instruction].block = rest;
  }
  function[rest].successors = std::exchange(block.successors, {});
  for (const ir::BlockId successor : function[rest].successors) {
    std::ranges::replace(function[successor].predecessors, id, rest);
  }
  return rest;
}

} // namespace gcnspv
