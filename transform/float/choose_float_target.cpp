#include "gcn/isa/float_mode.hpp"
#include "transform/float/passes.hpp"

namespace gcnspv {
namespace floats {
namespace {

using namespace gcn;
using namespace ir;

/// What the probe found holds for compute shaders only.
Denormals unasked(Stage stage, Denormals inCompute) {
  return stage == Stage::Compute ? inCompute : Denormals::Unknown;
}

Denormals denormalsOfF64(Stage stage, const FloatProfile& device) {
  return device.canKeepDoubles ? Denormals::Kept : unasked(stage, device.doublesUnasked);
}

struct FloatUse {
  bool hasF32 = false;
  bool mayKeepF32 = false;
  bool hasDivisionSteps = false;
  bool hasExtremes = false;
  bool needsDetails = false;
};

FloatUse floatUseOf(Module& module, Function& function) {
  Builder builder(module, function);
  FloatUse use;
  for (const BlockId block : function.layout) {
    for (const Id id : function[block].body) {
      const Value each = builder.value(id);
      if (has(each.op(), ir::trait::FloatMode) &&
          (each.type() == type::F32 || each.operand(0).type() == type::F32)) {
        use.hasF32 = true;
        use.mayKeepF32 |=
            FloatMode::of(each).known(FloatMode::denormalsOf(type::F32, FloatSide::Result)) != 0U;
      }
      use.hasDivisionSteps |= each.op() == Op::GuestDivScale;
      use.hasExtremes |= each.op() == Op::GuestMin || each.op() == Op::GuestMax;
      use.needsDetails |= use.hasExtremes || each.op() == Op::GuestClamp ||
                          each.op() == Op::GuestOmod || each.op() == Op::GuestRcp;
    }
  }
  return use;
}

} // namespace
} // namespace floats

bool dividesF64(gcn::Stage stage, const TranslationOptions& options) {
  const FloatProfile& device = options.device.floats;
  return options.hasExactFloats(stage) && device.fusesDoubles &&
         floats::denormalsOfF64(stage, device) == gcn::Denormals::Kept;
}

FloatTarget chooseFloatTarget(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                              const TranslationOptions& options) {
  const FloatProfile& device = options.device.floats;
  const bool exact = options.hasExactFloats(shader.stage);
  const floats::FloatUse use = exact ? floats::floatUseOf(module, function) : floats::FloatUse();
  FloatTarget target{.exact = exact,
                     .f32 = floats::unasked(shader.stage, device.singlesUnasked),
                     .f64 = floats::denormalsOfF64(shader.stage, device),
                     .fusesF32 = device.fusesSingles,
                     .fusesF64 = device.fusesDoubles,
                     .hasF64 = options.device.float64 && !device.controlsOnlySingles,
                     .device = device,
                     .needsDetails = use.needsDetails,
                     .hasDivisionSteps = use.hasDivisionSteps};

  // Flushing what the device keeps takes four operations, and keeping what it flushes a hundred.
  const u32 atLaunch = gcn::mode::denormalSingle.of(shader.readRsrc1(gcn::rsrc1::floatMode));
  const bool flushes = use.hasF32 ? !use.mayKeepF32 : atLaunch == 0;
  const bool passesUnasked =
      use.hasExtremes && device.extremesPassDenormals && shader.stage == gcn::Stage::Compute;
  const bool asksForNothing = passesUnasked && target.f32 == gcn::Denormals::Flushed;
  if (flushes && device.canFlushSingles && !asksForNothing) {
    target.f32 = gcn::Denormals::Flushed;
  } else if (!flushes && device.canKeepSingles) {
    target.f32 = gcn::Denormals::Kept;
    // The probe does not ask for this mode, in which RADV takes log(0) for +inf.
    target.device.setHardwareAnswers(false);
    target.device.definesRootsAndLogs = false;
  } else {
    target.extremesPassDenormals = passesUnasked;
  }
  return target;
}

} // namespace gcnspv
