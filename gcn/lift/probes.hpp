#pragma once

#include "gcn/lift/wave.hpp"

// What the lifter adds for a shader that is traced: see Shader::hasProbes.

namespace gcnspv::gcn {

/// An Op::Probe for the instruction that was just lifted, which is this node of the program. It
/// holds for the lanes that ran it, and for those that it switched on.
void addProbe(Wave& wave, u32 node, ir::Value ranIn);

/// The last probe of a pixel shader, whose node is Program::none. Its value is `isKept`.
void addProbeAtExit(Wave& wave, ir::Value isKept);

} // namespace gcnspv::gcn
