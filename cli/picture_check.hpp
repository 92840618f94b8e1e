#pragma once

#include "emulator-hooks/cases/case.hpp"

// A draw's targets against its expectations, pixel by pixel.

namespace gcnspv::cli {

/// The first wrong pixel of the first wrong target, how many are wrong, and the largest error.
/// Nothing if what is wrong lies elsewhere.
std::optional<std::string> describeWrongPixels(const Case& testCase, const RegionMemory& memory);

/// Writes STEM.png and its fellows for the colour targets. A target with a wrong pixel gets
/// STEM.expected.png and STEM.difference.png too.
void writePictures(const std::string& stem, const Case& testCase, const RegionMemory& memory);

} // namespace gcnspv::cli
