// Whole SPIR-V modules: through the reader, the structurizer and the writer.
#include "spv/reader.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "spv/writer.hpp"
#include "tests/support/device.hpp"
#include "transform/structurize/structurize.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace gcnspv::test {
namespace {

using Words = std::vector<u32>;

Vec<u32> structurized(std::span<const u32> words) {
  ir::Module module = orThrow(spv::read(words));
  structurizeModule(module);
  return spv::write(module);
}

std::string validText(std::span<const u32> words) {
  orThrow(spv::validate(words));
  return orThrow(spv::disassemble(words));
}

std::size_t countOf(std::string_view part, std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

/// No merges. An image, a sampler and a pointer are made on the way to one exit of a loop; a
/// decorated side entry is small enough to clone; one block is unreachable and one loop endless.
constexpr std::string_view awkward = R"(
OpCapability Shader
OpCapability Int64
OpCapability ShaderNonUniform
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out %texture %sampler
OpExecutionMode %main OriginUpperLeft
%file = OpString "a.frag"
OpName %head "head"
OpName %lost "lost"
OpName %glsl "glsl"
OpDecorate %in Location 0
OpDecorate %out Location 0
OpDecorate %texture DescriptorSet 0
OpDecorate %texture Binding 0
OpDecorate %sampler DescriptorSet 0
OpDecorate %sampler Binding 1
OpDecorate %image NonUniform
OpDecorate %lost RelaxedPrecision
OpDecorate %sum NoContraction
OpDecorate %group RelaxedPrecision
%group = OpDecorationGroup
OpGroupDecorate %group %sum %lost
%void = OpTypeVoid
%bool = OpTypeBool
%f = OpTypeFloat 32
%u = OpTypeInt 32 0
%long = OpTypeInt 64 0
%f4 = OpTypeVector %f 4
%fn = OpTypeFunction %void
%unary = OpTypeFunction %f %f
%imageType = OpTypeImage %f 2D 0 0 0 1 Unknown
%samplerType = OpTypeSampler
%sampledType = OpTypeSampledImage %imageType
%imagePointer = OpTypePointer UniformConstant %imageType
%samplerPointer = OpTypePointer UniformConstant %samplerType
%inPointer = OpTypePointer Input %f
%outPointer = OpTypePointer Output %f4
%partPointer = OpTypePointer Output %f
%texture = OpVariable %imagePointer UniformConstant
%sampler = OpVariable %samplerPointer UniformConstant
%in = OpVariable %inPointer Input
%out = OpVariable %outPointer Output
%one = OpConstant %f 1
%knob = OpSpecConstant %u 1
%twice = OpSpecConstantOp %u IAdd %knob %knob
%main = OpFunction %void None %fn
%entry = OpLabel
%x = OpLoad %f %in Aligned 4
%c = OpFOrdLessThan %bool %x %one
OpBranch %head
%use = OpLabel
%both = OpSampledImage %sampledType %image %filter
%uv = OpCompositeConstruct %f4 %x %x %x %x
%texel = OpImageSampleImplicitLod %f4 %both %uv Bias %one
OpStore %out %texel
OpStore %part %x
OpReturn
%head = OpLabel
OpLine %file 1 1
OpBranchConditional %c %other %latch 1 9
%latch = OpLabel
%image = OpLoad %imageType %texture
%filter = OpLoad %samplerType %sampler
%which = OpConvertFToU %u %x
%part = OpAccessChain %partPointer %out %which
OpBranchConditional %c %head %use
%other = OpLabel
%y = OpFunctionCall %f %helper %x
%key = OpConvertFToU %long %y
OpSwitch %key %kill 0x100000001 %never 2 %spin 3 %spin
%kill = OpLabel
OpKill
%never = OpLabel
OpUnreachable
%spin = OpLabel
OpBranch %spin
%dead = OpLabel
%lost = OpFAdd %f %x %x
OpBranch %use
OpFunctionEnd
%helper = OpFunction %f None %unary
%p = OpFunctionParameter %f
%a = OpLabel
%d = OpFOrdLessThan %bool %p %one
OpBranchConditional %d %side %b
%b = OpLabel
OpBranchConditional %d %side %join
%side = OpLabel
%sum = OpFAdd %f %p %one
OpBranch %join
%join = OpLabel
%r = OpPhi %f %sum %side %p %b
%root = OpExtInst %f %glsl Sqrt %r
OpBranch %end
%end = OpLabel
OpReturnValue %root
OpFunctionEnd
)";

Words awkwardWords() {
  return orThrow(spv::assemble(awkward));
}

TEST(Modules, NoPhiCarriesAnImageOrPointerAndDecorationsFollowCopies) {
  const std::string text = validText(structurized(awkwardWords()));
  EXPECT_EQ(countOf("OpAccessChain", text), 2U);
  EXPECT_EQ(countOf(" NonUniform", text), 2U);
  EXPECT_EQ(countOf("OpFAdd", text), 2U);
  EXPECT_EQ(countOf("NoContraction", text), 2U);
  for (const char* kept :
       {" 1 9\n", " 4294967297 ", "OpKill", "OpLine", "Aligned 4", " Bias ", " Sqrt "}) {
    EXPECT_EQ(countOf(kept, text), 1U) << kept;
  }
}

std::map<u32, u32> opcodeCounts(std::span<const u32> words) {
  std::map<u32, u32> counts;
  for (std::size_t at = 5; at < words.size(); at += words[at] >> 16) {
    ++counts[words[at] & 0xffff];
  }
  return counts;
}

TEST(Modules, AStructuredOneKeepsItsInstructionsAndHints) {
  const Words words = compileGlsl(gcn::Stage::Compute, R"(
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; float value; };
layout(binding = 0) buffer Data { Node first; mat2 m; float o[]; };
layout(constant_id = 3) const int count = 2;
shared float scratch[count + 1];
void main() {
  Node node = first;
  [[dependency_length(7)]] for (int i = 0; i < count; ++i) {
    [[flatten]] if (node.value > 0) { o[i] = determinant(m); }
    if (o[0] == 1) continue;
    node = node.next;
  }
  scratch[0] = o[1];
  barrier();
  debugPrintfEXT("%f", scratch[1]);
})");
  const Vec<u32> result = structurized(words);
  const std::string text = validText(result);
  EXPECT_EQ(opcodeCounts(result), opcodeCounts(words));
  EXPECT_EQ(countOf("DependencyLength 7", text), 1U);
  EXPECT_EQ(countOf("Flatten", text), 1U);
}

TEST(Reader, TakesEitherByteOrder) {
  Words swapped = awkwardWords();
  for (u32& word : swapped) {
    auto* const bytes = reinterpret_cast<u8*>(&word);
    std::reverse(bytes, bytes + 4);
  }
  EXPECT_EQ(structurized(swapped), structurized(awkwardWords()));
}

std::string complaint(std::span<const u32> words) {
  const Result<ir::Module> module = spv::read(words);
  return module ? "" : module.error().message;
}

/// The function starts at word 14, and its first block at 19.
std::string complaintAbout(std::string_view blocks) {
  return complaint(orThrow(spv::assemble(fmt::format(R"(%void = OpTypeVoid
%fn = OpTypeFunction %void
%u = OpTypeInt 32 0
%main = OpFunction %void None %fn
{}
OpFunctionEnd)",
                                                     blocks))));
}

TEST(Reader, NamesTheWordOfAFault) {
  EXPECT_EQ(complaint(Words{1, 2, 3, 4, 5}), "word 0: 0x00000001 is not SPIR-V's magic number");
  EXPECT_EQ(complaint(Words{0x07230203, 0x10000}), "word 2: the module ends inside its header");
  EXPECT_EQ(complaint(Words{0x07230203, 0x10000, 0, 9, 0, 0x1fffe}),
            "word 5: unknown opcode 65534");
  EXPECT_EQ(complaint(Words{0x07230203, 0x10000, 0, 9, 0, 0x30011, 1}),
            "word 5: OpCapability claims 3 words, and 2 are left");
  EXPECT_EQ(complaintAbout("%a = OpLabel OpBranch %u"),
            "word 21: OpBranch uses the id 3, which is not a label of its function");
  EXPECT_EQ(complaintAbout("%a = OpLabel OpReturnValue %x"),
            "word 21: OpReturnValue uses the id 6, which is not defined");
  EXPECT_EQ(complaintAbout("%a = OpLabel OpBranch %a"),
            "word 21: a branch leads to the first block of its function");
  EXPECT_EQ(complaintAbout("%a = OpLabel %b = OpLabel OpReturn"),
            "word 21: OpLabel cannot stand before the terminator of a block");
  EXPECT_EQ(complaintAbout("%a = OpLabel OpBranch %b %b = OpLabel %p = OpPhi %u %p %b OpReturn"),
            "word 25: OpPhi does not give one value for each predecessor of its block");
  EXPECT_EQ(complaintAbout("%a = OpLabel %x = OpNot %u %x OpReturn"),
            "word 21: OpNot: an operand's definition does not dominate its use");
}

TEST(Reader, DamageGivesAnErrorThatNamesAWordOrElseAModule) {
  const Words whole = awkwardWords();
  std::mt19937 random(1);
  for (u32 round = 0; round < 6000; ++round) {
    Words words = whole;
    words.resize(std::min<std::size_t>(round, words.size()));
    for (u32 i = 0; round >= whole.size() && i <= round % 3; ++i) {
      u32& word = words[random() % words.size()];
      word = round % 2 == 0 ? word ^ 1U << random() % 20 : random() % whole[3];
    }
    const auto result = guarded([&] { structurized(words); });
    ASSERT_TRUE(result || result.error().message.starts_with("word ")) << result.error().message;
  }
}

} // namespace
} // namespace gcnspv::test
