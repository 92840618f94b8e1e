#include "gcn/isa/register_map.hpp"
#include "tests/memory/checks.hpp"

namespace gcnspv::test {
namespace {

using Buffer = gcn::BufferDescriptor;
using gcn::Stage;

const std::vector<u32> source = randomWords(64, 7);

/// s[0:3] is the output; the case then copies word N of whatever s[8:11] describes to it.
CaseBuilder copying(std::string_view findDescriptor, const std::vector<u32>& expected = source) {
  CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
      v_lshlrev_b32 v1, 2, v0
      {}
      buffer_load_dword v2, v1, s[8:11], 0 offen
      buffer_store_dword v2, v1, s[0:3], 0 offen
      s_endpgm
      data: .long 11, 22, 33)",
                                                       findDescriptor));
  addOutput(built, expected);
  return built;
}

Buffer placed(CaseBuilder& built, const std::vector<u32>& words = source) {
  return bufferDescriptor(built.place(bytesOf(words)), 4 * words.size());
}

void expectBound(const CaseBuilder& built) {
  EXPECT_EQ(failureOnDevice(built), "");
  EXPECT_FALSE(translated(built).reflection.pageTableBinding);
}

TEST(Descriptors, AreFoundBehindPointersArithmeticAndBuffers) {
  CaseBuilder built = copying(R"(
      s_add_u32 s4, s4, 16
      s_addc_u32 s5, s5, 0
      s_load_dwordx4 s[12:15], s[4:5], 0
      s_buffer_load_dwordx4 s[8:11], s[12:15], 0)");
  const Buffer inner = placed(built);
  addTable(built, {Buffer{}, placed(built, {inner.words.begin(), inner.words.end()})});
  expectBound(built);
}

TEST(Descriptors, AnUnmappedTableInCodeThatIsNotRunDoesNoHarm) {
  CaseBuilder built = copying(R"(
      s_cmp_eq_u32 s6, 0
      s_cbranch_scc1 skip
      s_load_dwordx4 s[8:11], s[4:5], 0x8000
      buffer_store_dword v0, v1, s[8:11], 0 offen
      skip: s_load_dwordx4 s[8:11], s[4:5], 0)");
  addTable(built, {placed(built)});
  expectBound(built);
}

TEST(Descriptors, AStaleOneInCodeThatIsNotRunDoesNoHarm) {
  CaseBuilder built = copying(R"(
      s_cmp_eq_u32 s12, 0
      s_cbranch_scc1 skip
      buffer_store_dword v0, v1, s[4:7], 0 offen
      skip:)");
  built.addUserData(bufferDescriptor(0xdead00, 256).words);
  built.addUserData(placed(built).words);
  expectBound(built);
}

TEST(Descriptors, APhiKeepsBothSources) {
  for (const u32 choice : {0, 1}) {
    const std::vector<u32> other = randomWords(64, 8);
    CaseBuilder built = copying(R"(
        s_load_dwordx4 s[8:11], s[4:5], 0
        s_cmp_eq_u32 s6, s7
        s_cbranch_scc1 chosen
        s_load_dwordx4 s[8:11], s[4:5], 4
        chosen:)",
                                choice == 0 ? source : other);
    const Buffer first = placed(built);
    addTable(built, {first, placed(built, other)});
    built.addUserData(std::array{choice});
    EXPECT_EQ(failureOnDevice(built), "");
  }
}

TEST(Descriptors, SurviveBeingParkedInLanes) {
  CaseBuilder built = copying(R"(
      .irp n, 4, 5, 6, 7
      v_writelane_b32 v9, s\n, \n
      s_mov_b32 s\n, 0
      .endr
      s_cmp_eq_u32 s8, 0
      s_cbranch_scc1 later
      v_add_i32 v1, vcc, 4, v1
      later:
      v_readlane_b32 s8, v9, 4
      v_readlane_b32 s9, v9, 5
      v_readlane_b32 s10, v9, 6
      v_readlane_b32 s11, v9, 7)");
  built.addUserData(placed(built).words);
  expectBound(built);
}

TEST(Descriptors, CanBeMadeOfLiteralsAndTheProgramCounter) {
  std::vector<u32> expected = {11, 22, 33};
  expected.resize(64);
  expectBound(copying(R"(
      s_getpc_b64 s[8:9]
      s_add_u32 s8, s8, data - .
      s_addc_u32 s9, s9, 0
      s_mov_b32 s10, 12
      s_mov_b32 s11, 0x24fac)",
                      expected));
}

TEST(Descriptors, JunkAboveTheAddressAndUnboundSlotsAreHarmless) {
  CaseBuilder built = copying(R"(
      buffer_store_dword v0, v1, s[4:7], 0 offen
      buffer_load_dword v3, v1, s[4:7], 0 offen
      v_add_i32 v1, vcc, v1, v3)");
  built.addUserData(Buffer{}.words);
  Buffer junk = placed(built);
  junk.words[1] |= 0xf000;
  built.addUserData(junk.words);
  expectBound(built);
}

TEST(Descriptors, CanBeIndexedAtRunTime) {
  CaseBuilder built = CaseBuilder::compute(R"(
      v_lshlrev_b32 v1, 2, v0
      v_and_b32 v3, 3, v0
      s_mov_b64 s[24:25], exec
      next: v_readfirstlane_b32 s20, v3
      v_cmp_eq_u32 vcc, s20, v3
      s_and_saveexec_b64 s[22:23], vcc
      s_lshl_b32 s20, s20, 4
      s_load_dwordx4 s[8:11], s[4:5], s20
      s_buffer_load_dwordx2 s[12:13], s[8:11], 1
      v_mov_b32 v2, s12
      v_add_i32 v2, vcc, s13, v2
      s_xor_b64 exec, exec, s[22:23]
      s_cbranch_execnz next
      s_mov_b64 exec, s[24:25]
      buffer_store_dword v2, v1, s[0:3], 0 offen
      s_endpgm)");
  constexpr std::array<u32, 4> sums = {0, 2, 5, 5};
  addOutput(built, perThread(64, [&](u32 lane) { return sums[lane % 4]; }));
  addTable(built, {placed(built, {1}), placed(built, {1, 2}), placed(built, {1, 2, 3}),
                   placed(built, {1, 2, 3, 4})});
  EXPECT_EQ(failureOnDevice(built), "");
}

TEST(Descriptors, AddressesAndSizesAreNotPartOfTheTranslation) {
  CaseBuilder built = CaseBuilder::compute(R"(
      buffer_load_format_x v1, v0, s[0:3], 0 idxen
      s_buffer_load_dword s4, s[0:3], 9
      buffer_store_dword v1, v0, s[0:3], s4 idxen
      s_endpgm)");
  const u64 address = built.addBuffer(Bytes(4096), 4);
  const Translation translation = translated(built);
  const auto fits = [&](const Buffer& buffer) {
    std::ranges::copy(buffer.words, built.registers.program(Stage::Compute).userData.begin());
    return findResources(translation, built.shader(Stage::Compute)).has_value();
  };
  Buffer moved = bufferDescriptor(address + 52, 24, 4);
  EXPECT_TRUE(fits(moved));
  EXPECT_FALSE(fits(bufferDescriptor(address, 4096, 0)));
  EXPECT_FALSE(fits(bufferDescriptor(address, 4096, 8)));
  moved.set(Buffer::dataFormat, indexOf(gcn::DataFormat::F16));
  EXPECT_FALSE(fits(moved));
}

TEST(Buffers, ReadZeroAndDropStoresPastTheLastRecord) {
  CaseBuilder built = CaseBuilder::compute(R"(
      buffer_load_dword v1, v0, s[0:3], 0 idxen
      v_add_i32 v1, vcc, 1, v1
      buffer_store_dword v1, v0, s[4:7], 0 idxen
      s_endpgm)");
  built.addUserData(bufferDescriptor(built.place(bytesOf(source)), 40, 4).words);
  const u64 output = built.place(Bytes(256));
  built.addUserData(bufferDescriptor(output, 80, 4).words);
  built.expect.push_back(
      {output, bytesOf(perThread(64, [](u32 i) { return i < 10 ? source[i] + 1 : i < 20; }))});
  EXPECT_EQ(failureOnDevice(built), "");
}

/// Strides, swizzles, ADD_TID, odd bases and tight sizes, each over its own memory.
std::vector<Buffer> oddBuffers(CaseBuilder& built, u32 count) {
  std::vector<Buffer> buffers;
  for (const u32 dice : randomWords(count, 3)) {
    Buffer buffer =
        bufferDescriptor(built.place(randomBytes(0x5000, dice)) + 0x3f00 + dice % 23, 0);
    const bool swizzles = (dice >> 5 & 1) != 0;
    const u32 stride = (dice >> 6 & 1) * (swizzles ? 32 : 20 + (dice >> 7 & 12));
    buffer.set(Buffer::stride, stride);
    buffer.set(Buffer::records, (dice >> 11) % (stride == 0 ? 700 : 40));
    buffer.set(Buffer::swizzleEnable, swizzles ? 1 : 0);
    buffer.set(Buffer::elementSize, 1 + (dice >> 22) % 3);
    buffer.set(Buffer::indexStride, dice >> 26 & 3);
    buffer.set(Buffer::addThreadId, dice >> 28 & 1);
    buffers.push_back(buffer);
  }
  return buffers;
}

constexpr std::string_view loadsOfEveryShape = R"(
    buffer_load_dwordx4 v[4:7], v[0:1], s[12:15], s17 idxen offen offset:3
    buffer_load_dwordx2 v[8:9], v1, s[12:15], 0 offen offset:400
    buffer_load_sshort v10, v0, s[12:15], 6 idxen offset:17
    buffer_load_ubyte v11, v1, s[12:15], s17 offen
    buffer_store_dwordx4 v[4:7], v3, s[0:3], s16 offen
    buffer_store_dwordx4 v[8:11], v3, s[0:3], s16 offen offset:16
)";
constexpr std::string_view storesOfEveryShape = R"(
    v_mov_b32 v4, -1
    v_mov_b32 v5, 0x12345678
    buffer_store_dwordx2 v[4:5], v0, s[12:15], s17 idxen offset:16
    buffer_store_byte v4, v[0:1], s[12:15], s17 idxen offen
)";

CaseBuilder overOddBuffers(std::string_view access, u32 count, bool traced) {
  std::string code = "v_and_b32 v1, 15, v0\n v_lshlrev_b32 v3, 5, v0\n s_mov_b32 s17, 20\n";
  for (u32 i = 0; i < (traced ? count : 1); ++i) {
    code += fmt::format(R"(
        s_lshl_b32 s16, {}, 4
        s_load_dwordx4 s[12:15], s[4:5], s16
        s_lshl_b32 s16, s16, 7
        {})",
                        traced ? std::to_string(i) : "s6", access);
  }
  CaseBuilder built = CaseBuilder::compute(code + "s_endpgm", 32);
  built.dispatch[0] = traced ? 1 : count;
  built.addBuffer(Bytes(count * 2048));
  addTable(built, oddBuffers(built, count));
  return built;
}

TEST(Buffers, AreAddressedAndCheckedLikeTheInterpreters) {
  EXPECT_EQ(differenceFromInterpreter(overOddBuffers(loadsOfEveryShape, 10, true)), "");
  EXPECT_EQ(differenceFromInterpreter(overOddBuffers(loadsOfEveryShape, 64, false)), "");
  EXPECT_EQ(differenceFromInterpreter(overOddBuffers(storesOfEveryShape, 10, true)), "");
  EXPECT_EQ(differenceFromInterpreter(overOddBuffers(storesOfEveryShape, 64, false)), "");
}

TEST(Buffers, ScalarLoadsEndWithTheBuffer) {
  for (const u32 bytes : {0, 10, 16, 32}) {
    CaseBuilder built = CaseBuilder::compute(R"(
        s_buffer_load_dwordx4 s[12:15], s[4:7], 1
        v_mov_b32 v0, s12
        v_mov_b32 v1, s13
        v_mov_b32 v2, s14
        v_mov_b32 v3, s15
        buffer_store_dwordx4 v[0:3], off, s[0:3], 0
        s_endpgm)",
                                             1);
    addOutput(built, perThread(4, [&](u32 i) { return 4 * (i + 1) < bytes ? source[i + 2] : 0; }));
    built.addUserData(bufferDescriptor(built.place(bytesOf(source)) + 4, bytes).words);
    TranslationOptions options = deviceOptions();
    EXPECT_EQ(failureWith(built, options), "");
    options.device.robustBufferAccess2 = false;
    EXPECT_EQ(failureWith(built, options), "");
  }
}

TEST(Buffers, OffsetsDoNotWrapAround) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_buffer_load_dwordx2 s[12:13], s[4:7], s8
      buffer_load_dword v1, v0, s[4:7], s8 idxen
      v_or_b32 v1, s13, v1
      v_lshlrev_b32 v0, 2, v0
      buffer_store_dword v1, v0, s[0:3], 0 offen
      s_endpgm)");
  addOutput(built, std::vector(64, 0U));
  built.addBuffer(bytesOf(source), 4);
  built.addUserData(std::array{0U - 4});
  EXPECT_EQ(failureOnDevice(built), "");
  for (const BufferRange& range :
       orThrow(findResources(translated(built), built.shader(Stage::Compute))).buffers) {
    EXPECT_LT(range.bytes, 1024);
  }
}

TEST(Buffers, RecordsAtConstantDistancesWrapRoundAndEndEachForItself) {
  for (const u32 start : {0U, 40U, 0U - 35, 0x7fffffe0U, 0x3fffffe0U, 0x1fffffe0U}) {
    CaseBuilder built = CaseBuilder::compute(R"(
        v_add_i32 v1, vcc, s8, v0
        v_add_i32 v2, vcc, 1, v1
        v_add_i32 v3, vcc, 30, v1
        buffer_load_dword v4, v1, s[0:3], 0 idxen
        buffer_load_dword v5, v2, s[0:3], 0 idxen offset:4
        buffer_load_dwordx2 v[6:7], v3, s[0:3], 0 idxen
        buffer_store_dwordx4 v[4:7], v0, s[4:7], 0 idxen
        s_endpgm)");
    built.addBuffer(randomBytes(640, 6), 8);
    built.addBuffer(Bytes(1024, 0xcd), 16);
    built.addUserData(std::array{start});
    EXPECT_EQ(differenceFromInterpreter(built), "") << start;
  }
}

TEST(Buffers, AStoreIsSeenThroughAnotherDescriptor) {
  CaseBuilder built = copying("v_not_b32 v3, v0\n buffer_store_dword v3, v0, s[4:7], 0 idxen",
                              perThread(64, [](u32 lane) { return ~lane; }));
  const u64 both = built.addBuffer(Bytes(256), 4);
  built.addUserData(bufferDescriptor(both, 256).words);
  expectBound(built);
}

TEST(Buffers, NeighboursStoreBytesOfOneWord) {
  CaseBuilder built = CaseBuilder::compute(R"(
      v_add_i32 v1, vcc, 0x101, v0
      buffer_store_byte v1, v0, s[0:3], 0 offen offset:1
      v_lshlrev_b32 v0, 1, v0
      buffer_store_short v1, v0, s[0:3], 0 offen offset:130
      s_endpgm)",
                                           128);
  Bytes expected(388, 0xcd);
  const u64 address = built.addBuffer(expected);
  for (u32 i = 0; i < 128; ++i) {
    expected[1 + i] = expected[130 + 2 * i] = static_cast<u8>(i + 1);
    expected[131 + 2 * i] = 1;
  }
  built.expect.push_back({address, expected});
  TranslationOptions options = deviceOptions();
  EXPECT_EQ(failureWith(built, options), "");
  options.device.narrowStorage = false;
  EXPECT_EQ(failureWith(built, options), "");
}

TEST(Buffers, ContendedAtomicsThatVulkanLacksHandOutEachValueOnce) {
  CaseBuilder built = CaseBuilder::compute(R"(
      v_mov_b32 v1, 1000
      buffer_atomic_inc v1, off, s[0:3], 0 glc
      v_lshlrev_b32 v2, 2, v1
      buffer_store_dword v1, v2, s[4:7], 0 offen
      s_endpgm)");
  built.dispatch[0] = 4;
  built.expect.push_back({built.addBuffer(Bytes(4)), bytesOf(std::array{256U})});
  addOutput(built, perThread(256, std::identity()));
  EXPECT_EQ(failureOnDevice(built, WaveModel::Lane), "");
}

TEST(FlatMemory, CrossesPagesAndIgnoresUnmappedOnes) {
  CaseBuilder built = CaseBuilder::compute(R"(
      v_mul_u32_u24 v2, 0x554, v0
      v_mov_b32 v3, s1
      v_add_i32 v2, vcc, s0, v2
      v_addc_u32 v3, vcc, 0, v3, vcc
      flat_load_dwordx4 v[4:7], v[2:3]
      v_lshlrev_b32 v0, 4, v0
      buffer_store_dwordx4 v[4:7], v0, s[4:7], 0 offen
      flat_store_dwordx3 v[2:3], v[5:7]
      s_endpgm)");
  built.memory.map(0xff'ff8000 + 0x1'0000'0000, randomBytes(0x10000, 4));
  built.addUserData(std::array{0xffff8008U, 1U, 0U, 0U});
  built.addBuffer(Bytes(1024, 0xcd));
  EXPECT_EQ(differenceFromInterpreter(built), "");

  TranslationOptions options;
  options.device.bufferDeviceAddress = false;
  EXPECT_EQ(refusalOf(built, options), "the device lacks bufferDeviceAddress");
}

// The second page's end is followed by no page, and the first one's start follows none.
TEST(FlatMemory, LoadsOfSeveralWordsCrossPagesAtEveryWord) {
  constexpr u32 page = 1U << page_table::pageBits;
  for (const char* load :
       {"flat_load_dwordx2 v[4:5], v[2:3]", "flat_load_dwordx3 v[4:6], v[2:3]",
        "flat_load_dwordx4 v[4:7], v[2:3]", "s_load_dwordx2 s[16:17], s[12:13], 0",
        "s_load_dwordx8 s[16:23], s[12:13], 0", "s_buffer_load_dwordx8 s[16:23], s[12:15], 0",
        "s_buffer_load_dwordx4 s[16:19], s[12:15], s14",
        "s_buffer_load_dwordx4 s[16:19], s[12:15], s24"}) {
    CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
        s_lshl_b32 s10, s8, 2
        s_mul_i32 s11, s9, {}
        s_add_u32 s12, s0, s10
        s_add_u32 s12, s12, s11
        s_mov_b32 s13, s1
        s_lshl_b32 s14, s10, 1
        s_mov_b32 s15, s7
        s_mov_b32 s24, s10
        v_mov_b32 v2, s12
        v_mov_b32 v3, s13
        {}
        v_xor_b32 v4, s16, v4
        v_xor_b32 v5, s17, v5
        v_xor_b32 v6, s19, v6
        v_xor_b32 v7, s22, v7
        s_lshl_b32 s9, s9, 8
        s_lshl_b32 s10, s10, 2
        s_add_u32 s9, s9, s10
        buffer_store_dwordx4 v[4:7], off, s[4:7], s9
        s_endpgm)",
                                                         page, load),
                                             1);
    built.dispatch = {10, 3, 1};
    built.memory.map(0x1'0001'0000, randomBytes(std::size_t{2} * page, 5));
    built.addUserData(std::array{0x10000U - 32, 1U, 0U, 0U});
    built.addBuffer(Bytes(1024, 0xcd));
    EXPECT_EQ(differenceFromInterpreter(built), "") << load;
  }
}

TEST(FlatMemory, AStoreShowsInTheReflection) {
  const auto writes = [](const std::string& code) {
    return translated(CaseBuilder::compute(code + "\ns_endpgm")).reflection.writesThroughPageTable;
  };
  EXPECT_TRUE(writes("flat_store_dword v[0:1], v0"));
  EXPECT_FALSE(writes("flat_load_dword v0, v[0:1]\nbuffer_store_dword v0, off, s[8:11], 0"));
}

TEST(Clock, RisesFromOneDispatchToTheNext) {
  // The first dispatch reads it later in its code than the second.
  const auto timeAfter = [](std::string_view before) {
    CaseBuilder built = CaseBuilder::compute(fmt::format(R"(
        {}
        s_memtime s[8:9]
        s_waitcnt lgkmcnt(0)
        v_mov_b32 v1, s8
        v_mov_b32 v2, s9
        buffer_store_dwordx2 v[1:2], off, s[0:3], 0
        s_endpgm)",
                                                         before),
                                             1);
    const u64 out = built.addBuffer(Bytes(8));
    const std::vector<u32> words = wordsAt(runOnDevice(built), out, 2);
    return join64(words[0], words[1]);
  };
  const u64 first = timeAfter("s_memtime s[8:9]");
  const u64 second = timeAfter("");
  EXPECT_GT(second, first);
  EXPECT_GT(timeAfter(""), second);
}

/// s[0:3] is the output, s[4:7] the scratch descriptor and s11 the wave's offset.
void addScratch(CaseBuilder& built, u32 kibibytes) {
  built.addUserData(std::array{0U, 0x80000000U, ~0U, 0xe8f000U});
  built.registers.program(Stage::Compute).rsrc2 |= gcn::rsrc2::scratchEnable.mask();
  built.registers.computeTmpringSize = gcn::tmpring::waveKibibytes.holding(kibibytes) | 2;
}

TEST(Scratch, HoldsATypedElementAtItsEndButHasALimit) {
  const auto withKibibytes = [](u32 kibibytes) {
    CaseBuilder built = CaseBuilder::compute(R"(
        v_lshlrev_b32 v1, 2, v0
        buffer_load_dword v2, v1, s[0:3], 0 offen
        v_subrev_i32 v2, vcc, 0xcdcdcdc1, v2
        tbuffer_store_format_x v0, v2, s[4:7], s11 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT] offen
        buffer_load_dword v3, off, s[4:7], s11 offset:12
        buffer_store_dword v3, v1, s[0:3], 0 offen
        s_endpgm)");
    addOutput(built, perThread(64, std::identity()));
    addScratch(built, kibibytes);
    return built;
  };
  EXPECT_EQ(failureOnDevice(withKibibytes(1)), "");
  EXPECT_EQ(failureOnDevice(withKibibytes(600)), "");
  EXPECT_EQ(refusalOf(withKibibytes(4097)),
            "a lane may reach 65552 bytes of scratch memory, and at most 65536 are supported");
}

TEST(Scratch, ReachesAsFarAsItsRegisterOrItsOffsetsSay) {
  // v1 is zero, which the translator cannot know.
  constexpr std::string_view code = R"(
      buffer_load_dword v1, off, s[0:3], 0
      s_add_u32 s12, {}, {}
      v_mov_b32 v2, 7
      v_add_i32 v1, vcc, {}, v1
      buffer_store_dword v2, v1, s[4:7], s12 offen
      buffer_load_dword v3, v1, s[4:7], s12 offen
      buffer_store_dword v3, off, s[0:3], 0
      {}
      s_endpgm)";
  CaseBuilder dispatch = CaseBuilder::compute(fmt::format(code, "s11", 5000 * 64, 0, ""), 1);
  dispatch.expect.push_back({dispatch.addBuffer(Bytes(4)), bytesOf(std::array{7U})});
  addScratch(dispatch, 0);
  EXPECT_EQ(failureOnDevice(dispatch), "");

  CaseBuilder draw =
      CaseBuilder::drawing(fmt::format(code, "s8", 0, 5000, "exp pos0 v0, v0, v0, v0 done"),
                           "exp null off, off, off, off done vm\n s_endpgm", 1, 1);
  draw.draw->vertices = 1;
  draw.draw->topology = Topology::PointList;
  draw.draw->describeIn(draw.registers);
  draw.expect.push_back({draw.addBuffer(Bytes(4), 0, Stage::Vertex), bytesOf(std::array{7U})});
  draw.addUserData(std::array{0U, 0x80000000U, ~0U, 0xe8f000U}, Stage::Vertex);
  draw.registers.program(Stage::Vertex).rsrc2 |= gcn::rsrc2::scratchEnable.mask();
  gcn::setRegisters(draw.registers, 0xa1ba,
                    std::array{gcn::tmpring::waveKibibytes.holding(320) | 1});
  EXPECT_EQ(failureOnDevice(draw), "");
}

TEST(Scratch, ThroughFlatIsRefused) {
  CaseBuilder built = CaseBuilder::compute(R"(
      s_lshr_b32 flat_scratch_hi, s11, 8
      flat_store_dword v[0:1], v0
      s_endpgm)");
  built.addBuffer(Bytes(4));
  addScratch(built, 1);
  EXPECT_NE(refusalOf(built).find("FLAT cannot reach scratch"), std::string::npos);
}

TEST(Scratch, IsPrivateToEachLaneInEveryModel) {
  CaseBuilder built = CaseBuilder::compute(R"(
      v_not_b32 v1, v0
      buffer_store_dwordx2 v[0:1], off, s[4:7], s11 offset:8
      s_add_u32 s12, s11, 512
      v_and_b32 v2, 1, v0
      v_lshlrev_b32 v2, 2, v2
      buffer_load_dword v3, v2, s[4:7], s12 offen
      v_lshlrev_b32 v0, 2, v0
      buffer_store_dword v3, v0, s[0:3], 0 offen
      s_endpgm)",
                                           128);
  addOutput(built, perThread(128, [](u32 i) { return i % 2 == 0 ? i : ~i; }));
  addScratch(built, 1);
  EXPECT_EQ(failureOnDevice(built, WaveModel::Lane), "");
  EXPECT_EQ(failureOnDevice(built, WaveModel::Folded), "");

  built.registers.program(Stage::Compute).userData[7] = 0xf000;
  EXPECT_EQ(refusalOf(built), "the scratch descriptor does not interleave 64 lanes");
}

} // namespace
} // namespace gcnspv::test
