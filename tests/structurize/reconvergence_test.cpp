// On the device: who takes part in a ballot.
#include "spv/reader.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "spv/writer.hpp"
#include "tests/structurize/oracle/graphs.hpp"
#include "tests/support/device.hpp"
#include "transform/structurize/structurize.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gcnspv::test {
namespace {

using Words = std::vector<u32>;

constexpr u32 lanes = 32;
constexpr u32 slots = 24;

/// MARK(n) folds the ballot of the invocations that are there into word n of each of them.
/// R(n) is a hash of the invocation, n and how often it has asked. Both keep their state in memory,
/// as lavapipe 22.3 loses values that leave a divergent loop.
Words compile(std::string_view body, std::string_view functions = "") {
  return compileGlsl(gcn::Stage::Compute, fmt::format(R"(
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = {0}) in;
layout(binding = 0) volatile buffer Out {{ uint o[]; }};
#define WORD(n) o[(n) * {0} + gl_LocalInvocationIndex]
#define MARK(n) WORD(n) = WORD(n) * 31u + subgroupBallot(true).x
#define R(n) ((((gl_LocalInvocationIndex + 1u) * 0x9e3779b1u + ++WORD(0) * 0x85ebca6bu) * 0xc2b2ae35u >> 20) % (n))
{1}
void main() {{ {2} }})",
                                                      lanes, functions, body));
}

Words run(std::span<const u32> spirv) {
  return runSpirv(spirv, Words(lanes * slots));
}

Words runStructured(ir::Module module) {
  structurizeModule(module);
  const Vec<u32> words = spv::write(module);
  orThrow(spv::validate(words));
  return run(words);
}

/// Takes every `nth` merge instruction away.
ir::Module stripped(std::span<const u32> spirv, u32 nth) {
  ir::Module module = orThrow(spv::read(spirv));
  u32 count = 0;
  for (ir::Function& function : module.functions) {
    for (ir::Block& block : function.blocks) {
      if (block.merge != ir::BlockId::None && ++count % nth == 0) {
        block.merge = block.continueTarget = ir::BlockId::None;
      }
    }
  }
  return module;
}

void expectSameWithoutMerges(std::string_view body, std::string_view functions = "") {
  const Words spirv = compile(body, functions);
  const Words expected = run(spirv);
  EXPECT_EQ(runStructured(stripped(spirv, 1)), expected);
  EXPECT_EQ(runStructured(stripped(spirv, 2)), expected);
}

TEST(Reconvergence, AfterBranches) {
  expectSameWithoutMerges(R"(
    if (R(2) == 0) { MARK(1); if (R(2) == 0 || R(3) == 0) MARK(2); else MARK(3); MARK(4); }
    MARK(5);
    switch (R(5)) { case 0: MARK(6); break; case 1: if (R(2) == 0) break; MARK(7); break; }
    MARK(8);
    if (R(3) == 0) { if (R(2) == 0) return; MARK(9); }
    MARK(10);)");
}

TEST(Reconvergence, InAndAfterLoops) {
  expectSameWithoutMerges(R"(
    while (R(4) != 0) { MARK(1); if (R(3) == 0) continue; MARK(2); if (R(5) == 0) break; MARK(3); }
    MARK(4);
    for (; R(3) != 0; MARK(5)) {
      if (R(2) == 0) { if (R(2) == 0) continue; MARK(6); }
      do { MARK(7); } while (R(2) == 0);
      MARK(8);
    }
    MARK(9);
    for (;;) { if (R(9) == 0) return; if (R(3) == 0) break; }
    MARK(10);)");
}

TEST(Reconvergence, AcrossFunctions) {
  expectSameWithoutMerges("while (f()) MARK(3); MARK(4);", R"(
    bool f() { while (R(2) == 0) { if (R(4) == 0) return false; MARK(1); } MARK(2); return R(3) != 0; })");
}

TEST(Reconvergence, ADeclaredMergeKeepsABallotInsideItsLoop) {
  const Words spirv = compile("for (;;) { if (R(3) == 0) { MARK(1); break; } } MARK(2);");
  const Words expected = run(spirv);
  EXPECT_EQ(runStructured(orThrow(spv::read(spirv))), expected);
  EXPECT_NE(runStructured(stripped(spirv, 1)), expected) << "then it is the post-dominator";
}

/// Block i stores its first ballot in row i + 1. Then it takes its first edge, unless a hash says
/// otherwise and there is fuel left.
ir::Module gotoProgram(const Shape& shape) {
  std::string text = fmt::format(R"(
OpCapability Shader
OpCapability GroupNonUniformBallot
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize {} 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpMemberDecorate %buffer 0 Offset 0
OpMemberDecorate %buffer 0 Volatile
OpDecorate %buffer Block
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%u = OpTypeInt 32 0
%u4 = OpTypeVector %u 4
%words = OpTypeRuntimeArray %u
%buffer = OpTypeStruct %words
%bufferPointer = OpTypePointer StorageBuffer %buffer
%wordPointer = OpTypePointer StorageBuffer %u
%inputPointer = OpTypePointer Input %u
%out = OpVariable %bufferPointer StorageBuffer
%index = OpVariable %inputPointer Input
%true = OpConstantTrue %bool
%zero = OpConstant %u 0
%subgroup = OpConstant %u 3
%step = OpConstant %u 0x10001
%fuel = OpConstant %u 0x400000
%odd = OpConstant %u 0x9e3779b1
%half = OpConstant %u 0x80000000
)",
                                 lanes);
  for (u32 i = 0; i < shape.size(); ++i) {
    text += fmt::format("%row{} = OpConstant %u {}\n", i, (i + 1) * lanes);
  }
  text += R"(%main = OpFunction %void None %fn
%entry = OpLabel
%lane = OpLoad %u %index
%counter = OpAccessChain %wordPointer %out %zero %lane
OpBranch %b0
)";
  for (u32 i = 0; i < shape.size(); ++i) {
    text += fmt::format(R"(%b{0} = OpLabel
%ballot{0} = OpGroupNonUniformBallot %u4 %subgroup %true
%low{0} = OpCompositeExtract %u %ballot{0} 0
%at{0} = OpIAdd %u %row{0} %lane
%word{0} = OpAccessChain %wordPointer %out %zero %at{0}
%known{0} = OpLoad %u %word{0}
%isFirst{0} = OpIEqual %bool %known{0} %zero
%first{0} = OpSelect %u %isFirst{0} %low{0} %known{0}
OpStore %word{0} %first{0}
%old{0} = OpLoad %u %counter
%new{0} = OpIAdd %u %old{0} %step
OpStore %counter %new{0}
%seed{0} = OpIMul %u %new{0} %at{0}
%hash{0} = OpIMul %u %seed{0} %odd
%wants{0} = OpULessThan %bool %hash{0} %half
%may{0} = OpULessThan %bool %new{0} %fuel
%leaves{0} = OpLogicalAnd %bool %wants{0} %may{0}
)",
                        i);
    text += shape[i].empty() ? "OpReturn\n"
                             : fmt::format("OpBranchConditional %leaves{} %b{} %b{}\n", i,
                                           shape[i][1], shape[i][0]);
  }
  ir::Module module = orThrow(spv::read(orThrow(spv::assemble(text + "OpFunctionEnd"))));
  module.spirvVersion = 0x00010300;
  return module;
}

/// The first edge of each block goes forward, so the program ends when its fuel does.
Shape endingShape(u32 blocks, u32 seed) {
  std::mt19937 random(seed);
  const auto below = [&](u32 bound) { return static_cast<u32>(random() % bound); };
  Shape shape(blocks);
  for (u32 i = 0; i + 1 < blocks; ++i) {
    const u32 other = below(6) == 0 ? i - std::min(i, below(3)) : i + 1 + below(4);
    shape[i] = {std::min(i + 1 + below(2), blocks - 1), std::min(other, blocks - 1)};
  }
  return shape;
}

u32 subgroupSize() {
  return std::min(sharedExecutor().translationOptions().device.subgroupSize, lanes);
}

TEST(Reconvergence, AllMeetAtAPostDominatorInsideALoop) {
  // Each with the blocks that every invocation must pass.
  const std::pair<const char*, Words> graphs[] = {
      {"1,2 2,2 3,1 -", {2}},                          // One entry leads to the other,
      {"2,1 2,2 3,1 -", {2}},                          // whichever is found first,
      {"1,2 2,1 3,1 -", {2}},                          // and is a loop itself,
      {"2,1 2,1 3,1 -", {2}},                          //
      {"1,3 2,2 3,1 4,2 -", {3}},                      // or the way back leads between the two.
      {"3,1 2,2 3,1 4,2 -", {3}},                      //
      {"1,2 3,2 3,1 4,1 -", {3}},                      // Both entries lead to a third block.
      {"1,1 2,1 3,1 -", {2}},                          // Two loops share a header,
      {"1,1 2,1 3,1 4,1 -", {2, 3}},                   // or three.
      {"1,1 2,1 3,1 4,5 5,5 6,4 7,4 -", {2, 3, 5, 6}}, // One kind follows the other.
  };
  const auto everyone = static_cast<u32>((u64{1} << subgroupSize()) - 1);
  for (const auto& [shape, postDominators] : graphs) {
    const Words words = runStructured(gotoProgram(shapeOf(shape)));
    for (const u32 block : postDominators) {
      const auto row = words.begin() + std::ptrdiff_t{block + 1} * lanes;
      EXPECT_EQ(Words(row, row + lanes), Words(lanes, everyone)) << shape << ": " << block;
    }
  }
}

bool isOnCycle(const Shape& shape, u32 block) {
  std::vector<bool> seen(shape.size());
  for (Words pending = shape[block]; !pending.empty();) {
    const u32 next = pending.back();
    pending.pop_back();
    if (!seen[next]) {
      seen[next] = true;
      pending.insert(pending.end(), shape[next].begin(), shape[next].end());
    }
  }
  return seen[block];
}

TEST(Reconvergence, AllWhoReachABlockOutsideLoopsAreThereTogether) {
  const u32 subgroup = subgroupSize();
  for (u32 seed = 1; seed <= 8; ++seed) {
    const Shape shape = endingShape(slots - 1, seed);
    const Words words = runStructured(gotoProgram(shape));
    ASSERT_EQ(words.back(), static_cast<u32>((u64{1} << subgroup) - 1));
    for (u32 block = 0; block < shape.size(); ++block) {
      const u32* const ballots = &words[(block + 1) * lanes];
      for (u32 lane = 0; lane < lanes && !isOnCycle(shape, block); ++lane) {
        u32 visitors = 0;
        for (u32 i = 0; i < subgroup; ++i) {
          visitors |= ballots[lane / subgroup * subgroup + i] != 0 ? 1U << i : 0;
        }
        ASSERT_TRUE(ballots[lane] == 0 || ballots[lane] == visitors)
            << describe(shape) << ": " << block;
      }
    }
  }
}

} // namespace
} // namespace gcnspv::test
