#pragma once

#include "emulator-hooks/cases/case.hpp"

namespace gcnspv {

/// The address, expected and actual value of the first element that misses its expectation, or
/// nothing if all are met.
std::optional<std::string> findMismatch(std::span<const Expectation> expectations,
                                        const RegionMemory& memory);

} // namespace gcnspv
