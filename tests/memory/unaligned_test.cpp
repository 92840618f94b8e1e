#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

using gcn::AlignmentMode;
using Buffer = gcn::BufferDescriptor;

CaseBuilder inMode(CaseBuilder built, AlignmentMode mode) {
  built.registers.shMemConfig = gcn::alignmentMode.holding(indexOf(mode));
  return built;
}

TEST(AlignmentMode, DecidesWhetherAnAddressIsRoundedDown) {
  CaseBuilder built = CaseBuilder::compute(R"(
      buffer_load_dword v1, v0, s[0:3], 0 offen
      v_mul_u32_u24 v2, 5, v0
      buffer_store_dword v1, v2, s[4:7], 0 offen
      s_endpgm)",
                                           3);
  built.addBuffer({1, 2, 3, 4, 5, 6, 7, 8});
  const u64 out = built.addBuffer(Bytes(16, 9));
  const auto expectBytes = [&](AlignmentMode mode, const Bytes& bytes) {
    CaseBuilder expecting = inMode(built, mode);
    expecting.expect.push_back({out, bytes});
    EXPECT_EQ(failureOnDevice(expecting), "");
    EXPECT_EQ(differenceFromInterpreter(expecting), "");
  };
  expectBytes(AlignmentMode::RoundDown, {1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 9, 9, 9, 9});
  expectBytes(AlignmentMode::Unaligned, {1, 2, 3, 4, 9, 2, 3, 4, 5, 9, 3, 4, 5, 6, 9, 9});
  for (const AlignmentMode strict : {AlignmentMode::DwordStrict, AlignmentMode::Strict}) {
    EXPECT_NE(refusalOf(inMode(built, strict)).find("SH_MEM_CONFIG"), std::string::npos);
  }
}

/// s[4:7] describes 61 records, as `fields` amend it, and v[2:3] is the guest address of the
/// thread's, whose offset is v1. v[4:7] are stored for each thread. A page ends within a record.
CaseBuilder atRecords(std::string_view access, u32 stride, u32 misalignment, Fields fields) {
  constexpr u32 recordBytes = 37;
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      v_mov_b32 v0, s8
      v_mul_u32_u24 v1, {}, v0
      s_and_b32 s8, s5, 0xff
      v_mov_b32 v3, s8
      v_add_i32 v2, vcc, s4, v1
      .irp n, 4, 5, 6, 7
      v_mov_b32 v\n, 0x3c123457 + 0x111 * \n
      v_add_i32 v\n, vcc, v\n, v1
      .endr
      {}
      buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 idxen
      s_endpgm)",
                                                       recordBytes, access),
                                           1);
  built.dispatch = {64, 1, 1}; // Single threads need no lockstep, which is slow to compile.
  built.addBuffer(Bytes(std::size_t{16} * 64, 0xcd), 16);
  constexpr u32 pageBytes = 16384;
  const u64 start = built.place(randomBytes(std::size_t{3} * pageBytes, 7));
  const u64 base = (start / pageBytes + 1) * pageBytes - 112 + misalignment;
  const u64 bytes = stride != 0 ? 61 * stride : 60 * recordBytes + 2;
  built.addUserData(with(bufferDescriptor(base, bytes, stride), fields).words);
  return inMode(built, AlignmentMode::Unaligned);
}

void expectInterpretersBytes(std::string_view access, u32 stride, u32 misalignment,
                             Fields fields = {}) {
  for (const bool generic : {false, true}) {
    TranslationOptions options = deviceOptions();
    options.generic = generic;
    EXPECT_EQ(differenceFromInterpreter(atRecords(access, stride, misalignment, fields), options),
              "")
        << access << "\nstride " << stride << ", misaligned by " << misalignment
        << (generic ? ", generic" : "");
  }
}

TEST(UnalignedAccess, MovesShortsAndWords) {
  for (const char* access :
       {R"(buffer_load_dwordx3 v[4:6], v1, s[4:7], 0 offen
                                buffer_load_sshort v7, v1, s[4:7], 1 offen)",
        R"(buffer_store_dwordx4 v[4:7], v1, s[4:7], 0 offen
                                buffer_store_short v4, v1, s[4:7], 0 offen offset:17)",
        R"(flat_load_dwordx3 v[4:6], v[2:3]
                                flat_load_ushort v7, v[2:3])",
        "flat_store_dwordx2 v[2:3], v[4:5]", "buffer_atomic_add v4, v1, s[4:7], 0 offen glc"}) {
    expectInterpretersBytes(access, 0, 0);
  }
}

TEST(UnalignedAccess, FollowsFromTheBaseOrTheStrideAlone) {
  constexpr std::string_view copy = R"(
      buffer_load_dwordx2 v[4:5], v0, s[4:7], 0 idxen offset:4
      buffer_store_dwordx2 v[6:7], v0, s[4:7], 0 idxen offset:12)";
  expectInterpretersBytes(copy, 20, 3);
  expectInterpretersBytes(copy, 21, 0);
  expectInterpretersBytes(copy, 20, 0);
}

TEST(UnalignedAccess, ConvertsElementsThatStraddleWords) {
  using enum gcn::DataFormat;
  for (const gcn::DataFormat format : {F8_8_8_8, F16, F16_16_16_16, F2_10_10_10, F32_32_32}) {
    expectInterpretersBytes(R"(buffer_store_format_xyzw v[4:7], v0, s[4:7], 0 idxen offset:16
                               buffer_load_format_xyzw v[4:7], v0, s[4:7], 0 idxen)",
                            37, 2, {{Buffer::dataFormat, indexOf(format)}});
  }
}

TEST(UnalignedAccess, IsRoundedDownInASwizzledBuffer) {
  expectInterpretersBytes(R"(buffer_load_dword v4, v0, s[4:7], 0 idxen offset:5
                             buffer_load_format_xy v[5:6], v0, s[4:7], 0 idxen offset:3)",
                          16, 0,
                          {{Buffer::swizzleEnable, 1},
                           {Buffer::elementSize, 1},
                           {Buffer::dataFormat, indexOf(gcn::DataFormat::F16_16)}});
}

TEST(UnalignedAccess, CostsNothingWhereTheAddressIsKnownToBeAligned) {
  const CaseBuilder built = atRecords("buffer_load_dwordx4 v[4:7], v0, s[4:7], 0 idxen", 16, 0, {});
  EXPECT_EQ(translated(built, deviceOptions()).spirv,
            translated(inMode(built, AlignmentMode::RoundDown), deviceOptions()).spirv);
}

TEST(UnalignedAccess, IsSeenByALaneThatReadsTheNextBuffer) {
  // The last lane's word starts in the first buffer and ends in the second.
  CaseBuilder built = CaseBuilder::compute(R"(
      v_lshlrev_b32 v1, 2, v0
      v_not_b32 v2, v0
      buffer_store_dword v2, v1, s[0:3], 0 offen offset:2
      buffer_load_dword v3, v1, s[4:7], 0 offen
      buffer_store_dword v3, v1, s[8:11], 0 offen
      s_endpgm)");
  const u64 first = built.place(Bytes(512));
  built.addUserData(bufferDescriptor(first, 256).words);
  built.addUserData(bufferDescriptor(first + 256, 256).words);
  addOutput(built, perThread(64, [](u32 thread) { return thread == 0 ? 0xffffU : 0U; }));
  EXPECT_EQ(failureOnDevice(inMode(built, AlignmentMode::Unaligned)), "");
}

} // namespace
} // namespace gcnspv::test
