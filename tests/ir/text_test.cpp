#include "ir/text.hpp"
#include "ir/verifier.hpp"

#include <gtest/gtest.h>

namespace gcnspv::ir {
namespace {

constexpr std::string_view everyForm = R"(.version 0x10500
.rounds-every-operation
.debug
  Name %2 "ma\22in; \5c"
.globals
  %1 = Variable:(TypePointer [6] u32) [6]
%2 = Function:void [0] (TypeFunction void f32)
  %3 = FunctionParameter:f32
b0:
  %4 = Load:u32 %1 @0x1000
  %5 = FAdd:f32 %3 -0.1:f32
  %6 = FMul:f32 0x7fc00001:f32 (Undef:f32)
  %7 = IAdd:i32 -1:i32 0x12345
  %8 = LaneBit:bool 0xffffffffffffffff:u64
  Branch -> b1
b1: merge b2 continue b1
  %9 = Phi:f64 b0 1e+100:f64 b1 %9
  BranchConditional %8 -> b1 b2 @0x1004
b2:
  Switch %4 [7] -> b3 b3
b3:
  Return
)";

TEST(Text, PrintsWhatItParsed) {
  const Module module = orThrow(parse(everyForm));
  orThrow(verify(module));
  EXPECT_EQ(print(module), everyForm);
}

TEST(Text, PutsPhiOperandsInTheOrderOfThePredecessors) {
  const Module module =
      orThrow(parse("a:\r\n BranchConditional true -> b c\r\nb:\r\n Branch -> c\r\n"
                    "c: ; joins\r\n %x = Phi:u32 b 2 a 1\r\n Return"));
  const Function& function = module.functions.at(0);
  const Block& join = function[function.layout.at(2)];
  const Id fromEntry = module.operand(join.phis.at(0), join.predecessorIndex(BlockId::Entry));
  EXPECT_EQ(module.constantBits(fromEntry), 1U);
}

std::string complaint(std::string_view text) {
  const Result<void> result = parse(text).and_then(verify);
  return result ? "" : result.error().message;
}

TEST(Text, NamesTheLineOfAnError) {
  EXPECT_EQ(complaint("a:\n Frob 1"), "line 2: unknown operation `Frob`");
  EXPECT_EQ(complaint("a:\n Branch -> b"), "line 2: `b` is not defined");
  EXPECT_EQ(complaint("a:\n ReturnValue %x"), "line 2: `%x` is not defined");
  EXPECT_EQ(complaint("a:\n Return\na:"), "line 3: `a` is defined twice");
  EXPECT_EQ(complaint("a:\n %x = Phi:u32 a 1\n Return"),
            "line 2: a phi must name each predecessor once");
  EXPECT_EQ(complaint("a:\n ReturnValue 4294967296"),
            "line 2: `4294967296` is not a number that fits its place");
}

TEST(Text, SurvivesBeingCutAnywhere) {
  for (std::size_t size = 0; size < everyForm.size(); ++size) {
    const Result<Module> module = parse(everyForm.substr(0, size));
    EXPECT_TRUE(module || module.error().code == ErrorCode::BadInput) << size;
  }
}

TEST(Verifier, QuotesTheInstructionThatBreaksARule) {
  EXPECT_EQ(complaint("a:\n %x = IAdd:u32 1 2:f32\n Return"),
            "invalid IR: an operand is of the wrong type: %2 = IAdd:u32 1 2:f32");
  EXPECT_EQ(complaint("a:\n BranchConditional true -> b c\nb:\n %x = Not:u32 1\n Branch -> c\n"
                      "c:\n ReturnValue %x"),
            "invalid IR: an operand's definition does not dominate its use: ReturnValue %2");
  EXPECT_EQ(complaint("a:\n BranchConditional true -> b\nb:\n Return"),
            "invalid IR: a terminator does not fit the successors of its block: "
            "BranchConditional true -> b1");
  EXPECT_EQ(complaint("a:\n BranchConditional 1 -> b b\nb:\n Return"),
            "invalid IR: a condition must be a bool: BranchConditional 1 -> b1 b1");
  EXPECT_EQ(complaint("a:\n Branch -> a"), "invalid IR: the entry has a predecessor: Branch -> b0");
  EXPECT_EQ(complaint("a:\n Nop"), "invalid IR: a block has no terminator: Nop");
}

TEST(Verifier, FindsEdgesAndPhisThatDisagree) {
  Module module = orThrow(parse("a:\n Branch -> b\nb:\n %x = Phi:u32 a 1\n Return"));
  Block& block = module.functions[0][BlockId{1}];
  module.setOperands(block.phis[0], {});
  EXPECT_EQ(verify(module).error().message,
            "invalid IR: a phi needs one operand for each predecessor: %2 = Phi:u32");
  block.predecessors.clear();
  EXPECT_NE(verify(module).error().message.find("predecessors are not"), std::string::npos);
}

} // namespace
} // namespace gcnspv::ir
