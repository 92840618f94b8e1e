#pragma once

#include "gcn/lift/float_environment.hpp"
#include "ir/module.hpp"
#include "transform/options.hpp"

namespace gcnspv {

/// Picks the denormal behaviour to ask of the device. A module has only one, and a guest may
/// switch.
gcn::FloatEnvironment chooseFloatEnvironment(const gcn::Shader& shader, const gcn::Program& program,
                                             const TranslationOptions& options);

/// Gives the module's entry point the execution modes that bring `environment` about.
void declareFloatControls(ir::Module& module, const gcn::FloatEnvironment& environment,
                          const DeviceProfile& device);

} // namespace gcnspv
