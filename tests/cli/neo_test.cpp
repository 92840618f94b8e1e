#include "emulator-hooks/cases/case_file.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/assembler.hpp"
#include "tests/support/case_builder.hpp"

namespace gcnspv::test {
namespace {

constexpr std::string_view neoProgram = R"(
    neo v_add3_u32 v1, v0, 6, 7
    buffer_store_dword v1, off, s[0:3], 0
    s_endpgm)";

class NeoFlag : public testing::Test {
protected:
  NeoFlag() {
    const std::vector<u32> words = assemble(neoProgram);
    folder.write("cs_0x00000000000000a1_0.bin",
                 {reinterpret_cast<const char*>(words.data()), 4 * words.size()});
  }

  ScratchFolder folder;
  const std::string dump = folder.path("cs_0x00000000000000a1_0.bin");
};

TEST_F(NeoFlag, IsAllThatADumpLacks) {
  for (Strings command : {Strings{"translate", dump, "-o", folder.path("out")},
                          Strings{"info", dump}, Strings{"cfg", dump}, Strings{"bench", dump}}) {
    const Finished without = runCommand(command);
    EXPECT_EQ(without.status, 1) << command[0];
    for (const char* part : {"Neo mode would accept", "0x10000", "v_add3_u32 v1, v0, 6, 7"}) {
      EXPECT_TRUE(holds(without.out + without.err, part));
    }
    command.emplace_back("--neo");
    const Finished with = runCommand(command);
    EXPECT_EQ(with.status, 0) << with.err;
  }
  // What was made in one mode is not up to date in the other.
  EXPECT_EQ(runCommand({"translate", dump, "-o", folder.path("out")}).status, 1);
}

TEST_F(NeoFlag, TurnsDataIntoInstructionsInAListing) {
  EXPECT_TRUE(holds(runCommand({"disasm", dump}).out, ":\n    .long"));
  EXPECT_TRUE(holds(runCommand({"disasm", dump, "--neo"}).out, ":\n    v_add3_u32"));
  EXPECT_TRUE(
      runCommand({"disasm", dump, "--raw", "--neo"}).out.starts_with(".neo\n    v_add3_u32"));
}

TEST_F(NeoFlag, IsNotNeededForACaseThatHasTheKey) {
  CaseBuilder built = CaseBuilder::compute(neoProgram, 1);
  built.expect = {{built.addBuffer(Bytes(4)), {13, 0, 0, 0}}};
  const std::string path = folder.path("sum.case.json");
  folder.write("sum.case.json", formatCase(built));
  EXPECT_EQ(runCommand({"info", path}).status, 1);
  EXPECT_EQ(runCommand({"info", path, "--neo"}).status, 0);

  built.registers.neo = 1;
  folder.write("sum.case.json", formatCase(built));
  EXPECT_TRUE(holds(runCommand({"disasm", path}).out, "\n    v_add3_u32"));
  for (const char* backend : {"vulkan", "interpreter"}) {
    EXPECT_TRUE(holds(runCommand({"run", path, "--backend", backend}).out, "1 passed, 0 failed"));
  }
}

} // namespace
} // namespace gcnspv::test
