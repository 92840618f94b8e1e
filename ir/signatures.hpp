#pragma once

#include "ir/module.hpp"

namespace gcnspv::ir {

/// The rule about types that `id` breaks, or nothing. Operations with no entry in the table of
/// signatures pass.
std::string_view brokenTypeRule(const Module& module, Id id);

} // namespace gcnspv::ir
