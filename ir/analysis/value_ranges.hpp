#pragma once

#include "ir/analysis/dominators.hpp"
#include "ir/analysis/strided_interval.hpp"

#include <optional>

namespace gcnspv::ir {

/// Finds the few values that a word can have in a block, from the branches that lead there and by
/// following loops round. It costs far more than AffineAnalysis, and sees loop counters.
class ValueRanges {
public:
  ValueRanges(const Module& module, const Function& function)
      : module_(module), function_(function), dominators_(function) {}

  /// Empty if it may have more than `most` values.
  std::optional<StridedInterval> valuesIn(BlockId block, Id word, u32 most);

  static u64 countOf(const StridedInterval& values) {
    return values.isSingle() ? 1 : static_cast<u64>((values.last - values.first) / values.step) + 1;
  }

private:
  /// Closed; empty where control cannot come.
  using Range = std::optional<StridedInterval>;

  Range rangeIn(BlockId block, Id word, u32 depth);
  Range rangeOfResult(BlockId block, Id word, u32 depth);
  Range rangeOfPhi(Id phi, u32 depth);
  Range alongEdge(Range range, Id word, BlockId from, BlockId to, u32 depth);
  /// What is left where `condition`, in that block, is as `holds` says.
  Range narrowed(Range range, Id word, BlockId block, Id condition, bool holds, u32 depth);

  const Module& module_;
  const Function& function_;
  Dominators dominators_;
  Vec<std::pair<Id, Range>> openPhis_; ///< With what they are known to take so far.
  u32 most_ = 0;
  u32 stepsLeft_ = 0;
};

} // namespace gcnspv::ir
