#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "emulator-hooks/lookup/draw_resources.hpp"
#include "emulator-hooks/lookup/settings.hpp"

namespace gcnspv::vulkan {

/// A module and what one draw binds to it.
struct PreparedStage {
  Vec<u32> spirv;
  Reflection reflection;
  DrawResources resources;
  Vec<u32> replacement; ///< If any, it stands for the module as linking leaves it.
};

/// Translates with `bindingLayoutOf` in place of the options' layout. Throws a Failure that names
/// the stage.
Translation translateStage(const gcn::Shader& shader, TranslationOptions options,
                           PassObserver* observer = nullptr);

/// Throws a Failure if a target's format, or a part of a draw's state, is none that can be
/// replayed.
void requireKnownTargets(const Case& testCase);

/// Translates each stage of the case and runs its resource plan. Needs no device.
Result<std::vector<PreparedStage>> prepareStages(const Case& testCase,
                                                 const TranslationOptions& options);

} // namespace gcnspv::vulkan
