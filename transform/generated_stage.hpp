#pragma once

#include "ir/module.hpp"
#include "transform/reflection.hpp"

namespace gcnspv {

/// Whether a geometry shader must stand between the two stages: for a primitive that Vulkan lacks,
/// to show the pixel shader a triangle's vertices on a device without barycentrics, or to set the
/// layer and viewport.
bool needsGeneratedStage(Primitive primitive, const Reflection& vertex, const Reflection& pixel);

/// That shader. It has no resources.
ir::Module generateStage(Primitive primitive, const Reflection& vertex, const Reflection& pixel);

} // namespace gcnspv
