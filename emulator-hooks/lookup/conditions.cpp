#include "emulator-hooks/lookup/conditions.hpp"

#include "emulator-hooks/lookup/word_stream.hpp"

namespace gcnspv::lookup {
namespace {

using PlanNode = ResourcePlan::Node;

u32 append(ResourcePlan& plan, const ResourcePlan::Operation& step) {
  plan.steps.push_back(step);
  return static_cast<u32>(plan.steps.size() - 1);
}

void requireWords(ResourcePlan& plan, const ResourcePlan::CalledCode& code) {
  u32 base = indexOf(code.address);
  auto offset = static_cast<u32>(code.offset);
  if (code.offset != offset) {
    const u32 distance = append(plan, {.op = ir::Op::Constant,
                                       .resultWidth = 64,
                                       .inputs = {offset, static_cast<u32>(code.offset >> 32)}});
    base = append(plan, {ir::Op::IAdd, 64, 64, false, {base, distance, base}});
    offset = 0;
  }
  for (const u32 word : code.words) {
    const u32 load = append(plan, {.op = ir::Op::ScalarLoad, .inputs = {base, offset}});
    plan.requirements.push_back({PlanNode{load}, ~0U, word});
    offset += 4;
  }
}

/// For each step, a hash of the expression that it ends. A malformed step is never live.
std::vector<Hash> idsOfSteps(const ResourcePlan& plan) {
  std::vector<Hash> ids;
  ids.reserve(plan.steps.size());
  for (const ResourcePlan::Operation& step : plan.steps) {
    std::array<Hash, 4> parts = {Hash{indexOf(step.op), join64(step.width, step.resultWidth)}};
    for (u32 i = 0; i < step.inputs.size(); ++i) {
      const u32 input = step.inputs[i];
      parts[i + 1] =
          i < ResourcePlan::inputCount(step.op) && input < ids.size() ? ids[input] : Hash{input};
    }
    ids.push_back(hashAll(parts));
  }
  return ids;
}

void addWords(WordWriter& out, std::span<const PlanNode> words, std::span<const Hash> ids) {
  for (const PlanNode word : words) {
    out.add(ids[indexOf(word)]);
  }
}

Hash idOf(const ResourcePlan::Aliasing& pair, std::span<const Hash> ids) {
  WordWriter out{{u32{pair.areApart}}};
  for (const auto& [words, use] : {pair.first, pair.second}) {
    const auto [unchecked, typedOffset, elementBytes, unit, usesOwnFormat, isIndexed] = use;
    addWords(out, words, ids);
    out.add(unchecked);
    out.words.insert(out.words.end(),
                     {typedOffset, elementBytes, unit, u32{usesOwnFormat}, u32{isIndexed}});
  }
  return out.hash();
}

Hash idOf(const ResourcePlan::ImageOverlap& pair, std::span<const Hash> ids) {
  WordWriter out{{u32{pair.otherIsBuffer}}};
  addWords(out, pair.image, ids);
  addWords(out, pair.other, ids);
  for (const auto [hasLevels, hasSlices] : {pair.imageReach, pair.otherReach}) {
    out.add(join64(u32{hasLevels}, u32{hasSlices}));
  }
  return out.hash();
}

} // namespace

ResourcePlan withOnlyConditions(const ResourcePlan& plan) {
  ResourcePlan bare = {.steps = plan.steps,
                       .requirements = plan.requirements,
                       .registers = plan.registers,
                       .aliasing = plan.aliasing,
                       .imageOverlaps = plan.imageOverlaps};
  for (const ResourcePlan::CalledCode& code : plan.calledCode) {
    requireWords(bare, code);
  }
  return bare;
}

std::vector<Condition> conditionsOf(const ResourcePlan& plan) {
  const ResourcePlan bare = withOnlyConditions(plan);
  const std::vector<Hash> ids = idsOfSteps(bare);
  std::vector<Condition> conditions;
  for (const ResourcePlan::Requirement& requirement : bare.requirements) {
    conditions.push_back({ids[indexOf(requirement.node)], requirement.mask});
  }
  for (const ResourcePlan::RegisterRequirement& requirement : bare.registers) {
    conditions.push_back({Hash{requirement.index}, requirement.mask});
  }
  for (const ResourcePlan::Aliasing& pair : bare.aliasing) {
    conditions.push_back({idOf(pair, ids), ~0U, true});
  }
  for (const ResourcePlan::ImageOverlap& pair : bare.imageOverlaps) {
    conditions.push_back({idOf(pair, ids), ~0U});
  }
  return conditions;
}

std::vector<u32> requiredValuesOf(const ResourcePlan& plan) {
  std::vector<u32> values;
  values.reserve(plan.requirements.size() + plan.registers.size());
  for (const ResourcePlan::Requirement& requirement : plan.requirements) {
    values.push_back(requirement.value);
  }
  for (const ResourcePlan::CalledCode& code : plan.calledCode) {
    values.insert(values.end(), code.words.begin(), code.words.end());
  }
  for (const ResourcePlan::RegisterRequirement& requirement : plan.registers) {
    values.push_back(requirement.value);
  }
  values.insert(values.end(), plan.aliasing.size(), 1);
  for (const ResourcePlan::ImageOverlap& pair : plan.imageOverlaps) {
    values.push_back(indexOf(pair.overlap));
  }
  return values;
}

ResourcePlan selectConditions(const ResourcePlan& plan, std::span<const u32> masks) {
  ResourcePlan bare = withOnlyConditions(plan);
  for (ResourcePlan::Operation& step : bare.steps) {
    step.mustBeMapped = false;
  }
  auto next = masks.begin();
  const auto select = [&](auto& list) {
    for (auto item : std::exchange(list, {})) {
      if (const u32 mask = *next++; mask != 0) {
        if constexpr (requires { item.mask; }) {
          item.mask = mask;
        }
        list.push_back(item);
      }
    }
  };
  select(bare.requirements);
  select(bare.registers);
  select(bare.aliasing);
  select(bare.imageOverlaps);
  return bare;
}

} // namespace gcnspv::lookup
