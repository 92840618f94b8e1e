#include "transform/rings/copied_words.hpp"

#include "ir/analysis/loops.hpp"

namespace gcnspv::rings {
namespace {

using namespace ir;

/// What is done to some words. Accesses are numbered from 1, in the order of the code.
struct History {
  u32 lastStore = 0;
  bool isRead = false;
  bool getsOther = false; ///< Than `copy`.
  std::optional<Copy> copy;
  u32 firstSourceLoad = ~0U;
};

class CopyFinder {
public:
  CopyFinder(const Module& module, const Function& hull, std::span<const RingAccess> accesses)
      : module_(module), loops_(hull), accesses_(accesses), numbers_(module.idCount()) {
    for (u32 i = 0; i < accesses.size(); ++i) {
      numbers_[accesses[i].operation.id] = i + 1;
    }
  }

  std::map<RingPlace, Copy> run() {
    for (const RingAccess& access : accesses_) {
      for (u32 i = 0; i < access.wordCount(); ++i) {
        note(access, i);
      }
    }
    std::map<RingPlace, Copy> copies;
    for (const auto& [word, history] : certain_) {
      if (!history.copy || history.getsOther || history.isRead) {
        continue;
      }
      const History doubts = doubtsAbout(word);
      const u32 sourceStore = certain_.at(history.copy->source).lastStore;
      const u32 lastChange = std::max(sourceStore, doubtsAbout(history.copy->source).lastStore);
      if (!doubts.isRead && doubts.lastStore == 0 && sourceStore != 0 &&
          lastChange < history.firstSourceLoad) {
        copies.emplace(word, *history.copy);
      }
    }
    return copies;
  }

private:
  struct Loaded {
    u32 number = 0;
    gcn::Ring ring{};
    ThreadWords words; ///< Empty unless it comes straight from a load that runs at most once.
  };

  Loaded loadOf(Id data) const {
    while (module_[data].op == Op::Bitcast) {
      data = module_.operand(data, 0);
    }
    const bool isPart = module_[data].op == Op::CompositeExtract;
    const Id whole = isPart ? module_.operand(data, 0) : data;
    const u32 number = numbers_.getOr(whole);
    if (number == 0) {
      return {};
    }
    const RingAccess& load = accesses_[number - 1];
    if (load.operation.writes || load.operation.access.bytes < 4 ||
        loops_.inLoop(module_[whole].block)) {
      return {};
    }
    return {number, load.ring, load.word(isPart ? module_.literal(data, 1) : 0)};
  }

  void note(const RingAccess& access, u32 which) {
    const gcn::MemoryOperation& operation = access.operation;
    const bool isStore = operation.writes && !operation.isAtomic();
    const Loaded loaded = isStore ? loadOf(operation.data(which)) : Loaded{};
    const ThreadWords words = access.word(which);
    const u32 stride = strideOf(words);
    for (u32 thread = 0; thread < words.size(); ++thread) {
      if (!words[thread]) {
        continue;
      }
      History& history = historyOf(access.ring, *words[thread]);
      history.isRead |= !isStore;
      if (!operation.writes) {
        continue;
      }
      history.lastStore = numbers_[operation.id];
      const auto from = loaded.words.empty() ? std::nullopt : loaded.words[thread];
      if (!from || !from->isSingle() || from->first < 0) {
        history.getsOther = true;
        continue;
      }
      const RingPlace source{loaded.ring, from->first};
      history.getsOther |= history.copy && history.copy->source != source;
      history.copy = {source, thread, stride};
      history.firstSourceLoad = std::min(history.firstSourceLoad, loaded.number);
    }
  }

  History& historyOf(gcn::Ring ring, const StridedInterval& words) {
    if (words.isSingle()) {
      return certain_[{ring, words.first}];
    }
    auto& [all, history] = vague_.try_emplace(ring, words, History{}).first->second;
    all = all.join(words);
    return history;
  }

  History doubtsAbout(RingPlace word) const {
    const auto found = vague_.find(word.first);
    return found != vague_.end() && found->second.first.contains(word.second) ? found->second.second
                                                                              : History{};
  }

  const Module& module_;
  const Loops loops_;
  std::span<const RingAccess> accesses_;
  Table<Id, u32> numbers_;
  std::map<RingPlace, History> certain_;
  /// For each ring, one history of all accesses that may come to several words.
  std::map<gcn::Ring, std::pair<StridedInterval, History>> vague_;
};

} // namespace

std::map<RingPlace, Copy> findCopiedWords(const Module& module, const Function& hull,
                                          std::span<const RingAccess> accesses) {
  return CopyFinder(module, hull, accesses).run();
}

void addSharedSlot(Vec<Slot>& slots, RingPlace word, const Copy& copy) {
  const Hit hit =
      findHits(slots, copy.source.first, {StridedInterval::of(copy.source.second)}).at(0);
  const Slot& source = slots[hit.slot];
  const auto vertex = static_cast<u32>(std::countr_zero(hit.vertices));
  const bool followsThreads = vertex == copy.thread && copy.stride != 0;
  const u32 stride = source.stride == 0 ? 0 : followsThreads ? copy.stride : 1;
  const Slot shared{.ring = word.first,
                    .first = word.second - i64{vertex} * stride,
                    .stride = stride,
                    .vertices = hit.vertices,
                    .place = source.place,
                    .sharesPlace = true};
  const auto sibling = std::ranges::find_if(slots, [&](const Slot& each) {
    return each.sharesPlace && each.place == shared.place && each.ring == shared.ring &&
           each.first == shared.first && each.stride == shared.stride;
  });
  if (sibling != slots.end()) {
    sibling->vertices |= shared.vertices;
  } else {
    slots.push_back(shared);
  }
}

} // namespace gcnspv::rings
