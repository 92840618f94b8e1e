#pragma once

#include "transform/rings/stage_rings.hpp"

namespace gcnspv::rings {

// Both are checked: a patch has from 1 to 32 of each.
u32 inputPointsOf(const gcn::Shader& shader);
u32 hullThreadsOf(const gcn::Shader& shader);

/// The outputs of the stage before the hull shader, given its accesses for each input point.
Vec<Slot> findControlPointSlots(const ir::Module& module, std::span<const RingAccess> accesses);

/// A hull shader's outputs: the words that it writes or finds, and that it or the domain shader
/// reads. Marks the inputs that are passed on. With no `domain`, every word counts as read.
Vec<Slot> findPatchSlots(const ir::Module& module, const ir::Function& function, Vec<Slot>& inputs,
                         std::span<const RingAccess> hull,
                         std::optional<std::span<const RingAccess>> domain);

/// A place of each vertex that none of `outputs` takes.
u32 findSparePlace(std::span<const Slot> outputs);

void addFactorSlots(const LiftedStage& hull, StageRings& rings);

} // namespace gcnspv::rings
