// The executor on its own: every shader here is GLSL.
#include "tests/support/glsl_probe.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace gcnspv::test {
namespace {

using gcn::DataFormat;
using gcn::NumberFormat;
using gcn::Stage;
using vulkan::PreparedStage;
using Texture = gcn::TextureDescriptor;
using Sampler = gcn::SamplerDescriptor;
using Words = std::vector<u32>;

void expectError(const Result<RegionMemory>& result, ErrorCode code, std::string_view cause) {
  ASSERT_FALSE(result) << cause;
  EXPECT_EQ(result.error().code, code) << cause;
  EXPECT_NE(result.error().message.find(cause), std::string::npos) << result.error().message;
}

TEST(Executor, CompilesAModuleOnceForAllThreads) {
  const Words spirv = compileGlsl(Stage::Compute, R"(
      layout(binding = 0) buffer B { uint b[]; };
      void main() { b[gl_WorkGroupID.x] *= 3; })");
  const u64 before = sharedExecutor().compiledPipelines();
  {
    std::vector<std::jthread> threads(4);
    for (u32 i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([&, i] {
        EXPECT_EQ(runSpirv(spirv, Words{i, 5, 7}, 2), (Words{3 * i, 15, 7}));
      });
    }
  }
  EXPECT_EQ(sharedExecutor().compiledPipelines(), before + 1);
}

TEST(Executor, KeepsAnInvalidModuleFromTheDriver) {
  Probe probe("", "o[0] = 1;");
  probe.stage.spirv.pop_back();
  expectError(probe.run(), ErrorCode::BadInput, "invalid SPIR-V");
}

TEST(Executor, FailsARunThatTheValidationLayerComplainsOf) {
  Probe probe("layout(push_constant) uniform P { uint p; };", "o[0] = p;");
  setParameters(probe.stage, {1});
  EXPECT_EQ(probe.results(1), Words{1});
  probe.stage.reflection.pushConstantOffset = 4;
  expectError(probe.run(), ErrorCode::Internal, "the validation layer says");
}

TEST(Executor, ThatOnlyCompilesGivesNoPassAndStillFindsFaults) {
  const auto executor =
      orThrow(vulkan::Executor::open({.validationLayer = true, .compileOnly = true}));
  Probe probe("", "o[0] = 1;");
  EXPECT_EQ(judge(probe, executor->run(probe, {&probe.stage, 1})).verdict, Verdict::Compiled);
  EXPECT_EQ(executor->compiledPipelines(), 1U);
  probe.stage.spirv.pop_back();
  EXPECT_EQ(judge(probe, executor->run(probe, {&probe.stage, 1})).verdict, Verdict::Fail);
}

TEST(Executor, SkipsWhatIsPastTheDevice) {
  Probe probe("", "o[0] = 1;");
  probe.stage.reflection.workgroupSize = {1, 1, 1U << 20};
  EXPECT_EQ(judge(probe, probe.run()).verdict, Verdict::Skip);
}

TEST(Executor, AliasesBuffersAndCutsThemAtUnmappedPages) {
  Probe probe(R"(layout(binding = 1) coherent buffer A { uint a[]; };
                 layout(binding = 2) coherent buffer B { uint b[]; };
                 layout(binding = 3) buffer Empty { uint e[]; };)",
              "a[64] = 99; memoryBarrierBuffer(); o[0] = b[0]; o[1] = b[1]; o[2] = b.length();");
  probe.memory.map(0x3f00, Bytes(0x100));
  probe.memory.map(0x4000, countingWords(2));
  bind(probe.stage, 0x3f00, 0x108);
  bind(probe.stage, 0x4000, 0xffffffff);
  bind(probe.stage, 0xdead00, 0);
  EXPECT_EQ(probe.results(3), (Words{99, 1, 0x1000}));

  probe.stage.resources.buffers.back().bytes = 4;
  expectError(probe.run(), ErrorCode::BadInput, "unmapped memory at 0xdead00");
}

TEST(Executor, ReachesMemoryThroughThePageTable) {
  Probe probe(R"(#extension GL_EXT_buffer_reference_uvec2 : require
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference, buffer_reference_align = 4) buffer Page { uint w[]; };
      layout(binding = 1) buffer Table { uint t[]; };
      layout(binding = 2) buffer Parameters { uint pages[]; };
      uvec2 find(uint page) {
        uint entry = t[page >> 13] + 2 * (page & 0x1fff);
        return uvec2(t[entry], t[entry + 1]);
      })",
              R"(o[0] = Page(find(pages[0])).w[3];
                 Page(find(pages[1])).w[4095] = 42;
                 o[1] = find(pages[2]) == uvec2(0) && find(pages[3]) == uvec2(0) ? 1 : 0;)");
  probe.memory.map(0x8000, countingWords(4));
  probe.memory.map(0xff'ffff'fffc, Bytes(4));
  probe.stage.reflection.pageTableBinding = 1;
  probe.stage.reflection.writesThroughPageTable = true;
  probe.stage.reflection.parameterBinding = 2;
  setParameters(probe.stage, {2, 0x3ffffff, 3, 0x1234567});
  const RegionMemory after = orThrow(probe.run());
  EXPECT_EQ(wordsAt(after, probe.out, 2), (Words{3, 1}));
  EXPECT_EQ(wordsAt(after, 0xff'ffff'fffc, 1), Words{42});
}

TEST(Executor, GivesFullSubgroupsOfTheProfilesSize) {
  Probe probe(R"(#extension GL_KHR_shader_subgroup_ballot : require
                 layout(local_size_x = 64) in;)",
              "atomicMax(o[0], subgroupBallotBitCount(subgroupBallot(true)));");
  probe.stage.reflection.fullSubgroups = true;
  EXPECT_EQ(probe.results(1), Words{sharedExecutor().translationOptions().device.subgroupSize});
}

Texture integerTexture(u64 address, u32 width, u32 height, gcn::TextureType type) {
  return with(textureDescriptor(address, width, height, DataFormat::F32, NumberFormat::Uint),
              {{Texture::type, indexOf(type)}});
}

TEST(Textures, FindLevelsAndLayersPastTheirPadding) {
  Probe probe(
      "layout(binding = 1) uniform utexture2DArray t;",
      R"(o[0] = texelFetch(t, ivec3(1, 1, 0), 0).x; o[1] = texelFetch(t, ivec3(3, 1, 1), 1).x;
                 o[2] = textureSize(t, 0).x; o[3] = textureSize(t, 0).z; o[4] = textureQueryLevels(t);)");
  // Slices of 16 by 8 words, 16 by 4 (for 8 by 4) and 32 by 2 (for 4 by 2), four of each.
  const Texture whole =
      integerTexture(probe.place(countingWords(1024)), 16, 8, gcn::TextureType::T2DArray);
  bind(probe.stage,
       with(whole, {{Texture::depth, 3},
                    {Texture::baseLevel, 1},
                    {Texture::lastLevel, 2},
                    {Texture::baseArray, 1},
                    {Texture::lastArray, 2}}),
       {.texelType = TexelType::Uint, .arrayed = true});
  EXPECT_EQ(probe.results(5), (Words{512 + 64 + 16 + 1, 768 + 2 * 64 + 32 + 3, 8, 2, 2}));
}

TEST(Textures, ComeInEveryDimension) {
  Probe probe(R"(layout(binding = 1) uniform utexture1D line;
                 layout(binding = 2) uniform utexture3D volume;
                 layout(binding = 3) uniform utexture2DArray cube;)",
              R"(o[0] = texelFetch(line, 9, 0).x; o[1] = texelFetch(volume, ivec3(2, 1, 1), 1).x;
                 o[2] = texelFetch(cube, ivec3(1, 0, 5), 0).x;)");
  using gcn::TextureType;
  const u64 address = probe.place(countingWords(1024));
  bind(probe.stage, integerTexture(address, 64, 1, TextureType::T1D),
       {.dimension = ImageDimension::D1, .texelType = TexelType::Uint});
  bind(probe.stage,
       with(integerTexture(address, 16, 4, TextureType::T3D),
            {{Texture::depth, 3}, {Texture::lastLevel, 1}}),
       {.dimension = ImageDimension::D3, .texelType = TexelType::Uint});
  bind(probe.stage,
       with(integerTexture(address, 8, 8, TextureType::Cube),
            {{Texture::pitch, 15}, {Texture::lastArray, 5}}),
       {.texelType = TexelType::Uint, .arrayed = true});
  EXPECT_EQ(probe.results(3), (Words{9, 256 + 64 + 32 + 2, 5 * 128 + 1}));
}

TEST(Textures, PutEachFormatsChannelsWhereDstSelSays) {
  struct Row {
    DataFormat data;
    NumberFormat number;
    Words texel;
    u32 channelSources;
    u32 expected; ///< As 8-bit ABGR.
  };
  const std::vector<Row> rows = {
      {DataFormat::F8_8_8_8, NumberFormat::Unorm, {0x44332211}, 01046, 0xff001133},
      {DataFormat::F8_8_8_8, NumberFormat::Srgb, {0x80ff0080}, 07654, 0x80ff0037},
      {DataFormat::F16_16, NumberFormat::Float, {0x3c003400}, 01054, 0xff00ff40},
      {DataFormat::F2_10_10_10, NumberFormat::Unorm, {0x400003ff}, 07654, 0x550000ff},
      {DataFormat::F5_6_5, NumberFormat::Unorm, {0x001f}, 01654, 0xff0000ff},
      {DataFormat::F1_5_5_5, NumberFormat::Unorm, {0x801f}, 07654, 0xff0000ff},
      {DataFormat::F4_4_4_4, NumberFormat::Unorm, {0x4321}, 07654, 0x44332211},
      {DataFormat::Bc1, NumberFormat::Unorm, {0xf800, 0}, 07654, 0xff0000ff},
      {DataFormat::Invalid, NumberFormat::Unorm, {0xffffffff}, 07654, 0},
  };
  Probe probe("layout(binding = 1) uniform texture2D t;",
              "o[0] = packUnorm4x8(texelFetch(t, ivec2(0), 0));");
  bind(probe.stage, Texture{});
  EXPECT_EQ(probe.results(1), Words{0});
  for (const Row& row : rows) {
    const u64 address = probe.place(bytesOf(row.texel));
    probe.stage.resources.images[0] = with(textureDescriptor(address, 1, 1, row.data, row.number),
                                           {{Texture::channelSources, row.channelSources}});
    EXPECT_EQ(probe.results(1), Words{row.expected}) << "DATA_FORMAT " << indexOf(row.data);
  }
}

TEST(Textures, AreRefusedWithAReason) {
  Probe probe("layout(binding = 1) uniform texture2D t;", "o[0] = textureSize(t, 0).x;");
  const Texture good = textureDescriptor(probe.place(Bytes(256)), 16, 4);
  bind(probe.stage, good);
  const auto runWith = [&](gcn::DescriptorField field, u32 value) {
    probe.stage.resources.images[0] = with(good, {{field, value}});
    return probe.run();
  };
  expectError(runWith(Texture::tilingIndex, 13), ErrorCode::Unsupported, "tiled");
  expectError(runWith(Texture::dataFormat, 7), ErrorCode::Unsupported, "DATA_FORMAT 7");
  expectError(runWith(Texture::baseIn256Bytes, 1), ErrorCode::BadInput, "0x100 is unmapped");
  expectError(runWith(Texture::height, 16383), ErrorCode::BadInput, "is unmapped");
  expectError(runWith(Texture::pitch, 7), ErrorCode::BadInput, "pitch of 8");
  expectError(runWith(Texture::baseLevel, 1), ErrorCode::BadInput, "BASE_LEVEL 1");
  expectError(runWith(Texture::baseArray, 1), ErrorCode::BadInput, "BASE_ARRAY 1");
}

TEST(Textures, AreStoredToWithoutTouchingPaddingOrAliases) {
  Probe probe(R"(layout(binding = 1, r32ui) uniform uimage2D image;
                 layout(binding = 2) buffer Alias { uint alias[]; };)",
              "o[0] = imageAtomicAdd(image, ivec2(1, 1), 100); alias[0] = 77; alias[2] = 78;");
  const u64 address = probe.place(countingWords(8));
  bind(probe.stage,
       with(integerTexture(address, 2, 2, gcn::TextureType::T2D), {{Texture::pitch, 3}}),
       {.texelType = TexelType::Uint, .storage = true});
  bind(probe.stage, address, 32);
  EXPECT_EQ(wordsAt(orThrow(probe.run()), address, 8), (Words{77, 1, 78, 3, 4, 105, 6, 7}));
}

TEST(Samplers, FilterWrapAndChooseLevels) {
  Probe probe("layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s;",
              "o[0] = uint(round(100 * textureLod(sampler2D(t, s), vec2(1.375, 0.5), 0.25).x));");
  std::array<float, 65> texels = {2, 4};
  texels[64] = 10;
  const Texture texture =
      textureDescriptor(probe.place(bytesOf(texels)), 2, 1, DataFormat::F32, NumberFormat::Float);
  bind(probe.stage, with(texture, {{Texture::pitch, 63}, {Texture::lastLevel, 1}}));
  bind(probe.stage, Sampler{});
  const auto sample = [&](Fields fields) {
    probe.stage.resources.samplers[0] = with(with(Sampler{}, {{Sampler::maxLod, 0xfff}}), fields);
    return probe.results(1)[0];
  };
  EXPECT_EQ(sample({}), 200U);
  EXPECT_EQ(sample({{Sampler::minFilter, 1}}), 250U);
  EXPECT_EQ(sample({{Sampler::clampX, 1}}), 400U);
  EXPECT_EQ(sample({{Sampler::clampX, 2}, {Sampler::minFilter, 1}}), 400U);
  EXPECT_EQ(sample({{Sampler::clampX, 6}, {Sampler::borderColorType, 2}}), 100U);
  EXPECT_EQ(sample({{Sampler::mipFilter, 2}}), 400U);
  EXPECT_EQ(sample({{Sampler::mipFilter, 2}, {Sampler::lodBias, 0x3fc0}}), 200U);
  EXPECT_EQ(sample({{Sampler::mipFilter, 1}, {Sampler::minLod, 0x100}}), 1000U);
}

TEST(Samplers, CompareDepth) {
  Probe probe(
      "layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform samplerShadow s;",
      R"(o[0] = uint(textureLod(sampler2DShadow(t, s), vec3(0.25, 0.5, 0.5), 0));
         o[1] = uint(textureLod(sampler2DShadow(t, s), vec3(0.75, 0.5, 0.5), 0));)");
  const u64 address = probe.place(bytesOf(std::array{0.25F, 0.75F}));
  bind(probe.stage, textureDescriptor(address, 2, 1, DataFormat::F32, NumberFormat::Float),
       {.depthCompare = true});
  constexpr u32 less = 1;
  bind(probe.stage, with(Sampler{}, {{Sampler::depthCompare, less}}), true);
  EXPECT_EQ(probe.results(2), (Words{0, 1}));
}

class Drawing : public testing::Test {
protected:
  Drawing() {
    built.draw = Draw{.width = 2, .height = 2};
    setParameters(stages[0], {std::bit_cast<u32>(3.0F)});
    setParameters(stages[1], {1000});
    stages[1].reflection.outputLocations = 0b101;
  }

  CaseBuilder built;
  // The triangle covers the top row.
  std::array<PreparedStage, 2> stages = {glslStage(Stage::Vertex, R"(
          layout(push_constant) uniform P { float reach; };
          void main() { gl_Position = vec4(reach * (gl_VertexIndex - 1), -2 * (gl_VertexIndex & 1), 0, 1); })"),
                                         glslStage(Stage::Pixel, R"(
          layout(push_constant) uniform P { layout(offset = 64) uint base; };
          layout(location = 0) out vec4 color;
          layout(location = 2) out uint number;
          void main() { color = vec4(1, 0, 0.2, 1); number = base + uint(gl_FragCoord.x); })")};
};

TEST_F(Drawing, WritesOnlyCoveredPixelsAndEnabledChannels) {
  const u64 color = built.addTarget("B8G8R8A8_UNORM");
  const u64 unwritten = built.addTarget("R32_SFLOAT");
  const u64 number = built.addTarget("R32_UINT");
  built.registers.cbTargetMask = 0xff7;
  for (const u64 address : {color, unwritten, number}) {
    built.memory.write(address, std::as_bytes(std::span<const u32>(Words{1 << 24, 2, 3, 4})));
  }
  const RegionMemory after = orThrow(sharedExecutor().run(built, stages));
  EXPECT_EQ(wordsAt(after, color, 4), (Words{0x01ff0033, 0x00ff0033, 3, 4}));
  EXPECT_EQ(wordsAt(after, unwritten, 4), (Words{1 << 24, 2, 3, 4}));
  EXPECT_EQ(wordsAt(after, number, 4), (Words{1000, 1001, 3, 4}));
}

TEST_F(Drawing, IsRefusedWithAReason) {
  built.addTarget("R8G8B8A8_UNROM");
  const auto run = [&] { return sharedExecutor().run(built, stages); };
  expectError(run(), ErrorCode::BadInput, "such as R8G8B8A8_UNORM");
  built.draw->targets[0].format = "R32G32_SFLOAT";
  expectError(run(), ErrorCode::BadInput, "a colour target needs 32 bytes");
  built.draw->topology = Topology::PatchList;
  expectError(run(), ErrorCode::BadInput, "patch_list");
}

TEST_F(Drawing, RefusesStateThatItCannotSetUp) {
  built.addTarget("R8_UNORM", 4);
  stages[1].reflection.outputLocations = 1;
  const auto run = [&] { return sharedExecutor().run(built, stages); };
  built.draw->samples = 4;
  expectError(run(), ErrorCode::Unsupported, "32 bits, which R8_UNORM is not");
  built.draw->samples = 1;
  built.draw->depthTarget = {built.place(Bytes(15)), "R32_SFLOAT"};
  expectError(run(), ErrorCode::BadInput, "such as D32_SFLOAT");
  built.draw->depthTarget->format = "D32_SFLOAT";
  expectError(run(), ErrorCode::BadInput, "the depth target needs 16 bytes");
  built.draw->blends = true;
  built.registers.cbBlend0Control = 1U << 30 | 13;
  expectError(run(), ErrorCode::Unsupported, "factor 13");
}

} // namespace
} // namespace gcnspv::test
