#include "tests/graphics/scene.hpp"

#include "spv/tools/spirv_tools.hpp"

namespace gcnspv::test {

CaseBuilder scene(std::string_view pixelAssembly, u32 width, u32 height,
                  const std::vector<Corner>& corners) {
  constexpr std::string_view vertexAssembly = R"(
      buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
      buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:16
      exp pos0 v4, v5, v6, v7
      exp pos1 v8, v9, v10, v11 done
      exp param0 v4, v5, v6, v7
      exp param1 v8, v9, v10, v11
      s_endpgm)";
  CaseBuilder built = CaseBuilder::drawing(
      vertexAssembly, fmt::format("{}\ns_endpgm", pixelAssembly), width, height);
  built.draw->vertices = static_cast<u32>(corners.size());
  built.addBuffer(bytesOf(corners), sizeof(Corner), Stage::Vertex);
  using enum gcn::PixelInput;
  enableInputs(built, {PerspectiveCenter, X, Y});
  return built;
}

void enableInputs(Case& drawn, std::initializer_list<gcn::PixelInput> inputs) {
  u32 bits = 0;
  for (const gcn::PixelInput input : inputs) {
    bits |= 1U << indexOf(input);
  }
  drawn.registers.spiPsInputEna = drawn.registers.spiPsInputAddr = bits;
}

Bytes finiteBytes(std::size_t count) {
  Bytes bytes(count);
  for (std::size_t i = 0; i < count; ++i) {
    bytes[i] = static_cast<u8>(((i * 73 + 41) & 0xbb) | 8);
  }
  return bytes;
}

TranslationOptions without(bool DeviceProfile::*feature) {
  TranslationOptions options = sharedExecutor().translationOptions();
  options.device.*feature = false;
  return options;
}

Words wordsAfter(const Case& testCase, u64 address, std::size_t count,
                 const TranslationOptions& options) {
  return wordsAt(orThrow(sharedExecutor().run(testCase, options)), address, count);
}

Floats floatsAfter(const Case& testCase, u64 address, std::size_t count,
                   const TranslationOptions& options) {
  Floats floats;
  for (const u32 word : wordsAfter(testCase, address, count, options)) {
    floats.push_back(std::bit_cast<float>(word));
  }
  return floats;
}

void expectNear(const Floats& actual, const Floats& expected, float tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_NEAR(actual[i], expected[i], tolerance) << "element " << i;
  }
}

void expectRefusal(const Case& testCase, const TranslationOptions& options, ErrorCode code,
                   std::initializer_list<std::string_view> parts) {
  const auto stages = vulkan::prepareStages(testCase, options);
  ASSERT_FALSE(stages) << *parts.begin();
  const std::string description = stages.error().describe();
  EXPECT_EQ(stages.error().code, code) << description;
  for (const std::string_view part : parts) {
    EXPECT_NE(description.find(part), std::string::npos) << description;
  }
}

std::string spirvText(const Case& testCase, Stage stage, const TranslationOptions& options) {
  const Vec<u32> spirv = vulkan::translateStage(testCase.shader(stage), options).spirv;
  orThrow(spv::validate(spirv));
  return orThrow(spv::disassemble(spirv));
}

} // namespace gcnspv::test
