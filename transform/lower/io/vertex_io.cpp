#include "transform/lower/io/vertex_io.hpp"

#include "gcn/guest_operations.hpp"
#include "gcn/isa/graphics_registers.hpp"
#include "transform/link/exports.hpp"

namespace gcnspv::lower {
namespace {

using namespace ir;
using namespace gcn;

u32 countOfBits(u32 bits) {
  return static_cast<u32>(std::popcount(bits));
}

u32 bitsBelow(u32 bits, u32 bit) {
  return countOfBits(bits & ((1U << bit) - 1));
}

Value diameter(Builder& builder, u32 radiusInSixteenths) {
  return builder.real(static_cast<float>(radiusInSixteenths) / 8);
}

} // namespace

void VertexIo::begin() {
  const DeviceProfile& device = pass_.device;
  pass_.reflection.generator = device.geometryShader       ? StageGenerator::Geometry
                               : device.tessellationShader ? StageGenerator::Tessellation
                                                           : StageGenerator::None;
  position_.declare(pass_, type::F32, SpvDecorationBuiltIn, SpvBuiltInPosition);
  const PositionSpace space(shader_);
  pass_.reflection.coversWindow = space.coversWindow;
  pass_.reflection.isUnclipped = space.isUnclipped;
  declarePointSize();
  declareLayerAndViewport();
  declareDistances();
}

void VertexIo::declarePointSize() {
  const bool isFirstStage = shader_.stage == Stage::Vertex;
  // In a later stage a size needs a feature, so only points get one.
  if (isFirstStage ? outputs(vs_out_cntl::usePointSize) != 0 || shader_.isIn(DrawTrait::Points)
                   : pass_.reflection.primitives.output == Primitive::Point) {
    if (!isFirstStage) {
      pass_.interface.require(shader_.stage == Stage::Domain ? SpvCapabilityTessellationPointSize
                                                             : SpvCapabilityGeometryPointSize);
    }
    pointSize_ = builtInOutput(pass_, SpvBuiltInPointSize, type::F32);
    pass_.interface.store(pointSize_, diameter(pass_.builder, shader_.read(registers_.paSuPointSize,
                                                                           point_size::width)));
  }
}

/// Only the last stage before the rasteriser can set the layer and the viewport.
bool VertexIo::leavesLayerToGeneratedStage() const {
  const DeviceProfile& device = pass_.device;
  if (shader_.stage == Stage::Geometry ||
      (device.vertexLayerAndViewport && shader_.hasStreamOutSgprs())) {
    return false;
  }
  const bool needsOne = shader_.isIn(DrawTrait::Rectangles) || shader_.isIn(DrawTrait::Quads);
  if (!device.geometryShader) {
    return needsOne && device.tessellationShader && device.vertexLayerAndViewport;
  }
  const bool mayNeedOne =
      !device.vertexLayerAndViewport || !device.fragmentBarycentrics || device.avoidPerVertexInputs;
  return needsOne || (mayNeedOne && shader_.isIn(DrawTrait::WithPixelShader));
}

void VertexIo::declareLayerAndViewport() {
  Interface& interface = pass_.interface;
  Reflection& reflection = pass_.reflection;
  reflection.writesLayer = outputs(vs_out_cntl::useLayer) != 0;
  reflection.writesViewport = outputs(vs_out_cntl::useViewport) != 0;
  if (!reflection.writesLayer && !reflection.writesViewport) {
    return;
  }
  const DeviceProfile& device = pass_.device;
  const bool isGeometry = shader_.stage == Stage::Geometry;
  if (leavesLayerToGeneratedStage()) {
    reflection.layerAndViewportLocation = endOfParameters(pass_.module, pass_.builder.function);
    forGeneratedStage_.declare(pass_, type::F32, SpvDecorationLocation,
                               *reflection.layerAndViewportLocation);
    return;
  }
  if (!isGeometry) {
    needFeature(pass_.builder, device.vertexLayerAndViewport, "VK_EXT_shader_viewport_index_layer");
    interface.requireLayerAndViewport();
  }
  if (reflection.writesLayer) {
    layer_ = builtInOutput(pass_, SpvBuiltInLayer, type::U32);
  }
  if (reflection.writesViewport) {
    interface.require(SpvCapabilityMultiViewport);
    viewport_ = builtInOutput(pass_, SpvBuiltInViewportIndex, type::U32);
  }
}

void VertexIo::declareDistances() {
  if (pass_.reflection.isUnclipped) {
    return;
  }
  auto& [clip, cull] = distances_;
  clip.exported = outputs(vs_out_cntl::clipDistances);
  // Clipping removes all that culling by the same distance would.
  cull.exported = outputs(vs_out_cntl::cullDistances) & ~clip.exported;
  (shader_.read(registers_.paClClipCntl, clip_cntl::userPlanesOnlyCull) != 0 ? cull : clip).planes =
      shader_.read(registers_.paClClipCntl, clip_cntl::userPlanes);

  const auto declare = [&](Distances& distances, SpvBuiltIn which, SpvCapability capability) {
    const u32 count = countOfBits(distances.exported) + countOfBits(distances.planes);
    if (count != 0) {
      pass_.interface.require(capability);
      distances.variable = builtInOutput(pass_, which, type::F32, count);
    }
    return count;
  };
  Reflection& reflection = pass_.reflection;
  reflection.clipDistances = declare(clip, SpvBuiltInClipDistance, SpvCapabilityClipDistance);
  reflection.cullDistances = declare(cull, SpvBuiltInCullDistance, SpvCapabilityCullDistance);
  needFeature(pass_.builder,
              reflection.clipDistances + reflection.cullDistances <=
                  pass_.device.clipAndCullDistances,
              "room for this many clip and cull distances");
}

Value VertexIo::input(Id instruction) {
  const u32 which = pass_.module.literal(instruction, 0);
  if (pass_.module[instruction].op == Op::VertexAttribute) {
    return attribute(which).component(pass_.module.literal(instruction, 1));
  }
  const bool isVertex = static_cast<SystemValue>(which) == SystemValue::VertexId;
  const Value number = pass_.interface.builtIn(
      isVertex ? SpvBuiltInVertexIndex : SpvBuiltInInstanceIndex, type::U32);
  if (static_cast<SystemValue>(which) != SystemValue::SteppedInstance) {
    return number;
  }
  const u32 rate =
      shader_.read(registers_.vgtInstanceStepRate[pass_.module.literal(instruction, 1)]);
  return rate == 0 ? number.like(0) : number.apply(Op::UDiv, number.like(rate));
}

Value VertexIo::attribute(u32 location) {
  attributes_.resize(pass_.shader.vertexInputs.size());
  if (attributes_[location] == Id::None) {
    const VertexInput& input = pass_.shader.vertexInputs[location];
    pass_.reflection.assume("there are no V#s, so vertex inputs are float attributes");
    Vec<VertexAttribute>& listed = pass_.reflection.vertexAttributes;
    listed.push_back({location, input.semantic, input.components});
    listed.back().instancesPerStep = u32{input.perInstance};
    attributes_[location] = pass_.interface.attribute(listed.back()).id;
  }
  return pass_.builder.value(attributes_[location]);
}

void VertexIo::write(const Export& data) {
  const u32 target = data.control.target;
  if (data.control.compressed != 0) {
    unsupported(pass_.builder, "compressed exports from a vertex shader are not supported");
  }
  if (target >= export_target::firstParameter) {
    writeParameter(target - export_target::firstParameter, pass_.builder.vector(data.values),
                   data.control.channels);
    return;
  }
  const u32 index = target - export_target::firstPosition;
  if (index >= export_target::positionCount) {
    unsupported(pass_.builder,
                "a vertex shader exports to a target that is no position or parameter");
  }
  if (index == 0) {
    writePosition(data);
    return;
  }
  // The position is followed by just the vectors that are enabled.
  const u32 vectors = outputs(vs_out_cntl::vectors);
  for (u32 vector = 0; vector < 3; ++vector) {
    if ((vectors >> vector & 1) != 0 && 1 + bitsBelow(vectors, vector) == index) {
      vector == 0 ? writeMiscellaneous(data) : writeDistances(data, 4 * (vector - 1));
    }
  }
}

void VertexIo::writeParameter(u32 parameter, Value vector, u32 channels) {
  if (pass_.reflection.primitives.streamOutBuffers != 0 &&
      !shader_.isIn(DrawTrait::WithPixelShader)) {
    return; // What is streamed out has taken the locations.
  }
  if (!parameters_[parameter].exists()) {
    parameters_[parameter].declare(pass_, type::F32, SpvDecorationLocation, parameter);
    pass_.reflection.outputLocations |= 1U << parameter;
  }
  parameters_[parameter].store(pass_, vector, channels);
}

void VertexIo::writePosition(const Export& data) {
  Channels position = data.values;
  if (!data.writes(3)) {
    position[3] = pass_.builder.real(1);
  }
  const PositionSpace space(shader_);
  if (position_.isStored() && data.control.channels != 0xf && !space.isPassedOn()) {
    unsupported(pass_.builder,
                "a position that PA_CL_VTE_CNTL changes must be exported in one piece");
  }
  position = inClipSpace(space, position);
  position_.store(pass_, pass_.builder.vector(forRasterizer(pass_, space, position)),
                  data.control.channels);
  writeUserPlanes(position);
}

void VertexIo::writeUserPlanes(const Channels& position) {
  for (const Distances& distances : distances_) {
    u32 index = countOfBits(distances.exported);
    for (u32 left = distances.planes; left != 0; left &= left - 1) {
      Channels plane;
      for (u32 axis = 0; axis < 4; ++axis) {
        const auto node =
            pass_.tracer.registerWord(registers_.paClUcp[4 * std::countr_zero(left) + axis]);
        plane[axis] = pass_.planValue(node).as(type::F32);
      }
      Builder& builder = pass_.builder;
      pass_.interface.storeElement(
          distances.variable, index++,
          builder.emit(Op::Dot, type::F32, {builder.vector(position), builder.vector(plane)}));
    }
  }
}

void VertexIo::writeMiscellaneous(const Export& data) {
  if (outputs(vs_out_cntl::useKillFlag) != 0) {
    unsupported(pass_.builder, "the vertex kill flag of PA_CL_VS_OUT_CNTL is not supported");
  }
  if (forGeneratedStage_.exists()) {
    forGeneratedStage_.store(pass_, pass_.builder.vector(data.values), data.control.channels);
  }
  if (data.writes(0) && pointSize_ != Id::None && outputs(vs_out_cntl::usePointSize) != 0) {
    Value size = data.values[0];
    // A shader file comes without the limits.
    if (const u32 limits = shader_.read(registers_.paSuPointMinmax); limits != 0) {
      size = size.apply(Op::GlslFMax, diameter(pass_.builder, point_size::least.of(limits)))
                 .apply(Op::GlslFMin, diameter(pass_.builder, point_size::most.of(limits)));
    }
    pass_.interface.store(pointSize_, size);
  }
  if (data.writes(2) && layer_ != Id::None) {
    pass_.interface.store(layer_, data.values[2].as(type::U32));
  }
  if (data.writes(3) && viewport_ != Id::None) {
    pass_.interface.store(viewport_, data.values[3].as(type::U32));
  }
}

void VertexIo::writeDistances(const Export& data, u32 first) {
  for (const Distances& distances : distances_) {
    for (u32 channel = 0; channel < 4; ++channel) {
      if (data.writes(channel) && (distances.exported >> (first + channel) & 1) != 0) {
        pass_.interface.storeElement(distances.variable,
                                     bitsBelow(distances.exported, first + channel),
                                     data.values[channel]);
      }
    }
  }
}

void VertexIo::finish() {
  position_.complete(pass_);
  forGeneratedStage_.complete(pass_);
}

} // namespace gcnspv::lower
