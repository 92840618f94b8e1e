#include "transform/generated/generated_stage.hpp"

#include "transform/generated/generated_io.hpp"

namespace gcnspv {
namespace {

using namespace ir;

struct Shape {
  SpvExecutionMode input;
  u32 verticesIn;
  SpvExecutionMode output;
  u32 verticesOut;
  u32 last;                               ///< Of the input vertices that are drawn.
  std::array<u32, 3> corners = {0, 1, 2}; ///< A line or a point repeats its first.
};

/// By Primitive.
constexpr Shape shapes[] = {
    {SpvExecutionModeInputPoints, 1, SpvExecutionModeOutputPoints, 1, 0, {0, 0, 0}},
    {SpvExecutionModeInputLines, 2, SpvExecutionModeOutputLineStrip, 2, 1, {0, 1, 0}},
    {SpvExecutionModeTriangles, 3, SpvExecutionModeOutputTriangleStrip, 3, 2},
    {SpvExecutionModeTriangles, 3, SpvExecutionModeOutputTriangleStrip, 4, 2},
    {SpvExecutionModeInputLinesAdjacency, 4, SpvExecutionModeOutputTriangleStrip, 6, 3},
    {SpvExecutionModeInputLinesAdjacency, 4, SpvExecutionModeOutputLineStrip, 2, 2, {1, 2, 1}},
    {SpvExecutionModeInputTrianglesAdjacency,
     6,
     SpvExecutionModeOutputTriangleStrip,
     3,
     4,
     {0, 2, 4}},
};

} // namespace

bool needsGeneratedStage(Primitive primitive, const Reflection& vertex, const Reflection& pixel) {
  return primitive == Primitive::Rectangle || primitive == Primitive::Quad ||
         !pixel.generatedInputs.empty() || vertex.layerAndViewportLocation;
}

Module generateGeometryStage(Primitive primitive, bool lastProvokes, const Reflection& vertex,
                             const Reflection& pixel) {
  const Shape& shape = shapes[indexOf(primitive)];
  Module module;
  GeneratedIo io(module, gcn::Stage::Geometry, shape.verticesIn,
                 lastProvokes ? shape.last : shape.corners[0], vertex, pixel);
  io.interface.executionMode(shape.input);
  io.interface.executionMode(SpvExecutionModeInvocations, {1});
  io.interface.executionMode(shape.output);
  io.interface.executionMode(SpvExecutionModeOutputVertices, {shape.verticesOut});
  if (primitive == Primitive::Point) {
    io.passPointSize();
  }
  if (vertex.primitives.primitiveIdPlace) {
    io.passPrimitiveId();
  }
  const GeneratedIo::Triangle first = io.triangle(shape.corners);
  const auto emit = [&](const GeneratedIo::Triangle& triangle, const GeneratedIo::Triangle& order) {
    for (u32 i = 0; i < std::min(shape.verticesOut, 3U); ++i) {
      io.writeVertex(triangle, order[i]);
      io.builder.emit(Op::EmitVertex, Id::None, {});
    }
  };
  const GeneratedIo::Triangle order =
      primitive == Primitive::Rectangle ? io.fromRightAngle() : first;
  emit(first, order);
  if (primitive == Primitive::Rectangle) {
    io.writeFourthCorner(order);
    io.builder.emit(Op::EmitVertex, Id::None, {});
  } else if (primitive == Primitive::Quad) {
    io.builder.emit(Op::EndPrimitive, Id::None, {});
    const GeneratedIo::Triangle second = io.triangle({0, 2, 3});
    emit(second, second);
  }
  io.finish();
  return module;
}

} // namespace gcnspv
