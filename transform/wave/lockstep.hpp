#pragma once

#include "ir/module.hpp"

namespace gcnspv {

/// Whether lanes may pass data through memory with no barrier, as only lanes of one wave can.
bool reliesOnLockstep(const ir::Module& module, const ir::Function& lifted);

} // namespace gcnspv
