#pragma once

#include "ir/module.hpp"

namespace gcnspv {

/// Whether the waves of a workgroup may wait at different barriers, or some end while others wait.
/// The hardware only counts arrivals; Vulkan wants all invocations at one instruction.
bool wavesMayPartAtBarriers(const ir::Module& module, const ir::Function& lifted);

} // namespace gcnspv
