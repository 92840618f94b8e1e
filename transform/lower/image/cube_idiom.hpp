#pragma once

#include "transform/lower/image/cube_faces.hpp"

namespace gcnspv::lower {

/// Compilers project a direction onto a face with the four v_cube instructions, and Vulkan wants
/// the direction. This finds it behind S and T, less 1, and the slice operand, once floats are
/// lowered. Its axes do not exist if those three were made in any other way.
Axes directionBehind(ir::Value s, ir::Value t, ir::Value slice);

} // namespace gcnspv::lower
