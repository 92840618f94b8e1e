#pragma once

#include "emulator-hooks/cases/case.hpp"

#include <functional>

namespace gcnspv::vulkan {

/// Runs the case. If Vulkan cannot blend in the order of its COMP_SWAP, it does as a host would: it
/// holds those targets in their formats' order while it draws.
RegionMemory runInAnyOrder(const Case& testCase,
                           const std::function<RegionMemory(const Case&)>& run);

} // namespace gcnspv::vulkan
