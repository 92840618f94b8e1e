#include "ir/error.hpp"
#include "spv/newer_extensions.hpp"
#include "transform/float/passes.hpp"

#include <spirv/unified1/spirv.h>

namespace gcnspv {

using namespace ir;
using gcn::Denormals;

namespace {

struct FloatWidths {
  bool f32 = false;
  bool f64 = false;
};

FloatWidths widthsComputedWith(const Module& module) {
  FloatWidths used;
  const auto note = [&](Id type) {
    const Id scalar = module[type].op == Op::TypeVector ? module.operand(type, 0) : type;
    used.f32 |= scalar == type::F32;
    used.f64 |= scalar == type::F64;
  };
  const bool hasF64 = std::ranges::any_of(module.section(Section::Capabilities), [&](Id id) {
    return module.literal(id, 0) == SpvCapabilityFloat64;
  });
  const Function& function = module.functions[0];
  for (const BlockId block : function.layout) {
    for (const Id id : function[block].body) {
      const Instruction& instruction = module[id];
      if (has(instruction.op, trait::Pure) && instruction.op != Op::Bitcast) {
        note(instruction.type);
        if (instruction.operandCount != 0 && !instruction.isLiteral(0)) {
          note(module[module.operand(id, 0)].type);
        }
      }
      if (used.f32 && used.f64 == hasF64) {
        return used;
      }
    }
  }
  return used;
}

/// Allows no fast math at all. That does the work of NoContraction and SignedZeroInfNanPreserve,
/// which may not stand beside it, and covers Fma, NMin, NClamp and the rest of GLSL's set too.
void forbidFastMath(Module& module, FloatWidths used) {
  module.declare(Section::Capabilities, Op::Capability, Id::None,
                 {Literal(spv::capabilityFloatControls2)});
  module.declare(Section::Extensions, Op::Extension, Id::None,
                 {module.text(spv::floatControls2Extension)});
  for (const Id width : {type::F32, type::F64}) {
    if (width == type::F32 ? used.f32 : used.f64) {
      module.declare(Section::ExecutionModes, Op::ExecutionModeId, Id::None,
                     {module.functions[0].definition, Literal(spv::modeFpFastMathDefault), width,
                      module.constant(type::U32, SpvFPFastMathModeMaskNone)});
    }
  }
  module.roundsEveryOperation = false;
}

} // namespace

void declareFloatControls(Module& module, const FloatTarget& target, const FloatProfile& offers) {
  const Id entryPoint = module.functions[0].definition;
  const FloatWidths used = widthsComputedWith(module);
  if (target.exact && (used.f32 || used.f64) &&
      !(offers.canPreserveSpecials && offers.canRoundToEven)) {
    fail(ErrorCode::MissingFeature, "the device lacks {}, which exact floats need",
         offers.canRoundToEven ? "shaderSignedZeroInfNanPreserve" : "shaderRoundingModeRTE");
  }
  const bool hasUncontrolledF64 = used.f64 && offers.controlsOnlySingles;
  if (target.exact && hasUncontrolledF64) {
    fail(ErrorCode::MissingFeature, "the device lacks shaderSignedZeroInfNanPreserveFloat64 or "
                                    "shaderRoundingModeRTEFloat64, which exact doubles need");
  }
  bool declaredAny = false;
  const auto declare = [&](SpvCapability capability, SpvExecutionMode mode, bool ofF32,
                           bool ofF64) {
    ofF32 &= used.f32;
    ofF64 &= used.f64;
    if (ofF32 || ofF64) {
      module.declare(Section::Capabilities, Op::Capability, Id::None, {Literal(capability)});
      declaredAny = true;
    }
    for (const u32 width : {32, 64}) {
      if (width == 32 ? ofF32 : ofF64) {
        module.declare(Section::ExecutionModes, Op::ExecutionMode, Id::None,
                       {entryPoint, Literal(mode), Literal(width)});
      }
    }
  };
  // Where fences stand in for NoContraction, the driver would make calls of this too.
  if (offers.floatControls2 && module.roundsEveryOperation && offers.canPreserveSpecials &&
      !hasUncontrolledF64 && (used.f32 || used.f64)) {
    forbidFastMath(module, used);
  } else {
    declare(SpvCapabilitySignedZeroInfNanPreserve, SpvExecutionModeSignedZeroInfNanPreserve,
            offers.canPreserveSpecials, offers.canPreserveSpecials && !hasUncontrolledF64);
  }
  declare(SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE, offers.canRoundToEven,
          offers.canRoundToEven && !hasUncontrolledF64);
  declare(SpvCapabilityDenormFlushToZero, SpvExecutionModeDenormFlushToZero,
          offers.canFlushSingles && target.f32 == Denormals::Flushed &&
              !target.extremesPassDenormals,
          false);
  declare(SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve,
          offers.canKeepSingles && target.f32 == Denormals::Kept, offers.canKeepDoubles);
  if (declaredAny) {
    module.declare(Section::Extensions, Op::Extension, Id::None,
                   {module.text("SPV_KHR_float_controls")});
  }
}

} // namespace gcnspv
