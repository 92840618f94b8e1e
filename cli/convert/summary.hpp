#pragma once

#include "cli/convert/batch.hpp"

namespace gcnspv::cli {

/// Failures whose messages differ only in their numbers and paths.
struct Cause {
  std::string text;
  std::vector<std::size_t> inputs;
};

/// The commonest first.
std::vector<Cause> causesOf(const Batch& batch);

/// Such as "7 translated, 1 failed, 2 passed over".
std::string formatTotals(const Batch& batch);

/// The causes, and last the totals.
std::string formatSummary(const Batch& batch);

inline constexpr std::string_view jsonReportOpening = "{\n  \"translated\": ";
std::string formatJsonReport(const Batch& batch);

/// By Conversion::State.
inline constexpr std::array<std::string_view, 3> stateNames = {"translated", "up to date",
                                                               "failed"};

/// One HTML page, which needs no other file: the summary, a table of the shaders, and the GCN,
/// GLSL, SPIR-V and graph of each side by side. It translates the shaders again.
std::string formatPage(const Batch& batch);

} // namespace gcnspv::cli
