#pragma once

#include "gcn/shader.hpp"
#include "transform/wave/shapes.hpp"

namespace gcnspv {

/// Whether a compute shader's lanes may pass data through memory with no barrier, as only lanes of
/// one wave can. It never misses that in LDS or GDS; docs/memory.md says what it sees in buffers.
bool reliesOnLockstep(const ir::Module& module, const ir::Function& lifted, const Shapes& shapes,
                      const gcn::Shader& shader);

} // namespace gcnspv
