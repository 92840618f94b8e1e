#include "cli/trace.hpp"

#include <bitset>
#include <charconv>
#include <cmath>
#include <numeric>

namespace gcnspv::cli {
namespace {

/// Small integers have the bits of denormals, so only normal floats have a tolerance.
template <typename Float, typename Bits>
bool areClose(Bits a, Bits b, u32 ulps) {
  const auto x = std::bit_cast<Float>(a);
  const auto y = std::bit_cast<Float>(b);
  return std::isnormal(x) && std::isnormal(y) && std::max(a, b) - std::min(a, b) <= ulps;
}

template <typename Float, typename Bits>
bool areBothNan(Bits a, Bits b) {
  return std::isnan(std::bit_cast<Float>(a)) && std::isnan(std::bit_cast<Float>(b));
}

std::string_view mnemonicOf(std::string_view instruction) {
  return instruction.substr(0, instruction.find(' '));
}

/// A branch's offset changes when code is added elsewhere. Where it leads shows in the next step.
std::string_view withoutTarget(std::string_view instruction) {
  const bool isBranch = instruction.starts_with("s_branch") || instruction.starts_with("s_cbranch");
  return isBranch ? mnemonicOf(instruction) : instruction;
}

using SgprSet = std::bitset<128>;

/// Those that a list of operands names, as `s4` or `s[4:5]`.
SgprSet sgprsIn(std::string_view operands) {
  SgprSet named;
  const char* const end = operands.data() + operands.size();
  for (std::size_t at = 0; (at = operands.find('s', at)) != std::string_view::npos;) {
    at += operands.substr(at).starts_with("s[") ? 2 : 1;
    u32 first = named.size();
    const char* const next = std::from_chars(operands.data() + at, end, first).ptr;
    u32 last = first;
    if (next != end && *next == ':') {
      std::from_chars(next + 1, end, last);
    }
    for (u32 sgpr = first; sgpr <= last && sgpr < named.size(); ++sgpr) {
      named.set(sgpr);
    }
  }
  return named;
}

/// Code whose size changes is moved. That changes the program counter, the distances that are added
/// to it, and their copies.
void markUsesOfPc(TraceRun& run) {
  constexpr std::array carriers = {"s_mov_b32", "s_mov_b64",  "s_add_u32", "s_add_i32",
                                   "s_sub_u32", "s_addc_u32", "s_sub_i32", "s_subb_u32"};
  SgprSet fromPc;
  for (TraceStep& step : run.steps) {
    const std::string_view text = step.instruction;
    const std::string_view name = mnemonicOf(text);
    step.dependsOnPc =
        name == "s_getpc_b64" || name == "s_swappc_b64" ||
        (std::ranges::count(carriers, name) != 0 &&
         (sgprsIn(text.substr(std::min(text.find(','), text.size()))) & fromPc).any());
    for (const TracedValue& value : step.values) {
      const SgprSet written = sgprsIn(value.name);
      fromPc = step.dependsOnPc ? fromPc | written : fromPc & ~written;
    }
  }
}

class TraceComparer {
public:
  TraceComparer(const Trace& before, const Trace& after, u32 ulps)
      : before_(before), after_(after), ulps_(ulps), isCut_(before.isFull || after.isFull) {}

  /// Fragments of one pixel run in any order, so those that agree are paired first.
  TraceComparison compare() const {
    std::vector<std::size_t> leftBefore;
    std::vector<std::size_t> leftAfter(after_.runs.size());
    std::iota(leftAfter.begin(), leftAfter.end(), 0);
    std::size_t steps = 0;
    for (std::size_t index = 0; index < before_.runs.size(); ++index) {
      const TraceRun& run = before_.runs[index];
      const auto partner = std::ranges::find_if(
          leftAfter, [&](std::size_t other) { return agree(run, after_.runs[other]); });
      if (partner == leftAfter.end()) {
        leftBefore.push_back(index);
      } else {
        steps += equalSteps(run, after_.runs[*partner]);
        leftAfter.erase(partner);
      }
    }
    if (!leftBefore.empty() && !leftAfter.empty()) {
      return {true, describe(before_.runs[leftBefore[0]], leftAfter[0])};
    }
    if (!isCut_ && leftBefore.size() != leftAfter.size()) {
      return {true, leftBefore.empty() ? fmt::format("only one trace has this:\n+ {}\n",
                                                     runText(after_, leftAfter[0]))
                                       : fmt::format("only one trace has this:\n- {}\n",
                                                     runText(before_, leftBefore[0]))};
    }
    if (before_.runs.empty() && after_.runs.empty()) {
      return {false, "nothing ran in either trace\n"};
    }
    return {false, fmt::format("the traces agree in {} {} steps\n", isCut_ ? "their first" : "all",
                               steps)};
  }

private:
  bool agree(const TracedValue& a, const TracedValue& b, bool isFloat) const {
    using enum TracedValue::Form;
    if (a.form == Unknown || b.form == Unknown) {
      return true;
    }
    if (a.form == LaneBit && b.form == TwoWords) {
      // A draw's lane may be any.
      const u64 lanes = after_.subject.stage == gcn::Stage::Compute
                            ? u64{1} << after_.subject.thread % gcn::waveSize
                            : ~u64{0};
      return ((a.bits != 0 ? b.bits : ~b.bits) & lanes) != 0;
    }
    if (a.form == TwoWords && b.form == LaneBit) {
      return agree(b, a, isFloat);
    }
    if (a.bits == b.bits) {
      return true;
    }
    if (a.form == Word) {
      const auto x = static_cast<u32>(a.bits);
      const auto y = static_cast<u32>(b.bits);
      return areClose<float>(x, y, ulps_) || (isFloat && areBothNan<float>(x, y));
    }
    return isFloat && a.name.starts_with("v[") &&
           (areClose<double>(a.bits, b.bits, ulps_) || areBothNan<double>(a.bits, b.bits));
  }

  bool agree(const TraceStep& a, const TraceStep& b) const {
    const std::string_view name = mnemonicOf(a.instruction);
    if (a.dependsOnPc && b.dependsOnPc) {
      return name == mnemonicOf(b.instruction);
    }
    // In a conversion's name, the result's type comes first.
    const bool isFloat = name.starts_with("v_cvt_")
                             ? name.starts_with("v_cvt_f")
                             : name.find("_f32") != std::string_view::npos ||
                                   name.find("_f64") != std::string_view::npos;
    return withoutTarget(a.instruction) == withoutTarget(b.instruction) &&
           std::ranges::equal(a.values, b.values, [&](const TracedValue& x, const TracedValue& y) {
             return agree(x, y, isFloat);
           });
  }

  std::size_t equalSteps(const TraceRun& a, const TraceRun& b) const {
    const auto stepsAgree = [&](const TraceStep& x, const TraceStep& y) { return agree(x, y); };
    return std::ranges::mismatch(a.steps, b.steps, stepsAgree).in1 - a.steps.begin();
  }

  bool agree(const TraceRun& a, const TraceRun& b) const {
    const bool areOfOneInstance = after_.subject.stage != gcn::Stage::Vertex || a.mark == b.mark;
    return areOfOneInstance && equalSteps(a, b) == std::min(a.steps.size(), b.steps.size()) &&
           (isCut_ || (a.steps.size() == b.steps.size() && a.isDiscarded == b.isDiscarded));
  }

  std::string describe(const TraceRun& before, std::size_t index) const {
    constexpr std::size_t stepsOfContext = 3;
    const TraceRun& after = after_.runs[index];
    const std::size_t first = equalSteps(before, after);
    std::string text = fmt::format("the first difference is in step {} of {}\n", first + 1,
                                   runText(after_, index));
    for (std::size_t step = first - std::min(first, stepsOfContext); step < first; ++step) {
      text += fmt::format("  {}\n", stepText(after.steps[step]));
    }
    const auto lineOf = [&](const TraceRun& run) {
      return first < run.steps.size() ? stepText(run.steps[first])
             : run.isDiscarded        ? "the fragment is discarded"
                                      : "the end";
    };
    return text + fmt::format("- {}\n+ {}\n", lineOf(before), lineOf(after));
  }

  const Trace& before_;
  const Trace& after_;
  u32 ulps_;
  bool isCut_;
};

} // namespace

TraceComparison compareTraces(Trace before, Trace after, u32 ulps) {
  std::ranges::for_each(before.runs, markUsesOfPc);
  std::ranges::for_each(after.runs, markUsesOfPc);
  return TraceComparer(before, after, ulps).compare();
}

} // namespace gcnspv::cli
