#include "cli/reflection_json.hpp"

#include "gcn/isa/register_map.hpp"

#include <fmt/format.h>

namespace gcnspv::cli {
namespace {

using ir::Op;
using PlanOperation = ResourcePlan::Operation;

/// Steps share their inputs, so the whole text could be of exponential length.
constexpr u32 mostStepsShown = 48;

class PlanText {
public:
  explicit PlanText(const ResourcePlan& plan) : plan_(plan) {}

  std::string of(u32 node) {
    if (++shown_ > mostStepsShown) {
      return "...";
    }
    const PlanOperation& step = plan_.steps[node];
    const auto [a, b, c] = step.inputs;
    switch (step.op) {
    case Op::Constant:
      return b == 0 && a <= 64 ? fmt::format("{}", a) : fmt::format("{:#x}", join64(a, b));
    case Op::UserData:
      return fmt::format("s{}", a);
    case Op::CodeAddress:
      return "code";
    case Op::LookupSerial:
      return "serial";
    case Op::RegisterWord:
      return gcn::registerName(a);
    case Op::ScalarLoad:
      return fmt::format("load({})", addressOf(step));
    default:
      return step.op == Op::Pack64 && follows(a, b, 1) ? run(a, 2) : call(step);
    }
  }

  /// Whether `later` is the word that lies `distance` behind `first`.
  bool follows(u32 first, u32 later, u32 distance) const {
    PlanOperation expected = plan_.steps[first];
    const PlanOperation& found = plan_.steps[later];
    if (expected.op == Op::UserData) {
      expected.inputs[0] += distance;
    } else if (expected.op == Op::ScalarLoad) {
      expected.inputs[1] += 4 * distance;
    } else {
      return false;
    }
    return found.op == expected.op && found.inputs == expected.inputs;
  }

  std::string run(u32 first, u32 count) {
    const PlanOperation& step = plan_.steps[first];
    return step.op == Op::UserData
               ? fmt::format("s[{}:{}]", step.inputs[0], step.inputs[0] + count - 1)
               : fmt::format("load{}({})", count, addressOf(step));
  }

private:
  std::string addressOf(const PlanOperation& load) {
    const std::string base = of(load.inputs[0]);
    return load.inputs[1] == 0 ? base : fmt::format("{} + {:#x}", base, load.inputs[1]);
  }

  /// An input that the operation does not have repeats the first.
  std::string call(const PlanOperation& step) {
    const auto [a, b, c] = step.inputs;
    std::string text = fmt::format("{}({}", nameOf(step.op), of(a));
    if (b != a || c != a) {
      text += ", " + of(b);
    }
    if (c != a) {
      text += ", " + of(c);
    }
    return text + ")";
  }

  const ResourcePlan& plan_;
  u32 shown_ = 0;
};

} // namespace

std::string describeValue(const ResourcePlan& plan, ResourcePlan::Node node) {
  return PlanText(plan).of(indexOf(node));
}

std::string describeDescriptor(const ResourcePlan& plan,
                               std::span<const ResourcePlan::Node> words) {
  PlanText text(plan);
  u32 inRow = 1;
  while (inRow < words.size() && text.follows(indexOf(words[0]), indexOf(words[inRow]), inRow)) {
    ++inRow;
  }
  std::string described =
      inRow > 1 ? text.run(indexOf(words[0]), inRow) : text.of(indexOf(words[0]));
  for (const ResourcePlan::Node word : words.subspan(inRow)) {
    described += ", " + describeValue(plan, word);
  }
  return described;
}

} // namespace gcnspv::cli
