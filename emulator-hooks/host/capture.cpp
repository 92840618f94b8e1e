#include "emulator-hooks/host/capture.hpp"

#include "emulator-hooks/api/boundary.hpp"
#include "emulator-hooks/cases/case_file.hpp"
#include "emulator-hooks/default_floats.hpp"
#include "emulator-hooks/vulkan/graphics_state.hpp"
#include "emulator-hooks/vulkan/surface.hpp"

#include <bit>

namespace gcnspv::host {
namespace {

Bytes copyOf(const void* contents, u64 size) {
  const auto* first = static_cast<const u8*>(contents);
  return contents != nullptr ? Bytes(first, first + size) : Bytes(size);
}

u64 bytesIn(const gcn::TextureLevel& level) {
  return level.slicePitch * level.slices;
}

/// No V# reaches further than 4 GiB.
u64 findFreeAddress(const RegionMemory& memory) {
  constexpr u64 reach = u64{1} << 32;
  for (u64 address = gcn::addressMask + 1 - reach; address > reach; address -= reach) {
    if (std::ranges::none_of(memory.regions(), [&](const RegionMemory::Region& region) {
          return region.end() + reach > address && region.address < address + reach;
        })) {
      return address;
    }
  }
  fail(ErrorCode::Limit, "the guest leaves no room in its address space for the capture's targets");
}

// So that no limit of the format comes as a surprise when the game is gone.

void requireWithinFormat(const std::array<u32, 3>& groups) {
  if (groups[2] != 0 && u64{groups[0]} * groups[1] > mostCaseWorkgroups / groups[2]) {
    fail(ErrorCode::Limit, "a case can hold at most {} workgroups", mostCaseWorkgroups);
  }
}

void requireWithinFormat(const Draw& draw) {
  if (u64{draw.vertices} * draw.instances > mostCaseVertices) {
    fail(ErrorCode::Limit, "a case can hold at most {} vertices in all", mostCaseVertices);
  }
  for (const auto& [name, count, most] : {std::tuple("width", draw.width, largestTargetSide),
                                          {"height", draw.height, largestTargetSide},
                                          {"samples", draw.samples, mostTargetSamples},
                                          {"layers", draw.layers, mostTargetLayers},
                                          {"viewport_count", draw.viewports, mostCaseViewports}}) {
    if (count == 0 || count > most) {
      fail(ErrorCode::BadInput, "`{}` is {}, not 1 to {}", name, count, most);
    }
  }
  if (!std::has_single_bit(draw.samples)) {
    fail(ErrorCode::BadInput, "`samples` is {}, not a power of two", draw.samples);
  }
}

} // namespace

Capture::Capture(const lookup::Context& context, const gcnspv_vk_capture_info& info)
    : guest_(context.memory) {
  case_.origin = info.origin != nullptr ? info.origin : "";
  case_.registers = context.registers;
  std::ranges::copy(info.workgroups, case_.dispatch.begin());
  // Guest memory is current, so no load needs the device.
  case_.registers.lookupMode &= gcn::lookup_mode::indirect.mask();
  if (case_.registers.lookupMode != 0) {
    keepArguments(info);
  }
  if (info.state == nullptr) {
    requireWithinFormat(case_.dispatch);
    keepStage(context, gcn::Stage::Compute, info);
  } else {
    case_.registers.forEachStageBeforePixels(
        [&](gcn::Stage stage) { keepStage(context, stage, info); });
    if (case_.registers.program(gcn::Stage::Pixel).codeAddress() != 0) {
      keepStage(context, gcn::Stage::Pixel, info);
    }
  }
  for (const auto [address, bytes] : givenArray(info.ranges, info.range_count, "ranges")) {
    keep(address, bytes);
  }
  case_.memory = guest_.takeKept();
  for (auto& [descriptor, bytes] : hostTextures_) {
    case_.textures.push_back({descriptor, place(std::move(bytes))});
  }
  if (info.state != nullptr) {
    describeDraw(info);
  }
}

void Capture::keepArguments(const gcnspv_vk_capture_info& info) {
  Indirect& indirect = case_.indirect.emplace(
      Indirect{info.indirect_arguments, std::max(info.indirect_draws, 1U), info.indirect_stride});
  indirect.takeSgprsFrom(case_.registers);
  const u64 each = info.state == nullptr     ? sizeof(VkDispatchIndirectCommand)
                   : info.indices != nullptr ? sizeof(VkDrawIndexedIndirectCommand)
                                             : sizeof(VkDrawIndirectCommand);
  const u64 bytes = u64{indirect.draws - 1} * indirect.stride + each;
  keep(indirect.address, bytes);
  if (guest_.kept().mappedBytes(indirect.address, bytes) < bytes) {
    fail(ErrorCode::BadInput,
         "the work is indirect, and `indirect_arguments` at {:#x} are unmapped", indirect.address);
  }
  if (info.state == nullptr) {
    guest_.readWords(indirect.address, case_.dispatch);
  }
}

void Capture::requireRoom(u64 size) const {
  for (const RegionMemory* memory : {&guest_.kept(), &case_.memory}) {
    for (const RegionMemory::Region& region : memory->regions()) {
      size += region.bytes.size();
    }
  }
  if (size > mostMemoryBytes) {
    fail(ErrorCode::Limit, "the capture needs more than the {} MiB that a case can hold",
         mostMemoryBytes >> 20);
  }
}

void Capture::keep(u64 address, u64 size) {
  guest_.keep(address, std::min(size, mostMemoryBytes + 1));
  requireRoom(0);
}

void Capture::keepBuffer(const BufferRange& range) {
  const u64 before = range.base - range.address;
  if (range.bytes <= before) {
    return;
  }
  keep(range.address, before);
  keep(range.base, range.bytes - before);
  // Memory may go on past a gap. A V# that no case could hold says nothing of what is used.
  constexpr u64 pageBytes = u64{1} << page_table::pageBits;
  const u64 end = range.address + range.bytes;
  for (u64 at = range.base; range.bytes <= mostMemoryBytes && at < end;) {
    at = (at + guest_.kept().mappedBytes(at, end - at)) / pageBytes * pageBytes + pageBytes;
    keep(at, end - std::min(at, end));
  }
}

u64 Capture::place(Bytes bytes) {
  constexpr u64 gap = 1 << 16;
  requireRoom(bytes.size());
  const u64 address = freeAddress_ ? *freeAddress_ : findFreeAddress(case_.memory);
  freeAddress_ = (address + bytes.size()) / gap * gap + 2 * gap;
  case_.memory.map(address, std::move(bytes));
  return address;
}

void Capture::keepStage(const lookup::Context& context, gcn::Stage stage,
                        const gcnspv_vk_capture_info& info) {
  const gcn::GuestMemory& guest = guest_;
  const Snapshot memory(guest);
  const gcn::Shader shader = {stage, case_.registers, memory};
  std::ignore = guarded([&] { lookup::findOwnCode(memory, shader.entry()); });
  const Result<Translation> translation =
      translate(shader, context.translator.settings().optionsFor(stage, false));
  const Result<DrawResources> resources =
      translation.and_then([&](const Translation& made) { return findResources(made, shader); });
  // For another device, translation may read a little more of a table.
  constexpr u64 margin = 256;
  for (const RegionMemory::Region& region : memory.kept().regions()) {
    keep(region.end(), margin);
  }
  if (resources) {
    keepResources(translation->reflection, *resources, info);
  }
}

void Capture::keepResources(const Reflection& reflection, const DrawResources& resources,
                            const gcnspv_vk_capture_info& info) {
  if (reflection.pageTableBinding && info.range_count == 0) {
    fail(ErrorCode::BadInput, "the shader reaches memory through the page table, so the capture "
                              "needs `ranges` to say which");
  }
  for (const Vec<BufferRange>* ranges :
       {&resources.buffers, &resources.vertexBuffers, &resources.streamOutBuffers}) {
    for (const BufferRange& range : *ranges) {
      keepBuffer(range);
    }
  }
  for (std::size_t i = 0; i < resources.images.size(); ++i) {
    keepTexture({resources.images[i], lookup::viewOf(reflection.images[i])}, info);
  }
  for (const gcnspv_heap_entry& entry : givenArray(
           info.heap_entries, reflection.heapSet ? info.heap_entry_count : 0, "heap_entries")) {
    if (entry.view.binding == GCNSPV_HEAP_IMAGES ||
        entry.view.binding == GCNSPV_HEAP_STORAGE_IMAGES) {
      keepTexture({{std::to_array(entry.descriptor)}, entry.view}, info);
    }
  }
  if (reflection.gdsBinding && info.gds != nullptr) {
    case_.gds = copyOf(info.gds, gdsBytes);
  }
}

void Capture::keepTexture(const UsedTexture& texture, const gcnspv_vk_capture_info& info) {
  if (isNull(texture.descriptor)) {
    return;
  }
  const bool mayBeStale = (texture.binding.flags & GCNSPV_IMAGE_MAY_BE_STALE) != 0;
  const u64 base = texture.descriptor.base();
  if (u32 word = 0; mayBeStale && !guest_.readWords(base, {&word, 1})) {
    return;
  }
  if (!mayBeStale || (!isLinear(texture.descriptor) && info.read_texture == nullptr)) {
    return keepTexels(texture, info);
  }
  // With its first word mapped, a replay that needs it says what is wrong with it.
  if (!guarded([&] { keepTexels(texture, info); })) {
    keep(base, 4);
  }
}

void Capture::keepTexels(const UsedTexture& texture, const gcnspv_vk_capture_info& info) {
  if (askForTexture(texture, info)) {
    return;
  }
  if (!isLinear(texture.descriptor)) {
    fail(ErrorCode::BadInput, "the texture at {:#x} is tiled, so `read_texture` must supply it",
         texture.descriptor.base());
  }
  const gcnspv_vk_surface surface = vulkan::describeTexture(texture.descriptor, texture.binding);
  for (const gcnspv_vk_level& level : std::span(surface.levels, surface.level_count)) {
    keep(level.address, level.slice_pitch * level.slices);
  }
}

bool Capture::askForTexture(const UsedTexture& texture, const gcnspv_vk_capture_info& info) {
  if (std::ranges::any_of(hostTextures_,
                          [&](const auto& known) { return known.first == texture.descriptor; })) {
    return true;
  }
  if (info.read_texture == nullptr) {
    return false;
  }
  const std::vector<gcn::TextureLevel> levels =
      vulkan::packedLevels(texture.descriptor, texture.binding, 0);
  const u64 size = levels.back().address + bytesIn(levels.back());
  requireRoom(size);
  Bytes bytes(size);
  for (u32 level = 0; level < levels.size(); ++level) {
    if (info.read_texture(info.user, texture.descriptor.words.data(), level,
                          &bytes[levels[level].address], bytesIn(levels[level])) == 0) {
      return false;
    }
  }
  hostTextures_.emplace_back(texture.descriptor, std::move(bytes));
  return true;
}

void Capture::describeDraw(const gcnspv_vk_capture_info& info) {
  const DefaultFloats floats;
  vulkan::GraphicsState state{imported(info.state, "state")};
  if (info.dynamic_state != nullptr) {
    state.dynamic = imported(info.dynamic_state, "dynamic_state");
  }
  Draw& draw = case_.draw.emplace(Draw{.topology = topologyOf(case_.registers),
                                       .vertices = info.vertex_count,
                                       .instances = std::max(info.instance_count, 1U),
                                       .width = info.width,
                                       .height = info.height,
                                       .samples = std::max(state.fixed.samples, 1U),
                                       .layers = std::max(info.layers, 1U),
                                       .viewports = std::max(state.fixed.viewport_count, 1U),
                                       .firstVertex = info.first_vertex,
                                       .state = vulkan::listValues(state)});
  requireWithinFormat(draw);
  if (info.indices != nullptr) {
    if (info.index_bytes != 2 && info.index_bytes != 4) {
      fail(ErrorCode::BadInput, "`index_bytes` is {}, not 2 or 4", info.index_bytes);
    }
    draw.indices = {place(copyOf(info.indices, u64{info.index_bytes} * draw.vertices)),
                    info.index_bytes};
  }
  addTargets(state.fixed, info);
}

void Capture::addTargets(const gcnspv_vk_graphics_state& state,
                         const gcnspv_vk_capture_info& info) {
  Draw& draw = *case_.draw;
  for (u32 slot = 0; slot < targets_.size(); ++slot) {
    const bool isColor = slot != GCNSPV_VK_DEPTH_SLOT;
    const VkFormat given = isColor ? state.color_formats[slot] : state.depth_stencil_format;
    if (given == VK_FORMAT_UNDEFINED) {
      continue;
    }
    const vulkan::Format& format = vulkan::targetFormat(given, isColor);
    const u64 size = u64{draw.width} * draw.height * draw.layers *
                     vulkan::samplesOfTarget(state, slot) *
                     (format.elementBytes + (format.isDepthAndStencil() ? 1 : 0));
    requireRoom(size);
    targets_[slot] = {place(copyOf(info.targets[slot], size)), size};
    if (isColor) {
      draw.targets.push_back({slot, targets_[slot].address, std::string(format.name)});
    } else {
      draw.depthTarget = {targets_[slot].address, std::string(format.name)};
    }
  }
}

void Capture::expectMemory(u64 address, std::span<const u8> contents) {
  if (const u64 kept = case_.memory.mappedBytes(address, contents.size()); kept < contents.size()) {
    fail(ErrorCode::BadInput, "the capture does not hold the memory at {:#x}", address + kept);
  }
  case_.expect.push_back({address, bytesOf(contents)});
}

void Capture::expectTarget(u32 slot, const void* contents) {
  if (slot >= targets_.size() || targets_[slot].bytes == 0) {
    fail(ErrorCode::BadInput, "the capture has no target in slot {}", slot);
  }
  expectMemory(targets_[slot].address,
               givenArray(static_cast<const u8*>(contents), targets_[slot].bytes, "contents"));
}

} // namespace gcnspv::host
