#pragma once

#include "emulator-hooks/cases/case.hpp"

namespace gcnspv::cli {

/// A colour target as an 8-bit RGBA PNG file. Floats are clamped to 0..1 and integers to 0..255.
std::string encodePng(const Draw& draw, const ColorTarget& target, const RegionMemory& memory);

} // namespace gcnspv::cli
