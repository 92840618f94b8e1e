// Vulkan leaves open along which diagonal a square is cut, but not how a fan is. So each patch
// becomes a fan round its centre, with five places on the rim:
//
//   0 ----- 1
//   |   .   |      The centre is moved onto place 0. That leaves the triangles 0 1 2 and 0 3 4,
//   4 - 3 - 2      and 2 and 3 coincide but have their own barycentrics.

#include "transform/generated/generated_io.hpp"
#include "transform/generated/generated_stage.hpp"
#include "transform/structurize/structurize.hpp"

namespace gcnspv {
namespace {

using namespace ir;

void setTessellationLevels(GeneratedIo& io, SpvBuiltIn which, std::initializer_list<float> levels) {
  const Id array = io.interface.arrayOf(type::F32, static_cast<u32>(levels.size()));
  const Id output =
      io.interface.variable(SpvStorageClassOutput, array, SpvDecorationBuiltIn, which);
  io.interface.decorate(output, SpvDecorationPatch);
  for (u32 index = 0; const float level : levels) {
    io.interface.storeElement(output, index++, io.builder.real(level));
  }
}

Value placeInFan(GeneratedIo& io) {
  const Value coordinates =
      io.interface.builtIn(SpvBuiltInTessCoord, io.builder.module.vectorType(type::F32, 3));
  const Value u = coordinates.component(0);
  const Value v = coordinates.component(1);
  const Value isRight = u > 0.75;
  const Value alongBottom = isRight.select(2, (u > 0.25).select(io.builder.word(3), 4));
  return (v > 0.75).select(alongBottom, asWord(isRight));
}

Value atPlace(Value place, const std::array<Value, 5>& choices) {
  Value chosen = choices[0];
  for (u32 index = 1; index < choices.size(); ++index) {
    chosen = (place == index).select(choices[index], chosen);
  }
  return chosen;
}

} // namespace

Module generateHullStage(Primitive primitive, const Reflection& vertex, const Reflection& pixel) {
  Module module;
  GeneratedIo io(module, gcn::Stage::Hull, patchPointsOf(primitive), 0, vertex, pixel);
  io.interface.executionMode(SpvExecutionModeOutputVertices, {patchPointsOf(primitive)});
  io.copyControlPoint(io.interface.builtIn(SpvBuiltInInvocationId, type::U32));
  setTessellationLevels(io, SpvBuiltInTessLevelOuter, {1, 1, 1, 2});
  setTessellationLevels(io, SpvBuiltInTessLevelInner, {2, 2});
  io.finish();
  return module;
}

Module generateDomainStage(Primitive primitive, bool lastProvokes, const Reflection& vertex,
                           const Reflection& pixel) {
  Module module;
  const u32 points = patchPointsOf(primitive);
  GeneratedIo io(module, gcn::Stage::Domain, points, lastProvokes ? points - 1 : 0, vertex, pixel);
  io.interface.executionMode(SpvExecutionModeQuads);
  io.interface.executionMode(SpvExecutionModeSpacingEqual);
  io.interface.executionMode(SpvExecutionModeVertexOrderCw);
  Builder& builder = io.builder;
  const Value place = placeInFan(io);
  const GeneratedIo::Triangle first = io.triangle({0, 1, 2});
  const auto [a, b, c] = primitive == Primitive::Rectangle ? io.fromRightAngle() : first;
  if (primitive == Primitive::Rectangle) {
    io.writeVertex(first, atPlace(place, {b, b, c, c, a}));
    builder.when(place == 1, [&, corners = std::array{a, b, c}] { io.writeFourthCorner(corners); });
  } else if (primitive == Primitive::Quad) {
    const Value d = builder.word(3);
    const Value isSecond = place >= 3;
    io.writeVertex({a, isSecond.select(c, b), isSecond.select(d, c)},
                   atPlace(place, {a, b, c, c, d}));
  } else {
    io.writeVertex(first, atPlace(place, {a, b, c, a, a}));
  }
  io.finish();
  structurizeCfg(module, module.functions[0]);
  return module;
}

} // namespace gcnspv
