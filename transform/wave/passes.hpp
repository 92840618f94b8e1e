#pragma once

#include "transform/wave/choose_model.hpp"
#include "transform/wave/wave_layout.hpp"

#include <functional>

// The passes that lead to a wave model and carry it out, in the order in which they run.

namespace gcnspv {

/// A mask that is split into words and put together again, each in its old place, was never data:
/// no bit reached another lane. Compilers do that when they spill a mask, or reuse half of its
/// register pair. This makes such paths bitwise logic on whole masks. True if there were any.
bool keepMasksWhole(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity);

/// Before wave lowering. The waves of a workgroup take turns at a ds_ordered_count between
/// barriers; this refuses the code for which that is not the hardware's order.
void checkOrderedCounts(const ir::Module& module, const ir::Function& function,
                        const gcn::Shader& shader, const ResourceTracer& tracer,
                        bool wavesPartAtBarriers);

/// For the folded model, before wave lowering. Puts a WaveBarrier between any two accesses to one
/// kind of memory of which one writes, so that the wave stays in lockstep.
void orderWaveAccesses(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                       ResourceTracer& tracer);

/// Needs the program of a whole wave, with no dead code, and leaves that of one invocation: masks
/// are bools, and what reaches across lanes is a subgroup operation. Instructions keep their ids
/// for copy 0 and are cloned for the others, whose number goes into the clone's MemoryAccess or
/// last literal. What comes from another lane ends in an OfOtherLane, so that no analysis takes it
/// for the lane's own. `needsThread` is as for AbsentLanes.
WaveLayout lowerWave(ir::Module& module, ir::Function& function, const Uniformity& uniformity,
                     const WaveChoice& choice, const gcn::Shader& shader,
                     const DeviceProfile& device, std::function<bool(ir::Id)> needsThread);

/// As far as it follows from the choice alone: it takes no absent lane to be seen.
WaveLayout layoutFor(const WaveChoice& choice, const gcn::Shader& shader,
                     const DeviceProfile& device);

/// What `meetAtOneBarrier` takes of the device's shared memory.
inline constexpr u32 oneBarrierBytes = 4;

/// Needs barriers lowered. Makes the function a loop round one workgroup barrier. A wave goes there
/// in place of each barrier, and afterwards back to where it was. One that has ended keeps coming
/// until all have.
void meetAtOneBarrier(ir::Module& module, ir::Function& function, u32 invocations);

/// Whether a dispatch must be run by `loopOverWorkgroups`: it would take the host the count of its
/// workgroups, which only the device has. Needs buffers lowered.
inline bool loopsOverWorkgroups(const gcn::Shader& shader, const Reflection& reflection) {
  return (reflection.ldsBuffer || reflection.orderedWorkgroups) &&
         shader.read(shader.registers.lookupMode, gcn::lookup_mode::indirect) != 0;
}

/// Comes after all passes that bind resources or move barriers. Makes the function a loop, in which
/// the host's workgroups take turns with the guest's, whose counts they read from a buffer.
void loopOverWorkgroups(ir::Module& module, ir::Function& function, const BindingLayout& layout,
                        Reflection& reflection);

/// Asks for maximal reconvergence if the module relies on its subgroup. Core Vulkan rejoins
/// invocations only after flow that is uniform in the workgroup, and lets helpers sit out votes and
/// shuffles. A structured module meets the mode's rules, as each of its joins is a merge.
void declareMaximalReconvergence(ir::Module& module, WaveModel model);

/// Puts zero in place of half a mask that is left in a scalar's register, where nothing can see it.
/// True if anything changed.
bool dropStaleMasks(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity);

/// The loads that `uniformity` takes to vary, but that give every lane the same. The plan then
/// requires what that rests on. Words of their addresses that go unused become zero.
Vec<ir::Id> findUniformLoads(ir::Module& module, const ir::Function& lifted,
                             const Uniformity& uniformity, gcn::Stage stage,
                             ResourceTracer& tracer);

/// Where v_readfirstlane_b32 reads a uniform value that was just written under the same EXEC, makes
/// it a copy of that value. True if there were any.
bool bypassFirstLaneReads(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity);

/// Puts zero in place of a barycentric, or of a scalar that is taken for a mask, wherever no lane
/// can see it. Either would cost a feature or the lane model. Lanes must read no values of others.
/// True if anything changed.
bool dropStaleValues(ir::Module& module, ir::Function& lifted, const Uniformity& uniformity);

} // namespace gcnspv
