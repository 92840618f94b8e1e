#include "capture.hpp"

#include "../pm4/errors.hpp"
#include "../pm4/registers.hpp"
#include "tiling.hpp"

#include <algorithm>
#include <fstream>

namespace emulator {
namespace {

/// Appends the first `rows` rows of `rowBytes` of each slice.
void packRows(const GuestMemory& memory, const gcnspv_vk_level& level, uint64_t rowBytes,
              uint32_t rows, std::vector<std::byte>& packed) {
  for (uint32_t slice = 0; slice < level.slices; ++slice) {
    for (uint32_t row = 0; row < rows; ++row) {
      packed.resize(packed.size() + rowBytes);
      memory.read(level.address + slice * level.slice_pitch + row * level.row_pitch,
                  std::span(packed).last(rowBytes));
    }
  }
}

} // namespace

Case::Case(gcnspv::Context& context, const GuestMemory& memory, const gcnspv_work* work,
           const reference::Dispatch& dispatch)
    : memory_(memory) {
  // A case starts at the first workgroup.
  auto info = gcnspv::sized<gcnspv_vk_capture_info>();
  std::ranges::copy(dispatch.workgroups, info.workgroups);
  create(context, work, info);
}

Case::Case(gcnspv::Context& context, const GuestMemory& memory, const gcnspv_work* work,
           const reference::Draw& draw)
    : memory_(memory), size_{draw.size.width, draw.size.height, draw.layers} {
  auto info = gcnspv::sized<gcnspv_vk_capture_info>();
  info.state = &draw.state;
  info.dynamic_state = &draw.dynamic;
  info.vertex_count = draw.vertexCount;
  info.instance_count = draw.instanceCount;
  info.first_vertex = draw.firstVertex;
  info.width = size_.width;
  info.height = size_.height;
  info.layers = size_.depth;
  std::vector<std::byte> indices;
  if (draw.indices) {
    indices.resize(size_t{draw.vertexCount} * draw.indices->bytes);
    memory.read(draw.indices->address, indices);
    info.index_bytes = draw.indices->bytes;
    info.indices = indices.data();
  }
  std::vector<std::vector<std::byte>> contents;
  uint32_t slot = 0;
  for (const gcnspv_vk_surface& target : draw.targets) {
    while (slot < GCNSPV_VK_DEPTH_SLOT && draw.state.color_formats[slot] == VK_FORMAT_UNDEFINED) {
      ++slot;
    }
    targets_.push_back({slot, target});
    info.targets[slot++] = contents.emplace_back(contentsOf(target)).data();
  }
  create(context, work, info);
}

void Case::create(gcnspv::Context& context, const gcnspv_work* work, gcnspv_vk_capture_info info) {
  const auto hasPageTable = [](const auto* stage) { return stage->shader->page_table != nullptr; };
  const std::vector<gcnspv_range> everything = memory_.ranges();
  if (work != nullptr && std::ranges::any_of(reference::stagesOf(*work), hasPageTable)) {
    info.ranges = everything.data();
    info.range_count = everything.size();
  }
  info.origin = "the example emulator";
  info.read_texture = readTexture;
  info.user = this;
  capture_.emplace(context, info);
}

std::vector<std::byte> Case::contentsOf(const gcnspv_vk_surface& target) const {
  gcnspv_vk_level level = target.levels[0];
  level.slices = size_.depth * target.samples;
  std::vector<std::byte> packed;
  packRows(memory_, level, uint64_t{size_.width} * target.element_bytes, size_.height, packed);
  if (target.aspects == (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)) {
    level.address = target.stencil_address;
    level.row_pitch /= target.element_bytes;
    level.slice_pitch /= target.element_bytes;
    packRows(memory_, level, size_.width, size_.height, packed);
  }
  return packed;
}

int Case::readTexture(void* self, const uint32_t* descriptor, uint32_t level, void* into,
                      size_t bytes) try {
  constexpr uint32_t linear = 8;
  if (pm4::field(descriptor[3], 20, 5) == linear) {
    return 0;
  }
  const uint32_t format = pm4::field(descriptor[1], 20, 6);
  const uint32_t side = format >= 35 && format <= 41 ? 4 : 1; // BC1 to BC7.
  const gcnspv_vk_level shape = tiledLevel(descriptor, level, 1, side);
  const uint32_t rows = (shape.height + side - 1) / side;
  const size_t rowBytes = bytes / rows / shape.slices;
  const auto elementBytes = static_cast<uint32_t>(rowBytes / ((shape.width + side - 1) / side));
  std::vector<std::byte> packed;
  packRows(static_cast<Case*>(self)->memory_, tiledLevel(descriptor, level, elementBytes, side),
           rowBytes, rows, packed);
  std::ranges::copy(packed, static_cast<std::byte*>(into));
  return 1;
} catch (const std::runtime_error&) {
  return 0; // The capture then refuses the texture as tiled.
}

void Case::expectTargets() {
  for (const auto& [slot, surface] : targets_) {
    capture_->expectTarget(slot, contentsOf(surface).data());
  }
}

void Case::save(const std::filesystem::path& path) {
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream(path) << capture_->text() << std::flush)) {
    pm4::fail("cannot write ", path);
  }
}

} // namespace emulator
