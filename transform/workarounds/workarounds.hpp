#pragma once

#include "gcn/isa/registers.hpp"

// Each flag of DeviceProfile that avoids a driver's fault, and the drivers that need it, in the
// terms of vulkan::Capabilities::profile. docs/drivers.md says what each fault is. A row's place is
// its bit in gcnspv_profile, which hosts may have stored, so a new one goes last.
// clang-format off
#define GCNSPV_WORKAROUNDS(ROW) \
  ROW(avoidDivergentLoops,     (isLavapipe() && isOldMesa) || isSwiftShader) \
  ROW(avoidEmptySlotLoops,     isLavapipe() && isOldMesa) \
  ROW(avoidSubgroupBarriers,   isLavapipe()) \
  ROW(avoidDeviceBarriers,     isLavapipe() && isOldMesa) \
  ROW(avoidWideCasts,          isWideLavapipe()) \
  ROW(avoidRoundingSingles,    isWideLavapipe()) \
  ROW(avoidRoundingDoubles,    isLavapipe()) \
  ROW(avoidVaryingMinLod,      isLavapipe()) \
  ROW(avoidStorageBufferLoads, isLavapipe() && isOldMesa) \
  ROW(avoidHelperLoops,        isLavapipe()) \
  ROW(avoidSignedZeroChoices,  isOldMesa) \
  ROW(avoidFoldedDenormals,    isLavapipe() && !isOldMesa) \
  ROW(avoidPerVertexInputs,    isMoltenVk) \
  ROW(avoidNoContraction,      isMoltenVk) \
  ROW(avoidUniformPointers,    isLavapipe() && !isOldMesa) \
  ROW(avoidAnisotropicLines,   isLavapipe() && isOldMesa)
// clang-format on

namespace gcnspv {

namespace ir {
class Module;
struct Function;
} // namespace ir
struct FloatProfile;
class ResourceTracer;

/// Lavapipe 26 loads through a uniform pointer even in a short branch that no invocation takes, and
/// so crashes on an unmapped page. This adds a zero to each pointer that looks divergent: the top
/// bit of an address on the CPU is clear.
void avoidUniformPointers(ir::Module& module, ir::Function& function, gcn::Stage stage);

/// Gives 32 bits to the 64-bit phis, selects and logic that stem from 0, 1 and -1 alone, in a
/// function with loops. RADV 26 turns such a phi into a bool and back without end.
void narrowWideBooleans(ir::Module& module, ir::Function& function);

/// Which operands of float operations a driver is kept from seeing.
enum class FloatFences : u8 {
  /// Those that would cost a NaN: enough for a stage that is not exact.
  ForNans,
  /// Those that it may find to be constant on some path, ordinary numbers aside.
  ForConstants,
  /// All but ordinary numbers, for a driver that flushes denormals and reasons as if it kept them.
  Everywhere,
};

/// Drivers simplify float operations by rules that hold for neither denormals, signed zeros nor
/// NaNs, whatever the module's float controls say: they drop x + 0 and x * 1, take x * 0 for 0, and
/// fold constants without flushing. Each rule needs to know something of an operand. So such an
/// operand goes through a fence: an exclusive or with a zero that the host passes as a parameter.
/// Needs float operations that are SPIR-V's, and leaves a PlanValue if there is any fence.
void fenceFloats(ir::Module& module, ir::Function& function, FloatFences fences,
                 const FloatProfile& device, ResourceTracer& tracer);

/// For DeviceProfile::avoidDivergentLoops, in a draw, where invocations do not leave a loop
/// together. What leaves a loop is put in a variable, and the loop is left only at the
/// start of its next round, so that the driver holds those values apart for each invocation.
void moveExitsToHeaders(ir::Module& module, ir::Function& function);

/// For DeviceProfile::avoidNoContraction: keeps each operation's rounding with no decoration.
/// With `mayReorder`, against more than fusing. It must come before the float controls are
/// declared.
void fenceRoundings(ir::Module& module, ir::Function& function, bool mayReorder);

/// For DeviceProfile::avoidRoundingSingles and avoidRoundingDoubles. Leaves no Trunc and no
/// RoundEven of those types, and gives each whole f32 the sign of its source.
void avoidFloatRoundings(ir::Module& module, ir::Function& function, bool ofF32, bool ofF64);

/// For DeviceProfile::avoidSignedZeroChoices. Leaves no select and no phi that has among its
/// choices the bits of 1.0 and -0.0, or of -1.0 and 0.0.
void avoidSignedZeroChoices(ir::Module& module, ir::Function& function);

/// For DeviceProfile::avoidWideCasts. Leaves no Pack64, nor anything that the driver makes one of.
void avoidWideCasts(ir::Module& module, ir::Function& function);

} // namespace gcnspv
