#pragma once

#include <gcnspv/vulkan.h>

#include <cstddef>

// The order of texels within a tiled slice is not modelled: they lie in rows, as if linear, in the
// room that tiling gives each slice. A guest cannot tell, as long as only its GPU touches them.

namespace emulator {

/// All the slices of a level of a tiled T#, counted from its first. An element is a square block.
gcnspv_vk_level tiledLevel(const uint32_t* descriptor, uint32_t level, uint32_t elementBytes,
                           uint32_t blockSide);

/// Moves the levels of what gcnspv_vk_describe_texture gave to where tiling puts them.
void placeTiledLevels(const uint32_t* descriptor, gcnspv_vk_surface& surface);

} // namespace emulator
