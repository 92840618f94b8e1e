#pragma once

#include "gcn/isa/denormals.hpp"
#include "gcn/shader.hpp"
#include "ir/module.hpp"
#include "transform/options.hpp"

// The passes over the guest's float operations: see docs/floating-point.md. Each is in the file of
// its name, and serves the program of a wave as well as that of an invocation.

namespace gcnspv {

/// Works out the operations whose sources are constants, but for those that the hardware
/// approximates. The thread's floating-point environment plays no part. True if anything changed.
bool foldFloatConstants(ir::Module& module, ir::Function& function);

/// Puts a GuestDiv at the end of each sequence that compilers emit for an IEEE division, and leaves
/// its steps as dead code. Those of f64 are left alone unless `dividesF64`. True if there was any.
bool matchDivisions(ir::Module& module, ir::Function& function, bool dividesF64);

/// Rewrites short patterns that have a cheaper equal on any device. True if there was any.
bool applyFloatPeepholes(ir::Module& module, ir::Function& function);

/// What one module's float operations are lowered for.
struct FloatTarget {
  /// Whether to spend instructions on denormals and on what Vulkan leaves open.
  bool exact = false;
  /// What the device does, once it has been asked: see declareFloatControls.
  gcn::Denormals f32 = gcn::Denormals::Unknown;
  gcn::Denormals f64 = gcn::Denormals::Unknown;
  bool fusesF32 = false;
  bool fusesF64 = false;
  bool hasF64 = false;
  /// For the guards that it can do without.
  FloatProfile device;
  /// NMin and NMax of f32 pass denormals, for which no denormal mode may be asked.
  bool extremesPassDenormals = false;
  /// The stage is exact, and has an operation whose guard depends on what its users see.
  bool needsDetails = false;
  /// The stage is exact, and has steps of a division that matchDivisions did not take.
  bool hasDivisionSteps = false;
};

/// Whether a GuestDiv of f64 can be lowered for this stage and device.
bool dividesF64(gcn::Stage stage, const TranslationOptions& options);

/// Picks the denormal behaviour to ask of the device. A module has only one, and a guest may
/// switch. The function should have no dead code.
FloatTarget chooseFloatTarget(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                              const TranslationOptions& options);

/// Leaves SPIR-V's operations in place of the guest's, with code for whatever MODE asks and the
/// target does not give. It trusts the driver to carry out each operation as it stands, and may
/// leave dead code.
void lowerFloats(ir::Module& module, ir::Function& function, const FloatTarget& target);

/// Gives the module's entry point the execution modes that bring `target` about, for the widths
/// that it computes with. Throws if the stage is exact and the device cannot be.
void declareFloatControls(ir::Module& module, const FloatTarget& target,
                          const FloatProfile& offers);

} // namespace gcnspv
