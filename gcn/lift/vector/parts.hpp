#pragma once

#include "gcn/lift/wave.hpp"

// The parts of the vector ALU. Each lifts the wave's current instruction.

namespace gcnspv::gcn {

void liftVectorCompare(Wave& wave);
/// Operations on integers and bits, v_mov_b32 among them.
void liftVectorInteger(Wave& wave);
/// Operations that have a floating-point source or result.
void liftVectorFloat(Wave& wave);

} // namespace gcnspv::gcn
