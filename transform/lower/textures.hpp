#pragma once

#include "transform/lower/context.hpp"

namespace gcnspv::lower {

/// Lowers TextureSample, TextureRead and TextureWrite.
class Textures {
public:
  explicit Textures(Context& context) : context_(context) {}

  /// Called in the entry block, before any instruction is lowered.
  void begin();
  /// The current lane's result, if the instruction has one.
  ir::Value lower(ir::Id instruction);
  /// Called after the last block.
  void finish();

private:
  Context& context_;
};

} // namespace gcnspv::lower
