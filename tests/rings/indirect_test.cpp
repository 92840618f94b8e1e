#include "tests/rings/small_draws.hpp"

#include <gtest/gtest.h>

namespace gcnspv::test {
namespace {

/// Leaves in v0 a digit for the vertex, each base and the stepped instance, which is in `stepped`.
std::string digitsOfIndirect(std::string_view stepped) {
  return fmt::format(R"(
      v_mad_u32_u24 v0, s5, 10, v0
      v_mul_u32_u24 v0, 10, v0
      v_add_i32 v0, vcc, s6, v0
      v_mad_u32_u24 v0, v0, 10, v3
      v_mad_u32_u24 v0, v0, 10, {}
      v_mad_u32_u24 v0, v0, 10, s7
      )",
                     stepped);
}

void drawIndirectly(SmallDraw& built, const std::vector<u32>& arguments) {
  built.registers.vgtInstanceStepRate[0] = 2;
  built.indirect = {
      built.place(bytesOf(arguments)), static_cast<u32>(arguments.size() / 4), 16, {5, 6, 7}};
  built.indirect->describeIn(built.registers);
}

TEST(IndirectStages, AnEsGetsItsBasesAndItsDraw) {
  SmallDraw built = emittingOnce();
  built.load(gcn::ProgramSlot::Es,
             digitsOfIndirect("v1") + "buffer_store_dword v0, off, s[0:3], s8",
             std::array<u32, 8>{});
  drawIndirectly(built, {1, 1, 7, 3, 1, 1, 4, 9});
  EXPECT_EQ(built.run(), (std::vector<u32>{703000, 409001}));
}

TEST(IndirectStages, AnLsGetsItsBasesAndKeepsItsControlPoint) {
  SmallDraw built = SmallDraw::patch(3, 1, 3, "", 3);
  built.load(gcn::ProgramSlot::Ls,
             digitsOfIndirect("v2") +
                 "s_mov_b32 m0, -1\n v_lshlrev_b32 v1, 2, v1\n ds_write_b32 v1, v0",
             std::array<u32, 8>{});
  drawIndirectly(built, {0, 1, 0, 0, 3, 1, 6, 5});
  EXPECT_EQ(built.run(), (std::vector<u32>{605001, 615001, 625001}));
}

} // namespace
} // namespace gcnspv::test
