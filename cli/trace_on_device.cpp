#include "cli/trace.hpp"

#include "cli/reflection_json.hpp"
#include "emulator-hooks/executor/executor.hpp"
#include "gcn/isa/disassembler.hpp"
#include "gcn/isa/traced_registers.hpp"

namespace gcnspv::cli {
namespace {

/// In the middle of the widest gap, where no buffer of the guest's reaches.
u64 freeAddressIn(const RegionMemory& memory) {
  u64 start = 0;
  std::pair<u64, u64> widest;
  const auto endGapAt = [&](u64 end) { widest = std::max(widest, {end - start, start}); };
  for (const RegionMemory::Region& region : memory.regions()) {
    endGapAt(region.address);
    start = region.end();
  }
  endGapAt(gcn::addressMask);
  return (widest.second + widest.first / 2) & ~u64{0xffff};
}

class LogReader {
public:
  LogReader(const Probes& probes, const RegionMemory& memory, u32 mostSteps)
      : probes_(probes), words_(probes.logBytes() / 4), stepsLeft_(mostSteps) {
    memory.read(probes.logAddress, std::as_writable_bytes(std::span(words_)));
  }

  Trace read() {
    const u32 runs = words_[probe_log::runCountWord];
    Trace trace{.subject = probes_.subject,
                .runs = std::vector<TraceRun>(std::min(runs, probe_log::mostRuns))};
    const u32 length = words_[probe_log::lengthWord];
    std::span rest =
        std::span(words_).subspan(probe_log::firstEntryWord, std::min(length, probes_.capacity));
    // What had no room may have run over the last entry that had.
    const std::size_t spoilt = length > probes_.capacity ? probe_log::longestEntry : 0;
    while (rest.size() > spoilt && !hasMore_) {
      const u32 layout = probe_log::layout.of(rest[0]);
      const u32 run = probe_log::run.of(rest[0]);
      if (layout >= probes_.layouts.size() || run >= trace.runs.size() ||
          probes_.layouts[layout].words > rest.size()) {
        fail(ErrorCode::Device, "the device wrote a trace that makes no sense");
      }
      readEntry(probes_.layouts[layout], rest, trace.runs[run]);
      rest = rest.subspan(probes_.layouts[layout].words);
    }
    trace.isFull = hasMore_ || spoilt != 0 || runs > probe_log::mostRuns;
    std::erase_if(trace.runs, [](const TraceRun& run) { return run.steps.empty(); });
    return trace;
  }

private:
  void readEntry(const EntryLayout& layout, std::span<const u32> entry, TraceRun& run) {
    auto source = layout.sources.begin();
    const auto takeWord = [&] {
      const auto [word, bits, constant] = *source++;
      return word != 0 ? bits.of(entry[word]) : constant;
    };
    for (const ProbeSite& site :
         std::span(probes_.sites).subspan(layout.firstSite, layout.siteCount)) {
      const bool ran = takeWord() != 0;
      std::vector<TracedValue> values;
      for (const ProbeSite::Form form : site.values) {
        const u32 low = form != ProbeSite::Form::Unknown ? takeWord() : 0;
        values.push_back(
            {{}, form, join64(low, form == ProbeSite::Form::TwoWords ? takeWord() : 0)});
      }
      if (ran) {
        readSite(site, std::move(values), run);
      }
    }
  }

  void readSite(const ProbeSite& site, std::vector<TracedValue> values, TraceRun& run) {
    if (site.kind == ProbeSite::Kind::Start) {
      run.mark = static_cast<u32>(values[0].bits);
    } else if (site.kind == ProbeSite::Kind::Exit) {
      run.isDiscarded = values[0].form != ProbeSite::Form::Unknown && values[0].bits == 0;
    } else if (stepsLeft_ == 0) {
      hasMore_ = true;
    } else {
      --stepsLeft_;
      auto value = values.begin();
      for (const gcn::TracedRegister& traced : gcn::tracedRegistersOf(site.instruction)) {
        value++->name = traced.name();
      }
      run.steps.push_back({site.address, gcn::disassemble(site.instruction), std::move(values)});
    }
  }

  const Probes& probes_;
  std::vector<u32> words_;
  u32 stepsLeft_;
  bool hasMore_ = false;
};

/// A device may shade a vertex again for each primitive that has it.
void keepEachInstanceOnce(std::vector<TraceRun>& runs) {
  std::ranges::sort(runs, {}, &TraceRun::mark);
  runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
}

} // namespace

TracedCase traceOnDevice(const Case& testCase, const TraceSubject& subject,
                         const TraceOptions& options) {
  requireAnEnd(testCase);
  const auto executor = orThrow(vulkan::Executor::open(options.device));
  const u32 flags = vulkan::translatorFlagsOf(
      {.vertexFetch = options.vertexFetch, .forcedWaveModel = options.waveModel});
  const RegionMemory untraced = orThrow(executor->runWithFlags(testCase, flags));

  constexpr u32 wordsForStep = 16;
  constexpr u32 wordsBesideSteps = 4 * probe_log::mostRuns;
  Probes probes(subject, freeAddressIn(testCase.memory),
                options.mostSteps * wordsForStep + wordsBesideSteps);
  Case withLog = testCase;
  withLog.memory.map(probes.logAddress, Bytes(probes.logBytes()));
  RegionMemory after = orThrow(executor->runWithProbes(withLog, flags, probes));

  Trace trace = LogReader(probes, after, options.mostSteps).read();
  trace.takenOn = fmt::format("{}, in the {} wave model", executor->deviceName(),
                              waveModelNames[indexOf(probes.waveModel)]);
  if (subject.stage == gcn::Stage::Vertex) {
    keepEachInstanceOnce(trace.runs);
  }
  const bool changedResult =
      std::ranges::any_of(untraced.regions(), [&](const RegionMemory::Region& region) {
        return after.bytesAt(region.address, region.bytes.size()) != region.bytes;
      });
  return {std::move(trace), std::move(after), changedResult};
}

} // namespace gcnspv::cli
