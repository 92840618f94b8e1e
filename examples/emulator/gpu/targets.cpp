#include "targets.hpp"

#include "../pm4/errors.hpp"

#include <algorithm>

namespace emulator {
namespace {

using namespace pm4;

/// CB_COLOR_INFO numbers formats as a T# does, but for sRGB. gcnspv applies COMP_SWAP.
VkFormat colorFormat(uint32_t info) {
  constexpr uint32_t targetSrgb = 6;
  constexpr uint32_t textureSrgb = 9;
  const uint32_t number = field(info, 8, 3) == targetSrgb ? textureSrgb : field(info, 8, 3);
  const std::array<uint32_t, 8> texture = {0, field(info, 2, 5) << 20 | number << 26, 0,
                                           9U << 28 | 8 << 20};
  return gcnspv::describeTexture(texture.data(), {.dimensions = 2}).format;
}

/// `view` is CB_COLOR_VIEW or DB_DEPTH_VIEW. Pitches and slices count tiles of 8 by 8, less one.
gcnspv_vk_surface describe(VkFormat format, uint64_t address, uint32_t pitch, uint32_t slice,
                           uint32_t view, uint32_t samples) {
  const uint32_t width = 8 * (field(pitch, 0, 11) + 1);
  const uint32_t height = 64 * (field(slice, 0, 22) + 1) / width;
  const uint32_t first = field(view, 0, 11);
  const uint32_t last = field(view, 13, 11);
  if (height == 0 || last < first) {
    fail("the target at ", hex(address), " is empty");
  }
  gcnspv_vk_surface surface =
      gcnspv::describeTarget(format, address, {width, height, last - first + 1}, samples);
  surface.levels[0].address += surface.levels[0].slice_pitch * first * samples;
  return surface;
}

std::optional<gcnspv_vk_surface> depthTarget(const Registers& registers) {
  constexpr std::array<std::array<VkFormat, 2>, 4> formats = {
      {{VK_FORMAT_UNDEFINED, VK_FORMAT_S8_UINT},
       {VK_FORMAT_D16_UNORM, VK_FORMAT_D16_UNORM_S8_UINT},
       {VK_FORMAT_X8_D24_UNORM_PACK32, VK_FORMAT_D24_UNORM_S8_UINT},
       {VK_FORMAT_D32_SFLOAT, VK_FORMAT_D32_SFLOAT_S8_UINT}}};
  constexpr uint32_t stencilDepthAndBoundsTests = 0b1011;
  const VkFormat format =
      formats[field(registers[DB_Z_INFO], 0, 2)][field(registers[DB_STENCIL_INFO], 0, 1)];
  if (format == VK_FORMAT_UNDEFINED ||
      (registers[DB_DEPTH_CONTROL] & stencilDepthAndBoundsTests) == 0) {
    return std::nullopt;
  }
  requireModelled(!flag(registers[DB_Z_INFO], 29), "a depth target with HTILE");
  const uint64_t stencil = registers.address(DB_STENCIL_READ_BASE);
  const uint32_t view = registers[DB_DEPTH_VIEW];
  gcnspv_vk_surface surface =
      describe(format, format == VK_FORMAT_S8_UINT ? stencil : registers.address(DB_Z_READ_BASE),
               registers[DB_DEPTH_SIZE], registers[DB_DEPTH_SLICE], view,
               1U << field(registers[DB_Z_INFO], 2, 2));
  const gcnspv_vk_level& level = surface.levels[0];
  surface.stencil_address =
      stencil + uint64_t{level.width} * level.height * field(view, 0, 11) * surface.samples;
  return surface;
}

} // namespace

gcnspv_vk_surface colorTarget(const Registers& registers, uint32_t slot) {
  const uint32_t step = colorTargetStride * slot;
  const uint32_t info = registers[CB_COLOR0_INFO + step];
  requireModelled(field(info, 13, 2) == 0, "a colour target with CMASK or FMASK");
  return describe(colorFormat(info), registers.address(CB_COLOR0_BASE + step),
                  registers[CB_COLOR0_PITCH + step], registers[CB_COLOR0_SLICE + step],
                  registers[CB_COLOR0_VIEW + step],
                  1U << field(registers[CB_COLOR0_ATTRIB + step], 12, 3));
}

void addTargets(const Registers& registers, reference::Draw& draw) {
  enum Mode : uint8_t { Disabled, Normal };
  const uint32_t mode = field(registers[CB_COLOR_CONTROL], 4, 3);
  requireModelled(mode <= Normal, "CB_COLOR_CONTROL's MODE ", mode);
  requireModelled(field(registers[DB_RENDER_CONTROL], 0, 4) == 0,
                  "a clear or a copy by DB_RENDER_CONTROL");
  for (uint32_t slot = 0; slot < GCNSPV_VK_COLOR_TARGETS && mode == Normal; ++slot) {
    if (field(registers[CB_COLOR0_INFO + colorTargetStride * slot], 2, 5) != 0 &&
        field(registers[CB_TARGET_MASK], 4 * slot, 4) != 0) {
      draw.state.color_formats[slot] =
          draw.targets.emplace_back(colorTarget(registers, slot)).format;
    }
  }
  if (const std::optional depth = depthTarget(registers)) {
    draw.state.depth_stencil_format = draw.targets.emplace_back(*depth).format;
  }

  if (draw.targets.empty()) {
    const uint32_t corner = registers[PA_SC_WINDOW_SCISSOR_TL + 1];
    draw.size = {std::max(field(corner, 0, 15), 1U), std::max(field(corner, 16, 15), 1U)};
    draw.state.samples = 1U << field(registers[PA_SC_AA_CONFIG], 0, 3);
    return;
  }
  draw.size = {~0U, ~0U};
  draw.layers = ~0U;
  draw.state.samples = draw.targets[0].samples;
  for (const gcnspv_vk_surface& target : draw.targets) {
    const gcnspv_vk_level& level = target.levels[0];
    draw.size = {std::min(draw.size.width, level.width), std::min(draw.size.height, level.height)};
    draw.layers = std::min(draw.layers, level.slices / target.samples);
  }
}

} // namespace emulator
