#include "ir/builder.hpp"

#include "ir/fold.hpp"

namespace gcnspv::ir {

void Builder::setBlock(BlockId block) {
  forgetBlocksAfter(0);
  block_ = block;
}

bool Builder::isVisible(BlockId block) const {
  return block == block_ || block == BlockId::Entry ||
         (block_ != BlockId::Entry && isVisible_.getOr(block) != 0);
}

Id Builder::append(Op op, Id type, const OperandList& operands) {
  const Id id = module.create(op, type, operands, block_, origin);
  if (block_ != BlockId::None) {
    function[block_].body.push_back(id);
  }
  return id;
}

[[gnu::flatten]] Id Builder::numbered(Op op, Id type, const OperandList& operands) {
  Id& known = numbering_.slotFor(module, op, type, operands);
  if (known == Id::None || !isVisible(module[known].block)) {
    known = append(op, type, operands);
  }
  return known;
}

Id Builder::simplest(Op op, Id type, const OperandList& operands) {
  const Id folded = fold(*this, op, type, operands);
  return folded != Id::None ? folded : numbered(op, type, operands);
}

Value Builder::phi(BlockId block, Id type) {
  return value(
      function[block].phis.emplace_back(module.create(Op::Phi, type, Operands{}, block, origin)));
}

Value Builder::vector(std::span<const Value> components) {
  if (components.size() == 1) {
    return components[0];
  }
  OperandList operands;
  for (const Value component : components) {
    operands.add(component);
  }
  const Id type = module.vectorType(components[0].type(), static_cast<u32>(components.size()));
  return emit(Op::CompositeConstruct, type, operands);
}

void Builder::terminate(Op op, const OperandList& operands) {
  function[block_].terminator = module.create(op, Id::None, operands, block_, origin);
}

void Builder::branch(BlockId target) {
  terminate(Op::Branch);
  function.addEdge(block_, target);
}

void Builder::branch(Value condition, BlockId onTrue, BlockId onFalse) {
  if (onTrue == onFalse) {
    branch(onTrue);
    return;
  }
  terminate(Op::BranchConditional, {condition});
  function.addEdge(block_, onTrue);
  function.addEdge(block_, onFalse);
}

void Builder::descendInto(BlockId block) {
  visible_.push_back(block_);
  isVisible_.grownTo(block_) = 1;
  block_ = block;
}

void Builder::forgetBlocksAfter(std::size_t count) {
  for (; visible_.size() > count; visible_.pop_back()) {
    isVisible_[visible_.back()] = 0;
  }
}

Builder::IfRegion Builder::beginIfRegion(Value condition) {
  const BlockId taken = function.addBlock();
  const BlockId merge = function.addBlock();
  branch(condition, taken, merge);
  descendInto(taken);
  return {merge, visible_.size()};
}

Value Builder::endIfRegion(const IfRegion& region, Value taken, Value skipped) {
  branch(region.merge);
  forgetBlocksAfter(region.visibleCount);
  block_ = region.merge;
  if (!taken.exists()) {
    return taken;
  }
  const Value result = phi(block_, taken.type());
  module.setOperands(result.id, OperandList{skipped, taken});
  return result;
}

Value Builder::beginRepeat(Value initial) {
  const BlockId header = function.addBlock();
  branch(header);
  descendInto(header);
  return phi(header, initial.type());
}

Value Builder::endRepeat(Value initial, Value state, const Iteration& last) {
  const BlockId after = function.addBlock();
  branch(last.done, after, module[state.id].block);
  module.setOperands(state.id, OperandList{initial, last.state});
  descendInto(after);
  return last.state;
}

} // namespace gcnspv::ir
