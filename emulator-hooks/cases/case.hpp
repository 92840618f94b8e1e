#pragma once

#include "emulator-hooks/cases/indirect.hpp"
#include "emulator-hooks/generated_stages.hpp"
#include "emulator-hooks/lookup/region_memory.hpp"
#include "gcn/shader.hpp"

#include <map>
#include <optional>
#include <string>

namespace gcnspv {

enum class ElementType : u8 { U8, F32, F64 };

constexpr u32 elementBytes(ElementType type) {
  return type == ElementType::U8 ? 1 : type == ElementType::F32 ? 4 : 8;
}

/// What some memory must hold afterwards. An element passes within either tolerance.
struct Expectation {
  u64 address = 0;
  Bytes bytes;
  ElementType type = ElementType::U8;
  u64 ulp = 0;
  double abs = 0;
};

enum class Topology : u8 {
  PointList,
  LineList,
  LineStrip,
  TriangleList,
  TriangleStrip,
  RectList,
  QuadList,
  PatchList,
  TriangleFan,
  LineListAdjacency,
  LineStripAdjacency,
  TriangleListAdjacency,
  TriangleStripAdjacency,
  LineLoop,
  QuadStrip,
  Polygon,
};

/// By Topology.
inline constexpr std::array<std::string_view, 16> topologyNames = {"point_list",
                                                                   "line_list",
                                                                   "line_strip",
                                                                   "triangle_list",
                                                                   "triangle_strip",
                                                                   "rect_list",
                                                                   "quad_list",
                                                                   "patch_list",
                                                                   "triangle_fan",
                                                                   "line_list_adjacency",
                                                                   "line_strip_adjacency",
                                                                   "triangle_list_adjacency",
                                                                   "triangle_strip_adjacency",
                                                                   "line_loop",
                                                                   "quad_strip",
                                                                   "polygon"};

inline constexpr u32 colorTargetSlots = 8;

/// Rows are packed, top row first.
struct ColorTarget {
  u32 slot = 0;
  u64 address = 0;
  std::string format = "R8G8B8A8_UNORM"; ///< A VkFormat name without its prefix.
};

struct DepthTarget {
  u64 address = 0;
  std::string format = "D32_SFLOAT";
};

struct Indices {
  u64 address = 0;
  u32 bytes = 2; ///< Of each.
};

/// Vulkan's fixed and dynamic state, by the names of docs/cases.md.
using StateValues = std::map<std::string, double>;

struct Draw {
  Topology topology = Topology::TriangleList;
  u32 vertices = 3;
  u32 instances = 1;
  u32 width = 1;
  u32 height = 1;
  std::vector<ColorTarget> targets;

  std::optional<DepthTarget> depthTarget;
  /// A target holds a whole picture for each sample of its first layer, then for the next layer.
  u32 samples = 1;
  u32 layers = 1;
  u32 viewports = 1;   ///< They share the width, from left to right.
  bool blends = false; ///< Into slot 0, as CB_BLEND0_CONTROL says.
  std::optional<Indices> indices;
  i32 firstVertex = 0;
  /// Without it nothing is culled, no test fails, and registers mask and blend.
  std::optional<StateValues> state;

  /// VGT_PRIMITIVE_TYPE for its topology.
  u32 primitiveType() const;
  /// Sets the registers that tell a shader of the topology, the targets and the viewport.
  void describeIn(gcn::Registers& registers) const;
};

/// Links a draw's last two stages, of which `stages` ends with one or both. Throws a Failure.
StageLink linkOf(const Draw& draw, std::span<const StageModule> stages);

/// Where the texels of a T# lie instead, untiled and with no padding.
struct PackedTexture {
  gcn::TextureDescriptor descriptor;
  u64 address = 0;
};

/// The topology that VGT_PRIMITIVE_TYPE names. Throws a Failure if a case has none such.
Topology topologyOf(const gcn::Registers& registers);

/// One dispatch or draw, frozen, and its expected result: see docs/cases.md.
struct Case {
  std::string origin;
  gcn::Registers registers;
  RegionMemory memory;
  std::array<u32, 3> dispatch{1, 1, 1}; ///< Workgroup counts, unless there is a draw.
  std::optional<Draw> draw;
  std::vector<Expectation> expect;
  std::vector<PackedTexture> textures;
  Bytes gds; ///< What it starts with, before zeros.
  /// `dispatch` then repeats what memory holds, and a draw's `vertices` only counts its indices.
  std::optional<Indirect> indirect;

  /// It refers to this case.
  gcn::Shader shader(gcn::Stage stage) const { return {stage, registers, memory}; }

  /// In pipeline order.
  std::vector<gcn::Stage> stages() const {
    if (!draw) {
      return {gcn::Stage::Compute};
    }
    const bool writesNoColor = draw->targets.empty() || registers.cbTargetMask == 0 || draw->state;
    std::vector<gcn::Stage> all;
    registers.forEachStageBeforePixels([&](gcn::Stage stage) { all.push_back(stage); });
    if (!writesNoColor || registers.program(gcn::Stage::Pixel).codeAddress() != 0) {
      all.push_back(gcn::Stage::Pixel);
    }
    return all;
  }
};

} // namespace gcnspv
