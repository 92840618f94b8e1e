#pragma once

#include "transform/rings/slots.hpp"

namespace gcnspv::rings {

/// What a geometry shader writes for one stream, and the copy shader that makes vertices of it.
struct Stream {
  u32 number = 0;
  ir::Function copyShader; ///< One block, in the geometry shader's module.
  u32 mostVertices = 1;
  // The words of the ring that the copy shader can read: every `unit`th from `firstWord` on.
  i64 firstWord = 0;
  u32 unit = 1;
  u32 count = 1;

  StridedInterval words() const {
    return StridedInterval::between(firstWord, firstWord + i64{count - 1} * unit, unit);
  }
};

/// How one stage's rings become Vulkan's inputs and outputs: see docs/primitives.md.
struct StageRings {
  Vec<RingAccess> accesses; ///< Its copy shader's too.
  Vec<Slot> inputs;
  Vec<Slot> outputs;
  u32 inputVertices = 0;
  u32 invocations = 1; ///< Of a hull shader; more than its threads if it passes on more vertices.
  Vec<ir::Id> barriersBefore;
  /// Of a hull shader whose threads are one wave: the place through which they see one another.
  std::optional<u32> exchangePlace;
  Vec<Stream> streams;
  std::array<u32, gcn::streamCount> streamOfBuffer{};
  std::string_view assumption; ///< For a shader that came without its neighbours.

  bool hasBarriers() const { return exchangePlace || !barriersBefore.empty(); }
  void indexAccesses(const ir::Module& module) {
    positions_.assign(module.idCount());
    for (u32 i = 0; i < accesses.size(); ++i) {
      positions_[accesses[i].operation.id] = i + 1;
    }
  }
  /// Null for any other instruction.
  const RingAccess* find(ir::Id instruction) const {
    const u32 position = positions_.getOr(instruction);
    return position != 0 ? &accesses[position - 1] : nullptr;
  }

private:
  Table<ir::Id, u32> positions_;
};

} // namespace gcnspv::rings
