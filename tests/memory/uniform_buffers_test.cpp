#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

using Sizes = std::vector<u32>;

/// `loads` leaves s[16:19], which are stored, and has a V# in s[4:7]. Memory goes on around that.
CaseBuilder loading(std::string_view loads, u32 bytes, u32 misalignment = 0, u32 stride = 0) {
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      {}
      s_waitcnt lgkmcnt(0)
      .irp n, 16, 17, 18, 19
      v_mov_b32 v\n, s\n
      .endr
      buffer_store_dwordx4 v[16:19], off, s[0:3], 0
      s_endpgm)",
                                                       loads),
                                           1);
  built.addBuffer(Bytes(16, 0xcd));
  const u64 address = built.place(randomBytes(20000, 7)) + 256 + misalignment;
  built.addUserData(bufferDescriptor(address, bytes, stride).words);
  return built;
}

Sizes uniformSizesOf(const Case& testCase, const TranslationOptions& options = deviceOptions()) {
  Sizes sizes;
  for (const BufferBinding& buffer : translated(testCase, options).reflection.buffers) {
    sizes.push_back(buffer.uniformBytes);
  }
  return sizes;
}

TEST(UniformBuffers, HoldConstantsWhereverTheyLieAndHoweverSoonTheyEnd) {
  constexpr std::string_view load = "s_buffer_load_dwordx4 s[16:19], s[4:7], 5";
  const auto module = translated(loading(load, 64), deviceOptions()).spirv;
  EXPECT_EQ(uniformSizesOf(loading(load, 64)), (Sizes{48, 0}));
  for (const u32 misalignment : {0, 2, 4, 60}) {
    for (const auto& [bytes, stride] :
         {std::pair(0U, 0U), {20, 0}, {25, 0}, {32, 0}, {36, 0}, {4096, 0}, {24, 12}}) {
      const CaseBuilder built = loading(load, bytes, misalignment, stride);
      EXPECT_EQ(differenceFromInterpreter(built), "") << bytes << " bytes at " << misalignment;
      EXPECT_EQ(translated(built, deviceOptions()).spirv, module);
    }
  }
}

TEST(UniformBuffers, AreOnlyForAHostThatBindsThem) {
  TranslationOptions options = deviceOptions();
  options.device.uniformBuffers = false;
  const CaseBuilder built = loading("s_buffer_load_dwordx4 s[16:19], s[4:7], 5", 25, 4);
  EXPECT_EQ(uniformSizesOf(built, options), (Sizes{0, 0}));
  EXPECT_EQ(differenceFromInterpreter(built, options), "");
}

TEST(UniformBuffers, LeaveOtherLoadsOfTheirBufferToAStorageBuffer) {
  for (const char* other : {"s_movk_i32 s20, 16384\n s_buffer_load_dwordx2 s[18:19], s[4:7], s20",
                            "s_add_u32 s20, s8, 8\n s_buffer_load_dwordx2 s[18:19], s[4:7], s20",
                            R"(buffer_load_ubyte v1, off, s[4:7], 0 offset:9
           s_waitcnt vmcnt(0)
           v_readfirstlane_b32 s18, v1
           s_mov_b32 s19, 0)"}) {
    const std::string loads = fmt::format(
        "s_movk_i32 s20, 16376\n s_buffer_load_dwordx2 s[16:17], s[4:7], s20\n {}", other);
    EXPECT_EQ(uniformSizesOf(loading(loads, 16388)), (Sizes{0, 0, 16384})) << other;
    for (const u32 bytes : {16380, 16388}) {
      EXPECT_EQ(differenceFromInterpreter(loading(loads, bytes, 4)), "") << other;
    }
  }
}

TEST(UniformBuffers, DoNotHoldWhatTheShaderMayOverwrite) {
  constexpr std::string_view load = "s_buffer_load_dwordx4 s[16:19], s[4:7], 1";
  for (const u32 bytes : {16, 12}) {
    CaseBuilder built = loading(load, 64);
    const u64 both = built.place(countingWords(4));
    auto& userData = built.registers.program(gcn::Stage::Compute).userData;
    std::ranges::copy(bufferDescriptor(both, 16).words, userData.begin());
    std::ranges::copy(bufferDescriptor(both, bytes).words, userData.begin() + 4);
    EXPECT_EQ(uniformSizesOf(built), (Sizes{0, 0}));
    EXPECT_EQ(differenceFromInterpreter(built), "");
  }
  const CaseBuilder itself =
      loading(fmt::format("{}\n buffer_store_dword v0, off, s[4:7], 0 offset:4", load), 64);
  EXPECT_EQ(uniformSizesOf(itself), (Sizes{0, 0}));
  EXPECT_EQ(differenceFromInterpreter(itself), "");
}

/// Sums a word from each of so many buffers, and 41 words of a table, which become parameters.
CaseBuilder summing(u32 buffers) {
  std::string code = "s_mov_b32 s16, 0\n";
  const auto add = [&](const std::string& load) {
    code += load + "\n s_waitcnt lgkmcnt(0)\n s_mul_i32 s16, s16, 3\n s_add_u32 s16, s16, s17\n";
  };
  for (u32 i = 0; i < buffers; ++i) {
    add(fmt::format("s_load_dwordx4 s[20:23], s[8:9], {}\n s_waitcnt lgkmcnt(0)\n"
                    "s_buffer_load_dword s17, s[20:23], 1",
                    4 * i));
  }
  for (u32 i = 0; i < 41; ++i) {
    add(fmt::format("s_load_dword s17, s[4:5], {}", i));
  }
  CaseBuilder built = loading(code + "s_mov_b64 s[18:19], 0", 0);
  const u64 words = built.place(randomBytes(std::size_t{8} * buffers, 3));
  std::vector<gcn::BufferDescriptor> table;
  table.reserve(buffers);
  for (u64 i = 0; i < buffers; ++i) {
    table.push_back(bufferDescriptor(words + 8 * i, 8));
  }
  addTable(built, table);
  return built;
}

TEST(UniformBuffers, HoldParametersTooAndRunOutAtTwelve) {
  for (const u32 buffers : {11, 13}) {
    const Reflection reflection = translated(summing(buffers), deviceOptions()).reflection;
    EXPECT_EQ(reflection.uniformBufferCount(), 12U);
    EXPECT_EQ(reflection.parameterUniformBytes >= 41 * 4, buffers == 11);
    EXPECT_EQ(differenceFromInterpreter(summing(buffers)), "");
  }
}

} // namespace
} // namespace gcnspv::test
