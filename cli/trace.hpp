#pragma once

#include "cli/commands.hpp"
#include "transform/trace/probes.hpp"

// What one pixel, vertex or thread executed: how it is taken, saved, shown and compared.

namespace gcnspv::cli {

struct TracedValue {
  using Form = ProbeSite::Form;

  std::string name; ///< Of the register.
  Form form = Form::Unknown;
  u64 bits = 0;

  bool operator==(const TracedValue&) const = default;
};

struct TraceStep {
  u64 address = 0;
  std::string instruction;
  std::vector<TracedValue> values;
  bool dependsOnPc = false; ///< Found only for a comparison.

  bool operator==(const TraceStep&) const = default;
};

/// One execution of the shader. Overdraw makes several for a pixel, and instances for a vertex.
struct TraceRun {
  u32 mark = 0; ///< The bits of a pixel's depth, or a vertex's instance.
  std::vector<TraceStep> steps;
  bool isDiscarded = false;

  bool operator==(const TraceRun&) const = default;
};

struct Trace {
  TraceSubject subject;
  std::string takenOn;
  std::vector<TraceRun> runs;
  bool isFull = false; ///< More ran than was recorded.
};

/// A trace, and the case's memory after the run that gave it.
struct TracedCase {
  Trace trace;
  Result<RegionMemory> memory;
  bool changedResult = false; ///< From that of a run without instrumentation.
};

// All these throw a Failure.
TracedCase traceOnDevice(const Case& testCase, const TraceSubject& subject,
                         const TraceOptions& options);
/// If the dispatch fails, the trace leads up to that.
TracedCase traceOnInterpreter(const Case& testCase, const TraceSubject& subject,
                              const TraceOptions& options);

bool isSavedTrace(std::string_view json);
Trace parseTrace(std::string_view json);
std::string formatTrace(const Trace& trace);

std::string subjectText(const TraceSubject& subject);
std::string runText(const Trace& trace, std::size_t run);
std::string stepText(const TraceStep& step);
std::string listingOf(const Trace& trace);

struct TraceComparison {
  bool differs = false;
  std::string text;
};

/// Words that are floats no more than `ulps` apart count as equal.
TraceComparison compareTraces(Trace before, Trace after, u32 ulps);

} // namespace gcnspv::cli
