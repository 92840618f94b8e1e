#pragma once

#include "emulator-hooks/vulkan/pipeline.hpp"

namespace gcnspv::vulkan {

/// Runs one workgroup of a shader whose only binding is a storage buffer with `contents`, and waits
/// until those hold what it left.
void dispatchOneWorkgroup(Device& device, const PipelineRecipe& recipe,
                          std::span<const u32> parameters, std::span<std::byte> contents);

} // namespace gcnspv::vulkan
