#pragma once

#include "gcn/isa/position_space.hpp"
#include "transform/lower/io/export.hpp"

namespace gcnspv::lower {

/// A vertex shader's inputs and exports. Parameter n goes to location n, whatever reads it.
class VertexIo {
public:
  explicit VertexIo(ShaderPass& pass)
      : pass_(pass), shader_(pass.shader), registers_(shader_.registers) {}

  void begin();
  /// Lowers a LaneInput or VertexAttribute.
  ir::Value input(ir::Id instruction);
  void write(const Export& data);
  void finish();

private:
  u32 outputs(BitField bits) const { return shader_.read(registers_.paClVsOutCntl, bits); }
  /// The clip or the cull distances: the exported ones that are enabled, then the user planes.
  struct Distances {
    u32 exported = 0;
    u32 planes = 0;
    ir::Id variable = ir::Id::None;
  };

  void declareDistances();
  void declarePointSize();
  bool leavesLayerToGeneratedStage() const;
  void declareLayerAndViewport();
  ir::Value attribute(u32 location);
  void writeParameter(u32 parameter, ir::Value vector, u32 channels);
  void writePosition(const Export& data);
  void writeUserPlanes(const Channels& position);
  void writeMiscellaneous(const Export& data);
  void writeDistances(const Export& data, u32 first);

  ShaderPass& pass_;
  const gcn::Shader& shader_;
  const gcn::Registers& registers_;
  Vec<ir::Id> attributes_;
  OutputVector position_;
  OutputVector forGeneratedStage_; ///< The miscellaneous vector.
  std::array<OutputVector, gcn::export_target::parameterCount> parameters_;
  std::array<Distances, 2> distances_;
  ir::Id pointSize_ = ir::Id::None;
  ir::Id layer_ = ir::Id::None;
  ir::Id viewport_ = ir::Id::None;
};

/// An exported position with its true W, and multiplied by that if it came divided.
Channels inClipSpace(const gcn::PositionSpace& space, Channels position);

/// What Vulkan's clipper and viewport must be given for a position in clip space.
Channels forRasterizer(ShaderPass& pass, const gcn::PositionSpace& space, Channels position);

} // namespace gcnspv::lower
