#pragma once

#include "transform/rings/stage_rings.hpp"

namespace gcnspv::rings {

u32 esGsItemWords(const gcn::Shader& shader);

/// The ES-to-GS ring, as both its stages see it: the words that the accesses of `earlier` may
/// write, or without those all of an item.
Vec<Slot> findEsGsSlots(const gcn::Shader& shader, u32 vertices,
                        std::optional<std::span<const RingAccess>> earlier);

Primitive tessellatedPrimitive(const gcn::Shader& shader);

/// Those of the primitive that a geometry shader takes.
u32 inputVerticesOf(const gcn::Shader& shader);

/// Fills in the rest of a stream from what its copy shader reads for the first two vertices.
void measureStream(const LiftedStage& geometry, std::span<const RingAccess> copied, Stream& stream);

/// A slot for each word that is streamed out, in locations that no pixel shader reads.
void addStreamOutSlots(const LiftedStage& stage, StageRings& rings);

} // namespace gcnspv::rings
