#pragma once

#include "emulator-hooks/vulkan/recipe.hpp"

namespace gcnspv::vulkan {

/// Throws if a host's module uses a descriptor that the pipeline's layout lacks. The validator
/// cannot see that, and a driver may crash on it.
void requireBindingsOf(const PipelineRecipe::Stage& stage, const PipelineRecipe& recipe);

} // namespace gcnspv::vulkan
