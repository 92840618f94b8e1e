#include "emulator-hooks/vulkan/float_probe.hpp"

#include "emulator-hooks/default_floats.hpp"
#include "emulator-hooks/lookup/draw_resources.hpp"
#include "emulator-hooks/lookup/region_memory.hpp"
#include "emulator-hooks/vulkan/edge_answers.hpp"
#include "emulator-hooks/vulkan/one_dispatch.hpp"

#include <cmath>
#include <limits>

namespace gcnspv::vulkan {
namespace {

constexpr u64 codeAddress = 0x10000;
constexpr u64 singlesAddress = 0x20000;
constexpr u64 doublesAddress = singlesAddress + 24;
constexpr u64 rootsAddress = doublesAddress + 48;

// Each turns the numbers a to f into a * a + b, c * d and e * f.
constexpr std::array<u32, 11> codeForSingles = {
    0xe0380000, 0x80000000, // buffer_load_dwordx4 v[0:3], off, s[0:3], 0
    0xe0340010, 0x80000400, // buffer_load_dwordx2 v[4:5], off, s[0:3], 0 offset:16
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0xd2960000, 0x04060100, // v_fma_f32 v0, v0, v0, v1
    0x10020702,             // v_mul_f32 v1, v2, v3
    0x10040b04,             // v_mul_f32 v2, v4, v5
    0xe07c0000, 0x80000000, // buffer_store_dwordx3 v[0:2], off, s[0:3], 0
};
constexpr std::array<u32, 17> codeForDoubles = {
    0xe0380018, 0x80000000, // buffer_load_dwordx4 v[0:3], off, s[0:3], 0 offset:24
    0xe0380028, 0x80000400, // buffer_load_dwordx4 v[4:7], off, s[0:3], 0 offset:40
    0xe0380038, 0x80000800, // buffer_load_dwordx4 v[8:11], off, s[0:3], 0 offset:56
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0xd2980000, 0x040a0100, // v_fma_f64 v[0:1], v[0:1], v[0:1], v[2:3]
    0xd2ca0002, 0x00020d04, // v_mul_f64 v[2:3], v[4:5], v[6:7]
    0xd2ca0004, 0x00021508, // v_mul_f64 v[4:5], v[8:9], v[10:11]
    0xe0780018, 0x80000000, // buffer_store_dwordx4 v[0:3], off, s[0:3], 0 offset:24
    0xe0740028, 0x80000400, // buffer_store_dwordx2 v[4:5], off, s[0:3], 0 offset:40
};
// Takes 0 and -1.
constexpr std::array<u32, 13> codeForRoots = {
    0xe0340048, 0x80000000, // buffer_load_dwordx2 v[0:1], off, s[0:3], 0 offset:72
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0x7e046700,             // v_sqrt_f32 v2, v0
    0x7e065d00,             // v_rsq_f32 v3, v0
    0x7e084f00,             // v_log_f32 v4, v0
    0x7e0a6701,             // v_sqrt_f32 v5, v1
    0x7e0c5d01,             // v_rsq_f32 v6, v1
    0x7e0e4f01,             // v_log_f32 v7, v1
    0xe07c0048, 0x80000200, // buffer_store_dwordx3 v[2:4], off, s[0:3], 0 offset:72
    0xe07c0054, 0x80000500, // buffer_store_dwordx3 v[5:7], off, s[0:3], 0 offset:84
};
using Roots = std::array<float, 6>;
constexpr u32 endProgram = 0xbf810000;

/// The sum is zero unless the product's lowest bit takes part. Of the rest, only c and e * f are
/// denormal.
template <typename Float>
Bytes operands() {
  using Limits = std::numeric_limits<Float>;
  return bytesOf(std::array<Float, 6>{1 + Limits::epsilon(), -(1 + 2 * Limits::epsilon()),
                                      Limits::min() / 4, 8, Limits::min(), 0.25});
}

struct ProbeState {
  gcn::Registers registers;
  RegionMemory memory;
};

/// The shader's one buffer starts at `singlesAddress`.
ProbeState stateOfDispatch(std::span<const u32> code, u32 threads, u32 stride,
                           bool flushesSingles) {
  ProbeState probe;
  probe.memory.map(codeAddress, bytesOf(code));
  gcn::BufferDescriptor buffer;
  buffer.set(gcn::BufferDescriptor::baseLow, singlesAddress);
  buffer.set(gcn::BufferDescriptor::stride, stride);
  buffer.set(gcn::BufferDescriptor::records, threads);
  buffer.set(gcn::BufferDescriptor::dataFormat, indexOf(gcn::DataFormat::F32));
  gcn::ProgramRegisters& program = probe.registers.program(gcn::Stage::Compute);
  program.pgmLo = codeAddress >> 8;
  program.rsrc1 = gcn::rsrc1::vgprs.holding(4) | gcn::rsrc1::dx10Clamp.holding(1) |
                  gcn::rsrc1::floatMode.holding(flushesSingles ? 0xc0 : 0xf0);
  program.rsrc2 = gcn::rsrc2::userSgprs.holding(buffer.words.size());
  std::ranges::copy(buffer.words, program.userData.begin());
  probe.registers.computeNumThread = {threads, 1, 1};
  return probe;
}

ProbeState probeState(bool hasDoubles, bool flushesSingles) {
  std::vector<u32> code(codeForSingles.begin(), codeForSingles.end());
  if (hasDoubles) {
    code.insert(code.end(), codeForDoubles.begin(), codeForDoubles.end());
  }
  code.insert(code.end(), codeForRoots.begin(), codeForRoots.end());
  code.push_back(endProgram);

  ProbeState probe =
      stateOfDispatch(code, 1, rootsAddress + sizeof(Roots) - singlesAddress, flushesSingles);
  probe.memory.map(singlesAddress, operands<float>());
  probe.memory.map(doublesAddress, operands<double>());
  probe.memory.map(rootsAddress, bytesOf(Roots{0, -1}));
  return probe;
}

/// Runs one workgroup of a shader that binds one buffer, and returns the memory afterwards.
RegionMemory dispatchOnce(Device& device, ProbeState state, const TranslationOptions& options) {
  const gcn::Shader shader{gcn::Stage::Compute, state.registers, state.memory};
  const Translation translation = orThrow(translate(shader, options));
  const Reflection& reflection = translation.reflection;
  const DrawResources resources = orThrow(findResources(translation, shader));
  const StageCode stage{translation.spirv, &reflection};
  const PipelineRecipe recipe =
      makeRecipe(device.capabilities(), options.device.subgroupSize, {&stage, 1}, {});
  const BufferRange range = resources.buffers.at(0);
  std::vector<std::byte> contents(range.bytes);
  state.memory.read(range.address, contents);
  dispatchOneWorkgroup(device, recipe, resources.parameters, contents);
  state.memory.write(range.address, contents);
  return std::move(state.memory);
}

bool isRadeon(const Device& device) {
  constexpr u32 amd = 0x1002;
  return device.capabilities().properties.properties.vendorID == amd;
}

/// What the device did with one width.
struct Findings {
  bool fuses = false;
  gcn::Denormals denormals = gcn::Denormals::Unknown;
  bool wroteNothing = false;
  bool definesRootsAndLogs = false;
};

bool hasIeeeRoots(const RegionMemory& memory) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Roots found{};
  memory.read(rootsAddress, std::as_writable_bytes(std::span(found)));
  return found[0] == 0 && found[1] == infinity && found[2] == -infinity &&
         std::ranges::all_of(std::span(found).last(3), [](float x) { return std::isnan(x); });
}

Findings findingsAt(const RegionMemory& memory, u64 address, u64 size) {
  const auto isZero = [&](u32 result) {
    return memory.bytesAt(address + result * size, size) == Bytes(size);
  };
  using enum gcn::Denormals;
  return {!isZero(0), isZero(1) != isZero(2) ? Unknown : isZero(1) ? Flushed : Kept};
}

/// Translates each instruction to the device's own, with no denormal mode but the one named. Gives
/// the findings for singles and for doubles.
std::array<Findings, 2> runPlainly(Device& device, DeviceProfile profile, bool flushesSingles) {
  FloatProfile& floats = profile.floats;
  floats.canFlushSingles = flushesSingles;
  floats.canKeepSingles = floats.canKeepDoubles = false;
  floats.fusesSingles = floats.fusesDoubles = floats.definesRootsAndLogs = true;
  const TranslationOptions options{.device = profile, .exactFloats = ExactFloats::Never};
  const Result<RegionMemory> memory = guarded(
      [&] { return dispatchOnce(device, probeState(profile.float64, flushesSingles), options); });
  if (!memory) {
    return {};
  }
  if (const Bytes before = operands<float>();
      memory->bytesAt(singlesAddress, before.size()) == before) {
    return {{{.fuses = true, .wroteNothing = true, .definesRootsAndLogs = true},
             {.fuses = profile.float64}}};
  }
  Findings singles = findingsAt(*memory, singlesAddress, sizeof(float));
  singles.definesRootsAndLogs = hasIeeeRoots(*memory);
  return {singles,
          profile.float64 ? findingsAt(*memory, doublesAddress, sizeof(double)) : Findings{}};
}

/// Runs each operation with no guard, and gives `profile.floats` with the flags that the results
/// bear out.
FloatProfile withEdgesProbed(Device& device, const DeviceProfile& profile, bool asksToFlush) {
  TranslationOptions options{.device = profile, .exactFloats = ExactFloats::Never};
  FloatProfile& bare = options.device.floats;
  bare.setHardwareAnswers(true);
  bare.definesRootsAndLogs = true;
  bare.canFlushSingles = asksToFlush;
  std::vector<EdgeRow> rows = edgeRows();
  ProbeState state =
      stateOfDispatch(codeForEdges(), static_cast<u32>(rows.size()), sizeof(EdgeRow), true);
  state.memory.map(singlesAddress, bytesOf(rows));
  FloatProfile found = profile.floats;
  if (const auto memory =
          guarded([&] { return dispatchOnce(device, std::move(state), options); })) {
    memory->read(singlesAddress, std::as_writable_bytes(std::span(rows)));
    judgeEdges(rows, asksToFlush || found.singlesUnasked == gcn::Denormals::Flushed,
               isRadeon(device), found);
  }
  return found;
}

FloatProfile withEdgesProbed(Device& device, const DeviceProfile& profile) {
  FloatProfile found = withEdgesProbed(device, profile, profile.floats.canFlushSingles);
  if (found.canFlushSingles && found.ordersExtremes) {
    // A shader may then do without the mode, so nothing else may depend on it.
    FloatProfile unasked = withEdgesProbed(device, profile, false);
    found.extremesPassDenormals = unasked.extremesPassDenormals;
    found.extremesPassDenormals &= found == unasked;
  }
  return found;
}

} // namespace

FloatProbe probeDevice(Device& device) {
  const DefaultFloats defaults;
  DeviceProfile profile = device.capabilities().profile();
  const auto [singles, doubles] = runPlainly(device, profile, false);
  FloatProfile& floats = profile.floats;
  floats.fusesSingles = singles.fuses;
  floats.singlesUnasked = singles.denormals;
  floats.definesRootsAndLogs = singles.definesRootsAndLogs;
  floats.fusesDoubles = doubles.fuses;
  floats.doublesUnasked = doubles.denormals;
  // DenormFlushToZero promises to flush results, but not operands.
  floats.canFlushSingles =
      device.capabilities().floatControls.shaderDenormFlushToZeroFloat32 != 0 &&
      (singles.wroteNothing ||
       runPlainly(device, profile, true)[0].denormals == gcn::Denormals::Flushed);
  if (singles.wroteNothing) {
    floats.setHardwareAnswers(isRadeon(device));
  } else {
    floats = withEdgesProbed(device, profile);
  }
  return {profile, singles.wroteNothing};
}

} // namespace gcnspv::vulkan
