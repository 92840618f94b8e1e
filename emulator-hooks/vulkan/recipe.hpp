#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "emulator-hooks/vulkan/draw_key.hpp"
#include "emulator-hooks/vulkan/swapped_targets.hpp"
#include "transform/reflection.hpp"

namespace gcnspv::vulkan {

inline constexpr u32 mostVertexAttributes = 16;
inline constexpr u32 noHeap = ~0U;

/// All that a pipeline depends on. It refers to its SPIR-V.
struct PipelineRecipe {
  struct Stage {
    VkShaderStageFlagBits stage;
    std::span<const u32> spirv;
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

  struct State {
    u32 flags = 0; ///< Those of a gcnspv_vk_cache_info.
    VkPipelineCreateFlags computeFlags = 0;
    u32 fullSubgroupSize = 0; ///< For compute; zero if any subgroups will do.
    u32 patchPoints = 0;
    u32 heapSet = noHeap;
  };

  Hash hash() const;

  std::vector<Stage> stages;
  std::vector<Binding> bindings;
  std::vector<VkPushConstantRange> pushConstants;
  std::vector<Attribute> attributes;
  State state;
  DrawKey draw;
  lookup::DrawShape shape;
  std::optional<SwappedTargets> swapped; ///< It follows from the rest.
};

struct StageCode {
  std::span<const u32> spirv;
  const Reflection* reflection;
  bool isGenerated = false;
};

VkShaderStageFlagBits stageBitOf(gcn::Stage stage);

/// Throws MissingFeature if the device cannot take the stage's resources.
void requireDeviceTakes(const Capabilities& device, const Reflection& stage);

/// The stages come in pipeline order. `flags` are the cache's, and the last two only for a draw.
PipelineRecipe makeRecipe(const Capabilities& device, u32 subgroupSize,
                          std::span<const StageCode> stages, u32 flags, const DrawKey& draw = {},
                          const lookup::DrawShape& shape = {});

} // namespace gcnspv::vulkan
