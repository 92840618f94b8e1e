#pragma once

#include "transform/resources/resource_tracer.hpp"
#include "transform/wave/uniformity.hpp"

#include <string_view>

namespace gcnspv {

/// Whether each lane gets the hardware's answer as a wave of its own.
///
/// A lane can tell the difference only where its own bit of a mask is clear and another lane's is
/// set: at an AnyBit or a WholeQuads. Take the first such place in a real run. If the lane stays
/// idle from there, whichever way it is taken, and all ways meet again with equal values, then the
/// two runs are in step again, and the argument repeats.
struct LaneProof {
  /// Why not; empty if they do.
  std::string_view obstacle;
  /// A branch in a loop goes different ways in different lanes.
  bool divergesInLoop = false;
  /// The AnyBits that take the lane's own bit to be set. Either it always is, or the lane must go
  /// along, idle, because its quad needs it for derivatives.
  Table<ir::Id, u8> ignoresOwnBit;
};

/// The function must have no dead code, and use no mask from lanes as a value. With
/// `unlaunchedLanesMatter`, it is also shown that lanes without a thread have no effect.
LaneProof proveLanesIndependent(ir::Module& module, ir::Function& lifted,
                                const Uniformity& uniformity, bool unlaunchedLanesMatter);

/// Empty unless a compute shader's lanes may pass data through memory with no barrier, as only
/// lanes of one wave can. Any doubt counts. That answer may rest on how the V#s lie, which the plan
/// then requires.
std::string_view whyLockstepMatters(const ir::Module& module, const ir::Function& lifted,
                                    const Uniformity& uniformity, const gcn::Shader& shader,
                                    ResourceTracer& tracer);

/// Whether the waves of a workgroup may wait at different barriers, or some end while others wait.
/// The hardware only counts arrivals; Vulkan wants all invocations at one instruction.
bool wavesMayPartAtBarriers(const ir::Module& module, const ir::Function& lifted);

} // namespace gcnspv
