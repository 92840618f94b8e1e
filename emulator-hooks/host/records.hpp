#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "emulator-hooks/vulkan/channel_order.hpp"

// The data of Recipe and Host records. Their forms are stable: see docs/cache.md.

namespace gcnspv::host {

struct RecipeRecord {
  std::vector<Hash> inputs; ///< Of the guest's stages, in pipeline order.
  u32 primitiveType = 0;    ///< VGT_PRIMITIVE_TYPE; like the next, zero for a dispatch.
  gcnspv_vk_graphics_state state{.size = sizeof state};
  vulkan::TargetOrders orders{};
};

/// What a host chose that shapes its pipelines.
struct Setup {
  u32 cacheFlags = 0;
  u32 translatorFlags = 0;
  std::vector<gcnspv_layout> layouts;
  std::optional<gcnspv_profile> profile; ///< Without it, the device's.
  /// Features that the host did not promise, whatever the one that rebuilds its pipelines does.
  u64 unpromised = 0;
};

std::vector<u32> encode(const RecipeRecord& recipe);
std::vector<u32> encode(const Setup& setup);
// Both throw a Failure if the words are malformed.
RecipeRecord decodeRecipe(std::span<const u32> words);
Setup decodeSetup(std::span<const u32> words);

} // namespace gcnspv::host
