#include "emulator-hooks/lookup/program.hpp"

#include "emulator-hooks/lookup/archive.hpp"

namespace gcnspv::lookup {

std::shared_ptr<Outcome> Program::draft(const ResourcePlan& plan, gcn::Stage stage, bool refuses,
                                        Budget& budget) const {
  WordWriter out;
  out.add(key);
  writeShape(out, plan);
  const Hash shape = out.hash();
  auto outcome = std::make_shared<Outcome>();
  outcome->family = (refuses ? refusals : variants).findFamily(shape);
  if (!outcome->family) {
    outcome->family = std::make_shared<Family>(plan, stage, shape, refuses, budget);
  }
  outcome->values = requiredValuesOf(plan);
  constexpr u64 inTablesAndTree = 640;
  outcome->charge(budget, sizeof(Outcome) + inTablesAndTree + 4 * outcome->values.capacity());
  return outcome;
}

bool Program::drop(const std::function<bool(const Outcome&)>& goes, Garbage& garbage) {
  refusals.removeIf(goes, garbage);
  return variants.removeIf(goes, garbage);
}

void Program::weigh(Census& census) const {
  // What is shared goes with the last of its users.
  std::map<const Resident*, u64> shared = {{this, 1}};
  for (const OutcomeSet* set : {&variants, &refusals}) {
    for (const std::shared_ptr<Outcome>& outcome : set->all()) {
      const u64 frame = outcome->lastUsed();
      census[frame] += outcome->bytes() + (outcome->translated ? outcome->translated->bytes() : 0) +
                       (outcome->replacement ? outcome->replacement->bytes() : 0);
      for (u64* last : {&shared[this], &shared[outcome->family.get()]}) {
        *last = std::max(*last, frame);
      }
    }
  }
  for (const auto& [resident, frame] : shared) {
    census[frame] += resident->bytes();
  }
}

} // namespace gcnspv::lookup
