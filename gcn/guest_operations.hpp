#pragma once

#include "ir/integers.hpp"

// What the literal operands of the guest operations in ir/guest_ops.inc mean. The lifter and the
// lowering passes agree through this header alone.

namespace gcnspv::gcn {

/// Memory through which the stages of a draw pass data.
enum class Ring : u8 {
  StreamOut0,
  StreamOut1,
  StreamOut2,
  StreamOut3,
  AnyStreamOut, ///< Only as what the write index is an offset in.
  EsGs,
  GsVs,
  Factors,
  OffChip,
  PatchLds,
};

/// What the hardware puts in a register before the first instruction.
enum class SystemValue : u8 {
  // In SGPRs.
  WorkgroupId,
  WaveInWorkgroup,
  ScratchOffset,
  RingOffset,   ///< Of the wave in a Ring.
  OffChipFlags, ///< Their bits are not public.

  // In VGPRs.
  ThreadId,
  VertexId,
  InstanceId,
  SteppedInstance, ///< Over one of the two VGT_INSTANCE_STEP_RATEs.
  PrimitiveId,
  InvocationId,   ///< The hull shader's thread in its patch, or the geometry shader's instance.
  ControlPoint,   ///< The place of the vertex in its patch.
  DomainLocation, ///< U or V.
  InputVertex,    ///< The component itself, as a sign that what is made of it leads to a ring.
  EmittedVertex,  ///< Which of a primitive's vertices the copy shader is run for.

  // What a pixel shader's VGPRs are made from. But for the first, they are Vulkan's built-ins.
  Barycentric,
  FragCoord,
  PointCoord,
  FrontFacing,
  SamplePosition,
  SampleId,
  Layer,
  Coverage,

  // In the user SGPRs that the command processor writes for indirect work.
  BaseVertex,
  BaseInstance,
  DrawIndex,
  WorkgroupCount,
};

/// Whether it is the same in all waves of a workgroup.
constexpr bool isOfWorkgroup(SystemValue value) {
  return value == SystemValue::WorkgroupId || value == SystemValue::WorkgroupCount;
}

/// A pattern of Op::Swizzle beyond ds_swizzle_b32's 16 bits: each lane reads the one `distance`
/// above it, round its group of `width`.
namespace lane_rotation {
inline constexpr BitField distance{16, 6};
inline constexpr BitField width{22, 7}; ///< A power of two; zero in any other pattern.
} // namespace lane_rotation

/// Marks a pattern of Op::Swizzle whose low byte has two bits for the source of each lane of a
/// quad.
inline constexpr u32 quadSwizzle = 0x8000;

/// The lane that `lane` reads, by a pattern of Op::Swizzle.
constexpr u32 swizzleSource(u32 pattern, u32 lane) {
  if ((pattern & quadSwizzle) != 0) {
    return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  }
  if (const u32 width = lane_rotation::width.of(pattern); width != 0) {
    return (lane & ~(width - 1)) | ((lane + lane_rotation::distance.of(pattern)) & (width - 1));
  }
  return ((lane & (32 | (pattern & 31))) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31);
}

constexpr bool staysInQuads(u32 pattern) {
  for (u32 lane = 0; lane < 32; ++lane) {
    if (swizzleSource(pattern, lane) / 4 != lane / 4) {
      return false;
    }
  }
  return true;
}

} // namespace gcnspv::gcn
