#pragma once

#include "emulator-hooks/cases/case.hpp"

// A case's outputs are its targets, what it has expectations for, and the regions that it changed.

namespace gcnspv::cli {

/// Writes each run of output bytes as STEM.0xADDRESS.bin.
void saveOutputs(const std::string& stem, const Case& testCase, const RegionMemory& after);

/// Makes the file, which held `text`, expect all outputs. An expectation that is met stays as it
/// is, and another keeps its type and tolerances. Returns how many were changed or added.
std::size_t recordOutputs(const std::string& path, const std::string& text, const Case& testCase,
                          const RegionMemory& after);

} // namespace gcnspv::cli
