#include "transform/wave/lockstep.hpp"

#include "transform/wave/lane_overlap.hpp"
#include "transform/wave/scratch_accesses.hpp"

#include <utility>

namespace gcnspv {
namespace {

using namespace ir;
using gcn::AtomicOperation;
using gcn::MemoryOperation;

/// Blocks visited and pairs compared, after which the search gives up.
constexpr u32 mostSteps = 20000;

/// Whether two scalars are plainly computed alike, as when a descriptor is loaded twice.
bool areAlike(const Module& module, Id a, Id b, u32 depth) {
  const Instruction& first = module[a];
  const bool isRepeatable =
      has(first.op, trait::Pure) || first.op == Op::ScalarLoad || first.op == Op::ScalarBufferLoad;
  if (a == b || depth == 0 || !isRepeatable || first.op != module[b].op ||
      first.operandCount != module[b].operandCount) {
    return a == b;
  }
  for (u32 i = 0; i < first.operandCount; ++i) {
    const Id mine = module.operand(a, i);
    const Id theirs = module.operand(b, i);
    if (mine != theirs && (first.isLiteral(i) || !areAlike(module, mine, theirs, depth - 1))) {
      return false;
    }
  }
  return true;
}

/// Whether a run of such updates ends the same in any order.
bool commutes(AtomicOperation operation) {
  using enum AtomicOperation;
  return (operation >= Add && operation <= Xor) || operation == FloatMin || operation == FloatMax;
}

/// Looks for two accesses, one of them a write, that no barrier parts and at which two lanes meet.
class HazardSearch {
public:
  HazardSearch(const Module& module, const Function& lifted, const Shapes& shapes,
               const gcn::Shader& shader)
      : module_(module), lifted_(lifted), shapes_(shapes), patterns_(module, shader),
        blocks_(lifted.blockCount()) {
    const ScratchAccesses scratch(module, lifted, shader);
    for (const BlockId block : lifted.layout) {
      collect(block, scratch);
    }
    markCycles();
  }

  bool findsHazard() {
    for (u32 first = 0; first < events_.size(); ++first) {
      if (events_[first].memory != barrier && memories_[events_[first].memory].isWritten &&
          hasHazardAfter(first)) {
        return true;
      }
      if (steps_ > mostSteps) {
        return memories_[lds].isWritten || memories_[gds].isWritten;
      }
    }
    return false;
  }

private:
  static constexpr u32 lds = 0;
  static constexpr u32 gds = 1;
  static constexpr u32 barrier = ~0U;

  /// LDS, GDS, or the buffers with one base address.
  struct Memory {
    Id base = Id::None;
    bool isWritten = false;
  };
  /// An access or a barrier.
  struct Event {
    Id id;
    u32 memory;
    u32 footprint = 0; ///< In footprints_, plus one, once it is needed.
  };
  struct BlockFacts {
    u32 position = 0; ///< In the layout, plus one.
    u32 firstEvent = 0;
    u32 endEvent = 0;
    u32 visitor = ~0U;
    bool mayRepeat = false;
  };

  void collect(BlockId block, const ScratchAccesses& scratch) {
    BlockFacts& facts = blocks_[block];
    facts.firstEvent = static_cast<u32>(events_.size());
    for (const Id id : lifted_[block].body) {
      const Op op = module_[id].op;
      if (op == Op::WorkgroupBarrier) {
        events_.push_back({id, barrier});
      } else if (gcn::isSharedOperation(op) ||
                 (gcn::isBufferOperation(op) && !scratch.contains({module_, id}))) {
        const MemoryOperation operation(module_, id);
        events_.push_back({id, memoryOf(operation)});
        memories_[events_.back().memory].isWritten |= operation.writes;
      }
    }
    facts.endEvent = static_cast<u32>(events_.size());
  }

  /// FLAT's descriptor has no words, and stands for a base of zero.
  u32 memoryOf(const MemoryOperation& operation) {
    if (gcn::isSharedOperation(operation.op)) {
      return operation.access.inGds != 0 ? gds : lds;
    }
    const Id descriptor = operation.descriptor();
    const Id word =
        module_[descriptor].operandCount == 0 ? constantFalse : module_.operand(descriptor, 0);
    const Id base = module_.constantBits(word) == 0 ? constantFalse : word;
    for (u32 memory = gds + 1; memory < memories_.size(); ++memory) {
      if (areAlike(module_, memories_[memory].base, base, 4)) {
        return memory;
      }
    }
    memories_.push_back({base});
    return static_cast<u32>(memories_.size() - 1);
  }

  /// Each block of a cycle lies, in the layout, between the ends of an edge that goes back.
  void markCycles() {
    u32 position = 0;
    for (const BlockId block : lifted_.layout) {
      blocks_[block].position = ++position;
    }
    u32 openUntil = 0;
    for (const BlockId block : lifted_.layout) {
      for (const BlockId predecessor : lifted_[block].predecessors) {
        openUntil = std::max(openUntil, blocks_[predecessor].position);
      }
      blocks_[block].mayRepeat = blocks_[block].position <= openUntil;
    }
  }

  bool hasHazardAfter(u32 first) {
    pending_.assign(1, {module_[events_[first].id].block, first + 1});
    for (bool inSameRun = true; !pending_.empty() && ++steps_ <= mostSteps; inSameRun = false) {
      auto [block, event] = pending_.back();
      pending_.pop_back();
      const u32 end = blocks_[block].endEvent;
      for (; event < end && events_[event].memory != barrier; ++event, ++steps_) {
        if (events_[event].memory == events_[first].memory && isHazard(first, event) &&
            !(inSameRun && isReductionStep(first, event))) {
          return true;
        }
      }
      for (const BlockId next : lifted_[block].successors) {
        if (event == end && std::exchange(blocks_[next].visitor, first) != first) {
          pending_.emplace_back(next, blocks_[next].firstEvent);
        }
      }
    }
    return false;
  }

  bool isHazard(u32 first, u32 second) {
    const MemoryOperation a(module_, events_[first].id);
    const MemoryOperation b(module_, events_[second].id);
    if (!a.writes && !b.writes) {
      return false;
    }
    if (gcn::isSharedOperation(a.op)) {
      return !areUnorderedUpdates(a, b) && overlapOf(first, second) != Overlap::Never;
    }
    if (a.isAtomic() && b.isAtomic()) {
      return false;
    }
    // Scattered stores and unrelated pointers are too common to be suspected without evidence.
    const bool needsEvidence = (a.op == Op::BufferStore && b.op == Op::BufferStore) ||
                               memories_[events_[first].memory].base == constantFalse;
    if (!areAddressedAlike(a, b)) {
      return !needsEvidence;
    }
    if (a.access.indexed != 0 && areInDifferentFields(a, b)) {
      return false;
    }
    const Overlap overlap = overlapOf(first, second);
    return overlap == Overlap::Evident || (overlap == Overlap::Unknown && !needsEvidence);
  }

  /// The two must lie in one run through one block, where each scalar has one value.
  bool isReductionStep(u32 first, u32 second) {
    if (events_[first].memory > gds) {
      return false;
    }
    const Footprint read = footprintOf(events_[first]);
    const Footprint& written = footprintOf(events_[second]);
    const Id stride = written.threadLimit.value;
    return stride != Id::None && !shapes_.varies(stride) && liesPastThreadLimit(read, written);
  }

  bool areUnorderedUpdates(const MemoryOperation& a, const MemoryOperation& b) {
    return a.isAtomic() && b.isAtomic() && a.access.operation() == b.access.operation() &&
           a.access.bytes == b.access.bytes && commutes(a.access.operation()) && !isUsed(a.id) &&
           !isUsed(b.id);
  }

  bool isUsed(Id value) {
    if (used_.size() == 0) {
      used_.assign(module_.idCount());
      const auto markOperands = [&](Id id) {
        module_.forEachUse(id, [&](Id operand) { used_[operand] = 1; });
      };
      for (const BlockId block : lifted_.layout) {
        std::ranges::for_each(lifted_[block].phis, markOperands);
        std::ranges::for_each(lifted_[block].body, markOperands);
      }
    }
    return used_[value] != 0;
  }

  bool areAddressedAlike(const MemoryOperation& a, const MemoryOperation& b) const {
    const bool bothConstant =
        module_.constantBits(a.scalarOffset()) && module_.constantBits(b.scalarOffset());
    return a.access.indexed == b.access.indexed && a.access.absolute == b.access.absolute &&
           (a.scalarOffset() == b.scalarOffset() || (bothConstant && a.access.indexed == 0));
  }

  bool areInDifferentFields(const MemoryOperation& a, const MemoryOperation& b) const {
    const Range first = patterns_.rangeOf(a.offset());
    const Range second = patterns_.rangeOf(b.offset());
    return first.highest + a.access.bytes <= second.lowest ||
           second.highest + b.access.bytes <= first.lowest;
  }

  Overlap overlapOf(u32 first, u32 second) {
    Footprint a = footprintOf(events_[first]);
    Footprint b = footprintOf(events_[second]);
    const bool isShared = events_[first].memory <= gds;
    u32 unmatched = 0;
    bool sharesLaneValue = false;
    for (AddressPattern::Term& mine : a.address.terms) {
      auto* theirs = std::ranges::find(b.address.terms, mine);
      if (mine.factor == 0 || theirs == b.address.terms.end() || (isShared && !isSettled(mine))) {
        unmatched |= mine.factor;
        continue;
      }
      sharesLaneValue |= !mine.countsIterations && shapes_.varies(mine.value);
      mine.factor = theirs->factor = 0;
    }
    for (const AddressPattern::Term& theirs : b.address.terms) {
      unmatched |= theirs.factor;
    }
    // In a buffer, an address that each lane works out for itself is taken to be its own.
    if (sharesLaneValue) {
      return unmatched == 0 && a.address.perThread == b.address.perThread ? Overlap::Never
                                                                          : Overlap::Unknown;
    }
    return overlapBetweenLanes(a, b, patterns_.threads);
  }

  /// Whether a term is the same for all of a wave's lanes, all the time.
  bool isSettled(const AddressPattern::Term& term) const {
    return term.value == AddressPattern::waveNumber ||
           (!shapes_.varies(term.value) && !blocks_[module_[term.value].block].mayRepeat);
  }

  const Footprint& footprintOf(Event& event) {
    if (event.footprint == 0) {
      footprints_.push_back(measure({module_, event.id}));
      event.footprint = static_cast<u32>(footprints_.size());
    }
    return footprints_[event.footprint - 1];
  }

  /// In records for an indexed access, and otherwise in bytes.
  Footprint measure(const MemoryOperation& operation) const {
    const gcn::MemoryAccess access = operation.access;
    const bool isShared = gcn::isSharedOperation(operation.op);
    const Id address = isShared              ? operation.address()
                       : access.indexed != 0 ? operation.index()
                                             : operation.offset();
    Footprint footprint{.address = patterns_.patternOf(address),
                        .threadLimit = patterns_.threadLimitUnder(operation.guard())};
    if (isShared) {
      footprint.range = patterns_.rangeOf(address);
      footprint.width = access.bytes;
      // A misaligned address is rounded down.
      if (const u32 unit = std::bit_ceil(footprint.width);
          footprint.address.alignment() % unit != 0) {
        footprint.address.constant -= unit - 1;
        footprint.range.lowest -= footprint.range.lowest % unit;
        footprint.width += unit - 1;
      }
    } else if (access.indexed == 0) {
      footprint.address.constant += module_.constantBits(operation.scalarOffset()).value_or(0);
      footprint.width = access.formatSource() == gcn::FormatSource::None ? access.bytes : 1;
    }
    return footprint;
  }

  const Module& module_;
  const Function& lifted_;
  const Shapes& shapes_;
  AddressPatterns patterns_;
  Table<BlockId, BlockFacts> blocks_;
  Vec<Memory> memories_{gds + 1};
  Vec<Event> events_;
  Vec<Footprint> footprints_;
  Vec<std::pair<BlockId, u32>> pending_;
  Table<Id, u8> used_;
  u32 steps_ = 0;
};

} // namespace

bool reliesOnLockstep(const Module& module, const Function& lifted, const Shapes& shapes,
                      const gcn::Shader& shader) {
  return shader.registers.threadsPerWorkgroup() > 1 &&
         HazardSearch(module, lifted, shapes, shader).findsHazard();
}

} // namespace gcnspv
