#pragma once

#include "gcn/isa/registers.hpp"

namespace gcnspv::gcn {

/// How discovery came to some code, other than by a direct branch or a return.
struct CodeSource {
  enum class Kind : u8 { Start, Known, Predicted };

  Kind kind;
  ProgramSlot slot;
  u64 address;
  u16 userData = 0; ///< A bit for each word that a prediction was made from.
  bool isFromCalledCode = false;
};

} // namespace gcnspv::gcn
