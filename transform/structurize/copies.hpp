#pragma once

#include "ir/module.hpp"

namespace gcnspv::structurizer {

struct Copy {
  auto operator<=>(const Copy&) const = default;

  ir::Id original;
  ir::Id copy;
};

/// `copies` must be sorted.
std::span<const Copy> copiesOf(const Vec<Copy>& copies, ir::Id original);

bool anyPhiIsDecorated(const ir::Module& module);

/// Gives copies the decorations of their originals, and drops the names and decorations of
/// instructions that have become Nops.
void updateDecorations(ir::Module& module, Vec<Copy> copies);

} // namespace gcnspv::structurizer
