#include "emulator-hooks/vulkan/float_probe.hpp"

#include "emulator-hooks/vulkan/job.hpp"

#include <limits>

namespace gcnspv::vulkan {
namespace {

constexpr u64 codeAddress = 0x10000;
constexpr u64 singlesAddress = 0x20000;
constexpr u64 doublesAddress = singlesAddress + 16;

// Each turns the numbers a, b, c, d into a * a + b and c * d.
constexpr std::array<u32, 8> codeForSingles = {
    0xe0380000, 0x80000000, // buffer_load_dwordx4 v[0:3], off, s[0:3], 0
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0xd2960000, 0x04060100, // v_fma_f32 v0, v0, v0, v1
    0x10020702,             // v_mul_f32 v1, v2, v3
    0xe0740000, 0x80000000, // buffer_store_dwordx2 v[0:1], off, s[0:3], 0
};
constexpr std::array<u32, 11> codeForDoubles = {
    0xe0380010, 0x80000000, // buffer_load_dwordx4 v[0:3], off, s[0:3], 0 offset:16
    0xe0380020, 0x80000400, // buffer_load_dwordx4 v[4:7], off, s[0:3], 0 offset:32
    0xbf8c0f70,             // s_waitcnt vmcnt(0)
    0xd2980000, 0x040a0100, // v_fma_f64 v[0:1], v[0:1], v[0:1], v[2:3]
    0xd2ca0002, 0x00020d04, // v_mul_f64 v[2:3], v[4:5], v[6:7]
    0xe0780010, 0x80000000, // buffer_store_dwordx4 v[0:3], off, s[0:3], 0 offset:16
};
constexpr u32 endProgram = 0xbf810000;

/// The sum is zero unless the product's lowest bit takes part, and c and c * d are denormal.
template <typename Float>
Bytes operands() {
  using Limits = std::numeric_limits<Float>;
  return bytesOf(std::array<Float, 4>{1 + Limits::epsilon(), -(1 + 2 * Limits::epsilon()),
                                      Limits::min() / 4, 2});
}

Case probe(bool hasDoubles) {
  std::vector<u32> code(codeForSingles.begin(), codeForSingles.end());
  if (hasDoubles) {
    code.insert(code.end(), codeForDoubles.begin(), codeForDoubles.end());
  }
  code.push_back(endProgram);

  Case probe;
  probe.memory.map(codeAddress, bytesOf(code));
  probe.memory.map(singlesAddress, operands<float>());
  probe.memory.map(doublesAddress, operands<double>());
  gcn::BufferDescriptor buffer;
  buffer.set(gcn::BufferDescriptor::baseLow, singlesAddress);
  buffer.set(gcn::BufferDescriptor::records, 4 * (sizeof(float) + sizeof(double)));
  buffer.set(gcn::BufferDescriptor::dataFormat, indexOf(gcn::DataFormat::F32));
  gcn::ProgramRegisters& program = probe.registers.program(gcn::Stage::Compute);
  program.pgmLo = codeAddress >> 8;
  program.rsrc1 = gcn::rsrc1::vgprs.holding(1) | gcn::rsrc1::floatMode.holding(0xf0);
  program.rsrc2 = gcn::rsrc2::userSgprs.holding(buffer.words.size());
  std::ranges::copy(buffer.words, program.userData.begin());
  probe.registers.computeNumThread = {1, 1, 1};
  return probe;
}

/// Translates each instruction to the device's own, as it is without a denormal mode.
RegionMemory runPlainly(Device& device, DeviceProfile profile) {
  FloatProfile& floats = profile.floats;
  floats.canFlushSingles = floats.canKeepSingles = floats.canKeepDoubles = false;
  floats.fusesSingles = floats.fusesDoubles = true;
  const Case testCase = probe(profile.float64);
  const TranslationOptions options{.device = profile, .exactFloats = ExactFloats::Never};
  PipelineCache pipelines(device);
  return runJob(device, pipelines, testCase, orThrow(prepareStages(testCase, options)));
}

} // namespace

DeviceProfile probedProfile(Device& device) {
  DeviceProfile profile = device.capabilities().profile();
  const Result<RegionMemory> memory = guarded([&] { return runPlainly(device, profile); });
  if (!memory) {
    return profile;
  }
  const auto isZero = [&](u64 address, u64 size) {
    return memory->bytesAt(address, size) == Bytes(size);
  };
  const auto denormals = [&](u64 address, u64 size) {
    return isZero(address + size, size) ? gcn::Denormals::Flushed : gcn::Denormals::Kept;
  };
  profile.floats.fusesSingles = !isZero(singlesAddress, sizeof(float));
  profile.floats.singlesUnasked = denormals(singlesAddress, sizeof(float));
  if (profile.float64) {
    profile.floats.fusesDoubles = !isZero(doublesAddress, sizeof(double));
    profile.floats.doublesUnasked = denormals(doublesAddress, sizeof(double));
  }
  return profile;
}

} // namespace gcnspv::vulkan
