#pragma once

#include "transform/lower/context.hpp"

namespace gcnspv::lower {

/// Sets the size of the Vulkan workgroup that holds one guest workgroup.
void declareWorkgroup(Context& context);

/// Lowers a WaveInput, or a compute shader's LaneInput.
ir::Value lowerComputeInput(Context& context, ir::Id instruction);

} // namespace gcnspv::lower
