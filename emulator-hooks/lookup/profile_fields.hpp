#pragma once

#include "emulator-hooks/lookup/member_count.hpp"
#include "transform/options.hpp"

#include <gcnspv/gcnspv.h>

#include <string_view>

// Every member of DeviceProfile and its FloatProfile, by name.

namespace gcnspv::lookup {

/// Calls `visit(name, member, its GCNSPV_FEATURE bit)`.
constexpr void forEachNamedFeature(auto& profile, auto visit) {
#define GCNSPV_VISIT(bit, owner, member) visit(#member, (owner).member, GCNSPV_FEATURE_##bit)
  GCNSPV_VISIT(INT64, profile, int64);
  GCNSPV_VISIT(FLOAT64, profile, float64);
  GCNSPV_VISIT(BUFFER_DEVICE_ADDRESS, profile, bufferDeviceAddress);
  GCNSPV_VISIT(BUFFER_INT64_ATOMICS, profile, int64Atomics);
  GCNSPV_VISIT(STORAGE_8_AND_16_BIT, profile, narrowStorage);
  GCNSPV_VISIT(ROBUST_BUFFER_ACCESS_2, profile, robustBufferAccess2);
  GCNSPV_VISIT(NULL_DESCRIPTOR, profile, nullDescriptor);
  GCNSPV_VISIT(UNIFORM_BUFFERS, profile, uniformBuffers);
  GCNSPV_VISIT(ROBUST_VERTEX_INPUT, profile, robustVertexInput);
  GCNSPV_VISIT(ROBUST_IMAGE_ACCESS_2, profile, robustImageAccess);
  GCNSPV_VISIT(RESOURCE_MIN_LOD, profile, minLod);
  GCNSPV_VISIT(IMAGE_CUBE_ARRAY, profile, cubeArrays);
  GCNSPV_VISIT(FRAGMENT_BARYCENTRIC, profile, fragmentBarycentrics);
  GCNSPV_VISIT(GEOMETRY_SHADER, profile, geometryShader);
  GCNSPV_VISIT(DUAL_SOURCE_BLEND, profile, dualSourceBlending);
  GCNSPV_VISIT(STENCIL_EXPORT, profile, stencilExport);
  GCNSPV_VISIT(VIEWPORT_INDEX_LAYER, profile, vertexLayerAndViewport);
  GCNSPV_VISIT(ATTRIBUTE_DIVISOR, profile, attributeDivisors);
  GCNSPV_VISIT(SIGNED_ZERO_INF_NAN_PRESERVE, profile.floats, canPreserveSpecials);
  GCNSPV_VISIT(ROUNDING_MODE_RTE, profile.floats, canRoundToEven);
  GCNSPV_VISIT(DENORM_FLUSH_32, profile.floats, canFlushSingles);
  GCNSPV_VISIT(DENORM_PRESERVE_32, profile.floats, canKeepSingles);
  GCNSPV_VISIT(DENORM_PRESERVE_64, profile.floats, canKeepDoubles);
  GCNSPV_VISIT(FUSED_FMA_32, profile.floats, fusesSingles);
  GCNSPV_VISIT(FUSED_FMA_64, profile.floats, fusesDoubles);
  GCNSPV_VISIT(MAXIMAL_RECONVERGENCE, profile, maximalReconvergence);
  GCNSPV_VISIT(FLOAT_CONTROLS_2, profile.floats, floatControls2);
  GCNSPV_VISIT(CONTROLS_ONLY_32, profile.floats, controlsOnlySingles);
  GCNSPV_VISIT(ROOTS_AND_LOGS, profile.floats, definesRootsAndLogs);
  GCNSPV_VISIT(TESSELLATION_SHADER, profile, tessellationShader);
  GCNSPV_VISIT(TRUNCATES_COLOR_EXPORTS, profile, truncatesColorExports);
  GCNSPV_VISIT(NARROW_SRGB, profile, narrowSrgb);
  GCNSPV_VISIT(IMAGE_INT64_ATOMICS, profile, imageInt64Atomics);
  GCNSPV_VISIT(DESCRIPTOR_INDEXING, profile, descriptorIndexing);
  GCNSPV_VISIT(ORDERED_EXTREMES, profile.floats, ordersExtremes);
  GCNSPV_VISIT(SATURATED_INTEGERS, profile.floats, saturatesIntegers);
  GCNSPV_VISIT(BOUNDED_FRACTIONS, profile.floats, boundsFractions);
  GCNSPV_VISIT(PRECISE_RECIPROCALS, profile.floats, preciseReciprocals);
  GCNSPV_VISIT(EXACT_ROOTS_AND_LOGS, profile.floats, exactRootsAndLogs);
  GCNSPV_VISIT(REDUCED_ANGLES, profile.floats, reducesAngles);
  GCNSPV_VISIT(COMPUTES_WITH_ZEROS, profile.floats, computesWithZeros);
  GCNSPV_VISIT(EXTREMES_PASS_DENORMALS, profile.floats, extremesPassDenormals);
#undef GCNSPV_VISIT
}

#define GCNSPV_VISIT(owner, member) visit(#member, (owner).member)

/// Calls `visit(name, member)` in the order of their bits.
constexpr void forEachWorkaround(auto& profile, auto visit) {
#define GCNSPV_WORKAROUND(flag, isNeeded) GCNSPV_VISIT(profile, flag);
  GCNSPV_WORKAROUNDS(GCNSPV_WORKAROUND)
#undef GCNSPV_WORKAROUND
}

/// Calls `visit(name, member)`, where the member is a u32, a bool or a gcn::Denormals.
constexpr void forEachField(Is<DeviceProfile> auto& profile, auto visit) {
  GCNSPV_VISIT(profile, subgroupSize);
  GCNSPV_VISIT(profile, bufferAlignment);
  GCNSPV_VISIT(profile, sharedMemoryBytes);
  GCNSPV_VISIT(profile, clipAndCullDistances);
  forEachNamedFeature(profile,
                      [&](std::string_view name, auto& member, u64) { visit(name, member); });
  GCNSPV_VISIT(profile.floats, singlesUnasked);
  GCNSPV_VISIT(profile.floats, doublesUnasked);
  forEachWorkaround(profile, visit);
}

#undef GCNSPV_VISIT

constexpr std::size_t listedFieldCount() {
  const DeviceProfile profile;
  std::size_t count = 0;
  forEachField(profile, [&](auto /*name*/, const auto& /*member*/) { ++count; });
  return count;
}

static_assert(
    listedFieldCount() == memberCount<DeviceProfile>() - 1 + memberCount<FloatProfile>(),
    "a member of the profile is missing above, and so from keys of the cache and from its JSON");

} // namespace gcnspv::lookup
