#pragma once

#include "ir/module.hpp"
#include "transform/reflection.hpp"

#include <bit>

// Between the stages, location n is parameter n, so each is translated without the other. The few
// pairs that this does not serve get edited copies of their modules. Each function changes the
// reflections to match.

namespace gcnspv {

/// The position and the distances count against a device's limits too. An LS or ES has none.
inline u32 builtInComponentsOf(const Reflection& stage) {
  const bool feedsRing =
      stage.primitives.ringOutputEnd != 0 && stage.primitives.streamOutBuffers == 0;
  return feedsRing ? 0 : 4 + stage.clipDistances + stage.cullDistances;
}

inline u32 outputComponentsOf(const Reflection& stage) {
  const u32 layerEnd = stage.layerAndViewportLocation ? *stage.layerAndViewportLocation + 1 : 0;
  const u32 parameterEnd = std::bit_width(stage.outputLocations);
  return 4 * std::max({parameterEnd, layerEnd, stage.primitives.ringOutputEnd}) +
         builtInComponentsOf(stage);
}

/// The inputs whose parameter is never exported.
u32 unexportedInputs(const Reflection& vertex, const Reflection& pixel);
/// Makes those read zero.
void removeInputs(ir::Module& module, Reflection& pixel, u32 locations);

/// Whether a parameter must fill several locations, or the locations would be past what devices
/// have.
inline bool needsPacking(const Reflection& vertex, const Reflection& pixel,
                         bool hasGeneratedStage) {
  // Vulkan promises no more than the first. Desktop devices have the second, but not in all stages.
  constexpr u32 fewComponents = 64;
  constexpr u32 manyComponents = 128;
  const bool hasMany = !hasGeneratedStage && vertex.generator == StageGenerator::Geometry;
  return !pixel.copiedInputs.empty() ||
         outputComponentsOf(vertex) > (hasMany ? manyComponents : fewComponents);
}
/// Numbers the inputs without gaps, and gives the stage before just those outputs. A draw without a
/// pixel shader has no `pixelModule`.
void packLocations(ir::Module& vertexModule, Reflection& vertex, ir::Module* pixelModule,
                   Reflection& pixel);

} // namespace gcnspv
