#pragma once

#include "transform/lower/context.hpp"

namespace gcnspv::lower {

/// What `meetAtOneBarrier` takes of the device's shared memory.
inline constexpr u32 oneBarrierBytes = 4;

/// Makes the lowered function a loop round one workgroup barrier. A wave goes there in place of
/// each barrier, and afterwards back to where it was. One that has ended keeps coming until all
/// have.
void meetAtOneBarrier(Context& context);

} // namespace gcnspv::lower
