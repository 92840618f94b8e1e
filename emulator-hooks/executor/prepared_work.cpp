#include "emulator-hooks/executor/prepared_work.hpp"

#include "emulator-hooks/executor/draw_state.hpp"
#include "emulator-hooks/lookup/assembly.hpp"

namespace gcnspv::vulkan {

PreparedWork::Stage::Stage(const PreparedStage& prepared)
    : variant({}, {}, {}, 0, prepared.spirv, prepared.reflection),
      buffers(prepared.resources.buffers) {
  const DrawResources& resources = prepared.resources;
  buffers.insert(buffers.end(), resources.streamOutBuffers.begin(),
                 resources.streamOutBuffers.end());
  bound = {.shader = &variant.view(),
           .buffers = buffers.data(),
           .images = reinterpret_cast<const u32*>(resources.images.data()),
           .samplers = reinterpret_cast<const u32*>(resources.samplers.data()),
           .vertex_buffers = resources.vertexBuffers.data(),
           .parameters = resources.parameters.data()};
}

PreparedWork::PreparedWork(const Capabilities& device, PipelineCache& pipelines,
                           const Case& testCase, std::span<const PreparedStage> stages) {
  if (stages.empty() || (stages[0].reflection.stage != gcn::Stage::Vertex && stages.size() > 1) ||
      stages[0].reflection.stage == gcn::Stage::Pixel) {
    fail(ErrorCode::BadInput, "the case has {} stages, and {} were given", testCase.stages().size(),
         stages.size());
  }
  std::vector<StageCode> codes;
  std::vector<const Reflection*> reflections;
  for (const PreparedStage& stage : stages) {
    reflections.push_back(&stage.reflection);
    codes.push_back({stage.spirv, &stage.reflection});
    bound_.push_back(&stages_.emplace_back(stage).bound);
  }
  PipelineRecipe::State state;
  std::vector<GeneratedStage> generated;
  if (const auto& draw = testCase.draw) {
    generated = generatedStagesOf(*draw, reflections);
    state.topology = static_cast<VkPrimitiveTopology>(
        generated.size() > 1 ? lookup::patchTopology
                             : lookup::assemblyOf(draw->primitiveType()).topology);
    state.graphics = drawStateOf(testCase).fixed;
  }
  const std::ptrdiff_t pixelStages = reflections.back()->stage == gcn::Stage::Pixel ? 1 : 0;
  for (const GeneratedStage& stage : generated) {
    codes.insert(codes.end() - pixelStages, {stage.spirv, &stage.reflection, true});
  }
  PipelineRecipe recipe = makeRecipe(device, device.profile().subgroupSize, codes, state);
  const Hash key = recipe.hash();
  pipeline = &pipelines.get(key, {std::move(recipe)}).view;
  work = {bound_.data(), countOf(bound_), indexOf(state.topology)};
}

} // namespace gcnspv::vulkan
