#include "transform/wave/lane_proof.hpp"

#include "ir/mask_logic.hpp"
#include "transform/wave/address_analysis.hpp"
#include "transform/wave/buffer_traffic.hpp"
#include "transform/wave/image_traffic.hpp"
#include "transform/wave/listed_addresses.hpp"
#include "transform/wave/mixed_layouts.hpp"
#include "transform/wave/scratch_accesses.hpp"

#include <ranges>
#include <utility>

namespace gcnspv {
namespace {

using namespace ir;
using gcn::AtomicOperation;
using gcn::MemoryOperation;
using gcn::TextureAction;
using gcn::TextureOperation;

/// Blocks visited and pairs compared for each access, after which the search gives up.
constexpr u64 stepsPerEvent = 1024;
/// With more, one sweep over all addresses is quicker than a look at each pair.
constexpr u32 mostWritesPaired = 128;

/// Whether a run of such updates ends the same in any order.
bool commutes(AtomicOperation operation) {
  using enum AtomicOperation;
  return (operation >= Add && operation <= Xor) || operation == FloatMin || operation == FloatMax;
}

/// Allows for an address that is rounded down to a multiple of `unit`.
void widenForRounding(Footprint& footprint, u32 unit) {
  footprint.address.constant -= unit - 1;
  footprint.range = footprint.range.join(footprint.range & (0 - unit));
  footprint.width += unit - 1;
}

/// Looks for two accesses, one of them a write, that no barrier parts and at which two lanes meet.
class HazardSearch {
public:
  HazardSearch(const Module& module, const Function& lifted, const Uniformity& uniformity,
               const gcn::Shader& shader, ResourceTracer& tracer)
      : module_(module), lifted_(lifted), uniformity_(uniformity), addresses_(module, shader),
        traffic_(module, addresses_, tracer), images_(tracer), cycles_(lifted),
        blocks_(lifted.blockCount()) {
    const ScratchAccesses scratch(module, lifted, shader);
    for (const BlockId block : lifted.layout) {
      for (const Id id : lifted[block].body) {
        collect(id, scratch);
      }
    }
    const bool usesImages = std::ranges::count(events_, Memory::Image, &Event::memory) != 0;
    mixesLayouts_ = usesImages && readsBackInAnotherLayout(module, lifted, shader, tracer);
    std::erase_if(events_, [&](const Event& event) { return !matters(event); });
    for (const Memory memory : {Memory::Lds, Memory::Guest, Memory::Image}) {
      if (hasManyWrites(memory) && lanesKeepApartIn(memory)) {
        std::erase_if(events_, [&](const Event& event) { return event.memory == memory; });
      }
    }
    for (u32 event = 0; event < events_.size(); ++event) {
      BlockFacts& facts = blocks_[module[events_[event].id].block];
      facts.firstEvent = facts.endEvent == 0 ? event : facts.firstEvent;
      facts.endEvent = event + 1;
    }
    for (auto event = static_cast<u32>(events_.size()), next = event; event-- > 0;) {
      Event& each = events_[event];
      next = each.nextStop = each.writes || each.memory == Memory::Barrier ? event : next;
    }
    mostSteps_ = stepsPerEvent * (events_.size() + 16);
  }

  bool gaveUp() const { return steps_ > mostSteps_ || (listed_ && listed_->gaveUp()); }

  bool findsHazard() {
    if (mixesLayouts_) {
      return true;
    }
    for (u32 first = 0; first < events_.size(); ++first) {
      if (events_[first].memory != Memory::Barrier && (hasHazardAfter(first) || gaveUp())) {
        return true;
      }
    }
    traffic_.requireAnswers();
    return false;
  }

private:
  enum class Memory : u8 { Lds, Gds, Guest, Image, Barrier };

  /// An access or a barrier.
  struct Event {
    Id id;
    Memory memory;
    bool writes = false;
    BufferAccess access;     ///< In guest memory.
    u32 footprint = 0;       ///< In footprints_, plus one, once it is needed.
    std::optional<u32> list; ///< In listed_.
    u32 nextStop = 0;        ///< The first write or barrier from here on.
  };
  struct BlockFacts {
    u32 firstEvent = 0;
    u32 endEvent = 0;
    u32 visitor = ~0U;
  };

  void collect(Id id, const ScratchAccesses& scratch) {
    const Op op = module_[id].op;
    if (op == Op::WorkgroupBarrier) {
      events_.push_back({id, Memory::Barrier});
    } else if (gcn::isSharedOperation(op)) {
      const MemoryOperation operation(module_, id);
      const Memory memory = operation.access.inGds != 0 ? Memory::Gds : Memory::Lds;
      events_.push_back({id, memory, operation.writes});
      sharedIsWritten_[indexOf(memory)] |= operation.writes;
    } else if (op == Op::ScalarLoad || op == Op::ScalarBufferLoad ||
               (gcn::isBufferOperation(op) && !scratch.contains({module_, id}))) {
      if (const auto access = traffic_.add(id)) {
        events_.push_back({id, Memory::Guest, access->writes, *access});
      }
    } else if (gcn::isTextureOperation(op)) {
      collect(TextureOperation(module_, id));
    }
  }

  void collect(const TextureOperation& image) {
    if (image.writes) {
      images_.addWrite(image);
    }
    if (image.writes || ImageTraffic::readsTexels(image)) {
      events_.push_back({image.id, Memory::Image, image.writes});
    }
  }

  bool matters(const Event& event) {
    switch (event.memory) {
    case Memory::Guest:
      return traffic_.mayMeetWrite(event.access);
    case Memory::Image:
      return images_.mayMeetWrite({module_, event.id});
    case Memory::Barrier:
      return true;
    default:
      return sharedIsWritten_[indexOf(event.memory)];
    }
  }

  bool hasManyWrites(Memory memory) const {
    return std::ranges::count_if(events_, [&](const Event& event) {
             return event.writes && event.memory == memory;
           }) > mostWritesPaired;
  }

  /// Whether no two lanes share anything there, so that order plays no part.
  bool lanesKeepApartIn(Memory memory) {
    struct Group {
      BufferAccess first;
      Vec<u32> lists;
    };
    std::map<u32, Group> byView;
    for (Event& event : events_) {
      if (event.memory != memory) {
        continue;
      }
      const BufferAccess& access = event.access;
      Group& group = byView.try_emplace(access.view, Group{access}).first->second;
      const auto list = listOf(event);
      if (!list || byView.size() > mostWritesPaired ||
          ((access.isIndexed || group.first.isIndexed) &&
           !haveSameRecords(group.first, access, false))) {
        return false;
      }
      group.lists.push_back(*list);
    }
    return std::ranges::all_of(byView | std::views::values, [&](const Group& group) {
      const auto isAsNeeded = [&](const Group& other) {
        using enum BufferTraffic::Relation;
        return traffic_.relate(group.first, other.first) ==
               (&group == &other ? LaidOutAlike : Apart);
      };
      return (memory != Memory::Guest ||
              std::ranges::all_of(byView | std::views::values, isAsNeeded)) &&
             !listed_->lanesMayMeet(group.lists);
    });
  }

  bool hasHazardAfter(u32 first) {
    worklist_.assign(1, {module_[events_[first].id].block, first + 1});
    for (bool inSameRun = true; !worklist_.empty() && ++steps_ <= mostSteps_; inSameRun = false) {
      auto [block, event] = worklist_.back();
      worklist_.pop_back();
      const u32 end = blocks_[block].endEvent;
      // Two reads never meet.
      const auto from = [&](u32 next) {
        return events_[first].writes || next >= end ? next : std::min(events_[next].nextStop, end);
      };
      for (event = from(event); event < end && events_[event].memory != Memory::Barrier;
           event = from(event + 1), ++steps_) {
        if (isHazard(events_[first], events_[event], inSameRun)) {
          return true;
        }
      }
      for (const BlockId next : lifted_[block].successors) {
        if (event == end && std::exchange(blocks_[next].visitor, first) != first) {
          worklist_.emplace_back(next, blocks_[next].firstEvent);
        }
      }
    }
    return false;
  }

  /// In one run through one block, each scalar has one value.
  bool isHazard(Event& a, Event& b, bool inSameRun) {
    if (a.memory != b.memory || (!a.writes && !b.writes) || areUnorderedUpdates(a, b)) {
      return false;
    }
    if (a.memory == Memory::Image && !images_.mayShareTexture({module_, a.id}, {module_, b.id})) {
      return false;
    }
    if (a.memory != Memory::Guest) {
      return footprintsMeet(a, b, inSameRun);
    }
    const BufferTraffic::Relation relation = traffic_.relate(a.access, b.access);
    if (relation != BufferTraffic::Relation::LaidOutAlike) {
      return relation == BufferTraffic::Relation::Unknown;
    }
    if (a.access.isIndexed || b.access.isIndexed) {
      return !haveSameRecords(a.access, b.access, inSameRun) ||
             (!areInDifferentFields(a.access, b.access) && footprintsMeet(a, b, inSameRun));
    }
    return footprintsMeet(a, b, inSameRun);
  }

  bool areUnorderedUpdates(const Event& first, const Event& second) {
    if (!first.writes || !second.writes) {
      return false;
    }
    const auto update = updateOf(first);
    return update && update == updateOf(second) && commutes(update->first) && !isUsed(first.id) &&
           !isUsed(second.id);
  }

  /// An atomic's operation and size.
  std::optional<std::pair<AtomicOperation, u32>> updateOf(const Event& write) const {
    if (write.memory == Memory::Image) {
      const gcn::TextureControl control = TextureOperation(module_, write.id).control;
      if (control.action == TextureAction::Atomic) {
        return {{gcn::atomicInOpcodeOrder(control.atomic), control.isWideAtomic() ? 8 : 4}};
      }
    } else if (const MemoryOperation operation(module_, write.id); operation.isAtomic()) {
      return {{operation.access.operation(), u32{operation.access.bytes}}};
    }
    return std::nullopt;
  }

  bool isUsed(Id value) {
    if (used_.size() == 0) {
      used_.assign(module_.idCount());
      forEachInstruction(
          lifted_, [&](Id id) { module_.forEachUse(id, [&](Id operand) { used_[operand] = 1; }); });
    }
    return used_[value] != 0;
  }

  /// The scalar offset moves all records.
  bool haveSameRecords(const BufferAccess& a, const BufferAccess& b, bool inSameRun) const {
    return a.isIndexed && b.isIndexed && a.scalarOffset == b.scalarOffset &&
           isUniformAcross(a.scalarOffset, inSameRun) &&
           addresses_.formOf(a.scalarOffset).alignment() % std::max(a.unit, b.unit) == 0;
  }

  bool areInDifferentFields(const BufferAccess& a, const BufferAccess& b) const {
    const auto endsBefore = [&](const BufferAccess& lower, const BufferAccess& upper) {
      return addresses_.intervalOf(lower.offset).highest() + lower.bytes <=
             addresses_.intervalOf(upper.offset).lowest() / upper.unit * upper.unit;
    };
    return endsBefore(a, b) || endsBefore(b, a);
  }

  bool footprintsMeet(Event& first, Event& second, bool inSameRun) {
    if (!formsMeet(first, second, inSameRun)) {
      return false;
    }
    const auto a = listOf(first);
    const auto b = a ? listOf(second) : std::nullopt;
    return !b || listed_->lanesMayMeet(*a, *b);
  }

  std::optional<u32> listOf(Event& event) {
    if (const auto place = event.list ? std::nullopt : placeOf(event)) {
      if (!listed_) {
        listed_.emplace(module_, lifted_, uniformity_, cycles_, addresses_.threads, events_.size());
      }
      event.list = listed_->add(event.id, *place);
    }
    return event.list;
  }

  /// In the units of `measure`.
  std::optional<AccessedPlace> placeOf(const Event& event) {
    if (event.memory == Memory::Image) {
      const TextureOperation image(module_, event.id);
      const u32 axes = image.control.hasSampler() ? 0 : images_.axesOf(image);
      AccessedPlace place;
      for (u32 axis = 0; axis < axes; ++axis) {
        place.address[axis] = {image.address(axis), AddressAnalysis::texelPitches[axis]};
      }
      return axes != 0 ? std::optional(place) : std::nullopt;
    }
    if (event.memory != Memory::Guest) {
      const MemoryOperation shared(module_, event.id);
      const u32 bytes = shared.access.bytes;
      return AccessedPlace{{{{shared.address()}}}, bytes, std::bit_ceil(bytes)};
    }
    const BufferAccess& access = event.access;
    if (access.mayGoAnywhere) {
      return std::nullopt;
    }
    return access.isIndexed ? AccessedPlace{{{{access.index}}}}
                            : AccessedPlace{{{{access.offset}, {access.scalarOffset}}},
                                            access.bytes,
                                            access.unit};
  }

  bool formsMeet(Event& first, Event& second, bool inSameRun) {
    std::optional<Footprint> a = footprintOf(first);
    std::optional<Footprint> b = footprintOf(second);
    if (!a || !b) {
      return true;
    }
    if (const Id stride = b->threadLimit.value; inSameRun && stride != Id::None &&
                                                !uniformity_.varies(stride) &&
                                                liesPastThreadLimit(*a, *b)) {
      return false;
    }
    if (first.memory == Memory::Guest && !areRoundedAlike(first.access, second.access)) {
      allowForRounding(*a, first.access);
      allowForRounding(*b, second.access);
    }
    for (AffineForm::Term& mine : a->address.terms) {
      auto* theirs = std::ranges::find(b->address.terms, mine);
      if (mine.factor != 0 && theirs != b->address.terms.end() &&
          isUniformAcross(mine.value, inSameRun)) {
        mine.factor = theirs->factor = 0;
      }
    }
    return lanesMayMeet(*a, *b, addresses_.threads);
  }

  /// If so, accesses that would be apart without rounding are apart with it.
  static bool areRoundedAlike(const BufferAccess& a, const BufferAccess& b) {
    return a.isIndexed ||
           (a.unit == b.unit && a.isUnaligned == b.isUnaligned && !a.isTyped && !b.isTyped);
  }

  static void allowForRounding(Footprint& footprint, const BufferAccess& access) {
    if (footprint.address.alignment() % access.unit != 0) {
      widenForRounding(footprint, access.unit);
    }
  }

  /// Whether a value is the same for all of a wave's lanes, at both accesses.
  bool isUniformAcross(Id value, bool inSameRun) const {
    return value == AddressAnalysis::waveNumber || module_.constantBits(value) ||
           (!uniformity_.varies(value) && (inSameRun || !cycles_.mayRepeat(module_[value].block)));
  }

  const std::optional<Footprint>& footprintOf(Event& event) {
    if (event.footprint == 0) {
      const Id guard = event.writes ? module_.operand(event.id, 0) : constantTrue;
      std::optional<Footprint>& footprint = footprints_.emplace_back(
          event.memory == Memory::Guest   ? measure(event.access, guard)
          : event.memory == Memory::Image ? measure(TextureOperation(module_, event.id))
                                          : measure(MemoryOperation(module_, event.id)));
      if (footprint) {
        footprint->threadLimit = addresses_.threadLimitUnder(guard);
      }
      event.footprint = static_cast<u32>(footprints_.size());
    }
    return footprints_[event.footprint - 1];
  }

  Footprint measure(const MemoryOperation& shared) const {
    Footprint footprint{addresses_.formOf(shared.address()),
                        addresses_.intervalOf(shared.address()), shared.access.bytes};
    if (const u32 unit = std::bit_ceil(footprint.width);
        footprint.address.alignment() % unit != 0) {
      widenForRounding(footprint, unit);
    }
    return footprint;
  }

  std::optional<Footprint> measure(const TextureOperation& image) {
    const u32 axes = image.control.hasSampler() ? 0 : images_.axesOf(image);
    std::array<Id, 3> coordinates{};
    for (u32 axis = 0; axis < axes; ++axis) {
      coordinates[axis] = underGuard(image.address(axis), image.guard());
    }
    const auto texel = addresses_.formOfTexel(std::span(coordinates).first(axes));
    return axes != 0 && texel ? std::optional(Footprint{*texel}) : std::nullopt;
  }

  /// A register as the lanes of `exec` have it, past the writes under other masks.
  Id inLanesOf(Id exec, Id value, u32 depth) const {
    const Instruction& instruction = module_[value];
    const auto of = [&](u32 i) { return inLanesOf(exec, module_.operand(value, i), depth - 1); };
    if (depth == 0) {
      return value;
    }
    if (instruction.op == Op::Phi && instruction.operandCount == 2 &&
        !cycles_.mayRepeat(instruction.block)) {
      const Id first = of(0);
      return first == of(1) ? first : value;
    }
    if (instruction.op != Op::Select || module_[module_.operand(value, 0)].op != Op::LaneBit) {
      return value;
    }
    const Id written = module_.operand(module_.operand(value, 0), 0);
    return isSubset(module_, exec, written) ? of(1) : isInOtherArm(exec, written) ? of(2) : value;
  }

  /// Whether `exec` is that of an else-arm, and `mask` lies within its then-arm.
  bool isInOtherArm(Id exec, Id mask) const {
    const auto isThenArm = [&](u32 side) {
      const Id arm = module_.operand(exec, side);
      return isSubset(module_, arm, module_.operand(exec, 1 - side)) &&
             isSubset(module_, mask, arm);
    };
    return module_[exec].op == Op::BitwiseXor && (isThenArm(0) || isThenArm(1));
  }

  Id underGuard(Id value, Id guard) const {
    return module_[guard].op == Op::LaneBit ? inLanesOf(module_.operand(guard, 0), value, 8)
                                            : value;
  }

  /// In records for an indexed access, and otherwise in bytes. Of a guest address it takes the low
  /// half: where those differ, so do the addresses.
  std::optional<Footprint> measure(const BufferAccess& access, Id guard) const {
    if (access.isIndexed) {
      return Footprint{addresses_.formOf(access.index), addresses_.intervalOf(access.index)};
    }
    const bool hasBase = access.isAbsolute && module_[access.descriptor].operandCount != 0;
    const Id base = hasBase ? module_.operand(access.descriptor, 0) : Id::None;
    const bool isSum = module_[access.offset].op == Op::IAdd;
    const Id variable = isSum ? module_.operand(access.offset, 0) : access.offset;
    const Id constant = isSum ? module_.operand(access.offset, 1) : Id::None;
    const auto address =
        addresses_.formOfSum({underGuard(variable, guard), constant, access.scalarOffset, base});
    if (!address) {
      return std::nullopt;
    }
    const bool isOffsetAlone =
        !access.isAbsolute &&
        (access.scalarOffset == Id::None || module_.constantBits(access.scalarOffset) == 0);
    return Footprint{*address,
                     isOffsetAlone ? addresses_.intervalOf(access.offset) : StridedInterval{},
                     access.bytes};
  }

  const Module& module_;
  const Function& lifted_;
  const Uniformity& uniformity_;
  AddressAnalysis addresses_;
  BufferTraffic traffic_;
  ImageTraffic images_;
  CycleSpans cycles_;
  std::optional<ListedAddresses> listed_;
  Table<BlockId, BlockFacts> blocks_;
  std::array<bool, 2> sharedIsWritten_{};
  bool mixesLayouts_ = false;
  Vec<Event> events_;
  Vec<std::optional<Footprint>> footprints_;
  Vec<std::pair<BlockId, u32>> worklist_;
  Table<Id, u8> used_;
  u64 steps_ = 0;
  u64 mostSteps_ = 0;
};

} // namespace

std::string_view whyLockstepMatters(const Module& module, const Function& lifted,
                                    const Uniformity& uniformity, const gcn::Shader& shader,
                                    ResourceTracer& tracer) {
  if (shader.threadsPerWorkgroup() == 1) {
    return {};
  }
  HazardSearch search(module, lifted, uniformity, shader, tracer);
  if (!search.findsHazard()) {
    return {};
  }
  return search.gaveUp() ? "the search for data that lanes pass through memory took too long"
                         : "lanes may pass data through memory without a barrier";
}

} // namespace gcnspv
