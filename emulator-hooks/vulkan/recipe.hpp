#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "emulator-hooks/vulkan/draw_key.hpp"
#include "emulator-hooks/vulkan/swapped_targets.hpp"
#include "transform/reflection.hpp"

namespace gcnspv::vulkan {

inline constexpr u32 mostVertexAttributes = 16;
inline constexpr u32 noSet = ~0U;

struct Pipeline;

/// All that a pipeline depends on. It refers to its SPIR-V.
struct PipelineRecipe {
  struct Stage {
    VkShaderStageFlagBits stage;
    std::span<const u32> spirv;
    u32 set = 0;
    bool isReplaced = false; ///< The host wrote it, or what it was edited from.
  };

  struct Binding {
    u32 set;
    u32 binding;
    VkDescriptorType type;
    VkShaderStageFlagBits stage;
    u32 count = 1;
  };

  /// The nth reads vertex buffer binding n.
  struct Attribute {
    u32 location;
    VkFormat format;
    u32 stride;
    u32 instancesPerStep;
  };

  /// See libraries.hpp for all but the first.
  enum class Part : u32 { Whole, BeforeRasterizer, Pixels, Linked };

  struct State {
    u32 flags = 0; ///< Those of a gcnspv_vk_cache_info.
    VkPipelineCreateFlags computeFlags = 0;
    u32 fullSubgroupSize = 0; ///< For compute; zero if any subgroups will do.
    u32 patchPoints = 0;
    u32 heapSet = noSet;
    Part part = Part::Whole;
    u32 pixelSet = noSet; ///< Of a part, if the pixel shader has that set to itself.
  };

  Hash hash() const;
  bool isLibrary() const {
    return state.part == Part::BeforeRasterizer || state.part == Part::Pixels;
  }

  std::vector<Stage> stages;
  std::vector<Binding> bindings;
  std::vector<VkPushConstantRange> pushConstants;
  std::vector<Attribute> attributes;
  State state;
  DrawKey draw;
  lookup::DrawShape shape;
  std::optional<SwappedTargets> swapped; ///< It follows from the rest.
  std::vector<std::shared_ptr<const Pipeline>> libraries;
};

struct StageCode {
  std::span<const u32> spirv;
  const Reflection* reflection;
  bool isGenerated = false;
  bool isReplaced = false;
};

VkShaderStageFlagBits stageBitOf(gcn::Stage stage);

/// Throws MissingFeature if the device cannot take the stage's resources.
void requireDeviceTakes(const Capabilities& device, const Reflection& stage);

/// The stages come in pipeline order. `flags` are the cache's, and the last two only for a draw.
PipelineRecipe makeRecipe(const Capabilities& device, u32 subgroupSize,
                          std::span<const StageCode> stages, u32 flags, const DrawKey& draw = {},
                          const lookup::DrawShape& shape = {});

} // namespace gcnspv::vulkan
