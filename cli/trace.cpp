#include "cli/trace.hpp"

#include "cli/replacement.hpp"
#include "cli/write_file.hpp"
#include "emulator-hooks/cases/case_file.hpp"

#include <fmt/ranges.h>

namespace gcnspv::cli {
namespace {

bool namesSubject(const TraceOptions& options) {
  return !options.pixel.empty() || options.vertex || !options.thread.empty();
}

std::array<u32, 3> paddedToThree(std::span<const u32> numbers) {
  std::array<u32, 3> padded{};
  std::ranges::copy(numbers.first(std::min(numbers.size(), padded.size())), padded.begin());
  return padded;
}

TraceSubject threadOf(const TraceOptions& options, const Case& testCase) {
  TraceSubject subject{.place = paddedToThree(options.workgroup)};
  const std::array<u32, 3> ids = paddedToThree(options.thread);
  for (u32 axis = 3; axis-- > 0;) {
    const u32 size = std::max(testCase.registers.threadsAlong(axis), 1U);
    if (options.workgroup.empty()) {
      subject.place[axis] = ids[axis] / size;
    } else if (ids[axis] >= size) {
      fail(ErrorCode::BadInput, "a workgroup has only {} threads along {}", size, "XYZ"[axis]);
    }
    subject.thread = subject.thread * size + ids[axis] % size;
  }
  return subject;
}

TraceSubject subjectOf(const TraceOptions& options, const Case& testCase) {
  if (options.vertex) {
    return {gcn::Stage::Vertex, {*options.vertex}, 0, options.instance};
  }
  return options.pixel.empty() ? threadOf(options, testCase)
                               : TraceSubject{gcn::Stage::Pixel, paddedToThree(options.pixel)};
}

void requireSubject(const TraceSubject& subject, const Case& testCase) {
  if ((subject.stage == gcn::Stage::Compute) == testCase.draw.has_value()) {
    fail(ErrorCode::BadInput, "the case is a {}",
         testCase.draw ? "draw: trace a --pixel or a --vertex" : "dispatch: trace a --thread");
  }
  if (subject.stage == gcn::Stage::Compute) {
    const gcn::Registers& registers = testCase.registers;
    const std::array size = {registers.threadsAlong(0), registers.threadsAlong(1),
                             registers.threadsAlong(2)};
    if (!std::ranges::equal(subject.place, testCase.dispatch, std::less()) ||
        subject.thread >= u64{size[0]} * size[1] * size[2]) {
      fail(ErrorCode::BadInput,
           "there is no such thread: the dispatch has {} workgroups of {} threads",
           fmt::join(testCase.dispatch, " by "), fmt::join(size, " by "));
    }
  } else if (subject.stage == gcn::Stage::Pixel) {
    if (testCase.stages().back() != gcn::Stage::Pixel) {
      fail(ErrorCode::BadInput, "the draw has no pixel shader");
    }
    if (subject.place[0] >= testCase.draw->width || subject.place[1] >= testCase.draw->height) {
      fail(ErrorCode::BadInput, "there is no {}: the targets are {} by {}", subjectText(subject),
           testCase.draw->width, testCase.draw->height);
    }
  }
}

/// `other` gives the subject if the options do not. A dispatch that fails halfway sets `status`.
Trace takeTrace(Case testCase, const TraceOptions& options, const std::optional<Trace>& other,
                ExitStatus& status) {
  const TraceSubject subject =
      other && !namesSubject(options) ? other->subject : subjectOf(options, testCase);
  requireSubject(subject, testCase);
  const Replacements replacements(testCase, options.replacements, options.replacedStage);
  Result<TracedCase> result = guarded([&] {
    return options.backend == BackendKind::Vulkan ? traceOnDevice(testCase, subject, options)
                                                  : traceOnInterpreter(testCase, subject, options);
  });
  if (!result || !result->memory) {
    replacements.locate(result ? result->memory.error() : result.error());
  }
  TracedCase traced = orThrow(std::move(result));
  if (!traced.memory) {
    status = reportFailure(options.path, traced.memory.error());
    return std::move(traced.trace);
  }
  printNotice(fmt::format("traced on {}; the case {}", traced.trace.takenOn,
                          testCase.expect.empty()                         ? "has nothing to compare"
                          : findMismatch(testCase.expect, *traced.memory) ? "fails"
                                                                          : "passes"));
  if (traced.changedResult) {
    printNotice("without tracing, the case gives another result: it depends on the order in which "
                "threads run, or the driver has a fault that tracing hides or causes");
  }
  return std::move(traced.trace);
}

void noteIfFull(const Trace& trace, const std::string& name) {
  if (trace.isFull) {
    printOutput("the record {}is full, and what ran after it is missing: raise --max-steps{}\n",
                name, trace.subject.stage == gcn::Stage::Vertex ? ", or choose an --instance" : "");
  }
}

ExitStatus traceOrRead(const TraceOptions& options, const std::optional<Trace>& other) {
  const std::string text = readFile(options.path);
  const bool isSaved = guarded([&] { return isSavedTrace(text); }).value_or(false);
  if (isSaved ? namesSubject(options) || !options.replacements.empty()
              : !namesSubject(options) && !other) {
    printError("gcnspv: {}\n",
               isSaved
                   ? "a saved trace can only be listed or compared: give a case to take a new one"
                   : "say what to trace: --pixel X,Y, --vertex N or --thread X,Y,Z");
    return ExitStatus::WrongUsage;
  }
  requireApart(options.output, options.path);
  requireApart(options.output, options.compared);
  for (const std::string& listing : options.replacements) {
    requireApart(options.output, listing);
  }
  ExitStatus status = ExitStatus::Success;
  const Trace trace =
      isSaved ? parseTrace(text) : takeTrace(caseIn(options.path, text), options, other, status);
  if (other) {
    if (other->subject.stage != trace.subject.stage) {
      fail(ErrorCode::BadInput, "the traces are of different stages");
    }
    const TraceComparison comparison = compareTraces(*other, trace, options.ulps);
    writeOutput(comparison.text);
    noteIfFull(*other, fmt::format("of {} ", oneLine(options.compared)));
    status = comparison.differs ? ExitStatus::InputFailed : status;
  }
  if (trace.runs.empty() || (!other && options.output.empty())) {
    writeOutput(listingOf(trace));
  }
  noteIfFull(trace, "");
  if (!options.output.empty()) {
    writeFile(options.output, formatTrace(trace));
  }
  return status;
}

} // namespace

ExitStatus traceCommand(const TraceOptions& options) {
  std::optional<Trace> other;
  const auto readOther = [&] { other = parseTrace(readFile(options.compared)); };
  if (!options.compared.empty() && attempt(options.compared, readOther) != ExitStatus::Success) {
    return ExitStatus::InputFailed;
  }
  const Result<ExitStatus> status = guarded([&] { return traceOrRead(options, other); });
  return status ? *status : reportFailure(options.path, status.error());
}

} // namespace gcnspv::cli
