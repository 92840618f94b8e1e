#pragma once

#include "ir/analysis/dominators.hpp"
#include "ir/builder.hpp"

namespace gcnspv {

/// During wave lowering: what stands for each value of the wave in each copy of the invocation.
class LaneValues {
public:
  LaneValues(ir::Builder& builder, u32 copies)
      : builder_(builder), firstCopies_(builder.module.idCount()),
        startOfLater_(copies > 1 ? builder.module.idCount() : 0), laterCopies_(1) {}

  /// The block and the copy that are being lowered. An instruction's copies are lowered in turn,
  /// before the next instruction; a uniform one has only copy 0.
  ir::BlockId block = ir::BlockId::Entry;
  u32 copy = 0;

  /// In the current copy. A value that was never defined stands for itself.
  ir::Value of(ir::Id value) const {
    if (const u32 start = copy != 0 ? startOfLater_.getOr(value) : 0; start != 0) {
      return builder_.value(laterCopies_[start + copy - 1]);
    }
    const ir::Id first = firstCopies_.getOr(value);
    return builder_.value(first != ir::Id::None ? first : value);
  }
  /// The same as an operand in the current block.
  ir::Value use(ir::Id value) const { return withWhatIsKnown(of(value)); }
  ir::Value operand(ir::Id instruction, u32 index) const {
    return use(builder_.module.operand(instruction, index));
  }

  /// None unless it was defined. `value` must be older than the lowering.
  ir::Id firstCopyOf(ir::Id value) const { return firstCopies_[value]; }

  /// For the current copy. The later ones must all be defined, in order.
  void define(ir::Id value, ir::Value result) {
    if (copy == 0) {
      firstCopies_[value] = result.id;
      return;
    }
    if (copy == 1) {
      startOfLater_[value] = static_cast<u32>(laterCopies_.size());
    }
    laterCopies_.push_back(result.id);
  }

  /// In the blocks that `from` dominates, a lowered bool is known to hold.
  void learnThat(ir::Value truth, ir::BlockId from) {
    if (!dominators_) {
      dominators_.emplace(builder_.function);
    }
    if (!withWhatIsKnown(truth).constant()) {
      holdsIn_.grownTo(truth.id, ir::BlockId::None) = from;
    }
  }
  ir::Value withWhatIsKnown(ir::Value value) const {
    const ir::BlockId from = holdsIn_.getOr(value.id, ir::BlockId::None);
    return from != ir::BlockId::None && dominators_->dominates(from, block) ? builder_.boolean(true)
                                                                            : value;
  }

private:
  ir::Builder& builder_;
  Table<ir::Id, ir::Id> firstCopies_;
  Table<ir::Id, u32> startOfLater_; ///< In laterCopies_; 0 if all copies are the same.
  Vec<ir::Id> laterCopies_;
  Table<ir::Id, ir::BlockId> holdsIn_;
  std::optional<ir::Dominators> dominators_;
};

} // namespace gcnspv
