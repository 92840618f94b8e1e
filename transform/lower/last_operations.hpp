#pragma once

#include "transform/lower/context.hpp"

namespace gcnspv::lower {

/// Replaces PlanValue, Pack64, Low32 and High32, and checks that the device has the types in use.
/// It runs once dead code is gone, so that only what is needed takes a parameter or a feature.
void lowerLastOperations(Context& context);

} // namespace gcnspv::lower
