#include "transform/generated/generated_io.hpp"

#include "ir/error.hpp"

namespace gcnspv {

using namespace ir;

GeneratedIo::GeneratedIo(Module& module, gcn::Stage stage, u32 verticesIn, u32 provoking,
                         const Reflection& vertex, const Reflection& pixel)
    : builder(module, lower::addMain(module)), interface(builder, stage), stage_(stage),
      verticesIn_(verticesIn), provoking_(provoking), pixel_(pixel) {
  builder.function.layout = {builder.function.addBlock()};
  interface.require(stage == gcn::Stage::Geometry ? SpvCapabilityGeometry
                                                  : SpvCapabilityTessellation);
  declareBuiltIns(vertex);
  declareLayerAndViewport(vertex);
  declareLocations();
}

Id GeneratedIo::declare(SpvStorageClass storage, Id type, SpvDecoration kind, u32 which) {
  const bool isForEachVertex = storage == SpvStorageClassInput || stage_ == gcn::Stage::Hull;
  return interface.variable(storage, isForEachVertex ? interface.arrayOf(type, verticesIn_) : type,
                            kind, which);
}

GeneratedIo::Passed& GeneratedIo::pass(Id type, u32 elements, SpvDecoration decoration, u32 which) {
  const Id whole = elements == 0 ? type : interface.arrayOf(type, elements);
  const Id input = declare(SpvStorageClassInput, whole, decoration, which);
  const Id output = declare(SpvStorageClassOutput, whole, decoration, which);
  return passed_.emplace_back(Passed{input, output, type, elements});
}

void GeneratedIo::passPointSize() {
  interface.require(SpvCapabilityGeometryPointSize);
  pass(type::F32, 0, SpvDecorationBuiltIn, SpvBuiltInPointSize);
}

void GeneratedIo::passPrimitiveId() {
  primitiveId_ =
      declare(SpvStorageClassOutput, type::U32, SpvDecorationBuiltIn, SpvBuiltInPrimitiveId);
}

void GeneratedIo::declareBuiltIns(const Reflection& vertex) {
  pass(vectorOf(4), 0, SpvDecorationBuiltIn, SpvBuiltInPosition);
  if (vertex.clipDistances != 0) {
    interface.require(SpvCapabilityClipDistance);
    pass(type::F32, vertex.clipDistances, SpvDecorationBuiltIn, SpvBuiltInClipDistance);
  }
  if (vertex.cullDistances != 0) {
    interface.require(SpvCapabilityCullDistance);
    pass(type::F32, vertex.cullDistances, SpvDecorationBuiltIn, SpvBuiltInCullDistance);
  }
}

void GeneratedIo::declareLayerAndViewport(const Reflection& vertex) {
  if (!vertex.writesLayer && !vertex.writesViewport) {
    return;
  }
  if (!vertex.layerAndViewportLocation) {
    fail(
        ErrorCode::Unsupported,
        "the layer and viewport cannot reach the stage that is generated for this draw: the vertex "
        "shader must be translated with VGT_PRIMITIVE_TYPE, and for "
        "triangles the device needs geometryShader");
  }
  if (stage_ == gcn::Stage::Hull) {
    pass(vectorOf(4), 0, SpvDecorationLocation, *vertex.layerAndViewportLocation);
    return;
  }
  if (stage_ == gcn::Stage::Domain) {
    interface.requireLayerAndViewport();
  }
  const Id input = declare(SpvStorageClassInput, vectorOf(4), SpvDecorationLocation,
                           *vertex.layerAndViewportLocation);
  layerAndViewport_ = {input, Id::None, vectorOf(4), 0};
  const auto addOutput = [&](SpvBuiltIn which, u32 channel) {
    perPrimitive_.emplace_back(
        declare(SpvStorageClassOutput, type::U32, SpvDecorationBuiltIn, which), channel);
  };
  if (vertex.writesLayer) {
    addOutput(SpvBuiltInLayer, 2);
  }
  if (vertex.writesViewport) {
    interface.require(SpvCapabilityMultiViewport);
    addOutput(SpvBuiltInViewportIndex, 3);
  }
}

void GeneratedIo::declareLocations() {
  for (u32 location = 0; location < byLocation_.size(); ++location) {
    if ((pixel_.inputLocations >> location & 1) != 0) {
      byLocation_[location] = static_cast<u32>(passed_.size());
      Passed& passed = pass(vectorOf(4), 0, SpvDecorationLocation, location);
      passed.isFlat = (pixel_.flatLocations >> location & 1) != 0;
      // With nothing to tell the vertices apart, P0 is as it is without a generated stage.
      passed.isFlatShaded = (pixel_.flatShadedLocations >> location & 1) != 0 ||
                            (passed.isFlat && pixel_.generatedInputs.empty());
    }
  }
  if (stage_ == gcn::Stage::Hull) {
    return;
  }
  for (const GeneratedInput& input : pixel_.generatedInputs) {
    const u32 floats = input.kind == GeneratedInput::Kind::Weights ? 3 : 4;
    generated_.push_back(
        declare(SpvStorageClassOutput, vectorOf(floats), SpvDecorationLocation, input.location));
  }
}

/// `vertex` does not exist for an output that has only one.
Id GeneratedIo::pointer(SpvStorageClass storage, const Passed& passed, Value vertex, u32 element) {
  const Id variable = storage == SpvStorageClassInput ? passed.input : passed.output;
  if (passed.elements == 0) {
    return vertex.exists() ? interface.element(variable, vertex) : variable;
  }
  const Value index = builder.word(element);
  if (!vertex.exists()) {
    return interface.element(variable, index);
  }
  return builder
      .emit(Op::AccessChain, interface.pointerTo(storage, passed.type), {variable, vertex, index})
      .id;
}

Value GeneratedIo::read(const Passed& passed, Value vertex, u32 element) {
  return builder.emitInvariant(Op::Load, passed.type,
                               {pointer(SpvStorageClassInput, passed, vertex, element)});
}

GeneratedIo::Triangle GeneratedIo::triangle(const std::array<u32, 3>& vertices) {
  return {builder.word(vertices[0]), builder.word(vertices[1]), builder.word(vertices[2])};
}

/// That vertex is level with one of the others and plumb with the last. If none is, the first is
/// taken.
GeneratedIo::Triangle GeneratedIo::fromRightAngle() {
  const auto shares = [&](u32 first, u32 second, u32 axis) {
    const Value along = read(passed_[0], builder.word(first)).component(axis);
    return along == read(passed_[0], builder.word(second % 3)).component(axis);
  };
  Value corner = builder.word(0);
  for (u32 vertex = 3; vertex-- > 0;) {
    Value isCorner = builder.boolean(false);
    for (u32 axis = 0; axis < 2; ++axis) {
      const Value withNext = shares(vertex, vertex + 1, axis);
      isCorner = isCorner | (withNext & shares(vertex, vertex + 2, 1 - axis));
    }
    corner = isCorner.select(vertex, corner);
  }
  const auto after = [&](Value vertex) { return (vertex == 2).select(0, vertex + 1); };
  const Value second = after(corner);
  return {corner, second, after(second)};
}

void GeneratedIo::copyControlPoint(Value vertex) {
  for (const Passed& passed : passed_) {
    for (u32 element = 0; element < std::max(passed.elements, 1U); ++element) {
      const Value value = read(passed, vertex, element);
      interface.store(pointer(SpvStorageClassOutput, passed, vertex, element), value);
    }
  }
}

Value GeneratedIo::weightsOf(const Triangle& triangle, Value vertex) {
  std::array<Value, 3> weights;
  for (u32 i = 0; i < 3; ++i) {
    // A vertex that is repeated has no weight the second time.
    const bool counts = i == 0 || !triangle[i].is(triangle[0]);
    weights[i] = ((vertex == triangle[i]) & builder.boolean(counts)).select(builder.real(1), 0);
  }
  return builder.vector(weights);
}

void GeneratedIo::write(const Triangle& triangle,
                        const std::function<Value(const AtVertex&)>& blend) {
  const Value provoking = builder.word(provoking_);
  for (const Passed& passed : passed_) {
    for (u32 element = 0; element < std::max(passed.elements, 1U); ++element) {
      const auto of = [&](Value vertex) { return read(passed, vertex, element); };
      const Value value =
          passed.isFlat ? of(passed.isFlatShaded ? provoking : triangle[0]) : blend(of);
      interface.store(pointer(SpvStorageClassOutput, passed, {}, element), value);
    }
  }
  for (std::size_t i = 0; i < generated_.size(); ++i) {
    const GeneratedInput& input = pixel_.generatedInputs[i];
    interface.store(generated_[i],
                    input.kind == GeneratedInput::Kind::Weights
                        ? blend([&](Value vertex) { return weightsOf(triangle, vertex); })
                        : read(passed_[byLocation_[input.source]], triangle[indexOf(input.kind)]));
  }
  if (primitiveId_ != Id::None) {
    interface.store(primitiveId_, interface.builtIn(SpvBuiltInPrimitiveId, type::U32));
  }
  for (const auto& [output, channel] : perPrimitive_) {
    interface.store(output, read(layerAndViewport_, provoking).component(channel).as(type::U32));
  }
}

void GeneratedIo::writeVertex(const Triangle& triangle, Value vertex) {
  write(triangle, [&](const AtVertex& of) { return of(vertex); });
}

void GeneratedIo::writeFourthCorner(const Triangle& corners) {
  write(triangle({0, 1, 2}), [&](const AtVertex& of) {
    const Value end = of(corners[1]);
    const Value side = end.apply(Op::FSub, of(corners[0]));
    return side.apply(Op::FAdd, of(corners[2]));
  });
}

void GeneratedIo::finish() {
  builder.terminate(Op::Return);
  lower::declareEntryPoint(builder.module, builder.function, stage_);
}

} // namespace gcnspv
