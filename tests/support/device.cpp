#include "tests/support/device.hpp"

#include "ir/verifier.hpp"
#include "tests/support/process.hpp"

#include <cstring>
#include <stdexcept>

namespace gcnspv::test {

vulkan::Executor& sharedExecutor() {
  static const auto executor = orThrow(vulkan::Executor::open({.validationLayer = true}));
  return *executor;
}

std::vector<u32> compileGlsl(gcn::Stage stage, std::string_view source) {
  constexpr std::array fileNames = {"shader.comp", "shader.vert", "shader.frag",
                                    "shader.geom", "shader.tesc", "shader.tese"};
  const ScratchFolder folder;
  const std::string path =
      folder.write(fileNames[indexOf(stage)], fmt::format("#version 460\n{}", source));
  const Finished glslang = runProgram(
      {GCNSPV_GLSLANG, "--target-env", "vulkan1.1", path, "-o", folder.path("shader.spv")});
  if (glslang.status != 0) {
    throw std::runtime_error("cannot compile GLSL: " + glslang.out + glslang.err);
  }
  const std::string bytes = folder.read("shader.spv");
  std::vector<u32> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

vulkan::PreparedStage spirvStage(gcn::Stage stage, std::span<const u32> spirv) {
  const BindingLayout layout = bindingLayoutOf(stage);
  vulkan::PreparedStage prepared = {.spirv = {spirv.begin(), spirv.end()}};
  prepared.reflection.stage = stage;
  prepared.reflection.descriptorSet = layout.descriptorSet;
  prepared.reflection.pushConstantOffset = layout.pushConstantOffset;
  prepared.reflection.outputLocations = stage == gcn::Stage::Pixel ? 1 : 0;
  return prepared;
}

std::vector<u32> runSpirv(std::span<const u32> spirv, std::span<const u32> words, u32 workgroups) {
  constexpr u64 address = 0x10000;
  Case testCase = {.dispatch = {workgroups, 1, 1}};
  testCase.memory.map(address, bytesOf(words));
  vulkan::PreparedStage stage = spirvStage(gcn::Stage::Compute, spirv);
  stage.reflection.buffers.push_back({.binding = 0, .read = true, .written = true});
  stage.resources.buffers.push_back({address, words.size_bytes(), address});
  return wordsAt(orThrow(sharedExecutor().run(testCase, {&stage, 1})), address, words.size());
}

void PassVerifier::after(std::string_view pass, const Compilation& compilation) {
  if (const auto verified = ir::verify(compilation.module); !verified) {
    fail(ErrorCode::Internal, "after {}: {}", pass, verified.error().message);
  }
}

RegionMemory runOnDevice(const Case& testCase, std::optional<WaveModel> model) {
  TranslationOptions options = sharedExecutor().translationOptions();
  options.forcedWaveModel = model;
  RegionMemory memory = orThrow(sharedExecutor().run(testCase, options));
  for (const gcn::Stage stage : testCase.stages()) {
    PassVerifier verifier;
    vulkan::translateStage(testCase.shader(stage), options, &verifier);
  }
  return memory;
}

std::string failureOnDevice(const Case& testCase, std::optional<WaveModel> model) {
  return judge(testCase, guarded([&] { return runOnDevice(testCase, model); })).why;
}

std::vector<u32> wordsAt(const RegionMemory& memory, u64 address, std::size_t count) {
  std::vector<u32> words(count);
  if (!memory.readWords(address, words)) {
    fail(ErrorCode::BadInput, "the {} words at {:#x} are not all mapped", count, address);
  }
  return words;
}

} // namespace gcnspv::test
