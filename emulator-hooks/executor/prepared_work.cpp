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
  std::vector<StageModule> modules;
  for (const PreparedStage& stage : stages) {
    modules.push_back({stage.spirv, stage.reflection});
    bound_.push_back(&stages_.emplace_back(stage).bound);
  }
  const bool hasPixels = stages.back().reflection.stage == gcn::Stage::Pixel;
  lookup::DrawShape shape;
  DrawKey draw;
  gcn::Registers registers = testCase.registers;
  if (testCase.draw) {
    link_ = linkOf(*testCase.draw, modules);
    testCase.draw->describeIn(registers);
    const gcnspv_vk_graphics_state state = drawStateOf(testCase).fixed;
    shape = lookup::shapeOf(lookup::assemblyOf(registers.vgtPrimitiveType),
                            state.last_provoking_vertex != 0,
                            stages[stages.size() - (hasPixels ? 2 : 1)].reflection,
                            hasPixels ? stages.back().reflection : noPixelStage().reflection);
    shape.topology = link_.between.size() > 1 ? lookup::patchTopology : shape.topology;
    draw = {state, shape, ordersOf(state, shape, registers.cbColorInfo), 0, device};
  }
  std::vector<StageCode> codes;
  for (const PreparedStage& stage : stages) {
    const GeneratedStage* edited = link_.editOf(stage.reflection.stage);
    const Vec<u32>& linked = edited != nullptr ? edited->spirv : stage.spirv;
    codes.push_back({stage.replacement.empty() ? linked : stage.replacement,
                     edited != nullptr ? &edited->reflection : &stage.reflection});
  }
  for (const GeneratedStage& stage : link_.between) {
    codes.insert(codes.end() - (hasPixels ? 1 : 0), {stage.spirv, &stage.reflection, true});
  }
  PipelineRecipe recipe =
      makeRecipe(device, device.profile().subgroupSize, codes, GCNSPV_VK_VALIDATE_ALL, draw, shape);
  const Hash key = recipe.hash();
  pipeline = &pipelines.get(key, {std::move(recipe)}).view;
  work = {bound_.data(), countOf(bound_), shape.topology};
  work.flags = shape.flags;
  work.primitive_type = testCase.draw ? registers.vgtPrimitiveType : 0;
}

} // namespace gcnspv::vulkan
