#pragma once

#include "ir/error.hpp"
#include "transform/reflection.hpp"

#include <vector>

namespace gcnspv {

struct StageModule {
  std::span<const u32> spirv;
  const Reflection& reflection;
};

/// Stands for the pixel shader of a draw that has none.
StageModule noPixelStage();

struct GeneratedStage {
  Vec<u32> spirv;
  Reflection reflection;
};

/// What it takes to join a draw's last two stages: usually nothing.
struct StageLink {
  /// Edited copies that take the place of the two: see transform/link/relink.hpp.
  std::optional<GeneratedStage> vertex;
  std::optional<GeneratedStage> pixel;
  /// A geometry shader; or a hull and a domain shader, which make it a draw of patches. Their
  /// reflections have only the stage, and for a hull shader the size of a patch.
  std::vector<GeneratedStage> between;

  /// Null if that stage stays as it is.
  const GeneratedStage* editOf(gcn::Stage stage) const {
    const std::optional<GeneratedStage>& edited = stage == gcn::Stage::Pixel ? pixel : vertex;
    return edited && edited->reflection.stage == stage ? &*edited : nullptr;
  }
};

/// What the last stage before the pixel shader hands on.
inline Primitive lastPrimitive(Primitive assembled, const Reflection& last) {
  return last.stage == gcn::Stage::Vertex ? assembled : last.primitives.output;
}

/// Whether `linkStages` would succeed, and yield nothing.
bool linksDirectly(Primitive primitive, const Reflection& vertex, const Reflection& pixel);

Result<StageLink> linkStages(Primitive primitive, bool lastProvokes, const StageModule& vertex,
                             const StageModule& pixel);

} // namespace gcnspv
