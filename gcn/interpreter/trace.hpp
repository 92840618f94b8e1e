#pragma once

#include "gcn/interpreter/wave.hpp"

#include <string>

namespace gcnspv::gcn::interpreter {

/// The registers that differ, with their new values in hexadecimal, as a trailing comment. A run of
/// equal lanes is VALUE*COUNT.
std::string describeChanges(const Wave& before, const Wave& after);

} // namespace gcnspv::gcn::interpreter
