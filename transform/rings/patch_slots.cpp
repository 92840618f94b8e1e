#include "transform/rings/patch_slots.hpp"

#include "transform/rings/copied_words.hpp"

#include <set>

namespace gcnspv::rings {
namespace {

using namespace ir;
using gcn::Ring;

constexpr u32 mostPatchPlaces = 120;
constexpr u32 mostWrittenWords = 1 << 20; ///< Counted for each store and thread.

[[noreturn]] void failForWantOfPlaces() {
  fail(ErrorCode::Limit,
       "a patch holds more than the {} words a vertex, {} of them the patch's own, that Vulkan "
       "passes between stages",
       mostPlaces, mostPatchPlaces);
}

/// One word of a load or store.
struct WordUse {
  Ring ring;
  ThreadWords words;
  Id operation = Id::None; ///< None for an input that is passed on.
  bool isShadowed = false;
  bool isOfControlPoint = false; ///< Even if there is only one, which shows no stride.
};

Vec<WordUse> usesAmong(std::span<const RingAccess> accesses, bool writes) {
  Vec<WordUse> uses;
  for (const RingAccess& access : accesses) {
    if ((access.operation.writes == writes || access.operation.isAtomic()) &&
        access.ring >= Ring::OffChip) {
      for (u32 i = 0; i < access.wordCount(); ++i) {
        uses.push_back({access.ring, access.word(i), access.operation.id});
      }
    }
  }
  return uses;
}

/// The words that some loads may come to.
class ReadWords {
public:
  void add(std::span<const WordUse> reads) {
    for (const WordUse& read : reads) {
      for (const std::optional<StridedInterval>& words : read.words) {
        if (words && words->isShort()) {
          words->forEach([&](i64 word) { listed_.emplace(read.ring, word); });
        } else if (words && std::ranges::count(unbounded_, std::pair(read.ring, *words)) == 0) {
          unbounded_.emplace_back(read.ring, *words);
        }
      }
    }
  }
  void addAll(Ring ring) { unbounded_.emplace_back(ring, StridedInterval{}); }

  /// Visits those that are among `written`. False if they are too many to list.
  bool forEachAmong(Ring ring, const StridedInterval& written, auto visit) const {
    const auto meetsUnbounded = [&](const StridedInterval& words) {
      return std::ranges::any_of(unbounded_, [&](const auto& read) {
        return read.first == ring && read.second.mayMeet(words);
      });
    };
    if (written.isShort()) {
      written.forEach([&](i64 word) {
        if (word >= 0 &&
            (listed_.contains({ring, word}) || meetsUnbounded(StridedInterval::of(word)))) {
          visit(word);
        }
      });
      return true;
    }
    for (const auto& [its, word] : listed_) {
      if (its == ring && word >= 0 && written.contains(word)) {
        visit(word);
      }
    }
    return !meetsUnbounded(written);
  }

private:
  std::set<std::pair<Ring, i64>> listed_;
  Vec<std::pair<Ring, StridedInterval>> unbounded_;
};

/// An invocation can write only its own vertex's outputs. So a word that one thread alone writes
/// becomes part of that thread's vertex, and any other belongs to the patch.
class SlotPacker {
public:
  /// Only the words that are read get a slot, and none of `copies`.
  SlotPacker(const Module& module, std::span<const WordUse> writes, const ReadWords& reads,
             const std::map<RingPlace, Copy>& copies = {}) {
    for (const WordUse& write : writes) {
      for (u32 thread = 0; thread < write.words.size(); ++thread) {
        const auto note = [&](i64 word) {
          if (!copies.contains({write.ring, word})) {
            written_.push_back({&write, thread, word});
            writers_[{write.ring, word}] |= 1U << thread;
          }
        };
        if (write.words[thread] && !reads.forEachAmong(write.ring, *write.words[thread], note)) {
          refuse(module, write.operation,
                 "nothing bounds the words of the patch that this can write");
        }
        if (written_.size() > mostWrittenWords) {
          fail(ErrorCode::Limit, "the stores to a patch may come to more than {} words",
               mostWrittenWords);
        }
      }
    }
  }

  void packVertices() {
    for (const auto& [use, thread, word] : written_) {
      const WordUse& write = *use;
      const u32 stride =
          write.isOfControlPoint && write.words.size() == 1 ? 1 : strideOf(write.words);
      if (stride == 0 || !isOwnedBy(thread, write.ring, word)) {
        continue;
      }
      Slot slot{write.ring, word - i64{thread} * stride, stride, 0, nextPlace_++};
      slot.isShadowed = write.isShadowed;
      for (u32 vertex = 0; vertex < write.words.size(); ++vertex) {
        if (isOwnedBy(vertex, write.ring, slot.wordOf(vertex))) {
          slot.vertices |= 1U << vertex;
          writers_.erase({write.ring, slot.wordOf(vertex)});
        }
      }
      add(slot, mostPlaces);
    }
  }

  void packRest() {
    nextPlace_ = 4 * divideRoundingUp(nextPlace_, 4);
    const u32 end = std::min(nextPlace_ + mostPatchPlaces, mostPlaces);
    for (const auto& [write, thread, word] : written_) {
      if (writers_.erase({write->ring, word}) != 0) {
        add({.ring = write->ring,
             .first = word,
             .place = nextPlace_++,
             .isShadowed = write->isShadowed},
            end);
      }
    }
  }

  bool hasRest() const { return !writers_.empty(); }

  Vec<Slot> slots;

private:
  void add(const Slot& slot, u32 end) {
    if (slot.place >= end) {
      failForWantOfPlaces();
    }
    slots.push_back(slot);
  }

  bool isOwnedBy(u32 thread, Ring ring, i64 word) const {
    const auto found = writers_.find({ring, word});
    return found != writers_.end() && found->second == 1U << thread;
  }

  struct Written {
    const WordUse* write;
    u32 thread;
    i64 word;
  };

  Vec<Written> written_;
  std::map<std::pair<Ring, i64>, u32> writers_; ///< Of the words that have no slot yet.
  u32 nextPlace_ = 0;
};

bool isAmong(const Slot& slot, std::span<const WordUse> uses) {
  return std::ranges::any_of(uses, [&](const WordUse& use) {
    return !findHits({&slot, 1}, use.ring, use.words).empty();
  });
}

u32 readPointCount(const gcn::Shader& shader, BitField field, std::string_view name) {
  const u32 count = shader.read(shader.registers.vgtLsHsConfig, field);
  if (count == 0 || count > gcn::mostControlPoints) {
    fail(ErrorCode::BadInput, "{} of VGT_LS_HS_CONFIG is {}; it must be from 1 to {}", name, count,
         gcn::mostControlPoints);
  }
  return count;
}

} // namespace

u32 inputPointsOf(const gcn::Shader& shader) {
  return readPointCount(shader, gcn::ls_hs_config::inputPoints, "HS_NUM_INPUT_CP");
}

u32 hullThreadsOf(const gcn::Shader& shader) {
  return readPointCount(shader, gcn::ls_hs_config::threads, "HS_NUM_OUTPUT_CP");
}

Vec<Slot> findControlPointSlots(const Module& module, std::span<const RingAccess> accesses) {
  Vec<WordUse> writes = usesAmong(accesses, true);
  for (WordUse& write : writes) {
    write.isOfControlPoint = true;
  }
  ReadWords all;
  all.addAll(Ring::PatchLds);
  SlotPacker packer(module, writes, all);
  packer.packVertices();
  const auto lacksVertices = [&](const Slot& slot) {
    return slot.vertices != firstVertices(static_cast<u32>(writes[0].words.size()));
  };
  if (packer.hasRest() || std::ranges::any_of(packer.slots, lacksVertices)) {
    refuse(module, writes[0].operation, "the control points do not lie evenly apart in LDS");
  }
  return std::move(packer.slots);
}

Vec<Slot> findPatchSlots(const Module& module, const Function& function, Vec<Slot>& inputs,
                         std::span<const RingAccess> hull,
                         std::optional<std::span<const RingAccess>> domain) {
  const Vec<WordUse> stores = usesAmong(hull, true);
  const Vec<WordUse> reads = usesAmong(domain.value_or(std::span<const RingAccess>()), false);
  Vec<WordUse> writes;
  for (Slot& input : inputs) {
    input.isShadowed = isAmong(input, stores);
    input.isForwarded = input.isShadowed || isAmong(input, reads);
    if (input.isForwarded) {
      writes.push_back({input.ring, input.wordsByVertex(), Id::None, !input.isShadowed, true});
    }
  }
  writes.insert(writes.end(), stores.begin(), stores.end());
  ReadWords read;
  read.add(reads);
  read.add(usesAmong(hull, false));
  if (!domain) {
    read.addAll(Ring::PatchLds);
    read.addAll(Ring::OffChip);
  }
  auto copies = domain ? findCopiedWords(module, function, hull) : std::map<RingPlace, Copy>();
  std::erase_if(copies, [&](const auto& copy) {
    const auto [ring, word] = copy.first;
    bool isRead = false;
    read.forEachAmong(ring, StridedInterval::of(word), [&](i64) { isRead = true; });
    return !isRead || !findHits(inputs, ring, {StridedInterval::of(word)}).empty();
  });
  SlotPacker packer(module, writes, read, copies);
  packer.packVertices();
  packer.packRest();
  for (const auto& [word, copy] : copies) {
    addSharedSlot(packer.slots, word, copy);
  }
  return std::move(packer.slots);
}

u32 findSparePlace(std::span<const Slot> outputs) {
  u32 ofVertex = 0;
  u32 end = 0;
  for (const Slot& slot : outputs) {
    ofVertex = slot.stride != 0 ? std::max(ofVertex, slot.place + 1) : ofVertex;
    end = std::max(end, slot.place + 1);
  }
  const u32 place = ofVertex % 4 != 0 ? ofVertex : 4 * divideRoundingUp(end, 4);
  if (place >= mostPlaces) {
    failForWantOfPlaces();
  }
  return place;
}

void addFactorSlots(const LiftedStage& hull, StageRings& rings) {
  const gcn::Shader& shader = hull.shader;
  // By tf_param::Domain. The ring has the detail of isolines before their density.
  const Vec<u32> placesByDomain[] = {{1, 0}, {0, 1, 2, 4}, {0, 1, 2, 3, 4, 5}, {}};
  // A control word then comes first, which says whether the patch is off chip.
  i64 word = shader.read(shader.registers.vgtShaderStagesEn, gcn::stages_en::dynamicHull);
  for (const u32 place :
       placesByDomain[shader.read(shader.registers.vgtTfParam, gcn::tf_param::domain)]) {
    rings.outputs.push_back({.ring = Ring::Factors, .first = word++, .place = place});
  }
  for (const RingAccess& access : rings.accesses) {
    for (const std::optional<StridedInterval>& last : access.word(access.wordCount() - 1)) {
      if (access.ring == Ring::Factors && last && last->isSingle() && last->first >= word) {
        refuse(hull.module, access.operation.id,
               "this writes past the factors that VGT_TF_PARAM and DYNAMIC_HS give the patch");
      }
    }
  }
}

} // namespace gcnspv::rings
