#include "emulator-hooks/cases/case_file.hpp"
#include "spv/tools/spirv_tools.hpp"
#include "tests/api/texture_tables.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/device.hpp"
#include "tests/support/process.hpp"

#include <bit>
#include <numeric>

namespace gcnspv::test {
namespace {

/// A host that has a heap, if the device can.
class HeapHost : public VulkanHost {
protected:
  HeapHost() { translatorFlags = GCNSPV_DESCRIPTOR_HEAP; }

  void SetUp() override {
    if (!own().device().capabilities().hasDescriptorIndexing()) {
      GTEST_SKIP() << "the device lacks descriptorIndexing";
    }
  }
};

using TableKind = TableDispatch::Kind;

constexpr std::string_view sixteenEntries = "s_and_b32 s14, s14, 15";

std::vector<u32> allBelow(u32 count) {
  std::vector<u32> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void fillWithEveryKind(TableDispatch& built) {
  for (u32 entry = 0; entry < built.values.size(); ++entry) {
    built.set(entry, static_cast<TableKind>(built.random() % 7));
  }
  built.choose(allBelow(static_cast<u32>(built.values.size())));
}

/// A texel at the start, then a long gap, then junk, and another texel.
TableDispatch tableWithGaps(u32 last) {
  TableDispatch built(last + 1, 64);
  built.set(0, TableKind::Uint);
  built.set(last - 1, TableKind::Junk);
  built.set(last, TableKind::Float);
  built.choose({0, last, 20, last - 1});
  return built;
}

template <typename Action>
std::string refusalOf(Action action) {
  try {
    action();
  } catch (const Exception& refusal) {
    return fmt::format("{}: {}", refusal.error.instruction, refusal.what());
  }
  return "";
}

TEST_F(HeapHost, FindsEntriesPastGapsAndJunk) {
  const TableDispatch built = tableWithGaps(5000);
  start(built);
  EXPECT_EQ(failureOf(built), "");
  EXPECT_NE(request(built).work->stages[0]->shader->flags & GCNSPV_SHADER_USES_HEAP, 0);
}

TEST_F(HeapHost, TakesDescriptorsOf128Bits) {
  for (const std::string_view index : {std::string_view(), sixteenEntries}) {
    TableDispatch built(16, 64, index, R"(
        v_mov_b32 v21, 1
        image_load v20, v[20:21], s[24:31] dmask:1 unorm r128)");
    // It has no pitch, so its rows of 20 texels are padded to 32.
    const gcn::TextureDescriptor texture =
        with(built.descriptorOf(3, TableKind::Uint), {{Texture::width, 19}, {Texture::height, 1}});
    built.memory.write(built.table + u64{3} * built.entryBytes,
                       std::as_bytes(std::span(texture.words)));
    built.values[3] = 77;
    built.memory.write(built.texelOf(3) + 128, std::as_bytes(std::span(&built.values[3], 1)));
    built.choose({3, 4});
    start(built);
    EXPECT_EQ(failureOf(built), "") << index;
  }
}

TEST_F(HeapHost, TakesTenThousandTextures) {
  constexpr u32 count = 10000;
  TableDispatch built(count, 10048);
  for (u32 entry = 0; entry < count; ++entry) {
    built.set(entry, TableKind::Uint);
  }
  built.choose(allBelow(count));
  start(built);
  EXPECT_EQ(failureOf(built), "");
  EXPECT_EQ(this->count(GCNSPV_COUNT_TRANSLATED), 1);
  // However long the table is, a lookup reads none of it.
  EXPECT_EQ(request(built).work->stages[0]->read_count, 0);
}

TEST_F(HeapHost, MakesAtMostOneVariantForEachKindOfImage) {
  for (const auto& [entries, index] : {std::pair(48U, std::string_view()), {16U, sixteenEntries}}) {
    TableDispatch built(entries, 64, index);
    built.set(0, TableKind::Uint);
    start(built);
    for (u32 change = 0; change < 600; ++change) {
      const u32 entry = built.random() % entries;
      built.set(entry, static_cast<TableKind>(built.random() % 7));
      built.choose({entry, 0});
      ASSERT_EQ(failureOf(built), "") << entries << " entries, change " << change;
    }
    EXPECT_LE(count(GCNSPV_COUNT_TRANSLATED), 5) << entries;
  }
}

TEST_F(HeapHost, BindsAShortTableAsArrays) {
  TableDispatch built(16, 64, sixteenEntries);
  fillWithEveryKind(built);
  start(built);
  const gcnspv_shader& shader = *request(built).work->stages[0]->shader;
  EXPECT_EQ(shader.flags & GCNSPV_SHADER_USES_HEAP, 0);
  ASSERT_GE(shader.image_count, 16);
  EXPECT_EQ(shader.images[15].binding, shader.images[0].binding);
  EXPECT_EQ(shader.images[0].flags & GCNSPV_BINDING_NEXT_ELEMENT, 0);
  EXPECT_NE(shader.images[15].flags & GCNSPV_BINDING_NEXT_ELEMENT, 0);
  EXPECT_EQ(failureOf(built), "");
}

/// It adds up the entries from the thread's own down to the first.
TEST_F(HeapHost, SeesTheBoundOfALoopCounter) {
  TableDispatch built(8, 64, "", R"(
      v_readfirstlane_b32 s15, v1
      s_min_i32 s15, s15, 7
    again:
      s_cmp_lt_i32 s15, 0
      s_cbranch_scc1 done
      s_mul_i32 s18, s15, 48
      s_load_dwordx8 s[36:43], s[8:9], s18
      s_waitcnt lgkmcnt(0)
      image_load v24, v[21:23], s[36:43] dmask:1 unorm
      s_waitcnt vmcnt(0)
      v_add_i32 v20, vcc, v20, v24
      s_sub_i32 s15, s15, 1
      s_branch again
    done:)");
  for (u32 entry = 0; entry < 8; ++entry) {
    built.set(entry, TableKind::Uint);
  }
  std::partial_sum(built.values.begin(), built.values.end(), built.values.begin());
  built.choose(allBelow(8));
  start(built);
  EXPECT_EQ(request(built).work->stages[0]->shader->image_count, 8);
  EXPECT_EQ(failureOf(built), "");
}

/// Each S# reads outside its texture: the texel if it wraps or clamps, or else a border.
TEST_F(HeapHost, TakesEachEntrysOwnSampler) {
  using Sampler = gcn::SamplerDescriptor;
  for (const std::string_view index : {std::string_view(), sixteenEntries}) {
    TableDispatch built(16, 64, index, R"(
        v_mov_b32 v21, 2.0
        v_mov_b32 v22, 0.5
        image_sample_lz v20, v[21:23], s[24:31], s[32:35] dmask:1)");
    for (u32 entry = 0; entry < 16; ++entry) {
      built.set(entry, entry % 3 == 0 ? TableKind::Scaled : TableKind::Float);
      Sampler sampler;
      if (entry % 4 != 0) {
        sampler.set(Sampler::clampX, indexOf(gcn::ClampMode::Border));
        sampler.set(Sampler::borderColorType, entry % 4 == 1 ? 2 : 0);
        // One that is not valid wraps, as a null one does.
        sampler.words[3] |= entry % 4 == 3 ? 1 << 20 : 0;
        built.values[entry] = entry % 4 == 1   ? std::bit_cast<u32>(1.0F)
                              : entry % 4 == 2 ? 0
                                               : built.values[entry];
      }
      built.memory.write(built.table + entry * built.entryBytes + 32,
                         std::as_bytes(std::span(sampler.words)));
    }
    built.choose(allBelow(16));
    start(built);
    EXPECT_EQ(failureOf(built), "") << index;
  }
}

TEST_F(HeapHost, GivesTheSizeOfTheChosenTexture) {
  for (const std::string_view index : {std::string_view(), sixteenEntries}) {
    TableDispatch built(16, 64, index, "image_get_resinfo v20, v20, s[24:31] dmask:1");
    for (u32 entry = 0; entry < 16; ++entry) {
      const auto descriptor = textureDescriptor(built.texels, built.values[entry] = entry + 3, 1);
      built.memory.write(built.table + entry * built.entryBytes,
                         std::as_bytes(std::span(descriptor.words)));
    }
    built.choose(allBelow(16));
    start(built);
    EXPECT_EQ(failureOf(built), "") << index;
  }
}

/// A try that missed a texture must leave no trace.
TEST_F(HeapHost, CountsEachAtomicOnce) {
  TableDispatch built(100, 256, "", R"(
      v_mov_b32 v24, 1
      image_atomic_add v24, v[20:23], s[24:31] dmask:1 unorm)");
  for (u32 entry = 0; entry < 100; ++entry) {
    built.set(entry, entry == 99 ? TableKind::Volume : TableKind::Uint);
  }
  built.choose({3, 99, 99, 50});
  built.expect.clear();
  for (const auto& [entry, added] : {std::pair(3U, 64U), {99U, 128U}, {50U, 64U}, {4U, 0U}}) {
    built.expect.push_back(
        {built.texelOf(entry), bytesOf(std::array{built.values[entry] + added})});
  }
  start(built);
  EXPECT_EQ(failureOf(built), "");
}

/// Stores to an entry's texture, runs `between`, and loads the texel again.
TableDispatch readingBack(std::string_view between) {
  TableDispatch built(64, 64, "",
                      fmt::format(R"(
      v_add_i32 v24, vcc, 1000, v1
      image_store v24, v[20:23], s[24:31] dmask:1 unorm glc
      s_waitcnt vmcnt(0)
      {}
      image_load v20, v[20:23], s[24:31] dmask:1 unorm glc)",
                                  between));
  for (u32 entry = 0; entry < 64; ++entry) {
    built.set(entry, TableKind::Uint);
    built.values[entry] = 1000 + entry;
  }
  built.choose(allBelow(64));
  return built;
}

TEST_F(HeapHost, ReadsBackWhatItStoredThroughTheSameEntry) {
  const TableDispatch built = readingBack("");
  start(built);
  EXPECT_EQ(failureOf(built), "");
}

TEST_F(HeapHost, ReadsBackWhatItStoredThroughAnotherCopyOfTheEntry) {
  // One word of the copy is one that the translator cannot tell to be the same.
  const TableDispatch built = readingBack(R"(s_brev_b32 s26, s26
                                             s_not_b32 s26, s26
                                             s_brev_b32 s26, s26
                                             s_not_b32 s26, s26)");
  start(built);
  EXPECT_EQ(failureOf(built), "");
}

TEST_F(HeapHost, NamesAnEntryThatIsATextureItHasStoredTo) {
  TableDispatch built(100, 64, "", R"(
      s_load_dwordx8 s[36:43], s[8:9], 0
      s_waitcnt lgkmcnt(0)
      image_store v1, v[20:23], s[36:43] dmask:1 unorm glc
      s_waitcnt vmcnt(0)
      image_load v20, v[20:23], s[24:31] dmask:1 unorm glc)");
  built.set(0, TableKind::Uint);
  built.set(70, TableKind::Uint);
  built.choose({70});
  start(built);
  EXPECT_EQ(failureOf(built), "");
  built.choose({0});
  EXPECT_NE(failureOf(built).find("has stored to"), std::string::npos);
  built.choose({70});
  EXPECT_EQ(failureOf(built), "");
}

/// It loops until the texel is not zero, which a miss would never give.
TEST_F(HeapHost, EndsALoopThatAMissWouldMakeEndless) {
  TableDispatch built(100, 64, "", R"(
    again:
      image_load v20, v[21:23], s[24:31] dmask:1 unorm
      s_waitcnt vmcnt(0)
      v_cmp_eq_u32 vcc, 0, v20
      s_cbranch_vccnz again)");
  built.set(70, TableKind::Uint);
  built.choose({70});
  start(built);
  const gcnspv_shader& shader = *request(built).work->stages[0]->shader;
  // Lavapipe ends any loop by itself, so the bound is looked for as well.
  const std::span spirv(shader.spirv, shader.spirv_words);
  EXPECT_NE(std::ranges::find(spirv, page_report::iterationsAfterMiss), spirv.end());
  EXPECT_EQ(failureOf(built), "");
}

TEST_F(HeapHost, ReadsBackWhatItStoredToAShortTable) {
  TableDispatch built(16, 64, sixteenEntries, R"(
      v_add_i32 v24, vcc, 1000, v1
      image_store v24, v[20:23], s[24:31] dmask:1 unorm glc
      s_waitcnt vmcnt(0)
      image_load v20, v[20:23], s[24:31] dmask:1 unorm glc)");
  for (u32 entry = 0; entry < 16; ++entry) {
    built.set(entry, entry % 4 == 0 ? TableKind::Uint : TableKind::Junk);
    built.values[entry] = entry % 4 == 0 ? 1000 + entry : 0;
  }
  built.choose(allBelow(16));
  start(built);
  EXPECT_EQ(failureOf(built), "");
}

TEST_F(HeapHost, StoresThroughAnArray) {
  TableDispatch built(16, 64, sixteenEntries, R"(
      v_add_i32 v24, vcc, 1000, v1
      image_store v24, v[20:23], s[24:31] dmask:1 unorm)");
  for (u32 entry = 0; entry < 16; ++entry) {
    built.set(entry, entry == 5 ? TableKind::Junk : TableKind::Uint);
  }
  built.choose({2, 5, 15});
  built.expect = {{built.texelOf(2), bytesOf(std::array{1002U})},
                  {built.texelOf(3), bytesOf(std::array{built.values[3]})},
                  {built.texelOf(15), bytesOf(std::array{1015U})}};
  start(built);
  EXPECT_EQ(request(built).work->stages[0]->shader->image_count, 16);
  EXPECT_EQ(failureOf(built), "");
}

TEST_F(HeapHost, NamesBadArguments) {
  const TableDispatch built(1, 64);
  start(built);
  gcnspv_vk_heap heap{};
  EXPECT_NE(refusalOf([&] { checked(gcnspv_vk_describe_heap, cache->get(), &heap); }).find("size"),
            std::string::npos);
  std::vector<std::byte> report(4 * GCNSPV_HEAP_MISS_BYTES);
  gcnspv_heap_entry entry{};
  std::size_t room = 1;
  EXPECT_NE(refusalOf([&] {
              checked(gcnspv_heap_take_misses, cache->translator(), report.data(), report.size(),
                      &entry, &room);
            }).find("entry_count"),
            std::string::npos);
  EXPECT_FALSE(takeMisses(cache->translator(), report).isAnyMissing);
  EXPECT_NE(describeHeap(cache->get()).set_layout, VK_NULL_HANDLE);
}

/// Its pixels take entry 75, which is the last, by the offset in v2 that `bound` may narrow.
CaseBuilder drawWithIndexFromVarying(std::string_view bound) {
  CaseBuilder built = CaseBuilder::drawing(R"(
      v_cmp_eq_u32 vcc, 1, v0
      v_mov_b32 v3, 0x40400000
      v_cndmask_b32 v1, -1.0, v3, vcc
      v_cmp_eq_u32 vcc, 2, v0
      v_cndmask_b32 v2, -1.0, v3, vcc
      v_mov_b32 v3, 0
      v_mov_b32 v4, 1.0
      v_mov_b32 v5, 0x960
      exp pos0 v1, v2, v3, v4 done
      exp param0 v5, v5, v5, v5
      s_endpgm)",
                                           fmt::format(R"(
      s_mov_b32 m0, s2
      v_interp_mov_f32 v2, p0, attr0.x
      {}
      v_readfirstlane_b32 s3, v2
      s_load_dwordx8 s[8:15], s[0:1], s3
      s_mov_b64 s[4:5], 0
      s_mov_b64 s[6:7], 0
      s_waitcnt lgkmcnt(0)
      image_sample v[4:7], v[0:1], s[8:15], s[4:7] dmask:0xf
      s_waitcnt vmcnt(0)
      exp mrt0 v4, v5, v6, v7 done vm
      s_endpgm)",
                                                       bound),
                                           8, 8);
  built.registers.spiPsInputCntl[0] |= gcn::ps_input_cntl::flatShade.mask();
  constexpr u32 color = 0x80402010;
  std::array<gcn::TextureDescriptor, 76> table{};
  table.back() = textureDescriptor(built.place(bytesOf(std::array{color})), 1, 1);
  const u64 address = built.place(bytesOf(table));
  built.addUserData(std::array{static_cast<u32>(address), static_cast<u32>(address >> 32)},
                    gcn::Stage::Pixel);
  built.expect = {{built.addTarget(), bytesOf(std::vector<u32>(64, color))}};
  return built;
}

TEST_F(HeapHost, TakesAnIndexFromAVarying) {
  const CaseBuilder built = drawWithIndexFromVarying("");
  start(built);
  EXPECT_EQ(failureOf(built), "");
}

TEST_F(HeapHost, SeesTheBoundOfAnIndexThatPixelsShare) {
  const CaseBuilder built = drawWithIndexFromVarying(R"(
      v_cvt_u32_f32 v3, v0
      v_or_b32 v3, v2, v3
      v_and_b32 v3, 0x60, v3
      v_add_i32 v2, vcc, 0x900, v3)");
  start(built);
  EXPECT_EQ(failureOf(built), "");
  const gcnspv_work& work = *request(built).work;
  const gcnspv_shader& pixel = *work.stages[work.stage_count - 1]->shader;
  EXPECT_EQ(pixel.flags & GCNSPV_SHADER_USES_HEAP, 0);
  EXPECT_EQ(pixel.image_count, 4);
}

TEST_F(HeapHost, KeepsWhatItLearnedInTheCacheFile) {
  const ScratchFolder folder;
  const std::string path = folder.path("shaders.cache");
  info.path = path.c_str();
  TableDispatch built(48, 64);
  fillWithEveryKind(built);
  start(built);
  EXPECT_EQ(failureOf(built), "");
  for (const bool warmsUp : {false, true}) {
    start(built);
    if (warmsUp) {
      cache->warmUp();
      EXPECT_EQ(cache->countPipelines(), 1);
    }
    EXPECT_EQ(failureOf(built), "");
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), 0);
    EXPECT_EQ(cache->countPipelines(), 1);
  }
  stop();
}

TEST_F(HeapHost, CapturesTheTexturesOfItsEntries) {
  TableDispatch built = tableWithGaps(300);
  start(built);
  request(built);
  const std::array<gcnspv_range, 1> table = {{{built.table, u64{301} * built.entryBytes}}};
  std::vector<gcnspv_heap_entry> entries(2, {{GCNSPV_HEAP_IMAGES, GCNSPV_BINDING_READ, 2}});
  std::ranges::copy(built.descriptorOf(0, TableKind::Uint).words, entries[0].descriptor);
  std::ranges::copy(built.descriptorOf(300, TableKind::Float).words, entries[1].descriptor);
  api::Capture capture(*context, {.size = sizeof(gcnspv_vk_capture_info),
                                  .workgroups = {1, 1, 1},
                                  .ranges = table.data(),
                                  .range_count = table.size(),
                                  .heap_entries = entries.data(),
                                  .heap_entry_count = entries.size()});
  capture.expectMemory(built.results, std::as_bytes(std::span(built.expect[0].bytes)));
  EXPECT_EQ(failureOnDevice(orThrow(parseCase(capture.text()))), "");
}

using HostWithoutHeap = VulkanHost;

TEST_F(HostWithoutHeap, BindsEachEntryOfAShortTable) {
  TableDispatch bounded(16, 64, sixteenEntries);
  fillWithEveryKind(bounded);
  start(bounded);
  EXPECT_EQ(failureOf(bounded), "");
  const gcnspv_shader& shader = *request(bounded).work->stages[0]->shader;
  EXPECT_TRUE(std::ranges::none_of(std::span(shader.images, shader.image_count), [](auto& image) {
    return (image.flags & GCNSPV_BINDING_NEXT_ELEMENT) != 0;
  }));
  const TableDispatch sparse = tableWithGaps(200);
  EXPECT_EQ(failureOf(sparse), "");
}

TEST_F(HostWithoutHeap, IsToldWhatALongTableNeeds) {
  TableDispatch built(100, 64);
  for (u32 entry = 0; entry < 100; ++entry) {
    built.set(entry, TableKind::Uint);
  }
  start(built);
  const std::string refusal = refusalOf([&] { request(built); });
  EXPECT_TRUE(refusal.starts_with("image_load")) << refusal;
  EXPECT_NE(refusal.find("GCNSPV_DESCRIPTOR_HEAP"), std::string::npos) << refusal;
}

TEST(Tables, ThatGoOnPastWhatIsLookedAtNameTheMissingFeature) {
  TranslationOptions options;
  options.device.descriptorIndexing = false;
  EXPECT_TRUE(translate(tableWithGaps(200).shader(gcn::Stage::Compute), options));
  const auto refused = translate(tableWithGaps(5000).shader(gcn::Stage::Compute), options);
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().code, ErrorCode::MissingFeature);
  EXPECT_NE(refused.error().message.find("descriptorIndexing"), std::string::npos);
}

TEST(Tables, OfAShaderFileConvert) {
  for (const std::string_view index : {std::string_view(), sixteenEntries}) {
    const TableDispatch built(16, 64, index);
    gcn::Shader shader = built.shader(gcn::Stage::Compute);
    shader.hasUserData = false;
    PassVerifier verifier;
    const Translation made = orThrow(translate(shader, {}, &verifier));
    EXPECT_TRUE(spv::validate(made.spirv));
    EXPECT_EQ(made.reflection.heapSet.has_value(), index.empty());
    EXPECT_EQ(made.reflection.images.size(), index.empty() ? 0 : 16);
  }
}

TEST(HeapDirectory, HoldsWhatAMapWould) {
  std::vector<u32> directory(256 * GCNSPV_HEAP_ENTRY_BYTES / 4);
  const std::size_t bytes = 4 * directory.size();
  std::mt19937 random(1);
  const auto entryFor = [](u32 number) {
    return gcnspv_heap_entry{{GCNSPV_HEAP_IMAGES, GCNSPV_BINDING_READ, 1 + number % 2},
                             {number / 2, 0, 0, 0, 0, 0, 0, 9}};
  };
  std::map<u32, u32> slots;
  for (u32 step = 0; step < 4000; ++step) {
    const u32 number = random() % 400;
    const gcnspv_heap_entry entry = entryFor(number);
    u32 slot = 0;
    checked(gcnspv_heap_find, directory.data(), bytes, &entry, &slot);
    ASSERT_EQ(slot, slots.contains(number) ? slots[number] : GCNSPV_HEAP_NO_SLOT) << step;
    if (random() % 2 == 0) {
      checked(gcnspv_heap_add, directory.data(), bytes, &entry, slots[number] = step);
    } else {
      checked(gcnspv_heap_remove, directory.data(), bytes, &entry);
      slots.erase(number);
    }
  }
}

TEST(HeapDirectory, NamesBadArguments) {
  std::array<u32, 2 * GCNSPV_HEAP_ENTRY_BYTES / 4> directory{};
  gcnspv_heap_entry entry = {{GCNSPV_HEAP_SAMPLERS}};
  const auto add = [&](std::size_t bytes) {
    ++entry.descriptor[0];
    return refusalOf([&] { checked(gcnspv_heap_add, directory.data(), bytes, &entry, 0); });
  };
  EXPECT_NE(add(100).find("power of two"), std::string::npos);
  EXPECT_EQ(add(sizeof directory), "");
  EXPECT_EQ(add(sizeof directory), "");
  EXPECT_NE(add(sizeof directory).find("too full"), std::string::npos);
  entry.view.binding = GCNSPV_HEAP_STORAGE_IMAGES;
  EXPECT_NE(add(sizeof directory).find("binding"), std::string::npos);
}

} // namespace
} // namespace gcnspv::test
