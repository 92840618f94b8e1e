#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/executor/replay.hpp"
#include "tests/api/vulkan_host.hpp"
#include "tests/support/process.hpp"

#include <numeric>

namespace gcnspv::test {
namespace {

/// A table holds a V#, an index into a second table and a constant. Each thread stores its word of
/// the V#'s buffer plus the indexed word plus the constant. To `stale`, the GPU has written
/// nothing.
class GpuWritten : public VulkanHost {
protected:
  GpuWritten() {
    const u64 output = guest.addBuffer(Bytes(256), 4);
    const Buffer input = bufferDescriptor(guest.place(countingWords(64)), 256, 4);
    const auto [a, b, c, d] = input.words;
    table = guest.place(bytesOf(Words{a, b, c, d, 8, 5000}));
    const u64 second = guest.place(bytesOf(Words{100, 200, 300}));
    guest.addUserData(Words{static_cast<u32>(table), static_cast<u32>(table >> 32),
                            static_cast<u32>(second), static_cast<u32>(second >> 32)});
    Words sums(64);
    std::iota(sums.begin(), sums.end(), 5300);
    guest.expect.push_back({output, bytesOf(sums)});
    stale = guest;
  }

  void forget(gcnspv_range range) {
    const Bytes zeros(range.bytes);
    stale.memory.write(range.address, std::as_bytes(std::span(zeros)));
  }
  void loadOnDevice(u32 stages, const std::vector<gcnspv_range>& ranges) {
    const gcnspv_device_loads loads = {sizeof loads, stages, ranges.data(), ranges.size()};
    context->setDeviceLoads(&loads);
  }
  /// Lookups see the stale memory, and the device the other.
  std::string failure() {
    return judge(guest, guarded([&] {
                   return vulkan::replay(guest, own().host(), cache->get(),
                                         [&] { return request(stale); });
                 }))
        .why;
  }

  CaseBuilder guest = CaseBuilder::compute(R"(
      s_load_dwordx4 s[12:15], s[4:5], 0
      s_load_dwordx2 s[16:17], s[4:5], 4
      s_waitcnt lgkmcnt(0)
      s_load_dword s16, s[6:7], s16
      buffer_load_dword v1, v0, s[12:15], 0 idxen
      s_waitcnt 0
      v_add_i32 v1, vcc, s16, v1
      v_add_i32 v1, vcc, s17, v1
      buffer_store_dword v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  Case stale;
  u64 table;
};

TEST_F(GpuWritten, AStageMakesAllItsLoadsOnTheDevice) {
  translatorFlags = GCNSPV_REPORT_PAGES;
  start(stale);
  forget({table, 24});
  EXPECT_NE(failure(), "");
  loadOnDevice(1 << GCNSPV_STAGE_PIXEL, {});
  EXPECT_NE(failure(), "");
  loadOnDevice(1 << GCNSPV_STAGE_COMPUTE, {});
  EXPECT_EQ(failure(), "");
  const gcnspv_bound_stage& stage = *request(stale).work->stages[0];
  EXPECT_EQ(stage.read_count, 0);
  ASSERT_EQ(stage.shader->paged_buffer_count, 1);
  EXPECT_EQ(stage.paged_buffers[0].address, table);
  EXPECT_EQ(stage.paged_buffers[0].bytes, 24);

  context->setDeviceLoads(nullptr);
  EXPECT_EQ(request(stale).work->stages[0]->shader->page_table, nullptr);
}

TEST_F(GpuWritten, ARangeTakesOnlyItsOwnLoadsToTheDevice) {
  // The V#, its size alone, the index, and the constant's last bytes.
  for (const gcnspv_range range :
       {gcnspv_range{table, 16}, {table + 8, 4}, {table + 16, 4}, {table + 21, 3}}) {
    SCOPED_TRACE(range.address - table);
    stale = guest;
    start(stale);
    EXPECT_EQ(failure(), "");
    forget(range);
    EXPECT_NE(failure(), "");
    loadOnDevice(0, {{table + 4096, 64}, range, {table - 64, 64}, {range.address, 1}});
    EXPECT_EQ(failure(), "");
    EXPECT_EQ(request(stale).work->stages[0]->shader->buffer_count,
              range.address < table + 16 ? 1 : 2);
  }
}

TEST_F(GpuWritten, ARangeElsewhereCostsNoVariant) {
  start(stale);
  const gcnspv_shader* usual = request(stale).work->stages[0]->shader;
  loadOnDevice(0, {{table + 24, 4096}});
  EXPECT_EQ(request(stale).work->stages[0]->shader, usual);
}

TEST_F(GpuWritten, AWarmUpRebuildsThePipelines) {
  const ScratchFolder folder;
  const std::string path = folder.path("game.cache");
  info.path = path.c_str();
  forget({table, 16});
  for (const bool isWarm : {false, true}) {
    start(stale);
    if (isWarm) {
      cache->warmUp();
      EXPECT_EQ(cache->countPipelines(), 2);
    }
    loadOnDevice(0, {{table, 16}});
    EXPECT_EQ(failure(), "");
    loadOnDevice(1 << GCNSPV_STAGE_COMPUTE, {});
    EXPECT_EQ(failure(), "");
    EXPECT_EQ(count(GCNSPV_COUNT_TRANSLATED), isWarm ? 0 : 2);
  }
  stop();
}

TEST_F(GpuWritten, BadArgumentsAreNamedAndChangeNothing) {
  start(stale);
  forget({table, 24});
  loadOnDevice(0, {{table, 24}});
  expectError([&] { loadOnDevice(1 << 6, {}); }, GCNSPV_ERROR_BAD_INPUT, "`stages`");
  const gcnspv_device_loads loads = {sizeof loads, 0, nullptr, 1};
  expectError([&] { context->setDeviceLoads(&loads); }, GCNSPV_ERROR_BAD_INPUT, "`ranges`");
  EXPECT_EQ(failure(), "");
}

using BufferBindings = VulkanHost;

TEST_F(BufferBindings, GiveTheirDescriptorsSizesAndKindsInProgramOrder) {
  CaseBuilder guest = CaseBuilder::compute(R"(
      s_buffer_load_dword s20, s[12:15], 0
      s_waitcnt lgkmcnt(0)
      s_cmp_eq_u32 s20, 0
      s_cbranch_scc1 else
      buffer_load_format_x v1, v0, s[8:11], 0 idxen
      s_branch join
    else:
      buffer_load_dword v1, v0, s[4:7], 0 offen
    join:
      s_waitcnt vmcnt(0)
      buffer_atomic_add v1, off, s[0:3], 0
      s_endpgm)");
  guest.expect.push_back({guest.addBuffer(Bytes(4)), bytesOf(Words{63 * 32})});
  guest.addBuffer(Bytes(4096));
  guest.addBuffer(countingWords(64), 4);
  guest.addBuffer(Bytes(6, 1));
  start(guest);
  EXPECT_EQ(failureOf(guest), "");
  const gcnspv_bound_stage& stage = *request(guest).work->stages[0];
  ASSERT_EQ(stage.shader->buffer_count, 4);
  const std::span<const u32> userData = guest.registers.program(Stage::Compute).userData;
  for (u32 i = 0; i < 4; ++i) {
    EXPECT_TRUE(std::ranges::equal(stage.guest_buffers[i].words, userData.subspan(12 - 4 * i, 4)))
        << i;
    EXPECT_EQ(stage.guest_buffers[i].address, stage.buffers[i].base);
    EXPECT_EQ(stage.guest_buffers[i].bytes, (Words{6, 256, 4096, 4}[i]));
    EXPECT_EQ(stage.shader->buffers[i].flags & (GCNSPV_BUFFER_FORMATTED | GCNSPV_BUFFER_ATOMIC),
              (Words{0, GCNSPV_BUFFER_FORMATTED, 0, GCNSPV_BUFFER_ATOMIC}[i]));
  }
}

TEST(ImageBindings, ComeInProgramOrder) {
  CaseBuilder guest = CaseBuilder::compute(R"(
      s_load_dwordx16 s[8:23], s[0:1], 0
      s_load_dwordx8 s[24:31], s[0:1], 16
      s_waitcnt lgkmcnt(0)
      image_load v4, v[0:3], s[24:31] dmask:1 unorm
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc1 join
      image_load v4, v[0:3], s[8:15] dmask:1 unorm
    join:
      s_waitcnt vmcnt(0)
      image_store v4, v[0:3], s[16:23] dmask:1 unorm
      s_endpgm)");
  std::array<Texture, 3> textures;
  std::ranges::generate(textures,
                        [&] { return textureDescriptor(guest.place(Bytes(256)), 64, 1); });
  const u64 table = guest.place(bytesOf(textures));
  guest.addUserData(Words{static_cast<u32>(table), static_cast<u32>(table >> 32)});
  Host host(guest);
  const gcnspv_bound_stage& stage = *host.lookUp().stages[0];
  ASSERT_EQ(stage.shader->image_count, 3);
  for (u32 i = 0; i < 3; ++i) {
    EXPECT_EQ(stage.images[8 * i], textures[(i + 2) % 3].words[0]);
  }
}

TEST_F(BufferBindings, OneThatGoesThroughThePageTableGivesItsRange) {
  CaseBuilder guest = CaseBuilder::compute(R"(
      buffer_store_format_x v0, v0, s[0:3], s4 idxen
      s_endpgm)");
  const u64 output = guest.addBuffer(Bytes(4096), 4);
  guest.addUserData(Words{64});
  guest.expect.push_back({output + 64, countingWords(64)});
  translatorFlags = GCNSPV_REPORT_PAGES;
  start(guest);
  EXPECT_EQ(failureOf(guest), "");
  const gcnspv_bound_stage& stage = *request(guest).work->stages[0];
  EXPECT_EQ(stage.shader->buffer_count, 0);
  ASSERT_EQ(stage.shader->paged_buffer_count, 1);
  EXPECT_EQ(stage.shader->paged_buffers[0].flags, GCNSPV_BINDING_WRITTEN | GCNSPV_BUFFER_FORMATTED);
  EXPECT_EQ(stage.paged_buffers[0].address, output);
  EXPECT_EQ(stage.paged_buffers[0].bytes, 4096);
}

} // namespace
} // namespace gcnspv::test
