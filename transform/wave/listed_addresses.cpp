#include "transform/wave/listed_addresses.hpp"

#include "gcn/shader.hpp"

#include <set>

namespace gcnspv {

using namespace ir;

namespace {

constexpr i64 stepsPerThreadAndAccess = 256;
/// A loop whose end is not known would go on for ever.
constexpr std::size_t mostStatesOfThread = 512;
/// Nearer addresses do not wrap round when they are compared.
constexpr i64 farthestListed = 1 << 30;

} // namespace

ListedAddresses::ListedAddresses(const Module& module, const Function& lifted,
                                 const Uniformity& uniformity, const CycleSpans& cycles,
                                 const std::array<u32, 3>& threads, std::size_t accessCount)
    : module_(module), lifted_(lifted), cycles_(cycles),
      threadCount_(threads[0] * threads[1] * threads[2]),
      budget_(stepsPerThreadAndAccess * threadCount_ * static_cast<i64>(accessCount + 16)),
      values_(module, uniformity, cycles, threads, budget_), seenFor_(module.idCount()) {}

u32 ListedAddresses::add(Id access, const AccessedPlace& place) {
  List& list = lists_.emplace_back(List{.width = place.width});
  const Id guard =
      has(module_[access].op, trait::Effect) ? module_.operand(access, 0) : constantTrue;
  const BlockId block = module_[access].block;
  const CycleSpans::Span span = cycles_.around(block);
  findPhis(guard, place, span);
  list.isComplete = true;
  for (u32 thread = 0; list.isComplete && thread < threadCount_; ++thread) {
    const auto note = [&] { return noteAddress(thread, guard, place, list) && !gaveUp(); };
    values_.begin(thread, {}, {});
    list.isComplete = phis_.empty() ? note() : walk(thread, span, block, note);
  }
  std::ranges::sort(list.entries);
  list.entries.erase(std::ranges::unique(list.entries).begin(), list.entries.end());
  allowForRounding(list, place.unit);
  return static_cast<u32>(lists_.size() - 1);
}

void ListedAddresses::findPhis(Id guard, const AccessedPlace& place, CycleSpans::Span span) {
  phis_.clear();
  Vec<Id> pending;
  const auto reach = [&, mark = static_cast<u32>(lists_.size())](Id value) {
    if (value != Id::None && span.contains(module_[value].block) &&
        ThreadValues::mayKnow(module_[value]) && std::exchange(seenFor_[value], mark) != mark) {
      pending.push_back(value);
    }
  };
  reach(guard);
  for (const AccessedPlace::Summand& summand : place.address) {
    reach(summand.value);
  }
  for (; !pending.empty(); --budget_) {
    const Id value = pending.back();
    pending.pop_back();
    if (module_[value].op == Op::Phi) {
      phis_.push_back(value);
    }
    module_.forEachUse(value, reach);
  }
}

/// Takes the thread along every path through the span, as far as its own values allow them.
bool ListedAddresses::walk(u32 thread, CycleSpans::Span span, BlockId accessed, auto note) {
  Vec<State> pending;
  for (BlockId to{span.first}; span.contains(to); to = BlockId{indexOf(to) + 1}, --budget_) {
    for (const BlockId from : lifted_[to].predecessors) {
      if (!span.contains(from)) {
        pending.push_back(cross(from, to, Vec<Word>(phis_.size())));
      }
    }
  }
  std::set<State> seen;
  for (; !pending.empty(); --budget_) {
    const State state = std::move(pending.back());
    pending.pop_back();
    const auto& [from, held] = state;
    const Block& block = lifted_[from];
    if (block.predecessors.size() > 1 && !seen.insert(state).second) {
      continue;
    }
    values_.begin(thread, phis_, held);
    if (gaveUp() || seen.size() > mostStatesOfThread || (from == accessed && !note())) {
      return false;
    }
    const Word taken =
        block.successors.size() == 2 ? values_.of(module_.operand(block.terminator, 0)) : Word();
    for (u32 way = 0; way < block.successors.size(); ++way) {
      if (span.contains(block.successors[way]) && !taken.is(way)) {
        pending.push_back(cross(from, block.successors[way], held));
      }
    }
  }
  return true;
}

ListedAddresses::State ListedAddresses::cross(BlockId from, BlockId to, Vec<Word> values) {
  for (std::size_t i = 0; i < phis_.size(); ++i) {
    if (const BlockId home = module_[phis_[i]].block; home == to) {
      values[i] = values_.of(module_.operand(phis_[i], lifted_[to].predecessorIndex(from)));
    } else if (home > to) {
      values[i] = {}; // It is dead, and must not tell states apart.
    }
  }
  return {to, std::move(values)};
}

bool ListedAddresses::noteAddress(u32 thread, Id guard, const AccessedPlace& place, List& list) {
  Word address = Word::of(0);
  for (const auto [value, factor] : place.address) {
    address = value != Id::None ? values_.sum(address, values_.of(value), factor) : address;
  }
  if (values_.atAGlance(guard).is(0)) {
    return true;
  }
  const i64 number = signExtend(address.number, 32);
  if (!address.isKnown || std::abs(number) > farthestListed ||
      (!list.entries.empty() && address.scalars != list.scalars)) {
    return false;
  }
  list.scalars = address.scalars;
  list.entries.push_back({thread / gcn::waveSize, static_cast<i32>(number), thread});
  return true;
}

void ListedAddresses::allowForRounding(List& list, u32 unit) const {
  const auto isAligned = [&](Entry entry) { return static_cast<u32>(entry.address) % unit == 0; };
  if (values_.alignmentOf(list.scalars) % unit != 0 ||
      !std::ranges::all_of(list.entries, isAligned)) {
    list.width += unit - 1;
    for (Entry& entry : list.entries) {
      entry.address -= static_cast<i32>(unit - 1);
    }
  }
}

bool ListedAddresses::lanesMayMeet(u32 first, u32 second) {
  const List& a = lists_[first];
  const List& b = lists_[second];
  if (!a.isComplete || !b.isComplete || gaveUp()) {
    return true;
  }
  if (a.scalars != b.scalars) {
    return !a.entries.empty() && !b.entries.empty();
  }
  budget_ -= static_cast<i64>((a.entries.size() + b.entries.size()) / 2);
  auto next = b.entries.begin();
  for (const auto [wave, address, thread] : a.entries) {
    const Entry lowest{wave, address - static_cast<i32>(b.width) + 1, 0};
    const Entry beyond{wave, address + static_cast<i32>(a.width), 0};
    next = std::find_if(next, b.entries.end(), [&](const Entry& each) { return each >= lowest; });
    for (auto other = next; other != b.entries.end() && *other < beyond; ++other) {
      if (other->thread != thread) {
        return true;
      }
    }
  }
  return false;
}

bool ListedAddresses::lanesMayMeet(std::span<const u32> lists) const {
  Vec<std::pair<Entry, u32>> all;
  for (const u32 each : lists) {
    const List& list = lists_[each];
    if (!list.isComplete || list.scalars != lists_[lists[0]].scalars) {
      return true;
    }
    for (const Entry& entry : list.entries) {
      all.emplace_back(entry, list.width);
    }
  }
  std::ranges::sort(all);
  // The address is the end of what reaches farthest so far.
  Entry farthest{~0U, 0, 0};
  for (const auto& [entry, width] : all) {
    const bool overlaps = entry.wave == farthest.wave && entry.address < farthest.address;
    if (overlaps && entry.thread != farthest.thread) {
      return true;
    }
    const i32 end = entry.address + static_cast<i32>(width);
    farthest = {entry.wave, overlaps ? std::max(end, farthest.address) : end, entry.thread};
  }
  return false;
}

} // namespace gcnspv
