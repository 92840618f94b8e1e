#include "tests/cli/program.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::test {
namespace {

TEST(Translate, ValidatesOnlyIfAFlagOrTheEnvironmentAsks) {
  const auto validates = [](const std::string& variable, const std::string& flag) {
    const ScratchFolder folder;
    const std::string input = GCNSPV_EXAMPLES "/collatz.case.json";
    EXPECT_EQ(
        runProgram({"env", variable, GCNSPV_PROGRAM, "translate", flag, input, "-o", folder.path()})
            .status,
        0);
    return nlohmann::json::parse(folder.read("collatz.json")).at("validated") == true;
  };
  EXPECT_FALSE(validates("-uGCNSPV_VALIDATE", "--force"));
  EXPECT_TRUE(validates("-uGCNSPV_VALIDATE", "--validate"));
  EXPECT_FALSE(validates("GCNSPV_VALIDATE=0", "--force"));
  EXPECT_TRUE(validates("GCNSPV_VALIDATE=1", "--force"));
  EXPECT_FALSE(validates("GCNSPV_VALIDATE=1", "--no-validate"));
}

} // namespace
} // namespace gcnspv::test
