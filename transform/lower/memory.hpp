#pragma once

#include "transform/lower/context.hpp"

namespace gcnspv::lower {

/// Lowers Buffer*, Shared*, ScalarBufferLoad, WorkgroupBarrier and an untraced ScalarLoad.
class Memory {
public:
  explicit Memory(Context& context) : context_(context) {}

  /// Called in the entry block, before any instruction is lowered.
  void begin();
  /// The current lane's result, if the instruction has one.
  ir::Value lower(ir::Id instruction);
  /// Called after the last block.
  void finish();

private:
  Context& context_;
};

} // namespace gcnspv::lower
