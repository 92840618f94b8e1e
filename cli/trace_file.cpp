#include "cli/trace.hpp"

#include "cli/reflection_json.hpp"
#include "emulator-hooks/cases/json_field.hpp"
#include "ir/evaluate.hpp"

#include <nlohmann/json.hpp>

namespace gcnspv::cli {
namespace {

using nlohmann::ordered_json;

constexpr u32 traceFormatVersion = 1;
/// By TracedValue::Form, from the second on.
constexpr std::array<const char*, 3> valueKeys = {"lane_bit", "word", "pair"};

ordered_json jsonOf(const TraceStep& step) {
  ordered_json values = ordered_json::array();
  for (const auto& [name, form, bits] : step.values) {
    values.push_back({{"register", name}});
    if (form != TracedValue::Form::Unknown) {
      values.back()[valueKeys[indexOf(form) - 1]] = fmt::format("{:#x}", bits);
    }
  }
  return {{"address", fmt::format("{:#x}", step.address)},
          {"instruction", step.instruction},
          {"values", values}};
}

TraceStep readStep(const JsonField& field) {
  TraceStep step{field["address"].integer(0, ~u64{0}), field["instruction"].text()};
  for (const JsonField& each : field["values"].elements()) {
    each.allowKeys({"register", valueKeys[0], valueKeys[1], valueKeys[2]});
    TracedValue& value = step.values.emplace_back(TracedValue{each["register"].text()});
    for (u32 index = 0; index < valueKeys.size(); ++index) {
      if (const auto bits = each.find(valueKeys[index])) {
        value.form = static_cast<TracedValue::Form>(index + 1);
        value.bits = bits->integer(0, ir::allOnes(index == 0 ? 1 : 32 * index));
      }
    }
  }
  return step;
}

TraceSubject readSubject(const JsonField& root) {
  const std::vector<std::string_view> stages(gcn::stageNames.begin(),
                                             &gcn::stageNames[indexOf(gcn::Stage::Pixel) + 1]);
  TraceSubject subject{static_cast<gcn::Stage>(root["stage"].choice(stages))};
  const std::vector<JsonField> place = root["place"].elements();
  if (place.size() != subject.place.size()) {
    root["place"].reject("expected three numbers");
  }
  std::ranges::transform(place, subject.place.begin(),
                         [](const JsonField& number) { return number.word(); });
  subject.thread = root["thread"].word();
  if (const auto instance = root.find("instance")) {
    subject.instance = instance->word();
  }
  return subject;
}

} // namespace

bool isSavedTrace(std::string_view json) {
  return JsonField::parse(json).find("trace_format").has_value();
}

Trace parseTrace(std::string_view json) {
  const JsonField root = JsonField::parse(json);
  if (!root.find("trace_format")) {
    fail(ErrorCode::BadInput, "not a trace: `gcnspv trace CASE ... -o FILE` saves one");
  }
  root["trace_format"].word(traceFormatVersion, traceFormatVersion);
  Trace trace{readSubject(root), root["taken_on"].text(), {}, root["full"].truth()};
  for (const JsonField& field : root["runs"].elements()) {
    TraceRun& run =
        trace.runs.emplace_back(TraceRun{field["mark"].word(), {}, field["discarded"].truth()});
    std::ranges::transform(field["steps"].elements(), std::back_inserter(run.steps), readStep);
  }
  return trace;
}

std::string formatTrace(const Trace& trace) {
  ordered_json json = {{"trace_format", traceFormatVersion},
                       {"taken_on", trace.takenOn},
                       {"stage", gcn::stageNames[indexOf(trace.subject.stage)]},
                       {"place", trace.subject.place},
                       {"thread", trace.subject.thread}};
  if (trace.subject.instance) {
    json["instance"] = *trace.subject.instance;
  }
  json["full"] = trace.isFull;
  json["runs"] = ordered_json::array();
  for (const TraceRun& run : trace.runs) {
    ordered_json steps = ordered_json::array();
    std::ranges::transform(run.steps, std::back_inserter(steps), jsonOf);
    json["runs"].push_back(
        {{"mark", run.mark}, {"discarded", run.isDiscarded}, {"steps", std::move(steps)}});
  }
  return json.dump(1, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

} // namespace gcnspv::cli
