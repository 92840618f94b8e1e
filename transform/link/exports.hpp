#pragma once

#include "gcn/graphics_operations.hpp"
#include "ir/module.hpp"

namespace gcnspv {

/// One past the last parameter that the function exports. Other outputs take the locations from
/// there on.
inline u32 endOfParameters(const ir::Module& module, const ir::Function& function) {
  constexpr u32 first = gcn::export_target::firstParameter;
  u32 end = first;
  for (const ir::Block& block : function.blocks) {
    for (const ir::Id id : block.body) {
      if (module[id].op == ir::Op::Export) {
        end = std::max(end, std::bit_cast<gcn::ExportControl>(module.literal(id, 1)).target + 1U);
      }
    }
  }
  return end - first;
}

} // namespace gcnspv
