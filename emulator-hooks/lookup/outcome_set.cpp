#include "emulator-hooks/lookup/outcome_set.hpp"

namespace gcnspv::lookup {

[[gnu::noinline]] const Outcome* OutcomeSet::Index::search(const Family& tried,
                                                           const std::optional<Hash>& key,
                                                           const gcn::Registers& registers,
                                                           const gcn::GuestMemory& memory,
                                                           PlanOutput& out) const {
  if (const Outcome* relative = key ? outcomes.find(*key) : nullptr) {
    return relative;
  }
  const Outcome* found = tree.search(registers, memory, out, [&](const Family& family) {
    const auto other = &family != &tried ? family.keyFor(registers, memory, out) : std::nullopt;
    return other ? outcomes.find(*other) : nullptr;
  });
  if (found != nullptr) {
    recent.store(found, std::memory_order_release);
  }
  return found;
}

void OutcomeSet::Index::adopt(const std::shared_ptr<Outcome>& outcome) {
  families.try_emplace(outcome->family->shape(), outcome->family);
  recent = &outcomes.insert(outcome);
}

std::shared_ptr<const Family> OutcomeSet::findFamily(const Hash& shape) const {
  if (!owned_) {
    return nullptr;
  }
  const auto known = owned_->families.find(shape);
  return known != owned_->families.end() ? known->second : nullptr;
}

std::span<const std::shared_ptr<Outcome>> OutcomeSet::all() const {
  return owned_ ? owned_->outcomes.nodes() : std::span<const std::shared_ptr<Outcome>>();
}

const Outcome& OutcomeSet::add(const std::shared_ptr<Outcome>& outcome, Garbage& garbage) {
  if (!owned_) {
    owned_ = std::make_shared<Index>();
    index_ = owned_.get();
  }
  owned_->adopt(outcome);
  owned_->tree.insert(*outcome, garbage);
  return *outcome;
}

bool OutcomeSet::removeIf(const std::function<bool(const Outcome&)>& goes, Garbage& garbage) {
  std::vector<std::shared_ptr<Outcome>> kept;
  for (const std::shared_ptr<Outcome>& outcome : all()) {
    if (goes(*outcome)) {
      garbage.addHandedOut(outcome->translated);
      garbage.addHandedOut(outcome->replacement);
    } else {
      kept.push_back(outcome);
    }
  }
  if (kept.size() == all().size()) {
    return false;
  }
  std::shared_ptr<Index> index;
  if (!kept.empty()) {
    index = std::make_shared<Index>();
    std::vector<const Outcome*> outcomes;
    for (const std::shared_ptr<Outcome>& outcome : kept) {
      index->adopt(outcome);
      outcomes.push_back(outcome.get());
    }
    index->tree.fill(outcomes, garbage);
  }
  garbage.add(owned_);
  index_ = index.get();
  owned_ = std::move(index);
  return true;
}

} // namespace gcnspv::lookup
