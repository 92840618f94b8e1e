#pragma once

#include "gcn/memory_operations.hpp"
#include "transform/resources/resource_tracer.hpp"

namespace gcnspv {

/// The V# of a buffer access. One that goes through the page table gets one of all memory.
std::array<ResourcePlan::Node, 8> memoryReachedBy(ResourceTracer& tracer,
                                                  const gcn::MemoryOperation& access);

/// Whether a read can follow a write of the same bytes through a descriptor of another layout,
/// where one of the two is a T#. Its texels are then reached in memory, as a buffer's words are.
/// Lowering makes the plan require the answer.
bool readsBackInAnotherLayout(const ir::Module& module, const ir::Function& lifted,
                              const gcn::Shader& shader, ResourceTracer& tracer);

} // namespace gcnspv
