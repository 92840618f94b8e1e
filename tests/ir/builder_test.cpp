#include "ir/builder.hpp"
#include "ir/mask_logic.hpp"
#include "ir/text.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gcnspv::ir {
namespace {

class Building : public testing::Test {
protected:
  Building() { function.addBlock(); }

  Value unknown(Id type) { return builder.emit(Op::Load, type, {}); }

  Module module;
  Function function;
  Builder builder{module, function};
};

TEST_F(Building, ConstantsFoldAtTheirOwnWidth) {
  EXPECT_EQ((builder.word(0xffffffff) + 2).constant(), 1U);
  EXPECT_EQ(builder.word(0x80000000).signedShiftRight(4).constant(), 0xf8000000U);
  EXPECT_EQ((widen(builder.word(0xffffffff)) + 2).high().constant(), 1U);
  EXPECT_EQ(builder.word(0xf0).signedBits(4, 4).constant(), 0xffffffffU);
  EXPECT_EQ(builder.word(-1).signedLess(0).id, constantTrue);
  const auto clamped = [&](u32 x) {
    return builder.word(x).apply(Op::GlslSClamp, builder.word(-8), builder.word(7)).constant();
  };
  EXPECT_EQ(clamped(3), 3U);
  EXPECT_EQ(clamped(9), 7U);
  EXPECT_EQ(clamped(-9), 0xfffffff8U);
  EXPECT_EQ((-builder.real(0)).constant(), 0x80000000U);
  EXPECT_TRUE(function[BlockId::Entry].body.empty());
}

TEST_F(Building, ThreeExclusiveOrsSwapTwoWords) {
  const Value a = unknown(type::U32);
  for (const Value b : {unknown(type::U32), builder.word(5)}) {
    const Value both = a ^ b;
    const Value second = b ^ both;
    EXPECT_TRUE(second.is(a));
    EXPECT_TRUE((both ^ second).is(b));
  }
}

TEST_F(Building, FloatArithmeticIsNeverFolded) {
  const Value x = unknown(type::F32);
  EXPECT_EQ((x + 0).op(), Op::FAdd);
  EXPECT_EQ((x * 1).op(), Op::FMul);
  EXPECT_EQ((x == x).op(), Op::FOrdEqual);
}

TEST_F(Building, AValueIsReusedOnlyWhereItIsAvailable) {
  const Value x = unknown(type::U32);
  const Value before = x * 3;
  Value inside;
  builder.when(unknown(type::Bool), [&] {
    EXPECT_TRUE((x * 3).is(before));
    inside = x * 5;
  });
  EXPECT_FALSE((x * 5).is(inside));
}

TEST_F(Building, ExecIsRecognisedAfterAnIfAndAnElse) {
  const Value exec = unknown(type::U64);
  const Value thenArm = unknown(type::U64) & exec;
  const Value waiting = thenArm ^ exec;
  const Value elseArm = (waiting | thenArm) ^ thenArm;
  EXPECT_TRUE(elseArm.is(waiting));
  EXPECT_TRUE((elseArm | thenArm).is(exec));
}

TEST_F(Building, AWaveHasSomeLaneButNotEach) {
  const Value launched = builder.emit(Op::LaunchMask, type::U64, {});
  EXPECT_EQ(launched.test(Op::AnyBit).id, constantTrue);
  EXPECT_EQ(launched.test(Op::LaneBit).op(), Op::LaneBit);
}

TEST_F(Building, AValueEqualsOnlyOneOfTwoConstants) {
  const auto canBothHold = [&](Value x, Op first, u32 a, Op second, u32 b) {
    const auto lanes = [&](Op op, u32 bits) {
      const Value constant = builder.constant(x.type(), bits);
      const Literal outcomes(op == Op::FUnordEqual ? IsEqual | IsUnordered : IsEqual);
      const Value test = op == Op::IEqual ? x == constant
                                          : builder.emit(Op::GuestCompare, type::Bool,
                                                         {x, constant, outcomes, builder.word(0)});
      return test.to(Op::Ballot, type::U64);
    };
    const Value some = lanes(first, a) & unknown(type::U64);
    return !(some & ~lanes(second, b)).is(some);
  };
  constexpr u32 one = 0x3f800000;
  EXPECT_FALSE(canBothHold(unknown(type::U32), Op::IEqual, 1, Op::IEqual, 2));
  EXPECT_TRUE(canBothHold(unknown(type::U32), Op::IEqual, 1, Op::IEqual, 1));
  const Value x = unknown(type::F32);
  EXPECT_FALSE(canBothHold(x, Op::FOrdEqual, one, Op::FUnordEqual, 0));
  EXPECT_TRUE(canBothHold(x, Op::FOrdEqual, one, Op::FUnordEqual, one));
  EXPECT_TRUE(canBothHold(x, Op::FOrdEqual, one, Op::FUnordEqual, 0x7fc00000));
  EXPECT_TRUE(canBothHold(x, Op::FUnordEqual, one, Op::FUnordEqual, 0));
  EXPECT_TRUE(canBothHold(x, Op::FOrdEqual, 0x80000000, Op::FOrdEqual, 0));
  EXPECT_TRUE(canBothHold(x, Op::FOrdEqual, 1, Op::FOrdEqual, 2));
}

/// Each value is built beside the number that it must equal. Folding may only return a value that
/// was there before if the two numbers are the same, and likewise for subsets.
TEST_F(Building, RandomMaskLogicKeepsItsMeaning) {
  std::mt19937_64 random(1);
  u32 reused = 0;
  u32 subsets = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<std::pair<Value, u64>> masks;
    masks.reserve(48);
    for (int i = 0; i < 8; ++i) {
      masks.emplace_back(unknown(type::U64), random());
    }
    for (int step = 0; step < 40; ++step) {
      const auto [a, x] = masks[masks.size() - 1 - random() % 8];
      const auto [b, y] = masks[random() % masks.size()];
      const std::array<std::pair<Value, u64>, 4> choices{
          {{a & b, x & y}, {a | b, x | y}, {a ^ b, x ^ y}, {a & ~b, x & ~y}}};
      const auto [made, bits] = choices[random() % choices.size()];
      ASSERT_EQ(made.constant().value_or(bits), bits);
      for (const auto& [earlier, earlierBits] : masks) {
        reused += made.is(earlier) ? 1 : 0;
        ASSERT_TRUE(!made.is(earlier) || bits == earlierBits);
      }
      if (isSubset(module, made.id, b.id)) {
        ++subsets;
        ASSERT_EQ(bits & ~y, 0U);
      }
      masks.emplace_back(made, bits);
    }
  }
  EXPECT_GT(reused, 500U);
  EXPECT_GT(subsets, 500U);
}

TEST(MaskLogic, SubsetsAreFollowedRoundLoops) {
  const auto narrowStaysInWide = [](std::string_view nextNarrow) {
    const Module module = orThrow(parse(fmt::format(R"(
      entry:
        %all = LaunchMask:u64
        Branch -> loop
      loop:
        %narrow = Phi:u64 entry %all loop %nextNarrow
        %wide = Phi:u64 entry %all loop %nextWide
        %stay = Ballot:u64 true
        %nextWide = BitwiseAnd:u64 %wide %stay
        %nextNarrow = {}
        Branch -> loop)",
                                                    nextNarrow)));
    const Vec<Id>& phis = module.functions[0].blocks[1].phis;
    return isSubset(module, phis[0], phis[1]);
  };
  EXPECT_TRUE(narrowStaysInWide("BitwiseAnd:u64 %narrow %stay"));
  EXPECT_FALSE(narrowStaysInWide("BitwiseAnd:u64 %narrow %all"));
  EXPECT_FALSE(narrowStaysInWide("BitwiseOr:u64 %narrow %stay"));
}

} // namespace
} // namespace gcnspv::ir
