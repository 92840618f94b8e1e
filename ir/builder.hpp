#pragma once

#include "ir/module.hpp"
#include "ir/value.hpp"

#include <bit>
#include <utility>

namespace gcnspv::ir {

/// Appends instructions to a function, folding them and reusing equal ones as it goes.
class Builder {
public:
  /// `expected` is a guess at how many values it will make.
  Builder(Module& module, Function& function, u32 expected = 0)
      : module(module), function(function), numbering_(expected) {}

  Module& module;
  Function& function;
  /// Given to each new instruction.
  u32 origin = 0;

  /// Goes on at the end of `block`. With BlockId::None, instructions are made but listed nowhere.
  void setBlock(BlockId block);
  BlockId block() const { return block_; }
  /// Call it after a pass has removed instructions, which would otherwise be reused.
  void forgetValues() { numbering_ = Numbering(); }

  Value emit(Op op, Id type, const OperandList& operands) {
    return value(has(op, trait::Pure) ? simplest(op, type, operands) : append(op, type, operands));
  }
  /// For what is not likely to have an equal or to fold: it is neither folded nor remembered.
  /// Doing both for all would add about 10% to the translation of engines' shaders.
  Value emitFirst(Op op, Id type, const OperandList& operands) {
    return value(append(op, type, operands));
  }
  /// For a read of something that never changes: an earlier equal read is reused.
  Value emitInvariant(Op op, Id type, const OperandList& operands) {
    return value(numbered(op, type, operands));
  }
  /// A phi of `block`. Its operands are set later, with Module::setOperands.
  Value phi(BlockId block, Id type);

  Value value(Id id) { return {this, id}; }
  Value constant(Id type, u64 bits) { return value(module.constant(type, bits)); }
  Value boolean(bool truth) { return value(truth ? constantTrue : constantFalse); }
  Value word(u32 bits) { return constant(type::U32, bits); }
  Value real(float number) { return constant(type::F32, std::bit_cast<u32>(number)); }
  /// A vector of `components`, or the only one.
  Value vector(std::span<const Value> components);
  Value vector(std::initializer_list<Value> components) {
    return vector(std::span(components.begin(), components.size()));
  }

  void terminate(Op op, const OperandList& operands = {});
  void branch(BlockId target);
  void branch(Value condition, BlockId onTrue, BlockId onFalse);

  /// Runs `action` only where `condition` holds.
  template <typename Action>
  void when(Value condition, Action action) {
    when(condition, Value(), [&] {
      action();
      return Value();
    });
  }

  /// What `compute` returns where `condition` holds, and elsewhere `otherwise`, without running it.
  template <typename Compute>
  Value when(Value condition, Value otherwise, Compute compute) {
    if (const auto known = condition.constant()) {
      return *known != 0 ? compute() : otherwise;
    }
    const IfRegion region = beginIfRegion(condition);
    return endIfRegion(region, compute(), otherwise);
  }

  struct Iteration {
    Value state;
    Value done;
  };

  /// Feeds `body` its own state until it is done, at least once, and returns the last state.
  template <typename Body>
  Value repeat(Value initial, Body body) {
    const Value state = beginRepeat(initial);
    return endRepeat(initial, state, body(state));
  }

  /// Runs `action` at the end of the entry block, where what it makes can be used from anywhere.
  template <typename Action>
  Value inEntryBlock(Action action) {
    const BlockId resume = std::exchange(block_, BlockId::Entry);
    const Value result = action();
    block_ = resume;
    return result;
  }

private:
  struct IfRegion {
    BlockId merge;
    std::size_t visibleCount;
  };

  Id append(Op op, Id type, const OperandList& operands);
  Id simplest(Op op, Id type, const OperandList& operands);
  Id numbered(Op op, Id type, const OperandList& operands);
  bool isVisible(BlockId block) const;
  void descendInto(BlockId block);
  void forgetBlocksAfter(std::size_t count);
  IfRegion beginIfRegion(Value condition);
  Value endIfRegion(const IfRegion& region, Value taken, Value skipped);
  Value beginRepeat(Value initial);
  Value endRepeat(Value initial, Value state, const Iteration& last);

  BlockId block_ = BlockId::Entry;
  Numbering numbering_;
  // Blocks known to dominate the current one, whose values may be reused.
  Vec<BlockId> visible_;
  Table<BlockId, u8> isVisible_;
};

inline Id Value::type() const {
  return builder->module[id].type;
}

inline Op Value::op() const {
  return builder->module[id].op;
}

inline Value Value::operand(u32 index) const {
  return {builder, builder->module.operand(id, index)};
}

inline Value Value::as(Id resultType) const {
  return resultType == type() ? *this : to(Op::Bitcast, resultType);
}

inline std::optional<u64> Value::constant() const {
  return builder->module.constantBits(id);
}

} // namespace gcnspv::ir
