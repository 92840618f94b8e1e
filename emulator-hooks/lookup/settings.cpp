#include "emulator-hooks/lookup/settings.hpp"

#include "emulator-hooks/lookup/archive.hpp"
#include "emulator-hooks/lookup/profile_fields.hpp"

#include <bit>

namespace gcnspv::lookup {
namespace {

struct DenormalBits {
  gcn::Denormals FloatProfile::*member;
  u64 flushes;
  u64 preserves;
};

constexpr std::array<DenormalBits, 2> denormalBits = {
    {{&FloatProfile::singlesUnasked, GCNSPV_FEATURE_FLUSHES_UNASKED_32,
      GCNSPV_FEATURE_PRESERVES_UNASKED_32},
     {&FloatProfile::doublesUnasked, GCNSPV_FEATURE_FLUSHES_UNASKED_64,
      GCNSPV_FEATURE_PRESERVES_UNASKED_64}}};

void requirePowerOfTwo(u32 value, u32 most, std::string_view name) {
  if (!std::has_single_bit(value) || value > most) {
    fail(ErrorCode::BadInput, "the profile's {} is {}; it must be a power of two, at most {}", name,
         value, most);
  }
}

} // namespace

TranslationOptions Settings::optionsFor(gcn::Stage stage, bool generic) const {
  TranslationOptions chosen = options;
  chosen.layout = layouts[indexOf(stage)];
  chosen.generic = generic;
  return chosen;
}

Hash Settings::hash() const {
  WordWriter out;
  out.add(translatorId());
  for (u32 stage = 0; stage < layouts.size(); ++stage) {
    write(out, optionsFor(static_cast<gcn::Stage>(stage), false));
  }
  return out.hash();
}

DeviceProfile importProfile(const gcnspv_profile& profile) {
  DeviceProfile device{.subgroupSize = profile.subgroup_size};
  const auto setUnlessZero = [](u32& member, u32 value) { member = value != 0 ? value : member; };
  setUnlessZero(device.bufferAlignment, profile.buffer_alignment);
  setUnlessZero(device.sharedMemoryBytes, profile.shared_memory_bytes);
  setUnlessZero(device.clipAndCullDistances, profile.clip_and_cull_distances);
  requirePowerOfTwo(device.subgroupSize, 128, "subgroup_size");
  requirePowerOfTwo(device.bufferAlignment, 256, "buffer_alignment");
  device.bufferAlignment = std::max(device.bufferAlignment, 4U);
  forEachNamedFeature(
      device, [&](auto /*name*/, bool& has, u64 bit) { has = (profile.features & bit) != 0; });
  for (const auto& [member, flushes, preserves] : denormalBits) {
    using enum gcn::Denormals;
    const u64 bits = profile.features & (flushes | preserves);
    device.floats.*member = bits == flushes ? Flushed : bits == preserves ? Kept : Unknown;
  }
  u32 bit = 0;
  forEachWorkaround(
      device, [&](auto /*name*/, bool& isOn) { isOn = (profile.workarounds >> bit++ & 1) != 0; });
  return device;
}

gcnspv_profile exportProfile(const DeviceProfile& device) {
  gcnspv_profile profile = {.size = sizeof profile,
                            .subgroup_size = device.subgroupSize,
                            .buffer_alignment = device.bufferAlignment,
                            .shared_memory_bytes = device.sharedMemoryBytes,
                            .clip_and_cull_distances = device.clipAndCullDistances};
  forEachNamedFeature(device,
                      [&](auto /*name*/, bool has, u64 bit) { profile.features |= has ? bit : 0; });
  for (const auto& [member, flushes, preserves] : denormalBits) {
    using enum gcn::Denormals;
    const gcn::Denormals found = device.floats.*member;
    profile.features |= found == Flushed ? flushes : found == Kept ? preserves : 0;
  }
  u32 bit = 0;
  forEachWorkaround(device,
                    [&](auto /*name*/, bool isOn) { profile.workarounds |= u32{isOn} << bit++; });
  return profile;
}

gcn::Stage importStage(gcnspv_stage stage) {
  if (indexOf(stage) >= gcn::stageCount) {
    fail(ErrorCode::BadInput, "{} is no stage", indexOf(stage));
  }
  return static_cast<gcn::Stage>(stage);
}

Settings importSettings(const DeviceProfile& device, u32 flags,
                        std::span<const gcnspv_layout> layouts) {
  const bool always = (flags & GCNSPV_EXACT_FLOATS_ALWAYS) != 0;
  const bool never = (flags & GCNSPV_EXACT_FLOATS_NEVER) != 0;
  if (always && never) {
    fail(ErrorCode::BadInput, "the flags ask for exact floats both always and never");
  }
  using enum ExactFloats;
  Settings settings{{.device = device,
                     .exactFloats = always ? Always : (never ? Never : InCompute),
                     .vertexFetch = (flags & GCNSPV_VERTEX_ATTRIBUTES) != 0
                                        ? VertexFetch::Attributes
                                        : VertexFetch::Pulled}};
  if (const u32 forced = flags / GCNSPV_FORCE_LANE_MODEL & 7; forced != 0) {
    if (!std::has_single_bit(forced)) {
      fail(ErrorCode::BadInput, "the flags force more than one wave model");
    }
    settings.options.forcedWaveModel = static_cast<WaveModel>(std::countr_zero(forced));
  }
  settings.options.dynamicStrides = (flags & GCNSPV_DYNAMIC_STRIDES) != 0;
  settings.options.reportsPages = (flags & GCNSPV_REPORT_PAGES) != 0;
  for (const gcnspv_layout& layout : layouts) {
    if (layout.push_constant_offset % 4 != 0) {
      fail(ErrorCode::BadInput, "a layout's push_constant_offset, {}, is not a multiple of 4",
           layout.push_constant_offset);
    }
    settings.layouts[indexOf(importStage(layout.stage))] = {
        layout.descriptor_set, layout.first_binding, layout.push_constant_offset,
        layout.push_constant_bytes};
  }
  settings.options.heapSet.reset();
  if ((flags & GCNSPV_DESCRIPTOR_HEAP) != 0) {
    settings.options.heapSet =
        std::ranges::max(settings.layouts, {}, &BindingLayout::descriptorSet).descriptorSet + 1;
  }
  return settings;
}

} // namespace gcnspv::lookup
