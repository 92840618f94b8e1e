#include "tiling.hpp"

#include "../pm4/errors.hpp"
#include "../pm4/registers.hpp"

#include <algorithm>

namespace emulator {
namespace {

enum TextureType : uint8_t { Volume = 10, Cube = 11, Multisampled = 14 };

struct TextureFields {
  explicit TextureFields(const uint32_t* words)
      : address((words[0] | uint64_t{pm4::field(words[1], 0, 8)} << 32) << 8),
        width(pm4::field(words[2], 0, 14) + 1), height(pm4::field(words[2], 14, 14) + 1),
        depth(pm4::field(words[4], 0, 13) + 1), pitch(pm4::field(words[4], 13, 14) + 1),
        type(pm4::field(words[3], 28, 4)), tilingIndex(pm4::field(words[3], 20, 5)),
        baseLevel(type >= Multisampled ? 0 : pm4::field(words[3], 12, 4)),
        samples(type >= Multisampled ? 1U << pm4::field(words[3], 16, 4) : 1),
        baseSlice(type == Volume ? 0 : pm4::field(words[5], 0, 13) * samples),
        padsToPowersOfTwo(pm4::flag(words[3], 25)) {}

  /// The entries of the kernel's table whose tiles are 8 by 8, with no macro tiles round them.
  bool hasOnlyMicroTiles() const {
    return tilingIndex == 5 || tilingIndex == 9 || tilingIndex == 13;
  }

  uint64_t address;
  uint32_t width, height, depth, pitch, type, tilingIndex, baseLevel, samples, baseSlice;
  bool padsToPowersOfTwo;
};

uint64_t inWholeTiles(uint32_t texels, uint32_t blockSide) {
  const uint64_t elements = (texels + blockSide - 1) / blockSide;
  return (elements + 7) / 8 * 8;
}

} // namespace

gcnspv_vk_level tiledLevel(const uint32_t* descriptor, uint32_t level, uint32_t elementBytes,
                           uint32_t blockSide) {
  const TextureFields texture(descriptor);
  const uint32_t slices = texture.depth * (texture.type == Cube ? 6 : texture.samples);
  pm4::requireModelled(texture.hasOnlyMicroTiles() || (level == 0 && slices == 1),
                       "the place of later levels, slices and samples with TILING_INDEX ",
                       texture.tilingIndex);
  const auto padded = [&](uint32_t size) {
    return texture.padsToPowersOfTwo ? std::bit_ceil(size) : size;
  };
  gcnspv_vk_level found = {.address = texture.address};
  for (uint32_t index = 0; index <= level; ++index) {
    const auto shrunk = [&](uint32_t size) { return std::max(size >> index, 1U); };
    found = {found.address + found.slice_pitch * padded(found.slices), shrunk(texture.width),
             shrunk(texture.height), texture.type == Volume ? shrunk(slices) : slices};
    const uint64_t rows = inWholeTiles(padded(found.height), blockSide);
    const uint32_t pitch = index == 0 ? texture.pitch : padded(shrunk(texture.pitch));
    found.row_pitch = inWholeTiles(pitch, blockSide) * elementBytes;
    // Rows grow by a tile until a slice is a multiple of 256 bytes.
    while (index != 0 && found.row_pitch * rows % 256 != 0) {
      found.row_pitch += uint64_t{8} * elementBytes;
    }
    found.slice_pitch = found.row_pitch * rows;
  }
  return found;
}

void placeTiledLevels(const uint32_t* descriptor, gcnspv_vk_surface& surface) {
  const TextureFields texture(descriptor);
  for (uint32_t index = 0; index < surface.level_count; ++index) {
    const gcnspv_vk_level whole = tiledLevel(descriptor, texture.baseLevel + index,
                                             surface.element_bytes, surface.block_side);
    gcnspv_vk_level& level = surface.levels[index];
    level.address = whole.address + texture.baseSlice * whole.slice_pitch;
    level.row_pitch = whole.row_pitch;
    level.slice_pitch = whole.slice_pitch;
  }
}

} // namespace emulator
