#include "transform/lower/io/export.hpp"

namespace gcnspv::lower {

using namespace ir;

void OutputVector::declare(ShaderPass& pass, Id scalar, SpvDecoration kind, u32 which) {
  scalar_ = scalar;
  variable_ = pass.interface.variable(SpvStorageClassOutput, pass.module.vectorType(scalar, 4),
                                      kind, which);
  // A depth pre-pass and the pass that tests for equal depth may be compiled differently.
  if (kind == SpvDecorationBuiltIn && which == SpvBuiltInPosition) {
    pass.interface.decorate(variable_, SpvDecorationInvariant);
  }
}

void OutputVector::store(ShaderPass& pass, Value vector, u32 channels) {
  if (!std::exchange(isStored_, true) || channels == 0xf) {
    pass.interface.store(variable_, vector);
    return;
  }
  for (u32 channel = 0; channel < 4; ++channel) {
    if ((channels >> channel & 1) != 0) {
      pass.interface.storeElement(variable_, channel, vector.component(channel));
    }
  }
}

void OutputVector::complete(ShaderPass& pass) {
  if (exists() && !isStored_) {
    const auto storeZeros = [&] {
      const Value zero = pass.builder.constant(scalar_, 0);
      store(pass, splat(zero, 4), 0xf);
      return zero;
    };
    pass.shader.stage == gcn::Stage::Geometry ? storeZeros()
                                              : pass.builder.inEntryBlock(storeZeros);
  }
}

Id builtInOutput(ShaderPass& pass, SpvBuiltIn which, Id type, u32 length) {
  Interface& interface = pass.interface;
  const Id whole = length == 0 ? type : interface.arrayOf(type, length);
  const Id output = interface.variable(SpvStorageClassOutput, whole, SpvDecorationBuiltIn, which);
  for (u32 index = 0; index < length; ++index) {
    pass.interface.storeElement(output, index, pass.builder.constant(type, 0));
  }
  return output;
}

} // namespace gcnspv::lower
