#include "emulator-hooks/float_controls.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv {

using namespace ir;
using gcn::Denormals;

gcn::FloatEnvironment chooseFloatEnvironment(const gcn::Shader& shader, const gcn::Program& program,
                                             const TranslationOptions& options) {
  const FloatProfile& device = options.device.floats;
  const bool isCompute = shader.stage == gcn::Stage::Compute;
  const auto unasked = [&](Denormals inCompute) {
    return isCompute ? inCompute : Denormals::Unknown;
  };
  gcn::FloatEnvironment environment{
      .modes = gcn::ModeAnalysis(shader, program),
      .exact = options.hasExactFloats(shader.stage),
      .singles = unasked(device.singlesUnasked),
      .doubles = device.canKeepDoubles ? Denormals::Kept : unasked(device.doublesUnasked),
      .fusesSingles = device.fusesSingles,
      .fusesDoubles = device.fusesDoubles,
      .hasDoubles = options.device.float64};

  // Flushing what the device keeps takes four operations, and keeping what it flushes a hundred.
  const BitField field = gcn::mode::denormalSingle;
  const bool flushes = environment.exact ? environment.modes.throughout().of(field) == 0U
                                         : field.of(gcn::modeAtLaunch(shader)) == 0;
  if (flushes && device.canFlushSingles) {
    environment.singles = Denormals::Flushed;
  } else if (!flushes && device.canKeepSingles) {
    environment.singles = Denormals::Kept;
  }
  return environment;
}

void declareFloatControls(Module& module, const gcn::FloatEnvironment& environment,
                          const DeviceProfile& device) {
  const Id entryPoint = module.functions[0].definition;
  const FloatProfile& offers = device.floats;
  bool declaredAny = false;
  const auto declare = [&](SpvCapability capability, SpvExecutionMode mode, bool ofSingles,
                           bool ofDoubles) {
    ofDoubles &= device.float64;
    if (ofSingles || ofDoubles) {
      module.declare(Section::Capabilities, Op::Capability, Id::None, {Literal(capability)});
      declaredAny = true;
    }
    for (const u32 width : {32, 64}) {
      if (width == 32 ? ofSingles : ofDoubles) {
        module.declare(Section::ExecutionModes, Op::ExecutionMode, Id::None,
                       {entryPoint, Literal(mode), Literal(width)});
      }
    }
  };
  declare(SpvCapabilitySignedZeroInfNanPreserve, SpvExecutionModeSignedZeroInfNanPreserve,
          offers.canPreserveSpecials, offers.canPreserveSpecials);
  declare(SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE, offers.canRoundToEven,
          offers.canRoundToEven);
  declare(SpvCapabilityDenormFlushToZero, SpvExecutionModeDenormFlushToZero,
          offers.canFlushSingles && environment.singles == Denormals::Flushed, false);
  declare(SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve,
          offers.canKeepSingles && environment.singles == Denormals::Kept, offers.canKeepDoubles);
  if (declaredAny) {
    module.declare(Section::Extensions, Op::Extension, Id::None,
                   {module.text("SPV_KHR_float_controls")});
  }
}

} // namespace gcnspv
