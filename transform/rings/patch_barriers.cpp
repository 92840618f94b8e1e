#include "transform/rings/patch_barriers.hpp"

#include "transform/rings/patch_slots.hpp"

namespace gcnspv::rings {
namespace {

using namespace ir;

/// What some accesses do to each output, and then to what each write of other memory reaches.
class Traffic {
public:
  explicit Traffic(std::size_t slots) : uses_(slots) {}

  void add(std::span<const Slot> outputs, const RingAccess& access) {
    for (u32 i = 0; i < access.wordCount(); ++i) {
      for (const Hit& hit : findHits(outputs, access.ring, access.word(i))) {
        // All that threads do to their own vertices is as if one thread did it.
        const u32 threads = outputs[hit.slot].stride == 0 ? hit.threads : hit.isOwnVertex ? 1 : 3;
        uses_[hit.slot].add({threads, access.operation.writes ? threads : 0});
      }
    }
  }

  void add(std::size_t outputs, const MemoryMeeting& meeting) {
    constexpr u32 anyThreads = 3;
    for (const u32 write : meeting.writes) {
      uses_[outputs + write].add({anyThreads, write == meeting.own ? anyThreads : 0});
    }
  }

  void add(const Traffic& other) {
    for (std::size_t i = 0; i < uses_.size(); ++i) {
      uses_[i].add(other.uses_[i]);
    }
  }

  bool mustBePartedFrom(const Traffic& other) const {
    const auto differ = [](u32 a, u32 b) {
      return a != 0 && b != 0 && !std::has_single_bit(a | b);
    };
    return !std::ranges::equal(uses_, other.uses_, [&](const Use& a, const Use& b) {
      return !differ(a.writers, b.threads) && !differ(a.threads, b.writers);
    });
  }

private:
  struct Use {
    u32 threads = 0;
    u32 writers = 0;

    void add(const Use& other) {
      threads |= other.threads;
      writers |= other.writers;
    }
  };

  Vec<Use> uses_;
};

class BarrierPlacer {
public:
  BarrierPlacer(const LiftedStage& hull, const StageRings& rings,
                std::span<const MemoryMeeting> meetings, PartedThreads& threads)
      : module_(hull.module), function_(hull.function), threads_(threads),
        none_(
            rings.outputs.size() +
            std::ranges::count_if(meetings, [](const auto& each) { return each.own.has_value(); })),
        all_(none_), accesses_(function_.blockCount()) {
    Table<Id, const MemoryMeeting*> meetingOf(module_.idCount());
    for (const MemoryMeeting& meeting : meetings) {
      meetingOf[meeting.access] = &meeting;
    }
    for (const BlockId block : function_.layout) {
      for (const Id id : function_[block].body) {
        if (const RingAccess* access = rings.find(id)) {
          accesses_[block].emplace_back(id, none_).second.add(rings.outputs, *access);
        } else if (meetingOf[id] != nullptr) {
          accesses_[block].emplace_back(id, none_).second.add(rings.outputs.size(), *meetingOf[id]);
        }
      }
      for (const auto& [id, traffic] : accesses_[block]) {
        all_.add(traffic);
      }
    }
  }

  Vec<Id> run() {
    if (gatherBranches() != Id::None) {
      threads_.keepTogether();
      if (const Id clash = gatherBranches(); clash != Id::None) {
        refuse(module_, clash,
               "the threads of a patch pass data in or around a loop that they leave apart");
      }
    }
    Vec<Id> places;
    Table<BlockId, Traffic> unparted(function_.blockCount(), none_);
    for (const BlockId id : function_.layout) {
      Traffic& since = unparted[id];
      for (const BlockId before : function_[id].predecessors) {
        since.add(before < id ? unparted[before] : all_);
      }
      if (threads_.mayBeApartIn(id)) {
        continue;
      }
      accesses_[id].emplace_back(function_[id].terminator, inBranches_[id]);
      for (const auto& [place, traffic] : accesses_[id]) {
        if (traffic.mustBePartedFrom(since)) {
          places.push_back(place);
          since = none_;
        }
        since.add(traffic);
      }
    }
    return places;
  }

private:
  /// What happens where invocations are apart counts as one event, at each branch that parts them.
  /// Returns an access there that needs a barrier, if there is one.
  Id gatherBranches() {
    inBranches_.assign(function_.blockCount(), none_);
    for (const BlockId id : function_.layout) {
      if (threads_.mayBeApartIn(id)) {
        continue;
      }
      for (const BlockId parted : threads_.partedBlocksAfter(id)) {
        for (const auto& [access, traffic] : accesses_[parted]) {
          if (traffic.mustBePartedFrom(inBranches_[id])) {
            return access;
          }
          inBranches_[id].add(traffic);
        }
      }
    }
    return Id::None;
  }

  const Module& module_;
  const Function& function_;
  PartedThreads& threads_;
  const Traffic none_;
  Traffic all_;
  Table<BlockId, Vec<std::pair<Id, Traffic>>> accesses_;
  Table<BlockId, Traffic> inBranches_;
};

} // namespace

bool writesOnlyRings(const Module& module, const Function& hull, const StageRings& rings) {
  return std::ranges::all_of(hull.blocks, [&](const Block& block) {
    return std::ranges::all_of(block.body, [&](Id id) {
      const Op op = module[id].op;
      return !has(op, trait::Effect) || op == Op::WorkgroupBarrier || rings.find(id) != nullptr;
    });
  });
}

Vec<Id> placePatchBarriers(const LiftedStage& hull, const StageRings& rings,
                           PartedThreads threads) {
  Vec<Id> places = BarrierPlacer(hull, rings, findMemoryMeetings(hull, rings), threads).run();
  // Invocations that only pass on a control point must then run along, on values that mean nothing.
  if ((!places.empty() || rings.exchangePlace) && rings.invocations > hullThreadsOf(hull.shader) &&
      (threads.leaveLoopsApart() || !writesOnlyRings(hull.module, hull.function, rings))) {
    refuse(hull.module, places.empty() ? hull.function[BlockId::Entry].terminator : places[0],
           "threads that pass on more control points than there are threads cannot wait for one "
           "another, if they also write memory or leave a loop apart");
  }
  return places;
}

} // namespace gcnspv::rings
