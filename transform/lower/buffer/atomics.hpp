#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/lower/buffer/storage.hpp"

namespace gcnspv::lower {

/// The operands are both u32 or both u64.
struct AtomicUpdate {
  gcn::AtomicOperation operation;
  ir::Value data;
  ir::Value second;
};

/// What the update makes of `old`.
ir::Value updated(ir::Value old, const AtomicUpdate& update);

/// Updates `location` where `condition` holds, and gives what was there; elsewhere zero.
ir::Value applyAtomic(Storage& storage, const Location& location, ir::Value condition,
                      const AtomicUpdate& update);

/// Updates a word of an image, and gives what was there.
ir::Value applyAtomicAt(Interface& interface, gcn::Stage stage, ir::Value pointer,
                        const AtomicUpdate& update);

/// Whether Vulkan has it as one instruction.
bool isNativeAtomic(gcn::AtomicOperation operation);

} // namespace gcnspv::lower
