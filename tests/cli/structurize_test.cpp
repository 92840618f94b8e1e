#include "spv/tools/spirv_tools.hpp"
#include "tests/support/process.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace gcnspv::test {
namespace {

/// A cycle with two entries, as an editor on Windows may save it.
constexpr std::string_view twoEntries =
    "\xef\xbb\xbfOpCapability Shader\r\nOpMemoryModel Logical GLSL450\r\n"
    "OpEntryPoint GLCompute %main \"main\"\r\nOpExecutionMode %main LocalSize 1 1 1\r\n"
    "%void = OpTypeVoid\r\n%fn = OpTypeFunction %void\r\n%bool = OpTypeBool\r\n"
    "%c = OpSpecConstantTrue %bool\r\n%main = OpFunction %void None %fn\r\n"
    "%entry = OpLabel\r\nOpBranchConditional %c %a %b\r\n%a = OpLabel\r\nOpBranch %b\r\n"
    "%b = OpLabel\r\nOpBranchConditional %c %a %end\r\n%end = OpLabel\r\nOpReturn\r\n"
    "OpFunctionEnd\r\n";

/// It starts at word 38.
std::string withFirstInstruction(std::string_view instruction) {
  std::string text(twoEntries);
  return text.insert(text.find("OpBranchConditional"), std::string(instruction) + "\n");
}

TEST(StructurizeCommand, WritesAValidModuleThatItCanReadAgain) {
  const ScratchFolder folder;
  const Finished first =
      runProgram({GCNSPV_PROGRAM, "structurize", folder.write("in.spvasm", twoEntries), "-o",
                  folder.path("out.spv"), "--stats"});
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_NE(first.out.find("dispatch-headers 1,"), std::string::npos) << first.out;
  const std::string bytes = folder.read("out.spv");
  std::vector<u32> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  orThrow(spv::validate(words));

  const Finished second = runProgram({GCNSPV_PROGRAM, "structurize", folder.path("out.spv"), "-o",
                                      folder.path("again.spv"), "--stats"});
  EXPECT_TRUE(second.out.starts_with("function 0: rounds 1,")) << second.out << second.err;
}

TEST(StructurizeCommand, NamesTheFileAndTheCause) {
  const ScratchFolder folder;
  const std::pair<std::string, std::string> inputs[] = {
      {folder.write("text.spv", "1234"), "word 0: "},
      {folder.write("cut.spv", "123456"), "word 1: "},
      {folder.write("typo.spvasm", "OpCapability Shader\nOpFrob"), "line 2: "},
      {folder.write("wide.spvasm", {"\xff\xfeO\0p\0", 6}), "UTF-16"},
      {folder.write("invalid.spvasm", "OpCapability Shader"), "invalid SPIR-V"},
      {folder.write("barrier.spvasm", withFirstInstruction("OpMemoryBarrier %c %c")),
       "word 38: invalid SPIR-V"},
      {folder.write("extract.spvasm", withFirstInstruction("%x = OpCompositeExtract %bool %c 9")),
       "word 38: invalid SPIR-V"},
  };
  for (const auto& [path, cause] : inputs) {
    const Finished run =
        runProgram({GCNSPV_PROGRAM, "structurize", path, "-o", folder.path("out.spv")});
    EXPECT_EQ(run.status, 1);
    EXPECT_NE(run.err.find(path), std::string::npos) << run.err;
    EXPECT_NE(run.err.find(cause), std::string::npos) << run.err;
    EXPECT_EQ(folder.read("out.spv"), "");
  }
}

TEST(CfgCommand, DrawsBeforeAndAfterWithConstructsAsClusters) {
  const ScratchFolder folder;
  const std::string inputs[] = {folder.write("in.spvasm", twoEntries),
                                GCNSPV_EXAMPLES "/collatz.case.json"};
  for (const std::string& path : inputs) {
    const Finished run = runProgram({GCNSPV_PROGRAM, "cfg", path});
    ASSERT_EQ(run.status, 0) << run.err;
    for (const char* part :
         {"digraph", "cluster_before0 ", "cluster_after0 ", "label=\"loop\"", " -> "}) {
      EXPECT_NE(run.out.find(part), std::string::npos) << part << " is not in\n" << run.out;
    }
    EXPECT_EQ(std::count(run.out.begin(), run.out.end(), '{'),
              std::count(run.out.begin(), run.out.end(), '}'));
  }
  EXPECT_NE(runProgram({GCNSPV_PROGRAM, "cfg", inputs[0]}).out.find("\\ntrampoline"),
            std::string::npos);
}

} // namespace
} // namespace gcnspv::test
