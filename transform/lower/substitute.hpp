#pragma once

#include "ir/builder.hpp"

namespace gcnspv::lower {

inline void replaceByCopy(ir::Module& module, ir::Id id, ir::Value bits) {
  module[id].op = bits.type() == module[id].type ? ir::Op::CopyObject : ir::Op::Bitcast;
  module.setOperands(id, ir::OperandList{bits});
}

/// For each instruction that `isChosen(Id)`, has `build(Value)` make its bits anew in front of it.
/// The instruction becomes a copy of those, so its users need no change.
void substitute(ir::Module& module, ir::Function& function, auto isChosen, auto build) {
  using namespace ir;
  for (const BlockId block : function.layout) {
    if (std::ranges::none_of(function[block].body, isChosen)) {
      continue;
    }
    Builder builder(module, function);
    builder.setBlock(block);
    for (const Id id : std::exchange(function[block].body, {})) {
      builder.origin = module[id].origin;
      if (const Value bits = isChosen(id) ? build(builder.value(id)) : Value(); bits.exists()) {
        replaceByCopy(module, id, bits);
      }
      function[block].body.push_back(id);
    }
  }
}

} // namespace gcnspv::lower
