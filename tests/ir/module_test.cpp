#include "ir/module.hpp"

#include <gtest/gtest.h>

namespace gcnspv::ir {
namespace {

TEST(Module, InstructionsStaySmall) {
  EXPECT_EQ(sizeof(Instruction), 24U);
}

TEST(Module, FixedTypesAreTheInternedOnes) {
  Module module;
  EXPECT_EQ(module.intern(Op::TypeFloat, Id::None, {Literal(64)}), type::F64);
  EXPECT_EQ(module.constant(type::Bool, 1), constantTrue);
}

TEST(Module, ConstantsKeepTheirIdsAsTheTableGrows) {
  Module module;
  Vec<Id> ids;
  for (u64 i = 0; i < 5000; ++i) {
    ids.push_back(module.constant(type::U64, i << 28));
  }
  for (u64 i = 0; i < 5000; ++i) {
    ASSERT_EQ(module.constant(type::U64, i << 28), ids[i]);
    ASSERT_EQ(module.constantBits(ids[i]), i << 28);
  }
}

} // namespace
} // namespace gcnspv::ir
