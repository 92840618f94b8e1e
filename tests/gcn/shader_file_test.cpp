#include "gcn/shader_file.hpp"

#include <gtest/gtest.h>

namespace gcnspv::gcn {
namespace {

using Words = std::vector<u32>;

constexpr u32 endProgram = 0xbf810000;
constexpr u32 embeddedConstant = 0x12345678;

/// A `.sb` around `s_endpgm`, with one usage slot and one cube texture.
Words container(u32 hardwareStage, const Words& afterRsrc2) {
  const auto headerDwords = static_cast<u32>(6 + afterRsrc2.size());
  const Words body = {endProgram, 0x5362724f, 0x07726468, 4 << 8, 0, 0, 0, 0, embeddedConstant};
  Words words(9);
  words[4] = static_cast<u32>(4 * (4 + headerDwords + body.size()));
  const Words header = {0x72646853, 0,   hardwareStage | headerDwords << 8, 0, 1 << 24, 0, 0, 0,
                        0x41,       0x08};
  const Words reflection = {1, 0, 0, 0, 0, 0, 0, /* The buffer: */ 5, 0, 4, 0, 0, 0};
  for (const Words& part : {header, afterRsrc2, body, reflection}) {
    words.insert(words.end(), part.begin(), part.end());
  }
  return words;
}

Words vertexShader() {
  return container(1, {2, 4, 0, /* inputs */ 1, /* slot */ 0x00020017, /* input */ 0x00030407});
}

Result<ShaderFile> read(const Words& words) {
  return readShaderFile(std::as_bytes(std::span(words)));
}

TEST(ShaderFile, ReadsAVertexShader) {
  const ShaderFile file = orThrow(read(vertexShader()));
  const Shader shader = file.shader();
  EXPECT_EQ(shader.stage, Stage::Vertex);
  EXPECT_FALSE(shader.hasUserData);
  EXPECT_EQ(shader.program().rsrc1, 0x41U);
  EXPECT_EQ(shader.registers.spiShaderPosFormat, 4U);
  ASSERT_EQ(file.code().size(), 1U);
  ASSERT_EQ(shader.vertexInputs.size(), 1U);
  EXPECT_EQ(shader.vertexInputs[0].semantic, 7);
  EXPECT_EQ(shader.vertexInputs[0].firstVgpr, 4);
  EXPECT_EQ(shader.vertexInputs[0].components, 3);
  EXPECT_EQ(file.usageSlots.at(0).kind, UsageKind::VertexBufferTable);
  EXPECT_EQ(file.usageSlots.at(0).firstDword, 2);
  EXPECT_EQ(file.textures.at(0).apiSlot, 5U);
  EXPECT_EQ(file.textures.at(0).type, TextureType::Cube);

  Words memory(9);
  ASSERT_TRUE(shader.memory.readWords(shader.program().codeAddress(), memory));
  EXPECT_EQ(memory.front(), endProgram);
  EXPECT_EQ(memory.back(), embeddedConstant);
  EXPECT_FALSE(shader.memory.readWords(shader.program().codeAddress() + 4, memory));
}

TEST(ShaderFile, MakesPixelInputControlsFromTheTable) {
  const ShaderFile file = orThrow(read(container(2, {0, 4, 2, 2, 2, 0, 0, 15, 2, 0, 0x0711'0010})));
  EXPECT_EQ(file.registers.spiShaderColFormat, 4U);
  EXPECT_EQ(file.registers.spiPsInputCntl[0], 0U);
  EXPECT_EQ(file.registers.spiPsInputCntl[1], 0x701U);
}

TEST(ShaderFile, LooksInsideAPigletBinary) {
  const Words inner = vertexShader();
  Words words = {0xe891bc71, 100, 1, 4, 0x64696f76, static_cast<u32>(4 * inner.size())};
  words.insert(words.end(), inner.begin(), inner.end());
  EXPECT_EQ(orThrow(read(words)).code()[0], endProgram);
}

TEST(ShaderFile, RefusesOtherStagesByName) {
  const Error error = read(container(7, {})).error();
  EXPECT_EQ(error.code, ErrorCode::Unsupported);
  EXPECT_NE(error.message.find("hull"), std::string::npos);
}

TEST(ShaderFile, RefusesAFileThatIsCutOff) {
  const Words words = vertexShader();
  const auto bytes = std::as_bytes(std::span(words));
  const std::size_t withoutReflection = bytes.size() - 52;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const Result<ShaderFile> file = readShaderFile(bytes.first(size));
    ASSERT_EQ(file.has_value(), size == withoutReflection) << size;
    EXPECT_TRUE(file || file.error().code == ErrorCode::BadInput) << size;
  }
}

TEST(ShaderFile, SurvivesAnyDamagedByte) {
  for (std::size_t position = 0; position < 4 * vertexShader().size(); ++position) {
    for (const u32 damage : {0x01, 0x80, 0xff}) {
      Words words = vertexShader();
      words[position / 4] ^= damage << position % 4 * 8;
      const Result<ShaderFile> file = read(words);
      EXPECT_TRUE(file ? file->codeDwords <= file->words.size()
                       : file.error().code != ErrorCode::Internal)
          << position;
    }
  }
}

} // namespace
} // namespace gcnspv::gcn
