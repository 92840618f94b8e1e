#pragma once

#include "emulator-hooks/cases/case.hpp"
#include "ir/error.hpp"

namespace gcnspv {

/// Something that can run a case.
class Backend {
public:
  virtual ~Backend() = default;

  /// The case's memory after its dispatch or draw. Any number of threads may run cases at once.
  virtual Result<RegionMemory> run(const Case& testCase) = 0;
};

enum class Verdict : u8 { Pass, Fail, Skip, Compiled };

struct Outcome {
  Verdict verdict = Verdict::Pass;
  std::string why; ///< Of a pass, a note or nothing; the driver's statistics if only compiled.
};

/// A feature that the device lacks is a skip, and NotRun is no fault; any other error is a failure.
Outcome outcomeOf(const Error& error);

/// Compares what a backend returned with the case's expectations.
Outcome judge(const Case& testCase, const Result<RegionMemory>& result);

/// Of the element at `offset`. `actual` is as long as the expectation.
bool isMet(const Expectation& expectation, const Bytes& actual, std::size_t offset);

/// The address, expected and actual value of the first element that misses its expectation, or
/// nothing if all are met.
std::optional<std::string> findMismatch(std::span<const Expectation> expectations,
                                        const RegionMemory& memory);

} // namespace gcnspv
