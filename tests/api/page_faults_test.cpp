#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/executor/replay.hpp"
#include "tests/api/vulkan_host.hpp"

#include <numeric>
#include <random>

namespace gcnspv::test {
namespace {

class PageFaults : public VulkanHost {
protected:
  PageFaults() { translatorFlags = GCNSPV_REPORT_PAGES; }

  /// How often the reference host runs the work, which must then have met its expectations.
  u32 roundsFor(const Case& guest) {
    start(guest);
    u32 rounds = 0;
    const auto counted = [&] {
      ++rounds;
      return request(guest);
    };
    EXPECT_EQ(judge(guest, guarded([&] {
                      return vulkan::replay(guest, own().host(), cache->get(), counted);
                    }))
                  .why,
              "");
    return rounds;
  }

  static void addPointer(CaseBuilder& guest, u64 address, Stage stage = Stage::Compute) {
    guest.addUserData(Words{static_cast<u32>(address), static_cast<u32>(address >> 32)}, stage);
  }
};

TEST_F(PageFaults, WorkRunsAgainFromUnchangedMemory) {
  // It adds to a bound buffer, to GDS and to a page; and loads across the end of another page.
  CaseBuilder guest = CaseBuilder::compute(R"(
      v_mov_b32 v1, 1
      buffer_atomic_add v1, off, s[0:3], 0
      s_mov_b32 m0, 4
      v_mov_b32 v0, 0
      ds_add_rtn_u32 v8, v0, v1 gds
      v_mov_b32 v2, s4
      v_mov_b32 v3, s5
      flat_load_dwordx2 v[4:5], v[2:3]
      v_mov_b32 v2, s6
      v_mov_b32 v3, s7
      s_waitcnt 0
      v_add_i32 v4, vcc, v4, v5
      v_add_i32 v4, vcc, v4, v8
      flat_atomic_add v[2:3], v4
      s_endpgm)",
                                           1);
  guest.expect.push_back({guest.addBuffer(bytesOf(Words{10})), bytesOf(Words{11})});
  addPointer(guest, guest.place(countingWords(8192)) + GCNSPV_PAGE_BYTES - 4);
  const u64 sum = guest.place(bytesOf(Words{1000000}));
  addPointer(guest, sum);
  guest.expect.push_back({sum, bytesOf(Words{1000000 + 4095 + 4096})});
  EXPECT_EQ(roundsFor(guest), 2);

  translatorFlags = 0;
  EXPECT_EQ(roundsFor(guest), 1);
  EXPECT_EQ(request(guest).work->stages[0]->shader->page_report, nullptr);
}

TEST_F(PageFaults, AListIsChasedInFewRoundsThoughAMissMakesItsLoopEndless) {
  // Each node is the offset of the next. Only -1 ends the list, and zero is its head.
  CaseBuilder guest = CaseBuilder::compute(R"(
      s_mov_b32 s10, 0
      s_mov_b32 s11, 0
    next:
      s_add_u32 s11, s11, 1
      s_load_dword s10, s[4:5], s10
      s_waitcnt lgkmcnt(0)
      s_cmp_eq_i32 s10, -1
      s_cbranch_scc0 next
      v_mov_b32 v1, s11
      buffer_store_dword v1, off, s[0:3], 0
      s_endpgm)");
  constexpr u32 nodes = 300;
  guest.expect.push_back({guest.addBuffer(Bytes(4)), bytesOf(Words{nodes})});
  constexpr u64 start = 0x40'0000'0000;
  addPointer(guest, start);
  Words offsets(nodes + 1, ~0U);
  for (u32 node = 0; node < nodes; ++node) {
    offsets[node] = node << 20;
  }
  std::shuffle(offsets.begin() + 1, offsets.end() - 1, std::mt19937(1));
  for (u32 node = 0; node < nodes; ++node) {
    guest.memory.map(start + offsets[node], bytesOf(Words{offsets[node + 1]}));
  }
  const u32 rounds = roundsFor(guest);
  EXPECT_GT(rounds, 2);
  EXPECT_LE(rounds, 6);
}

TEST_F(PageFaults, WhatTheGuestLacksIsNoMissAndEndsNoLoop) {
  CaseBuilder guest = CaseBuilder::compute(R"(
      s_mov_b32 s10, 0
      v_mov_b32 v2, 0x1230000
      v_mov_b32 v3, 0
      v_mov_b32 v1, 0
    next:
      flat_load_dword v4, v[2:3]
      s_waitcnt 0
      v_add_i32 v1, vcc, v1, v4
      v_add_i32 v1, vcc, 1, v1
      flat_store_dword v[2:3], v1
      s_add_u32 s10, s10, 1
      s_cmp_eq_u32 s10, 20000
      s_cbranch_scc0 next
      buffer_store_dword v1, off, s[0:3], 0
      s_endpgm)",
                                           1);
  guest.expect.push_back({guest.addBuffer(Bytes(4)), bytesOf(Words{20000})});
  EXPECT_EQ(roundsFor(guest), 1);
}

TEST_F(PageFaults, VerticesReportMissesAndPixelsReportWrites) {
  const std::string pointer = "v_mov_b32 v2, s0\n v_mov_b32 v3, s1\n v_mov_b32 v4, 42\n";
  const std::string vertex = pointer + R"(
      v_lshlrev_b32 v0, 4, v0
      v_add_i32 v2, vcc, v0, v2
      flat_load_dwordx4 v[4:7], v[2:3]
      s_waitcnt 0
      exp pos0 v4, v5, v6, v7 done
      s_endpgm)";
  for (const bool stores : {false, true}) {
    const std::string pixel = fmt::format("{}{}\n exp mrt0 v4, v4, v4, v4 done vm\n s_endpgm",
                                          pointer, stores ? "flat_atomic_add v[2:3], v4" : "");
    CaseBuilder guest = CaseBuilder::drawing(vertex, pixel, 4, 4);
    guest.expect.push_back({guest.addTarget("R32_UINT"), bytesOf(Words(16, 42))});
    const std::vector<float> corners = {-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1};
    addPointer(guest, guest.place(bytesOf(corners)), Stage::Vertex);
    const u64 sum = guest.place(Bytes(4));
    addPointer(guest, sum, Stage::Pixel);
    guest.expect.push_back({sum, bytesOf(Words{stores ? 16 * 42U : 0})});
    EXPECT_EQ(roundsFor(guest), stores ? 1 : 2);
  }
}

TEST(PageReport, IsTakenInPiecesAndLeftAsZeros) {
  Words report(GCNSPV_PAGE_REPORT_BYTES / 4);
  std::vector<std::pair<u64, u32>> marked;
  for (const u32 page : {0U, 15U, 16U, 8191U, 8192U, 1U << 20, (1U << 26) - 1}) {
    const u32 flags = 1 + page % 3;
    report[page >> 18] |= 1U << (page >> 13 & 31);
    report[256 + page / 16] |= flags << page % 16 * 2;
    marked.emplace_back(u64{page} * GCNSPV_PAGE_BYTES, flags);
  }
  report.back() = 1;
  std::vector<std::pair<u64, u32>> taken;
  std::array<gcnspv_page, 2> pages{};
  for (std::size_t count = pages.size(); count == pages.size();) {
    count = gcnspv_take_pages(report.data(), pages.data(), pages.size());
    for (const auto [address, flags] : std::span(pages).first(count)) {
      taken.emplace_back(address, flags);
    }
  }
  EXPECT_EQ(taken, marked);
  EXPECT_TRUE(report == Words(report.size()));
}

} // namespace
} // namespace gcnspv::test
