#include "emulator-hooks/generated_stages.hpp"

#include "spv/reader.hpp"
#include "spv/writer.hpp"
#include "transform/generated/generated_stage.hpp"
#include "transform/link/primitive_id.hpp"
#include "transform/link/relink.hpp"

namespace gcnspv {
namespace {

std::vector<GeneratedStage> generateStages(Primitive primitive, bool lastProvokes,
                                           const Reflection& vertex, const Reflection& pixel) {
  if (vertex.stage == gcn::Stage::Geometry) {
    fail(ErrorCode::MissingFeature, "the device lacks fragmentShaderBarycentric, which this "
                                    "pixel shader needs after a geometry shader");
  }
  if (vertex.primitives.streamOutBuffers != 0) {
    fail(ErrorCode::Unsupported, "a draw that needs a generated stage cannot stream out");
  }
  if (vertex.generator == StageGenerator::None) {
    fail(ErrorCode::MissingFeature,
         "the device lacks geometryShader and tessellationShader, one of which this draw needs");
  }
  if (vertex.generator == StageGenerator::Geometry) {
    return {{spv::write(generateGeometryStage(primitive, lastProvokes, vertex, pixel)),
             {.stage = gcn::Stage::Geometry}}};
  }
  return {{spv::write(generateHullStage(primitive, vertex, pixel)),
           {.stage = gcn::Stage::Hull, .primitives = {.patchPoints = patchPointsOf(primitive)}}},
          {spv::write(generateDomainStage(primitive, lastProvokes, vertex, pixel)),
           {.stage = gcn::Stage::Domain}}};
}

void editModules(Primitive primitive, const StageModule& vertex, const StageModule& pixel,
                 StageLink& link) {
  Reflection inputs = pixel.reflection;
  std::optional<ir::Module> pixelModule;
  const auto editedPixels = [&] {
    if (!pixelModule && !pixel.spirv.empty()) {
      pixelModule = orThrow(spv::read(pixel.spirv));
    }
    return pixelModule ? &*pixelModule : nullptr;
  };
  if (const u32 numbered = inputsWithPrimitiveId(vertex.reflection, inputs); numbered != 0) {
    supplyPrimitiveId(*editedPixels(), vertex.reflection, numbered);
  }
  if (const u32 missing = unexportedInputs(vertex.reflection, inputs); missing != 0) {
    removeInputs(*editedPixels(), inputs, missing);
  }
  if (Reflection outputs = vertex.reflection;
      needsPacking(outputs, inputs, needsGeneratedStage(primitive, outputs, inputs))) {
    ir::Module vertexModule = orThrow(spv::read(vertex.spirv));
    packLocations(vertexModule, outputs, editedPixels(), inputs);
    link.vertex = {spv::write(vertexModule), std::move(outputs)};
  }
  if (pixelModule) {
    link.pixel = {spv::write(*pixelModule), std::move(inputs)};
  }
}

} // namespace

StageModule noPixelStage() {
  static const Reflection none{.stage = gcn::Stage::Pixel};
  return {{}, none};
}

bool linksDirectly(Primitive primitive, const Reflection& vertex, const Reflection& pixel) {
  return (pixel.inputLocations & ~vertex.outputLocations) == 0 &&
         inputsWithPrimitiveId(vertex, pixel) == 0 && !needsPacking(vertex, pixel, false) &&
         !needsGeneratedStage(lastPrimitive(primitive, vertex), vertex, pixel);
}

Result<StageLink> linkStages(Primitive primitive, bool lastProvokes, const StageModule& vertex,
                             const StageModule& pixel) {
  return guarded([&] {
    primitive = lastPrimitive(primitive, vertex.reflection);
    StageLink link;
    editModules(primitive, vertex, pixel, link);
    const Reflection& before = link.vertex ? link.vertex->reflection : vertex.reflection;
    const Reflection& after = link.pixel ? link.pixel->reflection : pixel.reflection;
    if (needsGeneratedStage(primitive, before, after)) {
      link.between = generateStages(primitive, lastProvokes, before, after);
    }
    return link;
  });
}

} // namespace gcnspv
