#pragma once

#include "gcn/lift/float_environment.hpp"
#include "ir/module.hpp"

namespace gcnspv::gcn {

/// Fills `function` with the program as one wave runs it: every branch is uniform, and there is
/// one exit. Returns the Op::JumpTarget of each of `program.jumps`. For `lanesAreAlone`, see Wave.
Vec<ir::Id> lift(const Shader& shader, const Program& program, const FloatEnvironment& floats,
                 bool lanesAreAlone, ir::Module& module, ir::Function& function);

} // namespace gcnspv::gcn
