#include "tests/cli/program.hpp"
#include "tests/support/assembler.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::test {
namespace {

TEST(TransferReflection, SaysWhereAFillTakesItsValueAndLimit) {
  const std::vector<u32> words = assemble(R"(
      s_lshl_b32 s6, s6, 6
      v_add_i32 v0, vcc, s6, v0
      v_cmpx_gt_u32 vcc, s4, v0
      v_mov_b32 v1, s5
      buffer_store_format_x v1, v0, s[0:3], 0 idxen
      s_endpgm)");
  const ScratchFolder folder;
  const std::string dump =
      folder.write("cs_0x00000000000000a1_0.bin",
                   {reinterpret_cast<const char*>(words.data()), 4 * words.size()});
  const Finished run = runCommand({"translate", dump, "-o", folder.path("out")});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto stage =
      nlohmann::json::parse(folder.read("out/cs_0x00000000000000a1_0.json"))["stages"][0];
  EXPECT_EQ(stage.at("buffers").at(0).at("formatted"), true);
  const nlohmann::json& transfer = stage.at("transfer");
  EXPECT_EQ(transfer.at("kind"), "fill");
  EXPECT_EQ(transfer.at("elementsPerWorkgroup"), 64);
  EXPECT_EQ(transfer.at("limit"), "s4");
  EXPECT_EQ(transfer.at("value"), nlohmann::json::array({"s5"}));
}

} // namespace
} // namespace gcnspv::test
