#include "emulator-hooks/lookup/decision_tree.hpp"

#include <numeric>
#include <ranges>
#include <set>

namespace gcnspv::lookup {
namespace {

/// Spares a read that runs past the end of a short table from being repeated word by word.
class ZeroPaddedMemory final : public gcn::GuestMemory {
public:
  explicit ZeroPaddedMemory(const gcn::GuestMemory& memory) : memory_(memory) {}

  std::size_t read(u64 address, std::span<std::byte> into) const override {
    std::ranges::fill(into.subspan(memory_.read(address, into)), std::byte{});
    return into.size();
  }

private:
  const gcn::GuestMemory& memory_;
};

} // namespace

const DecisionTree::Node* DecisionTree::Shortcut::follow(const gcn::Registers& registers,
                                                         const gcn::GuestMemory& memory,
                                                         PlanOutput& out) const {
  const std::vector<u32>& values = selector->observe(registers, ZeroPaddedMemory(memory), out);
  const auto failed = std::ranges::find_if(checks, [&](const Check& check) {
    return (values[check.place] & check.mask) != check.value;
  });
  return (failed != checks.end() ? chain[failed->depth] : chain.back()).get();
}

class DecisionTree::Builder {
public:
  using Outcomes = std::vector<const Outcome*>;
  /// Of each condition, the bits that nodes further up have tested.
  using Known = std::map<Hash, u32>;

  void insert(Branch& root, const Outcome& outcome, Garbage& garbage) {
    const Family& family = *outcome.family;
    Known known;
    Branch* branch = &root;
    for (Node* node = root.owned.get();; node = branch->owned.get()) {
      if (node != nullptr && std::ranges::count(node->families, &family) != 0) {
        return node->outcomes.push_back(&outcome);
      }
      if (node == nullptr || !node->families.empty() || !hasAll(family, node->tested)) {
        Outcomes outcomes = node != nullptr ? node->outcomes : Outcomes();
        outcomes.push_back(&outcome);
        if (node != nullptr) {
          garbage.add(branch->owned);
        }
        return plant(*branch, outcomes, known);
      }
      node->outcomes.push_back(&outcome);
      node->hasChanged = true;
      learn(known, node->tested);
      branch = &branchOf(*node, keyOf(outcome, node->tested));
    }
  }

  void plant(Branch& branch, const Outcomes& outcomes, const Known& known) {
    auto node = std::make_shared<Node>();
    node->outcomes = outcomes;
    std::set<const Family*> seen;
    for (const auto* newer : std::views::reverse(outcomes)) {
      if (const Family* family = newer->family.get(); seen.insert(family).second) {
        node->families.push_back(family);
      }
    }
    if (node->families.size() > 1) {
      if (splitOnCommon(*node, known)) {
        node->families = {};
      } else {
        splitOnOptional(*node, known);
      }
    }
    branch.node = node.get();
    branch.owned = std::move(node);
  }

  /// Renews the shortcuts at and below a branch. A chain goes on through the fullest branch.
  void shorten(Branch& head, Garbage& garbage) {
    std::vector<std::shared_ptr<const Node>> chain = {head.owned};
    for (Node* node = head.owned.get(); node->families.empty();) {
      const auto& branches = node->branches.nodes();
      Branch& fullest = **std::ranges::max_element(branches, {}, [](const auto& branch) {
        return branch->owned ? branch->owned->outcomes.size() : 0;
      });
      for (const std::shared_ptr<Branch>& branch : branches) {
        if (branch.get() != &fullest && branch->owned && branch->owned->hasChanged) {
          shorten(*branch, garbage);
        }
      }
      setShortcut(fullest, nullptr, garbage);
      node = fullest.owned.get();
      node->hasChanged = true; // Should it come to head a chain, it will need a shortcut.
      chain.push_back(fullest.owned);
    }
    constexpr std::size_t longestWalked = 3;
    setShortcut(head, chain.size() > longestWalked ? shortcutOver(std::move(chain)) : nullptr,
                garbage);
    head.owned->hasChanged = false;
  }

private:
  struct Listing {
    std::vector<Condition> conditions;
    std::map<Hash, u32> places;

    u32 maskOf(const Hash& id) const {
      const auto place = places.find(id);
      return place != places.end() ? conditions[place->second].mask : 0;
    }
  };

  const Listing& listingOf(const Family& family) {
    const auto [entry, isNew] = listings_.try_emplace(&family);
    Listing& listing = entry->second;
    if (isNew) {
      listing.conditions = conditionsOf(family.plan());
      for (u32 place = 0; place < listing.conditions.size(); ++place) {
        listing.places.emplace(listing.conditions[place].id, place);
      }
    }
    return listing;
  }

  static void learn(Known& known, std::span<const Condition> tested) {
    for (const Condition& condition : tested) {
      known[condition.id] |= condition.mask;
    }
  }

  static u32 unknownBits(const Condition& condition, const Known& known) {
    const auto bits = known.find(condition.id);
    return condition.mask & ~(bits != known.end() ? bits->second : 0);
  }

  static Branch& branchOf(Node& node, const Hash& key) {
    Branch* known = node.branches.find(key);
    return known != nullptr ? *known
                            : node.branches.insert(std::shared_ptr<Branch>(new Branch{key}));
  }

  static void setShortcut(Branch& branch, std::shared_ptr<const Shortcut> shortcut,
                          Garbage& garbage) {
    if (branch.ownedShortcut) {
      garbage.add(branch.ownedShortcut);
    }
    branch.shortcut = shortcut.get();
    branch.ownedShortcut = std::move(shortcut);
  }

  std::shared_ptr<Shortcut> shortcutOver(std::vector<std::shared_ptr<const Node>> chain) {
    const Outcome& model = *chain.back()->outcomes[0];
    const Listing& listing = listingOf(*model.family);
    auto shortcut = std::make_shared<Shortcut>();
    std::vector<u32> masks(listing.conditions.size());
    for (u32 depth = 0; depth + 1 < chain.size(); ++depth) {
      for (const Condition& condition : chain[depth]->tested) {
        const u32 place = listing.places.at(condition.id);
        masks[place] |= condition.mask;
        shortcut->checks.push_back(
            {place, condition.mask, model.values[place] & condition.mask, depth});
      }
    }
    std::vector<u32> placesAmongSelected(masks.size());
    std::transform_exclusive_scan(masks.begin(), masks.end(), placesAmongSelected.begin(), 0U,
                                  std::plus(), [](u32 mask) { return u32{mask != 0}; });
    for (Shortcut::Check& check : shortcut->checks) {
      check.place = placesAmongSelected[check.place];
    }
    shortcut->selector = selectorFor(*model.family, masks);
    shortcut->chain = std::move(chain);
    return shortcut;
  }

  static std::unique_ptr<CompiledPlan> selectorFor(const Family& model,
                                                   std::span<const u32> masks) {
    return std::make_unique<CompiledPlan>(selectConditions(model.plan(), masks), model.stage(),
                                          Hash{});
  }

  bool hasAll(const Family& family, std::span<const Condition> tested) {
    const Listing& listing = listingOf(family);
    return std::ranges::all_of(
        tested, [&](const Condition& each) { return (each.mask & ~listing.maskOf(each.id)) == 0; });
  }

  /// A condition that the outcome lacks is taken not to hold.
  Hash keyOf(const Outcome& outcome, std::span<const Condition> tested) {
    const Listing& listing = listingOf(*outcome.family);
    std::vector<u32> values;
    values.reserve(tested.size());
    for (const Condition& condition : tested) {
      const auto place = listing.places.find(condition.id);
      values.push_back(
          place != listing.places.end() ? outcome.values[place->second] & condition.mask : 0);
    }
    return hashAll(values);
  }

  bool splitOnCommon(Node& node, const Known& known) {
    std::vector<u32> masks;
    for (const Condition& condition : listingOf(*node.families[0]).conditions) {
      u32& mask = masks.emplace_back(unknownBits(condition, known));
      for (const Family* family : node.families) {
        mask &= listingOf(*family).maskOf(condition.id);
      }
    }
    return split(node, *node.families[0], masks, known);
  }

  /// On those of the family that has the most of them.
  void splitOnOptional(Node& node, const Known& known) {
    const auto masksOf = [&](const Family* family) {
      std::vector<u32> masks;
      for (const Condition& condition : listingOf(*family).conditions) {
        masks.push_back(condition.isOptional ? unknownBits(condition, known) : 0);
      }
      return masks;
    };
    const Family* richest = *std::ranges::max_element(node.families, {}, [&](const Family* family) {
      return std::ranges::count(masksOf(family), ~0U);
    });
    split(node, *richest, masksOf(richest), known);
  }

  /// `masks` stands beside the conditions of `model`. False if the outcomes all agree on them.
  bool split(Node& node, const Family& model, std::span<const u32> masks, Known known) {
    std::vector<Condition> tested;
    for (std::size_t place = 0; place < masks.size(); ++place) {
      if (masks[place] != 0) {
        tested.push_back({listingOf(model).conditions[place].id, masks[place]});
      }
    }
    std::map<Hash, Outcomes> parts;
    for (const Outcome* outcome : node.outcomes) {
      parts[keyOf(*outcome, tested)].push_back(outcome);
    }
    if (parts.size() == 1) {
      return false;
    }
    learn(known, tested);
    node.tested = std::move(tested);
    node.selector = selectorFor(model, masks);
    for (const auto& [key, outcomes] : parts) {
      plant(branchOf(node, key), outcomes, known);
    }
    return true;
  }

  std::map<const Family*, Listing> listings_;
};

void DecisionTree::insert(const Outcome& outcome, Garbage& garbage) {
  Builder builder;
  builder.insert(root_, outcome, garbage);
  builder.shorten(root_, garbage);
}

void DecisionTree::fill(const std::vector<const Outcome*>& outcomes, Garbage& garbage) {
  Builder builder;
  builder.plant(root_, outcomes, {});
  builder.shorten(root_, garbage);
}

} // namespace gcnspv::lookup
