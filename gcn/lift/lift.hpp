#pragma once

#include "gcn/lift/discover.hpp"
#include "ir/module.hpp"

namespace gcnspv::gcn {

struct Lifted {
  Vec<ir::Id> jumpTargets; ///< The Op::JumpTarget of each of `program.jumps`.
  /// A lane that was never launched may be read after a write that did not spare it.
  bool needsGuards = false;
  /// The origins of the instructions on vector memory that may run with no lane in EXEC.
  Vec<u32> maskedAccesses;
};

/// Fills `function` with the program as one wave runs it: every branch is uniform, and there is
/// one exit. For `omitsGuards`, see Wave.
Lifted lift(const Shader& shader, const Program& program, bool omitsGuards, ir::Module& module,
            ir::Function& function);

} // namespace gcnspv::gcn
