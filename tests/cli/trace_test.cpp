#include "emulator-hooks/cases/case_file.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/case_builder.hpp"

#include <fmt/format.h>

namespace gcnspv::test {
namespace {

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) {
    ++count;
  }
  return count;
}

/// The first line that has `part`.
std::string lineWith(const std::string& text, const std::string& part) {
  const std::size_t at = text.find(part);
  const std::size_t start = at != std::string::npos ? text.rfind('\n', at) + 1 : text.size();
  return text.substr(start, text.find('\n', start) - start);
}

/// Thread n of 2 by 1 workgroups of 16 by 5 loops n % 4 times, and adds `step` if n is odd.
CaseBuilder loopingThreads(u32 step) {
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
             v_mad_u32_u24 v0, v1, 16, v0
             s_mulk_i32 s4, 80
             v_add_i32 v0, vcc, s4, v0
             v_and_b32 v1, 3, v0
             v_mov_b32 v2, 0
             s_mov_b64 s[8:9], exec
      again: v_cmpx_ne_u32 vcc, 0, v1
             s_cbranch_execz done
             v_and_b32 v3, 1, v0
             v_cmp_eq_u32 vcc, 1, v3
             s_and_saveexec_b64 s[10:11], vcc
             s_cbranch_execz even
             v_add_i32 v2, vcc, {}, v2
      even:  s_mov_b64 exec, s[10:11]
             v_subrev_i32 v1, vcc, 1, v1
             s_branch again
      done:  s_mov_b64 exec, s[8:9]
             buffer_store_dword v2, v0, s[0:3], 0 idxen
             s_endpgm)",
                                                       step),
                                           16);
  built.registers.computeNumThread[1] = 5;
  built.dispatch = {2, 1, 1};
  std::vector<u32> sums(160);
  for (u32 n = 1; n < sums.size(); n += 2) {
    sums[n] = n % 4 * step;
  }
  built.expect.push_back({built.addBuffer(Bytes(4 * sums.size()), 4), bytesOf(sums)});
  return built;
}

/// Each instance covers the pixels with x + y < 3 of 4 by 4, at a depth of a quarter of its number.
/// Red is that number times `scale`, and the pixel shader discards instance 1.
CaseBuilder overdrawnTriangles(std::string_view scale = "0.5", std::string_view sum = "v_add_f32") {
  const std::string vertex = fmt::format(R"(
      v_mov_b32 v6, 0.75
      v_cmp_eq_u32 vcc, 1, v0
      v_cndmask_b32 v1, -1.0, v6, vcc
      v_cmp_eq_u32 vcc, 2, v0
      v_cndmask_b32 v2, -1.0, v6, vcc
      v_cvt_f32_u32 v3, v3
      v_mul_f32 v4, 0.25, v3
      v_mov_b32 v5, 1.0
      v_mul_f32 v6, {}, v3
      v_cvt_pkrtz_f16_f32 v7, v1, v2
      exp pos0 v1, v2, v4, v5 done
      exp param0 v3, v6, v3, v3
      s_endpgm)",
                                         scale);
  const std::string pixel = fmt::format(R"(
      s_mov_b32 m0, s0
      v_interp_p1_f32 v2, v0, attr0.x
      v_interp_p2_f32 v2, v1, attr0.x
      v_interp_p1_f32 v3, v0, attr0.y
      v_interp_p2_f32 v3, v1, attr0.y
      v_rndne_f32 v2, v2
      v_cmpx_neq_f32 vcc, 1.0, v2
      s_cbranch_execz end
      {} v4, 4.0, v2
 end: exp mrt0 v3, v4, v4, v4 done vm
      s_endpgm)",
                                        sum);
  CaseBuilder built = CaseBuilder::drawing(vertex, pixel, 4, 4);
  built.draw->instances = 3;
  built.expect.push_back({built.addTarget(), {255, 255, 255, 255}});
  return built;
}

class Trace : public testing::Test {
protected:
  std::string save(const std::string& name, const Case& testCase) const {
    return folder.write(name + ".case.json", formatCase(testCase));
  }

  /// Requires that it changed no result, and that the validation layer is content.
  static Finished trace(Strings arguments, int status = 0) {
    arguments.insert(arguments.begin(), {"trace", "--validation-layer"});
    const Finished finished = runCommand(arguments);
    EXPECT_EQ(finished.status, status) << finished.out << finished.err;
    EXPECT_EQ(finished.err.find("another result"), std::string::npos);
    return finished;
  }

  ScratchFolder folder;
  const std::string saved = folder.path("saved.json");
};

TEST_F(Trace, AThreadListsWhatRanForItInEveryWaveModel) {
  const std::string path = save("loop", loopingThreads(5));
  // Thread 147 is in the second wave, which is not full, of the second workgroup.
  trace({path, "--thread", "19,4", "--backend", "interpreter", "-o", saved});
  for (const char* model : {"lane", "partial", "folded"}) {
    SCOPED_TRACE(model);
    const std::string own = folder.path(model);
    const Finished run =
        trace({path, "--workgroup", "1", "--thread", "3,4", "--wave-model", model, "-o", own});
    EXPECT_TRUE(holds(run.err, fmt::format("in the {} wave model; the case passes", model)));
    const std::string listing = trace({own}).out;
    EXPECT_TRUE(listing.starts_with("lane 3 of wave 1 in workgroup 1,0,0\n")) << listing;
    EXPECT_TRUE(holds(lineWith(listing, "s_mulk_i32"), "s4 = 0x00000050 (80)"));
    EXPECT_EQ(occurrences(listing, "vcc, 5, v2"), 3U);
    EXPECT_TRUE(holds(lineWith(listing, "buffer_store_dword"), "v2 = 0x0000000f (15)"));
    // 6 before the loop, 10 in each round, the last test, and 3 after it.
    EXPECT_EQ(trace({own, "--compare", saved}).out, "the traces agree in all 40 steps\n");
  }
  const std::string even = trace({path, "--thread", "2"}).out;
  EXPECT_EQ(occurrences(even, "vcc, 5, v2"), 0U);
  EXPECT_TRUE(holds(lineWith(even, "s_and_saveexec_b64"), "exec = off"));
}

TEST_F(Trace, AChangedInstructionIsFoundForAThread) {
  trace(
      {save("good", loopingThreads(5)), "--thread", "3", "--backend", "interpreter", "-o", saved});
  const std::string out = trace({save("bad", loopingThreads(6)), "--compare", saved}, 1).out;
  EXPECT_TRUE(out.starts_with("the first difference is in step 13 of lane 3 of wave 0")) << out;
  EXPECT_TRUE(holds(lineWith(out, "- 0x"), "vcc, 5, v2"));
  EXPECT_TRUE(holds(lineWith(out, "+ 0x"), "v2 = 0x00000006 (6)"));
}

TEST_F(Trace, AChangedInstructionIsFoundForAVertex) {
  trace({save("good", overdrawnTriangles()), "--vertex", "2", "--instance", "2", "-o", saved});
  const std::string out =
      trace({save("bad", overdrawnTriangles("4.0")), "--compare", saved}, 1).out;
  EXPECT_TRUE(out.starts_with("the first difference is in step 9 of vertex 2 of instance 2\n"))
      << out;
  EXPECT_TRUE(holds(lineWith(out, "- 0x"), "v6 = 0x3f800000 (1.0)"));
  EXPECT_TRUE(holds(lineWith(out, "+ 0x"), "v6 = 0x41000000 (8.0)"));
}

TEST_F(Trace, AChangedInstructionIsFoundForAPixel) {
  CaseBuilder good = overdrawnTriangles();
  CaseBuilder bad = overdrawnTriangles("0.5", "v_sub_f32");
  good.draw->instances = bad.draw->instances = 1;
  trace({save("good", good), "--pixel", "1,1", "-o", saved});
  const std::string out = trace({save("bad", bad), "--compare", saved}, 1).out;
  EXPECT_TRUE(out.starts_with("the first difference is in step 9 of pixel 1,1")) << out;
  EXPECT_TRUE(holds(lineWith(out, "- 0x"), "v_add_f32"));
  EXPECT_TRUE(holds(lineWith(out, "+ 0x"), "v_sub_f32"));
}

TEST_F(Trace, AnEditedListingIsTraced) {
  const std::string path = save("loop", loopingThreads(5));
  trace({path, "--thread", "3", "--backend", "interpreter", "-o", saved});
  // The longer instruction moves all the code after it.
  std::string listing = runCommand({"disasm", path}).out;
  listing.replace(listing.find("vcc, 5, v2"), 10, "vcc, 500, v2");
  const std::string edited = folder.write("edited.s", listing);
  const std::string out = trace({path, "--replace", edited, "--compare", saved}, 1).out;
  EXPECT_TRUE(holds(lineWith(out, "+ 0x"), "v2 = 0x000001f4 (500)"));
  trace({path, "--thread", "2", "--backend", "interpreter", "-o", saved});
  EXPECT_TRUE(holds(trace({path, "--replace", edited, "--compare", saved}).out, "agree in all"));
}

TEST_F(Trace, AnEditThatMovesTheProgramCounterIsFound) {
  CaseBuilder built = CaseBuilder::compute(R"(s_getpc_b64 s[8:9]
                                              s_add_u32 s8, s8, 0x100
                                              s_addc_u32 s9, s9, 0
                                              s_mov_b64 s[10:11], s[8:9]
                                              s_mov_b32 s8, 7
                                              s_add_u32 s8, s8, 5
                                              v_mov_b32 v1, s8
                                              buffer_store_dword v1, off, s[0:3], 0
                                              s_endpgm)",
                                           12);
  built.addBuffer(Bytes(4));
  const std::string path = save("pc", built);
  EXPECT_TRUE(holds(trace({path, "--thread", "010"}).out, "lane 10 "));
  trace({path, "--thread", "0", "-o", saved});
  std::string listing = runCommand({"disasm", path}).out;
  listing.replace(listing.find("s8, s8, 5"), 9, "s8, s8, 500");
  const std::string out =
      trace({path, "--replace", folder.write("edited.s", listing), "--compare", saved}, 1).out;
  EXPECT_TRUE(holds(lineWith(out, "+ 0x"), "s8 = 0x000001fb (507)"));
}

TEST_F(Trace, ChangedDataIsFoundWhereItIsFirstRead) {
  const auto loading = [&](float number) {
    CaseBuilder built = CaseBuilder::compute(R"(v_mov_b32 v2, 1.0
                                                buffer_load_dword v1, off, s[0:3], 0
                                                buffer_store_dword v1, off, s[0:3], 0 offset:4
                                                s_endpgm)",
                                             1);
    built.addBuffer(bytesOf(std::array{number, 0.0F}));
    return save("load", built);
  };
  trace({loading(1), "--thread", "0", "-o", saved});
  const std::string path = loading(1 + 0x1p-22F);
  EXPECT_TRUE(holds(lineWith(trace({path, "--compare", saved, "--ulp", "1"}, 1).out, "+ 0x"),
                    "buffer_load_dword"));
  EXPECT_TRUE(holds(trace({path, "--compare", saved, "--ulp", "2"}).out, "agree in all 4 steps"));
}

TEST_F(Trace, APixelHasARunForEachFragmentAndShowsDiscards) {
  const std::string path = save("draw", overdrawnTriangles());
  const Finished lane = trace({path, "--pixel", "1,1", "--wave-model", "lane", "-o", saved});
  EXPECT_TRUE(holds(lane.err, "the case passes"));
  const std::string listing = trace({saved}).out;
  EXPECT_EQ(occurrences(listing, "pixel 1,1, fragment "), 3U) << listing;
  EXPECT_TRUE(holds(listing, "of 3, at depth 0.25\n"));
  EXPECT_EQ(occurrences(listing, "the fragment is discarded"), 1U);
  EXPECT_EQ(occurrences(listing, "exp mrt0"), 2U);
  EXPECT_TRUE(holds(listing, "v4 = 0x40c00000 (6.0)"));
  // Vulkan interpolates in one step.
  EXPECT_TRUE(lineWith(listing, "v_interp_p1_f32").ends_with("v2 = ?"));
  EXPECT_EQ(trace({path, "--wave-model", "partial", "--compare", saved}).out,
            "the traces agree in all 29 steps\n");

  CaseBuilder fewer = overdrawnTriangles();
  fewer.draw->instances = 2;
  EXPECT_TRUE(holds(lineWith(trace({save("fewer", fewer), "--compare", saved}, 1).out, "- pixel"),
                    "at depth 0.5"));
  // This one is only a helper of its quad.
  for (const char* model : {"lane", "partial"}) {
    EXPECT_TRUE(holds(trace({path, "--pixel", "3,1", "--wave-model", model}).out,
                      "did not run for pixel 3,1: nothing covered it"));
  }
}

TEST_F(Trace, AVertexHasARunForEachInstance) {
  CaseBuilder built = overdrawnTriangles();
  built.draw->vertices = 6;
  built.draw->indices = {built.place(bytesOf(std::array<u16, 6>{0, 1, 2, 2, 1, 0})), 2};
  const std::string path = save("draw", built);
  const std::string listing = trace({path, "--vertex", "1"}).out;
  EXPECT_EQ(occurrences(listing, "vertex 1 of instance "), 3U) << listing;
  EXPECT_TRUE(
      holds(lineWith(listing, "exp pos0"), "v1 = 0x3f400000 (0.75), v2 = 0xbf800000 (-1.0)"));
  EXPECT_TRUE(holds(listing, "v7 = 0xbc003a00 (0.75, -1)"));
  EXPECT_EQ(trace({path, "--vertex", "3"}).out, "the shader did not run for vertex 3\n");
}

TEST_F(Trace, ValuesFromOtherLanesAreTheInterpreters) {
  CaseBuilder built = CaseBuilder::compute(R"(v_cmp_gt_u32 vcc, 40, v0
                                              s_bcnt1_i32_b64 s8, vcc
                                              v_readlane_b32 s9, v0, 61
                                              ds_swizzle_b32 v1, v0 offset:0x041f
                                              v_cvt_f64_u32 v[2:3], v1
                                              v_add_i32 v1, vcc, s8, v1
                                              v_add_i32 v1, vcc, s9, v1
                                              buffer_store_dword v1, v0, s[0:3], 0 idxen
                                              s_endpgm)");
  built.addBuffer(Bytes(256), 4);
  const std::string path = save("wave", built);
  trace({path, "--thread", "50", "-o", saved});
  const std::string listing = trace({saved}).out;
  for (const char* value : {"vcc = off", "s8 = 0x00000028 (40), scc = 1", "s9 = 0x0000003d (61)",
                            "v[2:3] = 0x4049800000000000 (51.0)", "v1 = 0x00000098 (152)"}) {
    EXPECT_TRUE(holds(listing, value));
  }
  trace({path, "--backend", "interpreter", "--compare", saved});
}

TEST_F(Trace, AThreadIsFoundWhenWorkgroupsTakeTurns) {
  // Few devices have this much LDS, and only the device knows how many workgroups need it.
  CaseBuilder built = CaseBuilder::compute(R"(s_mov_b32 m0, -1
                                              v_lshlrev_b32 v1, 9, v0
                                              v_add_i32 v2, vcc, s4, v0
                                              ds_write_b32 v1, v2
                                              s_barrier
                                              v_xor_b32 v1, 0x8000, v1
                                              ds_read_b32 v2, v1
                                              v_mov_b32 v3, s4
                                              v_mad_u32_u24 v0, v3, 64, v0
                                              v_cmpx_gt_u32 vcc, 0x8000, v1
                                              buffer_store_dword v2, v0, s[0:3], 0 idxen
                                              s_endpgm)",
                                           128);
  built.registers.program(gcn::Stage::Compute).rsrc2 |= gcn::rsrc2::computeLdsSize.holding(128);
  built.dispatch = {70, 1, 1};
  built.addBuffer(Bytes(std::size_t{71} * 256), 4);
  built.indirect = {built.place(bytesOf(built.dispatch))};
  const std::string out = trace({save("turns", built), "--workgroup", "69", "--thread", "65"}).out;
  EXPECT_TRUE(holds(lineWith(out, "ds_read_b32"), "v2 = 0x00000046 (70)"));
  EXPECT_EQ(occurrences(out, "s_endpgm"), 1U);
}

TEST_F(Trace, WhatTheShaderNeverUsesIsNotFetched) {
  // The table's last words, and the second buffer, are not mapped.
  CaseBuilder built = CaseBuilder::compute(R"(s_load_dwordx4 s[12:15], s[8:9], 0
                                              buffer_load_dword v2, off, s[4:7], 0
                                              v_readfirstlane_b32 s20, v0
                                              v_mov_b32 v1, s13
                                              buffer_store_dword v1, off, s[0:3], 0
                                              s_endpgm)",
                                           1);
  built.expect.push_back({built.addBuffer(Bytes(4)), {9, 0, 0, 0}});
  built.addUserData(bufferDescriptor(0xdead0000, 4).words);
  const u64 table = built.place(bytesOf(std::array{8U, 9U}));
  built.addUserData(std::array{static_cast<u32>(table), static_cast<u32>(table >> 32)});
  const Finished run = trace({save("unused", built), "--thread", "0", "--wave-model", "lane"});
  EXPECT_TRUE(holds(run.err, "the case passes"));
  for (const char* value : {"s13 = 0x00000009 (9), s14 = ?, s15 = ?", "v2 = ?", "s20 = ?"}) {
    EXPECT_TRUE(holds(run.out, value));
  }
}

TEST_F(Trace, AFullRecordSaysSo) {
  const std::string path = save("loop", loopingThreads(5));
  for (const char* backend : {"vulkan", "interpreter"}) {
    const std::string cut =
        trace({path, "--thread", "3", "--backend", backend, "--max-steps", "39"}).out;
    EXPECT_EQ(occurrences(cut, "\n  0x"), 39U);
    EXPECT_TRUE(holds(cut, "the record is full"));
    EXPECT_EQ(
        trace({path, "--thread", "3", "--backend", backend, "--max-steps", "40", "-o", saved}).out,
        "");
  }
  EXPECT_TRUE(holds(trace({path, "--max-steps", "7", "--compare", saved}).out,
                    "agree in their first 7 steps\nthe record is full"));

  // These entries overflow the buffer on the device.
  CaseBuilder lengthy = CaseBuilder::compute(R"(again: s_add_u32 s8, s8, 1
                                                       s_cmp_lt_u32 s8, 9000
                                                       s_cbranch_scc1 again
                                                       s_endpgm)");
  const std::string cut = trace({save("long", lengthy), "--thread", "0", "--max-steps", "4"}).out;
  EXPECT_TRUE(holds(cut, "s8 = 0x00000002 (2), scc = 0\nthe record is full"));
}

TEST_F(Trace, BadRequestsAreNamed) {
  const std::string dispatch = save("loop", loopingThreads(5));
  const std::string draw = save("draw", overdrawnTriangles());
  const std::string before = folder.read("loop.case.json");
  const std::vector<std::tuple<Strings, int, std::string>> rows = {
      {{dispatch}, 2, "say what to trace"},
      {{draw, "--pixel", "1"}, 2, "--pixel"},
      {{draw, "--pixel", "1,1", "--vertex", "0"}, 2, "excludes"},
      {{dispatch, "--pixel", "0,0"}, 1, "trace a --thread"},
      {{draw, "--thread", "0"}, 1, "trace a --pixel or a --vertex"},
      {{dispatch, "--thread", "32"}, 1, "2 by 1 by 1 workgroups of 16 by 5 by 1 threads"},
      {{dispatch, "--thread", "16", "--workgroup", "0"}, 1, "only 16 threads along X"},
      {{draw, "--pixel", "0,4"}, 1, "the targets are 4 by 4"},
      {{draw, "--vertex", "0", "--backend", "interpreter"}, 1, "not draws"},
      {{dispatch, "--thread", "0", "-o", dispatch}, 2, "is named as a case"},
      {{dispatch, "--thread", "0", "--replace", saved, "-o", folder.write("saved.json", "")},
       1,
       "is an input"},
      {{draw, "--vertex", "0", "--replace", "x.vert.spv"}, 2, "only a listing"},
      {{dispatch, "--compare", draw}, 1, "draw.case.json: not a trace"},
      {{dispatch, "--compare", folder.write("cut.json", R"({"trace_format": 1})")}, 1, "stage"},
  };
  for (const auto& [arguments, status, cause] : rows) {
    EXPECT_TRUE(holds(trace(arguments, status).err, cause));
  }
  EXPECT_EQ(folder.read("loop.case.json"), before);
}

} // namespace
} // namespace gcnspv::test
