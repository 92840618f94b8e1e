#pragma once

#include "ir/op.hpp"

#include <optional>

namespace gcnspv::spv {

std::optional<ir::Op> opWithOpcode(u32 opcode);
std::optional<ir::Op> glslOpWithNumber(u32 number);

/// The operands of a core operation, less its result id. Each letter may be followed by ? or *:
///
///     t  result type     i  id                  l  literal word
///     s  string          p  id and literal      o  opcode, and then that operation's operands
///     A to Z  an enum of which some values bring operands of their own
std::string_view patternOf(ir::Op op);

/// Whether each bit of the enum is a value of its own.
bool isMask(char kind);
std::string_view patternOf(char kind, u32 value);

} // namespace gcnspv::spv
