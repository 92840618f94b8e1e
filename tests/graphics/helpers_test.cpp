// What a covered pixel learns from the pixels of its quad that are not covered.
#include "tests/graphics/scene.hpp"

namespace gcnspv::test {
namespace {

/// Covers only the top left pixel of a quad, and gives how much more v4 is in the top right one.
/// `code` runs in the whole quad, with that pixel's column in v5.
CaseBuilder differenceAcrossQuad(std::string_view code) {
  return scene(fmt::format(R"(
      s_mov_b64 s[40:41], exec
      s_wqm_b64 exec, exec
      v_cvt_u32_f32 v5, v2
      {}
      ds_swizzle_b32 v6, v4 offset:swizzle(QUAD_PERM, 1, 1, 3, 3)
      v_sub_i32 v4, vcc, v6, v4
      s_mov_b64 exec, s[40:41]
      exp mrt0 v4, v4, v4, v4 done vm)",
                           code),
               2, 2, {{{-1, -1, 0.5, 1}}, {{0.5, -1, 0.5, 1}}, {{-1, 0.5, 0.5, 1}}});
}

void expectDifference(CaseBuilder& built, u32 difference) {
  const u64 target = built.addTarget("R32_UINT");
  EXPECT_EQ(wordsAfter(built, target, 4), (Words{difference, 0, 0, 0}));
}

TEST(HelperPixels, ReadBuffers) {
  CaseBuilder built = differenceAcrossQuad(R"(
      s_buffer_load_dword s20, s[0:3], 2
      buffer_load_dword v4, v5, s[4:7], 0 idxen
      v_mul_lo_u32 v4, v4, s20)");
  built.addBuffer(bytesOf(Words{0, 0, 7}), 0, Stage::Pixel);
  built.addBuffer(bytesOf(Words{10, 13}), 4, Stage::Pixel);
  expectDifference(built, 21);
  EXPECT_EQ(spirvText(built, Stage::Pixel, {}).find("ImageFetch"), std::string::npos);
}

TEST(HelperPixels, GetWhatACoveredPixelLoadedInAShaderThatStores) {
  CaseBuilder built = differenceAcrossQuad(R"(
      s_mov_b64 exec, s[40:41]
      buffer_load_dword v4, off, s[0:3], 0
      v_readfirstlane_b32 s20, v4
      buffer_store_dword v4, off, s[4:7], 0
      s_wqm_b64 exec, exec
      v_mul_lo_u32 v4, v5, s20)");
  built.addBuffer(bytesOf(Words{7}), 0, Stage::Pixel);
  built.addBuffer(Bytes(4), 0, Stage::Pixel);
  expectDifference(built, 7);
}

TEST(HelperPixels, ReadMoreParametersThanArePushed) {
  std::string code = "s_load_dwordx16 s[8:23], s[0:1], 0\ns_load_dwordx16 s[24:39], s[0:1], 16\n";
  for (u32 sgpr = 8; sgpr < 40; ++sgpr) {
    code += fmt::format("v_mad_u32_u24 v4, v5, s{}, v4\n", sgpr);
  }
  CaseBuilder built = differenceAcrossQuad(code);
  const u64 table = built.place(countingWords(32));
  built.addUserData(Words{static_cast<u32>(table), static_cast<u32>(table >> 32)}, Stage::Pixel);
  expectDifference(built, 31 * 32 / 2);
}

TEST(HelperPixels, StayInALoopThatCoveredPixelsHaveLeft) {
  CaseBuilder built = differenceAcrossQuad(R"(
      s_mov_b64 s[20:21], exec
      v_mul_u32_u24 v5, 5, v5
    again:
      v_add_i32 v4, vcc, 1, v4
      v_cmpx_le_u32 vcc, v4, v5
      s_cbranch_execnz again
      s_mov_b64 exec, s[20:21])");
  expectDifference(built, 5);
}

} // namespace
} // namespace gcnspv::test
