#pragma once

#include "gcn/graphics_operations.hpp"
#include "transform/lower/pass_state.hpp"

namespace gcnspv::lower {

/// What a pixel shader takes in. An attribute lies at its parameter's location. How it must be
/// declared depends on all its uses, and registers hold I and J long after their last real one. So
/// each read first stays an operation on literals in the entry block, and `finish` replaces those
/// that outlive dead code.
class PixelInputs {
public:
  explicit PixelInputs(ShaderPass& pass)
      : pass_(pass), builder_(pass.builder), shader_(pass.shader), registers_(shader_.registers) {}

  /// Lowers a LaneInput, AttributeTerm, Interpolate or InterpolateAlongI.
  ir::Value lower(ir::Id instruction);
  void finish();

private:
  /// An attribute, or the perspective or the linear (I, J).
  struct Varying {
    u8 pairs = 0; ///< A bit for each BarycentricPair that it is interpolated with.
    u8 terms = 0; ///< A bit for each AttributeTerm read.
    u8 location = 0;
    u8 owner = 0;                 ///< The attribute whose variables it shares; usually itself.
    std::optional<u8> linearCopy; ///< An unread attribute that takes its linear reads.
    ir::Id variable = ir::Id::None;
    ir::Id loaded = ir::Id::None; ///< From that, where it is declared to be sampled.
    std::array<ir::Id, 3> vertices{};

    bool needsVertices() const;
  };

  ir::Value defer(ir::Op op, ir::Id type, const ir::OperandList& literals);
  ir::Value laneInput(ir::Id instruction);
  ir::Value withoutParameter(u32 attribute, u32 channel);
  bool isFlat(u32 attribute) const;
  ir::Value term(u32 attribute, u32 channel, gcn::AttributeTerm which);
  ir::Value interpolate(ir::Value i, ir::Value j, u32 attribute, u32 channel);

  void survey(std::span<const ir::Id> reads);
  void assignLocations();
  void copyLinearReads(u32 index);
  u32 takeLocation();
  bool canUseBuiltIns() const;
  ir::Value resolve(ir::Id read);
  ir::Value systemValue(ir::Id read);
  ir::Value barycentric(gcn::BarycentricPair pair, u32 part);
  ir::Value fromVertices(u32 attribute, u32 channel, gcn::BarycentricPair pair);
  ir::Value interpolated(u32 attribute, gcn::BarycentricPair pair);
  ir::Value termOfVertices(u32 attribute, u32 channel, gcn::AttributeTerm which);
  ir::Value vertex(u32 attribute, u32 index);
  ir::Value sample(Varying& varying, ir::Id type, gcn::BarycentricPair pair);
  void decorateSampling(const Varying& varying, bool withPerspective);
  ir::Id declare(u32 location, ir::Id type);
  ir::Id declareGenerated(GeneratedInput::Kind kind, u32 source, ir::Id type);
  void requireBarycentrics();

  ShaderPass& pass_;
  ir::Builder& builder_;
  const gcn::Shader& shader_;
  const gcn::Registers& registers_;
  std::array<Varying, 32> attributes_;
  std::array<Varying, 2> weights_;
  u32 takenLocations_ = 0;
  bool shadesEachSample_ = false;
  /// For barycentrics and vertices, which otherwise come from a generated stage.
  bool usesBuiltIns_ = false;
};

// Registers tell the hardware how often to run a pixel shader, and Vulkan goes by what the shader
// reads. Where DB_EQAA is left at zero, the two are taken to agree.

/// Whether the registers ask for one run for all the samples of a pixel.
bool shadesPixelsOnce(const gcn::Shader& shader);

/// Refuses what Vulkan cannot give a shader that it runs for each sample. The function's inputs
/// must still be Op::LaneInput.
void checkShadingOfSamples(ShaderPass& pass);

} // namespace gcnspv::lower
