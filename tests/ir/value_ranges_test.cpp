#include "ir/analysis/value_ranges.hpp"
#include "ir/builder.hpp"
#include "ir/evaluate.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace gcnspv::ir {
namespace {

constexpr std::array loopComparisons = {
    Op::IEqual,       Op::INotEqual,         Op::SLessThan, Op::SLessThanEqual,
    Op::SGreaterThan, Op::SGreaterThanEqual, Op::ULessThan, Op::ULessThanEqual,
    Op::UGreaterThan, Op::UGreaterThanEqual};

/// for (i = start; compare(i, bound) == goesOn; i += step), against running that loop.
TEST(ValueRanges, HoldEveryValueOfALoopCounter) {
  std::mt19937 random(5);
  u32 bounded = 0;
  for (u32 round = 0; round < 3000; ++round) {
    const auto small = [&](u32 reach) {
      return static_cast<u32>(random() % (2 * reach + 1)) - reach;
    };
    const u32 start = small(12);
    const u32 bound = small(12);
    const u32 step = small(3);
    const Op compare = loopComparisons[random() % loopComparisons.size()];
    const bool isSwapped = random() % 2 == 0;
    const bool goesOn = random() % 2 == 0;

    Module module;
    Function& function = module.functions.emplace_back();
    Builder builder(module, function);
    const BlockId header = function.addBlock();
    const BlockId body = function.addBlock();
    const BlockId exit = function.addBlock();
    builder.branch(header);
    builder.setBlock(header);
    const Value counter = builder.phi(header, type::U32);
    const Value limit = builder.word(bound);
    builder.branch(builder.emitFirst(compare, type::Bool,
                                     {isSwapped ? limit : counter, isSwapped ? counter : limit}),
                   goesOn ? body : exit, goesOn ? exit : body);
    builder.setBlock(body);
    module.setOperands(counter.id, OperandList{builder.word(start), counter + step});
    builder.branch(header);
    builder.setBlock(exit);
    builder.terminate(Op::Return);
    function.layout = {BlockId::Entry, header, body, exit};

    std::set<i32> taken;
    for (u32 i = start; taken.size() <= 32; i += step) {
      const u64 holds = *evaluate(compare, 32, {isSwapped ? bound : i, isSwapped ? i : bound, 0});
      if ((holds != 0) != goesOn || !taken.insert(static_cast<i32>(i)).second) {
        break;
      }
    }
    if (const auto found = ValueRanges(module, function).valuesIn(body, counter.id, 32)) {
      ++bounded;
      EXPECT_TRUE(std::ranges::all_of(taken, [&](i32 i) { return found->contains(i); })) << round;
    }
  }
  EXPECT_GT(bounded, 500);
}

} // namespace
} // namespace gcnspv::ir
