#pragma once

#include "ir/module.hpp"

// Which values a phi or a variable may carry.

namespace gcnspv::structurizer {

/// The type itself, or for an array that of its innermost elements.
ir::Id elementOf(const ir::Module& module, ir::Id type);

bool isPhysicalPointer(const ir::Module& module, ir::Id type);

enum class Carriage : u8 {
  Plain,
  Recomputed, ///< No phi may carry it, and it comes out the same if it is computed again.
  Widened,    ///< It has 8 or 16 bits, which the module may only load, store and convert.
  Impossible,
};

Carriage carriageOf(const ir::Module& module, ir::Id value);

/// For a value that is widened: the type of 32 bits, and the conversion both ways.
struct Widening {
  ir::Id type;
  ir::Op op;
};
Widening wideningOf(ir::Module& module, ir::Id type);

} // namespace gcnspv::structurizer
