#pragma once

#include "ir/module.hpp"
#include "transform/reflection.hpp"

namespace gcnspv {

/// Whether more must stand between the two stages: for a primitive that Vulkan lacks, to show the
/// pixel shader a triangle's vertices on a device without barycentrics, or to set the layer and
/// viewport.
bool needsGeneratedStage(Primitive primitive, const Reflection& vertex, const Reflection& pixel);

// These have no resources.
ir::Module generateGeometryStage(Primitive primitive, bool lastProvokes, const Reflection& vertex,
                                 const Reflection& pixel);

/// These two do the same for triangles, rectangles and quads, which are drawn as patches. They give
/// no quad's vertices to the pixel shader.
ir::Module generateHullStage(Primitive primitive, const Reflection& vertex,
                             const Reflection& pixel);
ir::Module generateDomainStage(Primitive primitive, bool lastProvokes, const Reflection& vertex,
                               const Reflection& pixel);

constexpr u32 patchPointsOf(Primitive primitive) {
  return primitive == Primitive::Quad ? 4 : 3;
}

} // namespace gcnspv
