#include "emulator-hooks/executor/prepared_stage.hpp"

#include "emulator-hooks/executor/draw_state.hpp"

namespace gcnspv::vulkan {
namespace {

template <typename T>
T orThrowIn(gcn::Stage stage, Result<T> result) {
  if (!result) {
    nameStage(result.error(), stage);
    throw Failure(std::move(result.error()));
  }
  return std::move(*result);
}

} // namespace

Translation translateStage(const gcn::Shader& shader, TranslationOptions options,
                           PassObserver* observer) {
  options.layout = bindingLayoutOf(shader.stage);
  return orThrowIn(shader.stage, translate(shader, options, observer));
}

void requireKnownTargets(const Case& testCase) {
  if (testCase.draw) {
    drawStateOf(testCase);
  }
}

Result<std::vector<PreparedStage>> prepareStages(const Case& testCase,
                                                 const TranslationOptions& options) {
  return guarded([&] {
    requireKnownTargets(testCase);
    std::vector<PreparedStage> stages;
    for (const gcn::Stage stage : testCase.stages()) {
      const gcn::Shader shader = testCase.shader(stage);
      Translation translation = translateStage(shader, options);
      DrawResources resources = orThrowIn(stage, findResources(translation, shader));
      stages.push_back(
          {std::move(translation.spirv), std::move(translation.reflection), std::move(resources)});
    }
    return stages;
  });
}

} // namespace gcnspv::vulkan
