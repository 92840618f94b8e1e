#include "emulator-hooks/cases/backend.hpp"
#include "emulator-hooks/cases/case_file.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace gcnspv {
namespace {

constexpr std::string_view dispatchText = R"({
  "format": 1,
  "registers": {"COMPUTE_PGM_LO": "0x1000", "COMPUTE_PGM_RSRC2": 136, "COMPUTE_USER_DATA_15": 7},
  "memory": [
    {"address": "0x100000", "hex": "000081bf"},
    {"address": "0x200000", "size": 8, "fill": "0xcd"}
  ],
  "dispatch": [1, 2, 3],
  "expect": [{"address": "0x200000", "hex": "cdcdcdcd", "type": "f32", "ulp": 2, "abs": 0.5}]
})";

constexpr std::string_view drawKey = R"("draw": {
  "topology": "line_strip", "vertices": 4, "instances": 5, "width": 2, "height": 1,
  "samples": 8, "layers": 3, "viewports": 6, "blend": 1,
  "depth_target": {"address": 64, "format": "S8_UINT"},
  "targets": [{"slot": 6, "address": "0x200000", "format": "R32_UINT"}]})";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

std::string drawText() {
  return replaced(dispatchText, R"("dispatch": [1, 2, 3])", drawKey);
}

TEST(CaseFile, ReadsEveryKeyBeforeAndAfterWriting) {
  for (const std::string& text :
       {std::string(dispatchText), formatCase(orThrow(parseCase(dispatchText)))}) {
    const Case read = orThrow(parseCase(text));
    const gcn::ProgramRegisters& program = read.registers.program(gcn::Stage::Compute);
    EXPECT_EQ(program.codeAddress(), 0x100000U);
    EXPECT_EQ(program.rsrc2, 0x88U);
    EXPECT_EQ(program.userData[15], 7U);
    EXPECT_EQ(read.memory.bytesAt(0x100000, 4), (Bytes{0, 0, 0x81, 0xbf}));
    EXPECT_EQ(read.memory.bytesAt(0x200000, 8), Bytes(8, 0xcd));
    EXPECT_EQ(read.dispatch, (std::array{1U, 2U, 3U}));
    EXPECT_EQ(read.expect.at(0).type, ElementType::F32);
    EXPECT_EQ(read.expect.at(0).ulp, 2U);
    EXPECT_EQ(read.expect.at(0).abs, 0.5);
  }
}

TEST(CaseFile, KeepsADraw) {
  const Draw draw = *orThrow(parseCase(formatCase(orThrow(parseCase(drawText()))))).draw;
  EXPECT_EQ(draw.topology, Topology::LineStrip);
  EXPECT_EQ((std::array{draw.vertices, draw.instances, draw.width, draw.height}),
            (std::array{4U, 5U, 2U, 1U}));
  EXPECT_EQ(draw.targets.at(0).slot, 6U);
  EXPECT_EQ(draw.targets.at(0).address, 0x200000U);
  EXPECT_EQ(draw.targets.at(0).format, "R32_UINT");
  EXPECT_EQ((std::array{draw.samples, draw.layers, draw.viewports}), (std::array{8U, 3U, 6U}));
  EXPECT_TRUE(draw.blends);
  EXPECT_EQ(draw.depthTarget.value().address, 64U);
  EXPECT_EQ(draw.depthTarget.value().format, "S8_UINT");
}

TEST(CaseFile, KeepsNeoMode) {
  const auto with = [](std::string_view value) {
    return parseCase(
        replaced(dispatchText, "\"format\"", fmt::format(R"("neo": {}, "format")", value)));
  };
  EXPECT_EQ(orThrow(parseCase(formatCase(orThrow(with("true"))))).registers.neo, 1U);
  EXPECT_EQ(formatCase(orThrow(with("false"))), formatCase(orThrow(parseCase(dispatchText))));
  EXPECT_EQ(orThrow(parseCase(dispatchText)).registers.neo, 0U);
  EXPECT_NE(with("1").error().message.find("true or false"), std::string::npos);
}

TEST(CaseFile, HasANameForEveryRegister) {
  std::array<u32, sizeof(gcn::Registers) / 4> words{};
  for (u32 i = 0; i < gcn::guestRegisterWords; ++i) {
    words[i] = i + 1;
  }
  const Case written = {.registers = std::bit_cast<gcn::Registers>(words)};
  const std::string text = formatCase(written);
  EXPECT_EQ(text.find(R"("":)"), std::string::npos);
  EXPECT_EQ(std::bit_cast<decltype(words)>(orThrow(parseCase(text)).registers), words);
}

TEST(CaseFile, TakesFilesAsPeopleSaveThem) {
  const std::string plain = formatCase(orThrow(parseCase(dispatchText)));
  for (const std::string& text : {
           "\xef\xbb\xbf" + std::string(dispatchText),
           replaced(dispatchText, "\n", "\r\n"),
           replaced(dispatchText, "000081bf", R"(00 00\r\n81 BF )"),
           replaced(dispatchText, "0xcd", "0XCD"),
           replaced(replaced(dispatchText, R"("format": 1,)", ""), "]\n}", R"(], "format": 1})"),
           replaced(dispatchText, R"("COMPUTE_PGM_LO")",
                    R"("COMPUTE_TMA_LO": 1, "SPI_SHADER_PGM_RSRC3_VS": 1, "PA_CL_POINT_SIZE": 1,
                       "VGT_GSVS_RING_ITEMSIZE": 1, "CB_COLOR0_BASE": 1, "COMPUTE_PGM_LO")"),
       }) {
    EXPECT_EQ(formatCase(orThrow(parseCase(text))), plain) << text;
  }
}

TEST(CaseFile, NamesWhatIsWrong) {
  const auto dispatch = [](auto from, auto to) { return replaced(dispatchText, from, to); };
  const auto draw = [](auto from, auto to) { return replaced(drawText(), from, to); };
  const std::vector<std::pair<std::string, std::string_view>> rows = {
      {"", "not valid JSON"},
      {std::string(dispatchText.substr(0, 60)), "line 3"},
      {"\xff\xfe{", "UTF-16"},
      {std::string(100000, '['), "nests more than"},
      {"[]", "expected an object"},
      {dispatch("\"format\": 1", "\"format\": 2"), "version 2"},
      {dispatch("\"format\": 1,", ""), "\"format\" is missing"},
      {dispatch("\"format\": 1", R"("format": 1, "format": 1)"), "\"format\" is given twice"},
      {dispatch("expect", "expcet"), R"("expcet"; did you mean "expect"?)"},
      {dispatch("fill", "colour"), "memory[1]: unknown key \"colour\""},
      {dispatch("RSRC2", "RSCR2"), "COMPUTE_PGM_RSCR2; did you mean COMPUTE_PGM_RSRC2?"},
      {dispatch("COMPUTE_PGM_LO", "compute_pgm_lo"), "did you mean COMPUTE_PGM_LO?"},
      {dispatch("DATA_15", "DATA_16"), "no register COMPUTE_USER_DATA_16"},
      {dispatch("136", "4294967296"), "registers.COMPUTE_PGM_RSRC2: expected 0 to"},
      {dispatch("136", "-1"), "found -1"},
      {dispatch("136", "1.5"), "found 1.5"},
      {dispatch("136", "\"0x\""), "found \"0x\""},
      {dispatch("000081bf", "00081bf"), "memory[0].hex: an odd number"},
      {dispatch("000081bf", "0000g1bf"), "byte 2 is \"g1\""},
      {dispatch("0x100000", "0x1ffffe"), "overlaps the region 0x1ffffe..0x200002"},
      {dispatch("0x100000", "0xfffffffffe"), "40-bit"},
      {dispatch("\"size\": 8", R"("size": "0xffffffffffffffff")"), "past its limit"},
      {dispatch("\"size\": 8", R"("hex": "00")"), "give either"},
      {dispatch("[1, 2, 3]", "[1, 2]"), "three workgroup counts"},
      {dispatch("[1, 2, 3]", "[65536, 4294967295, 65536]"), "limit of"},
      {dispatch("\"dispatch\": [1, 2, 3],", ""), R"(either "dispatch" or "draw")"},
      {dispatch("cdcdcdcd", "cdcd"), "whole number of f32"},
      {dispatch("\"size\": 8", "\"size\": 2"), "expect[0]: the memory at 0x200002 is unmapped"},
      {draw("line_strip", "linestrip"), "did you mean \"line_strip\"?"},
      {draw("\"slot\": 6", "\"slot\": 8"), "draw.targets[0].slot"},
      {draw("\"width\": 2", "\"width\": 0"), "draw.width"},
      {draw("\"samples\": 8", "\"samples\": 3"), "draw.samples: expected 1, 2, 4"},
  };
  for (const auto& [text, cause] : rows) {
    const Result<Case> result = parseCase(text);
    ASSERT_FALSE(result) << cause;
    EXPECT_NE(result.error().message.find(cause), std::string::npos) << result.error().message;
  }
}

TEST(RegionMemory, CrossesRegionsThatTouchAndStopsAtAGap) {
  RegionMemory memory;
  memory.map(0x12, {3, 4});
  memory.map(0x15, {5});
  memory.map(0x10, {1, 2});
  const Bytes nines(8, 9);
  EXPECT_EQ(memory.write(0x11, std::as_bytes(std::span(nines))), 3U);
  EXPECT_EQ(memory.bytesAt(0x10, 4), (Bytes{1, 9, 9, 9}));
  EXPECT_EQ(memory.bytesAt(0x15, 1), Bytes{5});
  EXPECT_EQ(memory.mappedBytes(0xf, 4), 0U);
  EXPECT_EQ(memory.mappedBytes(~u64{0}, 4), 0U);
}

template <typename T>
std::string mismatch(T expected, T actual, Expectation expectation) {
  RegionMemory memory;
  memory.map(0x100, bytesOf(std::array{T{}, actual}));
  expectation.address = 0x100;
  expectation.bytes = bytesOf(std::array{T{}, expected});
  return findMismatch({&expectation, 1}, memory).value_or("");
}

TEST(Compare, GivesTheAddressAndBothValues) {
  EXPECT_EQ(mismatch(0x1234U, 0x5634U, {}),
            "at 0x105: expected 0x12, got 0x56 (word at 0x104: expected 0x00001234, got "
            "0x00005634); 1 of 8 elements differ");
  EXPECT_EQ(mismatch(1.5F, -2.0F, {.type = ElementType::F32}),
            "at 0x104: expected 1.5 (0x3fc00000), got -2 (0xc0000000); 1 of 2 elements differ");
}

TEST(Compare, AppliesEitherTolerance) {
  using Limits = std::numeric_limits<float>;
  constexpr ElementType f32 = ElementType::F32;
  EXPECT_EQ(mismatch<u8>(10, 12, {.abs = 2}), "");
  EXPECT_NE(mismatch<u8>(10, 13, {.ulp = 9, .abs = 2}), "");
  EXPECT_EQ(mismatch(0.0F, -0.0F, {.type = f32}), "");
  EXPECT_EQ(mismatch(Limits::quiet_NaN(), -Limits::signaling_NaN(), {.type = f32}), "");
  EXPECT_NE(mismatch(Limits::infinity(), Limits::quiet_NaN(), {.type = f32, .ulp = ~0U}), "");
  EXPECT_EQ(mismatch(Limits::denorm_min(), -Limits::denorm_min(), {.type = f32, .ulp = 2}), "");
  EXPECT_NE(mismatch(1.0F, 1 + 3 * Limits::epsilon(), {.type = f32, .ulp = 2}), "");
  EXPECT_EQ(mismatch(1.0, 1.25, {.type = ElementType::F64, .abs = 0.25}), "");
  EXPECT_NE(mismatch(1.0, -1.0, {.type = ElementType::F64, .ulp = 100}), "");
}

} // namespace
} // namespace gcnspv
