#include "emulator-hooks/cases/interpreter_backend.hpp"
#include "tests/graphics/scene.hpp"
#include "tests/support/assembler.hpp"

namespace gcnspv::test {
namespace {

using Buffer = gcn::BufferDescriptor;

constexpr u32 points = 8;
constexpr u32 stride = 20;
constexpr u32 records = 6;
constexpr std::string_view plainLoad = "buffer_load_format_xyzw v[4:7], v0, s[4:7], 0 idxen";

/// A point for each vertex or instance, in a row, shows what a fetch shader leaves in v4 to v7.
/// The fetch shader has a V# in s[4:7] and a number in s2.
struct Fetch : CaseBuilder {
  explicit Fetch(std::string_view fetchAssembly)
      : CaseBuilder(drawing(R"(
            v_add_i32 v10, vcc, v0, v3
            s_swappc_b64 s[0:1], s[0:1]
            v_cvt_f32_u32 v10, v10
            v_mov_b32 v11, 0.25
            v_madak_f32 v10, v10, v11, -0.875
            v_mov_b32 v11, 0
            v_mov_b32 v12, 1.0
            exp pos0 v10, v11, v11, v12 done
            exp param0 v4, v5, v6, v7
            s_endpgm)",
                            R"(
            v_interp_mov_f32 v0, p0, attr0.x
            v_interp_mov_f32 v1, p0, attr0.y
            v_interp_mov_f32 v2, p0, attr0.z
            v_interp_mov_f32 v3, p0, attr0.w
            exp mrt0 v0, v1, v2, v3 done vm
            s_endpgm)",
                            points, 1)) {
    draw->topology = Topology::PointList;
    draw->vertices = points;
    registers.paSuPointSize = gcn::point_size::width.holding(8);
    target = addTarget("R32G32B32A32_UINT", 16);
    const u64 code = place(bytesOf(assemble(fmt::format("{}\ns_setpc_b64 s[0:1]", fetchAssembly))));
    addUserData(std::array{static_cast<u32>(code), static_cast<u32>(code >> 32), 0U, 0U},
                Stage::Vertex);
    addUserData(Buffer().words, Stage::Vertex);
  }

  std::array<u32, gcn::userDataCount>& userData() {
    return registers.program(Stage::Vertex).userData;
  }
  void bind(const Buffer& buffer) { std::ranges::copy(buffer.words, userData().begin() + 4); }
  Reflection reflect(const TranslationOptions& options) const {
    return vulkan::translateStage(shader(Stage::Vertex), options).reflection;
  }

  u64 target;
};

TranslationOptions withAttributes() {
  TranslationOptions options = sharedExecutor().translationOptions();
  options.vertexFetch = VertexFetch::Attributes;
  return options;
}

TEST(VertexAttributes, ConvertEveryFormatAndEndWhereTheInterpreterDoes) {
  Fetch fetch(plainLoad);
  const u64 vertices = fetch.place(finiteBytes(std::size_t{stride} * points));
  CaseBuilder oracle = CaseBuilder::compute(
      fmt::format("{}\nbuffer_store_dwordx4 v[4:7], v0, s[0:3], 0 idxen\ns_endpgm", plainLoad),
      points);
  const u64 results = oracle.addBuffer(Bytes(std::size_t{16} * points), 16);
  oracle.memory.map(vertices, finiteBytes(std::size_t{stride} * points));
  oracle.addUserData(Buffer().words);

  u32 asAttributes = 0;
  for (u32 format = 0; format < 16 * 8; ++format) {
    constexpr std::array orders = {07654U, 01456U, 04017U};
    const Buffer buffer = with(bufferDescriptor(vertices, u64{stride} * records, stride),
                               {{Buffer::dataFormat, format / 8},
                                {Buffer::numberFormat, format % 8},
                                {Buffer::channelSources, orders[format % orders.size()]}});
    fetch.bind(buffer);
    if (fetch.reflect(withAttributes()).vertexAttributes.empty()) {
      continue;
    }
    ++asAttributes;
    std::ranges::copy(buffer.words, oracle.registers.program(Stage::Compute).userData.begin() + 4);
    const RegionMemory answers = orThrow(InterpreterBackend().run(oracle));
    const bool isNormalized = format % 8 <= indexOf(NumberFormat::Snorm);
    fetch.expect = {{fetch.target, answers.bytesAt(results, u64{16} * points),
                     isNormalized ? ElementType::F32 : ElementType::U8, isNormalized ? 1U : 0U}};
    EXPECT_EQ(judge(fetch, sharedExecutor().run(fetch, withAttributes())).why, "")
        << "DATA_FORMAT " << format / 8 << ", NUM_FORMAT " << format % 8;
  }
  // Six kinds of number in 8 bits, seven in 16 and five in 32, and 2_10_10_10 UNORM.
  EXPECT_EQ(asAttributes, 3 * 6 + 3 * 7 + 4 * 5 + 1U);
}

struct Indexing {
  std::string_view name;
  std::string_view fetch; ///< Leaves the index in v8.
  bool byInstance;
  i32 number;
  std::array<i32, points> records;     ///< Negative where out of range.
  std::optional<u32> instancesPerStep; ///< If it makes an attribute.
};

class VertexFetches : public testing::TestWithParam<Indexing> {};

TEST_P(VertexFetches, FindTheirRecordsWhetherPulledOrAttributes) {
  const Indexing& row = GetParam();
  Fetch fetch(fmt::format("{}\ntbuffer_load_format_xy v[4:5], v8, s[4:7], 0 "
                          "format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT] idxen offset:8",
                          row.fetch));
  if (row.byInstance) {
    std::swap(fetch.draw->vertices, fetch.draw->instances);
  }
  fetch.registers.vgtInstanceStepRate = {3, 2};
  fetch.userData()[2] = static_cast<u32>(row.number);
  fetch.bind(bufferDescriptor(fetch.place(countingWords(64)), u64{stride} * records, stride));
  Words expected;
  for (const i32 record : row.records) {
    const u32 first = static_cast<u32>(record) * stride / 4 + 2;
    expected.insert(expected.end(), {record < 0 ? 0 : first, record < 0 ? 0 : first + 1, 0, 0});
  }
  EXPECT_EQ(wordsAfter(fetch, fetch.target, expected.size()), expected);
  EXPECT_EQ(wordsAfter(fetch, fetch.target, expected.size(), withAttributes()), expected);

  TranslationOptions options = withAttributes();
  const Reflection reflection = fetch.reflect(options);
  ASSERT_EQ(reflection.vertexAttributes.size(), row.instancesPerStep ? 1U : 0U);
  EXPECT_EQ(reflection.buffers.size(), row.instancesPerStep ? 0U : 1U);
  if (row.instancesPerStep) {
    EXPECT_EQ(reflection.vertexAttributes[0].instancesPerStep, row.instancesPerStep);
    options.device.attributeDivisors = false;
    EXPECT_EQ(fetch.reflect(options).vertexAttributes.empty(), row.instancesPerStep > 1U);
  }
}

const Indexing indexings[] = {
    {"Vertex", "v_mov_b32 v8, v0", false, 0, {0, 1, 2, 3, 4, 5, -1, -1}, 0},
    {"Instance", "v_mov_b32 v8, v3", true, 0, {0, 1, 2, 3, 4, 5, -1, -1}, 1},
    {"FirstStepRate", "v_mov_b32 v8, v1", true, 0, {0, 0, 0, 1, 1, 1, 2, 2}, 3},
    {"SecondStepRate", "v_add_i32 v8, vcc, s2, v2", true, 3, {3, 3, 4, 4, 5, 5, -1, -1}, 2},
    {"BaseVertex", "v_add_i32 v8, vcc, s2, v0", false, 2, {2, 3, 4, 5, -1, -1, -1, -1}, 0},
    {"BasePastTheEnd",
     "v_add_i32 v8, vcc, s2, v0",
     false,
     9000,
     {-1, -1, -1, -1, -1, -1, -1, -1},
     0},
    {"NegativeBase", "v_add_i32 v8, vcc, s2, v0", false, -3, {-1, -1, -1, 0, 1, 2, 3, 4}, {}},
    {"Computed", "v_xor_b32 v8, 1, v0", false, 0, {1, 0, 3, 2, 5, 4, -1, -1}, {}},
};

INSTANTIATE_TEST_SUITE_P(, VertexFetches, testing::ValuesIn(indexings),
                         [](const auto& row) { return std::string(row.param.name); });

TEST(VertexAttributes, LeaveTheirRangeToADeviceThatChecksIt) {
  TranslationOptions options = withAttributes();
  if (!options.device.robustBufferAccess2 || options.device.avoidStorageBufferLoads) {
    GTEST_SKIP()
        << "the device does not check the size of a vertex buffer, as lavapipe 22 does not";
  }
  options.device.robustVertexInput = true;
  for (const char* load : {"buffer_load_dwordx3 v[4:6], v8, s[4:7], 0 idxen offset:8",
                           "tbuffer_load_format_xyz v[4:6], v8, s[4:7], 0 format:["
                           "BUF_DATA_FORMAT_32_32_32,BUF_NUM_FORMAT_UINT] idxen offset:8"}) {
    Fetch fetch(fmt::format("v_add_i32 v8, vcc, s2, v0\n{}", load));
    fetch.bind(bufferDescriptor(fetch.place(countingWords(64)), u64{stride} * records, stride));
    const Reflection reflection = fetch.reflect(options);
    EXPECT_EQ(reflection.vertexAttributes.size(), 1U);
    EXPECT_EQ(reflection.buffers.size() + reflection.parameterWords, 0U);
    for (const u32 base : {0, 5, 6}) {
      fetch.userData()[2] = base;
      Words expected(std::size_t{4} * points);
      for (u32 word = 0; word < expected.size(); ++word) {
        const u32 record = base + word / 4;
        expected[word] = record < records && word % 4 != 3 ? record * stride / 4 + 2 + word % 4 : 0;
      }
      EXPECT_EQ(wordsAfter(fetch, fetch.target, expected.size(), options), expected) << base;
    }
  }
}

TEST(VertexAttributes, ReadZeroWhereTheirOffsetWouldWrapRound) {
  Fetch fetch("buffer_load_format_xyzw v[4:7], v0, s[4:7], 0 idxen\n v_and_b32 v10, 7, v10");
  fetch.bind(bufferDescriptor(fetch.place(Bytes(256, 1)), 256, 16));
  fetch.draw->firstVertex = 1 << 28;
  const Words zeros(std::size_t{4} * points);
  fetch.memory.write(fetch.target, std::as_bytes(std::span<const u32>(Words(zeros.size(), 7))));
  EXPECT_EQ(wordsAfter(fetch, fetch.target, zeros.size(), withAttributes()), zeros);
}

TEST(VertexAttributes, AreNotMadeOfWhatVulkanCannotFetch) {
  Fetch fetch(plainLoad);
  const Buffer good = with(bufferDescriptor(fetch.place(Bytes(256)), 256, 16),
                           {{Buffer::dataFormat, indexOf(DataFormat::F32_32)}});
  const auto isAttribute = [&](Fields fields) {
    fetch.bind(with(good, fields));
    return !fetch.reflect(withAttributes()).vertexAttributes.empty();
  };
  EXPECT_TRUE(isAttribute({}));
  for (const u32 badStride : {0, 4, 18, 4096}) {
    EXPECT_FALSE(isAttribute({{Buffer::stride, badStride}})) << badStride;
  }
  EXPECT_FALSE(isAttribute({{Buffer::baseLow, 2}}));
  EXPECT_FALSE(isAttribute({{Buffer::swizzleEnable, 1}}));
  EXPECT_FALSE(isAttribute({{Buffer::addThreadId, 1}}));

  Fetch writer(fmt::format("buffer_store_dword v0, v0, s[4:7], 0 idxen\n{}", plainLoad));
  writer.bind(good);
  EXPECT_TRUE(writer.reflect(withAttributes()).vertexAttributes.empty());
}

TEST(VertexAttributes, RunOutAtSixteen) {
  std::string loads;
  for (u32 word = 0; word < 18; ++word) {
    loads += fmt::format("buffer_load_format_x v8, v0, s[4:7], 0 idxen offset:{}\n"
                         "v_add_i32 v4, vcc, v4, v8\n",
                         4 * word);
  }
  Fetch fetch(loads);
  fetch.bind(bufferDescriptor(fetch.place(countingWords(36)), 144, 72));
  EXPECT_EQ(fetch.reflect(withAttributes()).vertexAttributes.size(), 16U);
  EXPECT_EQ(wordsAfter(fetch, fetch.target, 5, withAttributes()),
            (Words{153, 0, 0, 0, 153 + 18 * 18}));
}

TEST(VertexLoops, AreCountedRightInADrawThatFillsNoSubgroup) {
  CaseBuilder built = CaseBuilder::drawing(R"(
      buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
      v_mov_b32 v8, 0
      s_mov_b32 s21, 0
    outer:
      s_buffer_load_dword s20, s[4:7], s21
    inner:
      v_add_f32 v8, 1.0, v8
      s_add_i32 s20, s20, -1
      s_cmp_lg_u32 s20, 0
      s_cbranch_scc1 inner
      s_add_u32 s21, s21, 4
      s_cmp_lt_u32 s21, 12
      s_cbranch_scc1 outer
      exp pos0 v4, v5, v6, v7 done
      exp param0 v8, v8, v8, v8
      s_endpgm)",
                                           R"(
      v_interp_mov_f32 v4, p0, attr0.x
      exp mrt0 v4, v4, v4, v4 done vm
      s_endpgm)",
                                           1, 1);
  built.addBuffer(bytesOf(wholeViewport), sizeof(Corner), Stage::Vertex);
  built.addBuffer(bytesOf(Words{2, 3, 4}), 0, Stage::Vertex);
  const u64 target = built.addTarget("R32_SFLOAT");
  EXPECT_EQ(floatsAfter(built, target, 1), Floats{9});
}

} // namespace
} // namespace gcnspv::test
