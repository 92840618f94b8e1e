#include "transform/rings/ring_accesses.hpp"

#include <bit>
#include <map>

namespace gcnspv::rings {
namespace {

using namespace ir;
using gcn::MemoryOperation;
using gcn::Ring;

/// A bit for each ring whose offset a value is made from. A VGPR that is used anew under EXEC still
/// seems to hold what it started with, so that `possibly` alone proves nothing.
struct Origins {
  u16 surely = 0;
  u16 possibly = 0;

  static Origins of(Ring ring) {
    const auto bit = static_cast<u16>(1U << indexOf(ring));
    return {bit, bit};
  }
  void add(Origins other) {
    surely |= other.surely;
    possibly |= other.possibly;
  }
  bool operator==(const Origins&) const = default;
};

Ring lowestRingOf(u16 bits) {
  return static_cast<Ring>(std::countr_zero(bits));
}

class RingFinder {
public:
  explicit RingFinder(const LiftedStage& stage)
      : stage_(stage), module_(stage.module), origins_(module_.idCount()) {
    findOrigins();
  }

  Vec<std::pair<Id, Ring>> run() {
    Vec<MemoryOperation> operations;
    for (const Block& block : stage_.function.blocks) {
      for (const Id id : block.body) {
        if (gcn::isBufferOperation(module_[id].op) || gcn::isSharedOperation(module_[id].op)) {
          operations.emplace_back(module_, id);
        }
      }
    }
    findDescriptors(operations);
    Vec<std::pair<Id, Ring>> found;
    for (const MemoryOperation& operation : operations) {
      const std::optional<Ring> ring =
          gcn::isSharedOperation(operation.op) ? ringInLds(operation) : ringInMemory(operation);
      if (ring) {
        found.emplace_back(operation.id, *ring);
      } else if (operation.writes) {
        checkData(operation);
      }
    }
    return found;
  }

private:
  void findOrigins() {
    for (const Block& block : stage_.function.blocks) {
      for (const Id id : block.phis) {
        origins_[id].surely = 0xffff;
      }
      for (const Id id : block.body) {
        origins_[id].surely = 0xffff;
      }
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const Block& block : stage_.function.blocks) {
        for (const Vec<Id>* ids : {&block.phis, &block.body}) {
          for (const Id id : *ids) {
            const Origins found = originsOf(id);
            changed |= std::exchange(origins_[id], found) != found;
          }
        }
      }
    }
  }

  Origins originsOfInput(Id input) const {
    switch (static_cast<gcn::SystemValue>(module_.literal(input, 0))) {
    case gcn::SystemValue::RingOffset:
      return Origins::of(static_cast<Ring>(module_.literal(input, 1)));
    case gcn::SystemValue::InputVertex:
      return Origins::of(Ring::EsGs);
    case gcn::SystemValue::EmittedVertex:
      return Origins::of(Ring::GsVs);
    default:
      return {};
    }
  }

  Origins originsOf(Id id) const {
    const Op op = module_[id].op;
    Origins found;
    if (op == Op::WaveInput || op == Op::LaneInput) {
      found = originsOfInput(id);
    } else if (op == Op::Phi || op == Op::Select) {
      found.surely = 0xffff;
      for (const Id choice : module_.operands(id).subspan(op == Op::Select ? 1 : 0)) {
        found.surely &= origins_[choice].surely;
        found.possibly |= origins_[choice].possibly;
      }
    } else if (has(op, trait::Pure) && module_[id].type != type::Bool) {
      module_.forEachUse(id, [&](Id operand) { found.add(origins_[operand]); });
    }
    return found;
  }

  Origins originsOfAddress(const MemoryOperation& operation) const {
    Origins found;
    for (const Id part : {operation.descriptor(), operation.index(), operation.offset(),
                          operation.scalarOffset()}) {
      found.add(origins_[part]);
    }
    return found;
  }

  void findDescriptors(std::span<const MemoryOperation> operations) {
    const auto note = [&](auto ringsOf) {
      for (const MemoryOperation& operation : operations) {
        const u16 rings = gcn::isBufferOperation(operation.op) ? ringsOf(operation) : 0;
        if (rings != 0) {
          descriptors_.emplace(operation.descriptor(), lowestRingOf(rings));
          placed_ |= Origins::of(lowestRingOf(rings)).surely;
        }
      }
    };
    note([&](const MemoryOperation& operation) { return originsOfAddress(operation).surely; });
    // Rings are written and read with GLC, which settles it for those that nothing else shows.
    note([&, unplaced = ~placed_](const MemoryOperation& operation) {
      return operation.access.coherent != 0 ? originsOfAddress(operation).possibly & unplaced : 0;
    });
  }

  bool areSame(Id descriptor, Id other) const {
    const auto words = stage_.tracer.traceBuffer(descriptor);
    return descriptor == other || (words && words == stage_.tracer.traceBuffer(other));
  }

  std::optional<Ring> ringInMemory(const MemoryOperation& operation) const {
    const Origins origins = originsOfAddress(operation);
    if (origins.surely != 0) {
      return lowestRingOf(origins.surely);
    }
    for (const auto& [descriptor, ring] : descriptors_) {
      if (areSame(descriptor, operation.descriptor())) {
        return ring;
      }
    }
    if ((origins.possibly & ~placed_) != 0 &&
        operation.access.formatSource() == gcn::FormatSource::None) {
      refuse(module_, operation.id, "it cannot be told whether this goes to a ring");
    }
    return std::nullopt;
  }

  std::optional<Ring> ringInLds(const MemoryOperation& operation) const {
    const gcn::Shader& shader = stage_.shader;
    const gcn::ProgramSlot slot = shader.slot();
    using enum gcn::ProgramSlot;
    if (operation.access.inGds != 0) {
      return std::nullopt;
    }
    if (slot == Ls || slot == Hs || (shader.stage == gcn::Stage::Domain && !operation.writes)) {
      return Ring::PatchLds;
    }
    if (shader.stage == gcn::Stage::Domain && (slot != Es || !shader.hasRingsOnChip())) {
      refuse(module_, operation.id, "a domain shader cannot write to its patch");
    }
    if ((slot == Vs && !shader.copiedStream) || !shader.hasRingsOnChip()) {
      return std::nullopt;
    }
    return slot == Es || (slot == Gs && !operation.writes) ? Ring::EsGs : Ring::GsVs;
  }

  void checkData(const MemoryOperation& store) const {
    for (u32 i = 0; i < (store.isAtomic() ? 1 : store.access.words()); ++i) {
      if (origins_[store.data(i)].surely != 0) {
        refuse(module_, store.id, "an offset into a ring cannot be followed through memory");
      }
    }
  }

  const LiftedStage& stage_;
  const Module& module_;
  Table<Id, Origins> origins_;
  std::map<Id, Ring> descriptors_;
  u16 placed_ = 0; ///< The rings among those.
};

} // namespace

void refuse(const Module& module, Id operation, std::string_view why) {
  failAt(module.guestAddress(module[operation].origin), ErrorCode::Unsupported, "{}", why);
}

Vec<std::pair<Id, Ring>> findRingOperations(const LiftedStage& stage) {
  return RingFinder(stage).run();
}

} // namespace gcnspv::rings
