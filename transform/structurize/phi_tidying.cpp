#include "transform/structurize/phi_tidying.hpp"

#include <bit>

namespace gcnspv::structurizer {
namespace {

/// Pairs the phis of one block, at a cost that is linear in their operands. An operand that may be
/// anything is None. A uniform value gets no other as its partner: the driver would take it for
/// divergent, and with it every branch that it steers.
class PhiSharing {
public:
  PhiSharing(ir::Module& module, const Table<Id, u8>& isUniform)
      : module_(module), isUniform_(isUniform) {}

  void start(const ir::Block& block) {
    slots_.assign(std::bit_ceil(2 * block.phis.size() * block.predecessors.size()), {});
    links_.resize(1);
  }

  /// An earlier phi that from now on stands for `phi` too, or else None.
  Id share(Id phi) {
    const std::span<const Id> operands = module_.operands(phi);
    // A partner with a value in common comes first, as it uses up fewer gaps.
    for (const bool wantsGap : {false, true}) {
      u32 tries = 0;
      for (u32 i = 0; i < operands.size() && tries < mostTries; ++i) {
        if (operands[i] == Id::None) {
          continue;
        }
        const Id partner = find(phi, i, wantsGap ? Id::None : operands[i]);
        if (partner != Id::None && absorbs(partner, phi)) {
          return partner;
        }
        tries += partner != Id::None ? 1 : 0;
      }
    }
    for (u32 i = 0; i < operands.size(); ++i) {
      remember(phi, i);
    }
    return Id::None;
  }

private:
  static constexpr u32 mostTries = 3;

  struct Link {
    Id phi = Id::None;
    u32 next = 0;
  };
  /// Heads the list of the phis that have one value, or a gap for one type, as one operand.
  struct Slot {
    u64 key = 0;
    u32 head = 0;
  };

  Slot& slotFor(u64 key) {
    std::size_t at = key * 0x9e3779b97f4a7c15 >> 32;
    while (slots_[at &= slots_.size() - 1].key != key && slots_[at].key != 0) {
      ++at;
    }
    return slots_[at];
  }

  u64 keyOf(Id phi, u32 index, Id operand) const {
    const Id subject = operand != Id::None ? operand : module_[phi].type;
    return join64(indexOf(subject), 2 * index + isUniform_.getOr(phi));
  }

  void remember(Id phi, u32 index) {
    const u64 key = keyOf(phi, index, module_.operand(phi, index));
    Slot& slot = slotFor(key);
    links_.push_back({phi, slot.head});
    slot = {key, static_cast<u32>(links_.size() - 1)};
  }

  /// Forgets the gaps that have been filled.
  Id find(Id like, u32 index, Id operand) {
    u32& head = slotFor(keyOf(like, index, operand)).head;
    while (head != 0 && module_.operand(links_[head].phi, index) != operand) {
      head = links_[head].next;
    }
    return links_[head].phi;
  }

  bool absorbs(Id partner, Id phi) {
    const std::span<Id> known = module_.operands(partner);
    const std::span<const Id> wanted = module_.operands(phi);
    const auto agree = [&](Id a, Id b) {
      return a == b || a == Id::None || b == Id::None || (a == partner && b == phi);
    };
    if (module_[partner].type != module_[phi].type ||
        !std::equal(known.begin(), known.end(), wanted.begin(), agree)) {
      return false;
    }
    for (u32 i = 0; i < known.size(); ++i) {
      if (known[i] == Id::None && wanted[i] != Id::None) {
        known[i] = wanted[i];
        remember(partner, i);
      }
    }
    return true;
  }

  ir::Module& module_;
  const Table<Id, u8>& isUniform_;
  Vec<Slot> slots_;
  Vec<Link> links_; ///< The first is empty, and ends every list.
};

class Tidier {
public:
  Tidier(FlowGraph& graph, const ConstructTree& tree)
      : graph_(graph), module_(graph.module), tree_(tree), isUniform_(graph.function.uniformValues),
        sharing_(graph.module, isUniform_) {}

  bool run() {
    for (const Copy& copy : graph_.copies) {
      if (isUniform_.getOr(copy.original) != 0) {
        isUniform_.grownTo(copy.copy) = 1;
      }
    }
    for (const BlockId id : tree_.layout()) {
      ir::Block& block = graph_.function[id];
      if (!block.phis.empty() && (graph_.hasNewPaths() || hasRemoved_ || graph_[id].isRegrouped)) {
        tidy(id);
      }
      if (hasRemoved_) {
        std::erase_if(block.body, [&](Id user) { return resolveUses(user) && folds(user); });
        resolveUses(block.terminator);
      }
    }
    // Only a back edge brings a value from later in the layout.
    for (u32 loop = 1; hasRemoved_ && loop < graph_.loopCount(); ++loop) {
      for (const Id phi : graph_.function[graph_[LoopId{loop}].header].phis) {
        resolveUses(phi);
      }
    }
    return hasRemoved_;
  }

private:
  /// What is removed becomes a Nop whose operand is its value.
  bool replace(Id id, Id value) {
    if (value == Id::None) {
      return false;
    }
    module_[id].op = Op::Nop;
    module_.operands(id)[0] = value;
    return hasRemoved_ = true;
  }

  bool resolve(Id& use) const {
    const Id before = use;
    while (module_[use].op == Op::Nop && module_[use].operandCount != 0) {
      use = module_.operand(use, 0);
    }
    return use != before;
  }

  bool resolveUses(Id user) {
    bool changed = false;
    module_.forEachUse(user, [&](Id& use) { changed |= resolve(use); });
    return changed;
  }

  bool folds(Id id) {
    if (module_[id].op != Op::Select) {
      return false;
    }
    const Op condition = module_[module_.operand(id, 0)].op;
    return (condition == Op::ConstantTrue || condition == Op::ConstantFalse) &&
           replace(id, module_.operand(id, condition == Op::ConstantTrue ? 1 : 2));
  }

  /// A clone has the decorations of its original.
  bool isShareable(Id phi) const {
    return !graph_.hasDecoratedPhis ||
           (phi >= graph_.firstNewId &&
            graph_.function[module_[phi].block].role != BlockRole::Clone);
  }

  void noteIfUniform(Id phi) {
    const auto isUniform = [&](Id value) {
      return value == Id::None || value == phi || module_.isConstant(value) ||
             isUniform_.getOr(value) != 0;
    };
    if (isUniform_.size() != 0 && phi >= graph_.firstNewId &&
        std::ranges::all_of(module_.operands(phi), isUniform)) {
      isUniform_.grownTo(phi) = 1;
    }
  }

  void tidy(BlockId id) {
    ir::Block& block = graph_.function[id];
    u32 shareable = 0;
    std::erase_if(block.phis, [&](Id phi) {
      const bool isGone = replace(phi, soleValue(phi));
      if (!isGone && isShareable(phi)) {
        noteIfUniform(phi);
        ++shareable;
      }
      return isGone;
    });
    // Without selectors and clones, a new phi is a part of an old one and has no gaps.
    if (shareable > 1 && graph_.hasNewPaths()) {
      sharing_.start(block);
      std::erase_if(block.phis,
                    [&](Id phi) { return isShareable(phi) && replace(phi, sharing_.share(phi)); });
    }
    for (const Id phi : block.phis) {
      for (u32 i = 0; i < block.predecessors.size(); ++i) {
        if (module_.operand(phi, i) == Id::None) {
          const Id undefined = module_.undefined(module_[phi].type);
          module_.operands(phi)[i] = undefined;
        }
      }
    }
  }

  /// Also resolves the operands, and makes the undefined ones None.
  Id soleValue(Id phi) {
    Id only = Id::None;
    bool hasSeveral = false;
    bool hasGap = false;
    for (Id& operand : module_.operands(phi)) {
      resolve(operand);
      if (operand == Id::None || module_[operand].op == Op::Undef) {
        operand = Id::None;
        hasGap = true;
      } else if (operand != phi) {
        hasSeveral |= only != Id::None && only != operand;
        only = operand;
      }
    }
    if (only == Id::None) {
      return module_.undefined(module_[phi].type);
    }
    const BlockId home = module_[only].block;
    const BlockId block = module_[phi].block;
    const bool isAvailable =
        !hasGap || home >= BlockId::Interned || (home != block && tree_.dominates(home, block));
    return !hasSeveral && isAvailable ? only : Id::None;
  }

  FlowGraph& graph_;
  ir::Module& module_;
  const ConstructTree& tree_;
  Table<Id, u8>& isUniform_;
  PhiSharing sharing_;
  bool hasRemoved_ = false;
};

} // namespace

bool tidyPhis(FlowGraph& graph, const ConstructTree& tree) {
  return Tidier(graph, tree).run();
}

} // namespace gcnspv::structurizer
