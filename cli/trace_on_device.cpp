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
  LogReader(const Probes& probes, const RegionMemory& memory)
      : probes_(probes), words_(probes.logBytes() / 4) {
    memory.read(probes.logAddress, std::as_writable_bytes(std::span(words_)));
  }

  Trace read(u64 mostSteps) {
    const u32 runs = words_[probe_log::runCountWord];
    const u32 length = words_[probe_log::lengthWord];
    Trace trace{.subject = probes_.subject,
                .runs = std::vector<TraceRun>(std::min(runs, probe_log::mostRuns)),
                .isFull = runs > probe_log::mostRuns};
    // The log has room for more than `mostSteps`, so this never gets to its end.
    for (u64 steps = 0; next_ - probe_log::firstEntryWord < length;) {
      const u32 header = take();
      const u32 site = probe_log::site.of(header);
      if (site >= probes_.sites.size() || probe_log::run.of(header) >= trace.runs.size()) {
        failForDamage();
      }
      if (probes_.sites[site].kind == ProbeSite::Kind::Instruction && ++steps > mostSteps) {
        trace.isFull = true;
        break;
      }
      readEntry(probes_.sites[site], trace.runs[probe_log::run.of(header)]);
    }
    std::erase_if(trace.runs, [](const TraceRun& run) { return run.steps.empty(); });
    return trace;
  }

private:
  [[noreturn]] static void failForDamage() {
    fail(ErrorCode::Device, "the device wrote a trace that makes no sense");
  }

  u32 take() {
    if (next_ == words_.size()) {
      failForDamage();
    }
    return words_[next_++];
  }

  u64 takeValue(ProbeSite::Form form) {
    const u32 low = form != ProbeSite::Form::Unknown ? take() : 0;
    return join64(low, form == ProbeSite::Form::TwoWords ? take() : 0);
  }

  void readEntry(const ProbeSite& site, TraceRun& run) {
    if (site.kind == ProbeSite::Kind::Start) {
      run.mark = take();
      return;
    }
    if (site.kind == ProbeSite::Kind::Exit) {
      run.isDiscarded = site.values[0] != ProbeSite::Form::Unknown && take() == 0;
      return;
    }
    TraceStep& step =
        run.steps.emplace_back(TraceStep{site.address, gcn::disassemble(site.instruction)});
    for (const gcn::TracedRegister& traced : gcn::tracedRegistersOf(site.instruction)) {
      const ProbeSite::Form form = site.values[step.values.size()];
      step.values.push_back({traced.name(), form, takeValue(form)});
    }
  }

  const Probes& probes_;
  std::vector<u32> words_;
  std::size_t next_ = probe_log::firstEntryWord;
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

  constexpr u32 wordsBesideSteps = 4 * probe_log::mostRuns;
  Probes probes(subject, freeAddressIn(testCase.memory),
                (options.mostSteps + 1) * probe_log::longestEntry + wordsBesideSteps);
  Case withLog = testCase;
  withLog.memory.map(probes.logAddress, Bytes(probes.logBytes()));
  RegionMemory after = orThrow(executor->runWithProbes(withLog, flags, probes));

  Trace trace = LogReader(probes, after).read(options.mostSteps);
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
