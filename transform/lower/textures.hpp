#pragma once

#include "transform/lower/texture.hpp"

namespace gcnspv::lower {

/// Lowers TextureSample, TextureRead and TextureWrite.
class Textures {
public:
  explicit Textures(Context& context) : context_(context), bindings_(context) {}

  /// Called in the entry block, before any instruction is lowered.
  void begin();
  /// The current lane's result.
  ir::Value lower(ir::Id instruction);

private:
  ir::Value lowerWith(ir::Id instruction, const TextureWords& words);

  Context& context_;
  TextureBindings bindings_;
};

} // namespace gcnspv::lower
