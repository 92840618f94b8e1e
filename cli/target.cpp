#include "cli/target.hpp"

#include "cli/files.hpp"
#include "cli/profile_json.hpp"

#include <filesystem>

namespace gcnspv::cli {
namespace {

DeviceProfile radeonProfile() {
  DeviceProfile profile{.bufferAlignment = 4,
                        .uniformBuffers = true,
                        .robustVertexInput = true,
                        .narrowSrgb = true,
                        .truncatesColorExports = true};
  profile.floats.setHardwareAnswers(true);
  return profile;
}

/// What RADV 22.3 reports for a Bonaire, and what the probe finds in its code.
DeviceProfile seaIslandsProfile() {
  DeviceProfile profile = radeonProfile();
  profile.sharedMemoryBytes = 65536;
  profile.fragmentBarycentrics = false;
  profile.floats.canKeepDoubles = profile.floats.fusesSingles = false;
  profile.floats.controlsOnlySingles = profile.floats.extremesPassDenormals = true;
  profile.floats.singlesUnasked = gcn::Denormals::Flushed;
  profile.floats.doublesUnasked = gcn::Denormals::Kept;
  profile.avoidSignedZeroChoices = true;
  return profile;
}

/// The next three are from their drivers' reports in KhronosGroup/Vulkan-Profiles, so they promise
/// nothing that only a probe can find.
DeviceProfile unprobedProfile(u32 bufferAlignment, u32 sharedMemoryBytes) {
  return {.subgroupSize = 32,
          .bufferAlignment = bufferAlignment,
          .sharedMemoryBytes = sharedMemoryBytes,
          .uniformBuffers = true,
          .robustVertexInput = true,
          .floats = {.canFlushSingles = false,
                     .fusesSingles = false,
                     .fusesDoubles = false,
                     .definesRootsAndLogs = false}};
}

/// A GeForce GTX 1650 with NVIDIA's driver 610.62.
DeviceProfile nvidiaProfile() {
  DeviceProfile profile = unprobedProfile(16, 49152);
  profile.floats.canKeepSingles = profile.floats.canKeepDoubles = false;
  profile.stencilExport = false;
  return profile;
}

/// An Iris Xe with Mesa 26.1.
DeviceProfile intelProfile() {
  DeviceProfile profile = unprobedProfile(4, 49152);
  profile.subgroupSize = 16;
  profile.float64 = profile.fragmentBarycentrics = false;
  return profile;
}

/// An M1 with MoltenVK 1.4.1.
DeviceProfile appleProfile() {
  DeviceProfile profile = unprobedProfile(16, 32768);
  profile.floats.canKeepSingles = profile.floats.canKeepDoubles = false;
  profile.float64 = profile.int64Atomics = profile.geometryShader = false;
  profile.narrowSrgb = true;
  profile.imageInt64Atomics = false;
  profile.robustBufferAccess2 = profile.nullDescriptor = profile.robustVertexInput = false;
  profile.avoidPerVertexInputs = profile.avoidNoContraction = true;
  return profile;
}

struct BuiltInProfile {
  std::string_view name;
  DeviceProfile (*make)();
};

constexpr BuiltInProfile builtInProfiles[] = {{"radeon", radeonProfile},
                                              {"nvidia", nvidiaProfile},
                                              {"intel", intelProfile},
                                              {"apple", appleProfile},
                                              {"sea-islands", seaIslandsProfile}};

} // namespace

Target::Target() : chosen_(radeonProfile()) {}

void Target::choose(const std::string& nameOrPath) {
  for (const auto& [name, make] : builtInProfiles) {
    if (name == lowerCase(nameOrPath)) {
      chosen_ = make();
      return;
    }
  }
  if (std::error_code missing; !std::filesystem::exists(nameOrPath, missing)) {
    fail(ErrorCode::BadInput, "\"{}\" is no file, and none of {}", nameOrPath, builtInNames());
  }
  constexpr u64 largestProfile = 64 << 10;
  // A file may be of any device, so it keeps each guard that it does not do without.
  DeviceProfile defaults = radeonProfile();
  defaults.floats.setHardwareAnswers(false);
  defaults.uniformBuffers = defaults.robustVertexInput = false;
  const Result<DeviceProfile> read =
      guarded([&] { return parseProfile(readFile(nameOrPath, largestProfile), defaults); });
  if (!read) {
    fail(read.error().code, "{}: {}", nameOrPath, read.error().message);
  }
  chosen_ = *read;
  path_ = nameOrPath;
}

DeviceProfile Target::profile() const {
  DeviceProfile profile = chosen_;
  profile.subgroupSize = subgroupSize.value_or(profile.subgroupSize);
  profile.bufferAlignment = bufferAlignment.value_or(profile.bufferAlignment);
  return profile;
}

std::string Target::builtInNames() {
  std::string names;
  for (const BuiltInProfile& profile : builtInProfiles) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", profile.name);
  }
  return names;
}

} // namespace gcnspv::cli
