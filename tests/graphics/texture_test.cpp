// What the conformance groups' twins cannot express, against answers worked out here.
#include "tests/graphics/probe.hpp"

#include <algorithm>
#include <numeric>

namespace gcnspv::test {
namespace {

constexpr std::pair fourSamples = {Texture::lastLevel, 2U};

/// Of a texture of two texels and four samples, with X = 1 and the thread's number as the sample.
Probe multisampled(std::string_view instruction) {
  Probe probe(fmt::format("v_mov_b32 v8, 1\nv_mov_b32 v10, v0\n{}", instruction), 4,
              countingWords(8));
  return probe.bind(2, 1, {ofType(TextureType::T2DMultisample), fourSamples});
}

/// One channel of a texture of one texel, whose bits are all set, seen at X = -0.5, 0.5 and 1.5.
Floats acrossBorder(DataFormat data, NumberFormat number, gcn::BorderColor color, u32 channel) {
  Probe probe(fmt::format("v_cvt_f32_u32 v8, v0\nv_add_f32 v8, -0.5, v8\nv_mov_b32 v9, 0.5\n"
                          "image_sample_lz v4, v[8:9], s[0:7], s[8:11] dmask:{}",
                          1U << channel),
              3, Bytes(4, 0xff));
  return probe
      .bind(1, 1, {{Texture::dataFormat, indexOf(data)}, {Texture::numberFormat, indexOf(number)}},
            {{Sampler::clampX, indexOf(gcn::ClampMode::Border)},
             {Sampler::borderColorType, indexOf(color)}})
      .floats();
}

TEST(Borders, HaveTheirColourInFormatsThatVulkanLacksOrReorders) {
  using enum DataFormat;
  using enum NumberFormat;
  using enum gcn::BorderColor;
  EXPECT_EQ(acrossBorder(F8_8_8_8, Uscaled, OpaqueWhite, 1), (Floats{1, 255, 1}));
  for (const DataFormat data : {F8_8_8_8, F10_10_10_2, F5_5_5_1, F4_4_4_4}) {
    SCOPED_TRACE(+indexOf(data));
    EXPECT_EQ(acrossBorder(data, Unorm, OpaqueWhite, 2), (Floats{1, 1, 1}));
    EXPECT_EQ(acrossBorder(data, Unorm, OpaqueBlack, 0), (Floats{0, 1, 0}));
    EXPECT_EQ(acrossBorder(data, Unorm, OpaqueBlack, 3), (Floats{1, 1, 1}));
    EXPECT_EQ(acrossBorder(data, Unorm, TransparentBlack, 3), (Floats{0, 1, 0}));
  }
}

TEST(Borders, GoThroughDstSel) {
  using enum gcn::BorderColor;
  const auto border = [](DataFormat data, gcn::BorderColor color, u32 source) {
    Probe probe("v_mov_b32 v8, -4.0\nimage_sample_lz v4, v[8:9], s[0:7], s[8:11] dmask:1", 1,
                Bytes(4, 0x40));
    probe.bind(1, 1,
               {{Texture::dataFormat, indexOf(data)},
                {Texture::numberFormat, indexOf(NumberFormat::Unorm)},
                {Texture::channelSources, 04560 | source}},
               {{Sampler::clampX, indexOf(gcn::ClampMode::Border)},
                {Sampler::borderColorType, indexOf(color)}});
    return probe.floats()[0];
  };
  for (const DataFormat data : {DataFormat::F8_8_8_8, DataFormat::F8, DataFormat::F5_6_5}) {
    SCOPED_TRACE(+indexOf(data));
    for (const u32 source : {4, 5, 7}) {
      EXPECT_EQ(border(data, TransparentBlack, source), 0);
      EXPECT_EQ(border(data, OpaqueBlack, source), source == 7 ? 1 : 0);
      EXPECT_EQ(border(data, OpaqueWhite, source), 1);
    }
  }
}

TEST(MultisampledTextures, AreLoadedBySampleWithOrWithoutMip) {
  EXPECT_EQ(multisampled("image_load v4, v[8:10], s[0:7] dmask:1").words(), (Words{1, 3, 5, 7}));
  EXPECT_EQ(multisampled("image_load_mip v4, v[8:10], s[0:7] dmask:1").words(),
            (Words{1, 3, 5, 7}));

  Probe array("v_mov_b32 v10, 1\nv_mov_b32 v11, v0\nimage_load v4, v[8:11], s[0:7] dmask:1 da", 4,
              countingWords(12));
  array.bind(1, 1,
             {ofType(TextureType::T2DMultisampleArray),
              fourSamples,
              {Texture::depth, 2},
              {Texture::baseArray, 1},
              {Texture::lastArray, 2}});
  EXPECT_EQ(array.words(), (Words{8, 9, 10, 11}));
}

TEST(MultisampledTextures, WrapTheNumberOfASample) {
  EXPECT_EQ(
      multisampled("v_add_i32 v10, vcc, 13, v10\nimage_load v4, v[8:10], s[0:7] dmask:1").words(),
      (Words{3, 5, 7, 1}));
}

TEST(MultisampledTextures, WithOneSampleArePlain) {
  Probe probe("v_mov_b32 v8, v0\nimage_load v4, v[8:10], s[0:7] dmask:1", 2, countingWords(2));
  EXPECT_EQ(probe.bind(2, 1, {ofType(TextureType::T2DMultisample)}).words(), (Words{0, 1}));
}

TEST(MultisampledTextures, AreStoredTo) {
  const Probe probe = multisampled("v_add_i32 v4, vcc, 20, v0\n"
                                   "image_store v4, v[8:10], s[0:7] dmask:1 unorm");
  EXPECT_EQ(wordsAfter(probe, probe.address, 8), (Words{0, 20, 2, 21, 4, 22, 6, 23}));
}

TEST(MultisampledTextures, GiveASamplerTheirFirstSample) {
  const Probe probe =
      multisampled("v_mov_b32 v8, 0.75\nimage_sample_lz v4, v[8:9], s[0:7], s[8:11] dmask:1");
  EXPECT_EQ(probe.words(), Words(4, 1));
}

TEST(Fmask, SaysThatEachSampleIsItsOwnFragment) {
  constexpr u32 fourSamplesInAByte = 49;
  Probe probe("image_load v4, v[8:9], s[0:7] dmask:1", 1, Bytes(4));
  EXPECT_EQ(probe.bind(1, 1, {{Texture::dataFormat, fourSamplesInAByte}}).words(),
            Words{0x76543210});
}

TEST(Arrays, HaveASliceOperandOnlyWithDa) {
  // The VGPR after the coordinates is the level without DA, and the slice with it.
  const auto load = [](std::string_view flags, TextureType type) {
    Probe probe(
        fmt::format("v_mov_b32 v10, 1\nimage_load_mip v4, v[8:11], s[0:7] dmask:1 {}", flags), 1,
        countingWords(256));
    const u32 laterSlices = type == TextureType::T2DArray ? 1 : 0;
    return probe
        .bind(2, 2,
              {ofType(type),
               {Texture::pitch, 31},
               {Texture::lastLevel, 1},
               {Texture::depth, laterSlices},
               {Texture::lastArray, laterSlices}})
        .words()[0];
  };
  EXPECT_EQ(load("da", TextureType::T2DArray), 64U);
  EXPECT_EQ(load("", TextureType::T2DArray), 128U);
  EXPECT_EQ(load("da", TextureType::T2D), 0U);
  EXPECT_EQ(load("", TextureType::T2D), 64U);
}

TEST(Cubes, AreFilteredAcrossTheirEdgesUnlessTheSamplerSaysNot) {
  // The middle of the second cube's +X face's right edge, which it shares with -Z.
  Floats faces;
  for (u32 face = 0; face < 12; ++face) {
    faces.insert(faces.end(), 4, static_cast<float>(face));
  }
  Probe probe(R"(
      v_mov_b32 v8, 2.0
      v_mov_b32 v9, 1.5
      v_mov_b32 v10, 8.0
      image_sample_lz v4, v[8:10], s[0:7], s[8:11] dmask:1 da)",
              1, bytesOf(faces));
  const auto bind = [&](u32 disableWrap) -> Probe& {
    return probe.bind(
        2, 2, {ofType(TextureType::Cube), ofFloats, {Texture::depth, 1}, {Texture::lastArray, 11}},
        {{Sampler::magFilter, 1},
         {Sampler::minFilter, 1},
         {Sampler::disableCubeWrap, disableWrap}});
  };
  const Floats across = bind(0).floats();
  expectNear(across, {(6 + 11) / 2.0F}, 0.05F);
  expectNear(bind(0).floats(without(&DeviceProfile::cubeArrays)), across, 0.05F);
  EXPECT_EQ(bind(1).floats(), Floats{6});
}

TEST(Cubes, HaveAllTheirFacesIfLastArrayNamesTheFirst) {
  Floats faces;
  for (u32 face = 0; face < 12; ++face) {
    faces.insert(faces.end(), 4, static_cast<float>(face));
  }
  const auto sampled = [&](u32 first, u32 last, u32 disableWrap) {
    Probe probe(R"(
        v_mov_b32 v8, 1.5
        v_mov_b32 v9, 1.5
        v_cvt_f32_u32 v10, v0
        image_sample_lz v4, v[8:10], s[0:7], s[8:11] dmask:1 da)",
                6, bytesOf(faces));
    return probe
        .bind(2, 2,
              {ofType(TextureType::Cube),
               ofFloats,
               {Texture::depth, 1},
               {Texture::baseArray, first},
               {Texture::lastArray, last}},
              {{Sampler::disableCubeWrap, disableWrap}})
        .floats();
  };
  for (const u32 disableWrap : {0, 1}) {
    EXPECT_EQ(sampled(0, 0, disableWrap), (Floats{0, 1, 2, 3, 4, 5}));
    EXPECT_EQ(sampled(6, 6, disableWrap), (Floats{6, 7, 8, 9, 10, 11}));
    EXPECT_EQ(sampled(9, 9, disableWrap), (Floats{9, 10, 11, 11, 11, 11}));
  }
}

TEST(UnnormalizedCoordinates, OnATexelsEdgeFindThatTexel) {
  Probe probe("v_cvt_f32_u32 v8, v0\nimage_sample_lz v4, v[8:9], s[0:7], s[8:11] dmask:1", 41,
              countingWords(41));
  Words all(41);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(probe.bind(41, 1, {ofFloats}, {{Sampler::forceUnnormalized, 1}}).words(), all);
}

TEST(Comparisons, AreFilteredByTheShaderForAFormatThatIsNoDepth) {
  constexpr u32 less = 1;
  Probe probe(R"(
      v_mov_b32 v8, 0.5
      v_cvt_f32_u32 v9, v0
      v_madak_f32 v9, 0.5, v9, 0.375
      image_sample_c_lz v4, v[8:10], s[0:7], s[8:11] dmask:1)",
              2, Bytes{100, 200});
  probe.bind(2, 1,
             {{Texture::dataFormat, indexOf(DataFormat::F8)},
              {Texture::numberFormat, indexOf(NumberFormat::Unorm)}},
             {{Sampler::depthCompare, less}, {Sampler::magFilter, 1}});
  EXPECT_EQ(probe.floats(), (Floats{0.25, 0.75}));
}

TEST(Comparisons, ComeBeforeTheChannelsAreSelected) {
  constexpr u32 less = 1;
  constexpr u32 zeroOneZeroX = 04010;
  // The reference is 0.25 in one lane and 0.75 in the other. Each channel gives a bit.
  constexpr std::string_view code = R"(
      v_cvt_f32_u32 v8, v0
      v_madak_f32 v8, 0.5, v8, 0.25
      v_mov_b32 v9, 0.5
      v_mov_b32 v10, 0.5
      {} v[4:7], v[8:10], s[0:7], s[8:11] dmask:{}
      v_mac_f32 v4, 2.0, v5
      v_mac_f32 v4, 4.0, v6
      v_mac_f32 v4, 8.0, v7)";
  // Only the first is a format of depths to Vulkan.
  for (const DataFormat format : {DataFormat::F16, DataFormat::F8}) {
    const auto run = [&](std::string_view instruction, u32 channels) {
      return Probe(fmt::format(code, instruction, channels), 2, Bytes(256, 0x80))
          .bind(1, 1,
                {{Texture::dataFormat, indexOf(format)},
                 {Texture::numberFormat, indexOf(NumberFormat::Unorm)},
                 {Texture::channelSources, zeroOneZeroX}},
                {{Sampler::depthCompare, less}})
          .floats();
    };
    EXPECT_EQ(run("image_sample_c_lz", 15), (Floats{10, 2}));
    EXPECT_EQ(run("image_gather4_c_lz", 1), (Floats{0, 0}));
    EXPECT_EQ(run("image_gather4_c_lz", 2), (Floats{15, 15}));
    EXPECT_EQ(run("image_gather4_c_lz", 8), (Floats{15, 0}));
  }
}

TEST(Samplers, MayBeEditedAccordingToTheirTexture) {
  // Makes the filter linear if the texture has no further levels.
  Probe probe(R"(
      s_bfe_u32 s20, s3, 0x40010
      s_cmp_eq_u32 s20, 0
      s_cselect_b32 s10, 0x100000, s10
      v_mov_b32 v8, 0.5
      image_sample_lz v4, v[8:9], s[0:7], s[8:11] dmask:1)",
              1, bytesOf(Floats(128, 3)));
  probe.memory.write(probe.address, std::as_bytes(std::span<const float>(Floats{1})));
  EXPECT_EQ(probe.bind(2, 1, {ofFloats}).floats(), Floats{2});
  EXPECT_EQ(probe.bind(2, 1, {ofFloats, {Texture::lastLevel, 1}}).floats(), Floats{3});
}

TEST(Stores, GoThroughDstSelBackwardsAndAreReadBack) {
  Probe probe(R"(
      v_mov_b32 v12, 1
      v_mov_b32 v13, 2
      v_mov_b32 v14, 3
      v_mov_b32 v15, 4
      image_store v[12:15], v[8:9], s[0:7] dmask:15 unorm glc
      image_load v4, v[8:9], s[0:7] dmask:1 glc)",
              1, Bytes(4));
  probe.bind(
      1, 1,
      {{Texture::dataFormat, indexOf(DataFormat::F8_8_8_8)}, {Texture::channelSources, 07456}});
  EXPECT_EQ(probe.words(), Words{1});
  EXPECT_EQ(wordsAfter(probe, probe.address, 1), Words{0x04010203});
}

TEST(Stores, ReachTheOtherLanesOfTheWaveWithoutABarrier) {
  Probe probe(R"(
      v_mov_b32 v8, v0
      image_store v0, v[8:9], s[0:7] dmask:1 unorm glc
      v_xor_b32 v8, 33, v0
      image_load v4, v[8:9], s[0:7] dmask:1 glc)",
              64, Bytes(256));
  Words expected(64);
  std::ranges::generate(expected, [lane = 0U]() mutable { return lane++ ^ 33; });
  EXPECT_EQ(probe.bind(64, 1, {}).words(), expected);
}

TEST(Stores, NeedLockstepOnlyWhereLanesCanMeet) {
  constexpr std::string_view store = "image_store v4, v[0:1], s[0:7] dmask:1 unorm";
  constexpr std::string_view add = "image_atomic_add v4, v[8:9], s[0:7] dmask:1 unorm";
  const std::tuple<std::string_view, std::string_view, TextureType, bool> pairs[] = {
      {"image_load v4, v[0:1], s[0:7] dmask:1", store, TextureType::T2D, false},
      {"image_load v4, v[0:1], s[0:7] dmask:1", store, TextureType::T1D, true},
      {"image_load v4, v[1:2], s[0:7] dmask:1", store, TextureType::T2D, true},
      {store, "v_add_i32 v0, vcc, 8, v0\nimage_store v5, v[0:1], s[0:7] dmask:1 unorm",
       TextureType::T2D, false},
      {store, "v_add_i32 v1, vcc, 7, v1\nimage_store v5, v[0:1], s[0:7] dmask:1 unorm",
       TextureType::T2D, true},
      {add, add, TextureType::T2D, false},
      {add, store, TextureType::T2D, true},
  };
  for (const auto& [first, second, type, needsLockstep] : pairs) {
    Probe probe(fmt::format("{}\n{}\ns_barrier", first, second), 64, Bytes(1024));
    probe.registers.computeNumThread = {8, 8, 1};
    probe.bind(16, 1, {ofType(type)});
    EXPECT_EQ(vulkan::translateStage(probe.shader(Stage::Compute), {}).reflection.waveModel,
              needsLockstep ? WaveModel::Folded : WaveModel::Lane)
        << first << "\n"
        << second;
  }
}

TEST(Loads, OutsideTheTextureGiveZerosAndTheOnesOfDstSel) {
  Probe probe(R"(
      v_mov_b32 v8, v0
      image_load v[4:5], v[8:9], s[0:7] dmask:3
      v_mad_u32_u24 v4, v5, 16, v4)",
              2, bytesOf(Words{5, 6}));
  probe.bind(1, 1, {{Texture::channelSources, 00014}});
  const TranslationOptions unchecked = without(&DeviceProfile::robustImageAccess);
  EXPECT_EQ(probe.words(), (Words{21, 16}));
  EXPECT_EQ(probe.words(unchecked), (Words{21, 16}));
  // The shared device checks anyway, so only the module shows who does it.
  EXPECT_NE(spirvText(probe, Stage::Compute, unchecked).find("OpImageQuerySize"),
            std::string::npos);
}

TEST(Loads, OutsideATextureWithoutAlphaGiveNoAlpha) {
  Probe probe("v_mov_b32 v8, v0\nimage_load v4, v[8:9], s[0:7] dmask:8", 2, bytesOf(Words{5}));
  EXPECT_EQ(probe.bind(1, 1, {{Texture::dataFormat, indexOf(DataFormat::F16_16)}}).words(),
            (Words{1, 0}));
  const TranslationOptions robust{{.robustImageAccess = true}};
  probe.bind(1, 1, {{Texture::dataFormat, indexOf(DataFormat::F8_8_8_8)}});
  EXPECT_EQ(spirvText(probe, Stage::Compute, robust).find("OpImageQuerySize"), std::string::npos);
}

TEST(Loads, WithTfeSayThatTheTexelIsResident) {
  Probe probe("v_mov_b32 v4, 9\nimage_load v[3:4], v[8:9], s[0:7] dmask:1 tfe", 1, Bytes(4, 1));
  EXPECT_EQ(probe.bind(1, 1, {}).words(), Words{0});
}

TEST(Textures, ThatVulkanCannotReachAreRefusedAtTheirInstruction) {
  Probe store("image_store v[4:7], v[8:9], s[0:7] dmask:15 unorm", 1, Bytes(8));
  expectRefusal(store.bind(4, 4, {{Texture::dataFormat, indexOf(DataFormat::Bc1)}}), {},
                ErrorCode::Unsupported, {"compressed", "image_store", "0x"});
  Probe atomic("image_atomic_add v[4:5], v[8:9], s[0:7] dmask:3 unorm", 1, Bytes(8));
  expectRefusal(atomic.bind(1, 1, {}), {}, ErrorCode::Unsupported, {"DMASK", "image_atomic_add"});
}

/// s[8:11] is a V# of T#s, whose nth texture holds n + 100. s16 is the workgroup's number.
Probe withTable(std::string_view choose, u32 entries, std::optional<u32> nullEntry = {}) {
  Probe probe(fmt::format("{}\nimage_load v4, v[8:9], s[0:7] dmask:1\nv_mov_b32 v0, s16", choose),
              1, Bytes(4));
  std::vector<Texture> table;
  table.reserve(entries);
  for (u32 entry = 0; entry < entries; ++entry) {
    table.push_back(textureDescriptor(probe.place(bytesOf(Words{entry + 100})), 1, 1,
                                      DataFormat::F32, NumberFormat::Uint));
  }
  if (nullEntry) {
    table[*nullEntry] = {};
  }
  auto& userData = probe.registers.program(Stage::Compute).userData;
  const auto buffer = bufferDescriptor(probe.place(bytesOf(table)), u64{32} * entries);
  std::ranges::copy(buffer.words, userData.begin() + 8);
  probe.address = probe.place(Bytes(16));
  std::ranges::copy(bufferDescriptor(probe.address, 16, 4).words, userData.begin() + 12);
  probe.dispatch = {4, 1, 1};
  return probe;
}

constexpr std::string_view byWorkgroup = R"(
    s_lshl_b32 s20, s16, 5
    s_buffer_load_dwordx8 s[0:7], s[8:11], s20)";

TEST(Descriptors, AreIndexedInABufferPastAGapAndUpToItsEnd) {
  const Probe probe = withTable(byWorkgroup, 3, 1);
  EXPECT_EQ(wordsAfter(probe, probe.address, 4), (Words{100, 0, 102, 0}));
}

TEST(Descriptors, ComeBackFromTheLanesOfAVgprAfterABranch) {
  const Probe probe = withTable(R"(
      s_buffer_load_dwordx8 s[0:7], s[8:11], 0
      s_bitcmp1_b32 s16, 0
      s_cbranch_scc0 park
      s_buffer_load_dwordx8 s[0:7], s[8:11], 8
    park:
      v_writelane_b32 v20, s0, 3
      s_mov_b32 s0, 0
      s_bitcmp1_b32 s16, 1
      s_cbranch_scc0 fetch
      s_mov_b32 s0, 1
    fetch:
      v_readlane_b32 s0, v20, 3)",
                                2);
  EXPECT_EQ(wordsAfter(probe, probe.address, 4), (Words{100, 101, 100, 101}));
}

TEST(Descriptors, ThatCannotBeListedAreRefusedAtTheirInstructionWithoutAHeap) {
  for (const Probe& probe : {withTable(byWorkgroup, 65), withTable("s_add_u32 s0, s0, s16", 1)}) {
    expectRefusal(probe, {.heapSet = std::nullopt}, ErrorCode::Unsupported,
                  {"GCNSPV_DESCRIPTOR_HEAP", "image_load"});
  }
}

} // namespace
} // namespace gcnspv::test
