#include "emulator-hooks/lookup/draw_resources.hpp"
#include "tests/memory/checks.hpp"

#include <spirv/unified1/spirv.h>

#include <bit>
#include <cmath>

// A shader reads what it has stored, through another descriptor.

namespace gcnspv::test {
namespace {

using gcn::DataFormat;
using gcn::NumberFormat;
using Tsharp = gcn::TextureDescriptor;
using Ssharp = gcn::SamplerDescriptor;

/// A thread for each texel of a row of 64. It has a T# in s[16:23], and another, or a V#, in
/// s[24:31]; an S# in s[32:35]; its texel in v[4:7] and the texel's centre in v[8:11]; and its
/// number plus 100 as a float in v2. It leaves a result in v3. All texels start as -1.
struct ReadingBack : CaseBuilder {
  explicit ReadingBack(std::string_view code)
      : CaseBuilder(compute(fmt::format(R"(
            s_load_dwordx16 s[16:31], s[4:5], 0
            s_load_dwordx4 s[32:35], s[4:5], 16
            .irp n, 3, 5, 6, 7, 9, 10, 11
            v_mov_b32 v\n, 0
            .endr
            v_mov_b32 v4, v0
            v_cvt_f32_u32 v2, v0
            v_add_f32 v8, 0.5, v2
            v_mul_f32 v8, 0.015625, v8
            v_add_f32 v2, 100.0, v2
            s_waitcnt 0
            {}
            s_waitcnt 0
            buffer_store_dword v3, v0, s[0:3], 0 idxen
            s_endpgm)",
                                        code))),
        results(addBuffer(Bytes(256), 4)), texels(place(bytesOf(std::vector(1024, -1.0F)))),
        table(place(Bytes(80))) {
    addUserData(std::array{static_cast<u32>(table), static_cast<u32>(table >> 32)});
    bind(row(), row());
  }

  Tsharp row(Fields fields = {}, u64 offset = 0) const {
    return with(textureDescriptor(texels + offset, 64, 1, DataFormat::F32, NumberFormat::Float),
                fields);
  }

  ReadingBack& bind(const Tsharp& written, const auto& read, Fields sampler = {}) {
    memory.write(table, std::as_bytes(std::span(written.words)));
    memory.write(table + 32, std::as_bytes(std::span(read.words)));
    const Ssharp made = with(with(Ssharp(), {{Ssharp::maxLod, 0xfff}}), sampler);
    memory.write(table + 64, std::as_bytes(std::span(made.words)));
    return *this;
  }

  void expectFloats(auto valueOf, float tolerance = 0) const {
    const std::vector<u32> words = wordsAt(runOnDevice(*this), results, 64);
    for (u32 thread = 0; thread < 64; ++thread) {
      ASSERT_NEAR(std::bit_cast<float>(words[thread]), valueOf(static_cast<float>(thread)),
                  tolerance)
          << "thread " << thread;
    }
  }

  u64 results;
  u64 texels;
  u64 table;
};

constexpr std::string_view storeTexel = "image_store v2, v[4:7], s[16:23] dmask:1 unorm";
constexpr std::string_view loadTexel = "image_load v3, v[4:7], s[24:31] dmask:1 unorm";
constexpr std::string_view sampleTexel = "image_sample_lz v3, v[8:11], s[24:31], s[32:35] dmask:1";
constexpr std::string_view loadWord = "buffer_load_dword v3, v0, s[24:27], 0 idxen";

ReadingBack inOrder(std::string_view first, std::string_view second) {
  return ReadingBack(fmt::format("{}\n s_waitcnt 0\n {}", first, second));
}

float storedBy(float thread) {
  return thread + 100;
}

float neverStored(float /*thread*/) {
  return -1;
}

TEST(ReadBack, ThroughACopyOfTheDescriptorOrASampleSeesTheStore) {
  inOrder(storeTexel, loadTexel).expectFloats(storedBy);
  inOrder(storeTexel, sampleTexel).expectFloats(storedBy);
  inOrder(storeTexel, "image_sample_lz v3, v[8:11], s[16:23], s[32:35] dmask:1")
      .expectFloats(storedBy);
}

TEST(ReadBack, SeesTheStoresOfOtherLanesWithOrWithoutABarrier) {
  for (const std::string_view wait : {"", "s_barrier"}) {
    const auto mirrored = [](float thread) { return storedBy(63 - thread); };
    inOrder(storeTexel, fmt::format("{}\n v_xor_b32 v4, 63, v4\n {}", wait, loadTexel))
        .expectFloats(mirrored);
    inOrder(storeTexel, fmt::format("{}\n v_sub_f32 v8, 1.0, v8\n {}", wait, sampleTexel))
        .expectFloats(mirrored);
  }
}

TEST(ReadBack, FiltersStoredTexelsAndWrapsThem) {
  ReadingBack built =
      inOrder(storeTexel, fmt::format("v_add_f32 v8, 0.0078125, v8\n {}", sampleTexel));
  built.bind(built.row(), built.row(), {{Ssharp::magFilter, 1}, {Ssharp::minFilter, 1}});
  built.expectFloats([](float thread) { return thread < 63 ? storedBy(thread + 0.5F) : 131.5F; },
                     1e-3F);

  ReadingBack beyond = inOrder(storeTexel, fmt::format("v_add_f32 v8, 1.0, v8\n {}", sampleTexel));
  const auto clampedBy = [&](gcn::ClampMode mode) {
    return beyond.bind(beyond.row(), beyond.row(), {{Ssharp::clampX, indexOf(mode)}});
  };
  clampedBy(gcn::ClampMode::Mirror).expectFloats([](float thread) {
    return storedBy(63 - thread);
  });
  clampedBy(gcn::ClampMode::LastTexel).expectFloats([](float) { return storedBy(63); });
  clampedBy(gcn::ClampMode::Border).expectFloats([](float) { return 0.0F; });
}

TEST(ReadBack, FindsTheStoredLevelAndSliceAmongOthers) {
  ReadingBack levels = inOrder(storeTexel, R"(
      v_and_b32 v10, 1, v0
      v_cvt_f32_u32 v10, v10
      image_sample_l v3, v[8:11], s[24:31], s[32:35] dmask:1)");
  levels.bind(levels.row({{Tsharp::baseLevel, 1}, {Tsharp::lastLevel, 1}}),
              levels.row({{Tsharp::lastLevel, 2}}), {{Ssharp::mipFilter, 1}});
  levels.expectFloats(
      [](float thread) { return std::fmod(thread, 2) == 1 ? storedBy((thread - 1) / 2) : -1; });

  ReadingBack slices = inOrder(storeTexel, fmt::format("v_and_b32 v6, 3, v0\n {} da", loadTexel));
  const Tsharp array = slices.row({{Tsharp::type, indexOf(gcn::TextureType::T2DArray)},
                                   {Tsharp::depth, 3},
                                   {Tsharp::lastArray, 3}});
  slices.bind(with(array, {{Tsharp::baseArray, 2}}), array);
  slices.expectFloats(
      [](float thread) { return std::fmod(thread, 4) == 2 ? storedBy(thread) : -1; });
}

TEST(ReadBack, ConvertsTheStoredBitsAsTheReadersFormatSays) {
  ReadingBack built = inOrder(fmt::format("v_lshlrev_b32 v2, 2, v0\n {}", storeTexel), sampleTexel);
  built.bind(built.row({{Tsharp::numberFormat, indexOf(NumberFormat::Uint)}}),
             built.row({{Tsharp::dataFormat, indexOf(DataFormat::F8_8_8_8)},
                        {Tsharp::numberFormat, indexOf(NumberFormat::Srgb)}}));
  built.expectFloats(
      [](float thread) {
        const double encoded = 4.0 * thread / 255;
        return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
      },
      1e-4F);
}

constexpr std::string_view storeWord = "buffer_store_dword v2, v0, s[24:27], 0 idxen";

float storedByMirrored(float thread) {
  return storedBy(63 - thread);
}

TEST(ReadBack, ThroughABufferSeesTheStoresOfEveryLane) {
  ReadingBack built = inOrder(fmt::format("v_xor_b32 v4, 63, v4\n {}", storeTexel), loadWord);
  built.bind(built.row(), bufferDescriptor(built.texels, 256, 4)).expectFloats(storedByMirrored);
  EXPECT_EQ(wordsAt(runOnDevice(built), built.texels, 1)[0], std::bit_cast<u32>(storedBy(63)));
  built.bind(built.row(), bufferDescriptor(built.texels + 252, 256, 4))
      .expectFloats([](float thread) { return thread == 0 ? storedBy(0) : -1; });
  // The read comes first, but in a loop.
  ReadingBack looping(fmt::format(
      "again: {}\n {}\n v_cmp_gt_f32 vcc, 0, v3\n s_cbranch_vccnz again", loadWord, storeTexel));
  looping.bind(looping.row(), bufferDescriptor(looping.texels, 256, 4)).expectFloats(storedBy);
}

TEST(ReadBack, ByAScalarLoadSeesTheStoreOnceTheCacheIsInvalidated) {
  ReadingBack built = inOrder(storeTexel, R"(
      s_dcache_inv
      s_buffer_load_dword s36, s[24:27], 5
      s_waitcnt 0
      v_mov_b32 v3, s36)");
  built.bind(built.row(), bufferDescriptor(built.texels, 256, 4)).expectFloats([](float) {
    return storedBy(5);
  });
}

TEST(ReadBack, ThroughABufferFindsTheRowSliceAndLevel) {
  ReadingBack built = inOrder(R"(
      v_and_b32 v4, 7, v0
      v_bfe_u32 v5, v0, 3, 1
      v_lshrrev_b32 v6, 4, v0
      v_mov_b32 v7, 1
      image_store_mip v2, v[4:7], s[16:23] dmask:1 unorm da)",
                              R"(
      v_lshlrev_b32 v5, 5, v5
      v_mad_u32_u24 v5, v6, 64, v5
      v_add_i32 v4, vcc, v4, v5
      buffer_load_dword v3, v4, s[24:27], 0 idxen)");
  // Five slices of 16 by 4 come first. Then each has two rows, padded to 32 texels.
  const Tsharp array = built.row({{Tsharp::type, indexOf(gcn::TextureType::T2DArray)},
                                  {Tsharp::width, 15},
                                  {Tsharp::pitch, 15},
                                  {Tsharp::height, 3},
                                  {Tsharp::depth, 4},
                                  {Tsharp::baseArray, 1},
                                  {Tsharp::lastArray, 3},
                                  {Tsharp::lastLevel, 1}});
  built.bind(array, bufferDescriptor(built.texels + u64{6} * 256, 1024, 4))
      .expectFloats([](float thread) { return thread < 48 ? storedBy(thread) : -1; });
}

TEST(ReadBack, ThroughABufferFindsWhatAnImageWouldHold) {
  using enum DataFormat;
  using enum NumberFormat;
  const std::string store = R"(
      .irp n, 12, 13, 14, 15
      v_mul_f32 v\n, 0.\n, v8
      .endr
      image_store v[12:15], v[4:7], s[16:23] dmask:15 unorm)";
  for (const auto& [data, number] : {std::pair(F8, Unorm),
                                     {F5_6_5, Unorm},
                                     {F8_8_8_8, Srgb},
                                     {F32_32, Float},
                                     {F32_32_32_32, Float}}) {
    SCOPED_TRACE(+indexOf(data));
    ReadingBack built = inOrder(store, loadWord);
    const Tsharp texture = textureDescriptor(built.texels, 64, 1, data, number);
    const RegionMemory apart =
        runOnDevice(built.bind(texture, bufferDescriptor(built.table, 4, 4)));
    const RegionMemory shared =
        runOnDevice(built.bind(texture, bufferDescriptor(built.texels, 256, 4)));
    EXPECT_EQ(wordsAt(shared, built.results, 64), wordsAt(apart, built.texels, 64));
    EXPECT_EQ(wordsAt(shared, built.texels, 256), wordsAt(apart, built.texels, 256));
  }
}

TEST(ReadBack, ThroughABufferSeesAtomicsOf64Bits) {
  // The bits of 4 and of -1 add up to a carry.
  ReadingBack built = inOrder(R"(
      v_mov_b32 v12, 0x40800000
      v_mov_b32 v13, 0
      image_atomic_add v[12:13], v[4:7], s[16:23] dmask:3 unorm)",
                              loadWord);
  built.bind(textureDescriptor(built.texels, 64, 1, DataFormat::F32_32, NumberFormat::Uint),
             bufferDescriptor(built.texels, 256, 4));
  EXPECT_EQ(wordsAt(runOnDevice(built), built.results, 2), (std::vector{0U, 0xbf800001U}));
}

TEST(ReadBack, OfABuffersStoresWorksByLoadSampleAndAtomic) {
  const auto readBy = [](std::string_view read, Fields sampler = {}) {
    ReadingBack built = inOrder(storeWord, read);
    return built.bind(built.row(), bufferDescriptor(built.texels, 256, 4), sampler);
  };
  readBy("v_xor_b32 v4, 63, v4\n image_load v3, v[4:7], s[16:23] dmask:1 unorm")
      .expectFloats(storedByMirrored);
  readBy("image_atomic_swap v3, v[4:7], s[16:23] dmask:1 unorm glc").expectFloats(storedBy);
  readBy("v_add_f32 v8, 0.0078125, v8\n image_sample_lz v3, v[8:11], s[16:23], s[32:35] dmask:1",
         {{Ssharp::magFilter, 1}})
      .expectFloats([](float thread) { return thread < 63 ? storedBy(thread + 0.5F) : 131.5F; },
                    1e-3F);
}

TEST(ReadBack, ThroughAnotherLayoutSeesTheStore) {
  ReadingBack built = inOrder(
      storeTexel, fmt::format("v_and_b32 v4, 31, v0\n v_lshrrev_b32 v5, 5, v0\n {}", loadTexel));
  built
      .bind(built.row(), built.row({{Tsharp::width, 31}, {Tsharp::pitch, 31}, {Tsharp::height, 1}}))
      .expectFloats(storedBy);
  // The top half of each float.
  ReadingBack shorts =
      inOrder(storeTexel,
              fmt::format("v_mad_u32_u24 v4, v0, 2, 1\n {}\n v_lshlrev_b32 v3, 16, v3", loadTexel));
  shorts
      .bind(shorts.row(),
            textureDescriptor(shorts.texels, 128, 1, DataFormat::F16, NumberFormat::Uint))
      .expectFloats(storedBy);
}

TEST(ReadBack, ThroughThePageTableOrABufferWithoutBoundsSeesTheStore) {
  ReadingBack flat = inOrder(storeTexel, R"(
      v_xor_b32 v4, 63, v0
      v_lshlrev_b32 v4, 2, v4
      v_add_i32 v4, vcc, s24, v4
      v_mov_b32 v5, s25
      flat_load_dword v3, v[4:5])");
  flat.bind(flat.row(), bufferDescriptor(flat.texels, 256)).expectFloats(storedByMirrored);
  ReadingBack endless = inOrder(
      storeTexel, "v_add_i32 v4, vcc, 64, v0\n buffer_load_dword v3, v4, s[24:27], 0 idxen");
  endless.bind(endless.row({}, 256), bufferDescriptor(endless.texels, u64{1} << 31, 4))
      .expectFloats(storedBy);
}

TEST(ReadBack, OfATiledTextureInAnotherLayoutIsRefused) {
  const auto expectRefusal = [](const Case& built, std::string_view instruction) {
    const Result<Translation> result = translate(built.shader(gcn::Stage::Compute), {});
    ASSERT_FALSE(result) << instruction;
    EXPECT_NE(result.error().message.find("has stored to"), std::string::npos);
    EXPECT_TRUE(result.error().instruction.starts_with(instruction)) << result.error().instruction;
  };
  ReadingBack toBuffer = inOrder(storeTexel, loadWord);
  const Tsharp tiled = toBuffer.row({{Tsharp::tilingIndex, 13}, {Tsharp::height, 63}});
  expectRefusal(toBuffer.bind(tiled, bufferDescriptor(toBuffer.texels + 252, 256, 4)),
                "buffer_load_dword");
  const Tsharp later = with(tiled, {{Tsharp::baseLevel, 1}, {Tsharp::lastLevel, 1}});
  constexpr u64 firstLevelBytes = u64{64} * 64 * 4;
  expectRefusal(toBuffer.bind(later, bufferDescriptor(toBuffer.texels + firstLevelBytes, 256, 4)),
                "buffer_load_dword");
  EXPECT_TRUE(translate(toBuffer.bind(later, bufferDescriptor(toBuffer.texels, firstLevelBytes, 4))
                            .shader(gcn::Stage::Compute),
                        {}));
  ReadingBack toImage = inOrder(storeWord, "image_load v3, v[4:7], s[16:23] dmask:1 unorm");
  expectRefusal(toImage.bind(toImage.row({{Tsharp::tilingIndex, 13}}),
                             bufferDescriptor(toImage.texels, 256, 4)),
                "image_load");
}

TEST(ReadBack, OfATextureThatMayBeStaleIsAssumedNotToHappen) {
  ReadingBack built(fmt::format(R"({}
                                   s_cmp_lg_u32 s4, 1
                                   s_cbranch_scc1 1f
                                   image_load v3, v[4:7], s[16:23] dmask:1 unorm
                                1:)",
                                storeWord));
  built.bind(built.row({{Tsharp::tilingIndex, 13}}), bufferDescriptor(built.texels, 256, 4));
  EXPECT_TRUE(
      std::ranges::any_of(translated(built).reflection.assumptions, [](std::string_view each) {
        return each.find("one of the two is not used") != std::string_view::npos;
      }));
}

TEST(ReadBack, IsNoMatterForAnotherLevelOrRegionOrBeforeTheStore) {
  const auto expectPlainRead = [](const ReadingBack& built) {
    built.expectFloats(neverStored);
    const Translation translation = translated(built);
    EXPECT_EQ(translation.reflection.waveModel, WaveModel::Lane);
    EXPECT_EQ(std::ranges::count(translation.spirv, 5U << 16 | SpvOpImageRead), 0);
  };
  ReadingBack built = inOrder(storeTexel, sampleTexel);
  expectPlainRead(
      built.bind(built.row({{Tsharp::baseLevel, 1}, {Tsharp::lastLevel, 1}}), built.row()));
  const Fields leftHalf = {{Tsharp::pitch, 127}, {Tsharp::height, 3}};
  expectPlainRead(built.bind(built.row(leftHalf), built.row(leftHalf, 256)));
  expectPlainRead(inOrder(sampleTexel, storeTexel));
  ReadingBack before = inOrder(loadWord, storeTexel);
  expectPlainRead(before.bind(before.row(), bufferDescriptor(before.texels, 256, 4)));
  ReadingBack beside = inOrder(storeTexel, loadWord);
  expectPlainRead(beside.bind(beside.row(), bufferDescriptor(beside.texels + 256, 256, 4)));
}

TEST(ReadBack, ThePlanNoticesWhenDescriptorsComeToOverlap) {
  ReadingBack built = inOrder(storeTexel, loadTexel);
  const Translation apart = translated(built.bind(built.row(), built.row({}, 256)));
  EXPECT_TRUE(findResources(
      apart, built.bind(built.row(), built.row({}, 512)).shader(gcn::Stage::Compute)));
  EXPECT_FALSE(
      findResources(apart, built.bind(built.row(), built.row()).shader(gcn::Stage::Compute)));
}

} // namespace
} // namespace gcnspv::test
