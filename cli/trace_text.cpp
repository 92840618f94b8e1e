#include "cli/trace.hpp"

#include "gcn/interpreter/floats.hpp"

#include <fmt/ranges.h>

namespace gcnspv::cli {
namespace {

bool mentions(const TraceStep& step, std::string_view part) {
  return step.instruction.find(part) != std::string::npos;
}

std::string halvesText(u32 bits) {
  using namespace gcn::interpreter;
  return fmt::format("{:#010x} ({:.5g}, {:.5g})", bits, fromSmallFloat(bits & 0xffff, halfFraction),
                     fromSmallFloat(bits >> 16, halfFraction));
}

/// Registers have no types, so a word is read as whatever it is likely to be.
std::string wordText(u32 bits, const TraceStep& step) {
  if (mentions(step, "v_cvt_pkrtz_f16")) {
    return halvesText(bits);
  }
  if (mentions(step, "v_cvt_pk") || mentions(step, " compr")) {
    return fmt::format("{:#010x}", bits);
  }
  const auto integer = static_cast<i32>(bits);
  if (constexpr i32 smallest = 1 << 23; integer > -smallest / 8 && integer < smallest) {
    return fmt::format("{:#010x} ({})", bits, integer);
  }
  return fmt::format("{:#010x} ({:#})", bits, std::bit_cast<float>(bits));
}

std::string valueText(const TracedValue& value, const TraceStep& step) {
  switch (value.form) {
  case TracedValue::Form::Unknown:
    return "?";
  case TracedValue::Form::LaneBit:
    return value.bits != 0 ? "on" : "off";
  case TracedValue::Form::Word:
    return value.name == "scc" ? std::to_string(value.bits)
                               : wordText(static_cast<u32>(value.bits), step);
  default:
    return mentions(step, "_f64") && value.name.starts_with("v[")
               ? fmt::format("{:#018x} ({:#})", value.bits, std::bit_cast<double>(value.bits))
               : fmt::format("{:#018x}", value.bits);
  }
}

} // namespace

std::string subjectText(const TraceSubject& subject) {
  switch (subject.stage) {
  case gcn::Stage::Pixel:
    return fmt::format("pixel {},{}", subject.place[0], subject.place[1]);
  case gcn::Stage::Vertex:
    return fmt::format("vertex {}", subject.place[0]);
  default:
    return fmt::format("lane {} of wave {} in workgroup {}", subject.thread % gcn::waveSize,
                       subject.thread / gcn::waveSize, fmt::join(subject.place, ","));
  }
}

std::string runText(const Trace& trace, std::size_t run) {
  const std::string subject = subjectText(trace.subject);
  const u32 mark = trace.runs[run].mark;
  switch (trace.subject.stage) {
  case gcn::Stage::Pixel:
    return fmt::format("{}, fragment {} of {}, at depth {}", subject, run + 1, trace.runs.size(),
                       std::bit_cast<float>(mark));
  case gcn::Stage::Vertex:
    return fmt::format("{} of instance {}", subject, mark);
  default:
    return subjectText(trace.subject);
  }
}

std::string stepText(const TraceStep& step) {
  std::vector<std::string> values;
  for (const TracedValue& value : step.values) {
    // Every operation on masks writes SCC, and few programs read that.
    if (value.name != "scc" || value.form != TracedValue::Form::Unknown) {
      values.push_back(fmt::format("{} = {}", value.name, valueText(value, step)));
    }
  }
  return oneLine(values.empty() ? fmt::format("{:#x}  {}", step.address, step.instruction)
                                : fmt::format("{:#x}  {:<40}  {}", step.address, step.instruction,
                                              fmt::join(values, ", ")));
}

std::string listingOf(const Trace& trace) {
  const TraceSubject& subject = trace.subject;
  if (trace.runs.empty() && !trace.isFull) {
    return subject.stage == gcn::Stage::Pixel
               ? fmt::format("the pixel shader did not run for {}: nothing covered it, or an early "
                             "depth or stencil test rejected all that did\n",
                             subjectText(subject))
               : fmt::format("the shader did not run for {}{}\n", subjectText(subject),
                             subject.instance ? fmt::format(" of instance {}", *subject.instance)
                                              : "");
  }
  std::string text;
  for (std::size_t index = 0; index < trace.runs.size(); ++index) {
    text += fmt::format("{}{}\n", index != 0 ? "\n" : "", runText(trace, index));
    for (const TraceStep& step : trace.runs[index].steps) {
      text += fmt::format("  {}\n", stepText(step));
    }
    text += trace.runs[index].isDiscarded ? "  the fragment is discarded\n" : "";
  }
  return text;
}

} // namespace gcnspv::cli
