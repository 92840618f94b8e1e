#include "ir/rewriter.hpp"

#include "ir/analysis/cfg.hpp"
#include "ir/fold.hpp"

#include <functional>

namespace gcnspv::ir {

void Rewriter::replace(Id id, Id with) {
  if (replacements_.size() == 0) {
    replacements_.assign(builder.module.idCount());
  }
  replacements_.grownTo(id) = with;
  changed_ = true;
}

Vec<Id> Rewriter::open(BlockId block) {
  if (block == BlockId::Entry) {
    blocksAtStart_ = builder.function.blockCount();
  }
  Block& opened = builder.function[block];
  terminator_ = std::exchange(opened.terminator, Id::None);
  successors_ = std::exchange(opened.successors, {});
  Vec<Id> body = std::exchange(opened.body, {});
  opened.body.reserve(body.size() + body.size() / 2);
  if (block == BlockId::Entry) {
    opened.body.assign(body.begin() + static_cast<std::ptrdiff_t>(entrySize_), body.end());
    body.resize(entrySize_);
  }
  builder.setBlock(block);
  return body;
}

bool Rewriter::refold(Id id) {
  Module& module = builder.module;
  const Op op = module[id].op;
  Id folded = Id::None;
  if (op == Op::CopyObject) {
    folded = module.operand(id, 0);
  } else if (has(op, trait::Pure)) {
    folded = fold(builder, op, module[id].type, {module.operandsAndLiterals(id), std::identity()});
  }
  if (folded != Id::None) {
    replace(id, folded);
  }
  return folded != Id::None;
}

void Rewriter::keepAll(std::span<const Id> instructions) {
  if (!instructions.empty() && builder.module[instructions[0]].block != builder.block()) {
    for (const Id id : instructions) {
      builder.module[id].block = builder.block();
    }
  }
  Vec<Id>& body = builder.function[builder.block()].body;
  body.insert(body.end(), instructions.begin(), instructions.end());
}

void Rewriter::leaveCopies() {
  Module& module = builder.module;
  Vec<BlockId> withRemovals;
  for (const auto& [id, result] : std::exchange(expanded_, {})) {
    if (result == id) {
      continue;
    }
    module[id].op = result != Id::None ? Op::CopyObject : Op::Nop;
    if (result != Id::None) {
      module.setOperands(id, OperandList{result});
    } else if (withRemovals.empty() || withRemovals.back() != module[id].block) {
      withRemovals.push_back(module[id].block);
    }
  }
  for (const BlockId block : withRemovals) {
    std::erase_if(builder.function[block].body, [&](Id id) { return module[id].op == Op::Nop; });
  }
}

/// If a rule has branched, the block's end moves to where the builder is now.
void Rewriter::close(BlockId original) {
  Function& function = builder.function;
  const BlockId last = builder.block();
  substitute(terminator_);
  builder.module[terminator_].block = last;
  function[last].terminator = terminator_;
  function[last].successors = std::move(successors_);
  if (last != original) {
    for (const BlockId successor : function[last].successors) {
      std::ranges::replace(function[successor].predecessors, original, last);
    }
  }
}

bool Rewriter::finish() {
  Function& function = builder.function;
  if (function.blockCount() != blocksAtStart_) {
    function.layout = reversePostOrder(function);
  }
  for (const BlockId block : function.layout) {
    for (const Id phi : function[block].phis) {
      substitute(phi);
    }
  }
  replacements_ = {};
  entrySize_ = function[BlockId::Entry].body.size();
  builder.forgetValues();
  return std::exchange(changed_, false);
}

} // namespace gcnspv::ir
