#pragma once

#include "emulator-hooks/lookup/hash.hpp"
#include "transform/resources/resource_plan.hpp"

// What plans ask of a draw, in a form in which different plans can be compared. Lists are in the
// order of CompiledPlan::observe.

namespace gcnspv::lookup {

/// Some bits of a register or of a computed word, or how two descriptors lie to each other.
struct Condition {
  Hash id; ///< Equal in all plans that compute the same thing.
  u32 mask;
  /// A plan lists it only where it holds, and is otherwise right either way.
  bool isOptional = false;
};

/// The plan without its bindings, and with its called code as requirements of single words.
ResourcePlan withOnlyConditions(const ResourcePlan& plan);

std::vector<Condition> conditionsOf(const ResourcePlan& plan);
/// What they come to in the draws that the plan's translation is right for.
std::vector<u32> requiredValuesOf(const ResourcePlan& plan);

/// A plan that observes just these bits of each condition, and leaves out those that have none.
ResourcePlan selectConditions(const ResourcePlan& plan, std::span<const u32> masks);

} // namespace gcnspv::lookup
