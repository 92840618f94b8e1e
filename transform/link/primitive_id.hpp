#pragma once

#include "gcn/shader.hpp"
#include "ir/module.hpp"
#include "transform/reflection.hpp"

// The hardware tells a vertex shader the number of its primitive, which it passes to the pixel
// shader as a parameter. Vulkan tells only the pixel shader.

namespace gcnspv {

/// Needs the program of a whole wave. Exports zero in the number's place, which it notes in the
/// reflection, and refuses any other use.
void deferPrimitiveId(ir::Module& module, ir::Function& function, const gcn::Shader& shader,
                      Reflection& reflection);

/// The pixel shader's inputs that hold the number, as a bit for each location.
u32 inputsWithPrimitiveId(const Reflection& vertex, const Reflection& pixel);

/// Has a finished pixel shader take that channel of them from Vulkan's built-in.
void supplyPrimitiveId(ir::Module& pixelModule, const Reflection& vertex, u32 locations);

} // namespace gcnspv
