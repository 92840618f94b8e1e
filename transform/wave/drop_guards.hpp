#pragma once

#include "transform/wave/uniformity.hpp"

namespace gcnspv {

/// For a compute shader, before wave lowering. Where only one choice of a select on a mask is ever
/// needed, has that used in its place. This holds for any wave that runs the program, so the
/// choice of a model and `uniformity` stay true.
void dropGuards(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity);

} // namespace gcnspv
