#include "transform/resources/thread_forms.hpp"

#include "gcn/guest_operations.hpp"
#include "ir/evaluate.hpp"

#include <bit>

namespace gcnspv {

using ir::Id;
using ir::Op;

Conditions ThreadForms::conditionsOf(Id value) {
  return conditionsOf(value, 0);
}

Conditions ThreadForms::conditionsOf(Id value, u32 depth) {
  const Op op = module_[value].op;
  if (op == Op::LaunchMask ||
      module_.constantBits(value) == ir::allOnes(ir::widthOf(module_[value].type))) {
    return {};
  }
  const auto of = [&](u32 i) { return conditionsOf(module_.operand(value, i), depth + 1); };
  switch (depth < deepest && ++steps_ < mostSteps ? op : Op::Nop) {
  case Op::LaneBit:
  case Op::Ballot:
    return of(0);
  case Op::BitwiseAnd:
  case Op::LogicalAnd: {
    Conditions both;
    std::ranges::set_union(of(0), of(1), std::back_inserter(both));
    return both;
  }
  case Op::BitwiseOr:
  case Op::LogicalOr: {
    // That is how a narrowed EXEC is restored.
    Conditions first = of(0);
    Conditions second = of(1);
    if (first.size() > second.size()) {
      first.swap(second);
    }
    if (std::ranges::includes(second, first)) {
      return first;
    }
    break;
  }
  case Op::Not:
  case Op::LogicalNot:
    if (const Conditions inner = of(0); inner.size() == 1) {
      return {{inner[0].value, !inner[0].isNegated}};
    }
    break;
  default:
    break;
  }
  return {{value}};
}

Id ThreadForms::unguarded(Id value) {
  while (true) {
    const Op op = module_[value].op;
    if (op == Op::Bitcast) {
      value = module_.operand(value, 0);
    } else if (op == Op::Select &&
               std::ranges::includes(assumed, conditionsOf(module_.operand(value, 0)))) {
      value = module_.operand(value, 1);
    } else {
      return value;
    }
  }
}

std::optional<ThreadForm> ThreadForms::formOf(Id value) {
  return formOf(value, 0);
}

std::optional<ThreadForm> ThreadForms::formOf(Id value, u32 depth) {
  value = unguarded(value);
  if (ir::widthOf(module_[value].type) != 32 || depth == deepest || ++steps_ >= mostSteps) {
    return std::nullopt;
  }
  if (const auto bits = module_.constantBits(value)) {
    return ThreadForm{.constant = static_cast<u32>(*bits)};
  }
  const Op op = module_[value].op;
  // The constant of a sum stays apart, as neighbouring accesses differ by it.
  if (const auto node = op != Op::IAdd ? tracer_.trace(value) : ResourcePlan::Node::None;
      node != ResourcePlan::Node::None) {
    return ThreadForm{.traced = node};
  }
  const auto of = [&](u32 i) { return formOf(module_.operand(value, i), depth + 1); };
  switch (op) {
  case Op::LaneInput:
  case Op::WaveInput:
    return formOfInput(value);
  case Op::BitFieldUExtract:
  case Op::BitFieldSExtract: {
    const u64 width = module_.constantBits(module_.operand(value, 2)).value_or(0);
    const auto whole = of(0);
    if (!whole || module_.constantBits(module_.operand(value, 1)) != 0 || width - 1 >= 31) {
      return std::nullopt;
    }
    return keptBy(*whole, ((1U << width) - 1) >> u32{op == Op::BitFieldSExtract});
  }
  case Op::IAdd:
  case Op::ISub:
  case Op::IMul:
  case Op::ShiftLeftLogical:
  case Op::BitwiseAnd:
  case Op::BitwiseOr: {
    const auto a = of(0);
    const auto b = of(1);
    return a && b ? combine(op, *a, *b) : std::nullopt;
  }
  default:
    return std::nullopt;
  }
}

std::optional<ThreadForm> ThreadForms::formOfInput(Id input) const {
  const auto which = static_cast<gcn::SystemValue>(module_.literal(input, 0));
  const bool isAlongX = module_.literal(input, 1) == 0;
  if (which == gcn::SystemValue::ThreadId) {
    return ThreadForm{.perThread = u32{isAlongX}};
  }
  return which == gcn::SystemValue::WorkgroupId && isAlongX
             ? std::optional(ThreadForm{.perGroup = 1})
             : std::nullopt;
}

std::optional<ThreadForm> ThreadForms::combine(Op op, const ThreadForm& a, const ThreadForm& b) {
  if (op == Op::IAdd || op == Op::ISub) {
    return sum(a, op == Op::IAdd ? b : times(b, ~0U));
  }
  if (op == Op::BitwiseOr) {
    return (possibleBits(a) & possibleBits(b)) == 0 ? std::optional(sum(a, b)) : std::nullopt;
  }
  if (!b.isConstant()) {
    return a.isConstant() && op != Op::ShiftLeftLogical ? combine(op, b, a) : std::nullopt;
  }
  if (op == Op::ShiftLeftLogical) {
    return b.constant < 32 ? std::optional(times(a, 1U << b.constant)) : std::nullopt;
  }
  return op == Op::IMul ? times(a, b.constant) : keptBy(a, b.constant);
}

ThreadForm ThreadForms::sum(const ThreadForm& a, const ThreadForm& b) {
  constexpr auto none = ResourcePlan::Node::None;
  // None is the greatest.
  const auto [first, second] = std::minmax(a.traced, b.traced);
  return {a.perGroup + b.perGroup, a.perThread + b.perThread, a.constant + b.constant,
          second == none ? first : tracer_.apply(Op::IAdd, 32, first, second)};
}

ThreadForm ThreadForms::times(const ThreadForm& form, u32 factor) {
  return {form.perGroup * factor, form.perThread * factor, form.constant * factor,
          form.traced == ResourcePlan::Node::None
              ? form.traced
              : tracer_.apply(Op::IMul, 32, form.traced, tracer_.constant(factor))};
}

u64 ThreadForms::highestInFirstGroup(const ThreadForm& form) const {
  return u64{form.perThread} * (threads_ - 1) + form.constant;
}

/// Compilers multiply with 24 bits where they know that an id has no more.
std::optional<ThreadForm> ThreadForms::keptBy(const ThreadForm& form, u32 mask) {
  constexpr u32 narrowest = (1U << 23) - 1;
  const u64 highest = highestInFirstGroup(form);
  if (form.traced != ResourcePlan::Node::None || !std::has_single_bit(u64{mask} + 1) ||
      highest > mask || (form.perGroup != 0 && mask < narrowest)) {
    return std::nullopt;
  }
  if (form.perGroup != 0) {
    mostWorkgroups =
        static_cast<u32>(std::min<u64>(mostWorkgroups, (mask - highest) / form.perGroup + 1));
  }
  return form;
}

u32 ThreadForms::possibleBits(const ThreadForm& form) const {
  if (form.isConstant()) {
    return form.constant;
  }
  if (form.traced != ResourcePlan::Node::None) {
    return ~0U;
  }
  const auto fromLowest = [](u32 bits) { return bits | (0 - bits); };
  const auto below = static_cast<u32>(std::bit_ceil(highestInFirstGroup(form) + 1) - 1);
  return fromLowest(form.perGroup) | (below & fromLowest(form.perThread | form.constant));
}

ResourcePlan::Node ThreadForms::startOf(const ThreadForm& form) {
  if (form.traced == ResourcePlan::Node::None) {
    return tracer_.constant(form.constant);
  }
  return form.constant == 0
             ? form.traced
             : tracer_.apply(Op::IAdd, 32, form.traced, tracer_.constant(form.constant));
}

} // namespace gcnspv
