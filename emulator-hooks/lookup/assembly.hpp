#pragma once

#include "transform/reflection.hpp"

#include <gcnspv/gcnspv.h>

namespace gcnspv::lookup {

/// How Vulkan draws what VGT_PRIMITIVE_TYPE names.
struct Assembly {
  Primitive primitive; ///< Unless a domain or geometry shader makes another.
  u32 topology;        ///< A VkPrimitiveTopology.
  /// How the guest's primitive differs from what the topology makes of the same indices.
  enum class Differs : u8 { No, InProvokingVertex, InShape } differs = Differs::No;
};

/// VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, which a draw with a generated hull shader takes instead.
inline constexpr u32 patchTopology = 10;

/// Throws a Failure for a type that is not supported.
Assembly assemblyOf(u32 vgtPrimitiveType);

/// What a draw's primitives and shaders decide of its pipeline's state.
struct DrawShape {
  u32 topology = 0;
  u32 flags = 0; ///< Of its gcnspv_work.
  u32 colorOutputs = 0;
  Primitive rasterized = Primitive::Point;
  bool isUnclipped = false;

  bool lastProvokes() const { return (flags & GCNSPV_WORK_LAST_PROVOKING_VERTEX) != 0; }
};

/// For the guest's last two stages. A generated hull shader changes the topology afterwards.
DrawShape shapeOf(const Assembly& assembly, bool lastProvokes, const Reflection& vertex,
                  const Reflection& pixel);

} // namespace gcnspv::lookup
