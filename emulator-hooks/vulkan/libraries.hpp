#pragma once

#include "emulator-hooks/vulkan/recipe.hpp"

// With VK_EXT_graphics_pipeline_library, a draw need not wait for its whole pipeline. Its shaders
// are compiled in two halves that other draws share, and linking those takes next to no time.

namespace gcnspv::vulkan {

/// Whether that pays on this device.
bool linksFast(const Capabilities& device);

/// Recipes whose hashes leave out all that does not bear on them.
struct LibraryRecipes {
  PipelineRecipe beforeRasterizer;
  PipelineRecipe pixels;
  PipelineRecipe linked; ///< It wants the other two as its `libraries`.
};

/// Otherwise the pipeline can only be made whole.
bool canBeSplit(const PipelineRecipe& whole);

/// Empty if it cannot be split. `layouts` are by stage.
std::optional<LibraryRecipes> splitIntoLibraries(const PipelineRecipe& whole,
                                                 std::span<const BindingLayout> layouts);

} // namespace gcnspv::vulkan
