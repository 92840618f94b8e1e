#include "cli/requirements.hpp"

#include "emulator-hooks/vulkan/module_needs.hpp"

#include <algorithm>

namespace gcnspv::cli {

Requirements::Requirements(std::span<const u32> spirv) {
  const vulkan::ModuleNeeds needs = vulkan::needsOf(spirv);
  std::ranges::transform(needs.features, std::back_inserter(features), &vulkan::Need::name);
  std::ranges::transform(needs.floatControls, std::back_inserter(floatControls),
                         &vulkan::Need::name);
}

Requirements::Requirements(const Translation& stage, const DeviceProfile& profile)
    : Requirements(stage.spirv) {
  const Reflection& reflection = stage.reflection;
  if (const auto need = vulkan::needForWrites(reflection)) {
    features.push_back(need->name);
  }
  const bool hasBuffers = !reflection.buffers.empty() || reflection.gdsBinding;
  // The attributes of a shader file have no V#, and so no range.
  const bool checksAttributes = profile.robustVertexInput && !stage.plan.vertexBuffers.empty();
  for (const auto& [isNeeded, feature] :
       {std::pair{reflection.fullSubgroups, "computeFullSubgroups"},
        {hasBuffers || checksAttributes, "robustBufferAccess"},
        {checksAttributes, "extendedDynamicState"},
        {(hasBuffers && profile.robustBufferAccess2) || checksAttributes, "robustBufferAccess2"},
        {!reflection.buffers.empty() && profile.nullDescriptor, "nullDescriptor"},
        {!reflection.images.empty() && profile.robustImageAccess, "robustImageAccess2"},
        {std::ranges::any_of(reflection.vertexAttributes,
                             [](const VertexAttribute& in) { return in.instancesPerStep > 1; }),
         "vertexAttributeInstanceRateDivisor"}}) {
    if (isNeeded) {
      features.emplace_back(feature);
    }
  }
}

} // namespace gcnspv::cli
