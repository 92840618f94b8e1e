#pragma once

#include "transform/lower/pixel_inputs.hpp"
#include "transform/lower/pixel_outputs.hpp"
#include "transform/lower/vertex_io.hpp"

namespace gcnspv::lower {

/// Lowers what vertex and pixel shaders take in and give out.
class StageIo {
public:
  explicit StageIo(Context& context)
      : context_(context), vertex_(context), pixelInputs_(context), pixelOutputs_(context) {}

  /// Called in the entry block, before any instruction is lowered.
  void begin();
  /// The current lane's result, if the instruction has one.
  ir::Value lower(ir::Id instruction);
  /// Called after the last block, once dead code is gone.
  void finish();

private:
  bool isPixel() const { return context_.shader.stage == gcn::Stage::Pixel; }
  void lowerExport(ir::Id instruction);
  void killUnless(ir::Value isKept);

  Context& context_;
  VertexIo vertex_;
  PixelInputs pixelInputs_;
  PixelOutputs pixelOutputs_;
};

} // namespace gcnspv::lower
