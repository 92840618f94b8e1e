#pragma once

#include "transform/lower/interface.hpp"

#include <functional>

namespace gcnspv {

/// The inputs and outputs of a generated stage, in a module with one function that is being built.
class GeneratedIo {
public:
  /// Numbers of input vertices. A line or a point repeats its first.
  using Triangle = std::array<ir::Value, 3>;

  /// Flat shading, the layer and the viewport come from the input vertex `provoking`.
  GeneratedIo(ir::Module& module, gcn::Stage stage, u32 verticesIn, u32 provoking,
              const Reflection& vertex, const Reflection& pixel);

  ir::Builder builder;
  lower::Interface interface;

  void passPointSize();
  /// For a geometry shader.
  void passPrimitiveId();
  Triangle triangle(const std::array<u32, 3>& vertices);
  /// Of a rectangle: the vertex with the right angle, and the next two.
  Triangle fromRightAngle();

  /// For a hull shader: passes an input on as it is.
  void copyControlPoint(ir::Value vertex);
  /// These two write every output. A term P0 comes from the triangle's first vertex.
  void writeVertex(const Triangle& triangle, ir::Value vertex);
  /// The corner that a rectangle lacks, for the result of `fromRightAngle`.
  void writeFourthCorner(const Triangle& corners);

  void finish();

private:
  /// An output of the vertex shader that goes on.
  struct Passed {
    ir::Id input;
    ir::Id output;
    ir::Id type;
    u32 elements; ///< Of an array; otherwise 0.
    bool isFlat = false;
    bool isFlatShaded = false;
  };
  /// Something's value at an input vertex.
  using AtVertex = std::function<ir::Value(ir::Value)>;

  ir::Id vectorOf(u32 floats) { return builder.module.vectorType(ir::type::F32, floats); }
  ir::Id declare(SpvStorageClass storage, ir::Id type, SpvDecoration kind, u32 which);
  Passed& pass(ir::Id type, u32 elements, SpvDecoration decoration, u32 which);
  void declareBuiltIns(const Reflection& vertex);
  void declareLayerAndViewport(const Reflection& vertex);
  void declareLocations();
  ir::Id pointer(SpvStorageClass storage, const Passed& passed, ir::Value vertex, u32 element);
  ir::Value read(const Passed& passed, ir::Value vertex, u32 element = 0);
  ir::Value weightsOf(const Triangle& triangle, ir::Value vertex);
  void write(const Triangle& triangle, const std::function<ir::Value(const AtVertex&)>& blend);

  gcn::Stage stage_;
  u32 verticesIn_;
  u32 provoking_;
  const Reflection& pixel_;
  Vec<Passed> passed_; ///< The position is the first.
  std::array<u32, 32> byLocation_{};
  Vec<ir::Id> generated_;
  Passed layerAndViewport_{};
  ir::Id primitiveId_ = ir::Id::None; ///< An output.
  /// Outputs, each with its channel of that.
  Vec<std::pair<ir::Id, u32>> perPrimitive_;
};

} // namespace gcnspv
