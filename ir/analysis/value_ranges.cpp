#include "ir/analysis/value_ranges.hpp"

#include <algorithm>
#include <limits>

namespace gcnspv::ir {
namespace {

using Range = std::optional<StridedInterval>;

constexpr i64 leastWord = std::numeric_limits<i32>::min();
constexpr i64 greatestWord = std::numeric_limits<i32>::max();
constexpr StridedInterval anyWord{leastWord, greatestWord, 1, false};

StridedInterval closed(const StridedInterval& values) {
  return values.isOpen ? anyWord : values;
}

Range joined(const Range& a, const Range& b) {
  return a && b ? closed(a->join(*b)) : a ? a : b;
}

Range cut(const StridedInterval& values, i64 least, i64 most) {
  const i64 step = std::max<i64>(values.step, 1);
  const i64 first =
      values.first + (std::max<i64>(least - values.first, 0) + step - 1) / step * step;
  const i64 last = values.last - (std::max<i64>(values.last - most, 0) + step - 1) / step * step;
  return first <= last ? Range({first, last, first == last ? 0 : step, false}) : std::nullopt;
}

/// A comparison as the outcomes that pass it.
struct Relation {
  bool less = false;
  bool equal = false;
  bool greater = false;
  bool isUnsigned = false;
};

std::optional<Relation> relationOf(Op op) {
  switch (op) {
    // clang-format off
  case Op::IEqual:            return Relation{false, true, false};
  case Op::INotEqual:         return Relation{true, false, true};
  case Op::SLessThan:         return Relation{true, false, false};
  case Op::SLessThanEqual:    return Relation{true, true, false};
  case Op::SGreaterThan:      return Relation{false, false, true};
  case Op::SGreaterThanEqual: return Relation{false, true, true};
  case Op::ULessThan:         return Relation{true, false, false, true};
  case Op::ULessThanEqual:    return Relation{true, true, false, true};
  case Op::UGreaterThan:      return Relation{false, false, true, true};
  case Op::UGreaterThanEqual: return Relation{false, true, true, true};
    // clang-format on
  default:
    return std::nullopt;
  }
}

/// Those of `values` that can stand in the relation to one of `other`.
Range related(const StridedInterval& values, Relation relation, const StridedInterval& other) {
  const i64 strict = relation.equal ? 0 : 1;
  if (relation.less && relation.greater) {
    const auto skips = [&](i64 end) { return i64{other.isSingle() && other.first == end}; };
    return cut(values, values.first + skips(values.first), values.last - skips(values.last));
  }
  if (relation.isUnsigned && (other.first < 0 || (relation.greater && values.first < 0))) {
    return values;
  }
  const i64 floor = relation.isUnsigned ? 0 : leastWord;
  return cut(values, relation.less ? floor : other.first + strict,
             relation.greater ? greatestWord : other.last - strict);
}

/// Its result is its first operand, of this invocation or of another.
bool passesValueOn(Op op) {
  return op == Op::CopyObject || op == Op::OfOtherLane;
}

/// Its result is its second operand there.
bool readsAnotherInvocation(Op op) {
  return op == Op::GroupNonUniformShuffle || op == Op::GroupNonUniformShuffleXor ||
         op == Op::GroupNonUniformQuadSwap || op == Op::GroupNonUniformQuadBroadcast;
}

} // namespace

std::optional<StridedInterval> ValueRanges::valuesIn(BlockId block, Id word, u32 most) {
  constexpr u32 deepest = 16;
  most_ = most;
  stepsLeft_ = 1 << 14;
  const Range range = rangeIn(block, word, deepest);
  return range && countOf(*range) <= most ? range : std::nullopt;
}

ValueRanges::Range ValueRanges::rangeIn(BlockId block, Id word, u32 depth) {
  if (const auto bits = module_.constantBits(word)) {
    return StridedInterval::of(static_cast<i32>(*bits));
  }
  if (depth == 0 || stepsLeft_ == 0 || module_[word].type != type::U32) {
    return anyWord;
  }
  --stepsLeft_;
  Range range = rangeOfResult(block, word, depth - 1);
  for (; range && block != module_[word].block && block != BlockId::None && stepsLeft_ != 0;
       block = dominators_.immediate(block), --stepsLeft_) {
    if (const Vec<BlockId>& before = function_[block].predecessors; before.size() == 1) {
      range = alongEdge(range, word, before[0], block, depth - 1);
    }
    if (stepsLeft_ == 0) {
      break;
    }
  }
  return range;
}

ValueRanges::Range ValueRanges::rangeOfResult(BlockId block, Id word, u32 depth) {
  const Op op = module_[word].op;
  const auto of = [&](u32 i) -> Range {
    return i < module_[word].operandCount ? rangeIn(block, module_.operand(word, i), depth)
                                          : anyWord;
  };
  if (op == Op::Phi) {
    return rangeOfPhi(word, depth);
  }
  if (op == Op::Select) {
    const auto side = [&](u32 i) {
      return narrowed(of(i), module_.operand(word, i), block, module_.operand(word, 0), i == 1,
                      depth);
    };
    const Range first = side(1);
    return joined(first, side(2));
  }
  if (readsAnotherInvocation(op)) {
    // The branches that brought this invocation here say nothing of the other.
    const Id source = module_.operand(word, 1);
    return rangeIn(module_[source].block, source, depth);
  }
  if (passesValueOn(op)) {
    return of(0);
  }
  if (!actsOnIntervals(op)) {
    return anyWord;
  }
  const Range a = of(0);
  const Range b = of(1);
  const Range c = of(2);
  if (!a || !b || !c) {
    return std::nullopt;
  }
  const auto opened = [&](const StridedInterval& values) {
    return values == anyWord && op != Op::GlslSMin && op != Op::GlslSMax ? StridedInterval{}
                                                                         : values;
  };
  return closed(intervalOfResult(op, opened(*a), opened(*b), opened(*c)));
}

ValueRanges::Range ValueRanges::rangeOfPhi(Id phi, u32 depth) {
  const auto open = std::ranges::find(openPhis_, phi, &std::pair<Id, Range>::first);
  if (open != openPhis_.end()) {
    return open->second;
  }
  const BlockId block = module_[phi].block;
  const Vec<BlockId>& before = function_[block].predecessors;
  openPhis_.emplace_back(phi, std::nullopt);
  Range range;
  do {
    openPhis_.back().second = range;
    for (u32 edge = 0; edge < before.size(); ++edge) {
      const Id source = module_.operand(phi, edge);
      range = joined(range, alongEdge(rangeIn(before[edge], source, depth), source, before[edge],
                                      block, depth));
    }
    // An end that still moves is given up. A counter is often one past its last use.
    if (const Range& last = openPhis_.back().second;
        last && range != last && countOf(*range) > most_ + 2) {
      range = {range->first < last->first ? leastWord : range->first,
               range->last > last->last ? greatestWord : range->last, 1, false};
    }
  } while (range != openPhis_.back().second && range != anyWord);
  openPhis_.pop_back();
  return range;
}

ValueRanges::Range ValueRanges::alongEdge(Range range, Id word, BlockId from, BlockId to,
                                          u32 depth) {
  const Block& source = function_[from];
  if (module_[source.terminator].op != Op::BranchConditional ||
      source.successors[0] == source.successors[1]) {
    return range;
  }
  return narrowed(range, word, from, module_.operand(source.terminator, 0),
                  source.successors[0] == to, depth);
}

ValueRanges::Range ValueRanges::narrowed(Range range, Id word, BlockId block, Id condition,
                                         bool holds, u32 depth) {
  if (!range || depth == 0) {
    return range;
  }
  const Op op = module_[condition].op;
  const auto operand = [&](u32 i) { return module_.operand(condition, i); };
  if (op == Op::LogicalNot || op == Op::CopyObject) {
    return narrowed(range, word, block, operand(0), holds == (op == Op::CopyObject), depth - 1);
  }
  if (op == (holds ? Op::LogicalAnd : Op::LogicalOr)) {
    range = narrowed(range, word, block, operand(0), holds, depth / 2);
    return narrowed(range, word, block, operand(1), holds, depth / 2);
  }
  std::optional<Relation> relation = relationOf(op);
  if (!relation || (operand(0) != word && operand(1) != word)) {
    return range;
  }
  if (!holds) {
    relation = {!relation->less, !relation->equal, !relation->greater, relation->isUnsigned};
  }
  if (operand(0) != word) {
    std::swap(relation->less, relation->greater);
  }
  const Range other = rangeIn(block, operand(operand(0) == word ? 1 : 0), depth - 1);
  return other ? related(*range, *relation, *other) : std::nullopt;
}

} // namespace gcnspv::ir
