#include "spv/tools/spirv_tools.hpp"
#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

/// Fills LDS, and hashes what loads of each width find round its ends and round 32 bits.
CaseBuilder readingRoundTheEnds(u32 ldsBytes) {
  constexpr u32 threads = 128;
  std::string code;
  for (u32 offset = 0; offset < ldsBytes; offset += 4 * threads) {
    code += fmt::format("v_xor_b32 v2, {}, v0\n ds_write_b32 v1, v2 offset:{}\n",
                        0x81828380 + offset, offset);
  }
  code += R"(s_waitcnt lgkmcnt(0)
             s_barrier
             buffer_load_dword v3, v1, s[0:3], 0 offen
             s_waitcnt vmcnt(0)
             v_and_b32 v8, -16, v3
             v_mov_b32 v2, 0
             .irp n, 4, 5, 6, 7
             v_mov_b32 v\n, 0
             .endr
             )";
  for (const char* load :
       {"ds_read_b32 v4, v3", "ds_read2_b32 v[4:5], v3 offset0:63 offset1:64",
        "ds_read2_b32 v[4:5], v3 offset0:1 offset1:127", "ds_read_b32 v4, v3 offset:255",
        "ds_read_u8 v4, v3 offset:252", "ds_read_i16 v4, v3 offset:6",
        "ds_read_b64 v[4:5], v3 offset:4", "ds_read_b64 v[4:5], v8 offset:248",
        "ds_read_b128 v[4:7], v8 offset:240", "ds_read_b128 v[4:7], v8 offset:252"}) {
    code += fmt::format(R"({}
                           s_waitcnt lgkmcnt(0)
                           .irp n, 4, 5, 6, 7
                           v_mul_lo_u32 v2, v2, 31
                           v_add_i32 v2, vcc, v2, v\n
                           .endr
                           )",
                        load);
  }
  CaseBuilder built = withLds(code, threads, ldsBytes);
  const u32 centres[] = {0,        -256U,          -512U,          0x80000000,
                         ldsBytes, ldsBytes - 256, ldsBytes - 512, ldsBytes + 256};
  built.addBuffer(bytesOf(perThread(
      threads, [&](u32 thread) { return centres[thread / 16] + (thread % 16 - 8) * 3; })));
  return built;
}

TEST(LdsMargins, GiveZeroToLoadsPastEitherEndUnlessTheyWouldCrowdOutAWorkgroup) {
  for (const auto& [bytes, hasMargins] : {std::pair(1536U, true), {16384, false}}) {
    const CaseBuilder built = readingRoundTheEnds(bytes);
    const std::string text = orThrow(spv::disassemble(translated(built).spirv));
    EXPECT_EQ(text.find("OpAtomicStore") != std::string::npos, hasMargins);
    EXPECT_EQ(differenceFromInterpreter(built), "") << bytes << " bytes";
  }
}

TEST(LdsMargins, AreClearedByAFoldedWaveToo) {
  TranslationOptions options = deviceOptions();
  options.forcedWaveModel = WaveModel::Folded;
  EXPECT_EQ(differenceFromInterpreter(readingRoundTheEnds(512), options), "");
}

} // namespace
} // namespace gcnspv::test
